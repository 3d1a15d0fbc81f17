package gpu_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// everyTarget has the CPU and one GPU of each vendor.
var everyTarget = []device{{}, gpus[0], gpus[1]}

// floatFormat evaluates in exact arithmetic what a float of one width should hold.
type floatFormat struct {
	width, fraction     int
	towardZero, flushes bool
}

func (f floatFormat) bias() int { return 1<<(f.width-f.fraction-2) - 1 }

func (f floatFormat) sign() uint64 { return 1 << (f.width - 1) }

func (f floatFormat) infinity() uint64 { return uint64(2*f.bias()+1) << f.fraction }

// exact has room for any product of two doubles plus a third.
func exact() *big.Float { return new(big.Float).SetPrec(4400) }

// decode takes the bits of a finite number.
func (f floatFormat) decode(bits uint64) *big.Float {
	exponent, significand := int(bits&^f.sign()>>f.fraction), bits&(1<<f.fraction-1)
	if exponent > 0 {
		significand |= 1 << f.fraction
	} else if f.flushes {
		significand = 0
	}
	x := exact().SetMantExp(exact().SetUint64(significand), max(exponent, 1)-f.bias()-f.fraction)
	if bits&f.sign() != 0 {
		x.Neg(x)
	}
	return x
}

func (f floatFormat) encode(x *big.Float) (bits uint64) {
	if x.Sign() != 0 {
		exponent := min(max(x.MantExp(nil)-1, 1-f.bias()), f.bias()+1)
		units := exact().SetMantExp(exact().Abs(x), f.fraction-exponent)
		whole, _ := units.Uint64()
		rest := units.Sub(units, exact().SetUint64(whole)).Cmp(big.NewFloat(0.5))
		whole = min(whole, 2<<f.fraction)
		greatest := f.infinity() - 1
		if !f.towardZero {
			greatest++
			whole += uint64(number(rest > 0 || rest == 0 && whole%2 == 1))
		}
		bits = min(uint64(exponent+f.bias()-1)<<f.fraction+whole, greatest)
	}
	if f.flushes && bits < 1<<f.fraction {
		bits = 0
	}
	if x.Signbit() {
		bits |= f.sign()
	}
	return bits
}

// operands returns finite triples, many of them at the ends of the range or about to cancel.
func (f floatFormat) operands(n int) (all []uint64) {
	random := rand.New(rand.NewPCG(3, uint64(f.width)))
	draw := func() uint64 {
		exponent := [...]int{random.IntN(2*f.bias() + 1), f.bias() + random.IntN(7) - 3, random.IntN(3), 2*f.bias() - random.IntN(2)}[random.IntN(4)]
		fraction := random.Uint64() >> (64 - f.fraction) &^ [...]uint64{0, 0, 1<<(f.fraction-2) - 1}[random.IntN(3)]
		return random.Uint64()&f.sign() | uint64(exponent)<<f.fraction | fraction
	}
	for range n {
		x, y, z := draw(), draw(), draw()
		if nearest := (floatFormat{width: f.width, fraction: f.fraction}); random.IntN(4) == 0 {
			product := nearest.encode(exact().Mul(nearest.decode(x), nearest.decode(y)))
			z = min(product&^f.sign(), f.infinity()-1) | ^product&f.sign()
		}
		all = append(all, x, y, z)
	}
	return all
}

var floatOperations = []string{"x + y", "x - y", "x * y", "x / y", "sqrt(abs(x))", "fused(x, y, z)", "-x", "max(x, x)", "x * T(1)", "T(wide)", "T(int64_t(n))"}

