package gpu_test

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// width does exact arithmetic on the integers of so many bits.
type width uint

func power(n uint) *big.Int { return new(big.Int).Lsh(big.NewInt(1), n) }

func (w width) wrap(n *big.Int) *big.Int { return new(big.Int).Mod(n, power(uint(w))) }

func (w width) signed(n *big.Int) *big.Int {
	if n.Bit(int(w)-1) == 1 {
		return new(big.Int).Sub(n, power(uint(w)))
	}
	return n
}

func (w width) clamp(n *big.Int, isSigned bool) *big.Int {
	low, high := new(big.Int), power(uint(w))
	if isSigned {
		high = power(uint(w) - 1)
		low.Neg(high)
	}
	high.Sub(high, big.NewInt(1))
	return slices.MaxFunc([]*big.Int{low, slices.MinFunc([]*big.Int{n, high}, (*big.Int).Cmp)}, (*big.Int).Cmp)
}

// draw favours short numbers, and runs of ones and zeros that carries go far through.
func (w width) draw(random *rand.Rand) *big.Int {
	n := new(big.Int)
	for range w/32 + 1 {
		n.Lsh(n, 32).Or(n, big.NewInt(int64(random.Uint32())))
	}
	switch at := random.UintN(uint(w)); random.IntN(6) {
	case 0:
		n.Rsh(w.wrap(n), at)
	case 1:
		n.Sub(power(at), power(random.UintN(uint(w))))
	case 2:
		n.Add(power(uint(w)-1), big.NewInt(random.Int64N(3)-1))
	case 3: // halfway between two floats, or just past
		n.Add(power(at+24), power(at)).Add(n, big.NewInt(random.Int64N(2)))
	}
	return w.wrap(n)
}

// put stores the bytes that a value has, and no others.
func (w width) put(to []byte, n *big.Int) {
	own := to[:(w+7)/8]
	slices.Reverse(w.wrap(n).FillBytes(own))
}

// oddCase is code that ends in the definition of %r, and what that should be. Its operands are
// %x, %y, a divisor %d, a shift %n, and floats %f and %g. Only a result of type %T has the width under test.
type oddCase struct {
	code string
	bits width
	want *big.Int
}

const oddInvocations = 64

type oddOperands struct {
	x, y, d *big.Int
	n       uint
	f       float64
}

