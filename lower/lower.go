// Package lower gives SPIR-V its meaning as IR, from the view of one
// invocation. What LLVM cannot say becomes a builtin for a target to replace.
package lower

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/openclc"
	"github.com/spirv2ll/spirv2ll/spirv"
)

//go:generate go run ../tools/coverage ../grammar ../docs/coverage.md

// Lower translates a module that has passed [spirv.Module.Check]. A specialization
// constant that [spirv.Module.Specialize] has not folded is read from a global.
// The error is a [*spirv.Error].
func Lower(m *spirv.Module, options Options) (program *Program, err error) {
	if options.Concrete {
		m, err = openclc.Resolve(m) // LLVM's SPIR-V back end leaves some of OpenCL C's builtins as imports
		if err != nil {
			return nil, err
		}
	}
	if options.AddressSpace == nil {
		options.AddressSpace = friendlyAddressSpace
	}
	l := &lowerer{
		Program: &Program{Source: m, Module: ir.NewModule(), Shader: true},
		options: options,
		ids:     make([]idInfo, m.Bound),
		modeOps: map[uint32][]*spirv.Instruction{},
		results: map[string]*ir.Type{},
		calls:   callGraph{callers: map[*ir.Func][]*ir.Func{}},
	}
	l.b = &ir.Builder{Module: l.Module}
	// Only fail's own panic is caught: it spares every step an error result.
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			program, err = nil, r.err
		default:
			panic(r)
		}
	}()
	if limit := l.budget(loweringGrowth); !l.Module.Bounded(limit, l.module) {
		l.fail(spirv.OverLimit, "the module grows to more than %d instructions as composites are expanded", limit)
	}
	return l.Program, nil
}

func (l *lowerer) module() {
	l.index()
	l.declarations()
	if l.options.Debug != DebugNone {
		l.readDebugInfo()
	}
	l.functions()
	l.entryPoints()
	l.separateStructors()
	l.keepInvariance()
	l.propagateConvergence()
	if l.options.Concrete || l.Shader && l.needsAnchors {
		l.anchorLoops()
	}
	if !l.options.Concrete {
		l.describeLoops()
	}
	if l.isNeutralKernel() {
		l.refineLinkage()
	}
	if l.options.AuxData {
		l.restoreAuxData()
	}
}

type refusal struct{ err *spirv.Error }

type lowerer struct {
	*Program
	options Options
	b       *ir.Builder
	ids     []idInfo
	in      *spirv.Instruction // being lowered
	debug   *debugState        // nil without Options.Debug

	// hasUntypedPointers is the capability under which Workgroup blocks are apart, unless they are Aliased.
	hasUntypedPointers bool

	bodies     [][]spirv.Instruction // of each function, from OpFunction on
	entryOps   []*spirv.Instruction
	variables  []*spirv.Instruction            // outside functions
	modeOps    map[uint32][]*spirv.Instruction // by function
	groupSize  *spirv.Instruction              // the constant that overrides LocalSize, or nil
	floatFlags map[*ir.Type]ir.Flags           // where execution modes set them
	floats     floatState
	loops      []structuredLoop
	controlled []controlledLoop
	volatile   volatility
	calls      callGraph
	language   spirv.SourceLanguage
	results    map[string]*ir.Type // of each builtin's symbol
	// matrixSpaces holds, by scope, the scratch for products of cooperative matrices.
	matrixSpaces [spirv.ScopeSubgroup + 1]*ir.Global
	// hasMatrixLayouts says that some struct has a row-major or padded matrix.
	hasMatrixLayouts bool
	hasFloat8        bool
	// needsAnchors says that the module has group operations, or asks for maximal reconvergence.
	needsAnchors bool
	// lostLifetime says that the function being lowered has a marker that LLVM cannot have.
	lostLifetime bool

	// The variables whose initialisers must be computed: by each invocation, and once for the program.
	invocationInits, programInits []*spirv.Instruction

	// prologue is the block at the start of the function being lowered, and
	// recomputed holds the module-scope values that were built there.
	prologue   *ir.Block
	recomputed map[spirv.ID]*ir.Value
}

// idInfo is what is known of one id.
type idInfo struct {
	def         *spirv.Instruction
	name        string // its OpName, or that of an imported set
	decorations decorations
	typ         *typ // if it is a type
	value       *ir.Value
	// pointee overrides what a pointer's type says, where the struct that it
	// points into gave the matrix its layout.
	pointee  *typ
	block    *block
	variable *Variable
	body     int32 // of a function, its place in bodies
	calls    uint8 // of a function: none, one, or 2 for more
	// forwarded is the initialiser that each load of this variable gives, or 0.
	forwarded uint32
	// isRecomputed marks a module-scope value that each function builds anew.
	isRecomputed bool
	// isStrided marks a pointer that may be into a laid-out matrix, or a function that returns one.
	isStrided bool
}

func (l *lowerer) fail(kind spirv.ErrorKind, format string, args ...any) {
	panic(refusal{l.Source.Errorf(kind, l.in, format, args...)})
}

// isNeutralKernel reports whether the IR is for the consumers of llvm-spirv's.
func (l *lowerer) isNeutralKernel() bool { return !l.Shader && !l.options.Concrete }

func (l *lowerer) hasOpenCLForm() bool { return l.options.OpenCLForm && !l.Shader }

func (l *lowerer) at(in *spirv.Instruction) {
	l.in, l.b.Pos = in, in.Offset
}

