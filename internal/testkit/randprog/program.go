// Package randprog makes random compute programs whose results are known.
//
// A program is a small tree that is written out as SPIR-V assembly, and that an
// evaluator runs without using any part of the translator. The evaluator also
// notices all that would leave the result undefined, such as a race or a barrier
// that some invocations miss. So the generator can be careless: it mends what
// the evaluator objects to, and the shrinker keeps only steps that it accepts.
package randprog

// Program is a well-defined shader or OpenCL kernel with its inputs.
type Program struct {
	isKernel bool
	// inBounds says that no access is out of range. Otherwise the program counts
	// on robust bounds.
	inBounds      bool
	usesSubgroups bool
	// hasOddWidths allows integers that are not of 8, 16, 32 or 64 bits.
	hasOddWidths bool
	// floatModes has those of each width. If it is nil, no float is rounded.
	floatModes    map[int]floatMode
	local, groups [3]uint32
	uniforms      []uint32 // push constants, or a kernel's last arguments
	memories      []*memory
	buffers       []*memory   // the memories that are bound
	functions     []*function // callees first, and the entry point last
	variables     int
}

func (p *Program) invocations() int { return int(p.local[0] * p.local[1] * p.local[2]) }

func (p *Program) workgroups() int { return int(p.groups[0] * p.groups[1] * p.groups[2]) }

func (p *Program) entry() *function { return p.functions[len(p.functions)-1] }

// dataType is a scalar or a vector. Booleans have one bit. Integers have no
// sign: the operations do.
type dataType struct {
	bits, components int
	isFloat          bool
}

func integer(bits int) dataType { return dataType{bits: bits, components: 1} }

var boolean, word = integer(1), integer(32)

func (t dataType) times(components int) dataType {
	t.components = components
	return t
}

func (t dataType) scalar() dataType { return t.times(1) }

// stride counts the components from one array element to the next.
func (t dataType) stride() int {
	if t.components == 3 {
		return 4
	}
	return t.components
}

// value holds a vector's components, each zero-extended.
type value [4]uint64

type variable struct {
	id  int
	typ dataType
}

type space uint8

const (
	inputBuffer space = iota
	outputBuffer
	workgroupArray
	privateArray
)

// memory is an array.
type memory struct {
	id      int
	space   space
	form    form
	element dataType
	length  int
	initial []uint64 // by component, padding included; nil for a workgroup array
}

// place is an element of an array, or one component of it.
type place struct {
	memory           *memory
	index, component *expr
}

func (p *place) typ() dataType {
	if p.component != nil {
		return p.memory.element.scalar()
	}
	return p.memory.element
}

type builtin uint8

const (
	localID builtin = iota
	globalID
	groupID
	groupCount
	localIndex // the first scalar
	subgroupLane
	subgroupID
	subgroupSize
)

type exprKind uint8

const (
	constantExpr  exprKind = iota // number, in every component
	variableExpr                  // variable
	builtinExpr                   // component number of builtin
	uniformExpr                   // Program.uniforms[number]
	loadExpr                      // place
	applyExpr                     // op, component by component
	constructExpr                 // a vector of args
	extractExpr                   // component args[1] of args[0]
	bitcastExpr                   // args[0], with as many bits in all
)

// expr has no side effects.
type expr struct {
	kind     exprKind
	typ      dataType
	number   uint64
	variable *variable
	builtin  builtin
	place    *place
	op       *operation
	args     []*expr
}

func constant(t dataType, n uint64) *expr {
	return &expr{kind: constantExpr, typ: t, number: truncate(n, t.bits)}
}

func number(n int) *expr { return constant(word, uint64(n)) }

func read(v *variable) *expr { return &expr{kind: variableExpr, typ: v.typ, variable: v} }

func id(b builtin, dimension int) *expr {
	return &expr{kind: builtinExpr, typ: word, builtin: b, number: uint64(dimension)}
}

func load(p *place) *expr { return &expr{kind: loadExpr, typ: p.typ(), place: p} }

// apply gives the result the type of its last operand.
func apply(op *operation, args ...*expr) *expr { return applyAs(args[len(args)-1].typ, op, args...) }

func applyAs(t dataType, op *operation, args ...*expr) *expr {
	return &expr{kind: applyExpr, typ: t, op: op, args: args}
}

func compare(op *operation, a, b *expr) *expr {
	return applyAs(boolean.times(a.typ.components), op, a, b)
}

func extract(vector, component *expr) *expr {
	return &expr{kind: extractExpr, typ: vector.typ.scalar(), args: []*expr{vector, component}}
}

// resize converts to integers of another width.
func resize(op *operation, x *expr, bits int) *expr {
	if x.typ.bits == bits {
		return x
	}
	return applyAs(integer(bits).times(x.typ.components), op, x)
}

type stmtKind uint8

const (
	assignStmt   stmtKind = iota // result = args[0]
	storeStmt                    // place = args[0]
	atomicStmt                   // place = op(place, args[0]); result, if any, is the old value
	ticketStmt                   // place += args[0], a constant; the old value's square is added to tally
	subgroupStmt                 // result = collective(args...)
	callStmt                     // result = callee(args..., &inout)
	barrierStmt
	ifStmt      // on args[0], arms[0] or else arms[1]
	loopStmt    // while args[0], the body arms[0] and then arms[1], where continue goes
	doWhileStmt // the same with the test last
	switchStmt  // on args[0]; arms fall through
	breakStmt
	continueStmt
	returnStmt // args[0], unless in the entry point
)

type stmt struct {
	kind          stmtKind
	result, inout *variable
	args          []*expr
	place, tally  *place
	op            *operation
	collective    collective
	callee        *function
	arms          []*arm
}

// arm is a list of statements. In a switch it has labels, or is the default.
type arm struct {
	labels []uint64
	stmts  []*stmt
}

func assign(v *variable, x *expr) *stmt { return &stmt{kind: assignStmt, result: v, args: []*expr{x}} }

func store(p *place, x *expr) *stmt { return &stmt{kind: storeStmt, place: p, args: []*expr{x}} }

func when(condition *expr, then ...*stmt) *stmt {
	return &stmt{kind: ifStmt, args: []*expr{condition}, arms: []*arm{{stmts: then}, {}}}
}

// function starts with its variables zero and its arrays at their initial
// values. It returns a word, zero if it runs off its end.
type function struct {
	id        int
	params    []*variable
	inout     *variable
	variables []*variable // all but inout
	arrays    []*memory
	body      arm
	// isConvergent says that it has subgroup operations, or calls one that has.
	isConvergent bool
}

// walk visits an arm and all within it, outer ones first.
func (a *arm) walk(visit func(*arm)) {
	visit(a)
	for _, s := range a.stmts {
		for _, inner := range s.arms {
			inner.walk(visit)
		}
	}
}

// arms lists those of the entry point and of the functions that it reaches.
func (p *Program) arms() (arms []*arm) {
	for _, f := range p.reached() {
		f.body.walk(func(a *arm) { arms = append(arms, a) })
	}
	return arms
}

// reached lists the functions in use, callers first.
func (p *Program) reached() (functions []*function) {
	isCalled := map[*function]bool{p.entry(): true}
	for i := range p.functions {
		if f := p.functions[len(p.functions)-1-i]; isCalled[f] {
			functions = append(functions, f)
			f.body.walk(func(a *arm) {
				for _, s := range a.stmts {
					isCalled[s.callee] = true
				}
			})
		}
	}
	return functions
}
