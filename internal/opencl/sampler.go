package opencl

import (
	"maps"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Sampler says how a kernel reads an image.
type Sampler struct {
	object
	context            *Context
	properties         []Property
	isNormalized       bool
	addressing, filter uint32
	descriptor         abi.Sampler
}

func (*Sampler) invalid() cl.Status { return cl.INVALID_SAMPLER }
func (s *Sampler) destroy()         { drop(s.context) }

func RetainSampler(s *Sampler) error  { return retain(s) }
func ReleaseSampler(s *Sampler) error { return release(s) }

func CreateSampler(c *Context, isNormalized bool, addressing, filter uint32) (*Sampler, error) {
	// SPIR-V numbers the modes in the same order.
	descriptor, err := abi.OpenCLSampler(addressing-cl.ADDRESS_NONE, isNormalized, abi.Filter(filter-cl.FILTER_NEAREST))
	if err != nil {
		return nil, cl.INVALID_VALUE
	}
	return publish(&Sampler{context: hold(c), isNormalized: isNormalized, addressing: addressing, filter: filter, descriptor: descriptor})
}

func CreateSamplerWithProperties(c *Context, properties *Property) (*Sampler, error) {
	values := map[Property]Property{
		cl.SAMPLER_NORMALIZED_COORDS: 1, cl.SAMPLER_ADDRESSING_MODE: cl.ADDRESS_CLAMP, cl.SAMPLER_FILTER_MODE: cl.FILTER_NEAREST,
	}
	given, whole, err := readProperties(properties, cl.INVALID_VALUE, slices.Collect(maps.Keys(values))...)
	if err != nil || given[cl.SAMPLER_NORMALIZED_COORDS] > 1 {
		return nil, cl.INVALID_VALUE
	}
	maps.Copy(values, given)
	s, err := CreateSampler(c, values[cl.SAMPLER_NORMALIZED_COORDS] != 0, uint32(values[cl.SAMPLER_ADDRESSING_MODE]), uint32(values[cl.SAMPLER_FILTER_MODE]))
	if err == nil {
		s.properties = whole
	}
	return s, err
}

func GetSamplerInfo(s *Sampler, name uint32) (Info, error) {
	return answers{
		cl.SAMPLER_REFERENCE_COUNT:   s.references.Load(),
		cl.SAMPLER_CONTEXT:           s.context,
		cl.SAMPLER_NORMALIZED_COORDS: s.isNormalized,
		cl.SAMPLER_ADDRESSING_MODE:   s.addressing,
		cl.SAMPLER_FILTER_MODE:       s.filter,
		cl.SAMPLER_PROPERTIES:        s.properties,
	}.to(name)
}