func (w width) cases(in oddOperands, constant *big.Int) []oddCase {
	x, y, d, n, sx, sy, sd := in.x, in.y, in.d, in.n, w.signed(in.x), w.signed(in.y), w.signed(in.d)
	z := func() *big.Int { return new(big.Int) }
	word := func(n int) *big.Int { return big.NewInt(int64(n)) }
	truth := func(op string, holds bool) oddCase {
		return oddCase{"%t = " + op + " %bool %x %y\n%r = OpSelect %u32 %t %one %zero", 32, word(int(number(holds)))}
	}
	toInt := func(f float64, isSigned bool) *big.Int {
		if math.IsNaN(f) {
			return z()
		}
		whole, _ := big.NewFloat(f).Int(nil)
		if math.IsInf(f, 0) {
			whole = z().Mul(power(uint(w)), word(int(math.Copysign(1, f))))
		}
		return w.clamp(whole, isSigned)
	}
	toFloat := func(op string, f floatFormat, n *big.Int) oddCase {
		code := fmt.Sprintf("%%t = %s %%f%d %%x\n%%r = OpBitcast %%u%[2]d %%t", op, f.width)
		if f.towardZero {
			code = "OpDecorate %t FPRoundingMode RTZ\n" + code
		}
		return oddCase{code, width(f.width), z().SetUint64(f.encode(exact().SetInt(n)))}
	}
	half, single, double := floatFormat{width: 16, fraction: 10}, floatFormat{width: 32, fraction: 23}, floatFormat{width: 64, fraction: 52}
	ones, reversed := 0, z()
	for _, word := range x.Bits() {
		ones += bits.OnesCount(uint(word))
	}
	for i := range int(w) {
		reversed.SetBit(reversed, int(w)-1-i, x.Bit(i))
	}
	modulus := z().Mod(sx, sd)
	if sd.Sign() < 0 && modulus.Sign() != 0 {
		modulus.Add(modulus, sd)
	}
	field, picked := z().Rsh(x, n), x
	if x.Cmp(y) > 0 {
		picked = y
	}
	chosen := map[string]int{constant.String(): 1}[z().Xor(z().And(x, word(1)), constant).String()]
	return []oddCase{
		{"%r = OpIAdd %T %x %y", w, z().Add(x, y)},
		{"%r = OpISub %T %x %y", w, z().Sub(x, y)},
		{"%r = OpIMul %T %x %y", w, z().Mul(x, y)},
		{"%t = OpNot %T %x\n%r = OpBitwiseXor %T %t %c", w, z().Xor(z().Not(x), constant)},
		{"%r = OpUDiv %T %x %d", w, z().Quo(x, d)},
		{"%r = OpUMod %T %x %d", w, z().Rem(x, d)},
		{"%r = OpSDiv %T %x %d", w, z().Quo(sx, sd)},
		{"%r = OpSMod %T %x %d", w, modulus},
		{"%r = OpShiftLeftLogical %T %x %n", w, z().Lsh(x, n)},
		{"%r = OpShiftRightLogical %T %x %n", w, z().Rsh(x, n)},
		{"%r = OpShiftRightArithmetic %T %x %n", w, z().Rsh(sx, n)},
		truth("OpIEqual", x.Cmp(y) == 0), truth("OpULessThanEqual", x.Cmp(y) <= 0), truth("OpSGreaterThan", sx.Cmp(sy) > 0),
		{"%r = OpSConvert %u64 %x", 64, sx},
		{"%t = OpUConvert %u16 %x\n%r = OpSConvert %T %t", w, width(16).signed(width(16).wrap(x))},
		{"%r = OpSConvert %longer %x", w + 71, sx},
		{"%r = OpSatConvertSToU %u16 %x", 16, width(16).clamp(sx, false)},
		{"%t = OpSConvert %longer %x\n%s = OpIAdd %longer %t %t\nOpDecorate %r SaturatedConversion\n%r = OpSConvert %T %s", w, w.clamp(z().Add(sx, sx), true)},
		toFloat("OpConvertUToF", single, x), toFloat("OpConvertSToF", double, sx), toFloat("OpConvertSToF", half, sx),
		toFloat("OpConvertSToF", floatFormat{width: 32, fraction: 23, towardZero: true}, sx),
		{"%r = OpConvertFToS %T %g", w, toInt(in.f, true)},
		{"%r = OpConvertFToU %T %f", w, toInt(float64(float32(in.f)), false)},
		{"%r = OpBitCount %T %x", w, word(ones)},
		{"%r = OpBitReverse %T %x", w, reversed},
		{"%t = OpISub %u32 %width %n\n%r = OpBitFieldSExtract %T %x %n %t", w, (w - width(n)).signed(field)},
		{"%r = OpExtInst %T %std clz %x", w, word(int(w) - x.BitLen())},
		{"%r = OpExtInst %T %std ctz %d", w, word(int(d.TrailingZeroBits()))},
		{"%r = OpExtInst %T %std u_min %x %y", w, picked},
		{"%r = OpExtInst %T %std s_add_sat %x %y", w, w.clamp(z().Add(sx, sy), true)},
		{"%r = OpExtInst %T %std s_sub_sat %x %y", w, w.clamp(z().Sub(sx, sy), true)},
		{"%r = OpExtInst %T %std s_mul_hi %x %y", w, z().Rsh(z().Mul(sx, sy), uint(w))},
		{"%t = OpUConvert %T %n\n%r = OpExtInst %T %std rotate %x %t", w, z().Or(z().Lsh(x, n), z().Rsh(x, uint(w)-n))},
		{"%a = OpBitwiseAnd %T %x %unit\n%t = OpBitwiseXor %T %a %c\nOpSwitch %t %s " + constant.String() + " %b\n" +
			"%b = OpLabel\nOpBranch %e\n%s = OpLabel\nOpBranch %e\n%e = OpLabel\n%r = OpPhi %T %y %b %c %s", w, []*big.Int{constant, y}[chosen]},
		{"%a = OpCompositeConstruct %pair %x %y\n%r = OpIMul %pair %a %a", 2 * w, z().Or(w.wrap(z().Mul(x, x)), z().Lsh(z().Mul(y, y), uint(w)))},
		{"%a = OpBitwiseAnd %T %x %unit\n%t = OpAccessChain %constantT %table %a\n%r = OpLoad %T %t", w, []*big.Int{constant, word(1)}[x.Bit(0)]},
		{"%r = OpCopyObject %T %argument", w, constant},
	}
}

