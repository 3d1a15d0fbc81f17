package ir

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Read parses what Dump writes, so that a test can give a pass its input as text. It skips attributes and
// metadata, and takes no named or opaque types. A value's Pos is its line. builtin may return nil.
func Read(text string, builtin func(name string) Builtin) (m *Module, err error) {
	r := &reader{m: NewModule(), builtin: builtin, symbols: map[string]*Value{}}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case syntaxError:
			m, err = nil, fmt.Errorf("line %d: %s", r.line, cause)
		default:
			panic(cause)
		}
	}()
	lines := strings.Split(text, "\n")
	for _, read := range []func(){r.declaration, r.bodyLine} { // a function may call a later one
		for n, line := range lines {
			r.line, r.tokens = n+1, tokenPattern.FindAllString(line, -1)
			if comment := slices.Index(r.tokens, ";"); comment >= 0 {
				r.tokens = r.tokens[:comment]
			}
			read()
		}
	}
	return r.m, r.m.Verify()
}

var tokenPattern = regexp.MustCompile(`[%@c]?"[^"]*"|[%@!#]?[-+\w.$]+|\S`)

type syntaxError string

type reader struct {
	m       *Module
	builtin func(string) Builtin
	symbols map[string]*Value
	line    int
	tokens  []string // the rest of the line
	body
}

func fail(format string, args ...any) { panic(syntaxError(fmt.Sprintf(format, args...))) }

func (r *reader) peek() string {
	if len(r.tokens) == 0 {
		return ""
	}
	return r.tokens[0]
}

func (r *reader) next() string {
	token := r.peek()
	if token == "" {
		fail("the line ends early")
	}
	r.tokens = r.tokens[1:]
	return token
}

func (r *reader) accept(token string) bool {
	isNext := r.peek() == token
	if isNext {
		r.next()
	}
	return isNext
}

func (r *reader) expect(tokens ...string) {
	for _, token := range tokens {
		if got := r.next(); got != token {
			fail("%q stands where %q should", got, token)
		}
	}
}

func (r *reader) number() int {
	n, err := strconv.Atoi(r.next())
	if err != nil {
		fail("%v", err)
	}
	return n
}

// list reads items with commas between, up to and with end.
func (r *reader) list(end string, item func()) {
	for !r.accept(end) {
		item()
		r.accept(",")
	}
}

var startsType = regexp.MustCompile(`^(i\d+|void|half|bfloat|float|double|ptr|[<\[{])$`)

// skipToType passes over keywords, and returns them.
func (r *reader) skipToType() (words []string) {
	for !startsType.MatchString(r.peek()) {
		words = append(words, r.next())
	}
	return words
}

func (r *reader) typ() *Type {
	token := r.next()
	for _, t := range []*Type{Void, F16, BF16, F32, F64} {
		if token == t.text {
			return t
		}
	}
	switch {
	case token == "ptr" && r.accept("addrspace"):
		r.expect("(")
		defer r.expect(")")
		return Pointer(r.number())
	case token == "ptr":
		return Ptr
	case token == "{", token == "<" && r.accept("{"):
		var fields []*Type
		r.list("}", func() { fields = append(fields, r.typ()) })
		return r.m.Struct(token == "<" && r.accept(">"), fields...)
	case token == "<", token == "[":
		n := r.number()
		r.expect("x")
		elem := r.typ()
		if r.next() == ">" {
			return Vector(elem, n)
		}
		return r.m.Array(elem, n)
	}
	width, err := strconv.Atoi(strings.TrimPrefix(token, "i"))
	if err != nil || token[0] != 'i' {
		fail("%q is no type", token)
	}
	return Int(width)
}

// declaration reads a line that names a global or a function.
func (r *reader) declaration() {
	switch first := r.peek(); {
	case strings.HasPrefix(first, "@"):
		words := r.skipToType()
		g := r.m.NewGlobal(nameOf(first), r.typ(), 0)
		g.Constant, r.symbols[first] = slices.Contains(words, "constant"), g.Address
		if !slices.Contains(words, "external") {
			g.Init = r.operand(g.Type)
		}
		if slices.Contains(words, "internal") {
			g.Linkage = Internal
		}
		if r.accept(",") && r.accept("align") {
			g.Align = int64(r.number())
		}
	case first == "define", first == "declare":
		words := r.skipToType()
		result, name := r.typ(), r.next()
		if _, isIntrinsic := intrinsicNamed(name); isIntrinsic {
			return
		}
		f := r.m.NewFunc(nameOf(name), result)
		f.Effects, r.symbols[name] = Reads|Writes, f.Address
		if slices.Contains(words, "internal") {
			f.Linkage = Internal
		}
		r.expect("(")
		r.list(")", func() {
			f.AddParam(r.typ())
			for r.peek() != "," && r.peek() != ")" {
				r.next()
			}
		})
	}
}

func nameOf(token string) string { return strings.Trim(token[1:], `"`) }

func intrinsicNamed(symbol string) (found Intrinsic, ok bool) {
	for i := range Intrinsic(len(intrinsicTable)) {
		if strings.HasPrefix(symbol+".", "@"+i.String()+".") && (!ok || len(i.String()) > len(found.String())) {
			found, ok = i, true
		}
	}
	return found, ok
}

func (r *reader) typed() *Value { return r.operand(r.typ()) }

func (r *reader) operand(t *Type) *Value {
	switch token := r.next(); {
	case token[0] == '%':
		return r.local(token, t)
	case token[0] == '@' && r.symbols[token] != nil:
		return r.symbols[token]
	case token == "undef":
		return r.m.Undef(t)
	case token == "null", token == "zeroinitializer", token == "false":
		return r.m.Zero(t)
	case token == "true":
		return r.m.Bool(true)
	case token == "<", token == "[", token == "{":
		var members []*Value
		r.list(map[string]string{"<": ">", "[": "]", "{": "}"}[token], func() { members = append(members, r.typed()) })
		return r.m.Aggregate(t, members)
	default:
		return r.literal(token, t)
	}
}

func (r *reader) literal(token string, t *Type) *Value {
	integer, notInteger := strconv.ParseInt(token, 10, 64)
	decimal, notDecimal := strconv.ParseFloat(token, 64)
	bits, notHex := strconv.ParseUint(strings.TrimLeft(strings.TrimPrefix(token, "0x"), "HR"), 16, 64)
	switch isHex := strings.HasPrefix(token, "0x") && notHex == nil; {
	case t.Kind == KindInt && notInteger == nil:
		return r.m.Int(t, integer)
	case t.Kind == KindFloat && notDecimal == nil:
		return r.m.Float(t, decimal)
	case t == F32 && isHex:
		return r.m.Float(t, math.Float64frombits(bits))
	case t.Kind != KindFloat || !isHex:
		fail("%q is no %v", token, t)
	}
	return r.m.Const(t, bits)
}
