package simd

import (
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// wide is a value of the whole subgroup. Both forms are built where both exist;
// the one that nothing uses is dead code.
type wide struct {
	vector *ir.Value   // nil if the value is uniform
	firsts []*ir.Value // the first lane of each run; none if the value is varying
	holds  *ir.Value   // of a guarded shape: whether its offsets are right this time
}

func (x *wide) each(transform func(*ir.Value) *ir.Value) *wide {
	y := &wide{}
	if x.vector != nil {
		y.vector = transform(x.vector)
	}
	for _, first := range x.firsts {
		y.firsts = append(y.firsts, transform(first))
	}
	if x.holds != nil {
		y.holds = transform(x.holds)
	}
	return y
}

// widener builds the function of a subgroup from that of an invocation.
type widener struct {
	*shapes
	linearisation
	b      *ir.Builder
	values []*wide   // by old value ID
	mask   *ir.Value // the lanes that are on
	uses   []int32
	groups map[*ir.Value]*accessGroup // of the block being widened
	temps  map[temporary]*ir.Value
	size   int // of the old function
	// zeros is what a scalar load that must not happen reads instead. It is made on demand.
	zeros *ir.Value
	// laneLoads counts the loads that have been built for single lanes.
	laneLoads int
	// permutedLanes counts the lanes of shuffles whose sources are found at run time.
	permutedLanes int
	// stretchedLoads counts the registers that are picked out of a stretch of memory.
	stretchedLoads int
	ranges         *analysis.Ranges // made on demand
	// passed holds the arguments of a Shared, and outcomes what each call of one has given.
	passed   []*wide
	outcomes map[*ir.Value][]*ir.Value
}

// widen replaces the function by one with the same parameters that runs all lanes.
func (f *Function) widen() {
	old := f.F
	w := &widener{shapes: f.shapes(), size: analysis.Size(old.Blocks), temps: map[temporary]*ir.Value{}, outcomes: map[*ir.Value][]*ir.Value{}}
	w.b, w.values, w.uses = ir.NewBuilder(pass.EmptyLike(old)), make([]*wide, old.NumValues()), analysis.CountUses(old)
	for i, param := range old.Params {
		w.values[param.ID] = uniformly(w.b.Func.Params[i])
	}
	w.addArguments()
	w.linearise()
	f.F, f.known = w.b.Func, nil
	pass.PromoteTemporaries(f.F)
	pass.MergeValues(f.F)
	pass.MergeValues(f.F)
	pass.JoinBlocks(f.F)
}

func uniformly(scalar *ir.Value) *wide { return &wide{firsts: []*ir.Value{scalar}} }

func (w *widener) width() int { return int(w.lanes) }

func (w *widener) vectorType(t *ir.Type) *ir.Type {
	if w.lanes == 1 {
		return t
	}
	return ir.Vector(t, w.width())
}

// runs returns how many scalars stand for a value of a shape.
func (w *widener) runs(s shape) int {
	if s.run == 1 && w.lanes > 1 {
		return 0
	}
	return w.width() / s.run
}

// get returns v's wide form. It builds one early where a group of accesses needs it.
func (w *widener) get(v *ir.Value) *wide {
	if v.IsConstant() {
		return uniformly(v)
	}
	if w.values[v.ID] == nil {
		w.values[v.ID] = w.compute(v)
	}
	return w.values[v.ID]
}

func (w *widener) vector(v *ir.Value) *ir.Value {
	x := w.get(v)
	if x.vector != nil {
		return x.vector
	}
	return w.b.Splat(x.firsts[0], w.vectorType(v.Type))
}

// scalar returns one lane of a value that is not varying. If its shape is guarded, that is right only where the guard holds.
func (w *widener) scalar(v *ir.Value, lane int) *ir.Value {
	s := w.of(v)
	first := w.get(v).firsts[lane/s.run]
	switch offset := s.offset(lane); {
	case offset == 0:
		return first
	case v.Type.IsPointer():
		return w.b.Offset(first, offset)
	default:
		return w.b.Add(first, w.b.Int(v.Type, offset))
	}
}

// holds returns whether v's offsets are right this time.
func (w *widener) holds(v *ir.Value) *ir.Value {
	if test := w.get(v).holds; test != nil {
		return test
	}
	return w.b.Bool(true)
}

func (w *widener) instructions(block *ir.Block) {
	w.groups = w.groupAccesses(block)
	for _, v := range block.Values[len(block.Phis()) : len(block.Values)-1] {
		w.b.Pos = v.Pos
		switch {
		case v.Op == ir.OpLoad || v.Op == ir.OpStore:
			w.access(v)
		case v.Op.IsAccess():
			w.values[v.ID] = w.atomic(v)
		case v.Op == ir.OpBuiltin:
			w.values[v.ID] = w.subgroupOp(v)
		case v.Op == ir.OpCall || v.Op == ir.OpCallIndirect:
			w.f.Missed(v.Pos, "a call is made once for each lane")
			w.values[v.ID] = w.eachLane(v, w.mask, func(args []*ir.Value) *ir.Value { return w.b.Like(v, v.Type, args...) })
		default:
			w.get(v)
		}
	}
}

// compute widens an instruction that treats each lane alone.
func (w *widener) compute(v *ir.Value) *wide {
	b, s, x := w.b, w.of(v), &wide{}
	args := make([]*ir.Value, len(v.Args))
	isConstant := w.lanes > 1 && w.isConstant(v)
	for run := range w.runs(s) {
		if isConstant {
			x.firsts = append(x.firsts, b.Const(v.Type, s.lowBits(run*s.run)))
			continue
		}
		for i, arg := range v.Args {
			if w.IsVarying(arg) { // the condition of a select that is speculated
				args[i], _ = w.agreed(arg, run*s.run)
			} else {
				args[i] = w.scalar(arg, run*s.run)
			}
		}
		x.firsts = append(x.firsts, w.folded(v, v.Type, args))
	}
	if s.isGuarded() {
		x.holds = w.shapeHolds(v)
	}
	switch {
	case w.isUniform(s):
	case isConstant:
		lanes := make([]int64, w.lanes)
		for lane := range lanes {
			lanes[lane] = int64(s.lowBits(lane))
		}
		x.vector = b.Ints(v.Type, lanes)
	case s.isGuarded() && analysis.IsDivision(v) && v.Args[1].Op != ir.OpConst:
		x.vector = b.If(Likely(b, x.holds), func() []*ir.Value { return []*ir.Value{w.fromFirsts(s, x.firsts)} },
			func() []*ir.Value { return []*ir.Value{w.computeVector(v)} })[0]
	default:
		x.vector = w.computeVector(v)
	}
	return x
}

func (w *widener) folded(v *ir.Value, t *ir.Type, args []*ir.Value) *ir.Value {
	result := w.b.Like(v, t, args...)
	if simpler := w.b.Fold(result); simpler != nil {
		return simpler
	}
	return result
}

func (w *widener) computeVector(v *ir.Value) *ir.Value {
	b, t := w.b, w.vectorType(v.Type)
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		if (v.Op == ir.OpSelect && i == 0 || v.Op == ir.OpGEP) && w.IsUniform(arg) {
			args[i] = w.scalar(arg, 0)
		} else {
			args[i] = w.vector(arg)
		}
	}
	if v.Op == ir.OpGEP && !args[0].Type.IsVector() {
		args[1] = b.Splat(args[1], t)
	}
	if analysis.IsDivision(v) && v.Type.Bits <= 32 && !args[1].IsConstant() {
		return divideByFloats(b, v.Op, args[0], args[1])
	}
	return w.folded(v, t, args)
}

