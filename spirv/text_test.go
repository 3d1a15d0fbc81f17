package spirv

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/x448/float16"
	"pgregory.net/rapid"
)

func TestAssembleKeepsNumericIDs(t *testing.T) {
	m := assembled(t, "; Version: 1.1\n%a = OpTypeBool %1 = OpTypeVoid\n%b = OpUndef %c ; comment\n%3 = OpString \"x;\\\"\ny\"")
	want := wordBytes(binary.LittleEndian, magic, 0x10100, 0, 6, 0,
		2<<16|20, 2, 2<<16|19, 1, 3<<16|1, 4, 5, 4<<16|7, 3, 0x0A223B78, 0x79)
	if got := m.Encode(); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestAssembleLiterals(t *testing.T) {
	for text, want := range map[string][]uint32{
		"%i16 -2": {0xFFFFFFFE}, "%i16 0x8000": {0xFFFF8000}, "%u8 255": {255}, "%u32 010": {8}, "%u32 !0x7": {7},
		"%u64 0x100000002": {2, 1}, "%f32 -0": {1 << 31}, "%f32 0.1": {0x3DCCCCCD}, "%f32 0x1p+128": {0x7F800000},
		"%f32 -0x1.8p+128": {0xFFC00000}, "%f32 0x1p-149": {1}, "%f64 1e0": {0, 0x3FF00000},
		"%f16 0.3": {0x34CC}, // Toward zero, as spirv-as rounds it.
		"%u96 -2":  {0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFF},
	} {
		m := assembled(t, shader("%u96 = OpTypeInt 96 0 %999 = OpConstant "+text, ""))
		if got := m.def(999).Operands; !slices.Equal(got, want) {
			t.Errorf("%s: got %#x, want %#x", text, got, want)
		}
	}
}

func TestAssembleErrors(t *testing.T) {
	for text, want := range map[string]string{
		"OpNop\nOpCapabilty Shader":                   `line 2: malformed: expected an instruction, and found "OpCapabilty"; did you mean "OpCapability"?`,
		"OpCapability Shadr":                          `did you mean "Shader"?`,
		"OpCapability\nOpNop":                         "line 1 (OpCapability): malformed: an operand (Capability) is missing",
		"OpReturn %1":                                 "one operand too many",
		"OpTypeVoid":                                  "needs a result",
		"%1 = OpReturn":                               "has no result",
		"OpBranch 12":                                 "expected an id",
		`OpExtension "open`:                           "expected a string",
		"%1 = OpConstant %2 3":                        "not an integer or floating-point type",
		"%2 = OpTypeInt 8 1 %1 = OpConstant %2 128":   "128 is out of range for i8",
		"%2 = OpTypeFloat 32 %1 = OpConstant %2 1e39": "out of range for f32",
		`%1 = OpExtInstImport "GLSL.std.450" %2 = OpExtInst %3 %1 Sqr %4`: `did you mean "Sqrt"?`,
		`OpExtension "` + strings.Repeat("x", 1<<18) + `"`:                "at most 65535 fit",
	} {
		_, err := Assemble([]byte(text))
		wantError(t, err, want)
	}
}

func TestListingsAssembleBack(t *testing.T) {
	for _, name := range fixtures {
		m := checked(t, fixture(t, name))
		raw, err := m.Disassemble(DisassembleOptions{RawIDs: true})
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(assembled(t, string(raw)).Encode(), m.Encode()) {
			t.Errorf("%s changes through its listing", name)
		}
		if again := checked(t, listing(t, m)); len(again.Encode()) != len(m.Encode()) {
			t.Errorf("%s changes through its listing with names", name)
		}
	}
}

func TestFriendlyNames(t *testing.T) {
	m := assembled(t, `OpName %5 "a b" OpName %6 "a.b" OpName %7 "8"
%1 = OpTypeInt 32 1 %2 = OpTypeVector %1 2 %3 = OpTypePointer Input %2 %4 = OpConstant %1 -3
%5 = OpUndef %1 %6 = OpUndef %1 %7 = OpUndef %1 %8 = OpUndef %1`)
	want := `
        %int = OpTypeInt 32 1
      %v2int = OpTypeVector %int 2
%_ptr_Input_v2int = OpTypePointer Input %v2int
     %int_n3 = OpConstant %int -3
        %a_b = OpUndef %int
      %a_b_0 = OpUndef %int
         %_8 = OpUndef %int
          %8 = OpUndef %int
`
	if got := listing(t, m); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s\nwant it to end with%s", got, want)
	}
}

