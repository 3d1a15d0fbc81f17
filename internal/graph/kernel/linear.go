package kernel

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// span is the integers from low to high, or none if high is less.
type span struct{ low, high int64 }

func (s span) isEmpty() bool { return s.high < s.low }

func (s span) meet(t span) span { return span{max(s.low, t.low), min(s.high, t.high)} }

func (s span) plus(t span) span { return span{s.low + t.low, s.high + t.high} }

func (s span) times(c int64) span { return span{min(s.low*c, s.high*c), max(s.low*c, s.high*c)} }

// box is the invocations whose global ids lie in three spans.
type box [3]span

var nobody = box{{0, -1}}

func (b box) isEmpty() bool { return b[0].isEmpty() || b[1].isEmpty() || b[2].isEmpty() }

func (b box) meet(c box) box { return box{b[0].meet(c[0]), b[1].meet(c[1]), b[2].meet(c[2])} }

func (b box) hull(c box) box {
	if b.isEmpty() {
		return c
	}
	for d := 0; d < 3 && !c.isEmpty(); d++ {
		b[d] = span{min(b[d].low, c[d].low), max(b[d].high, c[d].high)}
	}
	return b
}

func (g Grid) everyone() box {
	size := g.size()
	return box{{0, size[0] - 1}, {0, size[1] - 1}, {0, size[2] - 1}}
}

// quotient stands for a division by a constant, which is not linear but may
// cancel, as in i/w*w + i%w.
type quotient struct {
	of     *ir.Value
	by     int64
	signed bool
}

// linear is a sum of multiples of the ids, over the integers.
type linear struct {
	local, group [3]int64
	constant     int64
	quotient     quotient
	quotients    int64
}

// maxMagnitude bounds every form, which keeps our own arithmetic from overflowing.
const maxMagnitude = 1 << 50

// add returns x + c·y, unless that is too large or has two different quotients.
func (g Grid) add(x linear, c int64, y linear) (linear, bool) {
	if g.magnitude(x)+math.Abs(float64(c))*g.magnitude(y) > maxMagnitude || x.quotients != 0 && y.quotients != 0 && x.quotient != y.quotient {
		return x, false
	}
	for d := range 3 {
		x.local[d] += c * y.local[d]
		x.group[d] += c * y.group[d]
	}
	if x.constant += c * y.constant; y.quotients != 0 {
		x.quotient, x.quotients = y.quotient, x.quotients+c*y.quotients
	}
	if x.quotients == 0 {
		x.quotient = quotient{}
	}
	return x, true
}

func (g Grid) magnitude(x linear) float64 {
	sum := math.Abs(float64(x.constant)) + math.Abs(float64(x.quotients))
	for d := range 3 {
		sum += math.Abs(float64(x.local[d]))*float64(g.Local[d]) + math.Abs(float64(x.group[d]))*float64(g.Groups[d])
	}
	return sum
}

// digit is one id in a form: its step, and the values that it takes.
type digit struct {
	step int64
	span
	dimension int
	isGlobal  bool
}

// digits lists the ids that tell the invocations of a box apart: in each
// dimension the global id if the form can be written with that, else the other two.
func (g Grid) digits(x linear, b box) (digits []digit) {
	for d := range 3 {
		switch {
		case g.Local[d] == 1:
			digits = append(digits, digit{x.group[d], b[d], d, true})
		case g.Groups[d] == 1, x.group[d] == x.local[d]*int64(g.Local[d]):
			digits = append(digits, digit{x.local[d], b[d], d, true})
		default:
			digits = append(digits, digit{x.local[d], span{0, int64(g.Local[d]) - 1}, d, false},
				digit{x.group[d], span{0, int64(g.Groups[d]) - 1}, d, false})
		}
	}
	return digits
}

// values bounds a form that has no quotient, over a box that is not empty.
func (g Grid) values(x linear, b box) span {
	s := span{x.constant, x.constant}
	for _, d := range g.digits(x, b) {
		s = s.plus(d.times(d.step))
	}
	return s
}

// solver finds the forms of integers, for the invocations of a box.
type solver struct {
	Grid
	box   box
	steps int // left, since a shared value is visited once for each use
}

const solverSteps = 1024

// exact returns the form that equals v, read as signed or unsigned.
func (s *solver) exact(v *ir.Value, signed bool) (linear, bool) {
	x, ok := s.congruent(v)
	if !ok {
		return x, false
	}
	return s.unwrap(x, v.Type.Bits, signed)
}

// unwrap returns the form that equals what is left of x in so many bits.
func (s *solver) unwrap(x linear, bits int, signed bool) (linear, bool) {
	if x.quotients != 0 {
		return x, false
	}
	values := s.values(x, s.box)
	if bits > 52 {
		return x, signed || values.low >= 0
	}
	least := int64(0)
	if signed {
		least = -1 << (bits - 1)
	}
	wraps := (values.low - least) >> bits
	x.constant -= wraps << bits
	return x, (values.high-least)>>bits == wraps
}

// congruent returns a form that equals v modulo two to the power of its width.
func (s *solver) congruent(v *ir.Value) (linear, bool) {
	if s.steps--; s.steps < 0 || v.Type.Kind != ir.KindInt || v.Type.Bits > 64 {
		return linear{}, false
	}
	switch v.Op {
	case ir.OpConst:
		return s.add(linear{}, v.Signed(), linear{constant: 1})
	case ir.OpBuiltin:
		return s.id(v)
	case ir.OpTrunc, ir.OpFreeze:
		return s.congruent(v.Args[0])
	case ir.OpZExt, ir.OpSExt:
		return s.exact(v.Args[0], v.Op == ir.OpSExt)
	case ir.OpAdd:
		return s.sum(v.Args[0], 1, v.Args[1])
	case ir.OpSub:
		return s.sum(v.Args[0], -1, v.Args[1])
	case ir.OpOr:
		if s.isBelowBits(v.Args[0], v.Args[1]) || s.isBelowBits(v.Args[1], v.Args[0]) {
			return s.sum(v.Args[0], 1, v.Args[1])
		}
	case ir.OpIntrinsic:
		return s.extreme(v)
	}
	if v.Op.IsBinary() && v.Args[1].Op == ir.OpConst {
		return s.withConstant(v.Op, v.Args[0], v.Args[1].Signed())
	}
	return linear{}, false
}

