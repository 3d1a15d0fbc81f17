// Package renderflag spells a pipeline's state as flags, for the command and the C API.
package renderflag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/render"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The lists are in the order of package render's constants.
var (
	topologies = strings.Fields("triangles triangle-strip triangle-fan lines line-strip points")
	compareOps = strings.Fields("never less equal less-or-equal greater not-equal greater-or-equal always")
	stencilOps = strings.Fields("keep zero replace increment decrement invert increment-wrap decrement-wrap")
	blendOps   = strings.Fields("add subtract reverse-subtract min max")
	factors    = strings.Fields(`zero one src-colour one-minus-src-colour dst-colour one-minus-dst-colour src-alpha one-minus-src-alpha
		dst-alpha one-minus-dst-alpha constant-colour one-minus-constant-colour constant-alpha one-minus-constant-alpha
		src-alpha-saturate src1-colour one-minus-src1-colour src1-alpha one-minus-src1-alpha`)
)

// Flags are those of one command.
type Flags struct {
	// VertexEntry and FragmentEntry are empty for a module's only entry point of that stage.
	VertexEntry, FragmentEntry string

	state       render.State
	formats     []string
	blend       *render.Blend
	keep        uint8
	keepsDepths bool
}

func choose[T ~uint32](value *T, names []string, text string) error {
	i := slices.Index(names, strings.Replace(text, "color", "colour", 1))
	if i < 0 {
		return errors.New(suggest.NoneOf(text, names))
	}
	*value = T(i)
	return nil
}

// Floats reads a list of numbers into all of some variables.
func Floats[T float32 | float64](text string, values ...*T) error {
	parts := strings.Split(text, ",")
	if len(parts) != len(values) {
		return fmt.Errorf("it is %d numbers, with commas between", len(values))
	}
	for i, part := range parts {
		x, err := strconv.ParseFloat(part, 64)
		if err != nil {
			return fmt.Errorf("%q is not a number", part)
		}
		*values[i] = T(x)
	}
	return nil
}

// Add adds the flags.
func (f *Flags) Add(command *cobra.Command) {
	flags, s := command.Flags(), &f.state
	add := func(name, placeholder, usage string, parse func(text string) error) {
		flags.Var(optionflag.Func{Placeholder: placeholder, Parse: parse}, name, usage)
	}
	flags.StringVar(&f.VertexEntry, "vertex-entry", "", "the vertex shader's entry point `NAME`")
	flags.StringVar(&f.FragmentEntry, "entry", "", "the fragment shader's entry point `NAME`")
	flags.StringArrayVar(&f.formats, "format", nil, "the `FORMAT` of the next colour attachment, or none; repeatable (default rgba8)")
	add("attribute", "LOCATION=FORMAT[,stride=N][,instance]", "how a vertex input lies in memory; repeatable (default its own type)", f.attribute)
	add("topology", "NAME", strings.Join(topologies, ", ")+" (default triangles)", func(text string) error { return choose(&s.Topology, topologies, text) })
	flags.BoolVar(&s.Restart, "restart", false, "have the largest index start a new strip or fan")
	add("polygon", "MODE", "draw a triangle's fill, line or point", func(text string) error { return choose(&s.Polygon, []string{"fill", "line", "point"}, text) })
	add("cull", "FACING", "leave out none, front, back or both", func(text string) error { return choose(&s.Cull, []string{"none", "front", "back", "both"}, text) })
	flags.BoolVar(&s.FrontClockwise, "clockwise", false, "a triangle's front goes clockwise in the picture")
	flags.Float32Var(&s.LineWidth, "line-width", 1, "the width of lines in `PIXELS`")
	flags.IntVar(&s.Samples, "samples", 1, "`N` samples for each pixel: 1 or 4")
	flags.BoolVar(&s.SampleShading, "sample-shading", false, "run the fragment shader for each sample")
	flags.BoolVar(&s.AlphaToCoverage, "alpha-to-coverage", false, "cover samples by the first colour's alpha")
	add("blend", "SRC,DST,OP[,SRC,DST,OP]", "blend colours, and alpha, by two factors and an operation; or alpha, premultiplied or add", f.parseBlend)
	add("blend-constants", "R,G,B,A", "the colour of the constant factors", func(text string) error {
		return Floats(text, &s.BlendConstants[0], &s.BlendConstants[1], &s.BlendConstants[2], &s.BlendConstants[3])
	})
	add("write", "CHANNELS", "write only these of rgba", f.parseChannels)
	add("depth", "COMPARISON", "test and write depths: less, less-or-equal, greater, ...", func(text string) error {
		s.Depth.Test = true
		return choose(&s.Depth.Compare, compareOps, text)
	})
	flags.BoolVar(&f.keepsDepths, "no-depth-write", false, "only test depths")
	flags.BoolVar(&s.Depth.Clamp, "depth-clamp", false, "clamp depths in place of clipping")
	add("depth-bias", "CONSTANT,SLOPE,CLAMP", "add to triangles' depths", func(text string) error {
		return Floats(text, &s.DepthBias.Constant, &s.DepthBias.Slope, &s.DepthBias.Clamp)
	})
	flags.StringVar(&s.DepthFormat, "depth-format", "", "the `FORMAT` of depth and stencil (default D32_SFLOAT, or D24_UNORM_S8_UINT with --stencil)")
	add("stencil", "KEY=VALUE,...", "test stencil, by face, compare, reference, pass, fail, depth-fail, compare-mask and write-mask; repeatable", f.parseStencil)
}

