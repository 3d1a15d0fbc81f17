package openclc

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// hidden starts the name of a function that a producer is not to recognise.
const hidden = "openclc_"

var functionHead = regexp.MustCompile(`^(declare|define) [^@]*@(\w+)\(`)

// Hide renames the builtins that LLVM IR declares, so that a producer of SPIR-V
// leaves them as imports for [Resolve]. Producers translate many of them wrongly,
// and each version others. It renames the program's own overloads too, which a
// producer would take for the builtins of the same name; [Repair] restores those.
func Hide(ir string) string {
	renamed := map[string]string{}
	for line := range strings.Lines(ir) {
		match := functionHead.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		symbol := match[2]
		_, isBuiltin := find(symbol)
		_, _, isOverload := splitSymbol(symbol)
		if isBuiltin || isOverload && match[1] == "define" {
			renamed["@"+symbol] = "@" + hide(symbol)
		}
	}
	var out strings.Builder
	for ir != "" {
		var token string
		token, ir = cutToken(ir)
		out.WriteString(cmp.Or(renamed[token], token))
	}
	return out.String()
}

// cutToken takes a symbol, a string, or the text before the next of those. So nothing inside a string is taken for a symbol.
func cutToken(ir string) (token, rest string) {
	end := -1
	switch ir[0] {
	case '@':
		end = strings.IndexFunc(ir[1:], func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.$", r)
		})
	case '"':
		if closing := strings.IndexByte(ir[1:], '"'); closing >= 0 {
			end = closing + 1
		}
	default:
		end = strings.IndexAny(ir[1:], `@"`)
	}
	if end < 0 {
		return ir, ""
	}
	return ir[:1+end], ir[1+end:]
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
