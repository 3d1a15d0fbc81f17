package randprog

import (
	"fmt"
	"strings"
)

// Scopes and memory semantics, as SPIR-V numbers them.
const (
	deviceScope, workgroupScope, subgroupScope = 1, 2, 3

	shaderFence = 0x948 // AcquireRelease, on uniform, workgroup and image memory
	kernelFence = 0x310 // SequentiallyConsistent, on workgroup and cross-workgroup memory
)

// emitter writes a program as front ends do, with every variable in memory.
type emitter struct {
	*Program
	wrapped                   map[*expr]bool
	annotations, global, code strings.Builder
	declared                  map[string]bool
	interfaces                []string
	temporaries               int
	isOpen                    bool // the block has no terminator yet
	breakTo, continueTo       string
}

func (p *Program) assembly(wrapped map[*expr]bool) string {
	e := &emitter{Program: p, wrapped: wrapped, declared: map[string]bool{}}
	for _, f := range p.reached() {
		e.function(f)
	}
	return e.header() + e.annotations.String() + e.global.String() + e.code.String()
}

func (e *emitter) header() string {
	version, model, memoryModel, instructions := "1.5", "GLCompute", "Logical GLSL450", "GLSL.std.450"
	capabilities := "Shader StorageImageExtendedFormats StorageBuffer8BitAccess StorageBuffer16BitAccess"
	var extension, mode string
	if e.isKernel {
		version, model, memoryModel, instructions, capabilities = "1.4", "Kernel", "Physical64 OpenCL", "OpenCL.std", "Kernel Addresses"
	} else {
		mode = fmt.Sprintf("OpExecutionMode %%main LocalSize %d %d %d\n", e.local[0], e.local[1], e.local[2])
	}
	if e.usesSubgroups {
		capabilities += " GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformShuffle"
		extension, mode = "OpExtension \"SPV_KHR_maximal_reconvergence\"\n", mode+"OpExecutionMode %main MaximallyReconvergesKHR\n"
	}
	if e.hasOddWidths {
		capabilities += " ArbitraryPrecisionIntegersALTERA"
		extension += "OpExtension \"SPV_ALTERA_arbitrary_precision_integers\"\n"
	}
	if e.floatModes != nil {
		capabilities += " Float16 RoundingModeRTE RoundingModeRTZ DenormPreserve DenormFlushToZero"
		for _, bits := range floatWidths {
			rounding, denormals := e.floatModes[bits].names()
			mode += fmt.Sprintf("OpExecutionMode %%main %s %d\nOpExecutionMode %%main %s %[2]d\n", rounding, bits, denormals)
		}
	}
	capabilities = strings.ReplaceAll(" "+capabilities+" Int8 Int16 Int64 Int64Atomics Float64", " ", "\nOpCapability ")
	text := "; SPIR-V\n; Version: " + version + capabilities + "\n"
	return fmt.Sprintf("%s%s%%std = OpExtInstImport %q\nOpMemoryModel %s\nOpEntryPoint %s %%main \"main\" %s\n%s",
		text, extension, instructions, memoryModel, model, strings.Join(e.interfaces, " "), mode)
}

// declare defines a type, a constant or a global the first time that it is named.
func (e *emitter) declare(name string, definition ...string) (id string, isNew bool) {
	id = "%" + name
	isNew = !e.declared[id]
	if isNew {
		e.declared[id] = true
		fmt.Fprintln(&e.global, id, "=", strings.Join(definition, " "))
	}
	return id, isNew
}

func (e *emitter) define(name string, definition ...string) string {
	id, _ := e.declare(name, definition...)
	return id
}

func (e *emitter) annotate(format string, args ...any) {
	fmt.Fprintf(&e.annotations, format+"\n", args...)
}

func (e *emitter) typ(t dataType) string {
	bits := fmt.Sprint(t.bits)
	switch {
	case t.components > 1:
		scalar, n := e.typ(t.scalar()), fmt.Sprint(t.components)
		return e.define(scalar[1:]+"x"+n, "OpTypeVector", scalar, n)
	case t.isFloat:
		return e.define("f"+bits, "OpTypeFloat", bits)
	case t == boolean:
		return e.define("bool", "OpTypeBool")
	}
	return e.define("u"+bits, "OpTypeInt", bits, "0")
}

func (e *emitter) pointer(class, to string) string {
	return e.define(to[1:]+"_"+class, "OpTypePointer", class, to)
}

func (e *emitter) constant(t dataType, n uint64) string {
	typ := e.typ(t)
	name := fmt.Sprintf("%s_%d", typ[1:], n)
	switch {
	case t.components > 1:
		return e.define(name, "OpConstantComposite", typ+strings.Repeat(" "+e.constant(t.scalar(), n), t.components))
	case t == boolean:
		return e.define(name, [...]string{"OpConstantFalse", "OpConstantTrue"}[n], typ)
	}
	return e.define(name, "OpConstant", typ, fmt.Sprint(n))
}

