package stage

import (
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// fragment is the state of wrapping a fragment shader.
type fragment struct {
	*Stage
	traits
	// coverage has a variable for each sample that the invocation stands for, and isHelper is one too.
	coverage []*ir.Value
	isHelper *ir.Value
	// packing is set if a sieve comes first.
	packing *packing
}

// traits are what a shader does that decides what comes round it.
type traits struct {
	hasEffects, usesQuads, discards bool
}

// hasEffect reports whether an instruction does what others can see.
func (s *Stage) hasEffect(v *ir.Value) bool {
	if v.Op == ir.OpStore || v.IsIntrinsic(ir.MemCopy) || v.IsIntrinsic(ir.MemSet) {
		return !s.isPrivate(v.Args[0])
	}
	call := builtin.Of(v)
	switch op := call.Op(); {
	case call == nil:
		return false
	case call.Set == builtin.GLSL:
		return v.Effects()&ir.Writes != 0 && !s.isPrivate(v.Args[len(v.Args)-1])
	default:
		return op == spirv.OpImageWrite || op == spirv.OpAbortKHR || op.Class() == "Atomic" && op != spirv.OpAtomicLoad || call.Set == builtin.DebugPrintf
	}
}

func (s *Stage) isPrivate(pointer *ir.Value) bool {
	seen := map[*ir.Value]bool{}
	var holds func(pointer *ir.Value) bool
	holds = func(pointer *ir.Value) bool {
		root := analysis.RootOf(pointer)
		if seen[root] || root.Op == ir.OpAlloca {
			return true
		}
		seen[root] = true
		if root.Op == ir.OpPhi || root.Op == ir.OpSelect {
			return !slices.ContainsFunc(root.Args, func(arg *ir.Value) bool { return arg.Type.IsPointer() && !holds(arg) })
		}
		return s.privates[root.Global()]
	}
	return holds(pointer)
}

func discards(op spirv.Op) bool {
	return op == spirv.OpKill || op == spirv.OpTerminateInvocation || op == spirv.OpDemoteToHelperInvocation
}

func (f *fragment) survey() {
	_, isFull := f.entry.Mode(spirv.ExecutionModeRequireFullQuadsKHR)
	_, reconverges := f.entry.Mode(spirv.ExecutionModeMaximallyReconvergesKHR)
	f.usesQuads, f.perSample = isFull || reconverges, f.state.SampleShading
	for _, v := range analysis.Find(f.unit.F.Blocks, func(*ir.Value) bool { return true }) {
		f.hasEffects = f.hasEffects || f.hasEffect(v)
		call := builtin.Of(v)
		switch op := call.Op(); {
		case call == nil:
		case call.Set == builtin.Query:
			f.perSample = f.perSample || call.Code == uint32(spirv.BuiltInSampleId) || call.Code == uint32(spirv.BuiltInSamplePosition)
		case discards(op):
			f.discards = true
		case takesDerivatives(v), op == spirv.OpGroupNonUniformQuadBroadcast, op == spirv.OpGroupNonUniformQuadSwap,
			op == spirv.OpGroupNonUniformQuadAllKHR, op == spirv.OpGroupNonUniformQuadAnyKHR:
			f.usesQuads = true
		}
	}
	for _, v := range f.inputs {
		for _, p := range v.Ports {
			f.perSample = f.perSample || p.AtSample
		}
	}
	f.perSample = f.perSample && f.state.Samples > 1
}

func (s *Stage) wrapFragment(shader, end *ir.Block) {
	if s.state.Kind == abi.NoStage {
		s.state = plainState(s.Outputs)
	}
	f, variables := &fragment{Stage: s}, ir.NewBuilder(s.unit.F)
	s.shader, s.Varyings = f, slices.Clone(s.state.Varyings)
	f.survey()
	if f.mayPack() && f.gainsByPacking() {
		f.startSieve()
		defer f.packing.end.Ret()
	}
	f.isHelper = variables.Alloca(ir.I1)
	for range f.samplesEach() {
		f.coverage = append(f.coverage, variables.Alloca(ir.I1))
	}
	f.silenceHelpers()
	f.rewriteBuiltins(f.expand)
	f.reopen(f.unit.F.Blocks[0])
	if f.packing != nil {
		f.beginPacked()
	} else {
		f.begin()
	}
	for _, v := range f.inputs {
		f.fill(v, v.local, nil)
	}
	f.startOutputs()
	f.b.Br(shader)
	f.reopen(end)
	f.finish()
	f.b.Ret()
	expandDerivatives(f.unit, f.quads())
}

// plainState is that of a shader that is compiled alone.
func plainState(outputs []abi.Port) abi.Stage {
	state := abi.Stage{Edges: 3, Samples: 1, IsLarge: true, Colours: make([]abi.ColourState, abi.MaxColours)}
	for _, p := range outputs {
		if p.Location < abi.MaxColours && p.Index == 0 {
			state.Colours[p.Location].Layout = p.PlainFormat(4).TexelLayout
		}
	}
	return state
}

// samplesEach is how many samples an invocation stands for.
func (s *Stage) samplesEach() int {
	if s.perSample {
		return 1
	}
	return s.state.Samples
}

// sample gives the number in the pixel of one of them.
func (s *Stage) sample(i int) value {
	if s.perSample {
		return field(ir.I32, s.entryOfQueue(), unsafe.Offsetof(queued.Sample))
	}
	return s.int(i)
}

func (f *fragment) pixel() [2]value {
	if f.packing != nil {
		return f.packedPixel()
	}
	entry := f.entryOfQueue()
	return [2]value{
		field(ir.I32, entry, unsafe.Offsetof(queued.X)).Add(f.layout(opColumn)),
		field(ir.I32, entry, unsafe.Offsetof(queued.Y)).Add(f.layout(opRow)),
	}
}

func (f *fragment) isCovered(i int) value { return f.of(f.coverage[i]).Load(ir.I1) }

func (f *fragment) narrow(i int, stays value) { f.of(f.coverage[i]).Store(f.isCovered(i).And(stays)) }

func (f *fragment) isAnyCovered() value {
	covered := f.bool(false)
	for i := range f.coverage {
		covered = covered.Or(f.isCovered(i))
	}
	return covered
}

// isRasterised tells whether the primitive covers a sample, before any test.
func (f *fragment) isRasterised(i int) value {
	mask := field(ir.I64, f.entryOfQueue(), unsafe.Offsetof(queued.Masks)+8*uintptr(i))
	covered := f.of(f.b.Builtin(opIsCovered, ir.I1, mask.V))
	for n := range abi.Varying(f.state.ClipDistances) {
		covered = covered.And(f.interpolated(abi.FirstClipDistance+n, f.weights(f.atSample(f.sample(i)), false)).Ge(f.float(0)))
	}
	return covered
}

// isUnseen reports whether a fragment that fails its tests need not be shaded.
func (f *fragment) isUnseen() bool {
	return !f.hasEffects && f.builtInOutput(spirv.BuiltInFragDepth) == nil && f.builtInOutput(spirv.BuiltInFragStencilRefEXT) == nil
}

// testsEarly reports whether the tests can be done with before the shader.
func (f *fragment) testsEarly() bool {
	_, isEarly := f.entry.Mode(spirv.ExecutionModeEarlyFragmentTests)
	mayDrop := f.discards || f.state.AlphaToCoverage || f.builtInOutput(spirv.BuiltInSampleMask) != nil
	writes := f.testsStencil() || f.state.DepthLayout.Depth.Bits > 0 && f.state.Depth.Test && f.state.Depth.Write
	return isEarly || f.isUnseen() && (!mayDrop || !writes)
}

// begin builds the tests that precede the shader, and leaves on the lanes that are to run it.
func (f *fragment) begin() {
	for i, variable := range f.coverage {
		f.of(variable).Store(f.isRasterised(i))
	}
	switch {
	case f.testsEarly():
		f.testSamples(testing{writes: true})
	case f.isUnseen() && !f.testsStencil():
		f.testSamples(testing{}) // only to spare the shader
	}
	covered := f.isAnyCovered()
	runs := covered
	if f.usesQuads {
		runs = f.quads().any(covered)
	}
	f.enter(runs)
	f.of(f.isHelper).Store(f.bool(f.usesQuads).And(covered.Not()))
	if !f.usesQuads && len(f.coverage) == 1 { // the lanes' own mask says it
		f.of(f.coverage[0]).Store(f.bool(true))
	}
}

// finish builds all that follows the shader.
func (f *fragment) finish() {
	f.checkOutputs()
	colours, mask := f.readColours(), f.builtInOutput(spirv.BuiltInSampleMask)
	for i := range f.coverage {
		f.narrow(i, f.of(f.isHelper).Load(ir.I1).Not())
		if mask != nil {
			f.narrow(i, mask().ShrBy(f.sample(i)).Has(1))
		}
		if first := colours[0][0]; f.state.AlphaToCoverage && first != nil && first[3].Type().IsFloat() {
			f.narrow(i, first[3].Times(float64(f.state.Samples)).Gt(f.sample(i).ToFloat(ir.F32).Plus(0.5)))
		}
	}
	if !f.testsEarly() {
		f.testSamples(testing{writes: true, depth: f.builtInOutput(spirv.BuiltInFragDepth), reference: f.builtInOutput(spirv.BuiltInFragStencilRefEXT)})
	}
	for location, state := range f.state.Colours {
		for i := 0; state.Layout.Bytes > 0 && colours[location][0] != nil && i < len(f.coverage); i++ {
			f.writeColour(location, i, colours[location])
		}
	}
}

func (f *fragment) checkOutputs() {
	known := []spirv.BuiltIn{spirv.BuiltInFragDepth, spirv.BuiltInFragStencilRefEXT, spirv.BuiltInSampleMask}
	for _, v := range f.outputs {
		for _, p := range v.Ports {
			switch {
			case p.IsBuiltIn && (!slices.Contains(known, p.BuiltIn) || p.Scalar.Bits != 32):
				f.unit.Refuse(spirv.Unsupported, v.Pos, "the output BuiltIn %v of a fragment shader on the cpu target", p.BuiltIn)
			case !p.IsBuiltIn && p.Location >= abi.MaxColours:
				f.unit.Refuse(spirv.OverLimit, v.Pos, "the output %q is at location %d, and there are %d", v.Name, p.Location, abi.MaxColours)
			case !p.IsBuiltIn && (p.Scalar.Bits > 32 || int(p.Component)+p.Count > 4):
				f.unit.Refuse(spirv.Malformed, v.Pos, "the output %q is more than a colour", v.Name)
			}
		}
	}
}

// builtInOutput returns what reads the first word of an output as an i32, or nil if the shader has none such.
func (f *fragment) builtInOutput(which spirv.BuiltIn) func() value {
	for _, v := range f.outputs {
		for _, p := range v.Ports {
			if p.IsBuiltIn && p.BuiltIn == which && p.Scalar.Bits == 32 {
				return func() value { return f.component(v.local, p, 0).Load(p.Scalar).Bits() }
			}
		}
	}
	return nil
}

// silenceHelpers puts a test before everything that a helper must not do.
func (f *fragment) silenceHelpers() {
	if !f.usesQuads && !f.discards {
		return
	}
	f.unit.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !f.hasEffect(v) {
			return v
		}
		return pass.OrZero(b, b.Not(b.Load(ir.I1, f.isHelper, 0)), v.Type, func() *ir.Value { return b.Like(v, v.Type, v.Args...) })
	})
}

