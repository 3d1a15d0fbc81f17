package lower

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// cooperativeMatrix is the shape of an OpTypeCooperativeMatrixKHR.
//
// Without Options.SubgroupSize it is a handle, and all that touches it is a
// builtin. With it, each invocation holds a vector, whose component i is element
// i*size+lane of the matrix in row-major order. Arithmetic is then that of vectors.
type cooperativeMatrix struct{ rows, columns int }

func (l *lowerer) describeCooperativeMatrix(t *typ, words []uint32) {
	elem := l.typeOf(spirv.ID(words[0]))
	t.matrix = &cooperativeMatrix{l.length(words[2]), l.length(words[3])}
	size := l.options.SubgroupSize
	switch {
	case !l.options.Concrete:
		l.describeHandle(t, words)
		t.elem = elem
	case size == 0 || spirv.Scope(l.number(words[1])) != spirv.ScopeSubgroup:
		l.fail(spirv.Unsupported, "a cooperative matrix of scope %v on this target", spirv.Scope(l.number(words[1])))
	case t.matrix.rows > maxVector || t.matrix.columns > maxVector:
		l.fail(spirv.OverLimit, "a cooperative matrix with a side over %d", maxVector)
	default:
		l.describeVector(t, elem, (t.matrix.rows*t.matrix.columns+size-1)/size)
	}
}

// cooperativeOp lowers what a cooperative matrix needs apart from vector
// arithmetic. It returns nil for any other instruction.
func (l *lowerer) cooperativeOp() *ir.Value {
	op := l.in.Op
	yieldsMatrix := l.in.Type != 0 && l.resultType().matrix != nil
	if !l.options.Concrete {
		if class := op.Class(); yieldsMatrix && (class == "Arithmetic" || class == "Conversion") {
			return l.generic()
		}
		return nil
	}
	switch op {
	case spirv.OpCooperativeMatrixLengthKHR:
		return l.b.Int(l.resultType().value, int64(l.typeOf(spirv.ID(l.in.Operands[0])).count))
	case spirv.OpMatrixTimesScalar:
		if yieldsMatrix {
			return l.scale(l.arg(0), l.arg(1))
		}
	case spirv.OpCooperativeMatrixLoadKHR:
		t := l.resultType()
		address := l.matrixAddress(t, 1)
		how, _ := l.access(l.in.Operands[0], l.in.Operands[3:])
		return l.eachPart(func(i int) *ir.Value {
			row, column, exists := l.element(t, i)
			load := l.b.Load(t.elem.value, address(row, column), 0)
			load.Flags = how.flags
			return guarded(load, exists)
		})
	case spirv.OpCooperativeMatrixStoreKHR:
		address := l.matrixAddress(l.argType(1), 2)
		how, _ := l.access(l.in.Operands[0], l.in.Operands[4:])
		return l.storeMatrix(l.argType(1), l.arg(1), address, how)
	case spirv.OpCooperativeMatrixMulAddKHR:
		return l.multiplyAdd()
	}
	return nil
}

func guarded(access, guard *ir.Value) *ir.Value {
	if !guard.Is(1) {
		access.Args = append(access.Args, guard)
	}
	return access
}

// element returns where this invocation's component i lies in the matrix.
func (l *lowerer) element(t *typ, i int) (row, column, exists *ir.Value) {
	b, size, m := l.b, l.options.SubgroupSize, t.matrix
	if m == nil {
		l.fail(spirv.Malformed, "an operand is not a cooperative matrix")
	}
	number := func(n int) *ir.Value { return b.Int(ir.I32, int64(n)) }
	lane := b.Builtin(builtin.New(builtin.Query, uint32(spirv.BuiltInSubgroupLocalInvocationId)), ir.I32)
	n := b.Add(lane, number(i*size))
	if exists = b.Bool(true); (i+1)*size > m.rows*m.columns {
		exists = b.Compare(ir.ULT, n, number(m.rows*m.columns))
	}
	return b.Binary(ir.OpUDiv, n, number(m.columns)), b.Binary(ir.OpURem, n, number(m.columns)), exists
}

type addressOf func(row, column *ir.Value) *ir.Value

// matrixAddress reads the pointer, and the layout and stride that start at an operand.
// The stride counts what the pointer points to, which need not be the matrix's elements.
func (l *lowerer) matrixAddress(t *typ, operand int) addressOf {
	b, words := l.b, l.in.Operands
	layout := spirv.CooperativeMatrixLayout(l.number(words[operand]))
	if layout > spirv.CooperativeMatrixLayoutColumnMajorKHR || len(words) < operand+2 {
		l.fail(spirv.Unsupported, "the cooperative matrix layout %v, or no stride", layout)
	}
	unit := t.elem.stored
	if pointee := l.knownPointee(words[0]); pointee != nil {
		unit = pointee.stored
	}
	base, stride := l.arg(0), b.Resize(l.arg(operand+1), ir.I32, false)
	return func(row, column *ir.Value) *ir.Value {
		if layout == spirv.CooperativeMatrixLayoutColumnMajorKHR {
			row, column = column, row
		}
		return b.GEP(t.elem.stored, b.GEP(unit, base, b.Mul(row, stride)), column)
	}
}

