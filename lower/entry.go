package lower

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func (l *lowerer) entryPoints() {
	uses := map[uint32]int{}
	for _, in := range l.entryOps {
		uses[in.Operands[1]]++
	}
	named, stubs, forwarded := map[string]bool{}, map[ir.Symbol]bool{}, map[*ir.Value]*ir.Value{}
	for _, in := range l.entryOps {
		l.at(in)
		id := in.Operands[1]
		l.useFloatModes(l.floatModesOf(id))
		name, words := spirv.DecodeString(in.Operands[2:])
		e := &Entry{Name: name, Model: spirv.ExecutionModel(in.Operands[0]), Func: l.funcOf(id)}
		if e.Func.IsDeclaration() || e.Func.Result != ir.Void {
			l.fail(spirv.Malformed, "an entry point needs a body and no result")
		}
		for _, variable := range in.Operands[2+words:] {
			if v := l.ids[variable].variable; v != nil && v.Global != nil {
				e.Interface = append(e.Interface, v)
			}
		}
		e.Args = l.kernelArgs(id)
		e.FlushesInHardware = l.floats.inHardware != 0
		l.readModes(e, id)
		if uses[id] > 1 || l.ids[id].calls > 0 || len(l.invocationInits) > 0 {
			e.Func = l.wrap(e.Func)
		} else if body := l.forwardedTo(id, name); body != 0 && uses[body] == 0 {
			inheritAttrs(l.funcOf(body), e.Func)
			forwarded[e.Func.Address] = l.funcOf(body).Address
			stubs[e.Func], e.Func = true, l.funcOf(body)
		}
		if named[name] {
			name += "." + e.Model.String()
		}
		named[name] = true
		l.Module.Rename(e.Func, name)
		e.Func.Linkage = ir.External
		if len(e.Func.Params) > 0 {
			dropResultPointer(e.Func, 0)
		}
		l.Entries = append(l.Entries, e)
	}
	if len(stubs) > 0 {
		l.Module.Retain(func(s ir.Symbol) bool { return !stubs[s] })
		for i, d := range l.Decorated {
			l.Decorated[i].Value = cmp.Or(forwarded[d.Value], d.Value)
		}
	}
}

// forwardedTo returns the function that an entry point stands for, or 0.
// llvm-spirv exports a kernel as a function, and adds an entry point of the same
// name that only calls it. The kernel of a block may be internal instead.
func (l *lowerer) forwardedTo(entry uint32, name string) uint32 {
	f, callee := l.funcOf(entry), uint32(0)
	for _, in := range l.bodies[l.ids[entry].body] {
		if in.Op == spirv.OpFunctionCall {
			callee = in.Operands[0]
		}
	}
	if callee == 0 || l.ids[callee].calls > 1 || f.Linkage != ir.Internal || len(f.Blocks) > 1 || len(f.Blocks[0].Values) != 2 {
		return 0
	}
	call := f.Blocks[0].Values[0]
	if exported, linkage, imported := l.linkage(spirv.ID(callee)); exported != name || l.Shader && linkage == ir.Internal || imported ||
		call.Callee() != l.funcOf(callee) || call.Callee().IsDeclaration() || call.Type != ir.Void || !slices.Equal(call.Args, f.Params) {
		return 0
	}
	return callee
}

// inheritAttrs gives f's parameters what was said only of those of the entry point that forwards to it.
func inheritAttrs(f, stub *ir.Func) {
	for i, attrs := range stub.ParamAttrs {
		if len(f.ParamAttrs[i]) == 0 {
			f.ParamAttrs[i] = attrs
		}
	}
}

// wrap returns a function that sets the variables with computed initialisers and calls f.
func (l *lowerer) wrap(f *ir.Func) *ir.Func {
	wrapper := l.Module.NewFunc(f.Name, f.Result, f.ParamTypes()...)
	wrapper.Pos, wrapper.ParamAttrs = f.Pos, slices.Clone(f.ParamAttrs)
	for i, param := range f.Params {
		wrapper.Params[i].Name = param.Name
	}
	l.beginBody(wrapper)
	body := wrapper.NewBlock("")
	l.b.Block = body
	l.storeInitialisers(l.invocationInits)
	l.b.Call(f, wrapper.Params...)
	l.b.Ret()
	l.endBody(body)
	return wrapper
}

