package analysis

import (
	"math"
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Limit is a 64-bit scalar, or nil for zero, plus a constant.
type Limit struct {
	Base   *ir.Value
	Offset int64
}

// Plus adds a constant.
func (l Limit) Plus(n int64) Limit { return Limit{l.Base, l.Offset + n} }

// Premise is the test that Base+Offset <= Bound.
type Premise struct {
	Limit
	Bound *ir.Value
}

// SymbolicRange bounds an integer by values that are computed at run time. If its
// premises hold, the integer is one from Low to High, wrapped to its type, in all lanes and iterations.
type SymbolicRange struct {
	Low, High Limit
	Premises  []Premise
	// IsPlaced says that it depends on the place in the grid, and IsLoose that it may be much wider than the values are.
	IsPlaced, IsLoose bool
	// bits bounds the size of the limits, which must not overflow.
	bits int
}

// SymbolicRanges builds limits in a block that runs after the prologue, and before the rest of a function.
type SymbolicRanges struct {
	*Divergence
	lanes    Lanes
	b        *ir.Builder
	prologue *ir.Block
	// isPlace holds for the parameters that give the place in the grid.
	isPlace func(*ir.Value) bool
	// shortestRow is the least constant by which all lanes are expected to have one quotient.
	shortestRow int64
	ranges      map[*ir.Value]*SymbolicRange
	scalars     map[*ir.Value]*ir.Value // copies in b's block
	built       map[[3]*ir.Value]*ir.Value
	// Rows has the quotient of each division whose premises put all lanes in one row.
	Rows map[*ir.Value]*ir.Value
}

// NewSymbolicRanges takes a builder in the block that follows the function's first.
func NewSymbolicRanges(d *Divergence, lanes Lanes, b *ir.Builder, isPlace func(*ir.Value) bool, shortestRow int64) *SymbolicRanges {
	return &SymbolicRanges{
		d, lanes, b, d.Order[0], isPlace, shortestRow,
		map[*ir.Value]*SymbolicRange{}, map[*ir.Value]*ir.Value{}, map[[3]*ir.Value]*ir.Value{}, map[*ir.Value]*ir.Value{},
	}
}

const (
	symbolicDepth = 24
	maxLimitBits  = 60
)

// Test builds whether all premises hold. Each that does not makes a difference negative.
func (s *SymbolicRanges) Test(premises []Premise) *ir.Value {
	slack := s.b.Zero(ir.I64)
	for _, p := range premises {
		slack = s.b.Or(slack, s.b.Sub(s.value(Limit{p.Bound, -p.Offset}), s.value(Limit{Base: p.Base})))
	}
	return s.b.Compare(ir.SGE, slack, s.b.Zero(ir.I64))
}

func (s *SymbolicRanges) value(l Limit) *ir.Value {
	if l.Base == nil {
		return s.b.Int(ir.I64, l.Offset)
	}
	return s.binary(ir.OpAdd, l.Base, s.b.Int(ir.I64, l.Offset))
}

// binary builds an instruction once, so that equal limits are the same value.
func (s *SymbolicRanges) binary(code ir.Op, x, y *ir.Value) *ir.Value {
	key := [3]*ir.Value{s.b.Int(ir.I32, int64(code)), x, y}
	if s.built[key] == nil {
		s.built[key] = s.b.Binary(code, x, y)
	}
	return s.built[key]
}

func (s *SymbolicRanges) sum(x, y Limit) Limit {
	switch {
	case x.Base == nil:
		return y.Plus(x.Offset)
	case y.Base != nil:
		x.Base = s.binary(ir.OpAdd, x.Base, y.Base)
	}
	return x.Plus(y.Offset)
}

func (s *SymbolicRanges) times(x Limit, factor int64) Limit {
	if x.Base != nil {
		x.Base = s.binary(ir.OpMul, x.Base, s.b.Int(ir.I64, factor))
	}
	return Limit{x.Base, x.Offset * factor}
}

func (s *SymbolicRanges) apply(code ir.Op, x, y Limit) Limit {
	result := s.binary(code, s.value(x), s.value(y))
	if result.Op == ir.OpConst {
		return Limit{Offset: result.Signed()}
	}
	return Limit{Base: result}
}

// given returns a copy of x with one more premise: that low <= high.
func (x SymbolicRange) given(low, high Limit) *SymbolicRange {
	if low.Base != high.Base || low.Offset > high.Offset {
		x.Premises = append(slices.Clip(x.Premises), Premise{Limit{low.Base, low.Offset - high.Offset}, high.Base})
	}
	return &x
}

// joined returns a copy of x that also depends on all that y does.
func (x SymbolicRange) joined(y *SymbolicRange) *SymbolicRange {
	x.Premises = slices.Clip(x.Premises)
	for _, p := range y.Premises {
		if !slices.Contains(x.Premises, p) {
			x.Premises = append(x.Premises, p)
		}
	}
	x.bits, x.IsPlaced, x.IsLoose = max(x.bits, y.bits), x.IsPlaced || y.IsPlaced, x.IsLoose || y.IsLoose
	return &x
}

// unwrapped adds the premises under which the limits hold of the integer itself,
// read as signed, and if isNatural, as unsigned too.
func (x SymbolicRange) unwrapped(isNatural bool) *SymbolicRange {
	if x.bits >= 32 {
		x = *x.given(x.High, Limit{Offset: math.MaxInt32})
	}
	if isNatural {
		x = *x.given(Limit{}, x.Low)
	} else if x.bits >= 32 {
		x = *x.given(Limit{Offset: math.MinInt32}, x.Low)
	}
	x.bits = min(x.bits, 31)
	return &x
}

// Below returns a range whose premises make a predicate, which must be < or <=, hold of x and y.
func (x SymbolicRange) Below(p ir.Predicate, y *SymbolicRange) *SymbolicRange {
	return x.unwrapped(!p.IsSigned()).joined(y.unwrapped(false)).given(x.High.Plus(-Differences(p).High), y.Low)
}

// IsConstant reports whether the integer is Low.Offset, on no premise.
func (x SymbolicRange) IsConstant() bool {
	return x.Low == x.High && x.Low.Base == nil && len(x.Premises) == 0
}

func constantRange(i Interval) *SymbolicRange {
	return &SymbolicRange{Low: Limit{Offset: i.Low}, High: Limit{Offset: i.High}, bits: bits.Len64(uint64(max(i.High, -i.Low)))}
}

// scalar returns a value that is the same in all lanes and iterations, as the limits can use it, or nil.
func (s *SymbolicRanges) scalar(v *ir.Value, depth int) *ir.Value {
	if _, isRanged := s.lanes.Range(v); isRanged {
		return nil
	}
	if v.Block == nil || v.Block == s.prologue {
		return v
	}
	if known, ok := s.scalars[v]; ok || depth == 0 || !IsPure(v) || v.Type.Kind != ir.KindInt {
		return known
	}
	s.scalars[v] = nil
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = s.scalar(arg, depth-1)
		if args[i] == nil {
			return nil
		}
	}
	s.scalars[v] = s.b.Like(v, v.Type, args...)
	return s.scalars[v]
}

