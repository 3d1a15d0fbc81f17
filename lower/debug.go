package lower

import (
	"cmp"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Check does not look into debug instructions, and producers take liberties with
// them. So nothing here refuses a module: what makes no sense is left out.

// debugRecord is an instruction of OpenCL.DebugInfo.100 or of
// NonSemantic.Shader.DebugInfo.100, which has constants where the first has literals.
// The zero record stands for any other id.
type debugRecord struct {
	l             *lowerer
	name          string
	words         []uint32
	isNonSemantic bool
}

func (l *lowerer) debugRecord(in *spirv.Instruction) debugRecord {
	if in == nil || in.Op != spirv.OpExtInst && in.Op != spirv.OpExtInstWithForwardRefsKHR {
		return debugRecord{l: l}
	}
	set := l.ids[in.Operands[0]].name
	isNonSemantic := strings.HasPrefix(set, "NonSemantic.Shader.DebugInfo.")
	if !isNonSemantic && set != "OpenCL.DebugInfo.100" {
		return debugRecord{l: l}
	}
	return debugRecord{l, l.Source.ExtInstName(in), in.Operands[2:], isNonSemantic}
}

// id returns operand i, or 0 if that is no id.
func (r debugRecord) id(i int) spirv.ID {
	if i >= len(r.words) || int(r.words[i]) >= len(r.l.ids) || r.l.ids[r.words[i]].def == nil {
		return 0
	}
	return spirv.ID(r.words[i])
}

func (r debugRecord) record(i int) debugRecord { return r.l.debugRecord(r.l.ids[r.id(i)].def) }

func (r debugRecord) text(i int) string {
	if def := r.l.ids[r.id(i)].def; def != nil && def.Op == spirv.OpString {
		return r.l.text(uint32(def.Result))
	}
	return ""
}

// constant returns the low word of the constant that operand i names, or 0.
func (r debugRecord) constant(i int) uint32 {
	if def := r.l.ids[r.id(i)].def; def != nil && def.Op == spirv.OpConstant {
		return def.Operands[0]
	}
	return 0
}

func (r debugRecord) number(i int) uint32 {
	if !r.isNonSemantic && i < len(r.words) {
		return r.words[i]
	}
	return r.constant(i)
}

// file returns the name of the DebugSource that operand i names.
func (r debugRecord) file(i int) string { return r.record(i).text(0) }

// lineSetBy returns the line that in gives to the instructions after it, if it does.
func (l *lowerer) lineSetBy(in *spirv.Instruction) (line Line, found bool) {
	if in.Op == spirv.OpLine {
		return Line{in.Offset, l.text(in.Operands[0]), in.Operands[1], in.Operands[2]}, true
	}
	r := l.debugRecord(in)
	if r.name == "DebugLine" {
		return Line{in.Offset, r.file(0), r.number(1), r.number(3)}, true
	}
	return Line{Offset: in.Offset}, in.Op == spirv.OpNoLine || r.name == "DebugNoLine"
}

// debugState is what the lowering keeps under Options.Debug.
type debugState struct {
	scopes      map[spirv.ID]*ir.DebugScope
	fileScopes  map[ir.DebugScope]*ir.DebugScope
	calls       map[spirv.ID]*ir.Location
	variables   map[spirv.ID]*ir.DebugVariable
	types       map[spirv.ID]*ir.DebugType
	layouts     map[*typ]*ir.DebugType
	params      map[debugParam]bool
	memberNames map[[2]uint32]string
	// definitions gives a function's DebugFunction, and heads the line before its OpFunction.
	definitions map[spirv.ID]spirv.ID
	heads       map[spirv.ID]Line

	// Where the instruction being lowered is. at is nil until it is needed.
	line      Line
	scope     *ir.DebugScope
	inlinedAt *ir.Location
	at        *ir.Location
}

type debugParam struct {
	function *ir.DebugScope
	number   uint32
}

var dwarfLanguages = map[spirv.SourceLanguage]string{
	spirv.SourceLanguageOpenCL_C: "DW_LANG_OpenCL", spirv.SourceLanguageOpenCL_CPP: "DW_LANG_C_plus_plus_14",
	spirv.SourceLanguageCPP_for_OpenCL: "DW_LANG_C_plus_plus_14", spirv.SourceLanguageSYCL: "DW_LANG_C_plus_plus_14",
}

// readDebugInfo finds the functions and the globals that the module describes.
func (l *lowerer) readDebugInfo() {
	d := &debugState{
		scopes: map[spirv.ID]*ir.DebugScope{}, fileScopes: map[ir.DebugScope]*ir.DebugScope{},
		calls: map[spirv.ID]*ir.Location{}, variables: map[spirv.ID]*ir.DebugVariable{},
		types: map[spirv.ID]*ir.DebugType{}, layouts: map[*typ]*ir.DebugType{}, params: map[debugParam]bool{},
		memberNames: map[[2]uint32]string{}, definitions: map[spirv.ID]spirv.ID{}, heads: map[spirv.ID]Line{},
	}
	l.debug = d
	isDefined := map[spirv.ID]bool{}
	define := func(description, function spirv.ID) {
		if !isDefined[description] && l.debugRecord(l.ids[description].def).name == "DebugFunction" {
			d.definitions[function], isDefined[description] = description, true
		}
	}
	var line Line
	for i := range l.Source.Instructions {
		in := &l.Source.Instructions[i]
		l.at(in)
		switch r := l.debugRecord(in); {
		case in.Op == spirv.OpMemberName:
			d.memberNames[[2]uint32(in.Operands)], _ = spirv.DecodeString(in.Operands[2:])
		case in.Op == spirv.OpFunction:
			d.heads[in.Result] = line
		case r.name == "DebugCompilationUnit" && l.isNeutralKernel():
			l.Module.DebugLanguage = dwarfLanguages[spirv.SourceLanguage(r.number(3))]
		case r.name == "DebugFunction" && !r.isNonSemantic:
			define(in.Result, r.id(9))
		case r.name == "DebugFunctionDefinition":
			define(r.id(0), r.id(1))
		case r.name == "DebugGlobalVariable" && l.options.Debug == DebugVariables:
			l.describeGlobal(r)
		}
		line, _ = l.lineSetBy(in)
	}
}

// describeFunction gives f its scope, which without a DebugFunction comes from its first line.
func (l *lowerer) describeFunction(f *ir.Func, body []spirv.Instruction) {
	id := body[0].Result
	f.Debug = l.debugScope(l.debug.definitions[id])
	if f.Debug != nil {
		return
	}
	line := l.debug.heads[id]
	for i := 0; line.Line == 0 && i < len(body); i++ {
		line, _ = l.lineSetBy(&body[i])
	}
	if line.Line != 0 {
		name, _, _ := strings.Cut(l.ids[id].name, "(")
		f.Debug = &ir.DebugScope{Name: cmp.Or(name, f.Name), File: line.File, Line: line.Line}
	}
}

// debugScope returns the function or the block that an id describes, or nil.
func (l *lowerer) debugScope(id spirv.ID) *ir.DebugScope {
	scope, known := l.debug.scopes[id]
	if known {
		return scope
	}
	l.debug.scopes[id] = nil // a scope may not lie in itself
	switch r := l.debugRecord(l.ids[id].def); r.name {
	case "DebugFunction":
		scope = &ir.DebugScope{Name: cmp.Or(r.text(0), "anon"), File: r.file(2), Line: r.number(3)}
		if !l.Shader {
			scope.Result = l.debugType(r.record(1).id(1))
		}
		if l.isNeutralKernel() && r.text(6) != scope.Name {
			scope.LinkageName = r.text(6)
		}
	case "DebugLexicalBlock":
		if parent := l.debugScope(r.id(3)); parent != nil {
			scope = &ir.DebugScope{Parent: parent, File: r.file(0), Line: r.number(1), Column: r.number(2)}
		}
	case "DebugLexicalBlockDiscriminator":
		scope = l.debugScope(r.id(2))
	}
	l.debug.scopes[id] = scope
	return scope
}

// inlinedCall returns the place that a DebugInlinedAt gives, or nil.
func (l *lowerer) inlinedCall(id spirv.ID) *ir.Location {
	at, known := l.debug.calls[id]
	if known {
		return at
	}
	l.debug.calls[id] = nil
	if r := l.debugRecord(l.ids[id].def); r.name == "DebugInlinedAt" && l.debugScope(r.id(1)) != nil {
		at = &ir.Location{Scope: l.debugScope(r.id(1)), Line: r.number(0), InlinedAt: l.inlinedCall(r.id(2))}
	}
	l.debug.calls[id] = at
	return at
}

// enterBlock ends the line and the scope, which last only to the end of their block.
func (d *debugState) enterBlock(f *ir.Func) {
	d.line, d.scope, d.inlinedAt, d.at = Line{}, f.Debug, nil, nil
}

// follow takes note of the current instruction, and gives what it builds a location.
func (l *lowerer) follow() {
	d, r := l.debug, l.debugRecord(l.in)
	if line, found := l.lineSetBy(l.in); found {
		d.line, d.at = line, nil
		return
	}
	if r.name == "DebugScope" || r.name == "DebugNoScope" {
		d.scope, d.inlinedAt, d.at = cmp.Or(l.debugScope(r.id(0)), l.b.Func.Debug), l.inlinedCall(r.id(1)), nil
		return
	}
	if d.scope != nil && (d.line.Line != 0 || r.name != "") {
		if d.at == nil {
			d.at = &ir.Location{Scope: d.scopeIn(d.line.File), Line: d.line.Line, Column: d.line.Column, InlinedAt: d.inlinedAt}
		}
		l.b.Pos = l.Module.Locate(l.in.Offset, d.at)
	}
	if l.options.Debug == DebugVariables && (r.name == "DebugDeclare" || r.name == "DebugValue") {
		l.describeLocal(r)
	}
}

// scopeIn returns the current scope, for code that comes from a file.
func (d *debugState) scopeIn(file string) *ir.DebugScope {
	if file == d.scope.File || file == "" {
		return d.scope
	}
	key := ir.DebugScope{Parent: d.scope, File: file}
	if d.fileScopes[key] == nil {
		d.fileScopes[key] = &key
	}
	return d.fileScopes[key]
}
