package main

import (
	"fmt"
	"io"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
)

// passWatch is what the user asked to be told of the passes.
type passWatch struct {
	wantsTimes, wantsRemarks bool
}

func timeFlag(command *cobra.Command, w *passWatch) {
	command.Flags().BoolVar(&w.wantsTimes, "time-passes", false, "say how long each pass took")
}

func listPasses(out io.Writer, target spirv2ll.Target) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	listed := map[string]bool{} // a pass may run more than once
	for _, p := range pipeline.Passes(target) {
		need := "required"
		if p.IsOptional {
			need = "optional"
		}
		if !listed[p.Name] {
			fmt.Fprintf(table, "%s\t%s\t%s\n", p.Name, need, p.Summary)
		}
		listed[p.Name] = true
	}
	return table.Flush()
}

// passTimes adds up the time of each pass, in the order in which they first ran.
type passTimes struct {
	mu    sync.Mutex // kernels compile side by side
	names []string
	took  map[string]time.Duration
}

// timer returns a function to tell of each pass, which is nil if nobody asked, and one that prints the sums.
func (w passWatch) timer() (add func(string, time.Duration), show func()) {
	if !w.wantsTimes {
		return nil, func() {}
	}
	times := &passTimes{took: map[string]time.Duration{}}
	return times.add, times.show
}

func (t *passTimes) add(pass string, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, seen := t.took[pass]; !seen {
		t.names = append(t.names, pass)
	}
	t.took[pass] += took
}

func (t *passTimes) show() {
	t.mu.Lock()
	defer t.mu.Unlock()
	var text []byte
	for _, name := range t.names {
		text = fmt.Appendf(text, "%-14s %9.3f ms\n", name, t.took[name].Seconds()*1000)
	}
	_, _ = stderr.Write(text) // at once, since other inputs are translated side by side
}
