package cpu

import (
	"cmp"
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/simd"
)

// A cooperative matrix lives in a slot of memory, in row-major order, which puts each of an invocation's
// components beside those of the other lanes. Loads, stores and products are routines on slots.
//
// Scalarising has taken matrices apart. This pass finds them again, through phis too, as values of a vector
// type: the only ones that there are until widening. matrixslots.go gives each its slot.

// matrixOp is a builtin that gives a matrix.
type matrixOp struct {
	// isExtension tells a matrix with wider elements from one that is put together from its components.
	isExtension, isSigned bool
}

func (matrixOp) SymbolName() string  { return "matrix.make" }
func (matrixOp) Effects() ir.Effects { return 0 }

func isMatrixBuiltin(v *ir.Value) bool {
	_, ok := v.Ref.(builtin.Matrix)
	return ok
}

func (k *kernel) placeMatrices() {
	if !analysis.Contains(k.F.Blocks, isMatrixBuiltin) {
		return
	}
	k.grid.observe()
	k.F.SortBlocks()
	for _, v := range analysis.Find(k.F.Blocks, isMatrixBuiltin) {
		findOperands(v)
	}
	k.F.Resolve()
	pass.DeadCode(k.F)
	pass.MergeValues(k.F)
	k.callMatrixRoutines(k.assignSlots())
	pass.DeadCode(k.F)
}

func findOperands(v *ir.Value) {
	whole := v.Ref.(builtin.Matrix)
	for i, arg := range v.Args {
		if !arg.Type.IsVector() {
			continue
		}
		v.Args[i] = matrixOf(componentsOf(arg, v), arg.Type, v)
		if whole.Op == builtin.MatrixProduct && i < 2 && arg.Type.Elem != whole.Sum {
			v.Args[i] = extended(v.Args[i], matrixOp{true, whole.IsSigned[i]}, whole.Sum, v)
		}
	}
}

// extended returns a matrix with wider elements. One that is loaded is extended on the way.
func extended(x *ir.Value, how matrixOp, to *ir.Type, user *ir.Value) (result *ir.Value) {
	if whole, ok := x.Ref.(builtin.Matrix); ok && whole.Op == builtin.MatrixLoad {
		whole.InMemory, whole.IsSigned[0] = x.Type.Elem, how.isSigned
		pass.Before(x, func(b *ir.Builder) { result = b.Builtin(whole, x.Type.WithScalar(to), x.Args...) })
		return result
	}
	pass.Before(user, func(b *ir.Builder) { result = b.Builtin(how, x.Type.WithScalar(to), x) })
	return result
}

// componentsOf takes apart a chain of insertions.
func componentsOf(x, user *ir.Value) []*ir.Value {
	components := make([]*ir.Value, x.Type.Len)
	for ; x.Op == ir.OpInsertElement; x = x.Args[0] {
		components[x.Args[2].Imm] = cmp.Or(components[x.Args[2].Imm], x.Args[1])
	}
	pass.Before(user, func(b *ir.Builder) {
		for i := range components {
			if components[i] == nil {
				components[i] = b.Extract(x, i)
			}
		}
	})
	return components
}

// source returns the matrix that a scalar is a component of, and its number there, or nil.
func source(x *ir.Value) (matrix *ir.Value, index int) {
	if x = x.Resolved(); x.Op == ir.OpExtractElement {
		return x.Args[0], int(x.Args[1].Imm)
	}
	return nil, 0
}

// matrixOf returns the matrix that has these components, making it before user if there is none.
func matrixOf(components []*ir.Value, t *ir.Type, user *ir.Value) (matrix *ir.Value) {
	matrix, _ = source(components[0])
	isWhole, arePhis := matrix != nil && matrix.Type == t, true
	for i, x := range components {
		components[i] = x.Resolved()
		from, index := source(x)
		isWhole = isWhole && from == matrix && index == i
		arePhis = arePhis && components[i].Op == ir.OpPhi && components[i].Block == components[0].Block && !slices.Contains(components[:i], components[i])
	}
	switch {
	case isWhole:
		return matrix
	case arePhis:
		return joinPhis(components, t)
	}
	pass.Before(user, func(b *ir.Builder) { matrix = b.Builtin(matrixOp{}, t, components...) })
	return matrix
}

