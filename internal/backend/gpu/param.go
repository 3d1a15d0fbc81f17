package gpu

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The parameters are built from the list that reflection reports, so that the two agree.

// maxBlockParamBytes is far more than a GPU's launch can pass.
const maxBlockParamBytes = 1 << 20

// callEntry gives the kernel its parameters, and a body that calls the entry point.
func (k *function) callEntry() {
	b := pass.At(k.F.NewBlock("entry"))
	b.Pos = k.F.Pos
	var args []*ir.Value
	for i, p := range k.launch.Parameters {
		var value *ir.Type
		if i < len(k.entry.Args) {
			value = k.entry.Func.Params[i].Type
		}
		param := k.addParam(p, value)
		param.Name = cmp.Or(p.Name, string(p.Kind))
		if p.Name != "" && p.Set != nil && !param.Type.IsPointer() {
			param.Name += ".size"
		}
		if p.Name != "" && p.Set != nil && p.Kind == spirv.GPUSampler {
			param.Name += ".sampler"
		}
		if value != nil {
			args = append(args, k.argument(b, p, param, i))
		}
	}
	b.Call(k.entry.Func, args...)
	b.Ret()
}

// addParam takes the type of the entry point's own parameter, if it has one.
func (k *function) addParam(p spirv.GPUParameter, value *ir.Type) *ir.Value {
	switch {
	case p.Kind == spirv.GPUAddress, p.Kind == spirv.GPUDescriptors, p.Kind == spirv.GPUImage, p.Kind == spirv.GPUSampler, p.Kind == spirv.GPUHandles:
		return k.F.AddParam(ir.Pointer(GlobalSpace))
	case p.Kind == spirv.GPUPushConstants, p.Kind == spirv.GPUValue && !isNumber(value):
		if p.Size > maxBlockParamBytes {
			k.Refuse(spirv.OverLimit, k.F.Pos, "a parameter or push constants of %d bytes; the limit is %d", p.Size, maxBlockParamBytes)
		}
		return k.Vendor.AddBlockParam(k.F, int64(p.Size), int64(p.Alignment))
	case value == ir.F32 || value == ir.F64:
		return k.F.AddParam(value)
	}
	return k.F.AddParam(ir.Int(8 * int(p.Size)))
}

func isNumber(t *ir.Type) bool { return t.Bits > 0 && t.Bits <= 64 }

func flat(b *ir.Builder, pointer *ir.Value) *ir.Value {
	return b.Cast(ir.OpAddrSpaceCast, pointer, ir.Ptr)
}

// argument makes a kernel's argument i of its parameter.
func (k *function) argument(b *ir.Builder, p spirv.GPUParameter, param *ir.Value, i int) *ir.Value {
	arg, t, attrs := k.entry.Args[i], k.entry.Func.Params[i].Type, k.entry.Func.ParamAttrs[i]
	switch {
	case arg.ByValue != nil:
		return flat(b, param)
	case p.Kind == spirv.GPUWorkgroupOffset:
		return b.GEP(ir.I8, k.dynamicMemory().Address, b.Resize(param, ir.I64, false))
	case p.Kind == spirv.GPUImage, p.Kind == spirv.GPUSampler:
		k.F.ParamAttrs[i] = unchanging()
		return flat(b, param)
	case p.Kind == spirv.GPUAddress:
		if arg.Class == spirv.StorageClassUniformConstant || slices.Contains(attrs, noAlias) && slices.Contains(attrs, readOnly) {
			k.F.ParamAttrs[i] = unchanging()
		}
		return flat(b, param)
	case !isNumber(t):
		return b.Load(t, flat(b, param), int64(p.Alignment))
	case t.IsInt():
		return b.Resize(param, t, false)
	}
	return b.Bitcast(param, t)
}

var noAlias, readOnly = ir.Keyword("noalias"), ir.Keyword("readonly")

// unchanging marks memory that nothing writes during a launch. No other is
// noalias, since LLVM would then take it that a barrier leaves that memory alone.
func unchanging() []ir.Attr { return []ir.Attr{noAlias, readOnly} }

// paramOf returns the number of the first parameter that passes a shader's variable, or -1.
func (k *function) paramOf(v *lower.Variable) int {
	switch {
	case k.launch == nil || !k.Shader:
		return -1
	case v.Class == spirv.StorageClassPushConstant:
		return slices.IndexFunc(k.launch.Parameters, func(p spirv.GPUParameter) bool { return p.Kind == spirv.GPUPushConstants })
	case v.Resource != lower.NoHandle:
		return k.findParam(v, append([]spirv.GPUParameterKind{spirv.GPUHandles}, handleParams[v.Resource]...)...)
	}
	return k.findParam(v, spirv.GPUAddress, spirv.GPUDescriptors)
}

