package texel

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// An attachment or a vertex attribute has a format that is known when its shader is compiled,
// and no descriptor. Its texels come and go as i32 words, lowest first.

func known(b *ir.Builder, of abi.TexelLayout, scalar *ir.Type) (*Image, *layout) {
	m := &Image{Descriptor: expr.Of(b, b.Zero(ir.Ptr)), Scalar: scalar}
	return m, m.knownLayout(&abi.Format{TexelLayout: of})
}

// Decode gives the colour of a texel, in f32 or i32.
func Decode(of abi.TexelLayout, scalar *ir.Type, words []value) Color {
	m, l := known(words[0].B, of, scalar)
	channels := m.convert(l, location{}, eachChannel(func(i int) value {
		return words[of.Channels[i].Offset/32].Shr(int(of.Channels[i].Offset % 32))
	}), expr.Of(m.Descriptor.B, m.Descriptor.B.Bool(false)))
	return Color(eachChannel(func(i int) value { return channels[i].Unless(l.bits[i].Is(0), float64(i/3)) }))
}

// Encode gives the words of the texel that is nearest to a colour.
func Encode(of abi.TexelLayout, color Color) []value {
	m, l := known(color[0].B, of, color[0].Type())
	return pack(l, m.encode(l, color))[:(of.Bytes+3)/4]
}
