package openclname

import (
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The functions of built-in variables, by the kind of their result.
var (
	sizeQueries = map[spirv.BuiltIn]string{
		spirv.BuiltInGlobalInvocationId: "get_global_id", spirv.BuiltInLocalInvocationId: "get_local_id",
		spirv.BuiltInWorkgroupId: "get_group_id", spirv.BuiltInGlobalOffset: "get_global_offset",
		spirv.BuiltInGlobalSize: "get_global_size", spirv.BuiltInWorkgroupSize: "get_local_size",
		spirv.BuiltInEnqueuedWorkgroupSize: "get_enqueued_local_size", spirv.BuiltInNumWorkgroups: "get_num_groups",
		spirv.BuiltInGlobalLinearId: "get_global_linear_id", spirv.BuiltInLocalInvocationIndex: "get_local_linear_id",
	}
	wordQueries = map[spirv.BuiltIn]string{
		spirv.BuiltInWorkDim: "get_work_dim", spirv.BuiltInSubgroupSize: "get_sub_group_size",
		spirv.BuiltInSubgroupMaxSize: "get_max_sub_group_size", spirv.BuiltInNumSubgroups: "get_num_sub_groups",
		spirv.BuiltInNumEnqueuedSubgroups: "get_enqueued_num_sub_groups", spirv.BuiltInSubgroupId: "get_sub_group_id",
		spirv.BuiltInSubgroupLocalInvocationId: "get_sub_group_local_id",
		spirv.BuiltInSubgroupEqMask:            "get_sub_group_eq_mask", spirv.BuiltInSubgroupGeMask: "get_sub_group_ge_mask",
		spirv.BuiltInSubgroupGtMask: "get_sub_group_gt_mask", spirv.BuiltInSubgroupLeMask: "get_sub_group_le_mask",
		spirv.BuiltInSubgroupLtMask: "get_sub_group_lt_mask",
	}
)

// query reads a built-in variable, which a module may declare at another width than OpenCL C's.
func (u *use) query() *ir.Value {
	name, scalar := sizeQueries[spirv.BuiltIn(u.builtin.Code)], u.sizeType()
	if name == "" {
		name, scalar = wordQueries[spirv.BuiltIn(u.builtin.Code)], ir.I32
	}
	if name == "" || !u.result.IsInt() {
		return nil
	}
	return u.Resize(u.call(name, u.result.WithScalar(scalar), allUnsigned(u.args)...), u.result, false)
}

// library calls an instruction of OpenCL.std.
func (u *use) library() *ir.Value {
	name, args := spirv.OpenCLOp(u.builtin.Code).String(), u.args
	switch {
	case strings.HasPrefix(name, "vload"):
		return u.vload(name)
	case strings.HasPrefix(name, "vstore"):
		return u.vstore(name)
	case name == "printf":
		return u.printf()
	case name == "prefetch":
		args = []operand{args[0].constant(), args[1].unsigned()}
	case name == "fclamp":
		name = "clamp"
	case name == "nan" && u.result.Scalar() == ir.BF16:
		return nil
	case name == "s_upsample":
		args = withUnsigned(args, 1)
	case strings.HasPrefix(name, "u_"), strings.HasPrefix(name, "shuffle"), name == "nan":
		args = allUnsigned(args)
	}
	return u.call(strings.TrimPrefix(strings.TrimPrefix(name, "s_"), "u_"), u.result, args...)
}

// lengthSuffix is the number in the name of a vector's type, or "" for a scalar.
func lengthSuffix(t *ir.Type) string {
	if t.IsVector() {
		return strconv.Itoa(t.Len)
	}
	return ""
}

func (u *use) vload(instruction string) *ir.Value {
	return u.call(strings.TrimSuffix(instruction, "n")+lengthSuffix(u.result), u.result, u.args[0].unsigned(), u.args[1].constant())
}

func (u *use) vstore(instruction string) *ir.Value {
	name, isRounded := strings.CutSuffix(instruction, "_r")
	name = strings.TrimSuffix(name, "n") + lengthSuffix(u.args[0].Type)
	if isRounded {
		mode, _ := u.args[3].known()
		name += roundingSuffix(spirv.FPRoundingMode(mode))
	}
	return u.call(name, u.result, withUnsigned(u.args[:3], 1)...)
}

func roundingSuffix(mode spirv.FPRoundingMode) string { return "_" + strings.ToLower(mode.String()) }

func (u *use) printf() *ir.Value {
	const constantSpace = 2
	if u.args[0].Type.Space != constantSpace {
		return nil
	}
	if own := u.linked["printf"]; own != nil && !own.Variadic { // an import, whose calls have a fixed list
		return nil
	}
	f := u.declare("printf", u.builtin.Effects(), u.result, u.args[:1])
	if f != nil {
		f.Variadic = true
	}
	return u.callDeclared(f, u.result, u.args)
}
