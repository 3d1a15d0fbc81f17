package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/simd"
)

// routine returns the function that a comparable key stands for, and builds it the first time.
func (k *kernel) routine(key any, name string, params []*ir.Type, build func(b *ir.Builder, params []*ir.Value)) *ir.Func {
	if k.routines[key] == nil {
		f := k.Module.NewFunc(name, ir.Void, params...)
		f.Linkage, f.IsRoutine, f.Effects = ir.Internal, true, ir.Reads|ir.Writes
		k.useWholeRegisters(f)
		b := pass.At(f.NewBlock("entry"))
		build(b, f.Params)
		b.Ret()
		k.routines[key] = f
	}
	return k.routines[key]
}

// heldAs is the type in which code holds numbers: 16-bit floats are their bits.
func heldAs(t *ir.Type) *ir.Type {
	if isSmallFloat(t) {
		return ir.I16
	}
	return t
}

func (k *kernel) convert(b *ir.Builder, x *ir.Value, from, to *ir.Type, isSigned bool) *ir.Value {
	switch {
	case from == to:
		return x
	case to.IsInt():
		return b.Resize(x, x.Type.WithScalar(to), isSigned)
	case isSmallFloat(from):
		return b.FResize(k.extend(b, x, from), x.Type.WithScalar(to))
	case isSmallFloat(to):
		return k.truncate(b, x, to)
	}
	return b.FResize(x, x.Type.WithScalar(to))
}

// greatestFactor returns n's greatest, up to a limit.
func greatestFactor(n, limit int) int {
	for limit > 1 && n%limit != 0 {
		limit--
	}
	return max(limit, 1)
}

// forSteps builds a loop over the multiples of step below n.
func forSteps(b *ir.Builder, n, step int, body func(i *ir.Value)) {
	if n == step {
		body(b.Zero(ir.I64))
		return
	}
	b.Loop([]*ir.Value{b.Zero(ir.I64)}, func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
		body(state[0])
		next := b.Add(state[0], b.Int(ir.I64, int64(step)))
		return []*ir.Value{next}, b.Compare(ir.ULT, next, b.Int(ir.I64, int64(n)))
	})
}

// rowsOf is a matrix in memory, as lines of elements.
type rowsOf struct {
	b       *ir.Builder
	base    *ir.Value
	stride  *ir.Value // in bytes
	element *ir.Type
}

func denseRows(b *ir.Builder, base *ir.Value, element *ir.Type, length int) rowsOf {
	return rowsOf{b, base, b.Int(ir.I64, int64(length)*b.SizeOf(element)), heldAs(element)}
}

// from moves the origin.
func (r rowsOf) from(line, at *ir.Value) rowsOf {
	r.base = r.b.GEP(r.element, r.b.GEP(ir.I8, r.base, r.b.Mul(line, r.stride)), at)
	return r
}

func (r rowsOf) address(line, at int) *ir.Value {
	return r.from(r.b.Int(ir.I64, int64(line)), r.b.Int(ir.I64, int64(at))).base
}

func (r rowsOf) load(line, at, n int) *ir.Value {
	if n == 1 {
		return r.b.Load(r.element, r.address(line, at), 1)
	}
	return r.b.Load(ir.Vector(r.element, n), r.address(line, at), 1)
}

func (r rowsOf) store(line, at int, x *ir.Value) { r.b.Store(r.address(line, at), x, 1) }

// matrixMove is a load or a store.
type matrixMove struct {
	rows, columns                    int
	inMemory, inSlot                 *ir.Type
	isSigned, isColumnMajor, isStore bool
}