// results gives those of floatOperations. The last two take the operands' bits as an integer.
func (f floatFormat) results(xBits, yBits, zBits uint64) (all []uint64) {
	x, y, z := f.decode(xBits), f.decode(yBits), f.decode(zBits)
	const enough = 256 // bits, to tell a quotient or a root from any float or midpoint that it is not
	quotient := exact().SetPrec(enough)
	if y.Sign() != 0 {
		quotient.Quo(x, y)
	}
	n := xBits<<17 ^ yBits ^ zBits<<33
	wide := exact().SetFloat64(math.Float64frombits(n>>12 | 0x3ff<<52))
	for _, result := range []*big.Float{
		exact().Add(x, y), exact().Sub(x, y), exact().Mul(x, y), quotient, exact().SetPrec(enough).Sqrt(exact().Abs(x)),
		exact().Add(exact().Mul(x, y), z), exact().Neg(x), x, x, wide, exact().SetInt64(int64(n)),
	} {
		all = append(all, f.encode(result))
	}
	return all
}

// shader computes floatOperations on a buffer's triples, and then on some that are constants once its loop is unrolled.
func (f floatFormat) shader(constants []uint64) string {
	text := `#version 460
#extension GL_EXT_spirv_intrinsics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
` + map[int]string{
		16: "\n#define T float16_t\n#define FROM(n) uint16BitsToFloat16(uint16_t(n))\n#define TO float16BitsToUint16",
		32: "\n#define T float\n#define FROM(n) uintBitsToFloat(uint(n))\n#define TO floatBitsToUint",
		64: "\n#define T double\n#define FROM(n) uint64BitsToDouble(n)\n#define TO doubleBitsToUint64",
	}[f.width] + `
spirv_instruction(extensions = ["SPV_KHR_fma"], capabilities = [6030], id = 4427) T fused(T x, T y, T z);
layout(local_size_x = 64) in;
layout(binding = 0) buffer Operands { uint64_t operands[]; };
layout(binding = 1) buffer Results { uint64_t results[]; };
void compute(uint at, uint64_t a, uint64_t b, uint64_t c) {
	T x = FROM(a), y = FROM(b), z = FROM(c);
	uint64_t n = a << 17 ^ b ^ c << 33;
	double wide = uint64BitsToDouble(n >> 12 | 0x3ffUL << 52);
	precise T r;`
	var body strings.Builder
	for i, operation := range floatOperations {
		fmt.Fprintf(&body, "r = %s; results[at * %d + %d] = TO(r);\n", operation, len(floatOperations), i)
	}
	var literals []string
	for _, bits := range constants {
		literals = append(literals, fmt.Sprintf("%#xUL", bits))
	}
	return text + body.String() + fmt.Sprintf(`}
void main() {
	uint i = gl_GlobalInvocationID.x;
	const uint64_t known[] = {%s};
	compute(i, operands[3 * i], operands[3 * i + 1], operands[3 * i + 2]);
	if (i == 0) for (int j = 0; j < known.length() / 3; j++) compute(gl_NumWorkGroups.x * 64 + j, known[3 * j], known[3 * j + 1], known[3 * j + 2]);
}`, strings.Join(literals, ", "))
}

func TestFloatModes(t *testing.T) {
	towardZero := func(width int) string { return fmt.Sprintf("OpExecutionMode %%main RoundingModeRTZ %d\n", width) }
	flush := func(width int) string { return fmt.Sprintf("OpExecutionMode %%main DenormFlushToZero %d\n", width) }
	for width, fraction := range map[int]int{16: 10, 32: 23, 64: 52} {
		// The modes of another width must not leak.
		other := map[int]int{16: 32, 32: 64, 64: 32}[width]
		for name, c := range map[string]struct {
			modes               string
			towardZero, flushes bool
		}{
			"neither":         {towardZero(other) + flush(other), false, false},
			"toward zero":     {towardZero(width) + flush(other), true, false},
			"flush":           {flush(width), false, true},
			"both":            {towardZero(width) + flush(width), true, true},
			"flush 32 and 64": {flush(32) + flush(64), false, width > 16},
		} {
			t.Run(fmt.Sprint(width, " bits, ", name), func(t *testing.T) {
				floatFormat{width, fraction, c.towardZero, c.flushes}.check(t, c.modes)
			})
		}
	}
}

