package lower

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spirv2ll/spirv2ll/internal/builtin/mangle"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// describeLocal lowers a DebugDeclare or a DebugValue. One that does not give a
// whole variable plainly makes its value unknown.
func (l *lowerer) describeLocal(r debugRecord) {
	info := &l.ids[r.id(1)]
	if info.value == nil || info.isRecomputed || info.def.Op == spirv.OpFunction || len(r.words) != 3 || !isPlainExpression(r.record(2)) {
		if variable := l.debug.variables[r.id(0)]; variable != nil && r.name == "DebugValue" {
			l.b.Describe(variable, l.b.Undef(ir.I32), false)
		}
		return
	}
	// glslang also declares a parameter that is passed by value.
	t := l.typeOf(info.def.Type)
	isAddress := r.name == "DebugDeclare" && t.isPointer()
	if isAddress && l.Shader {
		t = l.knownPointee(uint32(r.id(1)))
	}
	if t == nil || !isAddress && t.value != t.stored && t.op != spirv.OpTypeBool {
		return
	}
	if variable := l.debugLocal(r.id(0), t); variable != nil {
		l.b.Describe(variable, info.value, isAddress)
	}
}

// forgetStrayValues makes a variable unknown where it is said to be a value that
// is not there. Only debug instructions may name one.
func forgetStrayValues(f *ir.Func) {
	dom := f.Dominators()
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Variable() == nil || v.Args[0].IsConstant() {
				continue
			}
			x := v.Args[0]
			if !slices.Contains(f.Params, x) && (x.Block == nil || x.Block.Func != f || !dom.Dominates(x.Block, b)) {
				v.Op, v.Args[0] = ir.OpDebugValue, f.Module.Undef(x.Type)
			}
		}
	}
}

// isPlainExpression reports whether a DebugExpression does nothing but name an address space, as clang's do.
func isPlainExpression(r debugRecord) bool {
	const swap, xderef, constu = 5, 6, 8
	return len(r.words) == 0 ||
		len(r.words) == 3 && r.record(0).number(0) == constu && r.record(1).number(0) == swap && r.record(2).number(0) == xderef
}

// debugLocal returns the variable that a DebugLocalVariable describes, which holds a t, or nil.
func (l *lowerer) debugLocal(id spirv.ID, t *typ) *ir.DebugVariable {
	variable, known := l.debug.variables[id]
	if r := l.debugRecord(l.ids[id].def); !known && r.name == "DebugLocalVariable" && l.debugScope(r.id(5)) != nil {
		variable = l.debugVariable(r, t)
		if variable != nil {
			variable.Scope = l.debugScope(r.id(5))
			param := debugParam{variable.Scope.Function(), r.number(7)}
			if param.number == 0 && len(r.words) > 7 && l.ids[r.id(7)].value == nil { // llvm-spirv 19 writes a literal in either set
				param.number = r.words[7]
			}
			if !l.debug.params[param] && param.number < 1<<16 {
				variable.Param, l.debug.params[param] = param.number, true
			}
		}
		l.debug.variables[id] = variable
	}
	return variable
}

// debugVariable reads what the records of local and global variables share.
// A shader's debug types have no layout, so there the variable's own type speaks.
func (l *lowerer) debugVariable(r debugRecord, t *typ) *ir.DebugVariable {
	variable := &ir.DebugVariable{Name: r.text(0), File: r.file(2), Line: r.number(3)}
	if l.Shader {
		variable.Type = l.debugLayout(t)
	} else {
		variable.Type = l.debugType(r.id(1))
	}
	if variable.Type == nil || variable.Name == "" {
		return nil
	}
	return variable
}

func (l *lowerer) describeGlobal(r debugRecord) {
	if v := l.ids[r.id(7)].variable; v != nil && v.Global != nil && v.Global.Init != nil && !l.options.Concrete {
		t, _ := l.variableParts(l.ids[r.id(7)].def)
		v.Global.Debug = l.debugVariable(r, t)
	}
}

// describeByName declares a shader's locals where it has lines and names and no
// more. Without scopes, a name that comes twice could show the wrong one.
func (l *lowerer) describeByName(body []spirv.Instruction) {
	scope := l.b.Func.Debug
	if !l.Shader || scope == nil || l.debug.definitions[body[0].Result] != 0 {
		return
	}
	uses := map[string]int{}
	var locals []*spirv.Instruction
	for i := range body {
		if in := &body[i]; in.Op == spirv.OpVariable || in.Op == spirv.OpFunctionParameter {
			uses[l.ids[in.Result].name]++
			locals = append(locals, in)
		}
	}
	l.b.Block = l.prologue
	for _, in := range locals {
		info := &l.ids[in.Result]
		if t := l.knownPointee(uint32(in.Result)); t != nil && info.value != nil && info.name != "" && uses[info.name] == 1 && l.debugLayout(t) != nil {
			variable := &ir.DebugVariable{Name: info.name, File: scope.File, Line: scope.Line, Scope: scope, Type: l.debugLayout(t)}
			if in.Op == spirv.OpFunctionParameter {
				variable.Param = uint32(info.value.Imm) + 1
			}
			l.b.Pos = l.Module.Locate(in.Offset, &ir.Location{Scope: scope, Line: scope.Line})
			l.b.Describe(variable, info.value, true)
		}
	}
}