// moveRoutine takes the slot, the memory, its stride, and how many bytes of it may be accessed.
func (k *kernel) moveRoutine(m matrixMove) *ir.Func {
	return k.routine(m, "matrix.move", []*ir.Type{ir.Ptr, ir.Ptr, ir.I64, ir.I64}, func(b *ir.Builder, params []*ir.Value) {
		slot, memory, room := denseRows(b, params[0], m.inSlot, m.columns), rowsOf{b, params[1], params[2], heldAs(m.inMemory)}, params[3]
		lines, length, size := m.rows, m.columns, b.SizeOf(m.inMemory)
		tall, long := greatestFactor(lines, 4), greatestFactor(length, 4*k.Machine.Lanes())
		if m.isColumnMajor {
			lines, length = length, lines
			for tall = min(8, k.Machine.Lanes()); tall >= 4 && (lines%tall != 0 || length%tall != 0); {
				tall /= 2
			}
			if tall < 4 {
				tall = 1
			}
			long = tall
		}
		inBlocks := func(tall, long int, move func(slot, memory rowsOf)) func() []*ir.Value {
			return func() []*ir.Value {
				forSteps(b, lines, tall, func(line *ir.Value) {
					forSteps(b, length, long, func(at *ir.Value) {
						row, column := line, at
						if m.isColumnMajor {
							row, column = at, line
						}
						move(slot.from(row, column), memory.from(line, at))
					})
				})
				return nil
			}
		}
		reach := func(from rowsOf, bytes int64) *ir.Value {
			return b.Add(b.Sub(b.Cast(ir.OpPtrToInt, from.base, ir.I64), b.Cast(ir.OpPtrToInt, memory.base, ir.I64)), b.Int(ir.I64, bytes))
		}
		lastLine := memory.from(b.Int(ir.I64, int64(lines-1)), b.Zero(ir.I64))
		isSane := b.Compare(ir.ULT, memory.stride, b.Int(ir.I64, 1<<40))
		b.If(simd.Likely(b, b.And(isSane, b.Compare(ir.ULE, reach(lastLine, int64(length)*size), room))),
			inBlocks(tall, long, func(slot, memory rowsOf) { k.moveBlock(m, slot, memory, tall, long) }),
			inBlocks(1, 1, func(slot, memory rowsOf) {
				if !m.isStore {
					slot.store(0, 0, b.Zero(slot.element))
				}
				isInside := b.And(b.Compare(ir.ULT, reach(memory, 0), room), b.Compare(ir.ULE, reach(memory, size), room))
				b.When(isInside, func() { k.moveBlock(m, slot, memory, 1, 1) })
			}))
	})
}

func (k *kernel) moveBlock(m matrixMove, slot, memory rowsOf, tall, long int) {
	from, to, fromType, toType := memory, slot, m.inMemory, m.inSlot
	if m.isStore {
		from, to, fromType, toType = to, from, toType, fromType
	}
	lines := make([]*ir.Value, tall)
	for i := range lines {
		lines[i] = k.convert(slot.b, from.load(i, 0, long), fromType, toType, m.isSigned)
	}
	if m.isColumnMajor && tall > 1 {
		lines = simd.Transpose(slot.b, lines)
	}
	for i, line := range lines {
		to.store(i, 0, line)
	}
}

type matrixProduct struct {
	rows, columns, depth int
	sum, result          *ir.Type
}

// productRoutine takes the slots of the result, the two factors and the addend, which may be the result's.
// Half of the registers hold a block of sums, two registers wide, and the terms are added in order.
func (k *kernel) productRoutine(p matrixProduct) *ir.Func {
	const unrolled = 16
	return k.routine(p, "matrix.product", []*ir.Type{ir.Ptr, ir.Ptr, ir.Ptr, ir.Ptr}, func(b *ir.Builder, params []*ir.Value) {
		lanes := k.Machine.Bits / p.sum.Bits
		long, deep, zero := greatestFactor(p.columns, 2*lanes), greatestFactor(p.depth, unrolled), b.Zero(ir.I64)
		tall := greatestFactor(p.rows, k.Machine.Registers/2/((long+lanes-1)/lanes))
		result, addend := denseRows(b, params[0], p.result, p.columns), denseRows(b, params[3], p.result, p.columns)
		left, right := denseRows(b, params[1], p.sum, p.depth), denseRows(b, params[2], p.sum, p.columns)
		forSteps(b, p.rows, tall, func(row *ir.Value) {
			forSteps(b, p.columns, long, func(column *ir.Value) {
				sums := make([]*ir.Value, tall)
				for i := range sums {
					sums[i] = k.convert(b, addend.from(row, column).load(i, 0, long), p.result, p.sum, false)
				}
				sums = b.Loop(append(sums, zero), func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
					addTerms(state[:tall], left.from(row, state[tall]), right.from(state[tall], column), deep)
					state[tall] = b.Add(state[tall], b.Int(ir.I64, int64(deep)))
					return state, b.Compare(ir.ULT, state[tall], b.Int(ir.I64, int64(p.depth)))
				})
				for i, sum := range sums[:tall] {
					result.from(row, column).store(i, 0, k.convert(b, sum, p.sum, p.result, false))
				}
			})
		})
	})
}

func addTerms(sums []*ir.Value, left, right rowsOf, terms int) {
	b, t := left.b, sums[0].Type
	for term := range terms {
		y := right.load(term, 0, t.Count())
		for i, sum := range sums {
			x := b.Splat(left.load(i, term, 1), t)
			if t.IsFloat() {
				sums[i] = b.Intrinsic(ir.FMulAdd, x, y, sum)
			} else {
				sums[i] = b.Add(b.Mul(x, y), sum)
			}
		}
	}
}