func (s *solver) sum(v *ir.Value, c int64, w *ir.Value) (linear, bool) {
	x, known := s.congruent(v)
	y, alsoKnown := s.congruent(w)
	if !known || !alsoKnown {
		return x, false
	}
	return s.add(x, c, y)
}

// isBelowBits reports whether all of v's bits are below w's lowest.
func (s *solver) isBelowBits(v, w *ir.Value) bool {
	zeros := min(pass.TrailingZeros(w), 50)
	if zeros == 0 {
		return false
	}
	x, ok := s.exact(v, false)
	return ok && s.values(x, s.box).high < 1<<zeros
}

// extreme solves a minimum or maximum that is the same operand in all of the box.
func (s *solver) extreme(v *ir.Value) (linear, bool) {
	isMin, signed := v.IsIntrinsic(ir.SMin) || v.IsIntrinsic(ir.UMin), v.IsIntrinsic(ir.SMin) || v.IsIntrinsic(ir.SMax)
	if !isMin && !signed && !v.IsIntrinsic(ir.UMax) {
		return linear{}, false
	}
	x, known := s.exact(v.Args[0], signed)
	y, alsoKnown := s.exact(v.Args[1], signed)
	if !known || !alsoKnown {
		return x, false
	}
	difference, ok := s.add(x, -1, y)
	values := s.values(difference, s.box)
	if isMin {
		values = values.times(-1)
	}
	if values.low >= 0 {
		return x, ok
	}
	return y, ok && values.high <= 0
}

func (s *solver) withConstant(op ir.Op, v *ir.Value, c int64) (linear, bool) {
	x, known := s.congruent(v)
	isShift := c >= 0 && c < int64(min(v.Type.Bits, 50))
	switch {
	case !known:
	case op == ir.OpMul:
		return s.add(linear{}, c, x)
	case op == ir.OpShl && isShift:
		return s.add(linear{}, 1<<c, x)
	case op == ir.OpLShr && isShift:
		return s.divide(x, quotient{v, 1 << c, false}), true
	case op == ir.OpAShr && isShift:
		return s.split(x, quotient{v, 1 << c, true})
	case (op == ir.OpUDiv || op == ir.OpSDiv) && c > 0:
		return s.divide(x, quotient{v, c, op == ir.OpSDiv}), true
	case (op == ir.OpURem || op == ir.OpSRem) && c > 0:
		return s.add(x, -c, s.divide(x, quotient{v, c, op == ir.OpSRem}))
	case op == ir.OpAnd && c > 0 && c < maxMagnitude && c&(c+1) == 0:
		return s.add(x, -(c + 1), s.divide(x, quotient{v, c + 1, false}))
	case op == ir.OpAnd && c < 0 && c > -maxMagnitude && -c&(-c-1) == 0:
		return s.add(linear{}, -c, s.divide(x, quotient{v, -c, false}))
	}
	return linear{}, false
}

// divide returns the form of a quotient whose dividend has the form x.
func (s *solver) divide(x linear, q quotient) linear {
	if whole, ok := s.split(x, q); ok {
		return whole
	}
	return linear{quotient: q, quotients: 1}
}

// split divides a form that is not negative, if its terms are multiples of the
// divisor but for some whose sum stays between two neighbouring multiples.
func (s *solver) split(x linear, q quotient) (whole linear, ok bool) {
	if x, ok = s.unwrap(x, q.of.Type.Bits, q.signed); !ok || s.values(x, s.box).low < 0 {
		return whole, false
	}
	if values := s.values(x, s.box); values.low/q.by == values.high/q.by {
		return linear{constant: values.low / q.by}, true
	}
	for d := range 3 {
		if x.local[d]%q.by == 0 {
			whole.local[d], x.local[d] = x.local[d]/q.by, 0
		}
		if x.group[d]%q.by == 0 {
			whole.group[d], x.group[d] = x.group[d]/q.by, 0
		}
	}
	rest := s.values(x, s.box)
	whole.constant = floorDivide(rest.low, q.by)
	return whole, whole.constant == floorDivide(rest.high, q.by)
}

// id returns the form of an id. One that is always zero has no part in it.
func (s *solver) id(v *ir.Value) (x linear, ok bool) {
	if len(v.Args) != 1 || v.Args[0].Op != ir.OpConst || v.Args[0].Imm > 2 {
		return x, false
	}
	switch call, d := builtin.Of(v), v.Args[0].Imm; {
	case call.IsQuery(spirv.BuiltInGlobalInvocationId):
		x.local[d], x.group[d] = 1, int64(s.Local[d])
	case call.IsQuery(spirv.BuiltInLocalInvocationId):
		x.local[d] = 1
	case call.IsQuery(spirv.BuiltInWorkgroupId):
		x.group[d] = 1
	default:
		return x, false
	}
	for d := range 3 {
		if s.Local[d] == 1 {
			x.local[d] = 0
		}
		if s.Groups[d] == 1 {
			x.group[d] = 0
		}
	}
	return x, true
}
