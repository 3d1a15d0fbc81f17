package builtin

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

func openCLPrintf(u *use) (value, error) {
	format, ok := ConstantString(u.b.Module, u.args[0].V)
	if !ok {
		return value{}, errors.New("the format is neither a constant string nor a choice among some")
	}
	printed, err := (&printer{separator: ",", args: u.args[1:]}).print(u.b, format)
	if err != nil {
		return value{}, err
	}
	return printed.Sar(31).Resize(u.result, true), nil
}

func debugPrintf(u *use) (value, error) {
	if u.result != ir.Void {
		return value{}, fmt.Errorf("the result cannot have the type %v", u.result)
	}
	return (&printer{separator: ", ", args: u.args, debug: true}).print(u.b, u.Format)
}

// ConstantString returns the C string that p points to, if a constant holds it.
func ConstantString(m *ir.Module, p *ir.Value) (string, bool) {
	var address analysis.Address
	for p = p.Resolved(); p.Op != ir.OpAddress; p = p.Args[0].Resolved() {
		switch p.Op {
		case ir.OpBitcast, ir.OpAddrSpaceCast:
		case ir.OpGEP:
			p.ResolveArgs()
			address.AddGEP(m, p)
		default:
			return "", false
		}
	}
	if len(address.Terms) > 0 {
		return "", false
	}
	return stringAt(m, p.Global(), address.Offset)
}

// stringAt reads up to a zero, or to the end of the constant.
func stringAt(m *ir.Module, g *ir.Global, offset int64) (string, bool) {
	if g == nil || !g.Constant || g.Init == nil || offset < 0 || offset >= m.SizeOf(g.Type) {
		return "", false
	}
	var text []byte
	for ; offset < m.SizeOf(g.Type); offset++ {
		c := analysis.ConstantAt(m, g.Init, offset, ir.I8)
		if c == nil || c.Op != ir.OpConst {
			return "", false
		}
		if c.Is(0) {
			break
		}
		text = append(text, byte(c.Imm))
	}
	return string(text), true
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
	fields    []field
}

// field is an argument with the way in which it is printed.
type field struct {
	arg                  value
	modifier, conversion string
}

// parse builds nothing, so it also serves to test a format.
func (p *printer) parse(format string) error {
	for rest := format; rest != ""; {
		length, err := p.translate(rest)
		if err != nil {
			return fmt.Errorf("at byte %d of the format %q: %w", len(format)-len(rest), format, err)
		}
		rest = rest[length:]
	}
	return nil
}

func (p *printer) print(b *ir.Builder, format string) (value, error) {
	if err := p.parse(format); err != nil {
		return value{}, err
	}
	var promoted []*ir.Value
	for _, f := range p.fields {
		for _, member := range f.arg.Members() {
			promoted = append(promoted, f.promote(member).V)
		}
	}
	text := expr.Table(b, "format", b.Bytes([]byte(p.format.String()+"\x00")))
	call := NewInternal(Print, "printf", anything)
	return text.With(b.Builtin(call, ir.I32, append([]*ir.Value{text.V}, promoted...)...)), nil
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
	f := field{arg, modifier, conversion}
	count, _ := strconv.Atoi(match[2])
	if arg.Type().IsAggregate() || max(count, 1) != arg.Type().Count() || !f.isPrintable() {
		return 0, fmt.Errorf("%s cannot print a value of the type %v", specifier, arg.Type())
	}
	p.format.WriteString(strings.Join(slices.Repeat([]string{"%" + flags + f.size() + conversion}, max(count, 1)), p.separator))
	p.fields = append(p.fields, f)
	return len(specifier), nil
}

func (f field) printsPointer() bool { return f.conversion == "s" || f.conversion == "p" }

func (f field) printsFloat() bool { return strings.ContainsAny(f.conversion, "fFeEgGaA") }

// isPrintable allows a number of the wrong kind, which is reinterpreted.
func (f field) isPrintable() bool {
	switch t := f.arg.Type().Scalar(); {
	case f.printsPointer():
		return t.IsPointer()
	case f.printsFloat():
		return t.IsFloat() || t == ir.I32 || t == ir.I64
	default:
		return t.IsInt() && (!t.IsOddInt() || t.Scalar().Bits < 32) || t.IsFloat()
	}
}

// size returns the length modifier that suits the promoted value.
func (f field) size() string {
	switch {
	case f.printsPointer() || f.printsFloat() || f.conversion == "c":
		return ""
	case f.modifier == "h" || f.modifier == "hh":
		return f.modifier
	case f.arg.Width() == 64:
		return "ll"
	}
	return ""
}

// promote gives a component the type that C passes for the conversion.
func (f field) promote(x value) value {
	switch t := x.Type(); {
	case f.printsPointer():
		return x.With(x.B.Cast(ir.OpAddrSpaceCast, x.V, ir.Ptr))
	case f.printsFloat() && t == ir.I32:
		return x.As(ir.F32).FResize(ir.F64)
	case f.printsFloat() && t == ir.I64:
		return x.As(ir.F64)
	case f.printsFloat():
		return x.FResize(ir.F64)
	case f.size() == "ll":
		return x.Bits()
	default:
		return x.Bits().Resize(ir.I32, t != ir.I1 && (f.conversion == "d" || f.conversion == "i"))
	}
}
