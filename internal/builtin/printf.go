package builtin

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/llvmgen"
)

func openCLPrintf(u *use) (value, error) {
	format, ok := ConstantString(u.b.Module, u.args[0].V)
	if !ok {
		return value{}, errors.New("the format is not a constant string")
	}
	printed, err := (&printer{separator: ",", args: u.args[1:]}).print(u.b, format)
	if err != nil {
		return value{}, err
	}
	return printed.Sar(31).Resize(u.result, true), nil
}

func debugPrintf(u *use) (value, error) {
	if u.result != llvmgen.Void {
		return value{}, fmt.Errorf("the result cannot have the type %v", u.result)
	}
	return (&printer{separator: ", ", args: u.args, debug: true}).print(u.b, u.Format)
}

// ConstantString returns the C string that p points to, if a constant holds it.
func ConstantString(m *llvmgen.Module, p *llvmgen.Value) (string, bool) {
	var offset int64
	for p = p.Resolved(); p.Op != llvmgen.OpAddress; p = p.Args[0].Resolved() {
		switch p.Op {
		case llvmgen.OpBitcast, llvmgen.OpAddrSpaceCast:
		case llvmgen.OpGEP:
			bytes, ok := constantOffset(m, p)
			if !ok {
				return "", false
			}
			offset += bytes
		default:
			return "", false
		}
	}
	g := p.Global()
	if g == nil || !g.Constant || g.Init == nil || g.Init.Type.Elem != llvmgen.I8 || offset < 0 || offset >= int64(g.Init.Type.Len) {
		return "", false
	}
	var text []byte
	for i := int(offset); i < g.Init.Type.Len; i++ {
		c := m.Member(g.Init, i)
		if c == nil || c.Op != llvmgen.OpConst {
			return "", false
		}
		if c.Is(0) {
			break
		}
		text = append(text, byte(c.Imm))
	}
	return string(text), true
}

// constantOffset evaluates a GEP into nested arrays.
func constantOffset(m *llvmgen.Module, gep *llvmgen.Value) (bytes int64, ok bool) {
	t := gep.Elem
	for _, index := range gep.Args[1:] {
		if index = index.Resolved(); t == nil || index.Op != llvmgen.OpConst {
			return 0, false
		}
		bytes += index.Signed() * m.SizeOf(t)
		t = t.Elem
	}
	return bytes, true
}

// specifierPattern captures flags with width and precision, a vector's length,
// a length modifier and a conversion.
var specifierPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^%([-+ #0]*\d{0,4}(?:\.\d{0,4})?)(?:v(\d{1,2}))?(hh|hl|h|ll|l)?([diouxXfFeEgGaAcsp])`)
})

// printer turns a format of OpenCL's or DebugPrintf's into one of C's.
type printer struct {
	separator string // between the components of a vector
	debug     bool   // %ul means %lu
	args      []value
	format    strings.Builder
	promoted  []*llvmgen.Value
}

func (p *printer) print(b *llvmgen.Builder, format string) (value, error) {
	for rest := format; rest != ""; {
		length, err := p.translate(rest)
		if err != nil {
			return value{}, fmt.Errorf("at byte %d of the format %q: %w", len(format)-len(rest), format, err)
		}
		rest = rest[length:]
	}
	text := expr.Table(b, "format", b.Bytes([]byte(p.format.String()+"\x00")))
	call := NewInternal(Print, "printf", anything)
	return text.With(b.Builtin(call, llvmgen.I32, append([]*llvmgen.Value{text.V}, p.promoted...)...)), nil
}

// translate handles the character or the specifier that starts text, and returns its length.
func (p *printer) translate(text string) (int, error) {
	if strings.HasPrefix(text, "%%") {
		p.format.WriteString("%%")
		return 2, nil
	}
	if text[0] != '%' {
		p.format.WriteByte(text[0])
		return 1, nil
	}
	match := specifierPattern().FindStringSubmatch(text)
	if match == nil {
		return 0, errors.New("this conversion is not supported")
	}
	specifier, flags, modifier, conversion := match[0], match[1], match[3], match[4]
	if len(p.args) == 0 {
		return 0, fmt.Errorf("%s has no argument", specifier)
	}
	arg := p.args[0]
	p.args = p.args[1:]
	if p.debug && conversion == "u" && arg.Width() == 64 && strings.HasPrefix(text[len(specifier):], "l") {
		specifier += "l"
	}
	mismatch := fmt.Errorf("%s cannot print a value of the type %v", specifier, arg.Type())
	if count, _ := strconv.Atoi(match[2]); arg.Type().IsAggregate() || max(count, 1) != arg.Type().Count() {
		return 0, mismatch
	}
	for i, member := range arg.Members() {
		promoted, size, ok := promote(member, modifier, conversion)
		if !ok {
			return 0, mismatch
		}
		if i > 0 {
			p.format.WriteString(p.separator)
		}
		p.format.WriteString("%" + flags + size + conversion)
		p.promoted = append(p.promoted, promoted.V)
	}
	return len(specifier), nil
}

// promote gives a scalar the type that C passes for a conversion, and returns
// the length modifier that suits it. A number of the wrong kind is reinterpreted.
func promote(x value, modifier, conversion string) (promoted value, size string, ok bool) {
	t := x.Type()
	switch {
	case conversion == "s" || conversion == "p":
		if !t.IsPointer() {
			return x, "", false
		}
		return x.With(x.B.Cast(llvmgen.OpAddrSpaceCast, x.V, llvmgen.Ptr)), "", true
	case !t.IsInt() && !t.IsFloat():
		return x, "", false
	case strings.ContainsAny(conversion, "fFeEgGaA"):
		if t == llvmgen.I32 {
			x = x.As(llvmgen.F32)
		} else if t == llvmgen.I64 {
			x = x.As(llvmgen.F64)
		} else if t.IsInt() {
			return x, "", false
		}
		return x.FResize(llvmgen.F64), "", true
	}
	signed := t != llvmgen.I1 && (conversion == "d" || conversion == "i")
	switch {
	case conversion == "c":
	case modifier == "h" || modifier == "hh":
		size = modifier
	case t.Bits == 64:
		return x.Bits(), "ll", true
	}
	return x.Bits().Resize(llvmgen.I32, signed), size, true
}
