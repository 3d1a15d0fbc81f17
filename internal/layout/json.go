package layout

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/strictjson"
)

// MaxJSONBytes is the size of the largest text of values.
const MaxJSONBytes = 256 << 20

// AddressFunc returns the address of the buffer that has a name, for a pointer to memory of some layout.
type AddressFunc func(name string, pointee *Layout) (uint64, error)

// FromJSON lays out values that are given by the names of their fields. addressOf may be nil.
func (l *Layout) FromJSON(text []byte, addressOf AddressFunc) ([]byte, error) {
	if len(text) > MaxJSONBytes {
		return nil, fmt.Errorf("JSON has at most %d bytes; use .npy", MaxJSONBytes)
	}
	text, syntaxErr := strictjson.CheckSyntax(text)
	if syntaxErr != nil {
		return nil, syntaxErr
	}
	r := &jsonReader{Decoder: json.NewDecoder(bytes.NewReader(text)), addressOf: addressOf}
	r.UseNumber()
	err := r.reach(l.size)
	if err == nil {
		err = r.value(l, 0, r.next())
	}
	return r.data, rooted(err)
}

type jsonReader struct {
	*json.Decoder
	builder
	addressOf AddressFunc
}

// next cannot fail, since the syntax has been checked.
func (r *jsonReader) next() json.Token {
	token, _ := r.Token()
	return token
}

func (r *jsonReader) value(l *Layout, at int, token json.Token) *fault {
	switch {
	case l.fields != nil && token == json.Delim('{'):
		return r.object(l, at, r.next())
	case len(l.fields) == 1:
		return r.value(l.fields[0].Layout, at+l.fields[0].offset, token)
	case l.fields != nil && l.isUnnamed() && token == json.Delim('['):
		return r.tuple(l, at)
	case l.element != nil && token == json.Delim('['):
		return r.array(l, at)
	case l.element != nil || l.fields != nil:
		return faultf("it takes %s", l.describe())
	}
	bits, err := r.scalar(l, token)
	if err != nil {
		return &fault{Err: err}
	}
	return r.store(l, at, bits)
}

// object has read the first key, or else the closing brace.
func (r *jsonReader) object(l *Layout, at int, token json.Token) *fault {
	if key, _ := token.(string); l.isWrapperOf(key) && l.fields[0].fields != nil {
		return r.object(l.fields[0].Layout, at+l.fields[0].offset, token)
	}
	isGiven := make([]bool, len(l.fields))
	for ; token != json.Delim('}'); token = r.next() {
		key, _ := token.(string)
		i, err := l.claim(key, isGiven)
		if err == nil {
			err = r.value(l.fields[i].Layout, at+l.fields[i].offset, r.next())
		}
		if err != nil {
			return inField(key, err)
		}
	}
	return l.checkGiven(isGiven)
}

func (r *jsonReader) tuple(l *Layout, at int) *fault {
	for i, f := range l.fields {
		if !r.More() {
			return faultf("it takes %d members, not %d", len(l.fields), i)
		}
		if err := r.value(f.Layout, at+f.offset, r.next()); err != nil {
			return inElement(i, err)
		}
	}
	if r.next() != json.Delim(']') {
		return faultf("it takes only %d members", len(l.fields))
	}
	return nil
}

func (r *jsonReader) array(l *Layout, at int) *fault {
	token := r.next()
	element, count, offsetOf := l.items(l.isMatrix && token != json.Delim('['))
	n := 0
	for ; token != json.Delim(']'); token, n = r.next(), n+1 {
		if n == count && count > 0 {
			return faultf("it takes only %d elements", count)
		}
		if err := r.value(element, at+offsetOf(n), token); err != nil {
			return inElement(n, err)
		}
	}
	if count == 0 {
		return r.reach(at + n*l.stride)
	}
	if n < count {
		return faultf("it takes %d elements, not %d", count, n)
	}
	return nil
}

func (r *jsonReader) scalar(l *Layout, token json.Token) (uint64, error) {
	t := l.stored()
	text, isText := token.(string)
	name, isAddress := strings.CutPrefix(text, "address:")
	number, isNumber := token.(json.Number)
	switch {
	case t == 0:
	case isAddress && l.isPointer && r.addressOf != nil:
		return r.addressOf(name, l.pointee)
	case isText && t.IsFloat() && slices.Contains([]string{"nan", "inf", "+inf", "-inf"}, strings.ToLower(text)):
		return t.Parse(text)
	case isNumber && t.IsFloat():
		return t.Parse(number.String())
	case isNumber:
		return parseWhole(t.WithSign(t.IsSigned() || l.signless && number[0] == '-'), number.String())
	case token == true && !t.IsFloat():
		return 1, nil
	case token == false && !t.IsFloat():
		return 0, nil
	}
	return 0, fmt.Errorf("it takes %s", l.describe())
}

// parseWhole also takes 2.0 and 1e3, as some writers of JSON spell integers.
func parseWhole(t datafile.Type, text string) (uint64, error) {
	const longest = 64
	if x, err := strconv.ParseFloat(text, 64); err == nil && len(text) <= longest && strings.ContainsAny(text, ".eE") {
		if exact, _, err := big.ParseFloat(text, 10, 4*longest, big.ToZero); err == nil && math.Abs(x) <= 1<<64 && exact.IsInt() && exact.Acc() == big.Exact {
			text = exact.Text('f', 0)
		}
	}
	return t.Parse(text)
}

// JSON returns memory as text that FromJSON reads. Elements that the memory has no room for are left out.
func (l *Layout) JSON(data []byte) []byte { return append(l.appendJSON(nil, data, "\n"), '\n') }

// appendJSON gives a line to each member and element, down to the first array.
func (l *Layout) appendJSON(out, data []byte, newline string) []byte {
	if len(l.fields) == 1 && l.isUnnamed() {
		return l.fields[0].appendJSON(out, from(data, l.fields[0].offset), newline)
	}
	if l.element == nil && l.fields == nil {
		return l.appendNumber(out, data)
	}
	inner, brackets := "", "{}"
	if newline != "" && l.hasFields() {
		inner = newline + "  "
	}
	if l.element != nil {
		brackets = "[]"
	}
	out = append(out, brackets[0])
	first := len(out)
	separate := func() {
		if len(out) > first {
			out = append(out, ',')
		}
		if len(out) > first && inner == "" {
			out = append(out, ' ')
		}
		out = append(out, inner...)
	}
	for _, f := range l.fields {
		key, _ := json.Marshal(f.name) // any string can be written
		separate()
		out = f.appendJSON(append(append(out, key...), ": "...), from(data, f.offset), inner)
	}
	if l.element != nil {
		element, _, offsetOf := l.items(l.isMatrix)
		for i := range l.itemsIn(len(data), l.isMatrix) {
			separate()
			out = element.appendJSON(out, from(data, offsetOf(i)), "")
		}
	}
	if inner != "" && len(out) > first {
		out = append(out, newline...)
	}
	return append(out, brackets[1])
}

func (l *Layout) appendNumber(out, data []byte) []byte {
	t := l.stored()
	if t == 0 || len(data) < t.Size() {
		return append(out, "null"...)
	}
	bits := t.Load(data)
	if x := t.Float(bits); math.IsNaN(x) || math.IsInf(x, 0) {
		return strconv.AppendQuote(out, strings.ToLower(strings.TrimPrefix(t.Format(bits), "+")))
	}
	return append(out, t.Format(bits)...)
}
