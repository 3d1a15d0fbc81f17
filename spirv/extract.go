package spirv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// Extract returns one entry point with only what it reaches, under the same ids. The name is NAME or
// NAME:MODEL, as in "main:Fragment". Unused specialization constants go too, so call [Module.Specialize] first.
// Entry points that initialize or finalize the module stay.
func (m *Module) Extract(name string) (*Module, error) {
	if err := m.ensureChecked(); err != nil {
		return nil, err
	}
	entry, err := m.findEntryPoint(name)
	if err != nil {
		return nil, err
	}
	x := extractor{reacher: newReacher(m), entry: entry, companions: map[ID]bool{}}
	x.noteDependencies()
	m.eachOutsideFunctions(func(in *Instruction) {
		if x.isRoot(in) {
			x.markUses(in)
		}
	})
	x.follow()
	x.markDebugInfo()
	x.follow()
	var kept []Instruction
	for i := 0; i < len(m.Instructions); i++ {
		in := &m.Instructions[i]
		if in.Op == OpFunction {
			function := m.function(in.Result)
			i += len(function) - 1
			if x.isLive(in.Result) {
				kept = append(kept, function...)
			}
		} else if pruned, keep := pruneAnnotation(*in, x.isLive); keep && x.keeps(in) {
			kept = append(kept, pruned)
		}
	}
	return m.derive(kept, m.Bound), nil
}

// eachOutsideFunctions visits the module-scope instructions, OpFunction included.
func (m *Module) eachOutsideFunctions(visit func(in *Instruction)) {
	inFunction := false
	for i := range m.Instructions {
		in := &m.Instructions[i]
		if !inFunction {
			visit(in)
		}
		inFunction = in.Op == OpFunction || inFunction && in.Op != OpFunctionEnd
	}
}

func (m *Module) entryPoints() []*Instruction {
	var entries []*Instruction
	for i := range m.Instructions {
		if in := &m.Instructions[i]; in.Op == OpEntryPoint {
			entries = append(entries, in)
		}
	}
	return entries
}

// qualifiedName returns an OpEntryPoint's NAME:MODEL.
func qualifiedName(entry *Instruction) string {
	return entry.stringAt(2) + ":" + ExecutionModel(entry.Operands[0]).String()
}

func (m *Module) findEntryPoint(name string) (*Instruction, error) {
	var matches []*Instruction
	var candidates, known, matched []string
	for _, entry := range m.entryPoints() {
		plain, qualified := entry.stringAt(2), qualifiedName(entry)
		if name == plain || strings.HasPrefix(name, plain) && strings.EqualFold(name, qualified) {
			matches, matched = append(matches, entry), append(matched, fmt.Sprintf("%q", qualified))
		}
		candidates, known = append(candidates, plain, qualified), append(known, fmt.Sprintf("%q", qualified))
	}
	switch len(matches) {
	case 0:
		return nil, fmt.Errorf("no entry point %q: the module has %s%s", name, briefList(known), suggest.Hint(name, candidates))
	case 1:
		return matches[0], nil
	}
	return nil, fmt.Errorf("entry point %q is ambiguous: choose one of %s", name, briefList(matched))
}

type extractor struct {
	*reacher
	entry *Instruction
	// companions holds the functions of the Initializer and Finalizer entry points.
	companions map[ID]bool
}

// noteDependencies finds what matters to the entry point though no instruction of its own uses it.
func (x *extractor) noteDependencies() {
	x.m.eachOutsideFunctions(func(in *Instruction) {
		switch in.Op {
		case OpExecutionMode:
			if mode := ExecutionMode(in.Operands[1]); mode == ExecutionModeInitializer || mode == ExecutionModeFinalizer {
				x.companions[in.id(0)] = true
			}
		case OpDecorate:
			if Decoration(in.Operands[1]) == DecorationBuiltIn && BuiltIn(in.Operands[2]) == BuiltInWorkgroupSize && !x.m.def(in.id(0)).isVariable() {
				x.mark(in.id(0))
			}
		case OpDecorateId, OpMemberDecorateIdEXT:
			x.reader.eachID(in, func(word *uint32) { x.implied[in.id(0)] = append(x.implied[in.id(0)], ID(*word)) })
		case OpGroupDecorate, OpGroupMemberDecorate:
			for _, target := range groupTargets(in) {
				x.implied[target.id] = append(x.implied[target.id], in.id(0))
			}
		}
	})
}

// isRoot reports whether a module-scope instruction stays, and keeps alive all that it uses.
func (x *extractor) isRoot(in *Instruction) bool {
	switch in.Op {
	case OpEntryPoint:
		return in == x.entry || x.companions[in.id(1)]
	case OpExecutionMode, OpExecutionModeId:
		return in.id(0) == x.entry.id(1) || x.companions[in.id(0)]
	case OpConditionalEntryPointINTEL, OpTypeForwardPointer, OpGroupDecorate, OpGroupMemberDecorate:
		return false
	default:
		return in.Result == 0 && !in.Op.annotates()
	}
}

func (x *extractor) keeps(in *Instruction) bool {
	switch {
	case in.Result != 0:
		return x.isLive(in.Result)
	case in.Op == OpTypeForwardPointer:
		return x.isLive(in.id(0))
	}
	return in.Op.annotates() || in.Op == OpGroupDecorate || in.Op == OpGroupMemberDecorate || x.isRoot(in)
}

// markDebugInfo keeps the descriptions of live variables and functions, and the continuations of live sources,
// which nothing refers to.
func (x *extractor) markDebugInfo() {
	var previous ID
	x.m.eachOutsideFunctions(func(in *Instruction) {
		if !in.Op.isExtInst() {
			return
		}
		var symbols []ID
		x.reader.eachID(in, func(word *uint32) {
			if def := x.m.def(ID(*word)); def.isVariable() || def.Op == OpFunction {
				symbols = append(symbols, def.Result)
			}
		})
		describesLive := len(symbols) > 0 && !slices.ContainsFunc(symbols, func(id ID) bool { return !x.isLive(id) })
		continues := x.m.setOf(in).grammar.instructionName(in.Operands[1]) == "DebugSourceContinued"
		if describesLive || continues && x.isLive(previous) {
			x.mark(in.Result)
		}
		previous = in.Result
	})
}
