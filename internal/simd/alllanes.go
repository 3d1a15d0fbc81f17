package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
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
		if w.IsUniform(y) {
			return w.orderedInAllLanes(p, x, w.scalar(y, 0))
		}
	}
	return nil
}

// orderedInAllLanes compares the lane that comes closest, in a type where it cannot have wrapped.
func (w *widener) orderedInAllLanes(p ir.Predicate, x, limit *ir.Value) *ir.Value {
	b, s := w.b, w.of(x)
	least, greatest := s.extent()
	if w.IsVarying(x) || x.Type.Kind != ir.KindInt || x.Type.Bits > 64 || least < -exactSlack || greatest > exactSlack {
		return nil
	}
	isUpper := p == ir.ULT || p == ir.ULE || p == ir.SLT || p == ir.SLE
	all := w.holds(x)
	if x.Type.Bits < 64 && greatest-least > int64(analysis.LowMask(x.Type.Bits)) {
		return nil
	}
	if isUpper && x.Type.Bits <= 32 { // the commonest case, in one comparison
		highest, _ := w.ends(x, s, 0)
		for lane := s.run; lane < w.width(); lane += s.run {
			low, _ := w.ends(x, s, lane)
			highest = b.Intrinsic(map[bool]ir.Intrinsic{true: ir.SMax, false: ir.UMax}[p.IsSigned()], highest, low)
		}
		room := b.Sub(b.Resize(limit, ir.I64, p.IsSigned()), b.Int(ir.I64, greatest-least))
		signed := map[bool]ir.Predicate{true: ir.SLT, false: ir.SLE}[p == ir.ULT || p == ir.SLT]
		return b.And(all, b.Compare(signed, b.Resize(highest, ir.I64, p.IsSigned()), room))
	}
	for lane := 0; lane < w.width(); lane += s.run {
		low, high := w.ends(x, s, lane)
		nearest := low
		if isUpper {
			nearest = high
		}
		all = b.And(all, b.And(inOrder(b, p.IsSigned(), low, high), b.Compare(p, nearest, limit)))
	}
	return all
}

// groupInBounds returns a scalar that is true only if every member's guard holds in every lane, or nil
// if that would take a vector. An index that has several limits is compared with the least.
func (w *widener) groupInBounds(g *accessGroup) *ir.Value {
	var indices, tests, left []*ir.Value
	limits := map[*ir.Value]*ir.Value{}
	for _, v := range g.members {
		left = append(left, pass.GuardOf(w.m, v))
	}
	for ; len(left) > 0; left = left[1:] {
		switch cond := left[0]; {
		case cond.Op == ir.OpAnd:
			left = append(left, cond.Args...)
		case cond.Op != ir.OpICmp || cond.Predicate() != ir.ULT || cond.Args[0].Type != ir.I32 || !w.IsUniform(cond.Args[1]):
			tests = append(tests, w.inAllLanes(cond))
		case limits[cond.Args[0]] == nil:
			indices, limits[cond.Args[0]] = append(indices, cond.Args[0]), w.scalar(cond.Args[1], 0)
		default:
			limits[cond.Args[0]] = w.b.Intrinsic(ir.UMin, limits[cond.Args[0]], w.scalar(cond.Args[1], 0))
		}
	}
	for _, index := range indices {
		tests = append(tests, w.orderedInAllLanes(ir.ULT, index, limits[index]))
	}
	if slices.Contains(tests, nil) {
		return nil
	}
	return w.intersection(tests)
}
