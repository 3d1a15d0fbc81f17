package randprog

import "slices"

const maxNesting = 3

// scope is what a statement can use, and where it stands.
type scope struct {
	sum              *variable // collects values that would otherwise be dead
	mutable          []*variable
	indices, uniform []*variable // words made of ids, and of what a workgroup shares
	depth            int
	isEntry          bool
	isUniform        bool // the conditions round it are
	inLoop           bool
	// inSwitch rules out subgroup operations: which cases run together is left open.
	inSwitch bool
}

func (sc *scope) nested(isUniform bool) *scope {
	inner := *sc
	inner.indices, inner.uniform = slices.Clip(sc.indices), slices.Clip(sc.uniform)
	inner.depth, inner.isUniform = sc.depth+1, sc.isUniform && isUniform
	return &inner
}

func (sc *scope) observe(x *expr) *stmt { return assign(sc.sum, mix(read(sc.sum), x)) }

func (g *generator) statements(sc *scope, most int) (list []*stmt) {
	for n := 0; n < most && (n == 0 || g.budget > 0); {
		if made := g.statement(sc); made != nil {
			list, n = append(list, made...), n+1
			g.budget--
		}
	}
	return list
}

// statement returns nil if its first choice does not suit the place.
func (g *generator) statement(sc *scope) []*stmt {
	if g.stressesIndices && g.chance(70) {
		return []*stmt{sc.observe(load(g.placeAt(sc, pick(g, g.memoriesIn(inputBuffer)...), g.riskyIndex(sc))))}
	}
	canNest := sc.depth < maxNesting && g.budget > 0
	switch n := g.IntN(30); {
	case n < 2:
		v := pick(g, sc.mutable...)
		return []*stmt{assign(v, g.expr(sc, v.typ, 3))}
	case n < 4:
		v := g.newVariable(word)
		s := assign(v, g.index(sc, 2))
		sc.indices = append(sc.indices, v)
		return []*stmt{s}
	case n < 5:
		// This stays uniform only if the control flow is, and may be read after it.
		if v := pick(g, sc.mutable...); v.typ == word {
			return []*stmt{assign(v, pick(g, g.uniformExpr(sc), g.index(sc, 1), apply(add, read(v), g.uniformExpr(sc))))}
		}
	case n < 9:
		return g.loads(sc)
	case n < 13:
		return g.stores(sc)
	case n < 15 && g.hasAtomics:
		return g.atomic(sc)
	case n >= 15 && n < 18 && g.usesSubgroups && !sc.inSwitch:
		return g.subgroupOp(sc)
	case n >= 18 && n < 20 && g.hasBarriers && sc.isUniform:
		return g.share(sc)
	case n == 20 && len(g.functions) > 0:
		return g.call(sc)
	case n >= 21 && n < 24 && canNest:
		return g.selection(sc)
	case n == 24 && canNest && g.chance(50):
		return g.butterfly(sc)
	case n >= 24 && n < 27 && canNest:
		return g.loop(sc)
	case n == 27 && canNest:
		return g.switchOn(sc)
	case n > 27 && g.hasJumps:
		return []*stmt{when(g.condition(sc, g.hasBarriers && g.chance(50)), g.jump(sc)...)}
	}
	return nil
}

func (g *generator) jump(sc *scope) []*stmt {
	if sc.inLoop && g.chance(85) {
		return []*stmt{{kind: pick(g, breakStmt, continueStmt)}}
	}
	return g.leave(sc)
}

// neighbours are the places from base[k*index] on, as an unrolled loop touches them.
func (g *generator) neighbours(sc *scope, m *memory, index *expr) (places []*place) {
	if g.chance(70) {
		return []*place{g.placeAt(sc, m, index)}
	}
	stride := pick(g, 1, 2, 2, 3, 4, 4, 8)
	for _, k := range g.Perm(max(stride, 2))[:min(max(stride, 2), 2+g.IntN(3))] {
		places = append(places, g.placeAt(sc, m, apply(add, apply(mul, index.clone(), number(stride)), number(k))))
	}
	return places
}

