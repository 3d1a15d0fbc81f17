// Package ir is a small typed SSA form of LLVM IR, with a builder, a
// verifier and printers. It knows neither SPIR-V nor any target.
//
// A [Builder] adds instructions to the functions of a [Module]. [Module.Verify]
// checks them, and [Module.AppendLL] and [Module.AppendMLIR] print them. The
// printers expect a module that verifies. The numbers behind the enumerations
// may change from one release to the next: use their names.
package ir

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Module is one LLVM module. It is not safe for concurrent use.
type Module struct {
	Triple, DataLayout string
	// PointerBytes is the size of a pointer. Set it before making aggregate types.
	PointerBytes int64
	// ScopeNames spells each Scope; an empty name is the system's scope.
	ScopeNames [scopeCount]string
	// IndirectCallConv is the calling convention of calls through a pointer.
	IndirectCallConv string
	// CallsRepeatEffects prints a declared function's effects on its calls too, where they outlast linking.
	CallsRepeatEffects bool
	// DebugLanguage is DWARF's name for the source language, or empty for C.
	DebugLanguage string

	Globals  []*Global
	Funcs    []*Func
	Metadata []NamedNode // each Node is a list of tuples

	types      map[string]*Type
	structs    []*Type // the named ones, in the order of their making
	constants  int     // how many there are in these three
	scalars    map[scalarKey]*Value
	composites map[compositeKey]*Value
	indices    [32]*Value // the small i32s among the scalars
	typeNames  nameSet
	symbols    nameSet
	declared   map[string]*Func
	attached   map[*Value][]NamedNode
	located    []locatedPos
	valuePage  []Value
	argPage    []*Value
	budget     budget
}

// NewModule returns an empty module with 64-bit pointers.
func NewModule() *Module {
	return &Module{
		PointerBytes: 8,
		ScopeNames:   [...]string{"", "device", "workgroup", "subgroup", "singlethread"},
		types:        map[string]*Type{},
		scalars:      map[scalarKey]*Value{},
		composites:   map[compositeKey]*Value{},
		typeNames:    nameSet{},
		symbols:      nameSet{},
		declared:     map[string]*Func{},
	}
}

// Linkage says who else sees a global or a function.
type Linkage uint8

// The linkages.
const (
	External Linkage = iota
	Internal
	LinkOnceODR
	Weak
	// Appending is for LLVM's own lists, such as llvm.global_ctors.
	Appending
	// Common is for a zeroed global that other modules may define too.
	Common
	// AvailableExternally is for a copy of what another module defines.
	AvailableExternally
)

// String returns LLVM's name for the linkage.
func (l Linkage) String() string {
	return [...]string{"external", "internal", "linkonce_odr", "weak", "appending", "common", "available_externally"}[l]
}

// Attr is an attribute of a function, a parameter or a global.
type Attr struct {
	Key   string
	Value string // of a string attribute, or what a keyword has in brackets
	Type  *Type  // of byval or sret
	// IsString makes it "key"="value", not one of LLVM's keywords.
	IsString bool
}

// Keyword returns one of LLVM's own attributes, such as noalias.
func Keyword(key string) Attr { return Attr{Key: key} }

// StringAttr returns the attribute "key"="value".
func StringAttr(key, value string) Attr { return Attr{Key: key, Value: value, IsString: true} }

// Node is metadata: a constant if Value is set, else a string if IsString is,
// else a tuple.
type Node struct {
	Value    *Value
	String   string
	IsString bool
	Items    []Node
}

// StringNode returns a metadata string.
func StringNode(s string) Node { return Node{String: s, IsString: true} }

// Tuple returns a metadata tuple.
func Tuple(items ...Node) Node { return Node{Items: items} }

// NamedNode attaches a tuple to a module, a function or a global.
type NamedNode struct {
	Name string
	Node Node
}

// Attach gives an instruction metadata, unless it has some of that name. Only LLVM assembly shows it, and a copy has none.
func (m *Module) Attach(v *Value, node NamedNode) {
	if m.attached == nil {
		m.attached = map[*Value][]NamedNode{}
	}
	if !slices.ContainsFunc(m.attached[v], func(n NamedNode) bool { return n.Name == node.Name }) {
		m.attached[v] = append(m.attached[v], node)
	}
}

