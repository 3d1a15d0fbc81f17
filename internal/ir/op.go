package ir

// Op says what a Value computes.
type Op uint8

// The operations. Unless a comment says otherwise, each is the LLVM instruction
// of that name and Args are its operands in order.
const (
	OpInvalid Op = iota

	// OpConst has its bits in Imm. Of a vector type it is a splat; of a pointer,
	// aggregate or opaque type, all zeros.
	OpConst
	OpWideConst // a scalar integer that has a bit set above the 64 of Imm; see Value.Big
	OpUndef
	OpAggregate // a constant vector, array or struct of Args
	OpAddress   // of the Global or Func in Ref
	OpParam     // number Imm
	OpCopy      // stands for Args[0] until Func.Resolve runs

	OpAdd
	OpSub
	OpMul
	OpUDiv
	OpSDiv
	OpURem
	OpSRem
	OpShl
	OpLShr
	OpAShr
	OpAnd
	OpOr
	OpXor
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFRem
	OpFNeg
	OpICmp // Imm is a Predicate
	OpFCmp // Imm is a Predicate

	OpTrunc
	OpZExt
	OpSExt
	OpFPTrunc
	OpFPExt
	OpFPToUI
	OpFPToSI
	OpUIToFP
	OpSIToFP
	OpPtrToInt
	OpIntToPtr
	OpBitcast
	OpAddrSpaceCast

	OpSelect
	OpFreeze
	OpPhi // one argument for each of the block's Preds
	OpExtractElement
	OpInsertElement
	OpShuffle      // Args[2] is the constant mask
	OpExtractValue // member Imm
	OpInsertValue  // member Imm
	OpGEP          // over Elem

	// A load, store or atomic takes the pointer first. It may take one more i1
	// argument, its guard: when that is false it does nothing and gives zero.
	// LLVM has no guards, so a target that adds them also removes them.
	OpAlloca // of Elem
	OpLoad
	OpStore
	OpAtomicRMW // Imm is an RMW
	OpCmpXchg   // gives the old value alone; Imm is the Ordering on failure
	OpFence

	OpCall         // of the Func in Ref
	OpCallIndirect // of Args[0]; if Imm is not zero, variadic with Imm fixed parameters
	OpIntrinsic    // Imm is an Intrinsic
	OpBuiltin      // Ref is a Builtin, which a target replaces

	OpDebugDeclare // the DebugVariable in Ref lives at Args[0]
	OpDebugValue   // the DebugVariable in Ref is now Args[0]

	OpBr
	OpCondBr
	OpSwitch // Succs[0] is the default; Args[i] leads to Succs[i]
	OpRet
	OpUnreachable

	opCount
)

// Effects says what an operation does besides giving a value.
type Effects uint8

// The effects.
const (
	Reads  Effects = 1 << iota // memory
	Writes                     // memory, or anything else that must not be dropped
	// Convergent operations depend on which invocations run them together.
	Convergent
	// Traps marks an operation that is undefined on some operands, and so
	// cannot run where the program would not have run it.
	Traps
)

type opClass uint8

const (
	classOther opClass = iota
	classIntBinary
	classFloatBinary
	classCast
	classTerminator
)

