package analysis

import (
	"math"
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Affine is a constant plus multiples of some variables, over the integers. A Domain says what the variables are.
type Affine struct {
	Steps    [6]int64
	Constant int64
	// A division by a constant is not affine, but may cancel, as in i/w*w + i%w. There is room for an index of five dimensions.
	quotients [4]quotient
}

type quotient struct {
	division
	times int64
}

type division struct {
	of     *ir.Value
	by     int64
	signed bool
}

// Domain gives the variables of affine forms their meaning.
type Domain interface {
	// Variable returns the form that equals v, if v is not to be looked into.
	Variable(v *ir.Value) (Affine, bool)
	// Bounds holds all the values of a form. No variable is larger than 2^31.
	Bounds(Affine) Interval
}

// Solver finds the affine forms of integers and pointers. What it finds holds at every point of its Domain.
type Solver struct {
	Domain
	visits int // a shared value is visited once for each use
	// A guess takes what is not affine in any variable to be zero, and notes a quotient that grows only now and then.
	isGuess, isUneven bool
}

const (
	maxVisits = 1024
	// These keep our own arithmetic from overflowing.
	maxStep, maxConstant = 1 << 29, 1 << 50
)

// Plus returns x + c·y, unless that is too large or has too many quotients.
func (x Affine) Plus(c int64, y Affine) (sum Affine, ok bool) {
	ok = true
	add := func(to *int64, n int64, limit float64) {
		ok = ok && math.Abs(float64(*to)+float64(c)*float64(n)) < limit
		*to += c * n
	}
	add(&x.Constant, y.Constant, maxConstant)
	for i, step := range y.Steps {
		add(&x.Steps[i], step, maxStep)
	}
	for _, q := range y.quotients {
		if q.times == 0 {
			continue
		}
		i := slices.IndexFunc(x.quotients[:], func(old quotient) bool { return old.times != 0 && old.division == q.division })
		if i < 0 {
			i = slices.Index(x.quotients[:], quotient{})
		}
		if i < 0 {
			return x, false
		}
		x.quotients[i].division = q.division
		add(&x.quotients[i].times, q.times, maxConstant)
		if x.quotients[i].times == 0 {
			x.quotients[i] = quotient{}
		}
	}
	return x, ok
}

// Exact returns the form that equals v, read as signed or unsigned.
func (s *Solver) Exact(v *ir.Value, signed bool) (Affine, bool) {
	x, ok := s.Congruent(v)
	if !ok || s.isGuess {
		return x, ok
	}
	values, width := s.Bounds(x), v.Type.Bits
	if width > 52 {
		return x, values.Within(Interval{-maxConstant, maxConstant}) && (signed || values.Low >= 0)
	}
	least := int64(0)
	if signed {
		least = -1 << (width - 1)
	}
	wraps := (values.Low - least) >> width
	x.Constant -= wraps << width
	return x, (values.High-least)>>width == wraps
}

// Congruent returns a form that equals v modulo two to the power of its width.
func (s *Solver) Congruent(v *ir.Value) (Affine, bool) {
	x, ok := s.solve(v)
	quotients := x.quotients
	clear(x.quotients[:])
	for _, q := range quotients {
		if ok && q.times != 0 {
			whole, known := s.divide(q.division)
			x, ok = x.Plus(q.times, whole)
			ok = ok && known
		}
	}
	return x, ok
}

// solve is Congruent, but leaves quotients in the form.
func (s *Solver) solve(v *ir.Value) (x Affine, ok bool) {
	s.visits++
	if s.visits > maxVisits || !s.isGuess && (v.Type.Kind != ir.KindInt || v.Type.Bits > 64) {
		return x, false
	}
	if v.Op == ir.OpConst {
		return Affine{Constant: v.Signed()}, s.isGuess || Interval{v.Signed(), v.Signed()}.Within(Interval{-maxConstant, maxConstant})
	}
	if x, ok := s.Variable(v); ok {
		return x, true
	}
	switch last := len(v.Args) - 1; {
	case v.Op == ir.OpTrunc, v.Op == ir.OpFreeze:
		return s.solve(v.Args[0])
	case v.Op == ir.OpZExt, v.Op == ir.OpSExt:
		return s.Exact(v.Args[0], v.Op == ir.OpSExt)
	case v.Op == ir.OpAdd, v.Op == ir.OpOr && (s.isBelowBits(v.Args[0], v.Args[1]) || s.isBelowBits(v.Args[1], v.Args[0])):
		return s.sum(v.Args[0], 1, v.Args[1])
	case v.Op == ir.OpSub:
		return s.sum(v.Args[0], -1, v.Args[1])
	case v.Op == ir.OpGEP && last == 1:
		return s.sum(v.Args[0], v.Block.Func.Module.SizeOf(v.Elem), v.Args[1])
	case v.Op.IsBinary() && v.Args[1].Op == ir.OpConst:
		x, ok = s.withConstant(v.Op, v.Args[0], v.Args[1].Signed())
	case IsExtremum(v) && !s.isGuess:
		return s.extremum(v)
	}
	if !ok && s.isGuess && (IsPure(v) || IsDivision(v)) {
		return s.guess(v)
	}
	return x, ok
}

func (s *Solver) sum(v *ir.Value, c int64, w *ir.Value) (Affine, bool) {
	x, known := s.solve(v)
	y, alsoKnown := s.solve(w)
	x, ok := x.Plus(c, y)
	return x, ok && known && alsoKnown
}

// isBelowBits reports whether all of v's bits are below w's lowest.
func (s *Solver) isBelowBits(v, w *ir.Value) bool {
	zeros := min(TrailingZeros(w), 50)
	if zeros == 0 {
		return false
	}
	x, ok := s.Exact(v, false)
	return ok && s.Bounds(x).High < 1<<zeros
}

// extremum solves a minimum or maximum that is the same operand in all of the domain.
func (s *Solver) extremum(v *ir.Value) (Affine, bool) {
	isMin, signed, _ := Extremum(v)
	x, known := s.Exact(v.Args[0], signed)
	y, alsoKnown := s.Exact(v.Args[1], signed)
	difference, ok := x.Plus(-1, y)
	if !ok || !known || !alsoKnown {
		return x, false
	}
	values := s.Bounds(difference)
	if isMin {
		values = values.Times(-1)
	}
	if values.Low >= 0 {
		return x, true
	}
	return y, values.High <= 0
}

func (s *Solver) withConstant(op ir.Op, v *ir.Value, c int64) (Affine, bool) {
	x, known := s.solve(v)
	isShift := c >= 0 && c < int64(min(v.Type.Bits, 50))
	switch {
	case !known:
	case op == ir.OpMul:
		return Affine{}.Plus(c, x)
	case op == ir.OpShl && isShift:
		return Affine{}.Plus(1<<c, x)
	case op == ir.OpLShr && isShift, op == ir.OpAShr && isShift && s.isNatural(v):
		return s.quotient(x, division{v, 1 << c, false}), true
	case (op == ir.OpUDiv || op == ir.OpSDiv) && c > 0:
		return s.quotient(x, division{v, c, op == ir.OpSDiv}), true
	case (op == ir.OpURem || op == ir.OpSRem) && c > 0:
		return x.Plus(-c, s.quotient(x, division{v, c, op == ir.OpSRem}))
	case op == ir.OpAnd && c > 0 && c < maxConstant && c&(c+1) == 0:
		return x.Plus(-(c + 1), s.quotient(x, division{v, c + 1, false}))
	case op == ir.OpAnd && c < 0 && c > -maxConstant && -c&(-c-1) == 0:
		return Affine{}.Plus(-c, s.quotient(x, division{v, -c, false}))
	}
	return Affine{}, false
}

// isNatural reports whether v is not negative, read as signed.
func (s *Solver) isNatural(v *ir.Value) bool {
	x, ok := s.Exact(v, true)
	return ok && s.Bounds(x).Low >= 0
}

// quotient spells a division one way, so that it may cancel. Its dividend has the form x.
func (s *Solver) quotient(x Affine, d division) Affine {
	alone := func(d division) Affine { return Affine{quotients: [4]quotient{{d, 1}}} }
	inner := x.quotients[0].division
	if inner.by > 1 && x == alone(inner) && inner.of.Type == d.of.Type && (d.signed || !inner.signed) && inner.by < maxConstant/d.by {
		return alone(division{inner.of, inner.by * d.by, inner.signed})
	}
	d.signed = d.signed && !s.isNatural(d.of)
	return alone(d)
}

// divide solves a division of a form that is not negative, if its terms are multiples
// of the divisor but for some whose sum stays between two neighbouring multiples.
func (s *Solver) divide(q division) (whole Affine, ok bool) {
	x, ok := s.Exact(q.of, q.signed)
	values := s.Bounds(x)
	switch {
	case !ok || values.Low < 0:
		return whole, false
	case !s.isGuess && values.Low/q.by == values.High/q.by:
		return Affine{Constant: values.Low / q.by}, true
	}
	for i, step := range x.Steps {
		if step%q.by == 0 {
			whole.Steps[i], x.Steps[i] = step/q.by, 0
		} else {
			s.isUneven = true
		}
	}
	rest := s.Bounds(x)
	whole.Constant = FloorDivide(rest.Low, q.by)
	return whole, whole.Constant == FloorDivide(rest.High, q.by)
}

// guess takes a clamp or a choice to be its operand that moves. Anything else is known only if no operand does.
func (s *Solver) guess(v *ir.Value) (moving Affine, ok bool) {
	args := v.Args
	if v.Op == ir.OpSelect {
		args = args[1:]
	}
	for _, arg := range slices.Backward(args) {
		x, known := s.Congruent(arg)
		if !known {
			return x, false
		}
		if x.Steps[0] != 0 {
			moving = x
		}
	}
	return moving, moving.Steps[0] == 0 || v.Op == ir.OpSelect || IsExtremum(v)
}

// GuessStride returns what v grows by, when each value that step knows grows as it says, and
// nothing wraps. Nothing but speed may depend on it.
func GuessStride(v *ir.Value, step func(*ir.Value) (int64, bool)) (stride int64, known bool) {
	s := Solver{Domain: stepping(step), isGuess: true}
	x, known := s.Congruent(v)
	return x.Steps[0], known && !s.isUneven
}

type stepping func(*ir.Value) (int64, bool)

func (step stepping) Variable(v *ir.Value) (x Affine, ok bool) {
	x.Steps[0], ok = step(v)
	return x, ok || v.IsConstant()
}

func (stepping) Bounds(Affine) Interval { return Interval{} }

// FloorDivide rounds a quotient down.
func FloorDivide(n, positive int64) int64 { return (n - (n%positive+positive)%positive) / positive }

// PlusConstant splits an integer into a value and the constant added to it.
func PlusConstant(v *ir.Value) (rest *ir.Value, constant int64) {
	if v.Op == ir.OpAdd && v.Args[1].Op == ir.OpConst && v.Type.Scalar().Bits <= 64 {
		return v.Args[0], v.Args[1].Signed()
	}
	return v, 0
}

// TrailingZeros returns how many low bits of an integer are known to be zero.
func TrailingZeros(v *ir.Value) int { return trailingZeros(v, 4) }

func trailingZeros(v *ir.Value, depth int) int {
	of := func(i int) int { return trailingZeros(v.Args[i], depth-1) }
	switch {
	case v.Op == ir.OpConst:
		return bits.TrailingZeros64(v.Imm)
	case depth == 0:
	case v.Op == ir.OpAdd, v.Op == ir.OpSub, v.Op == ir.OpOr:
		return min(of(0), of(1))
	case v.Op == ir.OpAnd:
		return max(of(0), of(1))
	case v.Op == ir.OpMul:
		return of(0) + of(1)
	case v.Op == ir.OpShl && v.Args[1].Op == ir.OpConst:
		return of(0) + int(min(64, v.Args[1].Imm))
	case v.Op == ir.OpZExt, v.Op == ir.OpSExt, v.Op == ir.OpTrunc:
		return of(0)
	}
	return 0
}
