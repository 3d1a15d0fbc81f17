package ir

import "strconv"

// Intrinsic is one of LLVM's target-neutral intrinsics. All of them exist in
// LLVM 15. The printer mangles and declares them.
type Intrinsic uint8

// The intrinsics. Those up to FPToUISat work element by element. Abs, Ctlz and
// Cttz take one argument and are defined on all of its values.
const (
	FAbs Intrinsic = iota
	Sqrt
	Floor
	Ceil
	FTrunc
	Round
	RoundEven
	FMA
	FMulAdd
	ArithmeticFence
	CopySign
	MinNum
	MaxNum
	SMin
	SMax
	UMin
	UMax
	Abs
	Ctpop
	Ctlz
	Cttz
	BitReverse
	BSwap
	FShl
	FShr
	SAddSat
	UAddSat
	SSubSat
	USubSat
	FPToSISat // gives the nearest integer of the result's type, and 0 for a NaN
	FPToUISat

	MaskedLoad  // (pointer, mask, otherwise), aligned as the Value says
	Gather      // (pointers, mask, otherwise)
	MaskedStore // (value, pointer, mask)
	Scatter     // (value, pointers, mask)
	MemCopy     // (to, from, bytes), both aligned as the Value says
	MemSet      // (to, byte, bytes)
	Trap
	Assume        // (condition)
	Expect        // (integer, its likely value)
	LifetimeStart // (bytes, alloca)
	LifetimeEnd   // (bytes, alloca)

	intrinsicCount
)

// overloadResult stands for the result's type in a list of overloads.
const overloadResult = -1

type intrinsicRow struct {
	name      string
	arity     int
	overloads []int // arguments whose types are in the name; nil is the first
	effects   Effects
	alignAt   int    // position of an alignment operand, or 0
	falseFlag string // MLIR's name for a last operand that is always i1 false
}

var intrinsicTable = [intrinsicCount]intrinsicRow{
	FAbs: {name: "fabs", arity: 1}, Sqrt: {name: "sqrt", arity: 1}, Floor: {name: "floor", arity: 1},
	Ceil: {name: "ceil", arity: 1}, FTrunc: {name: "trunc", arity: 1}, Round: {name: "round", arity: 1},
	RoundEven: {name: "roundeven", arity: 1}, FMA: {name: "fma", arity: 3}, FMulAdd: {name: "fmuladd", arity: 3},
	ArithmeticFence: {name: "arithmetic.fence", arity: 1},
	CopySign:        {name: "copysign", arity: 2}, MinNum: {name: "minnum", arity: 2}, MaxNum: {name: "maxnum", arity: 2},
	SMin: {name: "smin", arity: 2}, SMax: {name: "smax", arity: 2},
	UMin: {name: "umin", arity: 2}, UMax: {name: "umax", arity: 2},
	Abs: {name: "abs", arity: 1, falseFlag: "is_int_min_poison"}, Ctpop: {name: "ctpop", arity: 1},
	Ctlz: {name: "ctlz", arity: 1, falseFlag: "is_zero_poison"}, Cttz: {name: "cttz", arity: 1, falseFlag: "is_zero_poison"},
	BitReverse: {name: "bitreverse", arity: 1}, BSwap: {name: "bswap", arity: 1},
	FShl: {name: "fshl", arity: 3}, FShr: {name: "fshr", arity: 3},
	SAddSat: {name: "sadd.sat", arity: 2}, UAddSat: {name: "uadd.sat", arity: 2},
	SSubSat: {name: "ssub.sat", arity: 2}, USubSat: {name: "usub.sat", arity: 2},
	FPToSISat: {name: "fptosi.sat", arity: 1, overloads: []int{overloadResult, 0}},
	FPToUISat: {name: "fptoui.sat", arity: 1, overloads: []int{overloadResult, 0}},

	MaskedLoad:  {name: "masked.load", arity: 3, overloads: []int{overloadResult, 0}, effects: Reads | Traps, alignAt: 1},
	Gather:      {name: "masked.gather", arity: 3, overloads: []int{overloadResult, 0}, effects: Reads | Traps, alignAt: 1},
	MaskedStore: {name: "masked.store", arity: 3, overloads: []int{0, 1}, effects: Writes | Traps, alignAt: 2},
	Scatter:     {name: "masked.scatter", arity: 3, overloads: []int{0, 1}, effects: Writes | Traps, alignAt: 2},
	MemCopy:     {name: "memcpy", arity: 3, overloads: []int{0, 1, 2}, effects: Reads | Writes | Traps, falseFlag: "isVolatile"},
	MemSet:      {name: "memset", arity: 3, overloads: []int{0, 2}, effects: Writes | Traps, falseFlag: "isVolatile"},
	Trap:        {name: "trap", overloads: []int{}, effects: Writes | Traps},

	Assume:        {name: "assume", arity: 1, overloads: []int{}, effects: Writes},
	Expect:        {name: "expect", arity: 2},
	LifetimeStart: {name: "lifetime.start", arity: 2, overloads: []int{1}, effects: Writes},
	LifetimeEnd:   {name: "lifetime.end", arity: 2, overloads: []int{1}, effects: Writes},
}

// String returns the intrinsic's name without its types.
func (i Intrinsic) String() string { return "llvm." + intrinsicTable[i].name }

// IsElementwise reports whether the intrinsic treats each element of a vector alone.
func (i Intrinsic) IsElementwise() bool { return i <= FPToUISat }

// appendIntrinsicName appends the mangled name of the intrinsic that v calls.
func appendIntrinsicName(dst []byte, v *Value) []byte {
	row := &intrinsicTable[v.Imm]
	dst = append(append(dst, "llvm."...), row.name...)
	if row.overloads == nil {
		return appendMangled(append(dst, '.'), v.Args[0].Type)
	}
	for _, i := range row.overloads {
		t := v.Type
		if i != overloadResult {
			t = v.Args[i].Type
		}
		dst = appendMangled(append(dst, '.'), t)
	}
	return dst
}

func appendMangled(dst []byte, t *Type) []byte {
	switch {
	case t.Kind == KindVector:
		return appendMangled(strconv.AppendInt(append(dst, 'v'), int64(t.Len), 10), t.Elem)
	case t.Kind == KindPointer:
		return strconv.AppendInt(append(dst, 'p'), int64(t.Space), 10)
	case t == BF16:
		return append(dst, "bf16"...)
	case t.Kind == KindFloat:
		return strconv.AppendInt(append(dst, 'f'), int64(t.Bits), 10)
	}
	return append(dst, t.text...)
}
