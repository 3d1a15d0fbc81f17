package spirv

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// samplerInitialiser is the function that clang calls for a literal sampler.
const samplerInitialiser = "__translate_sampler_initializer"

// declareBuiltins turns each use of a builtin into a call of a declared function.
func declareBuiltins(m *ir.Module) {
	var markers markers
	for _, f := range m.Funcs {
		needsAdapting := false
		for _, block := range f.Blocks {
			for _, v := range block.Values {
				switch call := builtin.Of(v); {
				case call == nil:
				case call.ReturnsByPointer(), call.HasByteBools() && v.Args[0].Type.IsVector(), call.Op() == spirv.OpConstantSampler,
					call.Is(builtin.Anchor):
					needsAdapting = true
				default:
					v.Op, v.Ref, v.Flags = ir.OpCall, declare(m, call, call.Effects(), v.Type, v.Args), call.CallFlags(v)
				}
			}
		}
		if needsAdapting {
			adaptCalls(f, &markers)
		}
	}
}

func declare(m *ir.Module, call *builtin.Call, effects ir.Effects, result *ir.Type, args []*ir.Value) *ir.Func {
	isVariadic := call.IsVariadic() && call.Shader
	if isVariadic {
		args = args[:call.FixedArgs(len(args))]
	}
	var room [8]*ir.Type
	params := room[:0]
	for _, arg := range args {
		params = append(params, arg.Type)
	}
	f := m.Declare(call.Symbol, effects, result, params...)
	f.Variadic = isVariadic
	f.Effects |= effects // one volatile read of an image makes all of its kind so
	switch {
	case call.EndsInvocation():
		f.Attrs = []ir.Attr{ir.Keyword("noreturn")}
	case call.Is(builtin.NonUniform):
		defineIdentity(f)
	}
	return f
}

// adaptCalls replaces the builtins whose functions do not take their operands as they are.
func adaptCalls(f *ir.Func, markers *markers) {
	var allocas []*ir.Value
	temporary := func(t *ir.Type) *ir.Value {
		v := f.NewValue(ir.OpAlloca, ir.Ptr)
		v.Elem, v.Align, v.Block = t, uint32(f.Module.AlignOf(t)), f.Blocks[0]
		allocas = append(allocas, v)
		return v
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch call := builtin.Of(v); {
		case call == nil:
			return v
		case call.Is(builtin.Anchor):
			return markers.loadAnchor(b)
		case call.ReturnsByPointer():
			return callByPointer(b, v, temporary)
		case call.HasByteBools():
			return callWithBytes(b, v)
		}
		addressing, normalised, filter := v.Args[0].Imm, v.Args[1].Imm, v.Args[2].Imm
		initialiser := b.Declare(samplerInitialiser, 0, v.Type, ir.I32)
		return b.Call(initialiser, b.Const(ir.I32, normalised|addressing<<1|(filter+1)<<4))
	})
	f.Blocks[0].Values = slices.Insert(f.Blocks[0].Values, 0, allocas...)
}

// callByPointer passes the result through memory.
func callByPointer(b *ir.Builder, v *ir.Value, temporary func(*ir.Type) *ir.Value) *ir.Value {
	args := append([]*ir.Value{temporary(v.Type)}, v.Args...)
	callee := declare(b.Module, builtin.Of(v), ir.Reads|ir.Writes, ir.Void, args)
	callee.ParamAttrs[0] = []ir.Attr{{Key: "sret", Type: v.Type}}
	b.Call(callee, args...)
	return b.Load(v.Type, args[0], 0)
}

func callWithBytes(b *ir.Builder, v *ir.Value) *ir.Value {
	asBytes := func(t *ir.Type) *ir.Type {
		if t.Elem == ir.I1 {
			return t.WithScalar(ir.I8)
		}
		return t
	}
	args := []*ir.Value{b.Cast(ir.OpSExt, v.Args[0], asBytes(v.Args[0].Type))}
	call := builtin.Of(v)
	return b.Cast(ir.OpTrunc, b.Call(declare(b.Module, call, call.Effects(), asBytes(v.Type), args), args...), v.Type)
}
