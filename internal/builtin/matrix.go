package builtin

import "github.com/spirv2ll/spirv2ll/internal/ir"

// MatrixOp is what a [Matrix] does.
type MatrixOp uint8

// The operations. A stride is an i64 of bytes.
const (
	MatrixLoad    MatrixOp = iota // (pointer, stride)
	MatrixStore                   // (pointer, stride, matrix)
	MatrixProduct                 // (left, right, addend)
)

// Matrix is an operation on a subgroup's cooperative matrices, for a target that does each whole. An operand is
// the vector that one invocation holds: its component i is element i*invocations+lane, in row-major order.
type Matrix struct {
	Op            MatrixOp
	Rows, Columns int
	// IsColumnMajor is the layout in memory.
	IsColumnMajor bool
	// InMemory is the type of the elements there, if a load extends them as the first of IsSigned says.
	InMemory *ir.Type
	// A product sums Depth terms of the type Sum, to which the factors are extended as IsSigned says.
	Depth    int
	Sum      *ir.Type
	IsSigned [2]bool
}

// SymbolName implements ir.Builtin.
func (m Matrix) SymbolName() string {
	return "matrix." + [...]string{"load", "store", "product"}[m.Op]
}

// Effects lets equal loads merge: the whole subgroup comes to each of them.
func (m Matrix) Effects() ir.Effects {
	return [...]ir.Effects{MatrixLoad: reads, MatrixStore: collective, MatrixProduct: ir.Convergent}[m.Op]
}