var opTable = [opCount]struct {
	name        string
	class       opClass
	effects     Effects
	commutative bool
}{
	OpInvalid: {name: "invalid"}, OpConst: {name: "const"}, OpWideConst: {name: "const"}, OpUndef: {name: "undef"},
	OpAggregate: {name: "aggregate"}, OpAddress: {name: "address"}, OpParam: {name: "param"},
	OpCopy: {name: "copy"},

	OpAdd:  {"add", classIntBinary, 0, true},
	OpSub:  {"sub", classIntBinary, 0, false},
	OpMul:  {"mul", classIntBinary, 0, true},
	OpUDiv: {"udiv", classIntBinary, Traps, false},
	OpSDiv: {"sdiv", classIntBinary, Traps, false},
	OpURem: {"urem", classIntBinary, Traps, false},
	OpSRem: {"srem", classIntBinary, Traps, false},
	OpShl:  {"shl", classIntBinary, 0, false},
	OpLShr: {"lshr", classIntBinary, 0, false},
	OpAShr: {"ashr", classIntBinary, 0, false},
	OpAnd:  {"and", classIntBinary, 0, true},
	OpOr:   {"or", classIntBinary, 0, true},
	OpXor:  {"xor", classIntBinary, 0, true},
	OpFAdd: {"fadd", classFloatBinary, 0, true},
	OpFSub: {"fsub", classFloatBinary, 0, false},
	OpFMul: {"fmul", classFloatBinary, 0, true},
	OpFDiv: {"fdiv", classFloatBinary, 0, false},
	OpFRem: {"frem", classFloatBinary, 0, false},
	OpFNeg: {name: "fneg"}, OpICmp: {name: "icmp"}, OpFCmp: {name: "fcmp"},

	OpTrunc:         {name: "trunc", class: classCast},
	OpZExt:          {name: "zext", class: classCast},
	OpSExt:          {name: "sext", class: classCast},
	OpFPTrunc:       {name: "fptrunc", class: classCast},
	OpFPExt:         {name: "fpext", class: classCast},
	OpFPToUI:        {name: "fptoui", class: classCast},
	OpFPToSI:        {name: "fptosi", class: classCast},
	OpUIToFP:        {name: "uitofp", class: classCast},
	OpSIToFP:        {name: "sitofp", class: classCast},
	OpPtrToInt:      {name: "ptrtoint", class: classCast},
	OpIntToPtr:      {name: "inttoptr", class: classCast},
	OpBitcast:       {name: "bitcast", class: classCast},
	OpAddrSpaceCast: {name: "addrspacecast", class: classCast},

	OpSelect: {name: "select"}, OpFreeze: {name: "freeze"}, OpPhi: {name: "phi"},
	OpExtractElement: {name: "extractelement"}, OpInsertElement: {name: "insertelement"},
	OpShuffle: {name: "shufflevector"}, OpExtractValue: {name: "extractvalue"},
	OpInsertValue: {name: "insertvalue"}, OpGEP: {name: "getelementptr"},

	OpAlloca:    {name: "alloca"},
	OpLoad:      {name: "load", effects: Reads | Traps},
	OpStore:     {name: "store", effects: Writes | Traps},
	OpAtomicRMW: {name: "atomicrmw", effects: Reads | Writes | Traps},
	OpCmpXchg:   {name: "cmpxchg", effects: Reads | Writes | Traps},
	OpFence:     {name: "fence", effects: Reads | Writes},

	OpCall: {name: "call"}, OpIntrinsic: {name: "call"}, OpBuiltin: {name: "builtin"},
	OpCallIndirect: {name: "call", effects: Reads | Writes | Traps},

	OpDebugDeclare: {name: "dbg.declare", effects: Writes},
	OpDebugValue:   {name: "dbg.value", effects: Writes},

	OpBr:          {name: "br", class: classTerminator, effects: Writes},
	OpCondBr:      {name: "br", class: classTerminator, effects: Writes},
	OpSwitch:      {name: "switch", class: classTerminator, effects: Writes},
	OpRet:         {name: "ret", class: classTerminator, effects: Writes},
	OpUnreachable: {name: "unreachable", class: classTerminator, effects: Writes},
}

// String returns LLVM's name for the operation.
func (op Op) String() string { return opTable[op].name }

// IsBinary reports whether op is arithmetic on two operands of its own type.
func (op Op) IsBinary() bool {
	return opTable[op].class == classIntBinary || opTable[op].class == classFloatBinary
}

// IsCast reports whether op converts its one operand.
func (op Op) IsCast() bool { return opTable[op].class == classCast }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return opTable[op].class == classTerminator }

// IsCommutative reports whether op's two operands may be swapped.
func (op Op) IsCommutative() bool { return opTable[op].commutative }

// Flags are an instruction's optional keywords.
type Flags uint32

