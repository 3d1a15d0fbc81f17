package cpu

import (
	"slices"

	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// In a butterfly network, a sort or a tree, a loop doubles or halves the distance
// between the elements that an invocation pairs. While that is less than a subgroup,
// neighbouring lanes' addresses have a pattern of their own for each distance, and
// no bet holds. This file finds those iterations; versions.go gives each its own code.

const butterflyDepth = 12

// butterfly is a loop with such a distance.
type butterfly struct {
	*analysis
	// counter is the phi that sets the distance.
	counter   *ir.Value
	isDoubled bool
	// accesses are those whose pattern depends on it, and mixers the instructions
	// in their addresses that join a lane's id to a function of the counter.
	accesses, mixers []*ir.Value
	// small holds the counter's values at which the distance is small.
	small []uint64
}

// findButterflies returns at most one for each loop.
func findButterflies(a *analysis) (found []*butterfly) {
	for _, loop := range slices.Backward(a.All) {
		if a.divergent[loop] {
			continue
		}
		counted := newCountedLoop(a, loop)
		for i, phi := range counted.state {
			n := &butterfly{analysis: a, counter: phi, isDoubled: doubles(counted.next[i], phi)}
			if phi.Type.Kind != ir.KindInt || !a.isUniform(a.of(phi)) || !n.isDoubled && counted.step(i) == nil {
				continue
			}
			for _, block := range loop.Blocks {
				for _, v := range block.Values {
					n.addAccess(v)
				}
			}
			if n.findSmall(); len(n.small) > 0 {
				found = append(found, n)
				break
			}
		}
	}
	return found
}

// doubles reports whether next is phi times or over a constant.
func doubles(next, phi *ir.Value) bool {
	switch next.Op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpMul, ir.OpUDiv, ir.OpSDiv:
		return next.Args[0] == phi && next.Args[1].Op == ir.OpConst
	case ir.OpAdd:
		return next.Args[0] == phi && next.Args[1] == phi
	}
	return false
}

func (n *butterfly) addAccess(v *ir.Value) {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore || !n.isVarying(v.Args[0]) && n.of(v.Args[0]).risk < atRowEnds {
		return
	}
	var mixers []*ir.Value
	seen := map[*ir.Value]bool{}
	var isOfIDs func(x *ir.Value, depth int) bool
	isOfIDs = func(x *ir.Value, depth int) bool {
		if seen[x] || !n.isVarying(x) && !n.of(x).isGuarded() {
			return true
		}
		if seen[x] = true; depth == 0 || !isIndexArithmetic(x) {
			return false
		}
		if _, _, mixes := n.distanceIn(x, 1); mixes {
			mixers = append(mixers, x)
		}
		return !slices.ContainsFunc(x.Args, func(arg *ir.Value) bool { return !isOfIDs(arg, depth-1) })
	}
	if isOfIDs(v.Args[0], 2*butterflyDepth) && len(mixers) > 0 {
		n.accesses, n.mixers = append(n.accesses, v), append(n.mixers, mixers...)
	}
}

func isIndexArithmetic(v *ir.Value) bool {
	return v.Block != nil && v.Op != ir.OpPhi && v.Op != ir.OpAlloca && v.Op != ir.OpLoad && (v.Effects() == 0 || isDivision(v)) &&
		(v.Type.Kind == ir.KindInt || v.Type.IsPointer())
}

// distanceIn returns what a value of the counter makes v do to a lane's id: cut it into
// blocks of so many, or spread it so far. It reports whether v does either.
func (n *butterfly) distanceIn(v *ir.Value, counter uint64) (distance uint64, spreads, mixes bool) {
	if !v.Op.IsBinary() || v.Op == ir.OpAdd || v.Op == ir.OpSub {
		return 0, false, false
	}
	operand := v.Args[1]
	if v.Op.IsCommutative() && !n.isUniform(n.of(operand)) {
		operand = v.Args[0]
	}
	isShift := v.Op >= ir.OpShl && v.Op <= ir.OpAShr
	e := evaluation{phi: n.counter, phiValue: counter}
	x, known := e.of(operand, butterflyDepth)
	if !known || !e.sawPhi || !n.isDoubled && !isShift && !e.sawShift {
		return 0, false, false
	}
	switch negated := -x & lowMask(v.Type.Bits); {
	case isShift:
		x = 1 << min(x, 63)
	case v.Op == ir.OpAnd && x&(x+1) == 0:
		x++
	case v.Op == ir.OpAnd:
		x = min(x, negated)
	}
	return x, v.Op == ir.OpMul || v.Op == ir.OpShl, true
}

// findSmall tries the values that such a counter takes near its lower end.
func (n *butterfly) findSmall() {
	const candidates = 7
	for i := range uint64(candidates) {
		if n.isDoubled {
			i = 1 << i
		}
		var block, spread uint64
		for _, v := range n.mixers {
			switch distance, spreads, _ := n.distanceIn(v, i); {
			case distance == 0:
			case spreads:
				spread = max(spread, distance)
			case block == 0 || distance < block:
				block = distance
			}
		}
		if block > 0 && block < uint64(n.lanes) && block&(block-1) == 0 || block == 0 && spread > 0 && 2*spread <= maxSparsity {
			n.small = append(n.small, i)
		}
	}
}

// evaluation computes integers that depend on one phi alone.
type evaluation struct {
	phi      *ir.Value
	phiValue uint64
	// sawShift says that the phi was part of a shift's count.
	sawPhi, sawShift bool
}

func (e *evaluation) of(v *ir.Value, depth int) (value uint64, known bool) {
	switch {
	case v == e.phi:
		e.sawPhi = true
		return e.phiValue, true
	case v.Op == ir.OpConst:
		return v.Imm, true
	case depth == 0 || !isIndexArithmetic(v) || len(v.Args) == 0:
		return 0, false
	case v.Op == ir.OpSelect: // round a divisor, which is not zero here
		value, known = e.of(v.Args[2], depth/2)
		if v.Args[2].Op == ir.OpConst {
			value, known = e.of(v.Args[1], depth/2)
		}
		return value, known
	}
	x, known := e.of(v.Args[0], depth-1)
	if !known || len(v.Args) == 1 {
		return x & lowMask(widthOf(v.Type)), known && (v.Op == ir.OpZExt || v.Op == ir.OpSExt || v.Op == ir.OpTrunc || v.Op == ir.OpFreeze)
	}
	sawBefore := e.sawPhi
	y, known := e.of(v.Args[1], depth/2)
	e.sawShift = e.sawShift || v.Op >= ir.OpShl && v.Op <= ir.OpAShr && e.sawPhi && !sawBefore
	switch {
	case !known:
		return 0, false
	case v.IsIntrinsic(ir.UMax):
		return max(x, y), true
	case v.Op.IsBinary():
		return ir.EvalInt(v.Op, v.Type.Bits, x, y)
	}
	return 0, false
}
