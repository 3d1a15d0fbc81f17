package lower

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The hints here are kept only for the consumers of neutral IR. Our own targets have no use for them.

// hint lowers an assumption, an expectation or a lifetime's marker. It reports whether l.in was one.
func (l *lowerer) hint() (v *ir.Value, isHint bool) {
	switch l.in.Op {
	case spirv.OpAssumeTrueKHR:
		return l.b.IntrinsicOf(ir.Void, ir.Assume, l.arg(0)), true
	case spirv.OpExpectKHR:
		if l.arg(0).Type.Kind != ir.KindInt { // LLVM has no use for a vector's
			return l.arg(0), true
		}
		return l.b.IntrinsicOf(l.arg(0).Type, ir.Expect, l.arg(0), l.arg(1)), true
	case spirv.OpLifetimeStart:
		l.markLifetime(ir.LifetimeStart)
	case spirv.OpLifetimeStop:
		l.markLifetime(ir.LifetimeEnd)
	default:
		return nil, false
	}
	return nil, true
}

// markLifetime notes a marker that LLVM cannot have, since its own are for the whole of a variable.
func (l *lowerer) markLifetime(marker ir.Intrinsic) {
	variable, bytes := l.arg(0), int64(l.in.Operands[1])
	for variable.Op == ir.OpAddrSpaceCast {
		variable = variable.Args[0]
	}
	if variable.Op != ir.OpAlloca || bytes != 0 && bytes < l.Module.SizeOf(variable.Elem) {
		l.lostLifetime = true
		return
	}
	l.b.IntrinsicOf(ir.Void, marker, l.b.Int(ir.I64, l.Module.SizeOf(variable.Elem)), variable)
}

// settleLifetimes drops all of f's markers if one was lost: an end without its start would kill a live variable.
func (l *lowerer) settleLifetimes(f *ir.Func) {
	if !l.lostLifetime {
		return
	}
	l.lostLifetime = false
	for _, block := range f.Blocks {
		block.Values = slices.DeleteFunc(block.Values, func(v *ir.Value) bool {
			return v.IsIntrinsic(ir.LifetimeStart) || v.IsIntrinsic(ir.LifetimeEnd)
		})
	}
}

// noteDecorations keeps the decorations of a kernel's instruction, apart from those that its IR says.
// It returns the value that has them.
func (l *lowerer) noteDecorations(id spirv.ID, v *ir.Value) *ir.Value {
	if !l.isNeutralKernel() {
		return v
	}
	var kept []Decoration
	for _, d := range l.ids[id].decorations {
		switch d.Kind {
		case spirv.DecorationAlignment:
			if v.Op == ir.OpAlloca {
				continue
			}
		case spirv.DecorationNoSignedWrap, spirv.DecorationNoUnsignedWrap, spirv.DecorationFPFastMathMode:
			continue
		}
		kept = append(kept, d)
	}
	if len(kept) == 0 {
		return v
	}
	if isFolded := v.IsConstant() || l.Module.Origin(v.Pos) != l.in.Offset; isFolded {
		if l.in.Op != spirv.OpPtrAccessChain && l.in.Op != spirv.OpInBoundsPtrAccessChain {
			return v
		}
		// Producers add a step of zero just to hold the cache controls of one access.
		v = l.b.Emit(ir.OpGEP, v.Type, v, l.b.Int(ir.I32, 0))
		v.Elem = ir.I8
	}
	l.Decorated = append(l.Decorated, DecoratedValue{v, kept})
	return v
}
