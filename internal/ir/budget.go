package ir

// budget is what is left of the allowance that Bounded gave.
type budget struct {
	isSet bool
	left  int64
}

type overspent struct{}

// Bounded runs build, and stops it once it has made about limit values, since a
// small program can ask for any amount of code. It reports whether build
// finished; if not, m is of no further use. Calls may nest.
func (m *Module) Bounded(limit int64, build func()) (finished bool) {
	outer := m.budget
	if outer.isSet {
		limit = min(limit, outer.left)
	}
	m.budget = budget{true, limit}
	defer func() {
		outer.left -= limit - m.budget.left
		m.budget = outer
		if cause := recover(); cause != nil && cause != (overspent{}) {
			panic(cause)
		}
	}()
	build()
	return true
}

// Spend counts other work against the limit of [Module.Bounded], as so many values.
func (m *Module) Spend(values int64) {
	m.budget.left -= values
	if m.budget.isSet && m.budget.left < 0 {
		panic(overspent{})
	}
}
