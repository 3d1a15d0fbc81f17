package analysis_test

import (
	"math/rand/v2"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// numbered returns a random constant whose words count up, and which has no padding.
func numbered(m *ir.Module, r *rand.Rand, depth int) *ir.Value {
	var randomType func(depth int) *ir.Type
	randomType = func(depth int) *ir.Type {
		switch {
		case depth == 0:
			return ir.I32
		case r.IntN(2) == 0:
			return m.Array(randomType(depth-1), 1+r.IntN(4))
		}
		return m.Struct(false, randomType(r.IntN(depth)), randomType(depth-1), ir.I32)
	}
	words := int64(0)
	var fill func(t *ir.Type) *ir.Value
	fill = func(t *ir.Type) *ir.Value {
		if t == ir.I32 {
			words++
			return m.Int(t, words)
		}
		members := make([]*ir.Value, t.Count())
		for i := range members {
			members[i] = fill(t.Member(i))
		}
		return m.Aggregate(t, members)
	}
	return fill(randomType(depth))
}

func TestAnAddressFindsTheWordThatItsIndicesDo(t *testing.T) {
	for seed := range uint64(functions) {
		m, r := ir.NewModule(), rand.New(rand.NewPCG(seed, 1))
		f := m.NewFunc("f", ir.Void, ir.Ptr, ir.I64)
		b := ir.NewBuilder(f)
		b.Block = f.NewBlock("entry")
		whole := numbered(m, r, 4)
		part, pointer, indices := whole, f.Params[0], map[*ir.Value]int64{}
		for part.Type != ir.I32 {
			elem, path := part.Type, []*ir.Value{b.Zero(ir.I32)}
			for steps := 1 + r.IntN(2); steps > 0 && part.Type != ir.I32; steps-- {
				n := r.IntN(part.Type.Count())
				index := b.Int(ir.I32, int64(n))
				if part.Type.Kind == ir.KindArray && r.IntN(2) == 0 {
					index = b.Add(f.Params[1], b.Int(ir.I64, int64(n+1)))
					indices[index] = int64(n)
				}
				path, part = append(path, index), m.Member(part, n)
			}
			pointer = b.GEP(elem, pointer, path...)
		}
		address := analysis.Decompose(m, pointer)
		offset := address.Offset
		for _, term := range address.Terms {
			offset += indices[term.Index] * term.Stride
		}
		if address.Root != f.Params[0] || offset != 4*(part.Signed()-1) || analysis.ConstantAt(m, whole, offset, ir.I32) != part {
			t.Fatalf("seed %d: word %d is not at %d", seed, part.Signed(), offset)
		}
	}
}
