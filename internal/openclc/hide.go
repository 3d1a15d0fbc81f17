package openclc

import (
	"regexp"
	"strconv"
	"strings"
)

// hidden starts the name of a builtin that a producer is not to recognise.
const hidden = "openclc_"

var (
	declaration = regexp.MustCompile(`(?m)^declare [^@\n]*@(\w+)\(`)
	// A string is matched too, so that nothing inside one is taken for a symbol.
	symbolOrString = regexp.MustCompile(`"[^"]*"|@[\w.$]+`)
)

// Hide renames the builtins that LLVM IR declares, so that a producer of SPIR-V
// leaves them as imports for [Resolve]. Producers translate many of them wrongly,
// and each version others.
func Hide(ir string) string {
	renamed := map[string]string{}
	for _, match := range declaration.FindAllStringSubmatch(ir, -1) {
		if _, found := find(match[1]); found {
			renamed["@"+match[1]] = "@" + hide(match[1])
		}
	}
	return symbolOrString.ReplaceAllStringFunc(ir, func(token string) string {
		if symbol, found := renamed[token]; found {
			return symbol
		}
		return token
	})
}

// hide keeps a symbol well mangled, since producers read from it what its pointers point to.
func hide(symbol string) string {
	name, _, isMangled := demangle(symbol)
	if !isMangled {
		return hidden + symbol
	}
	_, params, _ := strings.Cut(symbol, name)
	return "_Z" + strconv.Itoa(len(hidden+name)) + hidden + name + params
}
