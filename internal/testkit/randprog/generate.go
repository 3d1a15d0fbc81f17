package randprog

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Widths are the lane counts for which a program is well defined.
var Widths = []int{1, 4, 8, 16, 32, 64}

// The roles of Program.uniforms.
const (
	smallUniform  = iota // 1 to 9
	widthUniform         // the grid's width, or a little less
	countUniform         // the number of invocations, or a little less
	mediumUniform        // 1 to 70
	edgeUniform          // just below where 32 bits wrap, as signed or unsigned
	uniformCount
)

type generator struct {
	*Program
	*rand.Rand
	function         *function
	results, tallies *memory
	// Each program leaves out some features, so that the rest meet more often.
	hasBarriers, hasAtomics, hasJumps, hasVectors, hasOtherWidths bool
	hasMatrices                                                   bool
	// forms are what an array may be kept as, besides plain.
	forms []form
	// stressesIndices spends most of the program on loads whose indices are about to wrap or be cut.
	stressesIndices bool
	budget          int // statements left
}

// Generate returns the same program for the same seed.
func Generate(seed uint64) *Program {
	g := &generator{Program: &Program{}, Rand: rand.New(rand.NewPCG(seed, 0))}
	g.stressesIndices = seed%4 == 3
	g.isKernel = g.chance(25)
	g.inBounds, g.usesSubgroups = g.isKernel || g.chance(40), !g.isKernel && g.chance(35)
	g.hasBarriers, g.hasAtomics, g.hasJumps = g.chance(50), g.chance(40), g.chance(65)
	g.hasVectors, g.hasOtherWidths = g.chance(50), g.chance(50)
	if seed%8 != 3 { // half of those that stress indices keep to plain arrays
		g.chooseTypes()
	}
	g.chooseGrid()
	g.declareMemory()
	for range pick(g, 0, 0, 1, 2) {
		g.helper()
	}
	g.entryPoint()
	g.mend()
	return g.Program
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) total() int { return g.invocations() * g.workgroups() }

func (g *generator) chooseTypes() {
	g.hasOddWidths, g.hasMatrices = g.chance(25), !g.isKernel && g.chance(30)
	if g.chance(30) {
		g.forms = append(g.forms, inStructs)
	}
	if g.hasMatrices {
		g.hasVectors, g.forms = true, append(g.forms, inColumnMajor, inRowMajor)
	}
	if !g.isKernel && g.chance(25) {
		g.forms = append(g.forms, inImage)
	}
	if !g.isKernel && g.chance(25) {
		g.floatModes = map[int]floatMode{}
		for _, bits := range floatWidths {
			g.floatModes[bits] = floatMode{bits: bits, towardZero: g.chance(50), flushes: g.chance(50)}
		}
	}
}

func (g *generator) chooseGrid() {
	g.local, g.groups = [3]uint32{1, 1, 1}, [3]uint32{1 + g.Uint32N(3), 1, 1}
	switch g.IntN(8) {
	case 0, 1, 2:
		g.local[0] = pick[uint32](g, 8, 16, 32, 64, 64, 128)
	case 3:
		g.local[0] = 1 + g.Uint32N(100)
	case 4, 5:
		g.local = pick(g, [3]uint32{8, 8, 1}, [3]uint32{16, 4, 1}, [3]uint32{4, 4, 4}, [3]uint32{32, 2, 1}, [3]uint32{1, 32, 1}, [3]uint32{2, 16, 1})
	case 6:
		g.local = [3]uint32{1 + g.Uint32N(20), 1 + g.Uint32N(6), 1}
	default:
		g.local = [3]uint32{1 + g.Uint32N(7), 1 + g.Uint32N(5), 1 + g.Uint32N(3)}
	}
	for d := 1; d < 3; d++ {
		if g.local[d] > 1 && g.total() < 150 {
			g.groups[d] += g.Uint32N(2)
		}
	}
	nearly := func(n int) uint32 { return uint32(max(n-pick(g, 0, 0, 1, 3, 17), 1)) }
	g.uniforms = []uint32{
		smallUniform: 1 + g.Uint32N(9), widthUniform: nearly(int(g.local[0] * g.groups[0])), countUniform: nearly(g.total()),
		mediumUniform: 1 + g.Uint32N(70), edgeUniform: g.edge(),
	}
}

