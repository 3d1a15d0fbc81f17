package simd

import (
	"math/bits"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// shapes holds the shape of every value of a function. A shape that is not guarded
// holds in all lanes, on or off, whenever its value is computed.
//
// Inference starts from the best case and lowers shapes until nothing changes. A branch
// on a value that is not uniform makes the phis where its lanes meet varying.
type shapes struct {
	*analysis.Divergence
	lanes
	f            *Function
	m            *ir.Module
	byID         []shape
	isSpeculated []bool // by value ID
}

// shapes returns the shapes of the function as it is, whose loops it makes canonical and closed.
func (f *Function) shapes() *shapes {
	if f.known != nil {
		return f.known
	}
	loops := pass.CanonicalLoops(f.F)
	pass.CloseLoops(f.F, loops)
	a := &shapes{analysis.NewDivergence(loops), lanes(f.Width), f, f.F.Module, make([]shape, f.F.NumValues()), make([]bool, f.F.NumValues())}
	a.Solve(func(v *ir.Value) bool {
		before := a.byID[v.ID]
		a.byID[v.ID] = a.transfer(v)
		return !before.equal(a.byID[v.ID])
	}, a.IsUniform)
	f.known = a
	return a
}

// IsUniform implements analysis.Lanes.
func (a *shapes) IsUniform(v *ir.Value) bool { return a.isUniform(a.of(v)) }

// Range implements analysis.Lanes.
func (a *shapes) Range(v *ir.Value) (analysis.Interval, bool) {
	if opOf(v).kind == opLane {
		return analysis.Interval{High: int64(a.lanes) - 1}, true
	}
	return analysis.Interval{High: a.f.Turns - 1}, v == a.f.F.Params[a.f.TurnParam] && a.f.Turns > 0
}

func (a *shapes) of(v *ir.Value) shape {
	switch {
	case v.Op == ir.OpConst && isAffine(v.Type):
		return shape{run: int(a.lanes), known: widthOf(v.Type), low: []uint64{v.Imm}}
	case v.Block == nil:
		return a.uniform()
	}
	return a.byID[v.ID]
}

// IsVarying implements analysis.Lanes.
func (a *shapes) IsVarying(v *ir.Value) bool { return a.lanes > 1 && a.of(v).run == 1 }

// isConstant reports whether each lane of an integer is known.
func (a *shapes) isConstant(v *ir.Value) bool {
	return isAffine(v.Type) && !v.Type.IsPointer() && a.of(v).known >= widthOf(v.Type)
}

// isAffine reports whether values of a type may have offsets.
func isAffine(t *ir.Type) bool {
	return t.Kind == ir.KindPointer || t.Kind == ir.KindInt && t.Bits > 1 && t.Bits <= 64
}

func widthOf(t *ir.Type) int {
	if t.Kind == ir.KindPointer {
		return 64
	}
	return t.Bits
}

func (a *shapes) transfer(v *ir.Value) shape {
	switch {
	case a.lanes == 1 || v.Type == ir.Void:
		return a.uniform()
	case v.Op == ir.OpPhi:
		return a.phi(v)
	case v.Op == ir.OpBuiltin:
		return a.builtin(v)
	case v.Op == ir.OpAtomicRMW, v.Op == ir.OpCmpXchg, v.Op == ir.OpCall, v.Op == ir.OpCallIndirect:
		return varying
	case v.Op == ir.OpICmp:
		return a.compare(v)
	case isAffine(v.Type):
		s, ok := a.integer(v)
		if !ok {
			s = a.opaque(v)
		}
		a.isSpeculated[v.ID] = s.run == 1 && a.f.uses.speculation
		if a.isSpeculated[v.ID] {
			return a.speculate(v)
		}
		return s
	}
	return a.opaque(v)
}

// opaque is the shape of any function of v's arguments: equal where they all are.
func (a *shapes) opaque(v *ir.Value) shape {
	run := int(a.lanes)
	for _, arg := range v.Args {
		run = min(run, a.flatRun(a.of(arg)))
	}
	return shape{run: run}
}

func (a *shapes) phi(v *ir.Value) shape {
	s := a.byID[v.ID]
	for _, arg := range v.Args {
		if arg.Op != ir.OpUndef {
			s = a.meet(s, a.of(arg))
		}
	}
	switch {
	case a.Blends(v) && a.f.uses.speculation && s.run > 1 && isFinalCount(a.Loops, v): // speculate that all lanes count alike
		s.risk = atSmallSteps
	case a.Blends(v) && (!s.looksLikeIndex() || !a.f.uses.speculation):
		return varying
	case a.Blends(v): // speculate that all lanes come by one edge
		s.risk = max(s.risk, atEdges)
	case s.run == 0:
		return a.uniform()
	}
	return s
}

func (a *shapes) builtin(v *ir.Value) shape {
	switch o := opOf(v); o.kind {
	case opLane:
		return a.constant(32, func(lane int) uint64 { return uint64(lane) })
	case opOutcome, opPack, opUnpack:
		return varying
	case opArgument:
		return a.f.arguments[o.index]
	case opShuffle:
		if a.IsUniform(v.Args[0]) || a.IsUniform(v.Args[1]) {
			return a.uniform()
		}
		return varying
	case opCombine:
		if o.Span != simt.AllLanes || o.Cluster != 0 {
			return varying
		}
	}
	return a.uniform()
}

// compare sees that lanes which differ only below a bound's alignment fall on one side of it.
func (a *shapes) compare(v *ir.Value) shape {
	x, y, s := a.of(v.Args[0]), a.of(v.Args[1]), a.opaque(v)
	switch v.Predicate() {
	case ir.ULT, ir.UGE, ir.SLT, ir.SGE:
		if n := min(x.known, y.zeros(), widthOf(v.Args[0].Type)-1); n > 0 {
			s.run = max(s.run, min(a.carryFreeRun(x, n), a.flatRun(y)))
		}
	}
	return s
}

// integer has the rules for integers and pointers. It reports whether one applied.
func (a *shapes) integer(v *ir.Value) (shape, bool) {
	if len(v.Args) == 0 || v.Op != ir.OpSelect && !isAffine(v.Args[0].Type) {
		return shape{}, false
	}
	width, x, y := widthOf(v.Type), a.of(v.Args[0]), a.of(v.Args[len(v.Args)-1])
	if v.Op.IsBinary() && x.known >= width && y.known >= width {
		return a.constant(width, func(lane int) uint64 {
			result, _ := ir.EvalInt(v.Op, width, x.lowBits(lane), y.lowBits(lane))
			return result
		}), true
	}
	switch constant := v.Args[len(v.Args)-1]; {
	case v.Op == ir.OpAdd:
		return a.linear(width, x, 1, y, 1), true
	case v.Op == ir.OpSub:
		return a.linear(width, x, 1, y, -1), true
	case v.Op == ir.OpGEP:
		return a.linear(width, x, 1, y, a.m.SizeOf(v.Elem)), true
	case v.Op == ir.OpTrunc, (v.Op == ir.OpPtrToInt || v.Op == ir.OpIntToPtr) && widthOf(v.Args[0].Type) >= width:
		return a.scaled(width, x, 1), true
	case v.Op == ir.OpZExt || v.Op == ir.OpSExt:
		return a.extended(v, x), true
	case v.Op == ir.OpSelect:
		s := a.meet(a.of(v.Args[1]), y)
		return a.meet(s, a.withLow(a.withOffsets(min(s.run, a.flatRun(x)), 64, s.offset), s.known, s.lowBits)), true
	case v.Op == ir.OpMul && constant.Op == ir.OpConst:
		return a.scaled(width, x, constant.Signed()), true
	case v.Op == ir.OpMul:
		return a.withLow(a.opaque(v), min(width, x.zeros()+y.zeros()), func(int) uint64 { return 0 }), true
	case constant.Op != ir.OpConst:
	case v.Op == ir.OpShl && constant.Imm < uint64(width):
		return a.scaled(width, x, 1<<constant.Imm), true
	case v.Op >= ir.OpAnd && v.Op <= ir.OpXor, (v.Op == ir.OpLShr || v.Op == ir.OpAShr) && constant.Imm < uint64(width):
		return a.bitwise(v.Op, width, x, constant.Imm), true
	}
	return shape{}, false
}

func (a *shapes) scaled(width int, x shape, factor int64) shape {
	return a.linear(width, x, factor, a.of(a.m.Zero(ir.I64)), 1)
}

// linear returns the shape of x*p + y*q.
func (a *shapes) linear(width int, x shape, p int64, y shape, q int64) shape {
	s := shape{run: min(x.run, y.run)}
	if s.run == 1 {
		return varying
	}
	if x.offsets != nil || y.offsets != nil {
		s = a.withOffsets(s.run, width, func(lane int) int64 { return x.offset(lane)*p + y.offset(lane)*q })
	}
	if s.run > 1 {
		s.risk = max(x.risk, y.risk)
	}
	known := min(width, x.known+bits.TrailingZeros64(uint64(p)), y.known+bits.TrailingZeros64(uint64(q)))
	return a.withLow(s, known, func(lane int) uint64 { return x.lowBits(lane)*uint64(p) + y.lowBits(lane)*uint64(q) })
}

// bitwise handles a logical operation or a right shift by a constant. Where lanes
// differ only in their known bits, so do the results.
func (a *shapes) bitwise(code ir.Op, width int, x shape, c uint64) shape {
	at := func(lane int) uint64 {
		result, _ := ir.EvalInt(code, width, x.lowBits(lane), c)
		return result
	}
	known := x.known
	switch {
	case code == ir.OpAnd && c&^analysis.LowMask(known) == 0:
		return a.constant(width, at)
	case code == ir.OpAnd && x.offsets != nil && x.stepsOver(^c&analysis.LowMask(width)): // as when an index is rounded down
		return a.withLow(x, known+bits.TrailingZeros64(c>>known), at)
	case code == ir.OpAnd:
		known += bits.TrailingZeros64(c >> known)
	case code == ir.OpLShr || code == ir.OpAShr:
		known -= int(c)
	}
	return a.withLow(a.withOffsets(a.carryFreeRun(x, x.known), width, func(lane int) int64 { return int64(at(lane)) }), known, at)
}

// extended keeps the offsets if the narrow value does not wrap from lane to lane.
func (a *shapes) extended(v *ir.Value, x shape) shape {
	from := v.Args[0].Type.Bits
	if x.known >= from {
		return a.constant(v.Type.Bits, func(lane int) uint64 {
			if v.Op == ir.OpSExt {
				return uint64(int64(x.lowBits(lane)) << (64 - from) >> (64 - from))
			}
			return x.lowBits(lane)
		})
	}
	if least, greatest := x.extent(); greatest-least >= min(exactSlack, int64(1)<<(from-1)) {
		return shape{run: a.flatRun(x)}
	}
	if a.mayWrap(v) {
		x.risk = max(x.risk, atEdges)
	}
	return x
}

// mayWrap reports whether an extension that keeps its offsets must test for a wrap.
func (a *shapes) mayWrap(v *ir.Value) bool {
	x := a.of(v.Args[0])
	x.risk = noRisk
	return x.offsets != nil && v.Flags&ir.Exact == 0 && x.known < v.Args[0].Type.Bits && a.carryFreeRun(x, x.known) < x.run
}
