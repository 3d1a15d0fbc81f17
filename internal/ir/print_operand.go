package ir

import (
	"math"
	"slices"
)

func (p *printer) typed(v *Value) {
	p.out = append(p.out, p.spell(v.Type)...)
	p.out = append(p.out, ' ')
	p.operand(v)
}

func (p *printer) typedList(values []*Value) {
	for i, v := range values {
		p.comma(i)
		p.typed(v)
	}
}

func (p *printer) operand(v *Value) {
	switch {
	case !v.IsConstant():
		p.local('%', p.valueNames[v.ID])
	case v.Op == OpConst:
		p.constant(v.Type, v.Imm)
	case v.Op == OpWideConst:
		p.put(v.Ref.SymbolName())
	case v.Op == OpUndef:
		p.put("undef")
	case v.Op == OpAddress:
		p.out = appendName(p.out, '@', v.Ref.SymbolName())
	case v.Op == OpAggregate:
		p.aggregate(v)
	default:
		p.put(v.Op.String())
		p.flags(v.Flags)
		p.put(" (")
		if v.Op == OpGEP {
			p.put(p.spell(v.Elem), ", ")
		}
		p.typedList(v.Args)
		if v.Op.IsCast() {
			p.put(" to ", p.spell(v.Type))
		}
		p.put(")")
	}
}

func (p *printer) constant(t *Type, bits uint64) {
	switch {
	case t.Kind == KindInt:
		p.out = appendInt(p.out, t, bits)
	case t.Kind == KindFloat:
		p.out = appendFloat(p.out, t, bits)
	case t.Kind == KindPointer:
		p.put("null")
	case !t.hasZero():
		p.put("undef")
	case bits == 0:
		p.put("zeroinitializer")
	default:
		p.put("<")
		for i := range t.Len {
			p.comma(i)
			p.put(t.Elem.text, " ")
			p.constant(t.Elem, bits)
		}
		p.put(">")
	}
}

func (p *printer) aggregate(v *Value) {
	t := v.Type
	if t.Kind == KindArray && t.Elem == I8 && !slices.ContainsFunc(v.Args, func(c *Value) bool { return c.Op != OpConst }) {
		p.scratch = p.scratch[:0]
		for _, c := range v.Args {
			p.scratch = append(p.scratch, byte(c.Imm))
		}
		p.out = appendQuoted(append(p.out, 'c'), string(p.scratch))
		return
	}
	open, end := "{ ", " }"
	switch {
	case t.Kind == KindVector:
		open, end = "<", ">"
	case t.Kind == KindArray:
		open, end = "[", "]"
	case t.Packed:
		open, end = "<{ ", " }>"
	}
	p.put(open)
	p.typedList(v.Args)
	p.put(end)
}

// appendFloat writes a short decimal where that is exact, and else the bits.
// LLVM spells a float by the bits of the equal double.
func appendFloat(dst []byte, t *Type, bits uint64) []byte {
	switch t {
	case F16:
		return appendHex(append(dst, "0xH"...), bits, 4)
	case BF16:
		return appendHex(append(dst, "0xR"...), bits, 4)
	case F32:
		if bits>>23&0xff == 0xff { // widening in hardware would quiet a NaN
			bits = bits>>31<<63 | 0x7ff<<52 | bits&(1<<23-1)<<29
		} else {
			bits = math.Float64bits(float64(math.Float32frombits(uint32(bits))))
		}
	}
	if decimal, ok := appendDecimal(dst, math.Float64frombits(bits)); ok {
		return decimal
	}
	return appendHex(append(dst, "0x"...), bits, 16)
}