// edge is where an index, or that times an element's size, is about to wrap.
func (g *generator) edge() uint32 {
	return pick[uint32](g, math.MaxUint32, math.MaxUint32, math.MaxInt32, 1<<30, 1<<28) - g.Uint32N(40)
}

func (g *generator) dataType() dataType {
	t := word
	if g.hasOtherWidths && g.chance(50) {
		t.bits = pick(g, 8, 16, 64)
	}
	if g.hasOddWidths && g.chance(40) {
		t.bits = pick(g, 5, 12, 24, 24, 33, 48, 48, 63)
	}
	if g.hasVectors && g.chance(40) {
		t.components = pick(g, 2, 3, 4, 4)
	}
	return t
}

func (g *generator) newMemory(s space, element dataType, length int) *memory {
	m := &memory{id: len(g.memories), space: s, element: element, length: length}
	if g.forms != nil && g.tallies != nil && g.chance(75) {
		m.keepAs(pick(g, g.forms...))
	}
	if s != workgroupArray {
		m.initial = make([]uint64, m.length*element.stride())
	}
	limit := pick[uint64](g, 8, 200, math.MaxUint64)
	for i := range m.initial {
		m.initial[i] = truncate(g.Uint64N(limit), element.bits)
	}
	g.memories = append(g.memories, m)
	if s <= outputBuffer {
		g.buffers = append(g.buffers, m)
	}
	return m
}

func (g *generator) declareMemory() {
	length := func(n int) int { return max(n*pick(g, 1, 1, 2, 4, 5)+pick(g, 0, 0, 0, 1, 9, -1, -7), 1) }
	g.results, g.tallies = g.newMemory(outputBuffer, word, g.total()), g.newMemory(outputBuffer, word, 1)
	g.newMemory(inputBuffer, word, length(g.total()))
	for range 2 {
		g.newMemory(inputBuffer, g.dataType(), length(g.total()))
	}
	for range 4 {
		g.newMemory(outputBuffer, g.dataType(), length(g.total()))
	}
	for range int(truth(g.hasBarriers)) * pick(g, 1, 2) {
		g.newMemory(workgroupArray, g.dataType(), min(length(g.invocations()), 256))
	}
}

// memoriesIn lists what the current function can use.
func (g *generator) memoriesIn(spaces ...space) (list []*memory) {
	for _, m := range g.memories {
		if slices.Contains(spaces, m.space) && m != g.results && m != g.tallies &&
			(m.space != privateArray || slices.Contains(g.function.arrays, m)) {
			list = append(list, m)
		}
	}
	return list
}

func (g *generator) newVariable(t dataType) *variable {
	v := &variable{id: g.variables, typ: t}
	g.variables, g.function.variables = g.variables+1, append(g.function.variables, v)
	return v
}

// begin starts a function, with some variables and perhaps an array.
func (g *generator) begin(statements int) *scope {
	f := &function{id: len(g.functions)}
	g.function, g.budget = f, statements
	if g.chance(35) {
		f.arrays = append(f.arrays, g.newMemory(privateArray, g.dataType(), pick(g, 2, 3, 4, 8, 13, 40)))
	}
	sc := &scope{isUniform: true, sum: g.newVariable(word)}
	for range 2 {
		v := g.newVariable(g.dataType())
		f.body.stmts = append(f.body.stmts, assign(v, g.expr(sc, v.typ, 1)))
		sc.mutable = append(sc.mutable, v)
	}
	return sc
}

func (g *generator) helper() {
	sc := g.begin(2 + g.IntN(6))
	f := g.function
	f.params = []*variable{g.newVariable(word), g.newVariable(g.dataType())}
	f.inout = &variable{id: g.variables, typ: word}
	g.variables++
	sc.indices, sc.mutable = append(sc.indices, f.params[0]), append(sc.mutable, f.params[1], f.inout)
	f.body.stmts = slices.Concat(f.body.stmts, g.statements(sc, g.budget), g.leave(sc))
	g.functions = append(g.functions, f)
}

