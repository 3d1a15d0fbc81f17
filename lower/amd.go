package lower

import (
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// amdInstruction builds an instruction of AMD's sets from the standard ones, so
// that every target has it. It returns nil for one that it does not know.
func (l *lowerer) amdInstruction(set, name string) *ir.Value {
	if name == "" || l.in.Type == 0 || l.b.Block == nil {
		return nil
	}
	var args []*ir.Value
	for _, arg := range l.arguments(l.Source.Operands(l.in)[2:]) {
		args = append(args, arg.value)
	}
	var result *ir.Value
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
func trinary(b *ir.Builder, name string, t *ir.Type, args []*ir.Value) *ir.Value {
	if len(args) != 3 || args[0].Type != t || args[1].Type != t || args[2].Type != t || name[0] == 'F' && !t.IsFloat() || name[0] != 'F' && !t.IsInt() {
		return nil
	}
	pair := map[byte][2]ir.Intrinsic{
		'F': {ir.MinNum, ir.MaxNum}, 'U': {ir.UMin, ir.UMax}, 'S': {ir.SMin, ir.SMax},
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

type amdLanes struct{ *ir.Builder }

func (b amdLanes) word(n int64) *ir.Value { return b.Int(ir.I32, n) }

// instruction returns nil if the types are wrong.
func (b amdLanes) instruction(name string, t *ir.Type, args []*ir.Value) *ir.Value {
	query := builtin.New(builtin.Query, uint32(spirv.BuiltInSubgroupLocalInvocationId))
	query.Shader = true
	lane := b.Builtin(query, ir.I32)
	takes := func(types ...*ir.Type) bool {
		for i, t := range types {
			if len(args) != len(types) || args[i].Type != t {
				return false
			}
		}
		return t.IsInt() || t.IsFloat()
	}
	switch {
	case name == "SwizzleInvocationsAMD" && takes(t, ir.Vector(ir.I32, 4)):
		offset := b.Emit(ir.OpExtractElement, ir.I32, args[1], b.And(lane, b.word(3)))
		return b.fromActive(args[0], b.Or(b.And(lane, b.word(-4)), b.And(offset, b.word(3))))
	case name == "SwizzleInvocationsMaskedAMD" && takes(t, ir.Vector(ir.I32, 3)):
		masks := b.Members(args[1])
		low := b.And(b.Xor(b.Or(b.And(lane, masks[0]), masks[1]), masks[2]), b.word(31))
		return b.fromActive(args[0], b.Or(b.And(lane, b.word(32)), low))
	case name == "WriteInvocationAMD" && takes(t, t, ir.I32):
		return b.Select(b.Compare(ir.EQ, lane, args[2]), args[1], args[0])
	case name == "MbcntAMD" && t == ir.I32 && (takes(ir.I64) || takes(ir.I32)):
		below := b.Sub(b.bit(lane), b.Int(ir.I64, 1))
		return b.Resize(b.Intrinsic(ir.Ctpop, b.And(b.Resize(args[0], ir.I64, false), below)), t, false)
	}
	return nil
}

func (b amdLanes) bit(lane *ir.Value) *ir.Value {
	return b.Binary(ir.OpShl, b.Int(ir.I64, 1), b.Resize(lane, ir.I64, false))
}

// fromActive gives another lane's x, or zero if that lane is off.
func (b amdLanes) fromActive(x, source *ir.Value) *ir.Value {
	inSubgroup := func(op spirv.Op, t *ir.Type, args ...*ir.Value) *ir.Value {
		call := builtin.NewCore(op)
		call.Shader = true
		return b.Builtin(call, t, append([]*ir.Value{b.word(int64(spirv.ScopeSubgroup))}, args...)...)
	}
	words := inSubgroup(spirv.OpGroupNonUniformBallot, ir.Vector(ir.I32, 4), b.Bool(true))
	isOn := inSubgroup(spirv.OpGroupNonUniformBallotBitExtract, ir.I1, words, source)
	return b.Select(isOn, inSubgroup(spirv.OpGroupNonUniformShuffle, x.Type, x, source), b.Zero(x.Type))
}