func (e *emitter) word(n int) string { return e.constant(word, uint64(n)) }

func (e *emitter) line(words ...string) { fmt.Fprintln(&e.code, strings.Join(words, " ")) }

func (e *emitter) fresh() string {
	e.temporaries++
	return fmt.Sprintf("%%t%d", e.temporaries)
}

func (e *emitter) instruction(opcode, typ string, operands ...string) string {
	id := e.fresh()
	e.line(append([]string{id, "=", opcode, typ}, operands...)...)
	return id
}

func (e *emitter) label(id string) {
	e.line(id, "= OpLabel")
	e.isOpen = true
}

// end terminates the block, unless a jump has.
func (e *emitter) end(words ...string) {
	if e.isOpen {
		e.line(words...)
	}
	e.isOpen = false
}

// structure names a construct's merge block, which kernels do without.
func (e *emitter) structure(words ...string) {
	if !e.isKernel {
		e.line(append(words, "None")...)
	}
}

func (v *variable) name() string { return fmt.Sprintf("%%v%d", v.id) }

func (e *emitter) function(f *function) {
	name, result := fmt.Sprintf("%%f%d", f.id), e.typ(word)
	if f == e.entry() {
		name, result = "%main", e.define("void", "OpTypeVoid")
	}
	names, types := e.arguments(f)
	for _, v := range f.params {
		names, types = append(names, v.name()+"_in"), append(types, e.typ(v.typ))
	}
	if f.inout != nil {
		names, types = append(names, f.inout.name()), append(types, e.pointer("Function", e.typ(word)))
	}
	signature := result + " " + strings.Join(types, " ")
	e.line(name, "= OpFunction", result, "None", e.define("fn"+strings.NewReplacer("%", "_", " ", "").Replace(signature), "OpTypeFunction", signature))
	for i := range names {
		e.line(names[i], "= OpFunctionParameter", types[i])
	}
	e.label(e.fresh())
	for _, v := range f.variables {
		e.line(v.name(), "= OpVariable", e.pointer("Function", e.typ(v.typ)), "Function", e.constant(v.typ, 0))
	}
	for _, m := range f.arrays {
		e.line(m.name(), "= OpVariable", e.pointer("Function", e.array(m)), "Function", e.initialiser(m))
	}
	for _, v := range f.params {
		e.line("OpStore", v.name(), v.name()+"_in")
	}
	e.arm(f, &f.body)
	if f == e.entry() {
		e.end("OpReturn")
	} else {
		e.end("OpReturnValue", e.word(0))
	}
	e.line("OpFunctionEnd")
}

func (e *emitter) arm(f *function, a *arm) {
	for _, s := range a.stmts {
		if e.isOpen {
			e.stmt(f, s)
		}
	}
}

func (e *emitter) stmt(f *function, s *stmt) {
	if s.arms != nil {
		e.construct(f, s)
		return
	}
	args := e.exprs(f, s.args)
	var result string
	switch s.kind {
	case assignStmt:
		result = args[0]
	case storeStmt:
		e.store(f, s.place, args[0])
	case atomicStmt:
		result = e.atomic(f, s.op, s.place, args[0])
	case ticketStmt:
		old := e.atomic(f, add, s.place, args[0])
		e.atomic(f, add, s.tally, e.instruction(mul.name, e.typ(word), old, old))
	case subgroupStmt:
		result = e.collective(s, args)
	case callStmt:
		passed, _ := e.arguments(f)
		result = e.instruction("OpFunctionCall", e.typ(word), fmt.Sprintf("%%f%d", s.callee.id), strings.Join(append(passed, args...), " "), s.inout.name())
	case barrierStmt:
		fence := shaderFence
		if e.isKernel {
			fence = kernelFence
		}
		e.line("OpControlBarrier", e.word(workgroupScope), e.word(workgroupScope), e.word(fence))
	case breakStmt:
		e.end("OpBranch", e.breakTo)
	case continueStmt:
		e.end("OpBranch", e.continueTo)
	case returnStmt:
		e.end(append([]string{[...]string{"OpReturn", "OpReturnValue"}[len(args)]}, args...)...)
	}
	if s.result != nil {
		e.line("OpStore", s.result.name(), result)
	}
}

