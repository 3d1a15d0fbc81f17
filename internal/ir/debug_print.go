package ir

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// debugWriter defines the nodes of debug information, which LLVM and MLIR
// spell differently and build alike. Each method returns a reference to a node.
type debugWriter struct {
	m      *Module
	isMLIR bool
	nodes  *numbering

	unit      string
	types     map[*DebugType]string
	scopes    map[*DebugScope]string
	locations map[Location]string
}

// newDebugWriter returns nil if m has no debug information.
func newDebugWriter(m *Module, isMLIR bool, nodes *numbering) *debugWriter {
	if len(m.located) == 0 {
		return nil
	}
	return &debugWriter{
		m: m, isMLIR: isMLIR, nodes: nodes,
		types: map[*DebugType]string{}, scopes: map[*DebugScope]string{}, locations: map[Location]string{},
	}
}

// field has a name for each dialect. It is left out if that name or its value is empty.
type field struct{ ll, mlir, value string }

func same(name, value string) field { return field{name, name, value} }

func decimal[N uint32 | uint64](n N) string { return strconv.FormatUint(uint64(n), 10) }

func quote(s string) string { return string(appendQuoted(nil, s)) }

func textField(name, text string) field {
	if text == "" {
		return field{}
	}
	return same(name, quote(text))
}

func nameField(name string) field { return textField("name", name) }

func (w *debugWriter) pick(ll, mlir string) string {
	if w.isMLIR {
		return mlir
	}
	return ll
}

func (w *debugWriter) reference(number int) string { return w.pick("!", "#di") + strconv.Itoa(number) }

func (w *debugWriter) define(text string) string { return w.reference(w.nodes.number([]byte(text))) }

func (w *debugWriter) text(ll, mlir string, fields []field) string {
	var parts []string
	for _, f := range fields {
		if name := w.pick(f.ll, f.mlir); name != "" && f.value != "" {
			parts = append(parts, name+w.pick(": ", " = ")+f.value)
		}
	}
	return w.pick("!"+ll+"(", "#llvm."+mlir+"<") + strings.Join(parts, ", ") + w.pick(")", ">")
}

func (w *debugWriter) record(ll, mlir string, fields ...field) string {
	return w.define(w.text(ll, mlir, fields))
}

// distinct defines a node that equals no other.
func (w *debugWriter) distinct(ll, mlir string, fields ...field) string {
	number := len(w.nodes.texts)
	id := field{mlir: "id", value: "distinct[" + strconv.Itoa(number) + "]<>"}
	w.nodes.texts = append(w.nodes.texts, w.pick("distinct ", "")+w.text(ll, mlir, append([]field{id}, fields...)))
	return w.reference(number)
}

func (w *debugWriter) list(items ...string) string {
	if w.isMLIR {
		return strings.Join(items, ", ")
	}
	return w.define("!{" + strings.Join(items, ", ") + "}")
}

func (w *debugWriter) file(name string) string {
	name = cmp.Or(name, "<unknown>") // LLVM drops everything over an empty name
	return w.define(w.pick("!DIFile(filename: "+quote(name)+`, directory: "")`, "#llvm.di_file<"+quote(name)+` in "">`))
}

func (w *debugWriter) compileUnit() string {
	if w.unit != "" {
		return w.unit
	}
	var globals []string
	for _, g := range w.m.Globals {
		if g.Debug != nil && !w.isMLIR {
			globals = append(globals, w.global(g))
		}
	}
	w.unit = w.distinct("DICompileUnit", "di_compile_unit",
		field{"language", "sourceLanguage", cmp.Or(w.m.DebugLanguage, "DW_LANG_C99")},
		same("file", w.file(w.m.located[0].at.Scope.Function().File)),
		same("producer", `"spirv2ll"`), same("isOptimized", "false"), same("emissionKind", w.pick("FullDebug", "Full")),
		field{ll: "globals", value: w.list(globals...)})
	return w.unit
}

func (w *debugWriter) global(g *Global) string {
	d := g.Debug
	scope := w.file(d.File)
	if w.isMLIR { // where the global names its unit, and not the unit its globals
		scope = w.compileUnit()
	}
	variable := w.record("DIGlobalVariable", "di_global_variable",
		same("scope", scope), nameField(d.Name), same("file", w.file(d.File)), same("line", decimal(d.Line)), same("type", w.typeOf(d.Type)),
		field{"isLocal", "isLocalToUnit", strconv.FormatBool(g.Linkage == Internal)}, field{"isDefinition", "isDefined", "true"})
	return w.record("DIGlobalVariableExpression", "di_global_variable_expression",
		same("var", variable), same("expr", w.pick("!DIExpression()", "<>")))
}

func (w *debugWriter) local(d *DebugVariable) string {
	return w.record("DILocalVariable", "di_local_variable", same("scope", w.scope(d.Scope)), nameField(d.Name),
		same("file", w.file(d.File)), same("line", decimal(d.Line)), same("arg", decimal(d.Param)), same("type", w.typeOf(d.Type)))
}

