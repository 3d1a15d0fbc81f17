package lower

import (
	"cmp"
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// cooperativeMatrix is the shape of an OpTypeCooperativeMatrixKHR.
//
// Without Options.Concrete it is a handle, and all that touches it is a builtin.
// With it, the nth of the invocations that share it holds a vector, whose component i is
// element i*invocations+n of the matrix in row-major order. Arithmetic is then that of vectors.
type cooperativeMatrix struct {
	rows, columns int
	scope         spirv.Scope
	invocations   int
}

func (l *lowerer) describeCooperativeMatrix(t *typ, words []uint32) {
	elem := l.typeOf(spirv.ID(words[0]))
	m := &cooperativeMatrix{rows: l.length(words[2]), columns: l.length(words[3]), scope: spirv.Scope(l.number(words[1]))}
	t.matrix = m
	switch {
	case !l.options.Concrete:
		l.describeHandle(t, words)
		t.elem = elem
	case l.options.SubgroupSize == 0 || m.scope != spirv.ScopeSubgroup && m.scope != spirv.ScopeWorkgroup:
		l.fail(spirv.Unsupported, "a cooperative matrix of scope %v on this target", m.scope)
	case m.rows > maxVector || m.columns > maxVector:
		l.fail(spirv.OverLimit, "a cooperative matrix with a side over %d", maxVector)
	default:
		m.invocations = l.invocationsIn(m.scope)
		l.describeVector(t, elem, (m.rows*m.columns+m.invocations-1)/m.invocations)
	}
}

// invocationsIn returns the size of a subgroup or a workgroup, on which the entry points must agree.
func (l *lowerer) invocationsIn(scope spirv.Scope) int {
	size := 0
	for _, in := range l.entryOps {
		if !hasWorkgroups(spirv.ExecutionModel(in.Operands[0])) {
			continue
		}
		own := l.subgroupSizeOf(in.Operands[1])
		if scope == spirv.ScopeWorkgroup {
			own = l.workgroupSizeOf(in.Operands[1])
		}
		if size != 0 && own != size {
			l.fail(spirv.Unsupported, "a cooperative matrix of scope %v, whose size differs among the entry points; pick one with --entry", scope)
		}
		size = own
	}
	return cmp.Or(size, l.options.SubgroupSize)
}

func (l *lowerer) subgroupSizeOf(entry uint32) int {
	for _, in := range l.modeOps[entry] {
		// SYCL's compiler asks for the usual size with a negative number.
		if spirv.ExecutionMode(in.Operands[1]) == spirv.ExecutionModeSubgroupSize && int32(in.Operands[2]) > 0 {
			return int(in.Operands[2])
		}
	}
	return l.options.SubgroupSize
}

// workgroupSizeOf reads the instructions themselves, since a type may come before the constants that give the size.
func (l *lowerer) workgroupSizeOf(entry uint32) int {
	var sides []uint32
	areIDs := false
	for _, in := range l.modeOps[entry] {
		if mode := spirv.ExecutionMode(in.Operands[1]); mode == spirv.ExecutionModeLocalSize || mode == spirv.ExecutionModeLocalSizeId {
			sides, areIDs = in.Operands[2:], mode == spirv.ExecutionModeLocalSizeId
		}
	}
	if def := l.groupSize; def != nil {
		switch def.Op {
		case spirv.OpConstantComposite, spirv.OpSpecConstantComposite:
			sides, areIDs = def.Operands, true
		case spirv.OpConstantCompositeReplicateEXT, spirv.OpSpecConstantCompositeReplicateEXT:
			sides, areIDs = slices.Repeat(def.Operands, 3), true
		}
	}
	size := uint64(min(1, len(sides)))
	for _, side := range sides {
		if areIDs {
			side = l.firstWord(side)
		}
		size = min(size*uint64(side), math.MaxInt32)
	}
	if size == 0 {
		l.fail(spirv.Unsupported, "a cooperative matrix of scope Workgroup, in an entry point that does not fix its workgroup's size")
	}
	return int(size)
}

// firstWord returns the low word of a scalar constant, or 0 for anything else.
func (l *lowerer) firstWord(id uint32) uint32 {
	if def := l.ids[id].def; def.Op == spirv.OpConstant || def.Op == spirv.OpSpecConstant {
		return def.Operands[0]
	}
	return 0
}

// cooperativeOp lowers what a cooperative matrix needs apart from vector
// arithmetic. It returns nil for any other instruction.
func (l *lowerer) cooperativeOp() *ir.Value {
	op := l.in.Op
	yieldsMatrix := l.in.Type != 0 && l.resultType().matrix != nil
	if !l.options.Concrete {
		if yieldsMatrix && (op.Class() == "Arithmetic" || op.Class() == "Conversion") {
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
		return l.loadMatrix()
	case spirv.OpCooperativeMatrixStoreKHR:
		t, place := l.argType(1), l.matrixPlace(l.argType(1), 2)
		how, _ := l.access(l.in.Operands[0], l.in.Operands[4:])
		if l.isWhole(t) && !l.isVolatileMatrix(l.in.Operands[4:]) {
			return l.wholeAccess(builtin.MatrixStore, t, place, ir.Void, l.arg(1))
		}
		return l.storeMatrix(t, l.arg(1), l.addressIn(t, place), how)
	case spirv.OpCooperativeMatrixMulAddKHR:
		return l.multiplyAdd()
	}
	return nil
}

func (l *lowerer) loadMatrix() *ir.Value {
	t := l.resultType()
	place := l.matrixPlace(t, 1)
	how, _ := l.access(l.in.Operands[0], l.in.Operands[3:])
	if l.isWhole(t) && !l.isVolatileMatrix(l.in.Operands[3:]) {
		return l.wholeAccess(builtin.MatrixLoad, t, place, t.value)
	}
	return l.eachPart(func(i int) *ir.Value {
		row, column, exists := l.element(t, i)
		load := l.b.Load(t.elem.value, l.addressIn(t, place)(row, column), 0)
		load.Flags = how.flags
		return guarded(load, exists)
	})
}

// isWhole reports whether the target takes an operation on matrices of these types. It knows no float modes.
func (l *lowerer) isWhole(types ...*typ) bool {
	return l.options.WholeMatrices && l.Shader && l.floats.modes == floatModes{} && !slices.ContainsFunc(types, func(t *typ) bool {
		m := t.matrix
		return m == nil || m.scope != spirv.ScopeSubgroup || m.rows*m.columns%m.invocations != 0 || !t.value.IsVector() || t.value.IsOddInt() || t.elem.value == ir.I1
	})
}

// isVolatileMatrix leaves out availability and visibility. They need a barrier or an atomic, which no whole access is moved past.
func (l *lowerer) isVolatileMatrix(operands []uint32) bool {
	return l.isVolatile(l.in.Operands[0]) || len(operands) > 0 && spirv.MemoryAccess(operands[0])&spirv.MemoryAccessVolatile != 0
}

func (l *lowerer) wholeAccess(op builtin.MatrixOp, t *typ, place matrixPlace, result *ir.Type, stored ...*ir.Value) *ir.Value {
	b := l.b
	stride := b.Mul(b.Resize(place.stride, ir.I64, false), b.Int(ir.I64, b.SizeOf(place.unit)))
	whole := builtin.Matrix{Op: op, Rows: t.matrix.rows, Columns: t.matrix.columns, IsColumnMajor: place.isColumnMajor}
	return b.Builtin(whole, result, append([]*ir.Value{place.base, stride}, stored...)...)
}

func guarded(access, guard *ir.Value) *ir.Value {
	if !guard.Is(1) {
		access.Args = append(access.Args, guard)
	}
	return access
}

// element returns where this invocation's component i lies in the matrix.
func (l *lowerer) element(t *typ, i int) (row, column, exists *ir.Value) {
	b, m := l.b, t.matrix
	if m == nil {
		l.fail(spirv.Malformed, "an operand is not a cooperative matrix")
	}
	number := func(n int) *ir.Value { return b.Int(ir.I32, int64(n)) }
	own := spirv.BuiltInSubgroupLocalInvocationId
	if m.scope == spirv.ScopeWorkgroup {
		own = spirv.BuiltInLocalInvocationIndex
	}
	n := b.Add(b.Builtin(builtin.New(builtin.Query, uint32(own)), ir.I32), number(i*m.invocations))
	exists = b.Bool(true)
	if (i+1)*m.invocations > m.rows*m.columns {
		exists = b.Compare(ir.ULT, n, number(m.rows*m.columns))
	}
	return b.Binary(ir.OpUDiv, n, number(m.columns)), b.Binary(ir.OpURem, n, number(m.columns)), exists
}

type addressOf func(row, column *ir.Value) *ir.Value

// matrixPlace is where a matrix lies in memory. The stride counts units, which need not be the matrix's elements.
type matrixPlace struct {
	base, stride  *ir.Value
	unit          *ir.Type
	isColumnMajor bool
}

// matrixPlace reads the pointer, and the layout and stride that start at an operand.
func (l *lowerer) matrixPlace(t *typ, operand int) matrixPlace {
	words := l.in.Operands
	layout := spirv.CooperativeMatrixLayout(l.number(words[operand]))
	if layout > spirv.CooperativeMatrixLayoutColumnMajorKHR || len(words) < operand+2 {
		l.fail(spirv.Unsupported, "the cooperative matrix layout %v, or no stride", layout)
	}
	unit := t.elem.stored
	if pointee := l.knownPointee(words[0]); pointee != nil {
		unit = pointee.stored
	}
	return matrixPlace{l.escaping(words[0]), l.b.Resize(l.arg(operand+1), ir.I32, false), unit, layout == spirv.CooperativeMatrixLayoutColumnMajorKHR}
}

func (l *lowerer) addressIn(t *typ, place matrixPlace) addressOf {
	b := l.b
	return func(row, column *ir.Value) *ir.Value {
		if place.isColumnMajor {
			row, column = column, row
		}
		return b.GEP(t.elem.stored, b.GEP(place.unit, place.base, b.Mul(row, place.stride)), column)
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

// scratchMatrix puts a matrix where all that share it can read it, offset
// bytes into the scratch space.
func (l *lowerer) scratchMatrix(t *typ, x *ir.Value, offset int64) (address addressOf, end int64) {
	b, elem := l.b, x.Type.Elem
	end = offset + int64(t.count*t.matrix.invocations)*l.Module.SizeOf(elem)
	g := l.matrixSpace(t.matrix.scope)
	if end > l.Module.SizeOf(g.Type) {
		g.Type = l.padding(end)
		g.Init = b.Undef(g.Type)
	}
	address = func(row, column *ir.Value) *ir.Value {
		index := b.Add(b.Mul(row, b.Int(ir.I32, int64(t.matrix.columns))), column)
		return b.GEP(elem, b.Offset(g.Address, offset), index)
	}
	l.storeMatrix(t, x, address, access{})
	return address, end
}

// matrixSpace returns the scratch space of a scope.
func (l *lowerer) matrixSpace(scope spirv.Scope) *ir.Global {
	if l.matrixSpaces[scope] == nil {
		g := l.Module.NewGlobal("matrix.scratch", l.padding(0), l.options.AddressSpace(spirv.StorageClassWorkgroup))
		g.Linkage, g.Align = ir.Internal, 64
		l.Variables = append(l.Variables, &Variable{Global: g, Class: spirv.StorageClassWorkgroup, PerSubgroup: scope == spirv.ScopeSubgroup})
		l.matrixSpaces[scope] = g
	}
	return l.matrixSpaces[scope]
}

func (l *lowerer) matrixBarrier(m *cooperativeMatrix) {
	scope := l.b.Int(ir.I32, int64(m.scope))
	semantics := l.b.Int(ir.I32, int64(spirv.MemorySemanticsAcquireRelease|spirv.MemorySemanticsWorkgroupMemory))
	l.callCore(spirv.OpControlBarrier, ir.Void, scope, scope, semantics)
}

func (l *lowerer) checkMatrixProduct() {
	x, y, addend, result := l.argType(0).matrix, l.argType(1).matrix, l.argType(2).matrix, l.resultType().matrix
	if slices.Contains([]*cooperativeMatrix{x, y, addend, result}, nil) || *addend != *result ||
		x.scope != result.scope || y.scope != result.scope || x.rows != result.rows || x.columns != y.rows || y.columns != result.columns {
		l.fail(spirv.Malformed, "the matrices' shapes or scopes do not fit together")
	}
}

func (l *lowerer) multiplyAdd() *ir.Value {
	b, t := l.b, l.resultType()
	l.checkMatrixProduct()
	var options spirv.CooperativeMatrixOperands
	if len(l.in.Operands) > 3 {
		options = spirv.CooperativeMatrixOperands(l.in.Operands[3])
	}
	wide := ir.I64
	saturate := options&spirv.CooperativeMatrixOperandsSaturatingAccumulationKHR != 0
	switch elem := t.elem.value; {
	case elem.IsFloat() && elem != ir.F64, t.isFloat8():
		wide = ir.F32
	case !saturate || elem.IsFloat():
		wide = elem
	}
	isSigned := func(i int) bool { return options&(spirv.CooperativeMatrixOperandsMatrixASignedComponentsKHR<<i) != 0 }
	widened := func(i int) *ir.Value {
		x := l.widenedArg(i)
		if wide.IsFloat() {
			return b.FResize(x, x.Type.WithScalar(wide))
		}
		return b.Resize(x, x.Type.WithScalar(wide), isSigned(i))
	}
	var result *ir.Value
	if l.isWhole(t, l.argType(0), l.argType(1)) {
		addend := l.arg(2) // the target rounds to its type
		if !wide.IsFloat() || t.isFloat8() || addend.Type != t.value {
			addend = widened(2)
		}
		product := builtin.Matrix{
			Op: builtin.MatrixProduct, Rows: t.matrix.rows, Columns: t.matrix.columns, Depth: l.argType(0).matrix.columns,
			Sum: wide, IsSigned: [2]bool{isSigned(0), isSigned(1)},
		}
		result = b.Builtin(product, addend.Type, l.widenedArg(0), l.widenedArg(1), addend)
	} else {
		result = l.productThroughScratch(widened(0), widened(1), widened(2))
	}
	if wide.IsFloat() {
		return l.floatResult(result)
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

// productThroughScratch has each invocation sum its own elements.
func (l *lowerer) productThroughScratch(first, second, addend *ir.Value) *ir.Value {
	b, t, wide := l.b, l.resultType(), addend.Type.Scalar()
	l.matrixBarrier(t.matrix)
	left, end := l.scratchMatrix(l.argType(0), first, 0)
	right, _ := l.scratchMatrix(l.argType(1), second, end)
	l.matrixBarrier(t.matrix)
	sums := b.Loop(append(b.Members(addend), b.Zero(ir.I32)), func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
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
	return b.Compose(addend.Type, sums[:t.count]...)
}

// matrixElement returns the address of an element of a matrix that is a handle.
func (l *lowerer) matrixElement(t *typ, pointer, index *ir.Value) *ir.Value {
	args := []argument{{pointer, &typ{op: spirv.OpTypePointer, pointee: t.id}}, {value: index}}
	return l.call(builtin.NewCore(spirv.OpAccessChain), "AccessChain", pointer.Type, args)
}