// Of returns v's range, or nil. It holds in the blocks that Covers.
func (s *SymbolicRanges) Of(v *ir.Value) *SymbolicRange { return s.of(v, symbolicDepth) }

// Covers is false of a loop's header that may see a variable past its end.
func (s *SymbolicRanges) Covers(b *ir.Block) bool {
	loop := s.LoopOf(b)
	return !s.IsHeader(b) || b == loop.LastTest() || !slices.ContainsFunc(b.Succs, func(next *ir.Block) bool { return !loop.Holds(next) })
}

func (s *SymbolicRanges) of(v *ir.Value, depth int) *SymbolicRange {
	x, known := s.ranges[v]
	if known || depth == 0 || v.Type != ir.I32 && v.Type != ir.I64 {
		return x
	}
	s.ranges[v] = nil
	if x := s.compute(v, depth-1); x != nil && x.bits <= maxLimitBits {
		s.ranges[v] = x
	}
	return s.ranges[v]
}

func (s *SymbolicRanges) compute(v *ir.Value, depth int) *SymbolicRange {
	if v.Op == ir.OpConst && v.Signed() > -vast {
		return constantRange(Interval{v.Signed(), v.Signed()})
	}
	if _, added := PlusConstant(v); added == 0 {
		if scalar := s.scalar(v, symbolicDepth); scalar != nil {
			exact := Limit{Base: s.b.Resize(scalar, ir.I64, true)}
			isPlaced := DependsOn(scalar, func(*ir.Value) bool { return true }, s.isPlace)
			return SymbolicRange{Low: exact, High: exact, bits: v.Type.Bits - 1, IsPlaced: isPlaced}.unwrapped(false)
		}
	}
	if known, ok := s.lanes.Range(v); ok {
		return constantRange(known)
	}
	switch {
	case v.Op == ir.OpPhi:
		return s.induction(v, depth)
	case len(v.Args) == 0 || len(v.Args) > 2:
		return nil
	}
	switch x := s.of(v.Args[0], depth); {
	case v.Op == ir.OpAnd && v.Args[1].Op == ir.OpConst && v.Args[1].Signed() >= 0:
		masked := constantRange(Interval{0, v.Args[1].Signed()})
		masked.IsLoose = x == nil || x.IsPlaced || x.IsLoose
		return masked
	case x == nil || v.Op == ir.OpTrunc:
		return x
	case v.Op == ir.OpSExt || v.Op == ir.OpZExt:
		return x.unwrapped(v.Op == ir.OpZExt)
	case len(v.Args) == 2 && s.of(v.Args[1], depth) != nil:
		return s.combine(v, x, s.ranges[v.Args[1]])
	}
	return nil
}