func (e *emitter) construct(f *function, s *stmt) {
	defer func(breakTo, continueTo string) { e.breakTo, e.continueTo = breakTo, continueTo }(e.breakTo, e.continueTo)
	labels := make([]string, len(s.arms)+1)
	for i := range labels {
		labels[i] = e.fresh()
	}
	merge := labels[len(s.arms)]
	// Each arm goes on to the next, except in an if.
	fill := func(i int, next string) {
		e.label(labels[i])
		e.arm(f, s.arms[i])
		e.end("OpBranch", next)
	}
	switch s.kind {
	case ifStmt:
		condition := e.expr(f, s.args[0])
		e.structure("OpSelectionMerge", merge)
		if len(s.arms[1].stmts) == 0 {
			labels[1] = merge
		}
		e.end("OpBranchConditional", condition, labels[0], labels[1])
		fill(0, merge)
		if labels[1] != merge {
			fill(1, merge)
		}
	case switchStmt:
		words := []string{"OpSwitch", e.expr(f, s.args[0]), merge}
		for i, a := range s.arms {
			if a.labels == nil {
				words[2] = labels[i]
			}
			for _, n := range a.labels {
				words = append(words, fmt.Sprint(n), labels[i])
			}
		}
		e.structure("OpSelectionMerge", merge)
		e.end(words...)
		e.breakTo = merge
		for i := range s.arms {
			fill(i, labels[i+1])
		}
	default:
		header, test := e.fresh(), e.fresh()
		first, again := test, header
		if s.kind == doWhileStmt {
			first, again = labels[0], test
		}
		e.end("OpBranch", header)
		e.label(header)
		e.structure("OpLoopMerge", merge, labels[1])
		e.end("OpBranch", first)
		testing := func(stay string) {
			e.label(test)
			e.end("OpBranchConditional", e.expr(f, s.args[0]), stay, merge)
		}
		e.breakTo, e.continueTo = merge, labels[1]
		if s.kind == loopStmt {
			testing(labels[0])
		}
		fill(0, labels[1])
		fill(1, again)
		if s.kind == doWhileStmt {
			testing(header)
		}
	}
	e.label(merge)
}

func (e *emitter) atomic(f *function, op *operation, p *place, operand string) string {
	scope := deviceScope
	if p.memory.space == workgroupArray {
		scope = workgroupScope
	}
	return e.instruction(op.atomic, e.typ(p.typ()), e.place(f, p), e.word(scope), e.word(0), operand)
}

func (e *emitter) collective(s *stmt, args []string) string {
	name := [...]string{
		reduce: "Reduce", inclusiveScan: "InclusiveScan", exclusiveScan: "ExclusiveScan", broadcastFirst: "BroadcastFirst",
		shuffle: "Shuffle", allEqual: "AllEqual", elect: "Elect", voteAll: "All", voteAny: "Any", ballot: "Ballot",
	}[s.collective]
	opcode := "OpGroupNonUniform" + name
	if s.collective <= exclusiveScan {
		opcode, args = s.op.group, []string{name, args[0]}
	} else if s.collective == elect {
		args = nil
	}
	return e.instruction(opcode, e.typ(s.result.typ), e.word(subgroupScope), strings.Join(args, " "))
}

func (e *emitter) exprs(f *function, list []*expr) (ids []string) {
	for _, x := range list {
		ids = append(ids, e.expr(f, x))
	}
	return ids
}

func (e *emitter) expr(f *function, x *expr) string {
	typ := e.typ(x.typ)
	switch x.kind {
	case constantExpr:
		return e.constant(x.typ, x.number)
	case variableExpr:
		return e.instruction("OpLoad", typ, x.variable.name())
	case builtinExpr:
		return e.builtin(x.builtin, x.number)
	case uniformExpr:
		return e.uniform(f, int(x.number))
	case loadExpr:
		return e.load(f, x.place)
	case constructExpr:
		return e.instruction("OpCompositeConstruct", typ, e.exprs(f, x.args)...)
	case bitcastExpr:
		return e.instruction("OpBitcast", typ, e.exprs(f, x.args)...)
	case extractExpr:
		if x.args[1].kind == constantExpr {
			return e.instruction("OpCompositeExtract", typ, e.expr(f, x.args[0]), fmt.Sprint(x.args[1].number))
		}
		return e.instruction("OpVectorExtractDynamic", typ, e.exprs(f, x.args)...)
	}
	args := e.exprs(f, x.args)
	if x.op.emit != nil {
		return x.op.emit(e, x.typ, args)
	}
	if name := x.op.name; x.op.openCL != "" {
		if e.isKernel {
			name = x.op.openCL
		}
		return e.instruction("OpExtInst", typ, "%std", name, strings.Join(args, " "))
	}
	id := e.instruction(x.op.name, typ, args...)
	// The promise holds only for the invocations that get here, which is the point.
	if e.isKernel && x.mayWrap() && !e.wrapped[x] {
		e.annotate("OpDecorate %s NoSignedWrap", id)
	}
	return id
}
