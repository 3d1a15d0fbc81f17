package kernel

import (
	"math"
	"slices"

	ir "github.com/spirv2ll/spirv2ll/llvmgen"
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

// quotient stands for a multiple of a division by a constant, which is not
// linear but may cancel, as in i/w*w + i%w.
type quotient struct {
	division
	times int64
}

type division struct {
	of     *ir.Value
	by     int64
	signed bool
}

// linear is a sum of multiples of the ids, over the integers.
type linear struct {
	local, group [3]int64
	constant     int64
	quotients    quotients
}

// quotients has room for an index of five dimensions. Those that it does not use are zero.
type quotients [4]quotient

func (d division) form() linear { return linear{quotients: quotients{{d, 1}}} }

func (qs *quotients) add(q quotient) bool {
	i := slices.IndexFunc(qs[:], func(old quotient) bool { return old.division == q.division })
	if i < 0 {
		i = slices.Index(qs[:], quotient{})
	}
	if i < 0 {
		return false
	}
	if qs[i] = (quotient{q.division, qs[i].times + q.times}); qs[i].times == 0 {
		qs[i] = quotient{}
	}
	return true
}

// maxMagnitude bounds every form, which keeps our own arithmetic from overflowing.
const maxMagnitude = 1 << 50

// add returns x + c·y, unless that is too large or has too many quotients.
func (g Grid) add(x linear, c int64, y linear) (linear, bool) {
	if g.magnitude(x)+math.Abs(float64(c))*g.magnitude(y) > maxMagnitude {
		return x, false
	}
	for d := range 3 {
		x.local[d] += c * y.local[d]
		x.group[d] += c * y.group[d]
	}
	x.constant += c * y.constant
	for _, q := range y.quotients {
		if q.times *= c; q.times != 0 && !x.quotients.add(q) {
			return x, false
		}
	}
	return x, true
}

func (g Grid) magnitude(x linear) float64 {
	sum := math.Abs(float64(x.constant))
	for _, q := range x.quotients {
		sum += math.Abs(float64(q.times))
	}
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
