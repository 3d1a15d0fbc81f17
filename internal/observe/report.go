package observe

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"
)

// A log is as long as its program runs, so these bound what is kept of it.
const (
	maxRecordBytes = 1 << 20
	maxKernels     = 1 << 16
	maxTraced      = 1 << 20
	maxRemarks     = 256 // for each kernel
	maxFailures    = 16
)

// Summary is what all processes have logged.
type Summary struct {
	findings int
	failures []error
	totals   map[string]*total
	// traced has the first dispatches and compiles, and untraced counts the rest.
	traced   []Record
	untraced int
}

// ReadLog reads the records that follow the settings. After an error, the summary has those before it.
func ReadLog(log io.Reader) (*Summary, error) {
	s, lines := &Summary{totals: map[string]*total{}}, bufio.NewScanner(log)
	lines.Buffer(nil, maxRecordBytes)
	for lines.Scan() {
		var r Record
		if err := json.Unmarshal(lines.Bytes(), &r); err != nil {
			return s, fmt.Errorf("the log of the program's kernels is damaged: %w", err)
		}
		if s.totals[r.Kernel] == nil && len(s.totals) == maxKernels {
			return s, fmt.Errorf("at most %d kernels are observed", maxKernels)
		}
		s.add(r)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return s, fmt.Errorf("a record in the log of the program's kernels has at most %d bytes", maxRecordBytes)
	}
	return s, lines.Err()
}

func (s *Summary) add(r Record) {
	t := cmp.Or(s.totals[r.Kernel], &total{Kernel: r.Kernel})
	s.totals[r.Kernel], r.Kernel = t, t.Kernel // one copy of the name
	switch milliseconds := r.Took.Seconds() * 1000; r.Kind {
	case Dispatched:
		t.Dispatches++
		t.RunMS += milliseconds
	case Compiled:
		t.CompileMS += milliseconds
	case Remarked:
		if len(t.Remarks) < maxRemarks && !slices.Contains(t.Remarks, r.Text) { // each process makes its own
			t.Remarks = append(t.Remarks, r.Text)
		}
	case Found:
		s.findings++
	case Failed:
		if len(s.failures) < maxFailures {
			s.failures = append(s.failures, fmt.Errorf("kernel %s: %s", r.Kernel, r.Text))
		}
	}
	switch {
	case r.Start == 0:
	case len(s.traced) < maxTraced:
		s.traced = append(s.traced, r)
	default:
		s.untraced++
	}
}

// Err has the failures of observing, and the number of findings if there are any.
func (s *Summary) Err() error {
	err := errors.Join(s.failures...)
	if s.findings > 0 {
		err = errors.Join(err, fmt.Errorf("findings in the program's kernels: %d", s.findings))
	}
	return err
}

// total is a row of the table.
type total struct {
	Kernel     string   `json:"kernel"`
	Dispatches int      `json:"dispatches"`
	RunMS      float64  `json:"run_ms"`
	CompileMS  float64  `json:"compile_ms"`
	Remarks    []string `json:"remarks,omitempty"`
}

func (s *Summary) byTime() []*total {
	return slices.SortedFunc(maps.Values(s.totals), func(a, b *total) int { return cmp.Or(cmp.Compare(b.RunMS, a.RunMS), cmp.Compare(a.Kernel, b.Kernel)) })
}

// WriteTable lists the kernels by their time, and then the remarks on the first few.
func (s *Summary) WriteTable(out io.Writer) error {
	const remarked = 5
	totals, table := s.byTime(), tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "kernel\tdispatches\trun ms\tcompile ms")
	for _, t := range totals {
		fmt.Fprintf(table, "%s\t%d\t%.3f\t%.1f\n", t.Kernel, t.Dispatches, t.RunMS, t.CompileMS)
	}
	for _, t := range totals[:min(len(totals), remarked)] {
		for _, remark := range t.Remarks {
			fmt.Fprintf(table, "%s: %s\n", t.Kernel, remark)
		}
	}
	if s.untraced > 0 {
		fmt.Fprintf(table, "the trace has the first %d events, and leaves out %d\n", len(s.traced), s.untraced)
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
func (s *Summary) Trace() ([]byte, error) {
	const version = 1
	timed := slices.SortedStableFunc(slices.Values(s.traced), func(a, b Record) int { return cmp.Compare(a.Start, b.Start) })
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
	return json.Marshal(map[string]any{"version": version, "traceEvents": events, "kernels": s.byTime()})
}
