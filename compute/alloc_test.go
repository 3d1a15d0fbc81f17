// The race detector makes a sync.Pool drop its items.

//go:build !race

package compute

import "testing"

func TestDispatchAllocatesNothing(t *testing.T) {
	call := mustBind(t, adder(t), Arg(0, Buffer(make([]int32, 64))), Arg(1, Value(int32(1))), Arg(2, Local(4)))
	for _, groups := range []uint32{1, 64} {
		if n := testing.AllocsPerRun(200, func() { mustRun(t, call, 2, groups) }); n != 0 {
			t.Errorf("a dispatch of %d groups allocates %v times", groups, n)
		}
	}
}
