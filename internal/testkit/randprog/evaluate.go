package randprog

import "slices"

// Bounds on the evaluator's work: trips of one loop, and statements by invocations.
const (
	maxTrips = 300
	maxSteps = 400_000
)

type cause uint8

const (
	undefined cause = iota // operands, an unwritten cell, or an inactive lane
	outOfRange
	race
	partialBarrier
	tooLong
)

// flaw is why a program has no one result.
type flaw struct {
	cause cause
	stmt  *stmt
	place *place // for outOfRange and race
}

// lanes lists active invocations by their local index, in order.
type lanes []int

func merge(a, b lanes) lanes {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return all
}

// evaluator runs a whole workgroup a statement at a time, which is maximal
// reconvergence. It stops at the first flaw.
type evaluator struct {
	*Program
	subgroupSize int
	shared       [][]cell   // by memory
	private      [][][]cell // by invocation, then memory
	values       [][]value  // by invocation, then variable
	returned     []uint64   // by invocation
	group        int
	epoch        int
	steps        int
	current      *stmt
	flaw         *flaw
	// wrapped has the arithmetic that may have overflowed as signed.
	wrapped map[*expr]bool
}

// exits collects the invocations that have jumped.
type exits struct{ broke, continued lanes }

func (p *Program) evaluate(subgroupSize int) *evaluator {
	n := p.invocations()
	e := &evaluator{
		Program: p, subgroupSize: subgroupSize, shared: make([][]cell, len(p.memories)), private: make([][][]cell, n),
		values: make([][]value, n), returned: make([]uint64, n), wrapped: map[*expr]bool{},
	}
	all := make(lanes, n)
	for i := range all {
		all[i], e.private[i], e.values[i] = i, make([][]cell, len(p.memories)), make([]value, p.variables)
	}
	for e.group = 0; e.group < p.workgroups(); e.group++ {
		for _, m := range p.memories {
			if m.space == workgroupArray || e.group == 0 && m.space != privateArray {
				e.shared[m.id] = newCells(m)
			}
		}
		e.epoch++
		e.enter(p.entry(), all)
		e.run(&p.entry().body, all, nil)
	}
	return e
}

func (e *evaluator) object(c cause, p *place) {
	if e.flaw == nil {
		e.flaw = &flaw{c, e.current, p}
	}
}

func (e *evaluator) enter(f *function, active lanes) {
	for _, i := range active {
		e.returned[i] = 0
		for _, v := range f.variables {
			e.values[i][v.id] = value{}
		}
		for _, m := range f.arrays {
			e.private[i][m.id] = newCells(m)
		}
	}
}

// run returns the invocations that reach the end of the arm.
func (e *evaluator) run(a *arm, active lanes, out *exits) lanes {
	for _, s := range a.stmts {
		if len(active) == 0 || e.flaw != nil {
			return nil
		}
		e.current, e.steps = s, e.steps+len(active)
		active = e.execute(s, active, out)
	}
	return active
}

func (e *evaluator) execute(s *stmt, active lanes, out *exits) lanes {
	switch s.kind {
	case ifStmt:
		yes, no := e.split(s, active)
		return merge(e.run(s.arms[0], yes, out), e.run(s.arms[1], no, out))
	case loopStmt, doWhileStmt:
		return e.loop(s, active)
	case switchStmt:
		return e.branch(s, active, out)
	case breakStmt:
		out.broke = merge(out.broke, active)
		return nil
	case continueStmt:
		out.continued = merge(out.continued, active)
		return nil
	case returnStmt:
		for _, i := range active {
			for _, x := range s.args {
				e.returned[i] = e.eval(x, i)[0]
			}
		}
		return nil
	case barrierStmt:
		e.epoch++
		if len(active) != e.invocations() {
			e.object(partialBarrier, nil)
		}
	case callStmt:
		e.call(s, active)
	case subgroupStmt:
		e.subgroups(s, active)
	default:
		for _, i := range active {
			e.step(s, i)
		}
	}
	return active
}

