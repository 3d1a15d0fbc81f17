package ir

import (
	"bytes"
	"math"
	"strconv"
)

// text is the output of a printer, with what both printers write alike.
type text struct{ out []byte }

// What an instruction takes in each dialect, with some to spare.
const llBytesPerValue, mlirBytesPerValue = 72, 128

// textAfter returns a text with room for m, since growing one copies it many times over.
func (m *Module) textAfter(dst []byte, bytesPerValue int) text {
	values := m.constants + len(m.Globals) + countValues(m.Funcs)
	// Unlike append, make does not touch the pages that stay unused.
	if need := values * bytesPerValue; cap(dst)-len(dst) < need {
		dst = append(make([]byte, 0, len(dst)+need), dst...)
	}
	return text{dst}
}

func (t *text) put(texts ...string) {
	for _, s := range texts {
		t.out = append(t.out, s...) // in place, so that only the length is stored
	}
}

func (t *text) int(n int) {
	switch {
	case n < 0 || n >= 10000:
		t.out = strconv.AppendInt(t.out, int64(n), 10)
	case n < 10:
		t.out = append(t.out, byte('0'+n))
	case n < 100:
		t.out = append(t.out, byte('0'+n/10), byte('0'+n%10))
	default:
		t.int(n / 100)
		t.out = append(t.out, byte('0'+n/10%10), byte('0'+n%10))
	}
}

func (t *text) quoted(s string) { t.out = appendQuoted(t.out, s) }

// comma goes before item i of a list.
func (t *text) comma(i int) {
	if i > 0 {
		t.out = append(t.out, ", "...)
	}
}

func (t *text) ordering(m *Module, v *Value) {
	if v.Order == NotAtomic {
		return
	}
	if scope := m.ScopeNames[v.Scope]; scope != "" {
		t.put(` syncscope("`, scope, `")`)
	}
	t.put(" ", v.Order.String())
}

// guard shows a guard in a dump between passes. No reader of IR accepts it.
func (t *text) guard(v *Value, operand func(*Value)) {
	if guard := v.Guard(); guard != nil {
		t.put(" if ")
		operand(guard)
	}
}

func appendInt(dst []byte, t *Type, bits uint64) []byte {
	switch {
	case t == I1:
		return strconv.AppendBool(dst, bits != 0)
	case t.Bits > 64:
		return strconv.AppendUint(dst, bits, 10)
	}
	return strconv.AppendInt(dst, signExtend(bits, t.Bits), 10)
}

// appendDecimal appends x if a short decimal reads back as exactly that double.
func appendDecimal(dst []byte, x float64) (extended []byte, ok bool) {
	const longest = 12
	if size := math.Abs(x); x != 0 && (size >= 1e9 || size <= 1e-9) || math.IsNaN(x) {
		return dst, false
	}
	extended = strconv.AppendFloat(dst, x, 'f', -1, 64)
	digits := extended[len(dst):]
	if len(digits) > longest {
		return dst, false
	}
	if !bytes.ContainsRune(digits, '.') {
		extended = append(extended, ".0"...)
	}
	return extended, true
}

// callSite is how a call is made.
type callSite struct {
	callConv string
	args     []*Value
	attrs    [][]Attr // of the first arguments
	fixed    int      // how many parameters a variadic callee has; -1 for any other
}

func (m *Module) callSite(v *Value) callSite {
	site := callSite{args: v.Args, fixed: -1}
	if callee := v.Callee(); callee != nil {
		site.callConv, site.attrs = callee.CallConv, callee.ParamAttrs
		if callee.Variadic {
			site.fixed = len(callee.Params)
		}
	} else if v.Op == OpCallIndirect {
		site.callConv, site.args = m.IndirectCallConv, v.Args[1:]
		if v.Imm != 0 {
			site.fixed = int(v.Imm)
		}
	}
	return site
}