// findParam returns the number of the first parameter at a variable's binding that is of one of some kinds, or -1.
func (k *function) findParam(v *lower.Variable, kinds ...spirv.GPUParameterKind) int {
	set, _ := v.Literal(spirv.DecorationDescriptorSet)
	binding, isBound := v.Literal(spirv.DecorationBinding)
	return slices.IndexFunc(k.launch.Parameters, func(p spirv.GPUParameter) bool {
		return isBound && p.Set != nil && *p.Set == set && *p.Binding == binding && slices.Contains(kinds, p.Kind)
	})
}

// resource returns the address of element n of a shader's variable.
func (k *function) resource(b *ir.Builder, v *lower.Variable, n *ir.Value) *ir.Value {
	if v.Resource != lower.NoHandle {
		return k.handle(b, v, n)
	}
	return k.buffer(b, v, n)
}

// buffer gives element n of a shader's variable, with its size. Past the end of
// a descriptor array, a buffer is empty.
func (k *function) buffer(b *ir.Builder, v *lower.Variable, n *ir.Value) *ir.Value {
	i := k.paramOf(v)
	p, first := k.launch.Parameters[i], flat(b, k.F.Params[i])
	zero := b.Zero(ir.I64)
	switch p.Kind {
	case spirv.GPUPushConstants:
		return pass.GlobalSpace.Mark(b, first, b.Int(ir.I64, int64(p.Size)))
	case spirv.GPUAddress:
		if !slices.ContainsFunc(k.Variables, func(w *lower.Variable) bool { return k.paramOf(w) == i && !isUniformBuffer(w) }) {
			k.F.ParamAttrs[i] = unchanging()
		}
		return pass.GlobalSpace.Mark(b, first, b.Select(b.Compare(ir.EQ, n, zero), k.F.Params[i+1], zero))
	}
	k.F.ParamAttrs[i] = unchanging()
	exists := b.Bool(true)
	if k.Options.Bounds == options.Robust {
		exists = b.Compare(ir.ULT, n, k.F.Params[i+1])
	}
	descriptor := b.GEP(b.Array(ir.I64, 2), first, b.Select(exists, n, zero))
	base, bytes := b.Load(ir.Pointer(GlobalSpace), descriptor, 0), b.Load(ir.I64, b.Offset(descriptor, 8), 0)
	return pass.GlobalSpace.Mark(b, flat(b, base), b.Select(exists, bytes, zero))
}

func isUniformBuffer(v *lower.Variable) bool {
	return v.Class == spirv.StorageClassUniform && !v.IsBufferBlock
}

// bindResources replaces the uses of a shader's resources by its parameters.
func (k *function) bindResources() {
	addressOf := func(b *ir.Builder, g *ir.Global) *ir.Value {
		v := k.variables[g]
		if v == nil || k.paramOf(v) < 0 {
			return g.Address
		}
		if v.IsArray {
			k.Refuse(spirv.Unsupported, b.Pos, "a use of the whole descriptor array %q", g.Name)
		}
		return k.resource(b, v, b.Zero(ir.I64))
	}
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.OpGEP {
			if variable := k.variables[v.Args[0].Global()]; variable != nil && variable.IsArray && k.paramOf(variable) >= 0 {
				if element := k.descriptorElement(b, v, variable); element != nil {
					return element
				}
			}
		}
		return v
	})
	pass.SubstituteGlobals(k.F, addressOf)
}

// descriptorElement replaces a GEP into a descriptor array. It returns nil if that picks no one element.
func (k *function) descriptorElement(b *ir.Builder, gep *ir.Value, v *lower.Variable) *ir.Value {
	t, indices, n := v.Global.Type, gep.Args[2:], b.Zero(ir.I64)
	for ; t.Kind == ir.KindArray; t, indices = t.Elem, indices[1:] {
		if len(indices) == 0 {
			return nil
		}
		n = b.Add(b.Mul(n, b.Int(ir.I64, int64(t.Len))), b.Resize(indices[0], ir.I64, true))
	}
	return b.GEP(t, k.resource(b, v, n), append([]*ir.Value{i32(b, 0)}, indices...)...)
}
