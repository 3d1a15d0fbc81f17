// Package openclname calls a kernel's builtins by their names in OpenCL C.
//
// It takes a module that was lowered with [lower.Options.OpenCLForm]. A builtin that
// OpenCL C cannot spell stays as it is, and gets its SPIR-V friendly name later.
// Where several overloads would do, the choice is llvm-spirv's, since libraries
// that were made for its output may define no other.
package openclname

import (
	"slices"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/mangle"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// A rule builds what replaces a builtin. It returns nil if OpenCL C has no such function.
type rule func(u *use) *ir.Value

// rules has a rule for each core instruction that OpenCL C can spell.
type rules map[spirv.Op]rule

var coreRules = sync.OnceValue(func() rules {
	r := rules{}
	r.addNumbers()
	r.addBarriers()
	r.addAtomics()
	r.addGroups()
	r.addImages()
	r.addPipes()
	r.addEnqueues()
	return r
})

// Rewrite names m's builtins as OpenCL C 1.2 does, or as 2.0 does, whose atomics and barriers have scopes.
func Rewrite(m *ir.Module, hasScopes bool) {
	n := &namer{hasScopes: hasScopes, linked: map[string]*ir.Func{}}
	for _, f := range m.Funcs {
		if f.Linkage != ir.Internal {
			n.linked[f.Name] = f
		}
	}
	for _, f := range m.Funcs {
		if f.IsDeclaration() {
			continue
		}
		f.Rewrite(n.visit)
		f.Blocks[0].Values = slices.Insert(f.Blocks[0].Values, 0, n.temporaries...)
		n.temporaries = nil
		dropSampledImages(f)
	}
}

type namer struct {
	hasScopes   bool
	linked      map[string]*ir.Func // the functions whose names must stay
	temporaries []*ir.Value         // of the function in hand
}

func (n *namer) visit(b *ir.Builder, v *ir.Value) *ir.Value {
	call := builtin.Of(v)
	if call == nil || len(call.Params) != len(v.Args) {
		return v
	}
	u := &use{Builder: b, namer: n, builtin: call, result: v.Type, args: operandsOf(v)}
	var replacement *ir.Value
	switch build := coreRules()[call.Op()]; {
	case call.Set == builtin.Query:
		replacement = u.query()
	case call.Set == builtin.OpenCL:
		replacement = u.library()
	case build != nil:
		replacement = build(u)
	}
	if replacement == nil || u.hasClash || v.Type != ir.Void && replacement.Type != v.Type {
		return v
	}
	return replacement
}

// use is one use of a builtin, while its replacement is built.
type use struct {
	*ir.Builder
	*namer
	builtin *builtin.Call
	result  *ir.Type
	args    []operand
	// hasClash says that the module means something else by a symbol that was needed.
	hasClash bool
}

// call calls an overloaded function.
func (u *use) call(name string, result *ir.Type, args ...operand) *ir.Value {
	return u.callSymbol(symbolOf(name, args), result, args...)
}

func (u *use) callSymbol(symbol string, result *ir.Type, args ...operand) *ir.Value {
	return u.callDeclared(u.declare(symbol, u.builtin.Effects(), result, args), result, args)
}

func (u *use) callDeclared(f *ir.Func, result *ir.Type, args []operand) *ir.Value {
	if f == nil {
		u.hasClash = true
		return u.Undef(result)
	}
	values := make([]*ir.Value, len(args))
	for i, arg := range args {
		values[i] = arg.value
	}
	v := u.Call(f, values...)
	if result.IsFloat() {
		v.Flags = u.FloatFlags
	}
	return v
}

// declare returns nil if the module has a body or another type for the symbol.
func (u *use) declare(symbol string, effects ir.Effects, result *ir.Type, args []operand) *ir.Func {
	params := make([]*ir.Type, len(args))
	for i, arg := range args {
		params[i] = arg.value.Type
	}
	f := u.linked[symbol]
	if f == nil {
		f = u.Declare(symbol, effects, result, params...)
		u.linked[symbol] = f
	}
	if !f.IsDeclaration() || f.Result != result || !slices.Equal(f.ParamTypes(), params) {
		return nil
	}
	f.Effects |= effects
	return f
}

// temporary returns a variable of the function.
func (u *use) temporary(t *ir.Type) *ir.Value {
	v := u.Func.NewValue(ir.OpAlloca, ir.Ptr)
	v.Elem, v.Align, v.Block = t, uint32(u.AlignOf(t)), u.Func.Blocks[0]
	u.temporaries = append(u.temporaries, v)
	return v
}

// inMemory returns the address of a copy of x.
func (u *use) inMemory(x *ir.Value) *ir.Value {
	place := u.temporary(x.Type)
	u.Store(place, x, 0)
	return place
}

func (u *use) sizeType() *ir.Type { return ir.Int(8 * int(u.PointerBytes)) }

const genericSpace = 4

// generic casts a pointer to the generic address space.
func (u *use) generic(x operand) operand {
	x.Type = ir.Pointer(genericSpace)
	x.value = u.Cast(ir.OpAddrSpaceCast, x.value, x.Type)
	return x
}

// named returns the rule for a function that takes the operands as they are. Those at the given places are unsigned.
func named(name string, unsigned ...int) rule {
	return func(u *use) *ir.Value { return u.call(name, u.result, withUnsigned(u.args, unsigned...)...) }
}

func symbolOf(name string, args []operand) string {
	params := make([]mangle.Param, len(args))
	for i, arg := range args {
		params[i] = arg.Param
	}
	return mangle.Symbol(name, params, false)
}
