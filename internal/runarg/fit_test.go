package runarg

import (
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

func TestWhatSuitsABufferOfSeveralTypes(t *testing.T) {
	for _, c := range []struct {
		given   datafile.Type
		uses    []string
		isTaken bool
	}{
		{datafile.U16, []string{"u48", "u64"}, true},
		{datafile.F32, []string{"u48", "u64"}, false},
		{datafile.U16, []string{"u32", "u64"}, false},
		{datafile.F32, []string{"u16", "u32"}, true},
		{datafile.U8, []string{"f32"}, true},
	} {
		err := checkUses(c.uses, []piece{{Array: datafile.Array{Type: c.given, Data: make([]byte, 8)}}})
		if (err == nil) != c.isTaken {
			t.Errorf("%v for %v: %v", c.given, c.uses, err)
		}
	}
}