func (l *lowerer) storeMatrix(t *typ, x *ir.Value, address addressOf, how access) (last *ir.Value) {
	for i := range t.count {
		row, column, exists := l.element(t, i)
		last = guarded(l.b.Store(address(row, column), l.b.Extract(x, i), 0), exists)
		last.Flags = how.flags
	}
	return last
}

// scratchMatrix puts a matrix where the whole subgroup can read it, offset
// bytes into the scratch space.
func (l *lowerer) scratchMatrix(t *typ, x *ir.Value, offset int64) (address addressOf, end int64) {
	b, elem := l.b, x.Type.Elem
	end = offset + int64(t.count*l.options.SubgroupSize)*l.Module.SizeOf(elem)
	if l.matrixSpace == nil {
		l.matrixSpace = l.Module.NewGlobal("matrix.scratch", l.padding(0), l.options.AddressSpace(spirv.StorageClassWorkgroup))
		l.matrixSpace.Linkage, l.matrixSpace.Align = ir.Internal, 64
		l.Variables = append(l.Variables, &Variable{Global: l.matrixSpace, Class: spirv.StorageClassWorkgroup, PerSubgroup: true})
	}
	if g := l.matrixSpace; end > l.Module.SizeOf(g.Type) {
		g.Type = l.padding(end)
		g.Init = b.Undef(g.Type)
	}
	address = func(row, column *ir.Value) *ir.Value {
		index := b.Add(b.Mul(row, b.Int(ir.I32, int64(t.matrix.columns))), column)
		return b.GEP(elem, b.Offset(l.matrixSpace.Address, offset), index)
	}
	l.storeMatrix(t, x, address, access{})
	return address, end
}

func (l *lowerer) subgroupBarrier() {
	scope := l.b.Int(ir.I32, int64(spirv.ScopeSubgroup))
	semantics := l.b.Int(ir.I32, int64(spirv.MemorySemanticsAcquireRelease|spirv.MemorySemanticsWorkgroupMemory))
	l.callCore(spirv.OpControlBarrier, ir.Void, scope, scope, semantics)
}

func (l *lowerer) multiplyAdd() *ir.Value {
	b, t := l.b, l.resultType()
	var options spirv.CooperativeMatrixOperands
	if len(l.in.Operands) > 3 {
		options = spirv.CooperativeMatrixOperands(l.in.Operands[3])
	}
	wide := ir.I64
	saturate := options&spirv.CooperativeMatrixOperandsSaturatingAccumulationKHR != 0
	switch elem := t.elem.value; {
	case elem.IsFloat() && elem != ir.F64:
		wide = ir.F32
	case !saturate || elem.IsFloat():
		wide = elem
	}
	widened := func(i int) *ir.Value {
		x := l.arg(i)
		if wide.IsFloat() {
			return b.FResize(x, x.Type.WithScalar(wide))
		}
		return b.Resize(x, x.Type.WithScalar(wide), options&(spirv.CooperativeMatrixOperandsMatrixASignedComponentsKHR<<i) != 0)
	}
	l.subgroupBarrier()
	left, end := l.scratchMatrix(l.argType(0), widened(0), 0)
	right, _ := l.scratchMatrix(l.argType(1), widened(1), end)
	l.subgroupBarrier()
	initial := append(b.Members(widened(2)), b.Zero(ir.I32))
	sums := b.Loop(initial, func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
		k := state[t.count]
		for i := range t.count {
			row, column, exists := l.element(t, i)
			x, y := guarded(b.Load(wide, left(row, k), 0), exists), b.Load(wide, right(k, column), 0)
			if wide.IsFloat() {
				state[i] = b.Intrinsic(ir.FMulAdd, x, y, state[i])
			} else {
				state[i] = b.Add(b.Mul(x, y), state[i])
			}
		}
		state[t.count] = b.Add(k, b.Int(ir.I32, 1))
		return state, b.Compare(ir.ULT, state[t.count], b.Int(ir.I32, int64(l.argType(0).matrix.columns)))
	})
	result := b.Compose(t.value.WithScalar(wide), sums[:t.count]...)
	if wide.IsFloat() {
		return b.FResize(result, t.value)
	}
	if bits := t.elem.value.Bits; saturate && bits < 64 {
		low, high := int64(0), int64(1)<<bits-1
		if options&spirv.CooperativeMatrixOperandsMatrixResultSignedComponentsKHR != 0 {
			low, high = -1<<(bits-1), high>>1
		}
		result = b.Intrinsic(ir.SMin, b.Intrinsic(ir.SMax, result, b.Int(result.Type, low)), b.Int(result.Type, high))
	}
	return b.Resize(result, t.value, false)
}

// matrixElement returns the address of an element of a matrix that is a handle.
func (l *lowerer) matrixElement(t *typ, pointer, index *ir.Value) *ir.Value {
	args := []argument{{pointer, &typ{op: spirv.OpTypePointer, pointee: t.id}}, {value: index}}
	return l.call(builtin.NewCore(spirv.OpAccessChain), "AccessChain", pointer.Type, args)
}
