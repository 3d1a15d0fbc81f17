package randprog

import "slices"

// Shrink makes the program smaller for as long as it stays well defined under
// the configuration and its trial still fails.
func (p *Program) Shrink(config Config, fails func(*Trial) bool) {
	s := shrinker{p, config, fails}
	for shrunk := true; shrunk; {
		shrunk = s.grid() || s.statements() || s.expressions()
	}
}

type shrinker struct {
	*Program
	config Config
	fails  func(*Trial) bool
}

// attempt sets *at, and sets it back unless the failure remains.
func attempt[T any](s shrinker, at *T, with T) bool {
	old := *at
	*at = with
	if t := s.Trial(s.config); t != nil && s.fails(t) {
		return true
	}
	*at = old
	return false
}

func (s shrinker) grid() (shrunk bool) {
	for d := range s.groups {
		shrunk = s.groups[d] > 1 && attempt(s, &s.groups[d], 1) || shrunk
	}
	return shrunk
}

func (s shrinker) statements() (shrunk bool) {
	for _, f := range s.reached() {
		f.body.walk(func(a *arm) {
			for i, victim := range slices.Backward(a.stmts) {
				choices := []*arm{{}}
				for _, inner := range victim.arms {
					if len(inner.stmts) > 0 && (victim.kind == ifStmt || !inner.jumps()) {
						choices = append(choices, inner)
					}
				}
				shrunk = slices.ContainsFunc(choices, func(with *arm) bool {
					return attempt(s, &a.stmts, slices.Concat(a.stmts[:i], with.stmts, a.stmts[i+1:]))
				}) || shrunk
			}
		})
	}
	return shrunk
}

// jumps reports whether the arm has a break or a continue, which may need what is round it.
func (a *arm) jumps() (found bool) {
	a.walk(func(inner *arm) {
		found = found || slices.ContainsFunc(inner.stmts, func(s *stmt) bool { return s.kind == breakStmt || s.kind == continueStmt })
	})
	return found
}

func (s shrinker) expressions() (shrunk bool) {
	for _, a := range s.arms() {
		for _, st := range a.stmts {
			if st.kind != ticketStmt {
				shrunk = s.operands(st.args, st.place) || shrunk
			}
		}
	}
	return shrunk
}

func (s shrinker) operands(args []*expr, p *place) (shrunk bool) {
	for i := range args {
		shrunk = s.expression(&args[i]) || shrunk
	}
	return p != nil && s.expression(&p.index) || shrunk
}

func (s shrinker) expression(at **expr) bool {
	x := *at
	if x.kind == constantExpr {
		return false
	}
	for _, simpler := range append([]*expr{constant(x.typ, 1)}, x.args...) {
		if simpler.typ == x.typ && attempt(s, at, simpler) {
			return true
		}
	}
	// The masks before a conversion keep floats exact.
	return x.op != fromFloat && s.operands(x.args, x.place)
}