func (f floatFormat) check(t *testing.T, modes string) {
	const groups, known = 8, 4
	operands := f.operands(64 * groups)
	// GLSL can give a mode for only one width.
	text := string(must(irtest.Parse(t, glsl(t, f.shader(operands[:3*known]))).Disassemble(spirv.DisassembleOptions{}))(t))
	module := []byte("OpCapability RoundingModeRTZ\nOpCapability DenormFlushToZero\n" + strings.Replace(text, "OpExecutionMode", modes+"OpExecutionMode", 1))
	triple := func(i int) []uint64 { return operands[i%(64*groups)*3:][:3] }
	var want []uint64
	for i := range 64*groups + known {
		want = append(want, f.results(triple(i)[0], triple(i)[1], triple(i)[2])...)
	}
	onEach(t, everyTarget, func(t *testing.T, d device) {
		got := make([]uint64, len(want))
		d.load(t, module, compute.Options{}).run(t, compute.Entry{}, []uint32{groups},
			compute.At(0, 0, compute.Buffer(operands)), compute.At(0, 1, compute.Buffer(got)))
		for i := range got {
			inputs, operation := triple(i/len(floatOperations)), floatOperations[i%len(floatOperations)]
			if got[i] != want[i] && (operation != "x / y" || f.decode(inputs[1]).Sign() != 0) {
				t.Fatalf("result %d, %s of %#x, is %#x, want %#x", i, operation, inputs, got[i], want[i])
			}
		}
	})
}

// Three entry points share a function whose operands are constants and specialization constants.
func TestFloatModesHoldInFolding(t *testing.T) {
	module := []byte(source(t, "modes.spvasm"))
	onEach(t, everyTarget, func(t *testing.T, d device) {
		p := d.load(t, module, compute.Options{})
		for entry, want := range map[string][]uint32{
			"nearest":     {0x3f800000, 0x3c01, 0x6802, 0x80000001, 0x0011},
			"toward_zero": {0x3f7fffff, 0x3c00, 0x6801, 0x80000001, 0x0010},
			"flushing":    {0x3f800000, 0x3c01, 0x6802, 0x80000000, 0},
		} {
			got := make([]uint32, len(want))
			p.run(t, compute.Entry{Name: entry}, []uint32{1}, compute.At(0, 0, compute.Buffer(got)))
			equal(t, entry, got, want)
		}
	})
}

func TestGroupAndAtomicSumsRoundTowardZero(t *testing.T) {
	module := glsl(t, shader(`#extension GL_EXT_spirv_intrinsics : require
		#extension GL_EXT_shader_atomic_float : require
		#extension GL_KHR_shader_subgroup_arithmetic : require
		#extension GL_KHR_shader_subgroup_clustered : require
		spirv_execution_mode(capabilities = [4468], 4463, 32);`, `
		uint i = gl_LocalInvocationIndex;
		float x = i == 0 ? 1 : -1e-20;
		atomicAdd(data[0], -1e-20);
		if (i >= 6 || i == 1) return;
		vec4 sums = vec4(subgroupAdd(x), subgroupInclusiveAdd(x), subgroupExclusiveAdd(x), subgroupClusteredAdd(x, 4));
		float product = subgroupMul(i == 0 ? 1 + 1.0 / 8388608 : i == 2 ? 1.75 : 1);
		if (i == 3) { data[1] = sums.x; data[2] = sums.y; data[3] = sums.z; data[4] = sums.w; data[5] = product; }`))
	onEach(t, everyTarget, func(t *testing.T, d device) {
		const one = 0x3f800000 // each tiny term takes it one step down
		got := []uint32{one, 0, 0, 0, 0, 0}
		d.load(t, module, compute.Options{}).run(t, compute.Entry{}, []uint32{1}, compute.At(0, 0, compute.Buffer(got)))
		equal(t, "sums", got, []uint32{one - 64, one - 4, one - 2, one - 1, one - 2, 0x3fe00001})
	})
}
