//go:build linux

package main

// #include "spirv2ll.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

func bindingsOf(first *C.spirv2ll_binding, count C.size_t) ([]compute.Binding, error) {
	given, err := arrayOf("the bindings", first, count)
	if err != nil {
		return nil, err
	}
	bindings := make([]compute.Binding, len(given))
	for i := range given {
		bindings[i], err = bindingOf(&given[i])
		if err != nil {
			return nil, fmt.Errorf("item %d of the bindings: %w", i, err)
		}
	}
	return bindings, nil
}

func bindingOf(b *C.spirv2ll_binding) (compute.Binding, error) {
	r, err := resourceOf(b)
	switch {
	case b.place == C.SPIRV2LL_NAMED && b.name != nil:
		return compute.Named(C.GoString(b.name), r), err
	case b.place == C.SPIRV2LL_AT:
		return compute.At(uint32(b.set), uint32(b.number), r), err
	case b.place == C.SPIRV2LL_ARGUMENT:
		return compute.Arg(int(b.number), r), err
	case b.place == C.SPIRV2LL_PUSH:
		return compute.Push(r), err
	case b.place == C.SPIRV2LL_SHARED:
		return compute.Shared(int(b.size)), err
	}
	return compute.Binding{}, options.Wrong("it has neither a name nor another place")
}

func resourceOf(b *C.spirv2ll_binding) (compute.Resource, error) {
	if b.elements != nil {
		var elements []compute.Resource
		for _, element := range unsafe.Slice(b.elements, b.element_count) {
			element.elements = nil // arrays do not nest
			r, err := resourceOf(&element)
			if err != nil {
				return r, err
			}
			elements = append(elements, r)
		}
		return compute.Array(elements...), nil
	}
	data, err := arrayOf("its texels", (*byte)(b.data), b.size)
	switch t := b.texture; {
	case t != nil:
		image := compute.Image{
			Format: C.GoString(t.format), Width: uint32(t.width), Height: uint32(t.height), Depth: uint32(t.depth),
			Layers: uint32(t.layers), Levels: uint32(t.levels), Samples: uint32(t.samples), Texels: compute.Buffer(data),
		}
		if b.sampling != nil {
			return image.With(samplerOf(b.sampling)), err
		}
		return image.Resource(), err
	case b.sampling != nil:
		return samplerOf(b.sampling).Resource(), nil
	case b.data == nil && b.size > 0:
		return compute.Local(int(b.size)), nil
	}
	return compute.Buffer(data), nil
}

func samplerOf(s *C.spirv2ll_sampling) compute.Sampler {
	return compute.Sampler{
		Mag: compute.Filter(s.mag), Min: compute.Filter(s.min), Mip: compute.Filter(s.mip),
		Address:      *(*[3]compute.AddressMode)(unsafe.Pointer(&s.address)),
		Unnormalized: s.unnormalized != 0, Compare: compute.CompareOp(s.compare),
		LodBias: float32(s.lod_bias), MinLod: float32(s.min_lod), MaxLod: float32(s.max_lod),
		Border: *(*[4]float32)(unsafe.Pointer(&s.border)),
	}
}