// slot is the room of each operand and result. It is odd, so that none is aligned.
func (w width) slot() int { return int(2*w+71)/8 + 9 | 1 }

func (w width) kernel(cases []oddCase, constant *big.Int) []byte {
	var decorations, constants, code strings.Builder
	at := func(name, buffer, base, t string, slot int) {
		fmt.Fprintf(&constants, "%%%s_at = OpConstant %%u64 %d\n", name, slot*w.slot()*oddInvocations)
		fmt.Fprintf(&code, "%%%s_byte = OpPtrAccessChain %%to_u8 %s %%%[1]s_at\n%%%[1]s_own = OpPtrAccessChain %%to_u8 %%%[1]s_byte %[3]s\n", name, buffer, base)
		fmt.Fprintf(&code, "%%%s_ptr = OpBitcast %%to_%s %%%[1]s_own\n", name, t)
	}
	for i, operand := range [][2]string{{"x", "T"}, {"y", "T"}, {"d", "T"}, {"n", "u32"}, {"g", "f64"}} {
		at(operand[0], "%in", "%own", operand[1], i)
		fmt.Fprintf(&code, "%%%s = OpLoad %%%s %%%[1]s_ptr Aligned 1\n", operand[0], operand[1])
	}
	code.WriteString("%f = OpFConvert %f32 %g\n")
	for i, c := range cases {
		var resultType string
		for line := range strings.Lines(c.code) {
			words := strings.Fields(line)
			if words[0] == "%r" {
				resultType = words[3][1:]
			}
			for j, word := range words {
				if len(word) == 2 && word[0] == '%' && strings.ContainsAny(word[1:], "abestr") {
					words[j] = fmt.Sprint(word, i)
				}
			}
			if words[0] == "OpDecorate" {
				fmt.Fprintln(&decorations, strings.Join(words, " "))
			} else {
				fmt.Fprintln(&code, strings.Join(words, " "))
			}
		}
		at(fmt.Sprint("r", i), "%out", "%own", resultType, i)
		fmt.Fprintf(&code, "OpStore %%r%d_ptr %%r%[1]d Aligned 1\n", i)
	}
	return []byte(strings.NewReplacer("DECORATIONS", decorations.String(), "CONSTANTS", constants.String(), "CODE", code.String(),
		"WIDTH", fmt.Sprint(w), "LONGER", fmt.Sprint(w+71), "SLOT", fmt.Sprint(w.slot()), "NUMBER", constant.String()).Replace(oddKernel))
}