func (l *lowerer) readModes(e *Entry, function uint32) {
	for _, in := range l.modeOps[function] {
		mode := Mode{spirv.ExecutionMode(in.Operands[1]), slices.Clone(in.Operands[2:])}
		if in.Op == spirv.OpExecutionModeId {
			l.at(in)
			for i, id := range mode.Operands {
				if l.ids[id].def.Type == 0 {
					mode.Operands[i] = uint32(l.typeOf(spirv.ID(id)).value.Bits)
				} else {
					mode.Operands[i] = uint32(l.number(id))
				}
			}
		}
		if mode.Mode == spirv.ExecutionModeLocalSize || mode.Mode == spirv.ExecutionModeLocalSizeId {
			copy(e.LocalSize[:], mode.Operands)
		}
		e.Modes = append(e.Modes, mode)
	}
	if size := l.declaredWorkgroupSize(); size != nil && hasWorkgroups(e.Model) {
		for i := range e.LocalSize {
			e.LocalSize[i] = uint32(l.b.Extract(size, i).Imm)
		}
	}
}

func hasWorkgroups(model spirv.ExecutionModel) bool {
	switch model {
	case spirv.ExecutionModelGLCompute, spirv.ExecutionModelKernel, spirv.ExecutionModelTaskEXT,
		spirv.ExecutionModelMeshEXT, spirv.ExecutionModelTaskNV, spirv.ExecutionModelMeshNV:
		return true
	}
	return false
}

// noteGroupSize keeps the last of several WorkgroupSize constants, which is the one that reflection reports.
func (l *lowerer) noteGroupSize(in *spirv.Instruction) {
	if in.Op.Class() != "Constant-Creation" {
		return
	}
	which, isBuiltIn := l.ids[in.Result].decorations.literal(spirv.DecorationBuiltIn, whole)
	if isBuiltIn && spirv.BuiltIn(which) == spirv.BuiltInWorkgroupSize {
		l.groupSize = in
	}
}

// declaredWorkgroupSize returns the value that overrides LocalSize, or nil.
func (l *lowerer) declaredWorkgroupSize() *ir.Value {
	if l.groupSize == nil {
		return nil
	}
	if size := l.ids[l.groupSize.Result].value; size != nil && size.Type.Count() == 3 {
		return size
	}
	return nil
}

func (l *lowerer) kernelArgs(function uint32) []Arg {
	var args []Arg
	f, body := l.funcOf(function), l.bodies[l.ids[function].body]
	for i := 1; len(args) < len(f.Params) && i < len(body); i++ {
		in := &body[i]
		if in.Op != spirv.OpFunctionParameter {
			continue
		}
		t, info := l.typeOf(in.Type), &l.ids[in.Result]
		if l.convertsAddresses() && t.holdsReference && t.isRearranged() {
			l.fail(spirv.Unsupported, "an argument with a pointer inside it, with 32-bit addressing")
		}
		attrs := f.ParamAttrs[len(args)]
		arg := Arg{
			Name: info.name, TypeName: l.openCLName(t, slices.Contains(attrs, ir.Keyword("zeroext"))), Resource: t.resource(),
			Class: t.class, IsPointer: t.isPointer(), Decorations: info.decorations,
		}
		for _, attr := range attrs {
			if attr.Key == "byval" {
				arg.ByValue, arg.TypeName = attr.Type, l.openCLName(l.pointee(uint32(in.Result)), false)
			}
		}
		if words := l.ids[t.id].def.Operands; t.op == spirv.OpTypeImage && len(words) > 7 || t.op == spirv.OpTypePipe {
			arg.Access = spirv.AccessQualifier(words[len(words)-1])
		}
		args = append(args, arg)
	}
	return args
}
