package cpu

import (
	"maps"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// A function that is recursive, or whose address is taken, cannot be inlined.
// It stays scalar and is called for each active lane. All such functions have
// one signature: the kernel's own parameters, the local id, a frame in the caller's
// memory that holds the arguments and then the result, and dynamicMemory.
const (
	localIDParam = subgroupParam + 1
	frameParam   = localIDParam + 3
	dynamicParam = frameParam + 1
)

func frameType(m *ir.Module, params []*ir.Type, result *ir.Type) *ir.Type {
	if result != ir.Void {
		params = append(slices.Clip(params), result)
	}
	return m.Struct(false, params...)
}

// callOutlined replaces a call that is left after inlining.
func (k *kernel) callOutlined(b *ir.Builder, v *ir.Value) *ir.Value {
	args, callee := v.Args, v.Callee()
	if callee == nil {
		args = args[1:]
	}
	types := make([]*ir.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type
	}
	frame := b.Alloca(frameType(k.Module, types, v.Type))
	field := func(i int) *ir.Value { return b.Offset(frame, b.OffsetOf(frame.Elem, i)) }
	for i, arg := range args {
		b.Store(field(i), arg, 0)
	}
	context := slices.Clone(k.F.Params[:localIDParam])
	context = append(context, k.grid.localID(b, 0), k.grid.localID(b, 1), k.grid.localID(b, 2), frame, b.Zero(ir.Ptr))
	if k.pinned.viaPointer || callee != nil && k.namesDynamicMemory(callee) {
		context[dynamicParam] = k.dynamicMemory(b)
	}
	if callee != nil {
		b.Call(k.outlined(callee), context...)
	} else {
		b.Emit(ir.OpCallIndirect, ir.Void, append([]*ir.Value{v.Args[0]}, context...)...)
	}
	if v.Type == ir.Void {
		return nil
	}
	return b.Load(v.Type, field(len(args)), 0)
}

// outlined returns the scalar form of f, whose body compileOutlined builds.
func (k *kernel) outlined(f *ir.Func) *ir.Func {
	if k.scalarForms[f] == nil {
		form := k.newFunc(f.Name+".scalar", f.Pos)
		for _, t := range [...]*ir.Type{ir.I32, ir.I32, ir.I32, ir.Ptr, ir.Ptr} {
			form.AddParam(t)
		}
		k.scalarForms[f], k.unbuilt = form, append(k.unbuilt, f)
	}
	return k.scalarForms[f]
}

// compileOutlined builds the scalar forms that the kernel calls or takes the address of.
func (k *kernel) compileOutlined() {
	for taken := append(k.instanceFunctions(), k.taken...); k.Err == nil; {
		for _, callee := range taken {
			if callee.IsDeclaration() && !k.isScalarForm(callee) {
				k.refuseImport(callee.Pos, callee)
			} else if !k.isScalarForm(callee) {
				callee.Address.Ref = k.outlined(callee)
			}
		}
		if len(k.unbuilt) == 0 || k.Err != nil {
			k.abi.Prints = k.abi.Prints || k.scalarFormsPrint
			return
		}
		original := k.unbuilt[0]
		k.unbuilt = k.unbuilt[1:]
		if k.Shader {
			k.Refuse(spirv.Malformed, original.Pos, "a shader's function calls itself")
			return
		}
		scalar := k.newKernel(&lower.Entry{Func: original}, k.Options)
		scalar.F, scalar.isPerLane = k.scalarForms[original], true
		scalar.buildScalarForm(original)
		taken, k.Err, k.scalarFormsPrint = scalar.taken, scalar.Err, k.scalarFormsPrint || scalar.abi.Prints
	}
}

func (k *kernel) isScalarForm(f *ir.Func) bool {
	return slices.Contains(slices.Collect(maps.Values(k.scalarForms)), f)
}

func (k *kernel) refuseImport(pos uint32, f *ir.Func) {
	k.Refuse(spirv.Malformed, pos, "the function %q is imported, and no module that was linked exports it", f.Name)
}

func (k *kernel) buildScalarForm(original *ir.Func) {
	// A copy is not recursive itself, so it can be inlined.
	body := pass.Copy(original)
	b, frame := pass.At(k.F.NewBlock("entry")), frameType(k.Module, original.ParamTypes(), original.Result)
	b.Pos = original.Pos
	field := func(i int) *ir.Value { return b.Offset(k.F.Params[frameParam], b.OffsetOf(frame, i)) }
	args := make([]*ir.Value, len(body.Params))
	for i, param := range body.Params {
		args[i] = b.Load(param.Type, field(i), 0)
	}
	if result := b.Call(body, args...); result.Type != ir.Void {
		b.Store(field(len(args)), result, 0)
	}
	b.Ret()
	k.Inline()
	if k.Run(slices.Concat(k.bindingPasses(), k.ScalarPasses(), []pass.Pass{k.legalisePass()})...) == nil {
		k.finishScalarForm()
	}
}

func (k *kernel) finishScalarForm() {
	if k.grid.isObserved {
		k.Refuse(spirv.Unsupported, k.entry.Func.Pos, "a recursive or address-taken function that uses its subgroup")
	}
	pass.FuseMultiplyAdds(k.F)
	pass.DropMarks(k.F)
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		k.avoidMiscompiles(b, v)
		ids := k.F.Params[localIDParam:frameParam]
		switch {
		case opLocalID.matches(v) && v.Args[0].Is(linearIndex):
			return b.Add(b.Mul(b.Add(b.Mul(ids[2], k.grid.size(b, 1)), ids[1]), k.grid.size(b, 0)), ids[0])
		case opLocalID.matches(v):
			return ids[v.Args[0].Imm]
		case opSubgroupMemory.matches(v) || opSubgroupBytes.matches(v):
			k.Refuse(spirv.Unsupported, v.Pos, "a test of where a pointer points, in a recursive or address-taken function")
		case v.Op == ir.OpBuiltin:
			k.Refuse(spirv.Unsupported, v.Pos, "a barrier or a group operation in a recursive or address-taken function")
		}
		return pass.ExpandGuard(b, v)
	})
}