// index records what the instructions say about each other.
func (l *lowerer) index() {
	instructions := l.Source.Instructions
	start := 0
	for i := range instructions {
		in := &instructions[i]
		l.in = in
		if in.Result != 0 {
			l.ids[in.Result].def = in
		}
		switch in.Op {
		case spirv.OpCapability:
			l.hasUntypedPointers = l.hasUntypedPointers || spirv.Capability(in.Operands[0]) == spirv.CapabilityUntypedPointersKHR
		case spirv.OpMemoryModel:
			l.Shader = spirv.MemoryModel(in.Operands[1]) != spirv.MemoryModelOpenCL
			if spirv.AddressingModel(in.Operands[0]) == spirv.AddressingModelPhysical32 {
				l.use32BitAddresses()
			}
		case spirv.OpSource:
			l.language = spirv.SourceLanguage(in.Operands[0])
		case spirv.OpName:
			if info := &l.ids[in.Operands[0]]; info.def == nil || info.def.Op != spirv.OpExtInstImport {
				info.name, _ = spirv.DecodeString(in.Operands[1:])
			}
		case spirv.OpExtInstImport:
			l.ids[in.Result].name, _ = spirv.DecodeString(in.Operands)
		case spirv.OpEntryPoint:
			l.entryOps = append(l.entryOps, in)
		case spirv.OpExecutionMode, spirv.OpExecutionModeId:
			l.needsAnchors = l.needsAnchors || spirv.ExecutionMode(in.Operands[1]) == spirv.ExecutionModeMaximallyReconvergesKHR
			l.modeOps[in.Operands[0]] = append(l.modeOps[in.Operands[0]], in)
		case spirv.OpFunction:
			start, l.ids[in.Result].body = i, int32(len(l.bodies))
		case spirv.OpFunctionEnd:
			l.bodies = append(l.bodies, instructions[start:i])
			l.Lines = append(l.Lines, Line{Offset: in.Offset})
		case spirv.OpFunctionCall, spirv.OpConstantFunctionPointerINTEL:
			l.ids[in.Operands[0]].calls = min(l.ids[in.Operands[0]].calls+1, 2)
		case spirv.OpLine, spirv.OpNoLine, spirv.OpExtInst:
			if line, found := l.lineSetBy(in); found {
				l.Lines = append(l.Lines, line)
			}
		default:
			l.annotate(in)
			l.noteGroupSize(in)
		}
	}
	// Linking interleaves the instructions of its modules.
	slices.SortStableFunc(l.Lines, func(a, b Line) int { return cmp.Compare(a.Offset, b.Offset) })
}

// declarations lowers what stands outside functions, and the functions' heads.
func (l *lowerer) declarations() {
	inFunction := false
	for i := range l.Source.Instructions {
		in := &l.Source.Instructions[i]
		l.at(in)
		switch {
		case in.Op == spirv.OpFunction:
			if l.ids[in.Result].body == 0 { // the first, so all types are known
				l.findStridedPointers()
				l.at(in)
			}
			inFunction = true
			l.declareFunction(in)
		case in.Op == spirv.OpFunctionEnd:
			inFunction = false
		case inFunction:
		case in.Op == spirv.OpVariable || in.Op == spirv.OpUntypedVariableKHR:
			l.globalVariable(in)
			l.variables = append(l.variables, in)
		case in.Type != 0:
			l.constant(in)
		case in.Result != 0 && in.Op.Class() == "Type-Declaration":
			l.typeOf(in.Result)
		}
	}
	l.initialiseAll(l.variables)
	l.findVolatileVariables(l.variables)
	l.readFloatDefaults()
}

// text returns the string of an OpString.
func (l *lowerer) text(id uint32) string {
	def := l.ids[id].def
	if def == nil || def.Op != spirv.OpString {
		l.fail(spirv.Malformed, "%%%d is not a string", id)
	}
	s, _ := spirv.DecodeString(def.Operands)
	return s
}

// value returns what an id stands for.
func (l *lowerer) value(id uint32) *ir.Value {
	info := &l.ids[id]
	if info.isRecomputed {
		return l.recompute(spirv.ID(id))
	}
	if info.value == nil {
		l.fail(spirv.Malformed, "%%%d has no value here", id)
	}
	if info.value.Op == ir.OpAggregate {
		l.Module.Spend(l.typeOf(info.def.Type).leaves / scalarsPerValue)
	}
	return info.value
}

// arg returns the value of the current instruction's operand i.
func (l *lowerer) arg(i int) *ir.Value { return l.value(l.in.Operands[i]) }

// argType returns the type of the current instruction's operand i.
func (l *lowerer) argType(i int) *typ { return l.typeOf(l.ids[l.in.Operands[i]].def.Type) }

func (l *lowerer) values(ids []uint32) []*ir.Value {
	values := make([]*ir.Value, len(ids))
	for i, id := range ids {
		values[i] = l.value(id)
	}
	return values
}

// resultType returns the type of the current instruction's result.
func (l *lowerer) resultType() *typ { return l.typeOf(l.in.Type) }

// number returns the value of an integer constant.
func (l *lowerer) number(id uint32) uint64 {
	v := l.ids[id].value
	if def := l.ids[id].def; v == nil && def.Op == spirv.OpSpecConstantOp {
		v = l.value(id) // it may fold, once descriptors have a size
	}
	if v == nil || v.Op != ir.OpConst || v.Type.Kind != ir.KindInt {
		l.fail(spirv.Unsupported, "%%%d must be an integer that is known now", id)
	}
	return v.Imm
}