func (e *evaluator) split(s *stmt, active lanes) (yes, no lanes) {
	e.current = s
	for _, i := range active {
		if e.eval(s.args[0], i)[0] != 0 {
			yes = append(yes, i)
		} else {
			no = append(no, i)
		}
	}
	return yes, no
}

func (e *evaluator) loop(s *stmt, active lanes) (done lanes) {
	for trip := 0; len(active) > 0 && e.flaw == nil; trip++ {
		e.current = s
		if trip > maxTrips || e.steps > maxSteps {
			e.object(tooLong, nil)
		}
		var out exits
		if s.kind == loopStmt || trip > 0 {
			active, out.broke = e.split(s, active)
		}
		active = e.run(s.arms[0], active, &out)
		active, done = e.run(s.arms[1], merge(active, out.continued), nil), merge(done, out.broke)
	}
	return done
}

func (e *evaluator) branch(s *stmt, active lanes, out *exits) lanes {
	var inner exits
	entering := make([]lanes, len(s.arms))
	for _, i := range active {
		selector := e.eval(s.args[0], i)[0]
		k := slices.IndexFunc(s.arms, func(a *arm) bool { return slices.Contains(a.labels, selector) })
		if k < 0 {
			k = slices.IndexFunc(s.arms, func(a *arm) bool { return a.labels == nil })
		}
		if k < 0 {
			inner.broke = append(inner.broke, i)
		} else {
			entering[k] = append(entering[k], i)
		}
	}
	var falling lanes
	for k, a := range s.arms {
		falling = e.run(a, merge(falling, entering[k]), &inner)
	}
	if inner.continued != nil {
		out.continued = merge(out.continued, inner.continued)
	}
	return merge(falling, inner.broke)
}

func (e *evaluator) call(s *stmt, active lanes) {
	f := s.callee
	e.enter(f, active)
	for _, i := range active {
		for k, param := range f.params {
			e.values[i][param.id] = e.eval(s.args[k], i)
		}
		e.values[i][f.inout.id] = e.values[i][s.inout.id]
	}
	for _, i := range e.run(&f.body, active, nil) {
		e.returned[i] = 0
	}
	for _, i := range active {
		e.values[i][s.inout.id] = e.values[i][f.inout.id]
		e.values[i][s.result.id] = value{e.returned[i]}
	}
}

// step runs a statement that involves no other invocation.
func (e *evaluator) step(s *stmt, i int) {
	x := e.eval(s.args[0], i)
	switch s.kind {
	case assignStmt:
		e.values[i][s.result.id] = x
	case storeStmt:
		cells := e.locate(s.place, i)
		for k := range cells {
			e.touch(s.place, &cells[k], i, writing, cells[k].bits != x[k])
			cells[k].bits, cells[k].isSet = x[k], true
		}
	case ticketStmt:
		old := e.update(s.place, i, use{writes: true, ticket: s}, add, x[0])
		e.update(s.tally, i, use{writes: true, op: add}, add, old*old)
	case atomicStmt:
		if s.result == nil {
			e.update(s.place, i, use{writes: true, op: s.op}, s.op, x[0])
			return
		}
		e.eval(load(s.place), i) // which makes it a race for any other invocation to come near
		e.values[i][s.result.id] = value{e.update(s.place, i, writing, s.op, x[0])}
	}
}

func (e *evaluator) update(p *place, i int, u use, op *operation, x uint64) (old uint64) {
	cells, bits := e.locate(p, i), p.typ().bits
	if cells == nil {
		return 0
	}
	c := &cells[0]
	e.touch(p, c, i, u, true)
	if !c.isSet {
		e.object(undefined, nil)
	}
	old, c.bits = c.bits, truncate(op.eval(operands{a: c.bits, b: x, bits: bits}), bits)
	return old
}

