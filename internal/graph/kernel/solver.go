package kernel

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// solver finds the forms of integers, for the invocations of a box.
type solver struct {
	Grid
	box   box
	steps int // left, since a shared value is visited once for each use
}

const solverSteps = 1024

// exact returns the form that equals v, read as signed or unsigned.
func (s *solver) exact(v *ir.Value, signed bool) (linear, bool) {
	x, ok := s.plain(v)
	if !ok {
		return x, false
	}
	values, bits := s.values(x, s.box), v.Type.Bits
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

// plain is congruent, for a form that has no quotients.
func (s *solver) plain(v *ir.Value) (linear, bool) {
	x, ok := s.congruent(v)
	left := x.quotients
	x.quotients = quotients{}
	for _, q := range left {
		if ok && q.times != 0 {
			whole, known := s.split(q.division)
			x, ok = s.add(x, q.times, whole)
			ok = ok && known
		}
	}
	return x, ok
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
		return s.divide(x, division{v, 1 << c, false}).form(), true
	case op == ir.OpAShr && isShift:
		return s.divide(x, division{v, 1 << c, false}).form(), s.isNatural(v)
	case (op == ir.OpUDiv || op == ir.OpSDiv) && c > 0:
		return s.divide(x, division{v, c, op == ir.OpSDiv}).form(), true
	case (op == ir.OpURem || op == ir.OpSRem) && c > 0:
		return s.add(x, -c, s.divide(x, division{v, c, op == ir.OpSRem}).form())
	case op == ir.OpAnd && c > 0 && c < maxMagnitude && c&(c+1) == 0:
		return s.add(x, -(c + 1), s.divide(x, division{v, c + 1, false}).form())
	case op == ir.OpAnd && c < 0 && c > -maxMagnitude && -c&(-c-1) == 0:
		return s.add(linear{}, -c, s.divide(x, division{v, -c, false}).form())
	}
	return linear{}, false
}

// isNatural reports whether v is not negative, read as signed.
func (s *solver) isNatural(v *ir.Value) bool {
	x, ok := s.exact(v, true)
	return ok && s.values(x, s.box).low >= 0
}

// divide spells a division one way, so that it may cancel. Its dividend has the form x.
func (s *solver) divide(x linear, d division) division {
	inner := x.quotients[0].division
	if inner.by > 1 && x == inner.form() && inner.of.Type == d.of.Type && (d.signed || !inner.signed) && inner.by < maxMagnitude/d.by {
		return division{inner.of, inner.by * d.by, inner.signed}
	}
	d.signed = d.signed && !s.isNatural(d.of)
	return d
}

// split divides a form that is not negative, if its terms are multiples of the
// divisor but for some whose sum stays between two neighbouring multiples.
func (s *solver) split(q division) (whole linear, ok bool) {
	x, ok := s.exact(q.of, q.signed)
	if !ok || s.values(x, s.box).low < 0 {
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
