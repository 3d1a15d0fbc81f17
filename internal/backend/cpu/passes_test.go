package cpu

import (
	"slices"
	"testing"
)

func TestPassOrder(t *testing.T) {
	var names []string
	for _, p := range Passes() {
		names = append(names, p.Name)
	}
	for _, rule := range []struct{ first, then, because string }{
		{"inline", "bind", "a private variable becomes a local of the one function"},
		{"inline", "barriers", "a barrier in a callee must be a place in the kernel"},
		{"expand", "scalarise", "builtins' bodies use vectors"},
		{"expand", "width", "a subgroup operation fixes the width"},
		{"unroll", "fuse", "unrolling brings products and sums together"},
		{"fuse", "width", "rounding must not depend on the width"},
		{"fuse", "specialise", "every version of a kernel rounds alike"},
		{"waits", "width", "a loop that gives way keeps state for each subgroup"},
		{"bounds", "width", "a guard that varies has a price"},
		{"order", "rotate", "a barrier moves only where every subgroup comes to it"},
		{"legalise", "widen", "there are no vectors of halves to compute with"},
		{"widen", "barriers", "what crosses a barrier is a subgroup's vector, or one scalar"},
		{"barriers", "masks", "saving and restoring masks makes new ones"},
		{"barriers", "launch", "the arena's size needs every slot"},
	} {
		if first := slices.Index(names, rule.first); first < 0 || first >= slices.Index(names, rule.then) {
			t.Errorf("%s must come before %s: %s", rule.first, rule.then, rule.because)
		}
	}
}
