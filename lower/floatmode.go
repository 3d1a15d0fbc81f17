package lower

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// RoundingModeRTZ and DenormFlushToZero become arithmetic that rounds to nearest and keeps
// denormals. So they survive any folding, and hold for each width alone on every machine.
// Only flushing, which is common, is left to a machine that can do it: see flush.go.

// widths is a set of float types: the sum of their sizes in bits.
type widths uint32

func (w widths) has(t *ir.Type) bool {
	return w != 0 && t.IsFloat() && t.Scalar() != ir.BF16 && w&widths(t.Scalar().Bits) != 0
}

// floatModes is where an entry point departs from LLVM's arithmetic.
type floatModes struct{ towardZero, flushed widths }

type floatState struct {
	modes       floatModes         // of the function being lowered
	flushed     map[*ir.Value]bool // the values that have no denormals under those modes
	inHardware  widths             // those of modes.flushed that the machine's arithmetic flushes
	signedZeros widths             // those that any entry point preserves
	// versions holds the functions' addresses for each set of modes, if entry points differ in them.
	versions map[floatModes][]*ir.Value
}

func (l *lowerer) floatModesOf(entry uint32) (modes floatModes) {
	for _, in := range l.modeOps[entry] {
		switch mode := spirv.ExecutionMode(in.Operands[1]); mode {
		case spirv.ExecutionModeRoundingModeRTZ:
			modes.towardZero |= widths(in.Operands[2])
		case spirv.ExecutionModeDenormFlushToZero:
			modes.flushed |= widths(in.Operands[2])
		case spirv.ExecutionModeRoundingModeRTPINTEL, spirv.ExecutionModeRoundingModeRTNINTEL, spirv.ExecutionModeFloatingPointModeALTINTEL:
			if l.options.Concrete {
				l.at(in)
				l.fail(spirv.Unsupported, "the execution mode %v", mode)
			}
		}
	}
	return modes
}

// refuseOwnFloatModes refuses a function that Intel's decorations give other arithmetic than the default.
func (l *lowerer) refuseOwnFloatModes(function spirv.ID) {
	for _, d := range l.ids[function].decorations {
		switch d.Kind {
		case spirv.DecorationFunctionRoundingModeINTEL, spirv.DecorationFunctionDenormModeINTEL, spirv.DecorationFunctionFloatingPointModeINTEL:
			if isDefault := d.Operands[1] == 0; !isDefault && l.options.Concrete {
				l.fail(spirv.Unsupported, "the decoration %v", d.Kind)
			}
		}
	}
}

// functions lowers all functions, once for each set of modes that an entry point has.
func (l *lowerer) functions() {
	var sets []floatModes
	for _, in := range l.entryOps {
		if modes := l.floatModesOf(in.Operands[1]); !slices.Contains(sets, modes) {
			sets = append(sets, modes)
		}
	}
	if len(sets) == 0 {
		sets = []floatModes{{}}
	}
	for i, modes := range sets {
		l.useFloatModes(modes)
		if len(sets) > 1 {
			l.declareVersions(i == 0)
		}
		for _, body := range l.bodies {
			l.function(body)
		}
	}
}

// declareVersions gives the current modes their own functions. The first modes take those that are declared.
func (l *lowerer) declareVersions(areFirst bool) {
	if areFirst {
		l.floats.versions = map[floatModes][]*ir.Value{}
		l.refuseFunctionPointers()
	}
	for _, body := range l.bodies {
		id := body[0].Result
		if !areFirst && slices.ContainsFunc(body, func(in spirv.Instruction) bool { return in.Op == spirv.OpLabel }) {
			l.at(&body[0])
			l.declareFunction(l.in)
			l.funcOf(uint32(id)).Linkage = ir.Internal
		}
		l.floats.versions[l.floats.modes] = append(l.floats.versions[l.floats.modes], l.ids[id].value)
	}
}

func (l *lowerer) refuseFunctionPointers() {
	for i := range l.Source.Instructions {
		if in := &l.Source.Instructions[i]; in.Op == spirv.OpConstantFunctionPointerINTEL {
			l.at(in)
			l.fail(spirv.Unsupported, "function pointers in a module whose entry points round or flush differently; pick one with --entry")
		}
	}
}

func (l *lowerer) useFloatModes(modes floatModes) {
	l.floats.modes, l.b.KeepsRounding = modes, modes.towardZero != 0
	l.floats.inHardware = l.flushedInHardware(modes)
	if modes.flushed != 0 {
		l.floats.flushed = map[*ir.Value]bool{}
	}
	for i, address := range l.floats.versions[modes] {
		l.ids[l.bodies[i][0].Result].value = address
	}
}

// roundTowardZero rewrites the arithmetic of a function that has just been lowered.
func (l *lowerer) roundTowardZero(f *ir.Func) {
	if l.floats.modes.towardZero == 0 {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !l.floats.modes.towardZero.has(v.Type) {
			return v
		}
		b.FloatFlags = 0
		return towardZero(b, v)
	})
}

func towardZero(b *ir.Builder, v *ir.Value) *ir.Value {
	// A half is computed as a float: to round twice towards zero is to round once.
	arg := func(i int) expr.X {
		if x := expr.Of(b, v.Args[i]); x.Width() >= 32 {
			return x
		}
		return expr.Of(b, v.Args[i]).FResize(ir.F32)
	}
	var x expr.X
	switch {
	case v.Op == ir.OpFAdd:
		x = fmath.AddTowardZero(arg(0), arg(1))
	case v.Op == ir.OpFSub:
		x = fmath.AddTowardZero(arg(0), arg(1).Neg())
	case v.Op == ir.OpFMul:
		x = fmath.MulTowardZero(arg(0), arg(1))
	case v.Op == ir.OpFDiv:
		x = fmath.DivTowardZero(arg(0), arg(1))
	case v.IsIntrinsic(ir.Sqrt):
		x = fmath.SqrtTowardZero(arg(0))
	case v.IsIntrinsic(ir.FMA), v.IsIntrinsic(ir.FMulAdd):
		x = fmath.FMATowardZero(arg(0), arg(1), arg(2))
	case v.Op == ir.OpFPTrunc:
		x = arg(0)
	case v.Op == ir.OpSIToFP, v.Op == ir.OpUIToFP:
		x = fmath.FromInt(expr.Of(b, v.Args[0]), v.Op == ir.OpSIToFP, v.Type, spirv.FPRoundingModeRTZ)
	default:
		return v
	}
	if x.Type() != v.Type {
		x = fmath.NarrowTowardZero(x, v.Type)
	}
	return x.V
}
