package spirv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// symbol is a function or a variable with a linkage name.
type symbol struct {
	in      *Instruction
	name    string
	linkage LinkageType
}

func (m *Module) symbols(notes *annotations) []symbol {
	var symbols []symbol
	m.eachOutsideFunctions(func(in *Instruction) {
		if name, linkage, found := notes.linkage(in.Result); found && (in.Op == OpFunction || in.isVariable()) {
			symbols = append(symbols, symbol{in, name, linkage})
		}
	})
	return symbols
}

// typ returns a function's type, or a variable's pointer type.
func (s symbol) typ() ID {
	if s.in.Op == OpFunction {
		return s.in.id(1)
	}
	return s.in.Type
}

// standsForInstruction reports whether the name is one that producers give to an operation, mangled or not.
func standsForInstruction(name string) bool {
	if mangled, found := strings.CutPrefix(name, "_Z"); found {
		name = strings.TrimLeft(mangled, "0123456789")
	}
	return strings.HasPrefix(name, "__spirv_") || strings.HasPrefix(name, "spirv.llvm_") || strings.HasPrefix(name, "llvm.")
}

// strength orders the symbols of one name: the strongest stands for them all.
func (s symbol) strength() int {
	switch {
	case s.linkage == LinkageTypeImport:
		return 0
	case s.linkage == LinkageTypeLinkOnceODR || standsForInstruction(s.name): // Each module exports its own copy of those.
		return 1
	}
	return 2
}

func (l *linker) resolveSymbols() error {
	symbols := l.all.symbols(l.notes)
	chosen := map[string]symbol{}
	for _, s := range symbols {
		best, found := chosen[s.name]
		switch {
		case !found || s.strength() > best.strength():
			chosen[s.name] = s
		case s.strength() == 2:
			return errorf(Malformed, "symbol %q is defined in both %s and %s", s.name, l.origin(best.in.Result), l.origin(s.in.Result))
		}
	}
	for _, s := range symbols {
		best, isBuiltIn := chosen[s.name], l.notes.has(s.in.Result, DecorationBuiltIn)
		switch {
		case s == best:
			isDynamicShared := s.in.isVariable() && StorageClass(s.in.Operands[0]) == StorageClassWorkgroup
			if s.linkage == LinkageTypeImport && !isBuiltIn && !isDynamicShared && !standsForInstruction(s.name) {
				l.unresolved = append(l.unresolved, s)
			}
		case l.compatible(s, best):
			l.replacement[s.in.Result] = best.in.Result
		case !isBuiltIn:
			here, there := l.all.typeText(s.typ()), l.all.typeText(best.typ())
			if here == there {
				there += " with other members or decorations"
			}
			return errorf(Malformed, "symbol %q is %s in %s, but %s in %s", s.name, here, l.origin(s.in.Result), there, l.origin(best.in.Result))
		}
	}
	return nil
}

// compatible lets the pointers in Kernel signatures differ in what they point to, which producers only guess at.
func (l *linker) compatible(a, b symbol) bool {
	x, y := l.all.def(l.resolve(a.typ())), l.all.def(l.resolve(b.typ()))
	if x == y || x.Op != OpTypeFunction || y.Op != OpTypeFunction {
		return x == y
	}
	return slices.EqualFunc(x.Operands, y.Operands, func(p, q uint32) bool {
		s, t := l.all.def(l.resolve(ID(p))), l.all.def(l.resolve(ID(q)))
		return s == t || s.Op.isPointerType() && t.Op.isPointerType() && s.Operands[0] == t.Operands[0] &&
			MemoryModel(l.memoryModel.Operands[1]) == MemoryModelOpenCL
	})
}

func (op Op) isPointerType() bool { return op == OpTypePointer || op == OpTypeUntypedPointerKHR }

func (l *linker) checkUnresolved(linked *Module) error {
	if l.options.KeepUnresolved || len(l.unresolved) == 0 {
		return nil
	}
	reach, entries := newReacher(linked), linked.entryPoints()
	for _, entry := range entries {
		reach.mark(entry.id(1))
	}
	var defined []string
	for _, s := range l.all.symbols(l.notes) {
		if s.linkage != LinkageTypeImport {
			defined = append(defined, s.name)
			if len(entries) == 0 {
				reach.mark(l.resolve(s.in.Result))
			}
		}
	}
	reach.follow()
	missing := slices.DeleteFunc(l.unresolved, func(s symbol) bool { return !reach.isLive(s.in.Result) })
	if len(missing) == 0 {
		return nil
	}
	var names []string
	for _, s := range missing {
		names = append(names, fmt.Sprintf("%q (imported by %s)", s.name, l.origin(s.in.Result)))
	}
	return errorf(Malformed, "no module exports %s%s", briefList(names), suggest.Hint(missing[0].name, defined))
}