// divideByFloats divides in a float type that is wide enough to be exact, since
// processors have no integer division of vectors.
func divideByFloats(b *ir.Builder, code ir.Op, x, y *ir.Value) *ir.Value {
	t := x.Type
	wide, toFloat, toInt := t.WithScalar(ir.F64), ir.OpUIToFP, ir.OpFPToUI
	if t.Elem.Bits <= 16 {
		wide = t.WithScalar(ir.F32)
	}
	if code == ir.OpSDiv || code == ir.OpSRem {
		toFloat, toInt = ir.OpSIToFP, ir.OpFPToSI
	}
	quotient := b.Freeze(b.Cast(toInt, b.FDiv(b.Cast(toFloat, x, wide), b.Cast(toFloat, y, wide)), t))
	if code == ir.OpURem || code == ir.OpSRem {
		return b.Sub(x, b.Mul(quotient, y))
	}
	return quotient
}

// shapeHolds returns whether the offsets of v's guarded shape are right this time.
func (w *widener) shapeHolds(v *ir.Value) *ir.Value {
	b := w.b
	holds := b.Bool(true)
	for _, arg := range v.Args {
		holds = b.And(holds, w.holds(arg))
	}
	for lane := 0; w.isSpeculated[v.ID] && lane < w.width(); lane += w.of(v).run {
		holds = b.And(holds, w.speculationHolds(v, lane))
	}
	if v.Op != ir.OpZExt && v.Op != ir.OpSExt || !w.mayWrap(v) {
		return holds
	}
	x := v.Args[0]
	least, greatest := w.of(x).extent()
	shift := least
	if v.Op == ir.OpSExt {
		shift += 1 << (x.Type.Bits - 1) // moves the signed wrap to where the unsigned one is
	}
	for _, first := range w.get(x).firsts {
		holds = b.And(holds, b.Compare(ir.ULT, b.Add(first, b.Int(x.Type, shift)), b.Int(x.Type, least-greatest)))
	}
	return holds
}

