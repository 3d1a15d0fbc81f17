package simd

import (
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// inAllLanes returns a scalar that is true only if cond holds in every lane, on
// or off. It returns nil if that would take a vector.
func (w *widener) inAllLanes(cond *ir.Value) *ir.Value { return w.isEverywhere(cond, true) }

func (w *widener) isEverywhere(cond *ir.Value, truth bool) *ir.Value {
	b := w.b
	switch {
	case !w.IsVarying(cond):
		all := b.Bool(true)
		for _, first := range w.get(cond).firsts {
			all = b.And(all, b.Xor(first, b.Bool(!truth)))
		}
		return all
	case cond.Op == ir.OpXor && cond.Args[1].Is(1):
		return w.isEverywhere(cond.Args[0], !truth)
	case cond.Op == ir.OpAnd && truth, cond.Op == ir.OpOr && !truth:
		if x, y := w.isEverywhere(cond.Args[0], truth), w.isEverywhere(cond.Args[1], truth); x != nil && y != nil {
			return b.And(x, y)
		}
	case cond.Op == ir.OpICmp && cond.Predicate() > ir.NE:
		p, x, y := cond.Predicate(), cond.Args[0], cond.Args[1]
		if !truth {
			p = p.Inverse()
		}
		if !w.IsUniform(y) {
			p, x, y = p.Swapped(), y, x
		}
		return w.orderedInAllLanes(p, x, y)
	}
	return nil
}

// orderedInAllLanes compares the lane that comes closest, in a type where it cannot have wrapped.
func (w *widener) orderedInAllLanes(p ir.Predicate, x, bound *ir.Value) *ir.Value {
	b, s := w.b, w.of(x)
	least, greatest := s.extent()
	if w.IsVarying(x) || !w.IsUniform(bound) || x.Type.Kind != ir.KindInt || x.Type.Bits > 64 || least < -exactSlack || greatest > exactSlack {
		return nil
	}
	isUpper := p == ir.ULT || p == ir.ULE || p == ir.SLT || p == ir.SLE
	all, limit := w.holds(x), w.scalar(bound, 0)
	if x.Type.Bits < 64 && greatest-least > int64(analysis.LowMask(x.Type.Bits)) {
		return nil
	}
	for lane := 0; lane < w.width(); lane += s.run {
		low, high := w.ends(x, s, lane)
		switch {
		case isUpper && x.Type.Bits <= 32: // the commonest case, in one comparison
			room := b.Sub(b.Resize(limit, ir.I64, p.IsSigned()), b.Int(ir.I64, greatest-least))
			signed := map[bool]ir.Predicate{true: ir.SLT, false: ir.SLE}[p == ir.ULT || p == ir.SLT]
			all = b.And(all, b.Compare(signed, b.Resize(low, ir.I64, p.IsSigned()), room))
		case isUpper:
			all = b.And(all, b.And(inOrder(b, p.IsSigned(), low, high), b.Compare(p, high, limit)))
		default:
			all = b.And(all, b.And(inOrder(b, p.IsSigned(), low, high), b.Compare(p, low, limit)))
		}
	}
	return all
}