// Global is a global variable.
type Global struct {
	Name     string
	Type     *Type
	Init     *Value // nil in a declaration
	Linkage  Linkage
	Constant bool
	Align    int64
	Section  string
	Attrs    []Attr
	Metadata []NamedNode
	Address  *Value
	Debug    *DebugVariable
}

// SymbolName returns the global's name.
func (g *Global) SymbolName() string { return g.Name }

// NewGlobal adds a global in an address space. Its name is made unique.
func (m *Module) NewGlobal(name string, t *Type, space int) *Global {
	g := &Global{Name: m.claimSymbol(name), Type: t}
	g.Address = &Value{Op: OpAddress, Type: Pointer(space), Ref: g}
	m.Globals = append(m.Globals, g)
	return g
}

// NewFunc adds a function without a body. Its name is made unique.
func (m *Module) NewFunc(name string, result *Type, params ...*Type) *Func {
	return m.addFunc(m.claimSymbol(name), result, params)
}

// Declare returns the outside function with exactly this name, and adds it if
// it is new. An internal symbol that has the name gets another.
func (m *Module) Declare(name string, effects Effects, result *Type, params ...*Type) *Func {
	if f := m.declared[name]; f != nil {
		return f
	}
	if _, taken := m.symbols[name]; taken {
		for _, f := range m.Funcs {
			if f.Name == name && f.IsDeclaration() && f.Result == result && slices.Equal(f.ParamTypes(), params) {
				m.declared[name] = f
				return f
			}
		}
		m.evict(name)
	}
	m.symbols[name] = 0
	f := m.addFunc(name, result, params)
	f.Effects = effects
	m.declared[name] = f
	return f
}

// Rename gives f this name, if LLVM allows it. Any other symbol that has it gets another.
func (m *Module) Rename(f *Func, name string) {
	name = allowedSymbol(name)
	if f.Name != name {
		m.evict(name)
		m.symbols[name] = 0
		f.Name = name
	}
}

func (m *Module) evict(name string) {
	if _, taken := m.symbols[name]; !taken {
		return
	}
	for _, f := range m.Funcs {
		if f.Name == name {
			f.Name = m.symbols.claim(name)
		}
	}
	for _, g := range m.Globals {
		if g.Name == name {
			g.Name = m.symbols.claim(name)
		}
	}
}

// Retain drops the functions and globals for which keep is false. Nothing that
// stays may refer to them.
func (m *Module) Retain(keep func(Symbol) bool) {
	m.Funcs = slices.DeleteFunc(m.Funcs, func(f *Func) bool {
		if keep(f) {
			return false
		}
		delete(m.declared, f.Name)
		return true
	})
	m.Globals = slices.DeleteFunc(m.Globals, func(g *Global) bool { return !keep(g) })
}

func (m *Module) claimSymbol(name string) string { return m.symbols.claim(allowedSymbol(name)) }

// allowedSymbol keeps a name from a module out of LLVM's own namespace.
func allowedSymbol(name string) string {
	if strings.HasPrefix(name, "llvm.") || strings.HasPrefix(name, "\x01") {
		return "_" + name
	}
	return cmp.Or(name, "anon")
}

// nameSet maps each name in use to the last suffix that was tried for it.
type nameSet map[string]int

func (s nameSet) claim(name string) string {
	if name == "" {
		name = "anon"
	}
	name = strings.ReplaceAll(name, "\x00", "_")
	suffix, taken := s[name]
	unique := name
	for taken {
		suffix++
		unique = name + "." + strconv.Itoa(suffix)
		_, taken = s[unique]
	}
	s[unique] = 0
	s[name] = suffix
	return unique
}

const (
	pageSize = 256
	// argsPerValue is how many arguments take the room of a value.
	argsPerValue = 12
)

func (m *Module) newValue() *Value {
	if len(m.valuePage) == 0 {
		page := slices.Grow([]Value(nil), pageSize) // with what the allocator rounds it up by
		m.Spend(int64(cap(page)))
		m.valuePage = page[:cap(page)]
	}
	v := &m.valuePage[0]
	m.valuePage = m.valuePage[1:]
	return v
}

func (m *Module) copyArgs(args []*Value) []*Value {
	n := len(args)
	if n > len(m.argPage) {
		m.Spend(int64(n) / argsPerValue)
		m.argPage = make([]*Value, max(n, 2*pageSize))
	}
	out := m.argPage[:n:n]
	m.argPage = m.argPage[n:]
	copy(out, args)
	return out
}
