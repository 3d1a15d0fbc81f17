package spirv

import (
	"bytes"
	"encoding/binary"
	"testing"

	"pgregory.net/rapid"
)

type failer interface {
	Fatalf(format string, args ...any)
}

// exercise runs everything on a module of any quality. Nothing may panic, and a sound module must stay sound.
func exercise(t failer, m *Module) {
	if m.Bound > 1<<12 && m.Bound <= maxBound {
		return // Sound, but slow to try many of.
	}
	_, _ = m.Disassemble(DisassembleOptions{})
	if m.Check() != nil {
		return
	}
	text, err := m.Disassemble(DisassembleOptions{RawIDs: true})
	if err != nil {
		t.Fatalf("a sound module has no listing: %v", err)
	}
	again, err := Assemble(text)
	if err != nil || again.Check() != nil {
		t.Fatalf("the listing does not assemble to a sound module: %v\n%s", err, text)
	}
	stillSound := func(step string, derived *Module, err error) {
		if err == nil && derived.Check() != nil {
			t.Fatalf("after %s: %v\n%s", step, derived.Check(), text)
		}
	}
	for _, keepOpen := range []bool{false, true} {
		derived, err := m.Specialize(nil, keepOpen)
		stillSound("Specialize", derived, err)
	}
	for _, entry := range m.entryPoints() {
		derived, err := m.Extract(qualifiedName(entry))
		stillSound("Extract", derived, err)
	}
	derived, err := LinkOptions{KeepUnresolved: true}.Link(m)
	stillSound("Link", derived, err)
	_, _ = Link(m, again)
	_, _ = m.Reflect(ReflectOptions{})
}

func FuzzDecode(f *testing.F) {
	for _, name := range fixtures {
		f.Add(assembled(f, fixture(f, name)).Encode())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Decode(data)
		if err != nil {
			return
		}
		if binary.LittleEndian.Uint32(data) == magic && !bytes.Equal(m.Encode()[4*headerWords:], data[4*headerWords:]) {
			t.Fatal("Encode does not give the instructions back")
		}
		exercise(t, m)
	})
}

func FuzzParse(f *testing.F) {
	for _, name := range fixtures {
		f.Add([]byte(fixture(f, name)))
	}
	f.Add([]byte(shader("%c = OpSpecConstantOp %mat CompositeInsert %f %m 1 2 %h = OpConstant %f16 -0x1.8p+3", "%x = OpExtInst %f32 %cl fmax %f %f")))
	f.Add([]byte("// 1\nconst uint32_t a[] = {0x07230203,0x00010000,0,1,0,0x00020011,1};"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := Parse(data); err == nil {
			exercise(t, m)
		}
	})
}

// Changing one id or opcode of a sound module gets much further than changing bytes does.
func TestMutatedModules(t *testing.T) {
	ops := Ops()
	for _, name := range fixtures {
		original := checked(t, fixture(t, name))
		data := original.Encode()
		rapid.Check(t, func(t *rapid.T) {
			for range 20 {
				m, _ := Decode(data)
				in := &m.Instructions[rapid.IntRange(0, len(m.Instructions)-1).Draw(t, "instruction")]
				id := rapid.Uint32Range(0, m.Bound).Draw(t, "id")
				switch word := rapid.IntRange(-2, len(in.Operands)-1).Draw(t, "word"); word {
				case -2:
					in.Op = rapid.SampledFrom(ops).Draw(t, "op")
				case -1:
					in.Type = ID(id)
				default:
					in.Operands[word] = id
				}
				if m, err := Decode(m.Encode()); err == nil {
					exercise(t, m)
				}
			}
		})
	}
}