const oddKernel = `OpCapability Kernel
OpCapability Addresses
OpCapability ArbitraryPrecisionIntegersALTERA
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "main" %id
OpDecorate %id BuiltIn GlobalInvocationId
DECORATIONS
%void = OpTypeVoid
%bool = OpTypeBool
%u8 = OpTypeInt 8 0
%u16 = OpTypeInt 16 0
%u32 = OpTypeInt 32 0
%u64 = OpTypeInt 64 0
%T = OpTypeInt WIDTH 0
%longer = OpTypeInt LONGER 0
%f16 = OpTypeFloat 16
%f32 = OpTypeFloat 32
%f64 = OpTypeFloat 64
%pair = OpTypeVector %T 2
%ids = OpTypeVector %u64 3
%input = OpTypePointer Input %ids
%to_u8 = OpTypePointer CrossWorkgroup %u8
%to_u16 = OpTypePointer CrossWorkgroup %u16
%to_u32 = OpTypePointer CrossWorkgroup %u32
%to_u64 = OpTypePointer CrossWorkgroup %u64
%to_f64 = OpTypePointer CrossWorkgroup %f64
%to_T = OpTypePointer CrossWorkgroup %T
%to_longer = OpTypePointer CrossWorkgroup %longer
%to_pair = OpTypePointer CrossWorkgroup %pair
%zero = OpConstant %u32 0
%one = OpConstant %u32 1
%two = OpConstant %u32 2
%subgroup = OpConstant %u32 3
%width = OpConstant %u32 WIDTH
%slot = OpConstant %u64 SLOT
%unit = OpConstant %T 1
%c = OpConstant %T NUMBER
CONSTANTS
%array = OpTypeArray %T %two
%constantT = OpTypePointer UniformConstant %T
%constantArray = OpTypePointer UniformConstant %array
%entries = OpConstantComposite %array %c %unit
%table = OpVariable %constantArray UniformConstant %entries
%id = OpVariable %input Input
%signature = OpTypeFunction %void %to_u8 %to_u8 %T
%main = OpFunction %void None %signature
%in = OpFunctionParameter %to_u8
%out = OpFunctionParameter %to_u8
%argument = OpFunctionParameter %T
%entry = OpLabel
%all = OpLoad %ids %id
%i = OpCompositeExtract %u64 %all 0
%own = OpIMul %u64 %i %slot
CODE
OpReturn
OpFunctionEnd
`

// check runs the cases that a function gives for each invocation, and compares every byte of the results' buffer.
func (w width) check(t *testing.T, d device, lanes int, casesOf func(i int, all []oddOperands, constant *big.Int) []oddCase) {
	random := rand.New(rand.NewPCG(5, uint64(w)))
	constant := w.draw(random)
	constant.SetBit(constant, int(w)-1, 1)
	operands := make([]oddOperands, oddInvocations)
	slot := func(buffer []byte, n, i int) []byte { return buffer[(n*oddInvocations+i)*w.slot():][:w.slot()] }
	in := bytes.Repeat([]byte{0xff}, 5*oddInvocations*w.slot())
	for i := range operands {
		o := oddOperands{x: w.draw(random), y: w.draw(random), d: w.draw(random), n: random.UintN(uint(w))}
		o.f = math.Ldexp(random.NormFloat64(), random.IntN(int(w)+6)-3)
		if i < 4 {
			o.y, o.f = o.x, []float64{math.NaN(), math.Inf(1), math.Inf(-1), -math.Ldexp(1, int(w)-1)}[i]
		}
		if o.d.Sign() == 0 || w.signed(o.d).Cmp(big.NewInt(-1)) == 0 {
			o.d.SetInt64(1)
		}
		operands[i] = o
		for n, x := range []*big.Int{o.x, o.y, o.d} {
			w.put(slot(in, n, i), x)
		}
		width(32).put(slot(in, 3, i), big.NewInt(int64(o.n)))
		width(64).put(slot(in, 4, i), new(big.Int).SetUint64(math.Float64bits(o.f)))
	}
	cases := casesOf(0, operands, constant)
	got := bytes.Repeat([]byte{0xa5}, len(cases)*oddInvocations*w.slot())
	want := bytes.Clone(got)
	argument := make([]byte, min(1<<bits.Len(uint(w-1)/8), (w+63)/64*8))
	w.put(argument, constant)
	d.load(t, w.kernel(cases, constant), compute.Options{Lanes: lanes}).run(t, compute.Entry{Local: [3]uint32{oddInvocations, 1, 1}}, []uint32{1},
		compute.Arg(0, compute.Buffer(in)), compute.Arg(1, compute.Buffer(got)), compute.Arg(2, compute.Buffer(argument)))
	failed := map[int]bool{}
	for i, o := range operands {
		for n, c := range casesOf(i, operands, constant) {
			c.bits.put(slot(want, n, i), c.want)
			if !bytes.Equal(slot(got, n, i), slot(want, n, i)) && !failed[n] {
				failed[n] = true
				t.Errorf("%s\nof %#x, %#x, %#x, %d, %g\n got % x\nwant % x", c.code, o.x, o.y, o.d, o.n, o.f, slot(got, n, i), slot(want, n, i))
			}
		}
	}
}

