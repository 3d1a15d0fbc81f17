package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// variableParts returns what a variable holds, and its initialiser's id or 0.
func (l *lowerer) variableParts(in *spirv.Instruction) (t *typ, initialiser uint32) {
	rest := in.Operands[1:]
	switch {
	case in.Op == spirv.OpVariable:
		t = l.pointee(uint32(in.Result))
	case len(rest) > 0:
		t, rest = l.typeOf(spirv.ID(rest[0])), rest[1:]
	default:
		t = &typ{op: spirv.OpTypeRuntimeArray, value: l.padding(0), stored: l.padding(0), align: 1}
		t.elem = &typ{op: spirv.OpTypeInt, value: ir.I8, stored: ir.I8}
	}
	if t.stored == ir.Void { // it has an address, and cannot be accessed
		t = &typ{op: spirv.OpTypeVoid, value: ir.Void, stored: l.padding(0), align: 1}
	}
	if len(rest) > 0 {
		initialiser = rest[0]
	}
	return t, initialiser
}

func (l *lowerer) alloca(t *typ) *ir.Value {
	v := l.b.Alloca(t.stored)
	v.Type = ir.Pointer(l.options.AddressSpace(spirv.StorageClassFunction))
	return v
}

func (l *lowerer) variableAlignment(id spirv.ID, t *typ) int64 {
	declared := l.amount(id, spirv.DecorationAlignment, spirv.DecorationAlignmentId)
	return max(int64(declared&-declared), l.Module.AlignOf(t.stored), t.align)
}

func (l *lowerer) localVariable() *ir.Value {
	t, initialiser := l.variableParts(l.in)
	v := l.alloca(t)
	v.Align = uint32(l.variableAlignment(l.in.Result, t))
	if initialiser != 0 {
		l.store(t, v, l.value(initialiser), access{})
	}
	return l.castPointer(v, l.resultType().value)
}

func (l *lowerer) globalVariable(in *spirv.Instruction) {
	info := &l.ids[in.Result]
	t, _ := l.variableParts(in)
	v := &Variable{Name: info.name, Class: l.resultType().class, Pos: in.Offset, Decorations: slices.Clone(info.decorations)}
	info.variable = v
	name, linkage, imported := l.linkage(in.Result)
	if which, ok := v.Literal(spirv.DecorationBuiltIn); ok {
		if l.options.Concrete && v.Class != spirv.StorageClassOutput || !l.Shader && !l.options.BuiltinGlobals {
			info.isRecomputed = true
			return
		}
		name, imported = "__spirv_BuiltIn"+spirv.BuiltIn(which).String(), true
	}
	l.checkReferencesIn(t, v.Class)
	l.describeVariable(v, t)
	l.describePorts(v, in.Result, t)
	g := l.Module.NewGlobal(cmp.Or(name, v.Block), t.stored, l.resultType().value.Space)
	g.Linkage, g.Align = linkage, l.variableAlignment(in.Result, t)
	if l.convertsAddresses() {
		g.Align = max(g.Align, Address32Align)
	}
	if ownsStorage(v.Class, l.Shader) && !imported {
		g.Init = l.b.Zero(t.stored)
		if v.Class == spirv.StorageClassWorkgroup {
			g.Init = l.b.Undef(t.stored)
		}
	} else {
		g.Linkage, g.Align = ir.External, t.align
	}
	g.Constant = !l.Shader && (v.Class == spirv.StorageClassUniformConstant || info.decorations.has(spirv.DecorationConstant))
	v.Global, info.value = g, g.Address
	l.Variables = append(l.Variables, v)
}

// ownsStorage reports whether the module, and not its caller, provides a variable.
func ownsStorage(class spirv.StorageClass, shader bool) bool {
	return !shader || class == spirv.StorageClassPrivate || class == spirv.StorageClassWorkgroup || class == spirv.StorageClassFunction
}

func (l *lowerer) describeVariable(v *Variable, t *typ) {
	inner, count := t, uint32(1)
	for inner.isArray() {
		inner, count = inner.elem, count*uint32(inner.count)
	}
	ds := l.ids[inner.id].decorations
	v.Resource = inner.resource()
	v.IsBufferBlock = ds.has(spirv.DecorationBufferBlock)
	v.IsBlock = v.IsBufferBlock || ds.has(spirv.DecorationBlock)
	switch v.Class {
	case spirv.StorageClassWorkgroup:
		v.IsOverlaid = v.IsBlock && (decorations(v.Decorations).has(spirv.DecorationAliased) || !l.hasUntypedPointers)
	case spirv.StorageClassUniform, spirv.StorageClassStorageBuffer, spirv.StorageClassUniformConstant:
		if l.Shader && inner != t && (v.IsBlock || v.Resource != NoHandle) {
			v.IsArray, v.Count, t = true, count, inner
		}
	}
	v.Bytes = l.Module.SizeOf(t.stored)
	readOnlyMembers := 0
	if inner.op == spirv.OpTypeStruct {
		v.Block = l.ids[inner.id].name
		for _, d := range ds {
			if d.Member != whole && (d.Kind != spirv.DecorationOffset || v.Class == spirv.StorageClassOutput) {
				v.Decorations = append(v.Decorations, d)
			}
			if d.Kind == spirv.DecorationNonWritable {
				readOnlyMembers++
			}
		}
	}
	v.ReadOnly = decorations(v.Decorations).has(spirv.DecorationNonWritable) || inner.count > 0 && readOnlyMembers >= inner.count ||
		v.Class == spirv.StorageClassPushConstant || v.Class == spirv.StorageClassUniform && !v.IsBufferBlock
}

// queryBuiltIn reads a built-in input of type t.
func (l *lowerer) queryBuiltIn(v *Variable, t *typ) *ir.Value {
	code, _ := v.Literal(spirv.DecorationBuiltIn)
	name := spirv.BuiltIn(code).String()
	if t.op != spirv.OpTypeVector || strings.HasSuffix(name, "Mask") {
		return l.call(builtin.New(builtin.Query, code), "BuiltIn"+name, t.value, nil)
	}
	components := make([]*ir.Value, t.count)
	for i := range components {
		index := argument{value: l.b.Int(ir.I32, int64(i))}
		components[i] = l.call(builtin.New(builtin.Query, code), "BuiltIn"+name, t.elem.value, []argument{index})
	}
	return l.b.Compose(t.value, components...)
}
