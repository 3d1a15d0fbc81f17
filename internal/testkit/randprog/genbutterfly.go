package randprog

// butterfly is a loop that pairs elements at a distance which doubles or halves, and updates both.
func (g *generator) butterfly(sc *scope) []*stmt {
	i, low, high := g.newVariable(word), g.newVariable(word), g.newVariable(word)
	limit, distance := pick(g, 4, 16, 32), func() *expr { return read(i) }
	first, test, next := number(1), compare(pick(g, uless, sless), read(i), number(limit+1)), apply(mul, read(i), number(2))
	switch g.IntN(4) {
	case 0:
		first, test, next = number(limit), compare(ugreater, read(i), number(0)), apply(lshr, read(i), number(1))
	case 1:
		first, test, next = number(0), compare(uless, read(i), number(5)), apply(add, read(i), number(1))
		distance = func() *expr { return apply(shl, number(1), read(i)) }
	case 2: // distances that are no powers of two
		first = uniform(smallUniform)
	}
	m, x := pick(g, g.memoriesIn(outputBuffer)...), g.globalIndex
	hasBarriers := g.hasBarriers && sc.isUniform
	if hasBarriers {
		m, x = pick(g, g.memoriesIn(workgroupArray)...), func() *expr { return id(localIndex, 0) }
	}
	twice := func(x *expr) *expr { return apply(mul, x, number(2)) }
	lower := pick(g,
		apply(sub, twice(x()), apply(and, x(), apply(sub, distance(), number(1)))),
		apply(add, apply(mul, apply(pick(g, udiv, sdiv), x(), distance()), twice(distance())), apply(pick(g, umod, srem), x(), distance())),
		apply(sub, apply(mul, apply(add, twice(x()), number(1)), distance()), number(1)),
		apply(xor, x(), distance()))
	inner := sc.nested(true)
	inner.inLoop, inner.uniform, inner.indices = true, append(inner.uniform, i), append(inner.indices, low, high)
	at := func(v *variable) *place { return &place{memory: m, index: read(v)} }
	a, b := g.newVariable(m.element), g.newVariable(m.element)
	body := []*stmt{
		assign(low, lower), assign(high, apply(add, read(low), distance())),
		assign(a, load(at(low))), assign(b, load(at(high))), sc.observe(read(a)), sc.observe(read(b)),
	}
	barrier := func(percent int) {
		if hasBarriers && g.chance(percent) {
			body = append(body, &stmt{kind: barrierStmt})
		}
	}
	barrier(40)
	stores := []*stmt{store(at(low), read(b)), store(at(high), apply(add, read(a), read(b)))}
	if g.chance(50) {
		stores = []*stmt{when(g.condition(inner, false), stores...)}
	}
	body = append(body, stores...)
	if g.chance(40) {
		body = append(body, g.body(inner).stmts...)
	}
	barrier(100)
	loop := &stmt{kind: pick(g, loopStmt, doWhileStmt), args: []*expr{test}, arms: []*arm{{stmts: body}, {stmts: []*stmt{assign(i, next)}}}}
	return []*stmt{assign(i, first), loop}
}