func TestOddIntegers(t *testing.T) {
	for _, c := range []struct {
		width
		device
		lanes int
	}{
		{5, device{}, 64}, {24, device{}, 16}, {33, device{}, 32}, {48, device{}, 8}, {65, device{}, 4}, {128, device{}, 8}, {200, device{}, 1}, {330, device{}, 4},
		{12, gpus[0], 0}, {128, gpus[0], 0}, {48, gpus[1], 0}, {65, gpus[1], 0},
	} {
		t.Run(fmt.Sprintf("%d bits %s at %d lanes", c.width, c.name, c.lanes), func(t *testing.T) {
			c.check(t, c.device, c.lanes, func(i int, all []oddOperands, constant *big.Int) []oddCase { return c.cases(all[i], constant) })
		})
	}
}

func TestGroupOperationsOnOddIntegers(t *testing.T) {
	const lanes = 32
	for _, w := range []width{24, 100} {
		onEach(t, []device{{}, gpus[0], gpus[2]}, func(t *testing.T, d device) {
			w.check(t, d, lanes, func(i int, all []oddOperands, _ *big.Int) []oddCase {
				sum, least := new(big.Int), w.clamp(power(uint(w)), true)
				for j := i / lanes * lanes; j < (i/lanes+1)*lanes; j++ {
					sum.Add(sum, all[j].x)
					if x := w.signed(all[j].x); j < i && x.Cmp(least) < 0 {
						least = x
					}
				}
				return []oddCase{
					{"%r = OpGroupNonUniformIAdd %T %subgroup Reduce %x", w, sum},
					{"%r = OpGroupNonUniformSMin %T %subgroup ExclusiveScan %x", w, least},
					{"%r = OpGroupNonUniformShuffleXor %T %subgroup %x %one", w, all[i^1].x},
					{"%r = OpGroupBroadcast %T %two %x %one", w, all[1].x},
				}
			})
		})
	}
}

func TestOddIntegersNeedNoLibrary(t *testing.T) {
	const w = width(130)
	one := big.NewInt(1)
	module := w.kernel(w.cases(oddOperands{x: one, y: one, d: one}, power(129)), power(129))
	for _, cpu := range []string{"sm_80", "gfx942"} {
		lacks(t, assemble(t, module, spirv2ll.Options{CPU: cpu}), `\bcall\b`, "s_swappc")
	}
	neutral := must(spirv2ll.TranslateModule(t.Context(), must(spirv.Parse(module))(t), spirv2ll.Options{}))(t)
	contains(t, string(irtest.Run(t, []byte(neutral.String()), "opt-22", "-S", "-passes=verify")), "xor i130 .*, -"+power(129).String())
	contains(t, string(irtest.FromMLIR(t, neutral.AppendMLIR(nil))), "xor i130 .*, -"+power(129).String())
}