// The flags.
const (
	NUW Flags = 1 << iota
	NSW
	InBounds
	Volatile
	Reassoc
	NoNaN
	NoInf
	NoSignedZero
	AllowReciprocal
	Contract
	ApproxFunc
	// Invariant marks a load of memory that does not change during a dispatch.
	Invariant
	// Nontemporal marks a load or a store of memory that is not wanted again soon.
	Nontemporal

	// LLVM has none of the rest. They are facts that one pass leaves for another, and only a dump shows them.

	// Safe marks an access that cannot fault where its guard holds, even in a lane that is off.
	Safe
	// Exact marks a sign extension whose operand does not wrap from one lane to another
	// wherever the result is used, or an access whose indices are such.
	Exact
	// Private marks an access to memory that no other thread of the machine touches.
	Private
	// Saved marks a load or a store of what is kept across a barrier.
	Saved
	// Clamped marks a load whose index is valid even in a lane that is off.
	Clamped
	// Versioned marks a branch whose arm already has a copy.
	Versioned
	// Rare marks an access or a branch that seldom runs, where short code counts for more than fast code.
	Rare

	// FastMath is all the flags of floating-point operations.
	FastMath = Reassoc | NoNaN | NoInf | NoSignedZero | AllowReciprocal | Contract | ApproxFunc
)

// flagNames has those that LLVM knows, of which there are llvmFlags, and then our own.
var flagNames = [...]string{
	"nuw", "nsw", "inbounds", "volatile", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn",
	"invariant", "nontemporal", "safe", "exact", "private", "saved", "clamped", "versioned", "rare",
}

const llvmFlags = 11

// Predicate is the relation that a comparison tests.
type Predicate uint8

// The predicates of OpICmp, then those of OpFCmp, where O is false and U is true
// if an operand is NaN.
const (
	EQ Predicate = iota
	NE
	ULT
	UGE
	UGT
	ULE
	SLT
	SGE
	SGT
	SLE
	FOEQ
	FUNE
	FOLT
	FUGE
	FOGT
	FULE
	FOLE
	FUGT
	FOGE
	FULT
	FONE
	FUEQ
	FORD
	FUNO
)

var predicateNames = [...]string{
	"eq", "ne", "ult", "uge", "ugt", "ule", "slt", "sge", "sgt", "sle",
	"oeq", "une", "olt", "uge", "ogt", "ule", "ole", "ugt", "oge", "ult", "one", "ueq", "ord", "uno",
}

// String returns LLVM's name for the predicate.
func (p Predicate) String() string { return predicateNames[p] }

// Inverse returns the predicate that holds exactly when p does not.
func (p Predicate) Inverse() Predicate { return p ^ 1 }

// Swapped returns the integer predicate that tests the same with the operands exchanged.
func (p Predicate) Swapped() Predicate {
	return [...]Predicate{EQ, NE, UGT, ULE, ULT, UGE, SGT, SLE, SLT, SGE}[p]
}

// IsSigned reports whether p orders signed integers.
func (p Predicate) IsSigned() bool { return p >= SLT && p <= SLE }

// Ordering is the memory ordering of an atomic operation or a fence.
type Ordering uint8

// The orderings.
const (
	NotAtomic Ordering = iota
	Monotonic
	Acquire
	Release
	AcquireRelease
	SeqCst
)

// String returns LLVM's name for the ordering.
func (o Ordering) String() string {
	return [...]string{"", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}[o]
}

// Scope is who an atomic operation or a fence synchronises with.
// Module.ScopeNames spells each one for the target.
type Scope uint8

// The scopes, widest first.
const (
	ScopeSystem Scope = iota
	ScopeDevice
	ScopeWorkgroup
	ScopeSubgroup
	ScopeThread
	scopeCount
)

// RMW is the operation of an OpAtomicRMW.
type RMW uint8

// The read-modify-write operations.
const (
	RMWXchg RMW = iota
	RMWAdd
	RMWSub
	RMWAnd
	RMWOr
	RMWXor
	RMWSMin
	RMWSMax
	RMWUMin
	RMWUMax
	RMWFAdd
	RMWFMin
	RMWFMax
)

// String returns LLVM's name for the operation.
func (r RMW) String() string {
	return [...]string{"xchg", "add", "sub", "and", "or", "xor", "min", "max", "umin", "umax", "fadd", "fmin", "fmax"}[r]
}