// debugLayout describes a shader's type as it is stored, or returns nil.
func (l *lowerer) debugLayout(t *typ) *ir.DebugType {
	if d, known := l.debug.layouts[t]; known {
		return d
	}
	d := &ir.DebugType{Bits: 8 * uint64(l.Module.SizeOf(t.stored))}
	switch {
	case t.op == spirv.OpTypeBool:
		d.Kind, d.Name = ir.DebugBool, "bool"
	case t.op == spirv.OpTypeInt && t.signed:
		d.Kind, d.Name = ir.DebugSigned, mangle.ScalarName(t.value, false)
	case t.op == spirv.OpTypeInt, t.isPointer():
		d.Kind, d.Name = ir.DebugUnsigned, mangle.ScalarName(ir.Int(int(d.Bits)), true)
	case t.op == spirv.OpTypeFloat && t.value.IsFloat() && t.value != ir.BF16:
		d.Kind, d.Name = ir.DebugFloat, mangle.ScalarName(t.value, false)
	case t.matrix != nil, t.row != nil:
		d = nil
	case t.op == spirv.OpTypeStruct, t.op == spirv.OpTypeVector && t.count <= len(componentNames):
		d.Kind, d.Name = ir.DebugStruct, l.ids[t.id].name
		l.debugMembers(d, t)
	case (t.op == spirv.OpTypeVector || t.op == spirv.OpTypeMatrix || t.op == spirv.OpTypeArray) && l.debugLayout(t.elem) != nil:
		d.Kind, d.Elem, d.Count = ir.DebugArray, l.debugLayout(t.elem), uint64(t.count)
		if t.slot.fit != exact {
			d.Elem = &ir.DebugType{Kind: ir.DebugStruct, Bits: d.Bits / d.Count, Members: []*ir.DebugType{debugMember("value", d.Elem, 0)}}
		}
	default:
		d = nil
	}
	l.debug.layouts[t] = d
	return d
}

// componentNames lets a debugger print v.x.
var componentNames = [...]string{"x", "y", "z", "w"}

func debugMember(name string, t *ir.DebugType, bytes int64) *ir.DebugType {
	return &ir.DebugType{Kind: ir.DebugMember, Name: name, Elem: t, Bits: t.Bits, Offset: 8 * uint64(bytes)}
}

func (l *lowerer) debugMembers(d *ir.DebugType, t *typ) {
	for i := range t.count {
		member := l.debugLayout(t.member(i))
		switch {
		case member == nil:
		case t.op == spirv.OpTypeVector:
			d.Name = member.Name + strconv.Itoa(t.count)
			d.Members = append(d.Members, debugMember(componentNames[i], member, l.Module.OffsetOf(t.stored, i)))
		default:
			name := cmp.Or(l.debug.memberNames[[2]uint32{uint32(t.id), uint32(i)}], "member"+strconv.Itoa(i))
			d.Members = append(d.Members, debugMember(name, member, l.Module.OffsetOf(t.stored, t.places[i].field)))
		}
	}
}

// debugType returns the type that a record of a kernel describes, or nil.
func (l *lowerer) debugType(id spirv.ID) *ir.DebugType {
	d, known := l.debug.types[id]
	if known {
		return d
	}
	r := l.debugRecord(l.ids[id].def)
	if r.name == "DebugTypeComposite" { // which is how its own members see it
		d = &ir.DebugType{Kind: ir.DebugOpaque, Name: r.text(0)}
	}
	l.debug.types[id] = d
	switch r.name {
	case "DebugTypeBasic":
		encodings := map[uint32]ir.DebugKind{2: ir.DebugBool, 3: ir.DebugFloat, 4: ir.DebugSigned, 5: ir.DebugSigned}
		kind, ok := encodings[r.number(2)]
		if !ok {
			kind = ir.DebugUnsigned
		}
		d = &ir.DebugType{Kind: kind, Name: r.text(0), Bits: uint64(r.constant(1))}
	case "DebugTypePointer":
		d = &ir.DebugType{Kind: ir.DebugPointer, Elem: l.debugType(r.id(0)), Bits: uint64(l.addressType().Bits)}
	case "DebugTypeQualifier", "DebugTypeTemplate":
		d = l.debugType(r.id(0))
	case "DebugTypedef", "DebugTypeEnum":
		d = l.debugType(r.id(1))
		if d != nil && r.text(0) != "" {
			d = &ir.DebugType{Kind: ir.DebugTypedef, Name: r.text(0), Elem: d, Bits: d.Bits}
		}
	case "DebugTypeVector":
		if elem, count := l.debugType(r.id(0)), uint64(r.number(1)); elem != nil {
			d = &ir.DebugType{Kind: ir.DebugVector, Elem: elem, Count: count, Bits: elem.Bits * (count + count%2)}
		}
	case "DebugTypeArray":
		d = l.debugType(r.id(0))
		for i := len(r.words) - 1; i > 0 && d != nil; i-- {
			if count := uint64(r.constant(i)); count > 0 || i == 1 { // llvm-spirv appends the lower bounds
				d = &ir.DebugType{Kind: ir.DebugArray, Elem: d, Count: count, Bits: d.Bits * count}
			}
		}
	case "DebugTypeComposite":
		d = l.debugComposite(r)
	}
	l.debug.types[id] = d
	return d
}

func (l *lowerer) debugComposite(r debugRecord) *ir.DebugType {
	const unionTag, firstMember = 2, 9
	d := &ir.DebugType{Kind: ir.DebugStruct, Name: r.text(0), Bits: uint64(r.constant(7))}
	if r.number(1) == unionTag {
		d.Kind = ir.DebugUnion
	}
	offset := 6 // the operand of a member; its size is the next
	if r.isNonSemantic {
		offset = 5
	}
	for i := firstMember; i < len(r.words); i++ {
		if m := r.record(i); m.name == "DebugTypeMember" && l.debugType(m.id(1)) != nil {
			d.Members = append(d.Members, &ir.DebugType{
				Kind: ir.DebugMember, Name: m.text(0), Elem: l.debugType(m.id(1)),
				Offset: uint64(m.constant(offset)), Bits: uint64(m.constant(offset + 1)),
			})
		}
	}
	return d
}
