package builtin

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/x448/float16"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var (
	sweepScale = flag.Int("sweep", 1, "multiply the number of inputs in each sweep")
	testCPU    = flag.String("target-cpu", "", "compile for this CPU, not the host's")
)

var (
	i8, i16, i32, i64 = ir.I8, ir.I16, ir.I32, ir.I64
	f16, f32, f64     = ir.F16, ir.F32, ir.F64
	vec               = ir.Vector
	inf, nan          = math.Inf(1), math.NaN()
	minusZero         = math.Copysign(0, -1)
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func cl(op spirv.OpenCLOp) *Call { return New(OpenCL, uint32(op)) }

func glsl(op spirv.GLSLOp) *Call {
	call := New(GLSL, uint32(op))
	call.Shader = true
	return call
}

// A body is the code under test. Each scalar that it takes or gives is one word of a record.
type body struct {
	*ir.Builder
	in, out         value
	inputs, outputs int
}

func (b *body) word(base value, i int) value { return base.With(b.Offset(base.V, int64(8*i))) }

func (b *body) input(t *ir.Type) *ir.Value {
	if t.IsVector() || t.IsAggregate() {
		members := make([]*ir.Value, t.Count())
		for i := range members {
			members[i] = b.input(t.Member(i))
		}
		return b.Compose(t, members...)
	}
	b.inputs++
	word := b.word(b.in, b.inputs-1)
	if t.IsPointer() {
		return word.Load(t).V
	}
	return word.Load(i64).Resize(t.AsInt(), false).As(t).V
}

func (b *body) output(v *ir.Value) {
	switch {
	case v.Type == ir.Void:
	case v.Type.IsVector() || v.Type.IsAggregate():
		for _, member := range b.Members(v) {
			b.output(member)
		}
	default:
		b.word(b.out, b.outputs).Store(expr.Of(b.Builder, v).Bits().Resize(i64, false))
		b.outputs++
	}
}

// use gives the result of a builtin on inputs of these types.
func (b *body) use(call *Call, result *ir.Type, operands ...*ir.Type) {
	args := make([]*ir.Value, len(operands))
	for i, t := range operands {
		args[i] = b.input(t)
	}
	b.output(b.Builtin(call, result, args...))
}

// useStoring is use, with a last operand through which a second result comes.
func (b *body) useStoring(call *Call, result, second *ir.Type, operands int) {
	var args []*ir.Value
	for range operands {
		args = append(args, b.input(result))
	}
	slot := b.Alloca(second)
	b.output(b.Builtin(call, result, append(args, slot)...))
	b.output(b.Load(second, slot, 0))
}

type kernel struct {
	code            cfunc.Func
	inputs, outputs int
}

func compile(t *testing.T, build func(b *body)) kernel {
	t.Helper()
	m := ir.NewModule()
	f := m.NewFunc("run", ir.Void, ir.Ptr, ir.Ptr, i64, i64, i64)
	b := &body{Builder: ir.NewBuilder(f)}
	b.Block = f.NewBlock("entry")
	b.For(f.Params[2], func(i *ir.Value) {
		b.in = expr.Of(b.Builder, b.GEP(i64, f.Params[0], b.Mul(i, f.Params[3])))
		b.out = expr.Of(b.Builder, b.GEP(i64, f.Params[1], b.Mul(i, f.Params[4])))
		build(b)
	})
	b.Ret()
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		result, err := Expand(b, v)
		if err != nil {
			t.Fatal(err)
		}
		return result
	})
	f.Rewrite(legalize)
	if err := m.Verify(); err != nil {
		t.Fatal(err)
	}
	code := llvmtest.CompileFor(t, llvm.Target{CPU: *testCPU, OptLevel: 1}, m.AppendLL(nil, llvm.MinVersion), "function(early-cse,instsimplify)")
	return kernel{code.Func("run"), b.inputs, b.outputs}
}

// legalize does what a target would: it removes guards and 16-bit conversions, and prints.
func legalize(b *ir.Builder, v *ir.Value) *ir.Value {
	switch {
	case v.Guard() != nil:
		access := func() *ir.Value { return b.Like(v, v.Type, v.Args[:len(v.Args)-1]...) }
		if v.Type == ir.Void {
			b.When(v.Guard(), func() { access() })
			return nil
		}
		return b.If(v.Guard(), func() []*ir.Value { return []*ir.Value{access()} },
			func() []*ir.Value { return []*ir.Value{b.Zero(v.Type)} })[0]
	case v.Op == ir.OpFPExt && v.Args[0].Type.Scalar().Bits == 16:
		return b.FResize(ExtendSmallFloat(b, b.Bitcast(v.Args[0], v.Args[0].Type.AsInt()), v.Args[0].Type), v.Type)
	case v.Op == ir.OpFPTrunc && v.Type.Scalar().Bits == 16:
		return b.Bitcast(TruncateToSmallFloat(b, v.Args[0], v.Type), v.Type)
	case Of(v).Is(Print):
		// The record's first word is the address of snprintf's buffer.
		snprintf := b.Declare("snprintf", anything, i32, ir.Ptr, i64, ir.Ptr)
		snprintf.Variadic = true
		buffer := b.Load(ir.Ptr, b.Func.Params[0], 0)
		return b.Call(snprintf, append([]*ir.Value{buffer, b.Int(i64, printBytes)}, v.Args...)...)
	}
	return v
}

