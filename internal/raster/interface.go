package raster

import (
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
)

// spell gives a port's type as GLSL does, and its name.
func spell(p *abi.Port) string {
	scalar, known := map[string][2]string{"f32": {"float", ""}, "f64": {"double", "d"}, "i32": {"int", "i"}, "u32": {"uint", "u"}}[p.Scalar]
	if !known {
		scalar = [2]string{map[byte]string{'f': "float", 'i': "int", 'u': "uint"}[p.Scalar[0]] + p.Scalar[1:] + "_t", p.Scalar}
	}
	text := scalar[0]
	if p.Count > 1 {
		text = fmt.Sprintf("%svec%d", scalar[1], p.Count)
	}
	if p.Name != "" {
		text += " " + p.Name
	}
	return text
}

func placeOf(p *abi.Port) string {
	if p.Component > 0 {
		return fmt.Sprintf("location %d, component %d", p.Location, p.Component)
	}
	return fmt.Sprintf("location %d", p.Location)
}

// words gives the varyings that a port takes, from first up to end.
func words(p *abi.Port) (first, end uint32) {
	first = 4*p.Location + p.Component
	if p.Is64() {
		return first, first + 2*uint32(p.Count)
	}
	return first, first + uint32(p.Count)
}

// VaryingError is for an input of the fragment shader that the vertex shader does not give.
type VaryingError struct{ Place, Written, Read string }

func (e *VaryingError) Error() string {
	return fmt.Sprintf("%v: at %s the vertex shader writes %s, and the fragment shader reads %s", ErrInterface, e.Place, e.Written, e.Read)
}

func (e *VaryingError) Unwrap() error { return ErrInterface }

// checkVaryings lets an output have more components than the input takes, as Vulkan 1.3 does.
func checkVaryings(outputs, inputs []abi.Port) error {
	for i := range inputs {
		in := &inputs[i]
		first, end := words(in)
		n := slices.IndexFunc(outputs, func(out abi.Port) bool {
			from, to := words(&out)
			return from <= first && first < to
		})
		if n < 0 {
			return &VaryingError{placeOf(in), "nothing", spell(in)}
		}
		out := &outputs[n]
		isAlike := out.Scalar[1:] == in.Scalar[1:] && (out.Scalar[0] == 'f') == (in.Scalar[0] == 'f')
		if _, to := words(out); !isAlike || to < end {
			return &VaryingError{placeOf(in), spell(out), spell(in)}
		}
	}
	return nil
}

func holdsIntegers(l *abi.TexelLayout) bool { return l.Numeric == abi.Uint || l.Numeric == abi.Sint }

var numbers = map[bool]string{false: "floats", true: "integers"}

func checkAttributes(attributes []abi.Attribute, inputs []abi.Port) error {
	if len(attributes) > abi.MaxAttributes {
		return mismatch("there are %d attributes, and the most is %d", len(attributes), abi.MaxAttributes)
	}
	for i := range inputs {
		in := &inputs[i]
		n := slices.IndexFunc(attributes, func(a abi.Attribute) bool { return a.Location == in.Location })
		if n < 0 {
			return mismatch("at %s the vertex shader reads %s, and there is no attribute", placeOf(in), spell(in))
		}
		switch a, isInteger := &attributes[n], in.Scalar[0] != 'f'; {
		case in.Is64() != (a.Doubles > 0):
			return mismatch("at %s the vertex shader reads %s, and only one of it and the attribute has 64 bits", placeOf(in), spell(in))
		case !in.Is64() && isInteger != (holdsIntegers(&a.Layout) && !a.IsScaled):
			return mismatch("at %s the vertex shader reads %s, and the attribute gives %s", placeOf(in), spell(in), numbers[!isInteger])
		}
	}
	return nil
}

func checkColours(outputs []abi.Port, colours []abi.ColourState) error {
	for i := range outputs {
		out := &outputs[i]
		if int(out.Location) >= len(colours) || colours[out.Location].Layout.Bytes == 0 {
			continue
		}
		if isInteger := holdsIntegers(&colours[out.Location].Layout); isInteger == (out.Scalar[0] == 'f') {
			return mismatch("at %s the fragment shader writes %s, and the attachment holds %s", placeOf(out), spell(out), numbers[isInteger])
		}
	}
	return nil
}
