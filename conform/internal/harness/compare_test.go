package harness

import (
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

func TestAccepts(t *testing.T) {
	const f32, i64, u64 = datafile.F32, datafile.I64, datafile.U64
	huge := Tolerance{Amount: 1e300, Unit: Absolute}
	for _, c := range []struct {
		t         datafile.Type
		got, want string
		tol       Tolerance
		accepted  bool
	}{
		{f32, "nan", "-nan", Tolerance{}, true},
		{f32, "-0", "0", Tolerance{}, true},
		{f32, "nan", "1", huge, false},
		{f32, "1", "nan", huge, false},
		{f32, "inf", "-inf", huge, false},
		{f32, "0x1.fffffep127", "inf", Tolerance{Amount: 4, Unit: ULP}, false},
		{f32, "0x1.000004p0", "1", Tolerance{Amount: 2, Unit: ULP}, true},
		{f32, "0x1.000006p0", "1", Tolerance{Amount: 2, Unit: ULP}, false},
		{f32, "0x1p-149", "-0x1p-149", Tolerance{Amount: 2, Unit: ULP}, true},
		{f32, "0x1p-149", "0", Tolerance{}, false},
		{f32, "101", "100", Tolerance{Amount: 1, Unit: Percent}, true},
		{f32, "102", "100", Tolerance{Amount: 1, Unit: Percent}, false},
		{datafile.F16, "1.001", "1", Tolerance{Amount: 1, Unit: ULP}, true},
		{i64, "0x7fffffffffffffff", "0x7ffffffffffffffe", Tolerance{}, false},
		{i64, "-1", "1", Tolerance{Amount: 2, Unit: Absolute}, true},
		{u64, "-1", "1", Tolerance{Amount: 2, Unit: Absolute}, false},
	} {
		got, err1 := ParseNumber(c.t, c.got)
		want, err2 := ParseNumber(c.t, c.want)
		if err1 != nil || err2 != nil || c.tol.Accepts(c.t, got, want) != c.accepted {
			t.Errorf("%v: %s for %s%v: accepted should be %v (%v, %v)", c.t, c.got, c.want, c.tol, c.accepted, err1, err2)
		}
	}
}