func joinPhis(phis []*ir.Value, t *ir.Type) *ir.Value {
	block, incoming := phis[0].Block, make([][]*ir.Value, len(phis[0].Args))
	for _, phi := range phis {
		for edge, arg := range phi.Args {
			incoming[edge] = append(incoming[edge], arg)
		}
	}
	block.Values = slices.DeleteFunc(block.Values, func(v *ir.Value) bool { return slices.Contains(phis, v) })
	matrix := block.NewPhi(t)
	pass.Before(block.Values[len(block.Phis())], func(b *ir.Builder) {
		for i, phi := range phis {
			phi.ReplaceWith(b.Extract(matrix, i))
		}
	})
	for edge, components := range incoming {
		matrix.Args = append(matrix.Args, matrixOf(components, t, block.Preds[edge].Terminator()))
	}
	return matrix
}

// callMatrixRoutines replaces matrices by their slots. A component is read where it is used.
func (k *kernel) callMatrixRoutines(slots map[*ir.Value]func(*ir.Builder) *ir.Value) {
	component := func(b *ir.Builder, matrix *ir.Value, i int) *ir.Value {
		t := matrix.Type.Elem
		return b.Offset(b.GEP(t, slots[matrix](b), simd.Lane(b)), int64(i*k.grid.lanes)*b.SizeOf(t))
	}
	read := func(b *ir.Builder, x *ir.Value) *ir.Value {
		if matrix, i := source(x); matrix != nil {
			x = b.Load(x.Type, component(b, matrix, i), 0)
			x.Flags = ir.Private | ir.Safe
		}
		return x
	}
	for _, phi := range analysis.Find(k.F.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpPhi && !v.Type.IsVector() }) {
		for edge, arg := range phi.Args {
			pass.BeforeEnd(phi.Block.Preds[edge], func(b *ir.Builder) { phi.Args[edge] = read(b, arg) })
		}
	}
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		for i := 0; v.Op != ir.OpPhi && i < len(v.Args); i++ {
			v.Args[i] = read(b, v.Args[i])
		}
		switch op := v.Ref.(type) {
		case builtin.Matrix:
			k.callMatrixRoutine(b, v, op, slots)
			return nil
		case matrixOp:
			if op.isExtension {
				from := v.Args[0].Type.Elem
				move := matrixMove{rows: v.Type.Len, columns: k.grid.lanes, inMemory: from, inSlot: v.Type.Elem, isSigned: op.isSigned}
				stride := b.Int(ir.I64, int64(k.grid.lanes)*b.SizeOf(from))
				simd.CallOnce(b, k.moveRoutine(move), slots[v](b), slots[v.Args[0]](b), stride, b.Int(ir.I64, math.MaxInt64))
				return nil
			}
			for i, x := range v.Args {
				b.Store(component(b, v, i), x, 0).Flags = ir.Private | ir.Safe
			}
			return nil
		}
		return v
	})
	for _, block := range k.F.Blocks {
		block.Values = slices.DeleteFunc(block.Values, func(v *ir.Value) bool { return v.Type.IsVector() || v.Op == ir.OpExtractElement })
	}
}

func (k *kernel) callMatrixRoutine(b *ir.Builder, v *ir.Value, whole builtin.Matrix, slots map[*ir.Value]func(*ir.Builder) *ir.Value) {
	if whole.Op == builtin.MatrixProduct {
		k.Applied(v.Pos, "a product of %dx%d and %[2]dx%d is done in blocks of registers", whole.Rows, whole.Depth, whole.Columns)
		product := matrixProduct{whole.Rows, whole.Columns, whole.Depth, whole.Sum, v.Type.Elem}
		simd.CallOnce(b, k.productRoutine(product), slots[v](b), slots[v.Args[0]](b), slots[v.Args[1]](b), slots[v.Args[2]](b))
		return
	}
	matrix := v
	if whole.Op == builtin.MatrixStore {
		matrix = v.Args[2]
	}
	move := matrixMove{
		rows: whole.Rows, columns: whole.Columns, inMemory: cmp.Or(whole.InMemory, matrix.Type.Elem), inSlot: matrix.Type.Elem,
		isSigned: whole.IsSigned[0], isColumnMajor: whole.IsColumnMajor, isStore: whole.Op == builtin.MatrixStore,
	}
	room := b.Builtin(builtin.NewInternal(builtin.Room, "room", 0), ir.I64, v.Args[0])
	simd.CallOnce(b, k.moveRoutine(move), slots[matrix](b), v.Args[0], v.Args[1], room)
}
