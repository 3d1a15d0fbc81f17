package stage

import (
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// testing says how the tests of depth and stencil are made. The functions give what the shader has put in place of the primitive's own, as bits.
type testing struct {
	writes           bool
	depth, reference func() value
}

// sampleIn gives the memory of one of the invocation's samples, in the abi.Surface at an offset in the tile.
func (f *fragment) sampleIn(surface uintptr, bytes uint32, i int) texelMemory {
	entry, pixelBytes := f.entryOfQueue(), uintptr(bytes)*uintptr(f.state.Samples)
	pitch := field(ir.I64, f.job(), surface+unsafe.Offsetof(abi.Surface{}.Pitch))
	address := field(ir.Ptr, f.job(), surface+unsafe.Offsetof(abi.Surface{}.Address))
	if f.packing != nil { // from the tile's first row, so that the lanes' offsets fit 32 bits
		pixel, top := f.pixel(), field(ir.I32, f.job(), unsafe.Offsetof(tile.Bounds)+unsafe.Offsetof(tile.Bounds.Y0))
		offset := pixel[1].Sub(top).Mul(pitch.Resize(ir.I32, false)).Add(pixel[0].Times(float64(bytes)))
		return texelMemory{address: address.Index(ir.I8, top.Resize(ir.I64, false).Mul(pitch)).Index(ir.I8, offset), guard: f.isCovered(i), bytes: bytes}
	}
	// The block's corner comes first, so that the lanes' parts are constants that cannot wrap.
	for _, at := range [...][2]value{
		{field(ir.I32, entry, unsafe.Offsetof(queued.X)), field(ir.I32, entry, unsafe.Offsetof(queued.Y))}, {f.layout(opColumn), f.layout(opRow)},
	} {
		address = element(address.Index(ir.I8, at[1].Resize(ir.I64, false).Mul(pitch)), pixelBytes, at[0])
	}
	return texelMemory{address: element(address, uintptr(bytes), f.sample(i)), guard: f.isCovered(i), bytes: bytes}
}

func (f *fragment) testsStencil() bool {
	return f.state.DepthLayout.Stencil.Bits > 0 && (f.state.Stencil[0].Test || f.state.Stencil[1].Test)
}

func (f *fragment) testSamples(how testing) {
	hasDepth := f.state.DepthLayout.Depth.Bits > 0
	for i := 0; i < len(f.coverage) && (f.testsStencil() || hasDepth && (f.state.Depth.Test || f.state.Depth.TestBounds)); i++ {
		f.testSample(i, how)
	}
}

func channelOf(words []value, c abi.Channel) value {
	return words[c.Offset/32].Shr(int(c.Offset % 32)).Mask(1<<c.Bits - 1)
}

func setChannel(words []value, c abi.Channel, x value) {
	words[c.Offset/32] = words[c.Offset/32].Mask(^(uint64(1<<c.Bits-1) << (c.Offset % 32))).Or(x.Shl(int(c.Offset % 32)))
}

func (f *fragment) testSample(i int, how testing) {
	layout, state := f.state.DepthLayout, f.state.Depth
	memory := f.sampleIn(unsafe.Offsetof(tile.Depth), layout.Bytes, i)
	words := memory.load()
	inBounds, passesDepth, passesStencil := f.bool(true), f.bool(true), f.bool(true)
	var stored, depth value
	if layout.Depth.Bits > 0 {
		stored = channelOf(words, layout.Depth)
		if layout.Depth.Bits == 32 {
			stored = stored.As(ir.F32)
		}
		depth = f.quantised(f.sampleDepth(i, how))
		if state.TestBounds {
			inBounds = stored.Ge(f.quantised(f.float(state.Bounds[0]))).And(f.quantised(f.float(state.Bounds[1])).Ge(stored))
		}
		if state.Test {
			passesDepth = compare(state.Compare, depth, stored)
		}
	}
	if f.testsStencil() {
		var next value
		passesStencil, next = f.testStencil(channelOf(words, layout.Stencil), passesDepth, how)
		setChannel(words, layout.Stencil, next)
	}
	passes := passesDepth.And(passesStencil)
	writesDepth := layout.Depth.Bits > 0 && state.Test && state.Write
	memory.guard = memory.guard.And(inBounds)
	switch {
	case writesDepth && f.testsStencil():
		setChannel(words, layout.Depth, passes.Pick(depth, stored).Bits())
	case writesDepth:
		setChannel(words, layout.Depth, depth.Bits())
		memory.guard = memory.guard.And(passes)
	}
	if how.writes && (writesDepth || f.testsStencil()) {
		memory.store(words)
	}
	f.narrow(i, inBounds.And(passes))
}

func (f *fragment) sampleDepth(i int, how testing) value {
	z := f.depthAt(f.atSample(f.sample(i)))
	if how.depth != nil {
		z = how.depth().As(ir.F32)
	}
	if f.state.Depth.Clamp {
		at := unsafe.Offsetof(tile.DepthRange)
		z = field(ir.F32, f.job(), at).Max(z).Min(field(ir.F32, f.job(), at+4))
	}
	return z
}

// quantised gives a depth as the attachment would hold it. A NaN becomes zero.
func (f *fragment) quantised(z value) value {
	z = f.float(1).Min(f.float(0).Max(z))
	if bits := f.state.DepthLayout.Depth.Bits; bits < 32 {
		return z.Times(float64(uint32(1)<<bits - 1)).Call(ir.RoundEven).ToInt(ir.I32)
	}
	return z
}

// compare takes floats, or integers that are not negative.
func compare(op abi.CompareOp, x, y value) value {
	switch op {
	case abi.CompareLess:
		return x.Lt(y)
	case abi.CompareEqual:
		return x.Eq(y)
	case abi.CompareLessOrEqual:
		return y.Ge(x)
	case abi.CompareGreater:
		return x.Gt(y)
	case abi.CompareNotEqual:
		return x.Eq(y).Not()
	case abi.CompareGreaterOrEqual:
		return x.Ge(y)
	}
	return x.With(x.B.Bool(op == abi.CompareAlways))
}

func (f *fragment) testStencil(stored, passesDepth value, how testing) (passes, next value) {
	test := func(state abi.StencilState) (passes, next value) {
		if !state.Test {
			return f.bool(true), stored
		}
		reference := f.int(int(state.Reference))
		if how.reference != nil {
			reference = how.reference().Mask(0xff)
		}
		passes = compare(state.Compare, reference.Mask(uint64(state.CompareMask)), stored.Mask(uint64(state.CompareMask)))
		next = passesDepth.Pick(stencilled(state.Pass, stored, reference), stencilled(state.DepthFail, stored, reference))
		next = passes.Pick(next, stencilled(state.Fail, stored, reference))
		return passes, next.Mask(uint64(state.WriteMask)).Or(stored.Mask(uint64(^state.WriteMask)))
	}
	passes, next = test(f.state.Stencil[0])
	if f.state.Stencil[1] == f.state.Stencil[0] {
		return passes, next
	}
	isFront := f.ofPrimitive(ir.I32, unsafe.Offsetof(primitive.IsBack)).Is(0)
	passesBack, nextBack := test(f.state.Stencil[1])
	return isFront.Pick(passes, passesBack), isFront.Pick(next, nextBack)
}

// stencilled is right in its low eight bits.
func stencilled(op abi.StencilOp, stored, reference value) value {
	switch op {
	case abi.StencilZero:
		return stored.Num(0)
	case abi.StencilReplace:
		return reference
	case abi.StencilIncrementAndClamp:
		return stored.Plus(1).Min(stored.Num(0xff))
	case abi.StencilDecrementAndClamp:
		return stored.Plus(-1).Max(stored.Num(0))
	case abi.StencilInvert:
		return stored.Not()
	case abi.StencilIncrementAndWrap:
		return stored.Plus(1)
	case abi.StencilDecrementAndWrap:
		return stored.Plus(-1)
	}
	return stored
}
