package emulator

import (
	"fmt"
	"slices"
)

// Threads run one at a time, each as far as it can. The last goes first, so that
// a missing barrier shows, and nothing but an intrinsic brings lanes together.

func (l *launch) runWorkgroup() {
	var subgroups [][]*thread
	for i := range l.Local[0] * l.Local[1] * l.Local[2] {
		t := &thread{id: [...]uint32{i % l.Local[0], i / l.Local[0] % l.Local[1], i / l.Local[0] / l.Local[1]}, lane: int(i) % l.lanes, lanes: l.lanes}
		l.start(t, int(i))
		if t.lane == 0 {
			subgroups = slices.Insert(subgroups, 0, nil)
		}
		subgroups[0] = slices.Insert(subgroups[0], 0, t)
	}
	for {
		var atBarrier []*thread
		for _, subgroup := range subgroups {
			atBarrier = append(atBarrier, l.runSubgroup(subgroup)...)
		}
		if len(atBarrier) == 0 {
			return
		}
		for _, t := range atBarrier {
			t.waiting = nil
		}
	}
}

// runSubgroup returns the threads that have reached a barrier, or none if all have exited.
func (l *launch) runSubgroup(threads []*thread) []*thread {
	for {
		var live []*thread
		for _, t := range threads {
			if !t.hasExited && t.waiting == nil {
				l.step(t)
			}
			if !t.hasExited {
				live = append(live, t)
			}
		}
		if len(live) == 0 {
			return nil
		}
		meet := meetByMask
		if l.inStep {
			meet = meetInStep
		}
		met := meet(live)
		if met[0].waiting.op == opBarrier {
			return met
		}
		exchange(met)
	}
}

// meetInStep picks the lanes that are at the earliest place, as a wave's
// structured control flow does. If that is a barrier, the whole wave waits.
func meetInStep(live []*thread) []*thread {
	earliest := slices.MinFunc(live, func(t, u *thread) int { return int(t.waiting.place) - int(u.waiting.place) }).waiting.place
	return slices.DeleteFunc(live, func(t *thread) bool { return t.waiting.place != earliest })
}

// meetByMask follows PTX: an operation waits until all the threads in its mask
// that have not exited do the same one with the same mask, wherever that is.
func meetByMask(live []*thread) []*thread {
	if !slices.ContainsFunc(live, func(t *thread) bool { return t.waiting.op != opBarrier }) {
		return live
	}
	for _, t := range live {
		if t.waiting.op == opBarrier {
			continue
		}
		mask := t.waiting.args[0]
		if mask>>t.lane&1 == 0 {
			panic(fmt.Sprintf("emulator: lane %d is not in its own mask %#x", t.lane, mask))
		}
		members := slices.DeleteFunc(slices.Clone(live), func(u *thread) bool { return mask>>u.lane&1 == 0 })
		if !slices.ContainsFunc(members, func(u *thread) bool { return u.waiting.op != t.waiting.op || u.waiting.args[0] != mask }) {
			return members
		}
	}
	panic("emulator: the threads of a warp wait for each other for ever")
}
