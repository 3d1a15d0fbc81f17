package runarg

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Set is the memory of one run.
type Set struct {
	Params   []compute.Param
	ReadFile func(path string) ([]byte, error)
	// Reflect describes the entry point, or returns nil. It is called only for typed sources and for outputs.
	Reflect func() *spirv.EntryPoint

	items []*item
	// hasDeepPicture says that a picture of 16 bits was read, whose depth floats then keep.
	hasDeepPicture bool
}

// item is a source and the place that it was given for.
type item struct {
	place
	source *source
}

// place is SET:BINDING, an argument's position or a name, then perhaps [ELEMENT].
type place struct {
	key     string
	element int // or -1
	bind    func(compute.Resource) compute.Binding
	param   int // the index of its parameter, or -1
}

func (s *Set) parsePlace(text string) (p place, err error) {
	p.key, p.element = text, -1
	if key, index, ok := strings.Cut(text, "["); ok {
		index, ok = strings.CutSuffix(index, "]")
		p.element, err = strconv.Atoi(index)
		if err != nil || !ok || p.element < 0 {
			return p, syntax("write an element as in 0:1[2], not %q", text)
		}
		p.key = key
	}
	setText, bindingText, hasColon := strings.Cut(p.key, ":")
	first, firstErr := strconv.ParseUint(setText, 10, 31)
	second, secondErr := strconv.ParseUint(bindingText, 10, 32)
	switch name := p.key; {
	case firstErr == nil && secondErr == nil:
		p.bind = func(r compute.Resource) compute.Binding { return compute.At(uint32(first), uint32(second), r) }
	case firstErr == nil && !hasColon:
		p.bind = func(r compute.Resource) compute.Binding { return compute.Arg(int(first), r) }
	case name == "" || firstErr == nil:
		return p, syntax("%q is not SET:BINDING, an argument's number or a name", text)
	default:
		p.bind = func(r compute.Resource) compute.Binding { return compute.Named(name, r) }
	}
	p.param = slices.IndexFunc(s.Params, p.bind(compute.Resource{}).Matches)
	return p, nil
}

func (p place) same(other place) bool {
	return p.element == other.element && (p.key == other.key || p.param >= 0 && p.param == other.param)
}

func (s *Set) add(p place, text string) error {
	if slices.ContainsFunc(s.items, func(it *item) bool { return it.same(p) }) {
		return syntax("%s is given twice", p.key)
	}
	source, err := s.load(p, text)
	if err == nil {
		s.items = append(s.items, &item{p, source})
	}
	return err
}

// Bind adds PLACE=SOURCE.
func (s *Set) Bind(text string) error {
	key, source, ok := strings.Cut(text, "=")
	if !ok {
		return syntax("write SET:BINDING=SOURCE or NAME=SOURCE")
	}
	p, err := s.parsePlace(key)
	if err != nil {
		return err
	}
	return s.add(p, source)
}

// Buffer adds NAME=SOURCE, which the kernel reaches only by its address.
func (s *Set) Buffer(text string) error {
	name, source, ok := strings.Cut(text, "=")
	if !ok || name == "" {
		return syntax("write NAME=SOURCE")
	}
	return s.add(place{key: name, element: -1, bind: compute.Indirect, param: -1}, source)
}

const pushKey = "push constants"

// Push adds the push constants.
func (s *Set) Push(source string) error {
	param := slices.IndexFunc(s.Params, func(p compute.Param) bool { return p.Kind == compute.KindPushConstants })
	return s.add(place{key: pushKey, element: -1, bind: compute.Push, param: param}, source)
}

// find returns what was given for a place.
func (s *Set) find(text string) (*item, error) {
	p, err := s.parsePlace(text)
	if err != nil {
		return nil, err
	}
	var known []string
	for _, it := range s.items {
		if it.same(p) {
			if it.source.Data == nil {
				return nil, syntax("%s has no memory outside the kernel", text)
			}
			return it, nil
		}
		known = append(known, it.key)
		if it.param >= 0 {
			known = append(known, s.Params[it.param].Name, s.Params[it.param].Block)
		}
	}
	return nil, syntax("nothing is bound to %s%s", text, suggest.Hint(text, known))
}

// Bindings returns all that was added.
func (s *Set) Bindings() ([]compute.Binding, error) {
	var bindings []compute.Binding
	for _, it := range s.items {
		if it.element > 0 {
			previous := it.place
			previous.element--
			if s.at(previous) == nil {
				return nil, syntax("%s[%d] is not given", it.key, previous.element)
			}
			continue
		}
		r := it.source.resource()
		if it.element == 0 {
			var elements []compute.Resource
			for p := it.place; s.at(p) != nil; p.element++ {
				elements = append(elements, s.at(p).source.resource())
			}
			r = compute.Array(elements...)
		}
		bindings = append(bindings, it.bind(r))
	}
	return bindings, nil
}

func (s *Set) at(p place) *item {
	if i := slices.IndexFunc(s.items, func(it *item) bool { return it.same(p) }); i >= 0 {
		return s.items[i]
	}
	return nil
}

// Restore gives all memory its first contents again.
func (s *Set) Restore() {
	for _, it := range s.items {
		it.source.restore()
	}
}
