package spirv

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func wordBytes(order binary.AppendByteOrder, words ...uint32) (data []byte) {
	for _, word := range words {
		data = order.AppendUint32(data, word)
	}
	return data
}

func TestDecodeEitherByteOrder(t *testing.T) {
	words := []uint32{magic, 0x10300, 7, 9, 0, 2<<16 | 17, 1, 5<<16 | 128, 2, 3, 4, 5}
	want := []Instruction{
		{Op: OpCapability, Offset: 5, Operands: []uint32{1}},
		{Op: OpIAdd, Type: 2, Result: 3, Offset: 7, Operands: []uint32{4, 5}},
	}
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		m, err := Decode(wordBytes(order, words...))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, m.Instructions); diff != "" {
			t.Error(order, diff)
		}
		if !bytes.Equal(m.Encode(), wordBytes(binary.LittleEndian, words...)) {
			t.Error(order, "Encode does not give the words back")
		}
	}
}

func TestDecodeErrors(t *testing.T) {
	withHeader := func(words ...uint32) []byte {
		return wordBytes(binary.LittleEndian, append([]uint32{magic, 0x10000, 0, 9, 0}, words...)...)
	}
	for want, data := range map[string][]byte{
		"magic number":                  []byte("hello"),
		"ends inside the header":        withHeader()[:12],
		"not a whole number of words":   withHeader()[:19],
		"word count of 0 is too small":  withHeader(0),
		"word count of 2 is too small":  withHeader(2<<16|uint32(OpIAdd), 1),
		"but the input ends after 2":    withHeader(5<<16|uint32(OpIAdd), 1),
		"unsupported: unknown opcode 9": withHeader(1<<16 | 9),
	} {
		_, err := Decode(data)
		wantError(t, err, want)
	}
}

func TestStringsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := strings.ReplaceAll(rapid.String().Draw(t, "s"), "\x00", "")
		words := append(appendString(nil, s), 0x41414141)
		if got, used := DecodeString(words); got != s || used != len(s)/4+1 || stringWords(words) != used {
			t.Fatalf("got %q in %d words", got, used)
		}
	})
}

func TestOperandsFollowTheGrammar(t *testing.T) {
	const context = `%cl = OpExtInstImport "OpenCL.std" %u64 = OpTypeInt 64 0 %wide = OpUndef %u64 `
	for text, want := range map[string]string{
		`OpDecorate %1 LinkageAttributes "four" Import`:    "IdRef:1 Decoration:1 LiteralString:2 LinkageType:1",
		`OpStore %1 %2 MakePointerAvailable|Aligned 4 %3`:  "IdRef:1 IdRef:1 MemoryAccess:1 LiteralInteger:1 IdScope:1",
		`OpSwitch %wide %1 5 %2`:                           "IdRef:1 IdRef:1 LiteralInteger:2 IdRef:1",
		`%3 = OpExtInst %u64 %cl vloadn %1 %2 4`:           "IdRef:1 LiteralExtInstInteger:1 IdRef:1 IdRef:1 LiteralInteger:1",
		`%3 = OpSpecConstantOp %u64 CompositeExtract %1 2`: "LiteralSpecConstantOpInteger:1 IdRef:1 LiteralInteger:1",
		`%3 = OpConstant %u64 1`:                           "LiteralContextDependentNumber:2",
	} {
		m := assembled(t, context+text)
		var got []string
		for _, operand := range m.Operands(&m.Instructions[3]) {
			got = append(got, fmt.Sprintf("%v:%d", operand.Kind, len(operand.Words)))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", text, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	got := fmt.Sprint(OpSDotKHR, Op(9), Dim2D, MemoryAccessVolatile|MemoryAccessAligned, MemoryAccess(0), Scope(99), GLSLFAbs, OpenCLVloadHalfn)
	if want := "OpSDot Op(9) 2D Volatile|Aligned None 99 FAbs vload_halfn"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if OpIAdd.Class() != "Arithmetic" || !slices.IsSorted(Ops()) {
		t.Error("the opcode table is wrong")
	}
}

func TestInstructionStaysSmall(t *testing.T) {
	if size := unsafe.Sizeof(Instruction{}); size > 40 {
		t.Errorf("an Instruction has %d bytes", size)
	}
}

// largeShader has so many selections in a row, each with some arithmetic.
func largeShader(selections int) string {
	var body strings.Builder
	for i := range selections {
		body.WriteString(strings.ReplaceAll(`%a# = OpLoad %u32 %cell  %b# = OpIMul %u32 %a# %three  %c# = OpULessThan %bool %b# %u
OpSelectionMerge %merge# None  OpBranchConditional %c# %then# %merge#
%then# = OpLabel  OpStore %cell %b#  OpBranch %merge#  %merge# = OpLabel
`, "#", fmt.Sprint(i)))
	}
	return shader("", body.String())
}

func BenchmarkRead(b *testing.B) {
	for _, selections := range []int{2000, 20000} {
		m := assembled(b, largeShader(selections))
		data := m.Encode()
		measure := func(name string, step func() error) {
			b.Run(fmt.Sprintf("%s/%dkB", name, len(data)/1000), func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					if err := step(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		measure("decode", func() error { _, err := Decode(data); return err })
		measure("check", m.Check)
	}
}
