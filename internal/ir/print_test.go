package ir_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
)

func define(m *ir.Module, name string, result *ir.Type, params ...*ir.Type) *ir.Builder {
	b := ir.NewBuilder(m.NewFunc(name, result, params...))
	b.Block = b.Func.NewBlock("entry")
	return b
}

// throughEachPrinter compiles m from both of its texts.
func throughEachPrinter(t *testing.T, m *ir.Module, check func(t *testing.T, code llvmtest.Code)) {
	t.Helper()
	if err := m.Verify(); err != nil {
		t.Fatal(err)
	}
	t.Run("ll", func(t *testing.T) { check(t, llvmtest.Compile(t, m.AppendLL(nil, ir.OldestLLVM), "")) })
	t.Run("mlir", func(t *testing.T) { check(t, llvmtest.Compile(t, irtest.FromMLIR(t, m.AppendMLIR(nil)), "")) })
}

// sampler has a function of n that uses one of each kind of instruction, under awkward names.
func sampler() *ir.Module {
	m := ir.NewModule()
	pair := m.NamedStruct("a pair", true, ir.I8, ir.I32)
	table := m.NewGlobal("llvm.table", m.Array(pair, 2), 0)
	table.Linkage, table.Constant = ir.Internal, true
	table.Init = m.Aggregate(table.Type, []*ir.Value{m.Zero(pair), m.Aggregate(pair, []*ir.Value{m.Int(ir.I8, 1), m.Int(ir.I32, 100)})})

	b := define(m, `tw"ice`, ir.I32, ir.I32)
	twice, scope := b.Func, &ir.DebugScope{Name: "twice", File: "a.glsl", Line: 2}
	twice.Debug, twice.Linkage, twice.Params[0].Name = scope, ir.Internal, "0 é"
	b.Pos = m.Locate(1, &ir.Location{Scope: scope, Line: 3, Column: 7})
	integer := &ir.DebugType{Kind: ir.DebugSigned, Name: "int", Bits: 32}
	b.Describe(&ir.DebugVariable{Name: "x", File: "a.glsl", Line: 2, Scope: scope, Type: integer, Param: 1}, twice.Params[0], false)
	b.Ret(b.Add(twice.Params[0], twice.Params[0]))

	b = define(m, "run", ir.I32, ir.I32)
	n, number := b.Func.Params[0], func(n int64) *ir.Value { return m.Int(ir.I32, n) }
	sum := b.Alloca(ir.I32)
	b.Store(sum, b.Load(ir.I32, b.GEP(table.Type, table.Address, number(0), number(1), number(1)), 1), 0)
	b.For(n, func(i *ir.Value) {
		add := b.Emit(ir.OpAtomicRMW, ir.I32, sum, b.Call(twice, i))
		add.Imm, add.Order, add.Align = uint64(ir.RMWAdd), ir.Monotonic, 4
	})
	old := b.Emit(ir.OpCmpXchg, ir.I32, sum, number(100), number(7))
	old.Order, old.Imm, old.Align = ir.SeqCst, uint64(ir.Monotonic), 4
	floats := b.Compose(ir.Vector(ir.F32, 2), b.Cast(ir.OpSIToFP, b.Load(ir.I32, sum, 0), ir.F32), m.Float(ir.F32, 0.5))
	floats = b.Intrinsic(ir.Floor, b.FMul(floats, b.Shuffle(floats, nil, []int{1, 0})))
	half := b.Cast(ir.OpFPToSI, b.Extract(floats, 1), ir.I32)
	other, join := b.Func.NewBlock("other"), b.Func.NewBlock("other")
	b.Switch(n, other, []*ir.Value{number(-1), number(2)}, []*ir.Block{join, join})
	b.Block = other
	b.Br(join)
	b.Block = join
	b.Ret(join.NewPhi(ir.I32, old, old, half))
	return m
}

func TestPrintedCodeRuns(t *testing.T) {
	throughEachPrinter(t, sampler(), func(t *testing.T, code llvmtest.Code) {
		for n, want := range map[uintptr]uint32{0: 3, 2: 102, 5: 60} {
			if got := uint32(code.Func("run").Call(n)); got != want {
				t.Errorf("run(%d) = %d, want %d", n, got, want)
			}
		}
	})
	llvmtest.RerunOnOldest(t, "TestPrintedCodeRuns/ll")
}

func TestGolden(t *testing.T) {
	irtest.Golden(t, "sampler.ll", sampler().AppendLL(nil, 0))
	irtest.Golden(t, "sampler.mlir", sampler().AppendMLIR(nil))
}

