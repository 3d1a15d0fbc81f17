package texel

import (
	"encoding/binary"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Sampler points to an abi.Sampler.
type Sampler struct{ Descriptor value }

// ConstantSampler puts a sampler in a constant of the module.
func ConstantSampler(b *ir.Builder, s abi.Sampler) Sampler {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&s)), unsafe.Sizeof(s))
	words := make([]*ir.Value, len(bytes)/4)
	for i := range words {
		words[i] = b.Const(ir.I32, uint64(binary.NativeEndian.Uint32(bytes[4*i:])))
	}
	return Sampler{expr.Table(b, "sampler", b.Aggregate(b.Array(ir.I32, len(words)), words))}
}

func (s Sampler) word(offset uintptr) value {
	// Reading a constant now spares building what it rules out.
	if g := s.Descriptor.V.Global(); g != nil && g.Constant && g.Init != nil && g.Type == s.Descriptor.B.Array(ir.I32, int(unsafe.Sizeof(abi.Sampler{})/4)) {
		return s.Descriptor.With(s.Descriptor.B.Member(g.Init, int(offset/4)))
	}
	return member(s.Descriptor, offset).LoadInvariant(ir.I32)
}

func (s Sampler) float(offset uintptr) value { return s.word(offset).As(ir.F32) }

func (s Sampler) isLinear(offset uintptr) value { return s.word(offset).Is(float64(abi.Linear)) }

func (s Sampler) border(scalar *ir.Type) *Color {
	return (*Color)(eachChannel(func(i int) value {
		x := s.float(unsafe.Offsetof(abi.Sampler{}.Border) + 4*uintptr(i))
		if scalar.IsInt() {
			return x.ToIntSaturated(ir.I32, true).Resize(scalar, true)
		}
		return x
	}))
}

// farthest bounds a texel's index, so that it and its neighbours are exact as floats.
const farthest = 1 << 23

func (s Sampler) mode(axis int) value {
	return s.word(unsafe.Offsetof(abi.Sampler{}.Address) + 4*uintptr(axis))
}

// fold brings a normalised coordinate that repeats to between 0 and 1.
func (s Sampler) fold(axis int, u value) value {
	mirrored := u.Sub(u.Times(0.5).Call(ir.RoundEven).Times(2)).Abs()
	return s.mode(axis).Is(float64(abi.Repeat)).Pick(u.Sub(u.Call(ir.Floor)), s.mode(axis).Is(float64(abi.MirroredRepeat)).Pick(mirrored, u))
}

// wrap applies the address mode of an axis to an index and the next. The border is whatever stays outside.
func (s Sampler) wrap(axis int, i, size value) []value {
	mode := s.mode(axis)
	is := func(m abi.AddressMode) value { return mode.Is(float64(m)) }
	both := func(x, next value, f func(value) value) []value { return []value{f(x), f(next)} }
	return is(abi.ClampToEdge).If(func() []value {
		return both(i, i.Plus(1), func(i value) value { return i.Max(i.Num(0)).Min(size.Plus(-1)) })
	}, func() []value {
		return is(abi.Repeat).Or(is(abi.MirroredRepeat)).If(func() []value {
			return repeat(i, size, is(abi.Repeat))
		}, func() []value {
			return both(i, i.Plus(1), func(i value) value { return is(abi.ClampToBorder).Pick(i, i.Not().Max(i).Min(size.Plus(-1))) })
		})
	})
}

// repeat wraps an index and the next, with every other turn mirrored unless isPlain holds.
func repeat(i, size, isPlain value) []value {
	// Vector units divide floats, not integers. Rounding can only make the quotient one too large.
	period := isPlain.Pick(size, size.Shl(1)).Max(size.Num(1))
	turns := i.ToFloat(ir.F32).Div(period.ToFloat(ir.F32)).Call(ir.Floor)
	rest := i.Sub(turns.Clamp(-2*farthest, 2*farthest).ToInt(ir.I32).Mul(period))
	rest = rest.Call(ir.UMin, rest.Add(period))
	next := rest.Plus(1).Unless(rest.Plus(1).Eq(period), 0)
	return expr.Map([]value{rest, next}, func(i value) value { return i.Min(size.Shl(1).Add(i.Not())) })
}

// passes compares a reference with a depth, and gives 1 or 0.
func (s Sampler) passes(reference, depth value) value {
	op := s.word(unsafe.Offsetof(abi.Sampler{}.Compare))
	outcome := op.Num(float64(abi.CompareGreater)).
		Unless(reference.Lt(depth), float64(abi.CompareLess)).Unless(reference.Eq(depth), float64(abi.CompareEqual))
	return depth.Num(1).Unless(op.And(outcome).Is(0), 0)
}