func (w *debugWriter) scope(s *DebugScope) string {
	if ref, ok := w.scopes[s]; ok {
		return ref
	}
	var ref string
	switch file, line := w.file(s.File), decimal(s.Line); {
	case s.Parent == nil:
		result := w.pick("null", "#llvm.di_null_type")
		if s.Result != nil {
			result = w.typeOf(s.Result)
		}
		ref = w.distinct("DISubprogram", "di_subprogram", field{"unit", "compileUnit", w.compileUnit()}, same("scope", file),
			nameField(s.Name), textField("linkageName", s.LinkageName), same("file", file), same("line", line), same("scopeLine", line),
			field{"spFlags", "subprogramFlags", w.pick("DISPFlagDefinition", "Definition")},
			same("type", w.record("DISubroutineType", "di_subroutine_type", same("types", w.list(result)))))
	case s.Line == 0:
		ref = w.record("DILexicalBlockFile", "di_lexical_block_file",
			same("scope", w.scope(s.Parent)), same("file", file), same("discriminator", "0"))
	default:
		ref = w.record("DILexicalBlock", "di_lexical_block",
			same("scope", w.scope(s.Parent)), same("file", file), same("line", line), same("column", column(s.Column)))
	}
	w.scopes[s] = ref
	return ref
}

// column gives up on a column that LLVM has no room for.
func column(n uint32) string {
	if n >= 1<<16 {
		n = 0
	}
	return decimal(n)
}

func (w *debugWriter) location(at *Location) string {
	if ref, ok := w.locations[*at]; ok {
		return ref
	}
	var ref, call string
	if at.InlinedAt != nil {
		call = w.location(at.InlinedAt)
	}
	if w.isMLIR {
		place := "fused<" + w.scope(at.Scope) + ">[" + quote(at.Scope.File) + ":" + decimal(at.Line) + ":" + column(at.Column) + "]"
		if call != "" {
			place = "callsite(" + place + " at " + call + ")"
		}
		ref = w.define("loc(" + place + ")")
	} else {
		ref = w.record("DILocation", "",
			same("line", decimal(at.Line)), same("column", column(at.Column)), same("scope", w.scope(at.Scope)), same("inlinedAt", call))
	}
	w.locations[*at] = ref
	return ref
}

var dwarfNames = [...]string{
	DebugBool: "DW_ATE_boolean", DebugSigned: "DW_ATE_signed", DebugUnsigned: "DW_ATE_unsigned", DebugFloat: "DW_ATE_float",
	DebugPointer: "DW_TAG_pointer_type", DebugTypedef: "DW_TAG_typedef", DebugMember: "DW_TAG_member",
	DebugArray: "DW_TAG_array_type", DebugVector: "DW_TAG_array_type",
	DebugStruct: "DW_TAG_structure_type", DebugUnion: "DW_TAG_union_type", DebugOpaque: "DW_TAG_structure_type",
}

func (w *debugWriter) typeOf(t *DebugType) string {
	ref, ok := w.types[t]
	if !ok && t != nil {
		ref = w.newType(t)
		w.types[t] = ref
	}
	return ref
}

func (w *debugWriter) newType(t *DebugType) string {
	tag, name, size := same("tag", dwarfNames[t.Kind]), nameField(t.Name), field{"size", "sizeInBits", decimal(t.Bits)}
	base := same("baseType", w.typeOf(t.Elem))
	var flags string
	var elements []string
	switch t.Kind {
	case DebugBool, DebugSigned, DebugUnsigned, DebugFloat:
		return w.record("DIBasicType", "di_basic_type", same("tag", "DW_TAG_base_type"), name, size, same("encoding", dwarfNames[t.Kind]))
	case DebugPointer, DebugTypedef, DebugMember:
		if t.Elem == nil {
			base = field{ll: "baseType", value: "null"}
		}
		return w.record("DIDerivedType", "di_derived_type", tag, name, base, size, field{"offset", "offsetInBits", decimal(t.Offset)})
	case DebugOpaque:
		flags = w.pick("DIFlagFwdDecl", "FwdDecl")
	case DebugArray, DebugVector:
		elements = append(elements, w.record("DISubrange", "di_subrange", same("count", decimal(t.Count)+w.pick("", " : i64"))))
		if t.Kind == DebugVector {
			flags = w.pick("DIFlagVector", "Vector")
		}
	}
	for _, member := range t.Members {
		elements = append(elements, w.typeOf(member))
	}
	return w.record("DICompositeType", "di_composite_type", tag, name, base, same("flags", flags), size, same("elements", w.list(elements...)))
}

// withDebugVersion returns the module's metadata with the flag without which LLVM drops debug information.
func (m *Module) withDebugVersion() []NamedNode {
	const warning, version = 2, 3
	flag := Tuple(Node{Value: m.Int(I32, warning)}, StringNode("Debug Info Version"), Node{Value: m.Int(I32, version)})
	named := slices.Clone(m.Metadata)
	for i := range named {
		if named[i].Name == moduleFlags {
			named[i].Node.Items = append(slices.Clip(named[i].Node.Items), flag)
			return named
		}
	}
	return append(named, NamedNode{moduleFlags, Tuple(flag)})
}
