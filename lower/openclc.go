package lower

import (
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// LLVM's SPIR-V back end leaves some of OpenCL C's library as imported
// functions. A target that runs the code gets the instructions that they stand for.

// legacyAtomics gives the signed and the unsigned instruction for atomic_NAME and atom_NAME.
var legacyAtomics = map[string][2]spirv.Op{
	"add": {spirv.OpAtomicIAdd, spirv.OpAtomicIAdd}, "sub": {spirv.OpAtomicISub, spirv.OpAtomicISub},
	"inc": {spirv.OpAtomicIIncrement, spirv.OpAtomicIIncrement}, "dec": {spirv.OpAtomicIDecrement, spirv.OpAtomicIDecrement},
	"min": {spirv.OpAtomicSMin, spirv.OpAtomicUMin}, "max": {spirv.OpAtomicSMax, spirv.OpAtomicUMax},
	"and": {spirv.OpAtomicAnd, spirv.OpAtomicAnd}, "or": {spirv.OpAtomicOr, spirv.OpAtomicOr},
	"xor": {spirv.OpAtomicXor, spirv.OpAtomicXor}, "xchg": {spirv.OpAtomicExchange, spirv.OpAtomicExchange},
}

// The first of OpenCL's numbers for channel orders and types. SPIR-V counts from zero.
const (
	firstChannelOrder = 0x10B0
	firstChannelType  = 0x10D0
)

// demangle splits the symbol of a free function into its name and its parameters.
func demangle(symbol string) (name, params string) {
	rest, ok := strings.CutPrefix(symbol, "_Z")
	digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
	if n, err := strconv.Atoi(rest[:digits]); ok && err == nil && n < len(rest)-digits {
		return rest[digits : digits+n], rest[digits+n:]
	}
	return "", ""
}

// libraryCall lowers a call of such a function. It returns nil for any other.
func (l *lowerer) libraryCall() *llvmgen.Value {
	symbol, _, imported := l.linkage(spirv.ID(l.in.Operands[0]))
	if !imported || !l.options.Concrete || l.Shader {
		return nil
	}
	if v := l.hipCall(symbol); v != nil || len(l.in.Operands) < 2 {
		return v
	}
	name, params := demangle(symbol)
	args, t := l.values(l.in.Operands[1:]), l.resultType().value
	if image := l.argType(1).image; image != nil && t == llvmgen.I32 && len(args) == 1 {
		query := func(op spirv.Op, first int64) *llvmgen.Value {
			v := l.callCore(op, t, args...)
			builtin.Of(v).Image = image
			return l.b.Add(v, l.b.Int(t, first))
		}
		switch name {
		case "get_image_channel_order":
			return query(spirv.OpImageQueryOrder, firstChannelOrder)
		case "get_image_channel_data_type":
			return query(spirv.OpImageQueryFormat, firstChannelType)
		}
	}
	prefix, operation, _ := strings.Cut(name, "_")
	ops, known := legacyAtomics[operation]
	operands := 2
	if operation == "inc" || operation == "dec" {
		operands = 1
	}
	if !known || prefix != "atom" && prefix != "atomic" || len(args) != operands || !args[0].Type.IsPointer() ||
		operands == 2 && args[1].Type != t || t != llvmgen.I32 && t != llvmgen.I64 && (t != llvmgen.F32 || operation != "xchg") {
		return nil
	}
	op := ops[0]
	if strings.HasSuffix(params, "j") || strings.HasSuffix(params, "m") {
		op = ops[1]
	}
	device, relaxed := l.b.Int(llvmgen.I32, int64(spirv.ScopeDevice)), l.b.Zero(llvmgen.I32)
	return l.callCore(op, t, append([]*llvmgen.Value{args[0], device, relaxed}, args[1:]...)...)
}