// State returns what the flags have said, with at least so many colour attachments. The last format serves the rest.
func (f *Flags) State(colours int) render.State {
	s := f.state
	s.Depth.Write = s.Depth.Test && !f.keepsDepths
	switch {
	case s.Front.Test || s.Back.Test:
		s.DepthFormat = cmp.Or(s.DepthFormat, "D24_UNORM_S8_UINT")
	case s.Depth.Test:
		s.DepthFormat = cmp.Or(s.DepthFormat, "D32_SFLOAT")
	}
	format := "rgba8"
	for i := range max(colours, len(f.formats)) {
		if i < len(f.formats) {
			format = f.formats[i]
		}
		s.Colours = append(s.Colours, render.Colour{Format: FormatName(format), Blend: f.blend, Keep: f.keep})
	}
	return s
}

// FormatName takes GLSL's names too.
func FormatName(text string) string {
	for declared := spirv.ImageFormatRgba32f; declared <= spirv.ImageFormatR64i; declared++ {
		if format := abi.DeclaredFormat(declared); format != nil && strings.EqualFold(declared.String(), text) {
			return format.Name
		}
	}
	if text == "none" {
		return ""
	}
	return text
}

func (f *Flags) attribute(text string) error {
	location, rest, _ := strings.Cut(text, "=")
	fields := strings.Split(rest, ",")
	n, err := strconv.ParseUint(location, 10, 32)
	a := render.Attribute{Location: uint32(n), Format: FormatName(fields[0])}
	for _, field := range fields[1:] {
		stride, isStride := strings.CutPrefix(field, "stride=")
		switch {
		case err != nil:
		case isStride:
			a.Stride, err = strconv.Atoi(stride)
		case field == "instance":
			a.PerInstance = true
		default:
			err = strconv.ErrSyntax
		}
	}
	if err != nil || a.Format == "" {
		return errors.New("write LOCATION=FORMAT[,stride=N][,instance]")
	}
	f.state.Attributes = append(f.state.Attributes, a)
	return nil
}

func (f *Flags) parseBlend(text string) error {
	words := strings.Split(cmp.Or(map[string]string{
		"alpha": "src-alpha,one-minus-src-alpha,add,one,one-minus-src-alpha,add", "premultiplied": "one,one-minus-src-alpha,add", "add": "one,one,add",
	}[text], text), ",")
	if len(words) != 3 && len(words) != 6 {
		return errors.New("write SRC,DST,OP once or twice, or alpha, premultiplied or add")
	}
	equation := func(e *render.Equation, words []string) error {
		return cmp.Or(choose(&e.Source, factors, words[0]), choose(&e.Destination, factors, words[1]), choose(&e.Op, blendOps, words[2]))
	}
	f.blend = new(render.Blend)
	return cmp.Or(equation(&f.blend.Colour, words), equation(&f.blend.Alpha, words[len(words)-3:]))
}

func (f *Flags) parseChannels(text string) error {
	f.keep = 0xf
	for _, letter := range text {
		channel := strings.IndexRune("rgba", letter)
		if channel < 0 {
			return errors.New("the channels are r, g, b and a")
		}
		f.keep &^= 1 << channel
	}
	return nil
}

func (f *Flags) parseStencil(text string) (err error) {
	const front, back = 1, 2
	s, faces := render.Stencil{Test: true, Compare: compute.CompareAlways, CompareMask: 0xff, WriteMask: 0xff}, uint32(0)
	for field := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(field, "=")
		op := map[string]*render.StencilOp{"pass": &s.Pass, "fail": &s.Fail, "depth-fail": &s.DepthFail}[key]
		number := map[string]*uint8{"reference": &s.Reference, "compare-mask": &s.CompareMask, "write-mask": &s.WriteMask}[key]
		switch n, notByte := strconv.ParseUint(value, 0, 8); {
		case op != nil:
			err = choose(op, stencilOps, value)
		case number != nil && notByte != nil:
			err = fmt.Errorf("%s is from 0 to 255, not %q", key, value)
		case number != nil:
			*number = uint8(n)
		case key == "compare":
			err = choose(&s.Compare, compareOps, value)
		case key == "face":
			err = choose(&faces, []string{"both", front: "front", back: "back"}, value)
		default:
			err = errors.New(suggest.NoneOf(key, strings.Fields("face compare reference pass fail depth-fail compare-mask write-mask")))
		}
		if err != nil {
			return err
		}
	}
	if faces != back {
		f.state.Front = s
	}
	if faces != front {
		f.state.Back = s
	}
	return nil
}