const printBytes = 256

// run gives the outputs of each record of inputs.
func (k kernel) run(inputs []uint64) []uint64 {
	n := len(inputs) / k.inputs
	outputs := make([]uint64, n*k.outputs+1)
	k.code.Call(uintptr(unsafe.Pointer(&inputs[0])), uintptr(unsafe.Pointer(&outputs[0])), uintptr(n), uintptr(k.inputs), uintptr(k.outputs))
	return outputs[:n*k.outputs]
}

func (k kernel) call(inputs ...uint64) []uint64 { return k.run(inputs) }

// kept holds what kernels know only by its address.
var kept = make(chan unsafe.Pointer, 1)

// addressOf moves *p to the heap, where it stays put until the test ends.
func addressOf[T any](t *testing.T, p *T) uint64 {
	t.Cleanup(func() {
		kept <- unsafe.Pointer(p)
		<-kept
	})
	return uint64(uintptr(unsafe.Pointer(p)))
}

// encode gives the bits of x as a t. It rounds twice for a half.
func encode(t *ir.Type, x float64) uint64 {
	switch t.Scalar() {
	case f16:
		return uint64(float16.Fromfloat32(float32(x)).Bits())
	case f32:
		return uint64(math.Float32bits(float32(x)))
	case f64:
		return math.Float64bits(x)
	}
	return uint64(int64(x)) & (1<<t.Scalar().Bits - 1)
}

func decode(t *ir.Type, bits uint64) float64 {
	switch t.Scalar() {
	case f16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case ir.BF16:
		return float64(math.Float32frombits(uint32(bits) << 16))
	case f32:
		return float64(math.Float32frombits(uint32(bits)))
	case f64:
		return math.Float64frombits(bits)
	}
	return float64(signExtend(bits, t.Scalar().Bits))
}

func signExtend(bits uint64, width int) int64 { return int64(bits<<(64-width)) >> (64 - width) }

func encodeAll(t *ir.Type, xs ...float64) []uint64 {
	words := make([]uint64, len(xs))
	for i, x := range xs {
		words[i] = encode(t, x)
	}
	return words
}

func decodeAll(t *ir.Type, words []uint64) []float64 {
	xs := make([]float64, len(words))
	for i, word := range words {
		xs[i] = decode(t, word)
	}
	return xs
}

func rounded(t *ir.Type, x float64) float64 { return decode(t, encode(t, x)) }

// identical tells zeros apart, but not NaNs.
func identical(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

// floatLimits gives the bits of a type's fraction and its greatest exponent.
func floatLimits(t *ir.Type) (fraction, exponent int) {
	switch t {
	case f16:
		return 10, 15
	case ir.BF16:
		return 7, 127
	case f32:
		return 23, 127
	}
	return 52, 1023
}

// ulp is the distance between the values of t around x.
func ulp(t *ir.Type, x float64) float64 {
	fraction, most := floatLimits(t)
	return math.Ldexp(1, min(max(math.Ilogb(x), 1-most), most)-fraction)
}

// specialValues are where functions have their corners.
func specialValues(t *ir.Type) []float64 {
	fraction, most := floatLimits(t)
	epsilon := math.Ldexp(1, -fraction)
	xs := []float64{nan}
	for _, x := range []float64{
		0, ulp(t, 0), math.Ldexp(1, 1-most), 0.25, 0.5, 1 - epsilon/2, 1, 1 + epsilon, 1.5, 2, 2.5, 3, 10,
		1/epsilon - 0.5, 1/epsilon + 1, 2 / epsilon, math.Ldexp(2-epsilon, most), inf,
	} {
		xs = append(xs, x, -x)
	}
	return xs
}

// randomFloat mixes any bits, even spreads up to span, and the neighbours of whole numbers and of multiples of π/2.
func randomFloat(r *rand.Rand, t *ir.Type, span float64) float64 {
	x := 2*r.Float64() - 1
	switch r.IntN(8) {
	case 0, 1:
		return decode(t, r.Uint64())
	case 2, 3:
		x *= span
	case 4:
		x *= 2
	case 5:
		x = math.Ldexp(x, r.IntN(50)-25)
	case 6:
		x = float64(r.IntN(7)-3) + math.Ldexp(x, -r.IntN(t.Bits))
	default:
		x = float64(r.IntN(1<<r.IntN(22))) * (math.Pi / 2)
	}
	return rounded(t, x)
}
