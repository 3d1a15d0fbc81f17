package lower

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The hints here are kept only for the consumers of neutral IR. Our own targets have no use for them.

// hint lowers an assumption, an expectation or a lifetime's marker. It reports whether l.in was one.
func (l *lowerer) hint() (v *llvmgen.Value, isHint bool) {
	switch l.in.Op {
	case spirv.OpAssumeTrueKHR:
		return l.b.IntrinsicOf(llvmgen.Void, llvmgen.Assume, l.arg(0)), true
	case spirv.OpExpectKHR:
		if l.arg(0).Type.Kind != llvmgen.KindInt { // LLVM has no use for a vector's
			return l.arg(0), true
		}
		return l.b.IntrinsicOf(l.arg(0).Type, llvmgen.Expect, l.arg(0), l.arg(1)), true
	case spirv.OpLifetimeStart:
		l.markLifetime(llvmgen.LifetimeStart)
	case spirv.OpLifetimeStop:
		l.markLifetime(llvmgen.LifetimeEnd)
	default:
		return nil, false
	}
	return nil, true
}

// markLifetime notes a marker that LLVM cannot have, since its own are for the whole of a variable.
func (l *lowerer) markLifetime(marker llvmgen.Intrinsic) {
	variable, bytes := l.arg(0), int64(l.in.Operands[1])
	for variable.Op == llvmgen.OpAddrSpaceCast {
		variable = variable.Args[0]
	}
	if variable.Op != llvmgen.OpAlloca || bytes != 0 && bytes < l.Module.SizeOf(variable.Elem) {
		l.lostLifetime = true
		return
	}
	l.b.IntrinsicOf(llvmgen.Void, marker, l.b.Int(llvmgen.I64, l.Module.SizeOf(variable.Elem)), variable)
}

// settleLifetimes drops all of f's markers if one was lost: an end without its start would kill a live variable.
func (l *lowerer) settleLifetimes(f *llvmgen.Func) {
	if !l.lostLifetime {
		return
	}
	l.lostLifetime = false
	for _, block := range f.Blocks {
		block.Values = slices.DeleteFunc(block.Values, func(v *llvmgen.Value) bool {
			return v.IsIntrinsic(llvmgen.LifetimeStart) || v.IsIntrinsic(llvmgen.LifetimeEnd)
		})
	}
}

// noteDecorations keeps the decorations of a kernel's instruction, apart from those that its IR says.
func (l *lowerer) noteDecorations(id spirv.ID, v *llvmgen.Value) {
	if !l.isNeutralKernel() || v.IsConstant() || l.Module.Origin(v.Pos) != l.in.Offset {
		return
	}
	var kept []Decoration
	for _, d := range l.ids[id].decorations {
		switch d.Kind {
		case spirv.DecorationAlignment:
			if v.Op == llvmgen.OpAlloca {
				continue
			}
		case spirv.DecorationNoSignedWrap, spirv.DecorationNoUnsignedWrap, spirv.DecorationFPFastMathMode:
			continue
		}
		kept = append(kept, d)
	}
	if len(kept) > 0 {
		l.Decorated = append(l.Decorated, DecoratedValue{v, kept})
	}
}
