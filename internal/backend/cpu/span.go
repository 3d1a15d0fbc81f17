package cpu

import (
	"math"
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// limit is a 64-bit scalar, or nil for zero, plus a constant.
type limit struct {
	base   *ir.Value
	offset int64
}

// premise is the test that base+offset <= bound.
type premise struct {
	limit
	bound *ir.Value
}

// span bounds an integer at run time, in all lanes and iterations, if its premises
// hold. The integer is one from low to high, wrapped to its type.
type span struct {
	low, high limit
	premises  []premise
	// bits bounds the size of the limits, which must not overflow.
	bits int
	// isPlaced says that it depends on the workgroup's place in the grid, and isLoose that
	// it may be much wider than the values are.
	isPlaced, isLoose bool
}

// spanner builds spans in a block that runs before the rest of a subgroup's function.
type spanner struct {
	*analysis
	b        *ir.Builder
	prologue *ir.Block
	spans    map[*ir.Value]*span
	scalars  map[*ir.Value]*ir.Value // copies in b's block
	placed   map[*ir.Value]bool
	built    map[[3]*ir.Value]*ir.Value
	// rows has the quotient of each division whose premises put all lanes in one row.
	rows map[*ir.Value]*ir.Value
}

const (
	spanDepth   = 24
	maxSpanBits = 60
)

func (l limit) plus(n int64) limit { return limit{l.base, l.offset + n} }

func (s *spanner) value(l limit) *ir.Value {
	if l.base == nil {
		return s.b.Int(ir.I64, l.offset)
	}
	return s.binary(ir.OpAdd, l.base, s.b.Int(ir.I64, l.offset))
}

// binary builds an instruction once, so that equal limits are the same value.
func (s *spanner) binary(code ir.Op, x, y *ir.Value) *ir.Value {
	key := [3]*ir.Value{s.b.Int(ir.I32, int64(code)), x, y}
	if s.built[key] == nil {
		s.built[key] = s.b.Binary(code, x, y)
	}
	return s.built[key]
}

func (s *spanner) sum(x, y limit) limit {
	switch {
	case x.base == nil:
		return y.plus(x.offset)
	case y.base != nil:
		x.base = s.binary(ir.OpAdd, x.base, y.base)
	}
	return x.plus(y.offset)
}

func (s *spanner) times(x limit, factor int64) limit {
	if x.base != nil {
		x.base = s.binary(ir.OpMul, x.base, s.b.Int(ir.I64, factor))
	}
	return limit{x.base, x.offset * factor}
}

func (s *spanner) apply(code ir.Op, x, y limit) limit {
	result := s.binary(code, s.value(x), s.value(y))
	if result.Op == ir.OpConst {
		return limit{offset: result.Signed()}
	}
	return limit{base: result}
}

// given returns a copy of x with one more premise: that low <= high.
func (x *span) given(low, high limit) *span {
	y := *x
	if low.base != high.base || low.offset > high.offset {
		y.premises = append(slices.Clip(x.premises), premise{limit{low.base, low.offset - high.offset}, high.base})
	}
	return &y
}

// joined returns a copy of x that also depends on all that y does.
func (x *span) joined(y *span) *span {
	z := *x
	z.premises = slices.Clip(x.premises)
	for _, p := range y.premises {
		if !slices.Contains(z.premises, p) {
			z.premises = append(z.premises, p)
		}
	}
	z.bits, z.isPlaced, z.isLoose = max(x.bits, y.bits), x.isPlaced || y.isPlaced, x.isLoose || y.isLoose
	return &z
}

// unwrapped adds the premises under which the limits hold of the integer itself,
// read as signed, and if isNatural, as unsigned too.
func (x *span) unwrapped(isNatural bool) *span {
	y := *x
	if x.bits >= 32 {
		y = *x.given(x.high, limit{offset: math.MaxInt32})
	}
	if isNatural {
		y = *y.given(limit{}, x.low)
	} else if x.bits >= 32 {
		y = *y.given(limit{offset: math.MinInt32}, x.low)
	}
	y.bits = min(x.bits, 31)
	return &y
}

func constantSpan(low, high int64) *span {
	return &span{low: limit{offset: low}, high: limit{offset: high}, bits: bits.Len64(uint64(max(high, -low)))}
}

func (x *span) isConstant() bool { return x.low == x.high && x.low.base == nil && len(x.premises) == 0 }

// scalar returns a value that is the same in all lanes and iterations, as the spans can use it, or nil.
func (s *spanner) scalar(v *ir.Value, depth int) *ir.Value {
	if v.Block == nil || v.Block == s.prologue {
		return v
	}
	if known, ok := s.scalars[v]; ok || depth == 0 || !isIndexArithmetic(v) || v.Effects() != 0 || v.Op == ir.OpBuiltin {
		return known
	}
	s.scalars[v] = nil
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		if args[i] = s.scalar(arg, depth-1); args[i] == nil {
			return nil
		}
	}
	s.scalars[v] = s.b.Like(v, v.Type, args...)
	return s.scalars[v]
}

