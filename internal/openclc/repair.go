package openclc

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// Repair mends what LLVM's back end and Khronos's translator get wrong in the
// constants of a module that they have just made from clang's IR, and gives
// functions back the names that [Hide] took.
func Repair(m *spirv.Module) *spirv.Module {
	r := &repairer{editor: newEditor(m)}
	for _, in := range m.Instructions {
		switch in.Op {
		case spirv.OpName:
			reveal(&in, 1)
		case spirv.OpDecorate:
			if spirv.Decoration(in.Operands[1]) == spirv.DecorationLinkageAttributes {
				reveal(&in, 2)
			}
		case spirv.OpConstantNull: // the back end gives a null event a value
			in.Operands = nil
		case spirv.OpSpecConstantOp:
			r.retypeByteOffset(&in)
		case spirv.OpConstantComposite, spirv.OpSpecConstantComposite:
			in = r.withCastMembers(in)
			r.defs[in.Result] = in
		case spirv.OpVariable:
			if len(in.Operands) > 1 && spirv.StorageClass(in.Operands[0]) != spirv.StorageClassFunction {
				in.Operands[1] = r.cast(in.Operands[1], r.pointee(in.Type))
			}
		}
		r.code = append(r.code, in)
	}
	return &spirv.Module{Version: m.Version, Generator: m.Generator, Bound: uint32(r.bound), Instructions: r.code}
}

type repairer struct {
	*editor
	code []spirv.Instruction
}

// pointee returns what a type points to, or 0 if it is no typed pointer.
func (r *repairer) pointee(t spirv.ID) spirv.ID {
	if def := r.defs[t]; def.Op == spirv.OpTypePointer {
		return spirv.ID(def.Operands[1])
	}
	return 0
}

// cast gives a constant the type t, if the two differ only in what their pointers point to.
func (r *repairer) cast(constant uint32, t spirv.ID) uint32 {
	in := r.defs[spirv.ID(constant)]
	from, to := r.defs[in.Type], r.defs[t]
	switch {
	case in.Type == t || from.Op != to.Op:
		return constant
	case in.Op == spirv.OpConstantNull:
		in.Type = t
	case to.Op == spirv.OpTypePointer && from.Operands[0] == to.Operands[0]:
		in = spirv.Instruction{Op: spirv.OpSpecConstantOp, Type: t, Operands: []uint32{uint32(spirv.OpBitcast), constant}}
	case in.Op == spirv.OpConstantComposite || in.Op == spirv.OpSpecConstantComposite:
		in.Type = t
		in = r.withCastMembers(in)
	default:
		return constant
	}
	in = r.define(in)
	r.code = append(r.code, in)
	return uint32(in.Result)
}

// retypeByteOffset mends an address inside a variable. Clang counts it in bytes,
// and both producers apply that count to the variable's own type.
func (r *repairer) retypeByteOffset(in *spirv.Instruction) {
	op := spirv.Op(in.Operands[0])
	if op != spirv.OpPtrAccessChain && op != spirv.OpInBoundsPtrAccessChain || r.describe(r.pointee(in.Type)) != integer(8, false) {
		return
	}
	base, indices := in.Operands[1], in.Operands[2:]
	if len(indices) == 2 && r.defs[spirv.ID(indices[0])].Op == spirv.OpConstantNull { // the back end adds this one
		indices = indices[1:]
	}
	if len(indices) == 1 && r.describe(r.defs[spirv.ID(indices[0])].Type).bits == 64 {
		in.Operands = []uint32{uint32(op), r.cast(base, in.Type), indices[0]}
	}
}

// withCastMembers casts the pointers in a composite, which the back end leaves with the types of their variables.
func (r *repairer) withCastMembers(in spirv.Instruction) spirv.Instruction {
	t := r.defs[in.Type]
	if t.Op == spirv.OpTypeStruct && len(t.Operands) != len(in.Operands) {
		return in
	}
	in.Operands = slices.Clone(in.Operands)
	for i, member := range in.Operands {
		want := t.Operands[0]
		if t.Op == spirv.OpTypeStruct {
			want = t.Operands[i]
		}
		in.Operands[i] = r.cast(member, spirv.ID(want))
		if op := r.defs[spirv.ID(in.Operands[i])].Op; op == spirv.OpSpecConstantOp || op == spirv.OpSpecConstantComposite {
			in.Op = spirv.OpSpecConstantComposite
		}
	}
	return in
}
