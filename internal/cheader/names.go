package cheader

import (
	"cmp"
	"slices"
	"strings"
)

// reserved has the keywords of C and C++, and the plain macros of their libraries.
const reserved = `alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return
	co_yield compl complex concept const const_cast consteval constexpr constinit continue decltype default delete do double
	dynamic_cast else enum errno explicit export extern false float for friend goto if inline int linux long mutable namespace
	new noexcept noreturn not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires
	restrict return short signed sizeof static static_assert static_cast stderr stdin stdout struct switch template this
	thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using virtual void volatile
	while xor xor_eq BIG_ENDIAN BUFSIZ BYTE_ORDER EOF FILE I INFINITY LITTLE_ENDIAN M_PI NAN NULL`

// namespace hands out identifiers, each once.
type namespace map[string]bool

// claim returns the identifier that is nearest to a name from a module.
func (n namespace) claim(name, fallback string) string {
	name = cmp.Or(Identifier(name), fallback)
	hasEnd := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	if slices.Contains(strings.Fields(reserved), name) || slices.ContainsFunc([]string{"_t", "_MAX", "_MIN"}, hasEnd) {
		name += "_"
	}
	for n[name] {
		name += "_"
	}
	n[name] = true
	return name
}

// Identifier makes any text a C identifier that starts with a letter, or else empty.
func Identifier(text string) string {
	name := strings.TrimLeft(strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' {
			return c
		}
		return '_'
	}, text), "_")
	if name != "" && name[0] <= '9' {
		return "n" + name
	}
	return name
}
