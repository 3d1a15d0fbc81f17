package spirv

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// ErrorKind says whose fault an [Error] is.
type ErrorKind uint8

// The kinds of error.
const (
	// Malformed input breaks a rule of SPIR-V.
	Malformed ErrorKind = iota
	// Unsupported input may be valid, but uses something that is not implemented.
	Unsupported
	// OverLimit input is larger than a documented limit.
	OverLimit
)

// String returns the words that messages use for the kind.
func (k ErrorKind) String() string {
	switch k {
	case Malformed:
		return "malformed"
	case Unsupported:
		return "unsupported"
	case OverLimit:
		return "over a limit"
	}
	return fmt.Sprintf("ErrorKind(%d)", uint8(k))
}

// Error is a fault in a module, with its place.
type Error struct {
	Kind ErrorKind
	// Module names the one at fault among several that were linked, or is empty.
	Module string
	// Offset is the instruction's place in the binary, in words, or zero when no one instruction is at fault.
	Offset uint32
	// Line is the place in the assembly text, or zero when the module did not come from text.
	Line int
	// Instruction is like "OpLoad %12", or empty.
	Instruction string
	Cause       string
}

// Error returns a message like "word 123 (OpLoad %12): malformed: cause".
func (e *Error) Error() string {
	var places []string
	if e.Module != "" {
		places = append(places, e.Module)
	}
	if e.Line != 0 {
		places = append(places, fmt.Sprintf("line %d", e.Line))
	}
	if e.Offset != 0 {
		places = append(places, fmt.Sprintf("word %d", e.Offset))
	}
	place := strings.Join(places, ", ")
	switch {
	case place == "":
		place = e.Instruction
	case e.Instruction != "":
		place += " (" + e.Instruction + ")"
	}
	if place != "" {
		place += ": "
	}
	return place + e.Kind.String() + ": " + e.Cause
}

// Errorf returns an error that points at in, or at the whole module when in is nil.
func (m *Module) Errorf(kind ErrorKind, in *Instruction, format string, args ...any) *Error {
	e := errorf(kind, format, args...)
	if in == nil {
		return e
	}
	e.Offset, e.Instruction = in.Offset, in.label()
	byOffset := func(l textLine, offset uint32) int { return cmp.Compare(l.offset, offset) }
	if i, found := slices.BinarySearchFunc(m.lines, in.Offset, byOffset); found {
		e.Line = int(m.lines[i].line)
	}
	for _, s := range m.sources {
		if s.start < in.Offset {
			e.Module, e.Offset = s.name, in.Offset-s.start
		}
	}
	return e
}

func errorf(kind ErrorKind, format string, args ...any) *Error {
	return &Error{Kind: kind, Cause: fmt.Sprintf(format, args...)}
}