func (s *SymbolicRanges) combine(v *ir.Value, x, y *SymbolicRange) *SymbolicRange {
	switch c := y.Low.Offset; {
	case v.Op == ir.OpSub:
		return s.add(x, s.scale(*y, -1))
	case v.Op == ir.OpAdd:
		return s.add(x, y)
	case v.Op == ir.OpMul && y.IsConstant():
		return s.scale(*x, c)
	case v.Op == ir.OpMul:
		return s.multiply(x, y)
	case v.Op == ir.OpShl && y.IsConstant() && c >= 0 && c < 31:
		return s.scale(*x, 1<<c)
	case IsExtremum(v):
		return unclamped(v, x, y)
	case IsDivision(v) && x.IsPlaced && !x.IsLoose && y.Low == y.High && !s.lanes.IsVarying(v.Args[0]) && !s.lanes.IsUniform(v.Args[0]) &&
		(!y.IsConstant() || c >= s.shortestRow):
		return s.inOneRow(v, x, y)
	case !y.IsConstant() || c <= 0 || c > math.MaxInt32:
	case (v.Op == ir.OpLShr || v.Op == ir.OpAShr) && c < 31, v.Op == ir.OpUDiv, v.Op == ir.OpSDiv:
		code, z := ir.OpUDiv, x.unwrapped(true)
		if !IsDivision(v) {
			code = ir.OpLShr
		}
		z.Low, z.High = s.apply(code, x.Low, y.Low), s.apply(code, x.High, y.Low)
		return z
	case v.Op == ir.OpURem || v.Op == ir.OpSRem:
		z := constantRange(Interval{0, c - 1}).joined(x.unwrapped(true))
		z.IsLoose = z.IsLoose || x.IsPlaced
		return z
	}
	return nil
}

func (s *SymbolicRanges) add(x, y *SymbolicRange) *SymbolicRange {
	z := x.joined(y)
	z.Low, z.High, z.bits = s.sum(x.Low, y.Low), s.sum(x.High, y.High), z.bits+1
	return z
}