func TestEveryFloatSurvivesText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, format := range []floatFormat{binary16, binary32, binary64, bfloat16, float8E4M3, float8E5M2} {
			s := scalar{op: OpTypeFloat, width: uint32(1 + format.exponentBits + format.fractionBits), format: format}
			bits := rapid.Uint64().Draw(t, "bits") & s.mask()
			for _, bits := range []uint64{bits, ^bits & s.mask(), bits | format.overflow(), bits ^ format.signBit()>>1} {
				words := s.appendWords(nil, bits)
				if got, err := s.appendLiteral(nil, s.literalText(words)); err != nil || !slices.Equal(got, words) {
					t.Fatalf("%v %#x is written %s and read as %#x, %v", s, words, s.literalText(words), got, err)
				}
			}
		}
	})
}

func TestRoundingAgreesWithOtherConversions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := math.Ldexp(rapid.Float64Range(-2, 2).Draw(t, "fraction"), rapid.IntRange(-160, 130).Draw(t, "exponent"))
		single := float32(value)
		if got := binary32.encode(value, math.RoundToEven); got != uint64(math.Float32bits(single)) || binary32.decode(got) != float64(single) {
			t.Fatalf("%g as f32 is %#x", value, got)
		}
		if got := binary16.encode(float64(single), math.RoundToEven); got != uint64(float16.Fromfloat32(single)) {
			t.Fatalf("%g as f16 is %#x", single, got)
		}
	})
}

func TestParseTakesFilesAsPeopleSaveThem(t *testing.T) {
	text := fixture(t, "kernel")
	want := assembled(t, text).Encode()
	utf16Text := func(order binary.AppendByteOrder, text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
	list := func(size int, item func(at int, chunk []byte) string) (out string) {
		for at := 0; at < len(want); at += size {
			out += item(at, want[at:min(at+size, len(want))])
		}
		return out
	}
	words := list(4, func(_ int, c []byte) string { return fmt.Sprintf("0x%08x,", binary.LittleEndian.Uint32(c)) })
	for name, form := range map[string]string{
		"binary":           string(want),
		"CRLF":             strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(text, "\n", "\r"),
		"BOM":              "\uFEFF" + text,
		"tabs, no newline": strings.TrimSpace(strings.ReplaceAll(text, "  ", "\t")),
		"UTF-16LE":         utf16Text(binary.LittleEndian, "\uFEFF"+text),
		"UTF-16BE":         utf16Text(binary.BigEndian, "\uFEFF"+text),
		"glslang -x":       "\t// 1116.6.0\n\t" + words + "\n",
		"glslang --vn":     "\t// 1116.6.0\n\t #pragma once\nconst uint32_t kernel[] = {\n\t" + words + "\n};\n",
		"UTF-16 C array":   utf16Text(binary.LittleEndian, "\uFEFF/* a, b */ {"+words+"}"),
		"decimal":          list(4, func(_ int, c []byte) string { return fmt.Sprintln(binary.LittleEndian.Uint32(c)) }),
		"xxd -i":           "unsigned char k[] = {" + list(1, func(_ int, c []byte) string { return fmt.Sprintf(" 0x%02x,", c[0]) }) + "};\nunsigned int k_len = 9;",
		"xxd -p":           hex.EncodeToString(want),
		"xxd":              list(4, func(at int, c []byte) string { return fmt.Sprintf("%08x: %x %x  ab{#\n", at, c[:2], c[2:]) }),
	} {
		if m, err := Parse([]byte(form)); err != nil || !bytes.Equal(m.Encode(), want) {
			t.Errorf("%s gives another module, or the error %v", name, err)
		}
	}
}

func TestParseSaysWhatAFileIs(t *testing.T) {
	for data, want := range map[string]string{
		"": "empty", " \r\n": "empty", "; nothing\n": "only comments", "BC\xC0\xDE\x35\x14": "LLVM bitcode", "DXBC\x00\x01": "DXIL",
		"version https://git-lfs.github.com/spec/v1\noid": "Git LFS pointer", "\x7FELF\x02": "ELF", "; ModuleID = 'a'\n%a = type {}": "LLVM IR",
		"#version 450\nvoid main() { int a = 1; }": "GLSL source", "\xFF\xFE\x03\x00\x02\x00\x23\x00\x07\x00": "saved as text",
		"\x01\x02\x03\x00": "magic number", "<html>": `starts with "<html>"`, "0x07230203, 0x10000, oops": `"oops" where a number should be`,
	} {
		_, err := Parse([]byte(data))
		wantError(t, err, want)
	}
}
