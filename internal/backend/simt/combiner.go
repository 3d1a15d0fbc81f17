package simt

import (
	"math"
	"math/big"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Combination is a reduction or a scan.
type Combination struct {
	Combiner
	Span    Span
	Cluster int // how many lanes combine, or 0 for all
}

// Span says which lanes' values a lane's result combines.
type Span uint8

// The spans.
const (
	AllLanes Span = iota
	UpToOwn
	BeforeOwn
)

// Combiner is an associative operation: an instruction, or else an intrinsic.
type Combiner struct {
	Op        ir.Op
	Intrinsic ir.Intrinsic
}

// Apply combines two values.
func (c Combiner) Apply(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if c.Op != ir.OpInvalid {
		return b.Binary(c.Op, x, y)
	}
	return b.Intrinsic(c.Intrinsic, x, y)
}

// Identity returns the value that changes nothing.
func (c Combiner) Identity(m *ir.Module, t *ir.Type) *ir.Value {
	top := new(big.Int).Lsh(big.NewInt(1), uint(t.Scalar().Bits-1))
	switch c {
	case Combiner{Op: ir.OpMul}:
		return m.Int(t, 1)
	case Combiner{Op: ir.OpFMul}:
		return m.Float(t, 1)
	case Combiner{Op: ir.OpAnd}, Combiner{Intrinsic: ir.UMin}:
		return m.Int(t, -1)
	case Combiner{Intrinsic: ir.SMin}:
		return m.BigInt(t, top.Not(top))
	case Combiner{Intrinsic: ir.SMax}:
		return m.BigInt(t, top)
	case Combiner{Intrinsic: ir.MinNum}:
		return m.Float(t, math.Inf(1))
	case Combiner{Intrinsic: ir.MaxNum}:
		return m.Float(t, math.Inf(-1))
	}
	return m.Zero(t)
}

// UpdateCombiners says how the operands of several atomic updates add up to one.
var UpdateCombiners = map[ir.RMW]Combiner{
	ir.RMWAdd: {Op: ir.OpAdd}, ir.RMWSub: {Op: ir.OpAdd}, ir.RMWAnd: {Op: ir.OpAnd}, ir.RMWOr: {Op: ir.OpOr}, ir.RMWXor: {Op: ir.OpXor},
	ir.RMWSMin: {Intrinsic: ir.SMin}, ir.RMWSMax: {Intrinsic: ir.SMax}, ir.RMWUMin: {Intrinsic: ir.UMin}, ir.RMWUMax: {Intrinsic: ir.UMax},
	ir.RMWFAdd: {Op: ir.OpFAdd}, ir.RMWFMin: {Intrinsic: ir.MinNum}, ir.RMWFMax: {Intrinsic: ir.MaxNum},
}

// Update returns what an atomic operation leaves in memory.
func Update(b *ir.Builder, how ir.RMW, old, operand *ir.Value) *ir.Value {
	switch how {
	case ir.RMWXchg:
		return operand
	case ir.RMWSub:
		return b.Sub(old, operand)
	}
	return UpdateCombiners[how].Apply(b, old, operand)
}