func (s *SymbolicRanges) scale(x SymbolicRange, factor int64) *SymbolicRange {
	x.bits += bits.Len64(uint64(max(factor, -factor)))
	if x.bits <= maxLimitBits { // or it is dropped
		x.Low, x.High = s.times(x.Low, factor), s.times(x.High, factor)
	}
	if factor < 0 {
		x.Low, x.High = x.High, x.Low
	}
	return &x
}

// multiply takes the factor that is one number, or else both, not to be negative.
func (s *SymbolicRanges) multiply(x, y *SymbolicRange) *SymbolicRange {
	if x.Low == x.High {
		x, y = y, x
	}
	z := x.unwrapped(y.Low != y.High).joined(y.unwrapped(true))
	z.Low, z.High = s.apply(ir.OpMul, x.Low, y.Low), s.apply(ir.OpMul, x.High, y.High)
	z.bits = 62
	return z.unwrapped(false)
}

// unclamped takes a minimum or a maximum to be its operand that depends on the place in the grid.
func unclamped(v *ir.Value, x, y *SymbolicRange) *SymbolicRange {
	if y.IsPlaced {
		x, y = y, x
	}
	if !x.IsPlaced || y.IsPlaced || x.IsLoose || y.IsLoose {
		return nil
	}
	isMin, signed, _ := Extremum(v)
	z := x.unwrapped(!signed).joined(y.unwrapped(!signed))
	if isMin {
		return z.given(x.High, y.Low)
	}
	return z.given(y.High, x.Low)
}

// inOneRow takes all of x to have one quotient.
func (s *SymbolicRanges) inOneRow(v *ir.Value, x, y *SymbolicRange) *SymbolicRange {
	b, z := s.b, x.unwrapped(true).joined(y.unwrapped(true))
	key := [3]*ir.Value{nil, s.value(x.Low), s.value(y.Low)}
	if s.built[key] == nil {
		divisor := b.Intrinsic(ir.UMax, b.Resize(key[2], ir.I32, false), b.Int(ir.I32, 1))
		s.built[key] = b.Resize(b.Binary(ir.OpUDiv, b.Resize(key[1], ir.I32, false), divisor), ir.I64, false)
	}
	row := Limit{Base: s.built[key]}
	start := s.times(s.apply(ir.OpMul, row, y.Low), -1)
	z.Low, z.High, s.Rows[v] = s.sum(x.Low, start), s.sum(x.High, start), row.Base
	z = z.given(z.High.Plus(1), y.Low)
	if !IsRemainder(v) {
		z.Low, z.High = row, row
	}
	return z
}

// induction bounds a uniform variable that climbs by a constant up to a test.
func (s *SymbolicRanges) induction(phi *ir.Value, depth int) *SymbolicRange {
	i, _ := s.LoopOf(phi.Block).Induction(phi)
	step := i.Stride()
	if step <= 0 || step > math.MaxInt16 || !s.lanes.IsUniform(phi) || s.of(i.Start, depth) == nil {
		return nil
	}
	for _, test := range i.ExitTests() {
		first, end, stays := s.ranges[i.Start], s.of(test.Bound, depth), test.Stays
		if end == nil || s.Diverges(test.Block) || Differences(stays).High > 0 && (stays != ir.NE || step != 1) || stays == ir.EQ {
			continue
		}
		z := first.unwrapped(!stays.IsSigned()).joined(end.unwrapped(!stays.IsSigned()))
		z.High, z.bits = end.High, 32
		if !stays.Holds(64, 0, 0) {
			z.High = z.High.Plus(-1)
		}
		if !test.IsStepped && s.Covers(test.Block) { // one more iteration starts after the last value that passes
			z.High = z.High.Plus(step)
		}
		if stays == ir.NE {
			z = z.given(first.High.Plus(1), end.Low)
		}
		return z.given(first.High, z.High).given(z.High.Plus(step), Limit{Offset: math.MaxInt32}).unwrapped(false)
	}
	return nil
}
