package observe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"
)

// ReadLog returns the records of all processes.
func ReadLog(log io.Reader) (records []Record, err error) {
	for decoder := json.NewDecoder(log); decoder.More(); {
		var r Record
		if err := decoder.Decode(&r); err != nil {
			return records, fmt.Errorf("the log of the program's kernels is damaged: %w", err)
		}
		records = append(records, r)
	}
	return records, nil
}

// total is a row of the table.
type total struct {
	Kernel     string   `json:"kernel"`
	Dispatches int      `json:"dispatches"`
	RunMS      float64  `json:"run_ms"`
	CompileMS  float64  `json:"compile_ms"`
	Remarks    []string `json:"remarks,omitempty"`
}

func totalsOf(records []Record) []*total {
	totals := map[string]*total{}
	for _, r := range records {
		t := cmp.Or(totals[r.Kernel], &total{Kernel: r.Kernel})
		totals[r.Kernel] = t
		switch milliseconds := r.Took.Seconds() * 1000; r.Kind {
		case Dispatched:
			t.Dispatches++
			t.RunMS += milliseconds
		case Compiled:
			t.CompileMS += milliseconds
		case Remarked:
			t.Remarks = append(t.Remarks, r.Text)
		}
	}
	return slices.SortedFunc(maps.Values(totals), func(a, b *total) int { return cmp.Or(cmp.Compare(b.RunMS, a.RunMS), cmp.Compare(a.Kernel, b.Kernel)) })
}

// WriteTable lists the kernels by their time, and then the remarks on the first few.
func WriteTable(out io.Writer, records []Record) error {
	const remarked = 5
	totals, table := totalsOf(records), tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "kernel\tdispatches\trun ms\tcompile ms")
	for _, t := range totals {
		fmt.Fprintf(table, "%s\t%d\t%.3f\t%.1f\n", t.Kernel, t.Dispatches, t.RunMS, t.CompileMS)
	}
	for _, t := range totals[:min(len(totals), remarked)] {
		for _, remark := range t.Remarks {
			fmt.Fprintf(table, "%s: %s\n", t.Kernel, remark)
		}
	}
	return table.Flush()
}

// traceEvent is one of Chrome's trace format, which Perfetto reads. Times are in microseconds.
type traceEvent struct {
	Name     string     `json:"name"`
	Category RecordKind `json:"cat"`
	Phase    string     `json:"ph"`
	Start    float64    `json:"ts"`
	Duration float64    `json:"dur"`
	Process  int        `json:"pid"`
	Track    int        `json:"tid"`
}

// Trace returns the file of a profile.
func Trace(records []Record) ([]byte, error) {
	const version = 1
	timed := slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return r.Start == 0 })
	slices.SortStableFunc(timed, func(a, b Record) int { return cmp.Compare(a.Start, b.Start) })
	events := make([]traceEvent, len(timed))
	var ends []int64 // of the last event on each track, since those of one must not overlap
	for i, r := range timed {
		track := slices.IndexFunc(ends, func(end int64) bool { return end <= r.Start })
		if track < 0 {
			track, ends = len(ends), append(ends, 0)
		}
		ends[track] = r.Start + int64(r.Took)
		events[i] = traceEvent{r.Kernel, r.Kind, "X", float64(r.Start-timed[0].Start) / 1000, float64(r.Took) / float64(time.Microsecond), r.Process, track + 1}
	}
	return json.Marshal(map[string]any{"version": version, "traceEvents": events, "kernels": totalsOf(records)})
}