func (s *spanner) isPlaced(v *ir.Value) bool {
	placed, known := s.placed[v]
	if !known {
		placed = v.Op == ir.OpParam && v.Imm >= groupParam && v.Imm < subgroupParam || slices.ContainsFunc(v.Args, s.isPlaced)
		s.placed[v] = placed
	}
	return placed
}

// spanOf returns v's span, or nil. It holds anywhere but in the header of a loop that is tested there.
func (s *spanner) spanOf(v *ir.Value, depth int) *span {
	x, known := s.spans[v]
	if known || depth == 0 || v.Type != ir.I32 && v.Type != ir.I64 {
		return x
	}
	s.spans[v] = nil
	if x = s.compute(v, depth-1); x != nil && x.bits > maxSpanBits {
		x = nil
	}
	s.spans[v] = x
	return x
}

func (s *spanner) compute(v *ir.Value, depth int) *span {
	if v.Op == ir.OpConst && v.Signed() > -vast {
		return constantSpan(v.Signed(), v.Signed())
	}
	if _, added := pass.PlusConstant(v); added == 0 {
		if scalar := s.scalar(v, spanDepth); scalar != nil {
			exact := limit{base: s.b.Resize(scalar, ir.I64, true)}
			x := &span{low: exact, high: exact, bits: v.Type.Bits - 1, isPlaced: s.isPlaced(scalar)}
			return x.unwrapped(false)
		}
	}
	switch {
	case opOf(v).kind == opLane:
		return constantSpan(0, int64(s.lanes)-1)
	case v.Op == ir.OpPhi:
		return s.counter(v, depth)
	case v.Op == ir.OpAnd && v.Args[1].Op == ir.OpConst && v.Args[1].Signed() >= 0:
		masked, x := constantSpan(0, v.Args[1].Signed()), s.spanOf(v.Args[0], depth)
		masked.isLoose = x == nil || x.isPlaced || x.isLoose
		return masked
	case len(v.Args) == 0 || len(v.Args) > 2:
		return nil
	}
	x := s.spanOf(v.Args[0], depth)
	switch {
	case x == nil:
		return nil
	case v.Op == ir.OpTrunc:
		return x
	case v.Op == ir.OpSExt || v.Op == ir.OpZExt:
		return x.unwrapped(v.Op == ir.OpZExt)
	case len(v.Args) == 2:
		if y := s.spanOf(v.Args[1], depth); y != nil {
			return s.combine(v, x, y)
		}
	}
	return nil
}

func (s *spanner) combine(v *ir.Value, x, y *span) *span {
	switch c := y.low.offset; {
	case v.Op == ir.OpSub:
		return s.add(x, s.scale(y, -1))
	case v.Op == ir.OpAdd:
		return s.add(x, y)
	case v.Op == ir.OpMul && y.isConstant():
		return s.scale(x, c)
	case v.Op == ir.OpMul:
		return s.multiply(x, y)
	case v.Op == ir.OpShl && y.isConstant() && c >= 0 && c < 31:
		return s.scale(x, 1<<c)
	case isMinOrMax(v):
		return s.unclamped(v, x, y)
	case isDivision(v) && x.isPlaced && !x.isLoose && y.low == y.high && s.of(v.Args[0]).offsets != nil && (!y.isConstant() || c >= 4*int64(s.lanes)):
		return s.inOneRow(v, x, y)
	case !y.isConstant() || c <= 0 || c > math.MaxInt32:
	case (v.Op == ir.OpLShr || v.Op == ir.OpAShr) && c < 31, v.Op == ir.OpUDiv, v.Op == ir.OpSDiv:
		code, z := ir.OpUDiv, x.unwrapped(true)
		if !isDivision(v) {
			code = ir.OpLShr
		}
		z.low, z.high = s.apply(code, x.low, y.low), s.apply(code, x.high, y.low)
		return z
	case v.Op == ir.OpURem || v.Op == ir.OpSRem:
		z := constantSpan(0, c-1).joined(x.unwrapped(true))
		z.isLoose = z.isLoose || x.isPlaced
		return z
	}
	return nil
}

func (s *spanner) add(x, y *span) *span {
	z := x.joined(y)
	z.low, z.high, z.bits = s.sum(x.low, y.low), s.sum(x.high, y.high), z.bits+1
	return z
}

