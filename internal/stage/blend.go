package stage

import (
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin/texel"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// sources are a location's outputs, by their Index. One that the shader lacks is nil.
type sources [2]*texel.Color

// readColours leaves the channels that a shader lacks as in opaque black.
func (f *fragment) readColours() (colours [abi.MaxColours]sources) {
	for _, v := range f.outputs {
		for _, p := range v.Ports {
			if p.IsBuiltIn || f.unit.Err != nil {
				continue
			}
			t := ir.I32
			if p.Scalar.IsFloat() {
				t = ir.F32
			}
			if zero := f.of(f.b.Zero(t)); colours[p.Location][p.Index] == nil {
				colours[p.Location][p.Index] = &texel.Color{zero, zero, zero, zero.Num(1)}
			}
			for i := range p.Count {
				channel := &colours[p.Location][p.Index][int(p.Component)+i]
				*channel = resized(f.component(v.local, p, i).Load(p.Scalar), t, p.Signed).As(channel.Type())
			}
		}
	}
	return colours
}

func (f *fragment) writeColour(location, i int, from sources) {
	state := &f.state.Colours[location]
	memory := f.sampleIn(unsafe.Offsetof(tile.Colours)+uintptr(location)*unsafe.Sizeof(abi.Surface{}), state.Layout.Bytes, i)
	colour := *from[0]
	if state.Blends && colour[0].Type().IsFloat() {
		colour = f.blend(state, from, texel.Decode(state.Layout, ir.F32, memory.load()))
	}
	words := texel.Encode(state.Layout, colour)
	if state.Keep != 0 {
		old := memory.load()
		for c, channel := range state.Layout.Channels {
			if state.Keep>>c&1 != 0 && channel.Bits > 0 {
				setChannel(words, channel, channelOf(old, channel))
			}
		}
	}
	memory.store(words)
}

// blender has the colours that factors are made of.
type blender struct{ source, second, destination, constant texel.Color }

func (f *fragment) blend(state *abi.ColourState, from sources, destination texel.Color) (result texel.Color) {
	k := blender{source: *from[0], destination: destination}
	for c := range result {
		k.second[c], k.constant[c] = f.float(0), f.float(f.state.BlendConstants[c])
		if from[1] != nil {
			k.second[c] = from[1][c].As(ir.F32)
		}
		for _, x := range [...]*value{&k.source[c], &k.second[c], &k.constant[c]} {
			*x = limited(*x, state.Layout.Numeric)
		}
	}
	for c := range result {
		equation := state.Colour
		if c == 3 {
			equation = state.Alpha
		}
		weighted := func(x value, factor abi.BlendFactor) value {
			switch factor {
			case abi.FactorZero:
				return x.Num(0)
			case abi.FactorOne:
				return x
			}
			weight := k.factor(factor, c)
			if state.Layout.Numeric == abi.Snorm { // in other formats it is in range already
				weight = limited(weight, abi.Snorm)
			}
			return x.Mul(weight)
		}
		x, y := weighted(k.source[c], equation.Source), weighted(destination[c], equation.Destination)
		result[c] = [...]value{
			abi.BlendAdd: x.Add(y), abi.BlendSubtract: x.Sub(y), abi.BlendReverseSubtract: y.Sub(x),
			abi.BlendMin: k.source[c].Min(destination[c]), abi.BlendMax: k.source[c].Max(destination[c]),
		}[equation.Op]
	}
	return result
}

// limited brings a value into the range of a normalised format.
func limited(x value, numeric abi.Numeric) value {
	switch numeric {
	case abi.Unorm, abi.SRGB:
		return x.Num(1).Min(x.Num(0).Max(x))
	case abi.Snorm:
		return x.Unless(x.IsNaN(), 0).Clamp(-1, 1)
	}
	return x
}

func (k *blender) factor(factor abi.BlendFactor, c int) value {
	switch factor {
	case abi.FactorSrcColour:
		return k.source[c]
	case abi.FactorDstColour:
		return k.destination[c]
	case abi.FactorSrcAlpha:
		return k.source[3]
	case abi.FactorDstAlpha:
		return k.destination[3]
	case abi.FactorConstantColour:
		return k.constant[c]
	case abi.FactorConstantAlpha:
		return k.constant[3]
	case abi.FactorSrc1Colour:
		return k.second[c]
	case abi.FactorSrc1Alpha:
		return k.second[3]
	case abi.FactorSrcAlphaSaturate:
		if c == 3 {
			return k.source[3].Num(1)
		}
		return k.source[3].Min(k.destination[3].From(1))
	}
	return k.factor(factor-1, c).From(1) // each of the rest is one minus the one before it
}
