package spirv

// This file tells the forms of input apart.

import (
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/textfile"
)

// Parse reads a module in any of the forms that people save one in, told apart by content: a binary of either byte
// order, assembly text, a hex dump, or a C array. Text may be UTF-8 or UTF-16, with any line ends.
func Parse(data []byte) (*Module, error) {
	if err := checkInputSize(data); err != nil {
		return nil, err
	}
	if hasMagic(data) {
		return Decode(data)
	}
	text := string(textfile.Decode(data))
	if what := identify(string(data[:min(len(data), 8)]), text); what != "" {
		return nil, errorf(Malformed, "the input is %s", what)
	}
	if s := newScanner(text); s.next.text != "" && s.atInstruction() && !strings.HasPrefix(s.next.text, "//") {
		return Assemble(data)
	}
	if binary, isDump, err := parseDump(text); err != nil {
		return nil, err
	} else if isDump {
		return Decode(binary)
	}
	return nil, errorf(Malformed, "the input is %s", describeUnknown(text))
}

// identify says what a file that is often mistaken for SPIR-V is, or returns "".
func identify(head, text string) string {
	starts := func(prefix string) bool { return strings.HasPrefix(head, prefix) }
	switch {
	case strings.TrimSpace(text) == "":
		return "empty"
	case starts("BC\xC0\xDE") || starts("\xDE\xC0\x17\x0B"):
		return "LLVM bitcode, not SPIR-V"
	case starts("DXBC") || starts("DXIL"):
		return "a DirectX shader (DXIL or DXBC), not SPIR-V: compile it with dxc -spirv"
	case starts("\x7FELF"):
		return "an ELF file, not SPIR-V"
	case starts("\x1F\x8B") || starts("PK\x03\x04") || starts("\x28\xB5\x2F\xFD") || starts("\xFD7zXZ"):
		return "compressed: unpack it first"
	case strings.HasPrefix(text, "__CLANG_OFFLOAD_BUNDLE__") || starts("CCOB"):
		return "a clang offload bundle: compile with --no-gpu-bundle-output"
	case strings.HasPrefix(text, "version https://git-lfs"):
		return "a Git LFS pointer, not the file itself: run git lfs pull"
	case hasMagic([]byte(text[:min(len(text), 4)])):
		return "SPIR-V that was damaged by being saved as text, as PowerShell's > does"
	case strings.HasPrefix(text, "; ModuleID"):
		return "LLVM IR, not SPIR-V"
	}
	return ""
}

func describeUnknown(text string) string {
	first := newScanner(text).next
	switch {
	case strings.ContainsRune(text, 0):
		return "not SPIR-V: it does not start with the magic number 0x07230203"
	case first.text == "":
		return "only comments"
	case strings.HasPrefix(text, "#!amber"):
		return "an Amber script, not SPIR-V"
	case strings.Contains(text, "#version"):
		return "GLSL source, not SPIR-V: compile it with glslang -V"
	}
	return "neither a SPIR-V binary, nor assembly text, nor a hex dump: it starts with " + first.shown()
}
