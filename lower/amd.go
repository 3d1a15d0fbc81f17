package lower

import (
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// amdInstruction builds an instruction of AMD's sets from the standard ones, so
// that every target has it. It returns nil for one that it does not know.
func (l *lowerer) amdInstruction(set, name string) *llvmgen.Value {
	if name == "" || l.in.Type == 0 || l.b.Block == nil {
		return nil
	}
	var args []*llvmgen.Value
	for _, arg := range l.arguments(l.Source.Operands(l.in)[2:]) {
		args = append(args, arg.value)
	}
	var result *llvmgen.Value
	switch t := l.resultType().value; set {
	case "SPV_AMD_shader_trinary_minmax":
		result = trinary(l.b, name, t, args)
	case "SPV_AMD_shader_ballot":
		result = amdLanes{l.b}.instruction(name, t, args)
	default:
		return nil
	}
	if result == nil {
		l.fail(spirv.Malformed, "the operands of %s do not suit it", name)
	}
	return result
}

// trinary builds FMin3AMD and its kin, or returns nil if the types are wrong.
func trinary(b *llvmgen.Builder, name string, t *llvmgen.Type, args []*llvmgen.Value) *llvmgen.Value {
	if len(args) != 3 || args[0].Type != t || args[1].Type != t || args[2].Type != t || name[0] == 'F' && !t.IsFloat() || name[0] != 'F' && !t.IsInt() {
		return nil
	}
	pair := map[byte][2]llvmgen.Intrinsic{
		'F': {llvmgen.MinNum, llvmgen.MaxNum}, 'U': {llvmgen.UMin, llvmgen.UMax}, 'S': {llvmgen.SMin, llvmgen.SMax},
	}[name[0]]
	least, greatest := b.Intrinsic(pair[0], args[0], args[1]), b.Intrinsic(pair[1], args[0], args[1])
	switch {
	case strings.Contains(name, "Min"):
		return b.Intrinsic(pair[0], least, args[2])
	case strings.Contains(name, "Max"):
		return b.Intrinsic(pair[1], greatest, args[2])
	}
	return b.Intrinsic(pair[1], least, b.Intrinsic(pair[0], greatest, args[2]))
}

type amdLanes struct{ *llvmgen.Builder }

func (b amdLanes) word(n int64) *llvmgen.Value { return b.Int(llvmgen.I32, n) }

// instruction returns nil if the types are wrong.
func (b amdLanes) instruction(name string, t *llvmgen.Type, args []*llvmgen.Value) *llvmgen.Value {
	query := builtin.New(builtin.Query, uint32(spirv.BuiltInSubgroupLocalInvocationId))
	query.Shader = true
	lane := b.Builtin(query, llvmgen.I32)
	takes := func(types ...*llvmgen.Type) bool {
		for i, t := range types {
			if len(args) != len(types) || args[i].Type != t {
				return false
			}
		}
		return t.IsInt() || t.IsFloat()
	}
	switch {
	case name == "SwizzleInvocationsAMD" && takes(t, llvmgen.Vector(llvmgen.I32, 4)):
		offset := b.Emit(llvmgen.OpExtractElement, llvmgen.I32, args[1], b.And(lane, b.word(3)))
		return b.fromActive(args[0], b.Or(b.And(lane, b.word(-4)), b.And(offset, b.word(3))))
	case name == "SwizzleInvocationsMaskedAMD" && takes(t, llvmgen.Vector(llvmgen.I32, 3)):
		masks := b.Members(args[1])
		low := b.And(b.Xor(b.Or(b.And(lane, masks[0]), masks[1]), masks[2]), b.word(31))
		return b.fromActive(args[0], b.Or(b.And(lane, b.word(32)), low))
	case name == "WriteInvocationAMD" && takes(t, t, llvmgen.I32):
		return b.Select(b.Compare(llvmgen.EQ, lane, args[2]), args[1], args[0])
	case name == "MbcntAMD" && t == llvmgen.I32 && (takes(llvmgen.I64) || takes(llvmgen.I32)):
		below := b.Sub(b.bit(lane), b.Int(llvmgen.I64, 1))
		return b.Resize(b.Intrinsic(llvmgen.Ctpop, b.And(b.Resize(args[0], llvmgen.I64, false), below)), t, false)
	}
	return nil
}

func (b amdLanes) bit(lane *llvmgen.Value) *llvmgen.Value {
	return b.Binary(llvmgen.OpShl, b.Int(llvmgen.I64, 1), b.Resize(lane, llvmgen.I64, false))
}

// fromActive gives another lane's x, or zero if that lane is off.
func (b amdLanes) fromActive(x, source *llvmgen.Value) *llvmgen.Value {
	inSubgroup := func(op spirv.Op, t *llvmgen.Type, args ...*llvmgen.Value) *llvmgen.Value {
		call := builtin.NewCore(op)
		call.Shader = true
		return b.Builtin(call, t, append([]*llvmgen.Value{b.word(int64(spirv.ScopeSubgroup))}, args...)...)
	}
	words := inSubgroup(spirv.OpGroupNonUniformBallot, llvmgen.Vector(llvmgen.I32, 4), b.Bool(true))
	isOn := inSubgroup(spirv.OpGroupNonUniformBallotBitExtract, llvmgen.I1, words, source)
	return b.Select(isOn, inSubgroup(spirv.OpGroupNonUniformShuffle, x.Type, x, source), b.Zero(x.Type))
}
