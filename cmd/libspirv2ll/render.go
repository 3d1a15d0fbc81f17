//go:build linux

package main

// #include <stdlib.h>
// #include "spirv2ll.h"
import "C"

import (
	"cmp"
	"context"
	"image"
	"unsafe"

	"github.com/spf13/cobra"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/renderflag"
	"github.com/spirv2ll/spirv2ll/render"
)

type graphicsPipeline struct {
	*render.Pipeline
	state render.State
}

//export apiOpenPipeline
func apiOpenPipeline(vertex, fragment C.spirv2ll_bytes, flags **C.char, printFunction, printContext C.uintptr_t, result *C.uintptr_t) *C.spirv2ll_error {
	return returning(result, func() (C.uintptr_t, error) {
		var given renderflag.Flags
		command := new(cobra.Command)
		given.Add(command)
		choices, err := parseOptions(command, flags, printer{cfunc.Func(printFunction), uintptr(printContext)})
		first, firstErr := bytesOf("the vertex shader", vertex)
		second, secondErr := bytesOf("the fragment shader", fragment)
		if err := cmp.Or(firstErr, secondErr, err); err != nil {
			return 0, err
		}
		state := given.State(1)
		p, err := render.NewPipeline(context.Background(),
			render.Shader{Module: first, Entry: given.VertexEntry}, render.Shader{Module: second, Entry: given.FragmentEntry}, state, choices)
		if err != nil {
			return 0, err
		}
		return newHandle(&graphicsPipeline{p, state}), nil
	})
}

//export apiClosePipeline
func apiClosePipeline(handle C.uintptr_t) *C.spirv2ll_error {
	return guarded(func() error {
		p, err := takeObject[*graphicsPipeline]("pipeline", handle)
		if p == nil {
			return err
		}
		return p.Close()
	})
}

//export apiDraw
func apiDraw(handle C.uintptr_t, first *C.spirv2ll_binding, count C.size_t, target *C.spirv2ll_target, drawing *C.spirv2ll_drawing) *C.spirv2ll_error {
	return guarded(func() error {
		p, err := objectOf[*graphicsPipeline]("pipeline", handle)
		bindings, bindingsErr := bindingsOf(first, count)
		if err := cmp.Or(err, bindingsErr); err != nil {
			return err
		}
		call, err := p.Bind(bindings...)
		into, targetErr := p.targetOf(target)
		draw, drawErr := drawOf(cmp.Or(drawing, new(C.spirv2ll_drawing)))
		if err := cmp.Or(err, targetErr, drawErr); err != nil {
			return err
		}
		return call.Draw(context.Background(), into, draw)
	})
}

func (p *graphicsPipeline) targetOf(t *C.spirv2ll_target) (made *render.Target, err error) {
	if t == nil {
		return nil, options.Wrong("the target is null")
	}
	made = &render.Target{Width: int(t.width), Height: int(t.height), Colours: make([][]byte, len(p.state.Colours))}
	made.Depth, err = arrayOf("the depths", (*byte)(t.depth.data), t.depth.size)
	for i := range made.Colours {
		texels, failure := arrayOf("a colour attachment", (*byte)(t.colours[i].data), t.colours[i].size)
		made.Colours[i], err = texels, cmp.Or(err, failure)
	}
	return made, err
}

func drawOf(d *C.spirv2ll_drawing) (render.Draw, error) {
	draw := render.Draw{
		IndexBytes: int(d.index_bytes), VertexOffset: int32(d.vertex_offset), First: uint32(d.first), Count: uint32(d.count),
		FirstInstance: uint32(d.first_instance), Instances: uint32(d.instances), Threads: int(d.threads),
		Viewport: *(*render.Viewport)(unsafe.Pointer(&d.viewport)),
	}
	if r := d.scissor; r != nil {
		draw.Scissor = &image.Rectangle{Min: image.Pt(int(r.x), int(r.y)), Max: image.Pt(int(r.x)+int(r.width), int(r.y)+int(r.height))}
	}
	if c := d.clear; c != nil {
		draw.Clear = &render.Clear{
			Colours: (*[abi.MaxColours][4]float64)(unsafe.Pointer(&c.colours))[:], Depth: float32(c.depth), Stencil: uint8(c.stencil),
		}
	}
	streams, err := arrayOf("the vertices", d.vertices, d.attribute_count)
	for _, stream := range streams {
		data, failure := bytesOf("an attribute", stream)
		draw.Vertices, err = append(draw.Vertices, data), cmp.Or(err, failure)
	}
	indices, failure := bytesOf("the indices", d.indices)
	draw.Indices = indices
	return draw, cmp.Or(err, failure)
}

//export apiResolve
func apiResolve(format *C.char, width, height C.uint32_t, samples C.spirv2ll_bytes, pixels C.spirv2ll_memory) *C.spirv2ll_error {
	return guarded(func() error {
		from, err := bytesOf("the samples", samples)
		to, toErr := arrayOf("the pixels", (*byte)(pixels.data), pixels.size)
		if err := cmp.Or(err, toErr); err != nil {
			return err
		}
		return render.Resolve(context.Background(), renderflag.FormatName(C.GoString(format)), int(width), int(height), from, to)
	})
}