func (e *evaluator) touch(p *place, c *cell, i int, u use, changes bool) {
	if !c.admit(e.group, i, e.epoch, u, changes) {
		e.object(race, p)
	}
}

// locate returns no cells for a place that is out of range.
func (e *evaluator) locate(p *place, i int) []cell {
	m := p.memory
	cells := e.shared[m.id]
	if m.space == privateArray {
		cells = e.private[i][m.id]
	}
	index, component := e.eval(p.index, i)[0], uint64(0)
	if p.component != nil {
		component = e.eval(p.component, i)[0]
	}
	switch {
	case component >= uint64(m.element.components):
		e.object(undefined, nil)
	case index < uint64(m.length):
		return cells[int(index)*m.element.stride()+int(component):][:p.typ().components]
	case e.inBounds:
		e.object(outOfRange, p)
	}
	return nil
}

func (e *evaluator) eval(x *expr, i int) (v value) {
	switch x.kind {
	case constantExpr:
		for k := range x.typ.components {
			v[k] = x.number
		}
	case variableExpr:
		v = e.values[i][x.variable.id]
	case builtinExpr:
		v[0] = uint64(e.builtin(x.builtin, int(x.number), i))
	case uniformExpr:
		v[0] = uint64(e.uniforms[x.number])
	case loadExpr:
		cells := e.locate(x.place, i)
		for k := range cells {
			e.touch(x.place, &cells[k], i, reading, false)
			if !cells[k].isSet {
				e.object(undefined, nil)
			}
			v[k] = cells[k].bits
		}
	case applyExpr:
		v = e.apply(x, i)
	case constructExpr:
		for k, arg := range x.args {
			v[k] = e.eval(arg, i)[0]
		}
	case extractExpr:
		k := e.eval(x.args[1], i)[0]
		v[0] = e.eval(x.args[0], i)[k%4]
		if k >= uint64(x.args[0].typ.components) {
			e.object(undefined, nil)
		}
	case bitcastExpr:
		var whole uint64
		for k, part := range e.eval(x.args[0], i) {
			whole |= part << (k * x.args[0].typ.bits)
		}
		for k := range x.typ.components {
			v[k] = truncate(whole>>(k*x.typ.bits), x.typ.bits)
		}
	}
	return v
}

func (e *evaluator) apply(x *expr, i int) (v value) {
	var args [3]value
	for k, arg := range x.args {
		args[k] = e.eval(arg, i)
	}
	if x.op.evalWhole != nil {
		return x.op.evalWhole(args, x.typ.components)
	}
	for k := range x.typ.components {
		in := operands{args[0][k], args[1][k], args[2][k], x.args[0].typ.bits}
		if x.op.isDefined != nil && !x.op.isDefined(in) {
			e.object(undefined, nil)
			return value{}
		}
		if e.isKernel && x.mayWrap() && x.op.wraps(in) {
			e.wrapped[x] = true
		}
		v[k] = x.op.eval(in)
		if !x.typ.isFloat {
			v[k] = truncate(v[k], x.typ.bits)
		}
	}
	return v
}

// mayWrap reports whether the instruction can be decorated NoSignedWrap.
func (x *expr) mayWrap() bool { return x.op == add || x.op == sub || x.op == mul }

func (e *evaluator) builtin(b builtin, dimension, i int) int {
	coordinate := func(index int, size [3]uint32) int {
		for _, n := range size[:dimension] {
			index /= int(n)
		}
		return index % int(size[dimension])
	}
	switch b {
	case localID:
		return coordinate(i, e.local)
	case globalID:
		return coordinate(e.group, e.groups)*int(e.local[dimension]) + coordinate(i, e.local)
	case groupID:
		return coordinate(e.group, e.groups)
	case groupCount:
		return int(e.groups[dimension])
	case localIndex:
		return i
	case subgroupLane:
		return i % e.subgroupSize
	case subgroupID:
		return i / e.subgroupSize
	}
	return e.subgroupSize
}