// bits returns a mask as an integer.
func (w *widener) bits(mask *ir.Value) *ir.Value {
	return w.b.Bitcast(mask, ir.Int(mask.Type.Count()))
}

func (w *widener) any(mask *ir.Value) *ir.Value {
	bits := w.bits(mask)
	return w.b.Compare(ir.NE, bits, w.b.Zero(bits.Type))
}

func (w *widener) all(mask *ir.Value) *ir.Value { return w.b.Not(w.any(w.b.Not(mask))) }

func (w *widener) intersection(masks []*ir.Value) *ir.Value {
	common := masks[0]
	for _, mask := range masks[1:] {
		common = w.b.And(common, mask)
	}
	return common
}

// inActiveLane returns a value as it is in the last lane that is on.
func (w *widener) inActiveLane(v *ir.Value) *ir.Value {
	if w.IsUniform(v) {
		return w.scalar(v, 0)
	}
	return w.b.Emit(ir.OpExtractElement, v.Type, w.vector(v), w.lastLane(w.mask))
}

func (w *widener) subgroupOp(v *ir.Value) *wide {
	b := w.b
	if builtin.Of(v).Is(builtin.Anchor) {
		return uniformly(b.Bool(true))
	}
	switch o := opOf(v); o.kind {
	case opLane:
		if w.lanes == 1 {
			return uniformly(i32(b, 0))
		}
		return w.compute(v)
	case opStart:
		w.mask = w.vector(v.Args[0])
	case opPrefetch:
		w.prefetch(v.Args[0], o)
	case opBallot:
		return uniformly(b.Resize(w.bits(b.And(w.mask, w.vector(v.Args[0]))), ir.I64, false))
	case opAll:
		return uniformly(b.Not(w.any(b.And(w.mask, b.Not(w.vector(v.Args[0]))))))
	case opFull:
		if test := w.inAllLanes(v.Args[0]); test != nil {
			return uniformly(b.And(test, w.all(w.mask)))
		}
		return uniformly(w.all(b.And(w.mask, w.vector(v.Args[0]))))
	case opShuffle:
		return w.shuffle(v.Args[0], v.Args[1])
	case opPack:
		return &wide{vector: w.packPart(v.Args, o.index)}
	case opUnpack:
		return &wide{vector: fieldOfParts(b, w.vectors(v.Args), o.index)}
	case opAnyLane:
		return uniformly(w.inActiveLane(v.Args[0]))
	case opCall:
		w.outcomes[v] = w.call(o.shared, v.Args)
	case opOutcome:
		return w.ofVector(w.outcomes[v.Args[0]][o.index])
	case opArgument:
		return w.passed[o.index]
	case opResult:
		w.giveResult(o.index, v.Args[0])
	case opOnce:
		args := make([]*ir.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = w.inActiveLane(arg)
		}
		b.Call(o.routine, args...)
	case opCombine:
		result := w.combine(o.Combination, w.vector(v.Args[0]), w.mask)
		if result.Type.IsVector() {
			return &wide{vector: result}
		}
		return uniformly(result)
	default:
		if !pass.IsBarrier(v) {
			return w.compute(v)
		}
		// A subgroup none of whose invocations came here has not reached the barrier.
		b.When(b.Or(w.any(w.mask), b.Bool(w.IsTogether(v.Block))), func() { b.Like(v, ir.Void) })
	}
	return nil
}
