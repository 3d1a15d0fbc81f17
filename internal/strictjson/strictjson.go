// Package strictjson reads a versioned JSON file into a struct. It refuses what
// encoding/json lets pass, and each error names its place.
package strictjson

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spirv2ll/spirv2ll/internal/host/textfile"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// Path is a JSON path, as in $.nodes[2].args["0:1"].
type Path string

// Root is the path of the whole text.
const Root Path = "$"

// Key returns the path of an object's member.
func (p Path) Key(key string) Path {
	if key != "" && key[0] > '9' && !strings.ContainsFunc(key, isSpecial) {
		return p + "." + Path(key)
	}
	return p + "[" + Path(strconv.Quote(key)) + "]"
}

// Index returns the path of an array's element.
func (p Path) Index(i int) Path { return p + "[" + Path(strconv.Itoa(i)) + "]" }

// Error is a fault at a path.
type Error struct {
	Path Path
	Err  error
}

func (e *Error) Error() string { return string(e.Path) + ": " + e.Err.Error() }

func errorf(at Path, format string, args ...any) *Error {
	return &Error{at, fmt.Errorf(format, args...)}
}

// Decode fills the struct at target, if the text has a "version" from 1 to
// newest. A field with the tag scalars:"text" takes numbers and booleans as strings, and
// a map with the tag json_since:"N" takes any value as its text from version N. One with since:"N" needs that version.
func Decode(text []byte, newest int, target any) *Error {
	text, err := CheckSyntax(text)
	if err != nil {
		return err
	}
	var members map[string]json.RawMessage
	_ = json.Unmarshal(text, &members) // which leaves it nil for anything but an object
	if members == nil {
		return errorf(Root, "it must be an object")
	}
	// The version comes first, since a later one may have fields that are unknown here.
	version, _ := strconv.Atoi(string(members["version"]))
	if err := CheckVersion(version, newest); err != nil {
		return err
	}
	d := decoder{json.NewDecoder(bytes.NewReader(text)), version}
	d.UseNumber()
	return d.value(Root, reflect.ValueOf(target).Elem(), onlyString)
}

// CheckSyntax returns one JSON value as UTF-8, without a byte-order mark.
func CheckSyntax(text []byte) ([]byte, *Error) {
	text = textfile.Decode(text)
	switch err := textfile.CheckPresent(text); {
	case err != nil:
		return nil, &Error{Root, err}
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errorf(Root, "the input is empty")
	case !utf8.Valid(text):
		return nil, errorf(Root, "the text is not UTF-8")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		before := text[:max(0, syntax.Offset-1)]
		return nil, errorf(Root, "line %d, column %d: %w", 1+bytes.Count(before, []byte{'\n'}), len(before)-bytes.LastIndexByte(before, '\n'), syntax)
	}
	return text, nil
}

// CheckVersion accepts a version from 1 to newest.
func CheckVersion(version, newest int) *Error {
	switch at := Root.Key("version"); {
	case version < 1:
		return errorf(at, `the format's version is needed, as in "version": %d`, newest)
	case version > newest:
		return errorf(at, "version %d is newer than this spirv2ll, which reads up to %d", version, newest)
	}
	return nil
}

type decoder struct {
	*json.Decoder
	version int
}

// leniency is what a string may be written as.
type leniency uint8

const (
	onlyString leniency = iota
	anyScalar
	anyValue
)

// next cannot fail, since the syntax has been checked.
func (d decoder) next() json.Token {
	token, _ := d.Token()
	return token
}

func (d decoder) value(at Path, v reflect.Value, as leniency) *Error {
	if as == anyValue && v.Kind() == reflect.String {
		v.SetString(d.verbatim())
		return nil
	}
	token := d.next()
	text, isString := token.(string)
	number, isNumber := token.(json.Number)
	truth, isBool := token.(bool)
	switch kind := v.Kind(); {
	case (kind == reflect.Struct || kind == reflect.Map) && token == json.Delim('{'):
		return d.object(at, v, as)
	case v.Type() == reflect.TypeFor[[]byte]():
		data, err := base64.StdEncoding.DecodeString(text)
		if !isString || err != nil {
			return errorf(at, "it must be a string in base64")
		}
		v.SetBytes(data)
	case kind == reflect.Slice && token == json.Delim('['):
		for i := 0; d.More(); i++ {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			if element := v.Index(i); element.Kind() == reflect.Slice { // or an empty one would be written back as null
				element.Set(reflect.MakeSlice(element.Type(), 0, 0))
			}
			if err := d.value(at.Index(i), v.Index(i), as); err != nil {
				return err
			}
		}
		d.next()
	case kind == reflect.String && (isString || as == anyScalar && (isNumber || isBool)):
		v.SetString(fmt.Sprint(token))
	case kind == reflect.Bool && isBool:
		v.SetBool(truth)
	case !isNumber || !setNumber(v, number):
		return errorf(at, "it must be %s", expected(v))
	}
	return nil
}

// verbatim returns a string's value, or the text of anything else.
func (d decoder) verbatim() (text string) {
	var raw json.RawMessage
	_ = d.Decode(&raw) // the syntax has been checked
	if raw[0] != '"' || json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

func setNumber(v reflect.Value, number json.Number) bool {
	whole, notWhole := number.Int64()
	switch x, err := number.Float64(); {
	case v.CanFloat() && err == nil:
		v.SetFloat(x)
	case v.CanInt() && notWhole == nil && !v.OverflowInt(whole):
		v.SetInt(whole)
	case v.CanUint() && notWhole == nil && whole >= 0 && !v.OverflowUint(uint64(whole)):
		v.SetUint(uint64(whole))
	default:
		return false
	}
	return true
}

func expected(v reflect.Value) string {
	if v.CanUint() {
		return fmt.Sprintf("a whole number from 0 to %d", ^uint64(0)>>(64-v.Type().Bits()))
	}
	return map[reflect.Kind]string{
		reflect.Struct: "an object", reflect.Map: "an object", reflect.Slice: "an array", reflect.String: "a string",
		reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Float64: "a number",
	}[v.Kind()]
}

func (d decoder) object(at Path, v reflect.Value, as leniency) *Error {
	for seen := map[string]bool{}; d.More(); {
		key, _ := d.next().(string)
		if seen[key] {
			return errorf(at.Key(key), "it is given twice")
		}
		seen[key] = true
		if err := d.member(at.Key(key), v, key, as); err != nil {
			return err
		}
	}
	d.next()
	return nil
}

func (d decoder) member(at Path, v reflect.Value, key string, as leniency) *Error {
	if v.Kind() == reflect.Map {
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		element := reflect.New(v.Type().Elem()).Elem()
		err := d.value(at, element, as)
		v.SetMapIndex(reflect.ValueOf(key), element)
		return err
	}
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(v.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	field, known := fields[key]
	if !known {
		return errorf(at, "there is no such field%s", suggest.Hint(key, slices.Sorted(maps.Keys(fields))))
	}
	if since, _ := strconv.Atoi(field.Tag.Get("since")); d.version < since {
		return errorf(at, `it needs "version": %d`, since)
	}
	as = onlyString
	if since, err := strconv.Atoi(field.Tag.Get("json_since")); err == nil && d.version >= since {
		as = anyValue
	} else if field.Tag.Get("scalars") == "text" {
		as = anyScalar
	}
	return d.value(at, v.FieldByIndex(field.Index), as)
}

func isSpecial(c rune) bool {
	return c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z')
}