func (g *generator) loads(sc *scope) (list []*stmt) {
	m := pick(g, g.memoriesIn(inputBuffer, workgroupArray, privateArray, pick(g, inputBuffer, outputBuffer))...)
	for _, p := range g.neighbours(sc, m, g.index(sc, g.IntN(4))) {
		list = append(list, sc.observe(load(p)))
	}
	return list
}

func (g *generator) stores(sc *scope) (list []*stmt) {
	m := pick(g, g.memoriesIn(outputBuffer, workgroupArray, privateArray)...)
	index := g.ownIndex(m)
	if m.space == privateArray || g.chance(30) {
		index = g.index(sc, 2)
	}
	for _, p := range g.neighbours(sc, m, index) {
		list = append(list, store(p, g.expr(sc, p.typ(), 2)))
	}
	if g.chance(10) {
		return []*stmt{when(compare(equal, id(localIndex, 0), g.uniformExpr(sc)), list...)}
	}
	return list
}

// share passes values between invocations through workgroup memory.
func (g *generator) share(sc *scope) []*stmt {
	m := pick(g, g.memoriesIn(workgroupArray)...)
	return []*stmt{
		store(&place{memory: m, index: g.ownIndex(m)}, g.expr(sc, m.element, 2)),
		{kind: barrierStmt},
		sc.observe(load(g.placeAt(sc, m, g.index(sc, 2)))),
	}
}

func (g *generator) atomic(sc *scope) []*stmt {
	m := pick(g, g.memoriesIn(outputBuffer, workgroupArray)...)
	if m.element != word && m.element != integer(64) {
		return nil
	}
	s := &stmt{
		kind: atomicStmt, op: pick(g, add, add, sub, and, or, xor, umin, umax, smin, smax),
		place: &place{memory: m, index: pick(g, g.uniformExpr(sc), g.index(sc, 2), apply(and, g.expr(sc, word, 1), number(7)))},
		args:  []*expr{g.expr(sc, m.element, g.IntN(3))},
	}
	switch n := g.IntN(5); {
	case n == 0 && m.element == word:
		s.kind, s.args[0], s.tally = ticketStmt, number(pick(g, 1, 1, 3)), &place{memory: g.tallies, index: number(0)}
	case n == 1:
		s.op, s.place.index, s.result = pick(g, s.op, exchange), g.ownIndex(m), g.newVariable(m.element)
		return []*stmt{s, sc.observe(read(s.result))}
	}
	return []*stmt{s}
}

func (g *generator) subgroupOp(sc *scope) []*stmt {
	g.function.isConvergent = true
	s := &stmt{kind: subgroupStmt, collective: collective(g.IntN(int(ballot) + 1)), op: pick(g, add, add, mul, and, or, xor, umin, umax, smin, smax)}
	operand := g.expr(sc, g.dataType(), g.IntN(3))
	if s.collective >= elect {
		operand = g.condition(sc, g.chance(15))
	}
	t := operand.typ
	s.args = []*expr{operand}
	switch s.collective {
	case shuffle:
		lane := apply(pick(g, xor, add), id(subgroupLane, 0), g.uniformExpr(sc))
		s.args = append(s.args, apply(umod, pick(g, lane, lane, g.index(sc, 1)), id(subgroupSize, 0)))
	case allEqual:
		t = boolean
	case ballot:
		t = word.times(4)
	}
	s.result = g.newVariable(t)
	if t == word && g.chance(30) {
		sc.indices = append(sc.indices, s.result)
	}
	return []*stmt{s, sc.observe(read(s.result))}
}

func (g *generator) call(sc *scope) []*stmt {
	f := pick(g, g.functions...)
	if f.isConvergent && sc.inSwitch {
		return nil
	}
	g.function.isConvergent = g.function.isConvergent || f.isConvergent
	s := &stmt{
		kind: callStmt, callee: f, result: g.newVariable(word), inout: sc.sum,
		args: []*expr{pick(g, g.index(sc, 1), g.uniformExpr(sc)), g.expr(sc, f.params[1].typ, 1)},
	}
	return []*stmt{s, sc.observe(read(s.result))}
}

