package stage

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

func (s *Stage) of(v *ir.Value) value { return expr.Of(s.b, v) }

func (s *Stage) int(n int) value { return s.of(s.b.Int(ir.I32, int64(n))) }

func (s *Stage) float(x float32) value { return s.of(s.b.Float(ir.F32, float64(x))) }

func (s *Stage) bool(truth bool) value { return s.of(s.b.Bool(truth)) }

func (s *Stage) job() value { return s.of(s.frame.Job(s.b)) }

func member(record value, offset uintptr) value {
	return record.With(record.B.Offset(record.V, int64(offset)))
}

// field reads what does not change while the lanes take their turns.
func field(t *ir.Type, record value, offset uintptr) value {
	x := member(record, offset).Load(t)
	x.V.Flags = ir.Invariant | ir.Safe
	return x
}

// element is the address of one of an array of records, by an index that is not negative.
func element(array value, bytes uintptr, i value) value {
	return array.Index(array.B.Array(ir.I8, int(bytes)), i.Resize(ir.I64, false))
}

func resized(x value, t *ir.Type, signed bool) value {
	if t.IsFloat() {
		return x.FResize(t)
	}
	return x.Resize(t, signed)
}

// wordsOf gives the one or two i32 that a scalar takes between stages.
func wordsOf(x value, signed bool) []value {
	switch {
	case x.Width() == 64:
		return []value{x.Bits().Resize(ir.I32, false), x.Bits().Shr(32).Resize(ir.I32, false)}
	case x.Type().IsFloat():
		return []value{x.FResize(ir.F32).Bits()}
	}
	return []value{x.Resize(ir.I32, signed)}
}

// fromWords undoes wordsOf for component i of a vector.
func fromWords(t *ir.Type, i int, word func(n int) value) value {
	switch {
	case t.Bits == 64:
		return word(2*i).Resize(ir.I64, false).Or(word(2*i+1).Resize(ir.I64, false).Shl(32)).As(t)
	case t.IsFloat():
		return word(i).As(ir.F32).FResize(t)
	}
	return word(i).Resize(t, false)
}

// texelMemory is a texel's place. It is touched only where the guard holds, and never beyond its own bytes.
type texelMemory struct {
	address, guard value
	bytes          uint32
	isUnaligned    bool
}

func (m texelMemory) unit() (t *ir.Type, bytes uint32) {
	bytes = min(4, m.bytes&-m.bytes)
	return ir.Int(8 * int(bytes)), bytes
}

func (m texelMemory) guarded(access value) value {
	pass.AddGuard(access.B, access.V, m.guard.V)
	if m.isUnaligned {
		access.V.Align = 1
	}
	return access
}

func (m texelMemory) load() (words []value) {
	t, step := m.unit()
	for at := uint32(0); at < m.bytes; at += step {
		piece := m.guarded(member(m.address, uintptr(at)).Load(t)).Resize(ir.I32, false).Shl(int(at % 4 * 8))
		if at%4 == 0 {
			words = append(words, piece)
		} else {
			words[at/4] = words[at/4].Or(piece)
		}
	}
	return words
}

func (m texelMemory) store(words []value) {
	t, step := m.unit()
	for at := uint32(0); at < m.bytes; at += step {
		piece := words[at/4].Shr(int(at%4*8)).Resize(t, false)
		m.guarded(member(m.address, uintptr(at)).Store(piece))
	}
}