func TestFloatsKeepTheirBits(t *testing.T) {
	m, random := ir.NewModule(), rand.New(rand.NewPCG(1, 2))
	patterns := map[*ir.Type][]uint64{
		ir.F16:  {1, 0x8000, 0x7c01, 0x3555},
		ir.BF16: {1, 0x8000, 0x7f81, 0x3dcd},
		ir.F32:  {1, 1 << 31, 0x7f800001, 0xffc12345, 0x7f800000, 0x3dcccccd, 0x4b000001, 0x3fc00000},
		ir.F64:  {1, 1 << 63, 0x7ff0000000000001, 0x3fb999999999999a, 0x41cdcd6500000000},
	}
	for float := range patterns {
		for range 50 {
			patterns[float] = append(patterns[float], random.Uint64()>>(64-float.Bits))
		}
		var members []*ir.Value
		for _, bits := range patterns[float] {
			members = append(members, m.Const(float, bits))
		}
		g := m.NewGlobal(float.String(), m.Array(float, len(members)), 0)
		g.Init = m.Aggregate(g.Type, members)
	}
	throughEachPrinter(t, m, func(t *testing.T, code llvmtest.Code) {
		for float, want := range patterns {
			size := float.Bits / 8
			data := cfunc.Bytes(uintptr(code.Func(float.String())), uintptr(size*len(want)))
			for i, bits := range want {
				var got [8]byte
				copy(got[:], data[i*size:][:size])
				if binary.LittleEndian.Uint64(got[:]) != bits {
					t.Errorf("the %v %#x became %x", float, bits, got[:size])
				}
			}
		}
	})
}

// TestFoldingAgreesWithLLVM builds each operation on constants, with one constant and with none.
func TestFoldingAgreesWithLLVM(t *testing.T) {
	type operation func(b *ir.Builder, x, y *ir.Value) *ir.Value
	var operations []operation
	for op := ir.OpAdd; op <= ir.OpXor; op++ {
		operations = append(operations, func(b *ir.Builder, x, y *ir.Value) *ir.Value {
			if op >= ir.OpShl && op <= ir.OpAShr {
				y = b.And(y, b.Int(y.Type, 15))
			} else if op >= ir.OpUDiv && op <= ir.OpSRem {
				y = b.Or(b.And(y, b.Int(y.Type, -2)), b.Int(y.Type, 2)) // neither 0 nor -1
			}
			return b.Binary(op, x, y)
		})
	}
	for p := ir.EQ; p <= ir.SLE; p++ {
		operations = append(operations, func(b *ir.Builder, x, y *ir.Value) *ir.Value { return b.Compare(p, x, y) })
	}
	for _, i := range []ir.Intrinsic{ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.SAddSat, ir.USubSat} {
		operations = append(operations, func(b *ir.Builder, x, y *ir.Value) *ir.Value { return b.Intrinsic(i, x, y) })
	}
	numbers := []int64{0, 1, -1, 8, -32768, 32767, -77}
	m := ir.NewModule()
	for i, build := range operations {
		b := define(m, fmt.Sprint("f", i), ir.I64, ir.I16, ir.I16)
		b.Ret(b.Resize(build(b, b.Func.Params[0], b.Func.Params[1]), ir.I64, true))
		for j, y := range numbers {
			b = define(m, fmt.Sprint("f", i, "_", j), ir.I64, ir.I16)
			b.Ret(b.Resize(build(b, b.Func.Params[0], m.Int(ir.I16, y)), ir.I64, true))
		}
	}
	code := llvmtest.Compile(t, m.AppendLL(nil, 0), "")
	for i, build := range operations {
		for j, y := range numbers {
			for _, x := range numbers {
				b := &ir.Builder{Module: m}
				want := int64(code.Func(fmt.Sprint("f", i)).Call(uintptr(x), uintptr(y)))
				partly := int64(code.Func(fmt.Sprint("f", i, "_", j)).Call(uintptr(x)))
				folded := b.Resize(build(b, m.Int(ir.I16, x), m.Int(ir.I16, y)), ir.I64, true)
				if partly != want || folded.Op == ir.OpConst && folded.Signed() != want {
					t.Errorf("operation %d on %d and %d: LLVM gives %d, we give %d and %d", i, x, y, want, partly, folded.Signed())
				}
			}
		}
	}
}

func TestEveryElementwiseIntrinsicPrints(t *testing.T) {
	m := ir.NewModule()
	floats, ints := ir.Vector(ir.F32, 4), ir.Vector(ir.I32, 4)
	for i := ir.FAbs; i.IsElementwise(); i++ {
		of, result := ints, ints
		if i <= ir.MaxNum {
			of, result = floats, floats
		} else if i >= ir.FPToSISat {
			of = floats
		}
		for arity := 1; ; arity++ { // the verifier knows which
			b := define(m, "f", result, []*ir.Type{of, of, of}[:arity]...)
			b.Ret(b.IntrinsicOf(result, i, b.Func.Params...))
			if b.Func.Verify() == nil {
				break
			}
			m.Funcs = m.Funcs[:len(m.Funcs)-1]
		}
	}
	llvmtest.Verify(t, m.AppendLL(nil, 0))
	llvmtest.Verify(t, irtest.FromMLIR(t, m.AppendMLIR(nil)))
}
