package pool

import "sync/atomic"

// cacheLine is two of them, since processors fetch them in pairs.
type cacheLine [128]byte

// seat is one participant's place in a job. The first is the caller's.
type seat struct {
	job   *Job
	index int
	left  chan struct{}

	_     cacheLine
	state atomic.Uint32
	_     cacheLine
	round atomic.Uint32 // of the next chunk
	_     cacheLine
}

// The states of a worker's seat.
const (
	closed  = iota
	vacant  // any worker may take it
	taken   // one has
	awaited // and the caller sleeps until it has left
)

func (s *seat) open() { s.state.Store(vacant) }

func (s *seat) isVacant() bool { return s.state.Load() == vacant }

// take works in the seat, unless it is closed or taken.
func (s *seat) take() {
	if !s.state.CompareAndSwap(vacant, taken) {
		return
	}
	s.work()
	if s.state.Swap(closed) == awaited {
		s.left <- struct{}{}
	}
}

// close returns once nobody is in the seat, or can take it.
func (s *seat) close() {
	if s.state.CompareAndSwap(vacant, closed) || SpinUntil(func() bool { return s.state.Load() == closed }) {
		return
	}
	if s.state.CompareAndSwap(taken, awaited) {
		<-s.left
	}
}

// chunk is the next of a seat's. If it has no more, first is the job's total.
type chunk struct {
	seat  *seat
	round uint32
	first uint64
}

func (s *seat) next() chunk {
	j := s.job
	c := chunk{seat: s, round: s.round.Load(), first: j.total}
	if int(c.round) < len(j.rounds) {
		r := j.rounds[c.round]
		c.first = r.first + min(uint64(s.index)*r.size, j.total-r.first)
	}
	return c
}

func earlier(a, b chunk) chunk {
	if b.first < a.first {
		return b
	}
	return a
}

// work runs chunks until none is left. It starts none while its own seat or a vacant one has an
// earlier one, so an index that others wait for never waits for a thread.
func (s *seat) work() {
	j := s.job
	s.inviteChildren()
	absent := j.seats[1:] // has all the vacant ones
	for turn := 0; !j.isStopped.Load(); turn++ {
		for len(absent) > 0 && !absent[0].isVacant() {
			absent = absent[1:]
		}
		c := s.next()
		for _, other := range absent {
			if other.isVacant() {
				c = earlier(c, other.next())
				if turn > 0 { // its worker may have had another job's invitation
					invite(other)
				}
			}
		}
		c = s.help(c, turn)
		if c.first == j.total {
			return
		}
		isClaimed := c.seat.round.CompareAndSwap(c.round, c.round+1)
		if isClaimed && !j.runner.Run(s.index, c.first, j.rounds[c.round].size) {
			j.isStopped.Store(true)
		}
	}
}

// inviteChildren spreads a job down a tree of its seats, so that nobody wakes many workers. The tree is
// shallow, since a sleeper takes fifty times as long to arrive as to be woken.
func (s *seat) inviteChildren() {
	const children = 8
	seats, first := s.job.seats, children*s.index+1
	for _, child := range seats[min(first, len(seats)):min(first+children, len(seats))] {
		isBusy := workers[child.index].isBusy.Load()
		invite(child)
		if isBusy {
			child.inviteChildren()
		}
	}
}

// help returns a chunk of a seat that has fallen behind, or else own. It looks at one seat each turn, and at all once it has nothing to do.
func (s *seat) help(own chunk, turn int) chunk {
	j := s.job
	if own.first == j.total {
		for i := range j.seats {
			if c := j.seats[(s.index+i)%len(j.seats)].next(); c.first < j.total {
				return c
			}
		}
		return own
	}
	other := j.seats[(s.index+1+turn%(len(j.seats)-1))%len(j.seats)].next()
	if other.round < own.round {
		return other
	}
	return own
}