func (g *generator) body(sc *scope) *arm { return &arm{stmts: g.statements(sc, 1+g.IntN(4))} }

func (g *generator) selection(sc *scope) []*stmt {
	isUniform := g.chance(30)
	s := when(g.condition(sc, isUniform))
	for i := range 1 + g.IntN(2) {
		inner := sc.nested(isUniform)
		s.arms[i] = g.body(inner)
		if g.hasJumps && i == 0 && g.chance(20) {
			s.arms[i].stmts = append(s.arms[i].stmts, g.jump(inner)...)
		}
	}
	return []*stmt{s}
}

func (g *generator) loop(sc *scope) []*stmt {
	i := g.newVariable(word)
	few := func(x *expr) *expr { return apply(umod, x, number(2+g.IntN(6))) }
	first, next, isUniform := number(0), apply(add, read(i), number(1)), true
	test := compare(pick(g, uless, sless), read(i), pick(g, number(1+g.IntN(8)), uniform(smallUniform), few(g.uniformExpr(sc))))
	switch g.IntN(8) {
	case 0: // as a tree reduction goes
		first, test, next = number(pick(g, 4, 16, g.invocations()/2)), compare(ugreater, read(i), number(0)), apply(lshr, read(i), number(1))
	case 1:
		first, test, next = few(g.uniformExpr(sc)), compare(satLeast, read(i), number(0)), apply(sub, read(i), number(1))
	case 2, 3: // the invocations share a range
		first, next.args[1], isUniform = pick(g, id(localIndex, 0), id(localID, 0), g.globalIndex()), number(pick(g, g.invocations(), g.total(), 32)), false
		test.args[1] = pick(g, uniform(countUniform), uniform(mediumUniform), number(g.invocations()*(1+g.IntN(3))))
	case 4:
		test.args[1], isUniform = few(pick(g, g.index(sc, 1), g.expr(sc, word, 1))), false
	case 5: // each has its own range, which may wrap
		first, isUniform = g.index(sc, 2), false
		test = compare(pick(g, notEqual, uless, sless), read(i), apply(add, first.clone(), few(g.index(sc, 1))))
	}
	inner := sc.nested(isUniform)
	inner.inLoop = true
	if isUniform {
		inner.uniform = append(inner.uniform, i, i)
	} else {
		inner.indices = append(inner.indices, i, i)
	}
	s := &stmt{kind: pick(g, loopStmt, loopStmt, loopStmt, doWhileStmt), args: []*expr{test}}
	s.arms = []*arm{g.body(inner), {stmts: []*stmt{assign(i, next)}}}
	if g.hasBarriers && inner.isUniform && g.chance(40) {
		s.arms[0].stmts = append(s.arms[0].stmts, &stmt{kind: barrierStmt})
	}
	if g.chance(40) { // what each invocation had when it left
		sc.indices = append(sc.indices, i)
	}
	return []*stmt{assign(i, first), s}
}

func (g *generator) switchOn(sc *scope) []*stmt {
	isUniform := g.chance(30)
	selector := g.uniformExpr(sc)
	if !isUniform {
		selector = pick(g, g.index(sc, 1), g.expr(sc, word, 1))
	}
	s := &stmt{kind: switchStmt, args: []*expr{apply(umod, selector, number(3+g.IntN(5)))}}
	labels, cases := g.Perm(8), 2+g.IntN(3)
	defaultCase := g.IntN(cases + 1)
	for k := range cases {
		inner := sc.nested(isUniform)
		inner.inSwitch = true
		a := &arm{stmts: g.statements(inner, 1+g.IntN(2))}
		if k != defaultCase {
			a.labels = []uint64{uint64(labels[2*k]), uint64(labels[2*k+1])}[:1+g.IntN(2)]
		}
		if g.chance(60) {
			a.stmts = append(a.stmts, &stmt{kind: breakStmt})
		}
		s.arms = append(s.arms, a)
	}
	return []*stmt{s}
}