func (s *spanner) scale(x *span, factor int64) *span {
	z := *x
	if z.bits += bits.Len64(uint64(max(factor, -factor))); z.bits > maxSpanBits {
		return &z // which spanOf drops
	}
	if z.low, z.high = s.times(x.low, factor), s.times(x.high, factor); factor < 0 {
		z.low, z.high = z.high, z.low
	}
	return &z
}

// multiply takes the factor that is one number, or else both, not to be negative.
func (s *spanner) multiply(x, y *span) *span {
	if x.low == x.high {
		x, y = y, x
	}
	z := x.unwrapped(y.low != y.high).joined(y.unwrapped(true))
	z.low, z.high = s.apply(ir.OpMul, x.low, y.low), s.apply(ir.OpMul, x.high, y.high)
	z.bits = 62
	return z.unwrapped(false)
}

// unclamped takes a minimum or a maximum to be its operand that depends on the workgroup's place.
func (s *spanner) unclamped(v *ir.Value, x, y *span) *span {
	if y.isPlaced {
		x, y = y, x
	}
	if !x.isPlaced || y.isPlaced || x.isLoose || y.isLoose {
		return nil
	}
	isUnsigned := v.IsIntrinsic(ir.UMin) || v.IsIntrinsic(ir.UMax)
	z := x.unwrapped(isUnsigned).joined(y.unwrapped(isUnsigned))
	if v.IsIntrinsic(ir.SMin) || v.IsIntrinsic(ir.UMin) {
		return z.given(x.high, y.low)
	}
	return z.given(y.high, x.low)
}

// inOneRow takes all of x to have one quotient.
func (s *spanner) inOneRow(v *ir.Value, x, y *span) *span {
	b, z := s.b, x.unwrapped(true).joined(y.unwrapped(true))
	key := [3]*ir.Value{nil, s.value(x.low), s.value(y.low)}
	if s.built[key] == nil {
		divisor := b.Intrinsic(ir.UMax, b.Resize(key[2], ir.I32, false), i32(b, 1))
		s.built[key] = b.Resize(b.Binary(ir.OpUDiv, b.Resize(key[1], ir.I32, false), divisor), ir.I64, false)
	}
	row := limit{base: s.built[key]}
	start := s.times(s.apply(ir.OpMul, row, y.low), -1)
	z.low, z.high, s.rows[v] = s.sum(x.low, start), s.sum(x.high, start), row.base
	if z = z.given(z.high.plus(1), y.low); !isRemainder(v) {
		z.low, z.high = row, row
	}
	return z
}

// isTestedAtTop reports whether a block is a loop's header that may see its counter past the end.
func (s *spanner) isTestedAtTop(b *ir.Block) bool {
	return s.isHeader(b) && b != lastTest(s.Of(b)) && slices.ContainsFunc(b.Succs, func(next *ir.Block) bool { return !s.Holds(s.Of(b), next) })
}

// counter bounds a uniform phi that climbs by a constant up to a test.
func (s *spanner) counter(phi *ir.Value, depth int) *span {
	if !s.isHeader(phi.Block) || !s.isUniform(s.of(phi)) {
		return nil
	}
	c := newCountedLoop(s.analysis, s.Of(phi.Block))
	i := slices.Index(c.state, phi)
	step, first := c.step(i), s.spanOf(pass.Incoming(c.Header, c.Preheader)[i], depth)
	if first == nil || step == nil || step.Op != ir.OpConst || step.Signed() <= 0 || step.Signed() > math.MaxInt16 {
		return nil
	}
	for _, block := range []*ir.Block{c.Header, c.Latch.Preds[0]} {
		test, stays := s.exitComparison(c.Loop, block)
		if test == nil || s.node(block).isDivergent {
			continue
		}
		end, isAtEnd := s.spanOf(test.Args[1], depth), block == lastTest(c.Loop)
		if end == nil || !c.isInvariant(test.Args[1]) || !isAtEnd && (block != c.Header || test.Args[0] != phi) {
			continue
		}
		z := first.unwrapped(!stays.IsSigned()).joined(end.unwrapped(!stays.IsSigned()))
		switch {
		case stays == ir.SLE || stays == ir.ULE:
			z.high = end.high
		case stays == ir.SLT || stays == ir.ULT, stays == ir.NE && step.Is(1):
			z.high = end.high.plus(-1)
		default:
			continue
		}
		switch {
		case isAtEnd && test.Args[0] == phi: // one more iteration follows the last value that passes
			z.high = z.high.plus(step.Signed())
		case isAtEnd && test.Args[0] != c.next[i]:
			continue
		}
		if stays == ir.NE {
			z = z.given(first.high.plus(1), end.low)
		}
		z.bits = 32
		return z.given(first.high, z.high).given(z.high.plus(step.Signed()), limit{offset: math.MaxInt32}).unwrapped(false)
	}
	return nil
}
