package observe

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheTableCountsWhatTheTraceLeavesOut(t *testing.T) {
	s, err := ReadLog(strings.NewReader(strings.Repeat(`{"Kind":"remark","Kernel":"k","Text":"a gather"}`+"\n", 2)))
	if err != nil {
		t.Fatal(err)
	}
	for range maxTraced + 3 {
		s.add(Record{Kind: Dispatched, Kernel: "k", Start: 1})
	}
	var table strings.Builder
	if err := s.WriteTable(&table); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{fmt.Sprint(maxTraced + 3), "leaves out 3", "k: a gather"} {
		if strings.Count(table.String(), want) != 1 {
			t.Errorf("%q is not once in\n%s", want, &table)
		}
	}
}

func TestALogPastALimitKeepsWhatCameBefore(t *testing.T) {
	var kernels strings.Builder
	for i := range maxKernels {
		fmt.Fprintf(&kernels, `{"Kernel":"%d"}`+"\n", i)
	}
	for want, rest := range map[string]string{"65536 kernels": kernels.String(), "1048576 bytes": strings.Repeat(" ", maxRecordBytes), "damaged": `{"Ki`} {
		s, err := ReadLog(strings.NewReader(`{"Kind":"finding","Kernel":"k"}` + "\n" + rest))
		if err == nil || !strings.Contains(err.Error(), want) || s.Err() == nil {
			t.Errorf("for %s, it gave %v and %v", want, err, s.Err())
		}
	}
}
