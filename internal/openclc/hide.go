package openclc

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// hidden starts the name of a function that a producer is not to recognise.
const hidden = "openclc_"

var (
	functionHead = regexp.MustCompile(`(?m)^(declare|define) [^@\n]*@(\w+)\(`)
	// A string is matched too, so that nothing inside one is taken for a symbol.
	symbolOrString = regexp.MustCompile(`"[^"]*"|@[\w.$]+`)
)

// Hide renames the builtins that LLVM IR declares, so that a producer of SPIR-V
// leaves them as imports for [Resolve]. Producers translate many of them wrongly,
// and each version others. It renames the program's own overloads too, which a
// producer would take for the builtins of the same name; [Repair] restores those.
func Hide(ir string) string {
	renamed := map[string]string{}
	for _, match := range functionHead.FindAllStringSubmatch(ir, -1) {
		symbol := match[2]
		_, isBuiltin := find(symbol)
		_, _, isOverload := splitSymbol(symbol)
		if isBuiltin || isOverload && match[1] == "define" {
			renamed["@"+symbol] = "@" + hide(symbol)
		}
	}
	return symbolOrString.ReplaceAllStringFunc(ir, func(token string) string {
		if symbol, found := renamed[token]; found {
			return symbol
		}
		return token
	})
}

// splitSymbol returns the name in a mangled symbol, and what follows it.
func splitSymbol(symbol string) (name, params string, isMangled bool) {
	d := demangler{rest: symbol}
	if d.take("_Z") {
		name = d.name()
	}
	return name, d.rest, name != ""
}

func joinSymbol(name, params string) string { return "_Z" + strconv.Itoa(len(name)) + name + params }

// hide keeps a symbol well mangled, since producers read from it what its pointers point to.
func hide(symbol string) string {
	name, params, isMangled := splitSymbol(symbol)
	if !isMangled {
		return hidden + symbol
	}
	return joinSymbol(hidden+name, params)
}

// reveal undoes hide in the string that starts at one of an instruction's operands.
func reveal(in *spirv.Instruction, operand int) {
	symbol, words := spirv.DecodeString(in.Operands[operand:])
	name, params, _ := splitSymbol(symbol)
	if name, isHidden := strings.CutPrefix(name, hidden); isHidden {
		in.Operands = slices.Concat(in.Operands[:operand], stringWords(joinSymbol(name, params)), in.Operands[operand+words:])
	}
}