func (g *generator) entryPoint() {
	sc := g.begin(5 + g.IntN(16))
	f := g.function
	sc.isEntry = true
	for _, m := range g.memoriesIn(workgroupArray) {
		i := g.newVariable(word)
		fill := store(&place{memory: m, index: read(i)}, g.coerce(load(g.inputAt(read(i))), m.element))
		f.body.stmts = append(f.body.stmts, assign(i, id(localIndex, 0)), &stmt{
			kind: loopStmt, args: []*expr{compare(uless, read(i), number(m.length))},
			arms: []*arm{{stmts: []*stmt{fill}}, {stmts: []*stmt{assign(i, apply(add, read(i), number(g.invocations())))}}},
		}, &stmt{kind: barrierStmt})
	}
	f.body.stmts = slices.Concat(f.body.stmts, g.statements(sc, g.budget), g.leave(sc))
	g.functions = append(g.functions, f)
}

func (g *generator) inputAt(index *expr) *place {
	return &place{memory: pick(g, g.memoriesIn(inputBuffer)...), index: index}
}

// leave returns a digest of the function's variables, or in the entry point stores it.
func (g *generator) leave(sc *scope) []*stmt {
	digest := read(sc.sum)
	for _, v := range sc.mutable {
		digest = mix(digest, read(v))
	}
	if sc.isEntry {
		return []*stmt{store(&place{memory: g.results, index: g.globalIndex()}, digest), {kind: returnStmt}}
	}
	return []*stmt{{kind: returnStmt, args: []*expr{digest}}}
}

// mend changes or drops statements until the evaluator has no objection at any width.
func (g *generator) mend() {
	attempts := map[*stmt]int{}
	for {
		f := g.firstFlaw()
		if f == nil {
			return
		}
		attempts[f.stmt]++
		switch n := attempts[f.stmt]; {
		case f.cause == outOfRange && n < 12:
			g.confine(f)
		case f.cause == race && n < 3 && g.hasBarriers && g.chance(60):
			g.replace(f.stmt, &stmt{kind: barrierStmt}, f.stmt)
		case f.cause == race && n < 4:
			f.place.index = g.ownIndex(f.place.memory)
		case f.cause == race && n < 6 && f.place != f.stmt.tally && len(g.buffers) < 14:
			old := f.place.memory
			f.place.memory = g.newMemory(outputBuffer, old.element, old.length)
			if f.place.memory.form == inImage && old.form != inImage {
				f.place.memory.form = plain // the place may be one that an image lacks
			}
		default:
			g.replace(f.stmt)
		}
	}
}

func (p *Program) firstFlaw() *flaw {
	for _, width := range Widths {
		if f := p.evaluate(width).flaw; f != nil || !p.usesSubgroups {
			return f
		}
	}
	return nil
}

// confine brings an access into range in one of the ways that people do.
func (g *generator) confine(f *flaw) {
	p := f.place
	limit := func(n int) *expr { return constant(p.index.typ, uint64(n)) }
	switch length := p.memory.length; {
	case f.stmt.arms == nil && f.stmt.kind != returnStmt && g.chance(40):
		g.replace(f.stmt, when(compare(uless, p.index.clone(), limit(length)), f.stmt))
	case g.chance(40):
		p.index = apply(umod, p.index, limit(length))
	case g.chance(50):
		p.index = apply(umin, p.index, limit(length-1))
	default:
		p.index = apply(clamp, p.index, limit(0), limit(length-1))
	}
}

func (x *expr) clone() *expr {
	if x == nil {
		return nil
	}
	c := *x
	c.args = nil
	for _, arg := range x.args {
		c.args = append(c.args, arg.clone())
	}
	if p := x.place; p != nil {
		c.place = &place{p.memory, p.index.clone(), p.component.clone()}
	}
	return &c
}

func (p *Program) replace(s *stmt, with ...*stmt) {
	for _, a := range p.arms() {
		if i := slices.Index(a.stmts, s); i >= 0 {
			a.stmts = slices.Concat(a.stmts[:i], with, a.stmts[i+1:])
			return
		}
	}
}