// expand replaces the builtins of this stage, but for derivatives.
func (f *fragment) expand(call *builtin.Call, v *ir.Value) *ir.Value {
	switch op := call.Op(); {
	case call.Set == builtin.Query:
		return f.answer(call, v, f.builtIn)
	case op == spirv.OpKill, op == spirv.OpTerminateInvocation:
		return nil // it has become a return
	case op == spirv.OpDemoteToHelperInvocation:
		f.of(f.isHelper).Store(f.bool(true))
		return nil
	case op == spirv.OpIsHelperInvocationEXT:
		return f.b.Load(ir.I1, f.isHelper, 0)
	case op == spirv.OpBeginInvocationInterlockEXT, op == spirv.OpEndInvocationInterlockEXT:
		return nil // one thread has a pixel's fragments, in order
	case op == spirv.OpImageRead && call.Image != nil && call.Image.Dim == spirv.DimSubpassData:
		return f.readInputAttachment(call, v)
	case call.Set == builtin.GLSL && call.Effects()&ir.Convergent != 0:
		return f.interpolateAt(spirv.GLSLOp(call.Code), v)
	}
	return v
}

func (f *fragment) readInputAttachment(call *builtin.Call, v *ir.Value) *ir.Value {
	read, image, pixel := *call, *call.Image, f.pixel()
	read.Image, image.Dim, image.Arrayed = &image, spirv.Dim2D, false
	v.Ref, v.Args[1] = &read, f.b.Compose(ir.Vector(ir.I32, 2), pixel[0].V, pixel[1].V)
	return v
}

func (f *fragment) quads() quads {
	_, isFlipped := f.entry.Mode(spirv.ExecutionModeOriginLowerLeft)
	return quads{isFlipped: isFlipped, rowStep: func(b *ir.Builder) *ir.Value {
		if f.packing != nil {
			return b.Int(ir.I32, 2)
		}
		return b.Builtin(opRowStep, ir.I32)
	}}
}
