package amber

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/render"
)

// pipeline is shaders with their bindings.
type pipeline struct {
	isGraphics  bool
	stages      [stageCount]attached
	graphics    graphics
	lanes       int // if the script requires a size of subgroup
	descriptors []descriptor
	push        *buffer

	// These are made as it runs.
	program *compute.Program
	drawn   map[string]*render.Pipeline
}

// descriptor is what one binding holds.
type descriptor struct {
	set, binding uint32
	kind         compute.Kind
	asTexels     bool   // a texel buffer
	baseLevel    uint32 // of an image
	views        []view
	samplers     []*compute.Sampler // one for each element, or one for all views
}

// view is part of a buffer.
type view struct {
	*buffer
	offset int
	length int // or -1 for the rest
}

func wholeOf(b *buffer) view { return view{buffer: b, length: -1} }

// bind adds a descriptor, in place of any that has its set and binding.
func (p *pipeline) bind(d descriptor) {
	p.descriptors = append(slices.DeleteFunc(slices.Clone(p.descriptors), func(old descriptor) bool {
		return old.set == d.set && old.binding == d.binding
	}), d)
}

func (p *pipeline) kernel(ctx context.Context, s *harness.Session, entry string) (*compute.Kernel, error) {
	a := &p.stages[computeStage]
	if a.shader == nil {
		return nil, errors.New("the pipeline has no compute shader")
	}
	if p.program == nil {
		module, err := a.module(ctx, s, computeStage)
		if err != nil {
			return nil, err
		}
		opts := s.Options
		opts.Specs = declaredSpecs(module, a.specs)
		if p.lanes != 0 {
			opts.Lanes = p.lanes
		}
		p.program = s.Program(module, opts)
	}
	return p.program.Compile(ctx, compute.Entry{Name: entry})
}

// dispatch reads X Y Z, and returns the step that runs the pipeline.
func (r *reader) dispatch(p *pipeline) step {
	entry, groups := p.stages[computeStage].entry, []uint32{uint32(r.count()), uint32(r.count()), uint32(r.count())}
	return step{r.line, func(ctx context.Context, s *harness.Session) error {
		kernel, err := p.kernel(ctx, s, entry)
		if err != nil {
			return err
		}
		bindings, err := p.bindings(s, kernel.Params())
		if err != nil {
			return err
		}
		call, err := kernel.Bind(bindings...)
		if err != nil {
			return err
		}
		return call.Dispatch(ctx, compute.Launch{Groups: groups})
	}}
}

func (p *pipeline) bindings(s *harness.Session, params []compute.Param) (bindings []compute.Binding, err error) {
	// Vulkan lets a buffer be shorter than its block if the rest is not used, and
	// compute does not. All growing is done first, since it moves memory.
	least := make([]int, len(p.descriptors))
	for _, param := range params {
		if param.Kind == compute.KindPushConstants && p.push != nil {
			err = errors.Join(err, p.push.reserve(s, int(param.MinBytes)))
		}
		for i, d := range p.descriptors {
			if compute.At(d.set, d.binding, compute.Resource{}).Matches(param) {
				least[i] = int(param.MinBytes)
				for _, v := range d.views {
					err = errors.Join(err, v.reserve(s, v.offset+least[i]))
				}
			}
		}
	}
	if err != nil {
		return nil, err
	}
	for i, d := range p.descriptors {
		r, err := d.resource(least[i])
		if err != nil {
			return nil, err
		}
		bindings = append(bindings, compute.At(d.set, d.binding, r))
	}
	if p.push != nil {
		bindings = append(bindings, compute.Push(compute.Buffer(p.push.data)))
	}
	return bindings, nil
}

func (d *descriptor) resource(leastBytes int) (compute.Resource, error) {
	var elements []compute.Resource
	if d.kind == compute.KindSampler {
		for _, sampler := range d.samplers {
			elements = append(elements, sampler.Resource())
		}
	}
	for _, v := range d.views {
		length := v.length
		if length < 0 {
			length = v.size - v.offset
		}
		if length < 0 || v.offset+length > v.size {
			return compute.Resource{}, fmt.Errorf("binding %d:%d reaches past the %d bytes of %s", d.set, d.binding, v.size, v.name)
		}
		data := v.data[v.offset : v.offset+max(length, leastBytes)]
		image, err := d.image(v, data)
		if err != nil {
			return compute.Resource{}, err
		}
		r := compute.Buffer(data)
		switch d.kind {
		case compute.KindImage:
			r = image.Resource()
		case compute.KindSampledImage:
			r = image.With(*d.samplers[0])
		}
		elements = append(elements, r)
	}
	return compute.Array(elements...), nil
}

// image returns a view's texels from the descriptor's base level on.
func (d *descriptor) image(v view, data []byte) (compute.Image, error) {
	image := compute.Image{Format: v.t.format, Texels: compute.Buffer(data)}
	switch isImage := d.kind != compute.KindBuffer; {
	case image.Format == "D24_UNORM_S8_UINT": // a shader sees the depth
		image.Format = "X8_D24_UNORM_PACK32"
	case isImage && strings.HasSuffix(image.Format, "_S8_UINT"):
		return image, harness.Needs("a shader to read %s", image.Format)
	}
	if d.asTexels {
		return image, nil
	}
	shape, base := v.shape, d.baseLevel
	image.Width, image.Height, image.Depth = shape.Width, shape.Height, shape.Depth
	image.Levels, image.Samples = shape.Levels, shape.Samples
	if base == 0 {
		return image, nil
	}
	offsets, err := shape.LevelOffsets(v.t.asTexel())
	if err != nil || base >= shape.Levels || offsets[base] > uint64(len(data)) {
		return image, fmt.Errorf("%s has no mip level %d", v.name, base)
	}
	image.Width, image.Height, image.Depth = max(shape.Width>>base, 1), max(shape.Height>>base, 1), max(shape.Depth>>base, 1)
	image.Levels, image.Texels = shape.Levels-base, compute.Buffer(data[offsets[base]:])
	return image, nil
}
