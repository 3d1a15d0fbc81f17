package randprog

// use is a way of touching memory. Atomics of one use commute.
type use struct {
	writes bool
	op     *operation // of an atomic whose old value is not kept
	ticket *stmt      // of one whose old values count only as a set
}

var reading, writing = use{}, use{writes: true}

// sharing records how parties that nothing orders have used a cell.
type sharing struct {
	party   int // the first, from 1
	use     use
	isMixed bool // there has been more than one use
	isMany  bool // there has been more than one party
}

// admit notes a use, and reports whether the outcome is still the same in any
// order. Several parties may write one value.
func (s *sharing) admit(party int, u use, changes bool) bool {
	if s.party == 0 {
		s.party, s.use = party, u
	}
	s.isMixed = s.isMixed || u != s.use
	s.isMany = s.isMany || party != s.party
	return !s.isMany || !s.isMixed && (u != writing || !changes)
}

// cell is one component in memory.
type cell struct {
	bits  uint64
	isSet bool
	// Workgroups are never ordered. Invocations are, from one epoch to the next.
	groups, invocations sharing
	epoch               int
}

func (c *cell) admit(group, invocation, epoch int, u use, changes bool) bool {
	if c.epoch != epoch {
		c.epoch, c.invocations = epoch, sharing{}
	}
	return c.groups.admit(group+1, u, changes) && c.invocations.admit(invocation+1, u, changes)
}

func newCells(m *memory) []cell {
	cells := make([]cell, m.length*m.element.stride())
	for i, bits := range m.initial {
		cells[i] = cell{bits: bits, isSet: true}
	}
	return cells
}
