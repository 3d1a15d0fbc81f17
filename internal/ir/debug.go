package ir

// Debug information hangs on Pos, which every pass carries along, so that no
// pass needs to know of it but the inliner.

// Location is a place in a source file.
type Location struct {
	Scope        *DebugScope
	Line, Column uint32
	InlinedAt    *Location // the call that was replaced by the scope's function, or nil
}

// DebugScope is a function of the source or, if it has a Parent, a block.
// A block without a Line only says that the code comes from another file.
type DebugScope struct {
	Parent       *DebugScope
	Name, File   string
	Line, Column uint32
	Result       *DebugType // of a function, or nil
	LinkageName  string     // a function's mangled name, if it has one
}

// Function returns the function that s is or lies in.
func (s *DebugScope) Function() *DebugScope {
	for s.Parent != nil {
		s = s.Parent
	}
	return s
}

// DebugKind tells the families of source types apart.
type DebugKind uint8

// The kinds of source type. Those up to DebugFloat are scalars.
const (
	DebugBool DebugKind = iota
	DebugSigned
	DebugUnsigned
	DebugFloat
	DebugPointer
	DebugTypedef
	DebugArray
	DebugVector
	DebugStruct
	DebugUnion
	// DebugOpaque is a struct that is known by its name alone. It breaks each cycle of types.
	DebugOpaque
	// DebugMember is a named Elem at an Offset.
	DebugMember
)

// DebugType is a type of the source. A nil one is void.
type DebugType struct {
	Kind         DebugKind
	Name         string
	Bits, Offset uint64 // both in bits
	Elem         *DebugType
	Count        uint64 // of an array or a vector
	Members      []*DebugType
}

// DebugVariable is a variable of the source. A global has no Scope.
type DebugVariable struct {
	Name, File string
	Line       uint32
	Scope      *DebugScope
	Type       *DebugType
	Param      uint32 // its place among its function's parameters from 1, or 0
}

// SymbolName returns the variable's name.
func (d *DebugVariable) SymbolName() string { return d.Name }

// firstLocated is the first Pos that Locate gives. A front end's own are below it.
const firstLocated = 1 << 31

type locatedPos struct {
	origin uint32
	at     *Location
}

// Locate returns a Pos that stands for pos, and is printed as the location.
func (m *Module) Locate(pos uint32, at *Location) uint32 {
	m.located = append(m.located, locatedPos{m.Origin(pos), at})
	return firstLocated + uint32(len(m.located)-1)
}

// Origin returns the front end's own Pos for one that may have come from Locate.
func (m *Module) Origin(pos uint32) uint32 {
	if pos < firstLocated {
		return pos
	}
	return m.located[pos-firstLocated].origin
}

// Location returns the location of a Pos, or nil.
func (m *Module) Location(pos uint32) *Location {
	if pos < firstLocated {
		return nil
	}
	return m.located[pos-firstLocated].at
}

// Inlined returns the Pos of an instruction that has been copied to where a call was.
func (m *Module) Inlined(pos, call uint32) uint32 {
	if pos < firstLocated || call < firstLocated {
		return pos
	}
	return m.Locate(pos, m.Location(pos).inlinedAt(m.Location(call)))
}

func (l *Location) inlinedAt(call *Location) *Location {
	if l == nil {
		return call
	}
	inner := *l
	inner.InlinedAt = l.InlinedAt.inlinedAt(call)
	return &inner
}

// Describe appends the news that a variable has the value x from here on or,
// with isAddress, that it lives at x.
func (b *Builder) Describe(variable *DebugVariable, x *Value, isAddress bool) {
	v := b.Emit(OpDebugValue, Void, x)
	v.Ref = variable
	if isAddress {
		v.Op = OpDebugDeclare
	}
}

// Variable returns the variable that v describes, or nil.
func (v *Value) Variable() *DebugVariable {
	variable, _ := v.Ref.(*DebugVariable)
	return variable
}

// debugScope returns the source function that f is printed as, or nil. A
// function that a target made gets one in which all its code seems inlined.
func (f *Func) debugScope() *DebugScope {
	if len(f.Module.located) == 0 || f.IsDeclaration() {
		return nil
	}
	if f.Debug != nil {
		return f.Debug
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			at := f.Module.Location(v.Pos)
			for at != nil && at.InlinedAt != nil {
				at = at.InlinedAt
			}
			if at != nil {
				return &DebugScope{Name: f.Name, File: at.Scope.Function().File, Line: at.Scope.Function().Line}
			}
			if variable := v.Variable(); variable != nil {
				return &DebugScope{Name: f.Name, File: variable.File, Line: variable.Line}
			}
		}
	}
	return nil
}

// printedLocation returns v's location as LLVM's verifier wants it in the function own, or nil.
func (m *Module) printedLocation(v *Value, own *DebugScope) *Location {
	at := m.Location(v.Pos)
	if variable := v.Variable(); variable != nil {
		for at != nil && at.Scope.Function() != variable.Scope.Function() {
			at = at.InlinedAt
		}
		declared := &Location{Scope: variable.Scope, Line: variable.Line}
		if at != nil {
			declared.InlinedAt = at.InlinedAt
		}
		at = declared
	}
	if at == nil {
		if v.Op == OpCall {
			return &Location{Scope: own} // LLVM may inline it
		}
		return nil
	}
	outermost := at
	for outermost.InlinedAt != nil {
		outermost = outermost.InlinedAt
	}
	if outermost.Scope.Function() != own {
		return at.inlinedAt(&Location{Scope: own, Line: own.Line})
	}
	return at
}
