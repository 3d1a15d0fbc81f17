package openclc

import (
	"strings"
	"sync"
)

// An overload is one meaning of a builtin's name.
type overload struct {
	// signature has the letter of a kind for each parameter.
	signature string
	// build appends the instructions. It returns the zero value if there is no result.
	build func(c *call) value
}

// library has the overloads of each builtin.
type library map[string][]overload

// define adds an overload for each of the signatures, which spaces separate.
func (l library) define(name, signatures string, build func(c *call) value) {
	for signature := range strings.SplitSeq(signatures, " ") {
		l[name] = append(l[name], overload{signature, build})
	}
}

var builtins = sync.OnceValue(func() library {
	l := library{}
	l.defineWorkItems()
	l.defineMath()
	l.defineIntegers()
	l.defineRelations()
	l.defineConversions()
	l.defineVectorAccesses()
	l.defineCopies()
	l.defineAddressSpaces()
	l.defineBarriers()
	l.defineAtomics()
	l.defineGroups()
	l.defineImages()
	return l
})

// builtin is the overload that a symbol names.
type builtin struct {
	overload
	params []cType
}

func find(symbol string) (builtin, bool) {
	name, params, ok := demangle(symbol)
	if !ok { // clang calls the conversions of generic pointers by plain names
		name, params = symbol, []cType{{kind: kindPointer, pointee: &cVoid}}
	}
	name = strings.TrimPrefix(name, hidden)
	if ok == strings.HasPrefix(name, "__to_") {
		return builtin{}, false
	}
	for _, o := range builtins()[name] {
		if o.takes(params) {
			return builtin{o, params}, true
		}
	}
	return builtin{}, false
}

func (o overload) takes(params []cType) bool {
	if len(params) != len(o.signature) {
		return false
	}
	for i, t := range params {
		isNumber := t.kind == kindInt || t.kind == kindFloat
		if letter := o.signature[i]; kind(letter) != t.kind && (letter != 'n' || !isNumber) {
			return false
		}
	}
	return true
}
