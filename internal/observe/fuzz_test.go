package observe

import (
	"bytes"
	"encoding/json"
	"io"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/engine"
)

// FuzzFiles reads a text as suppressions and as a program's log.
func FuzzFiles(f *testing.F) {
	f.Add([]byte("buffer-race mark_[a-z]* # flags\r\n* main@blur.comp 12\n"))
	for _, r := range []Record{{Kind: Dispatched, Kernel: "k", Start: 1, Took: 5}, {Kind: Remarked, Kernel: "k", Text: "a gather"}} {
		log, _ := json.Marshal(r)
		f.Add(bytes.Repeat(append(log, '\n'), 2))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		list, _ := ParseSuppressions(text)
		IsSuppressed(list, "main@blur.comp", engine.Finding{Line: 12})
		summary, _ := ReadLog(bytes.NewReader(text))
		if trace, err := summary.Trace(); err == nil && !json.Valid(trace) {
			t.Errorf("the trace is %s", trace)
		}
		if err := summary.WriteTable(io.Discard); err != nil {
			t.Error(err)
		}
	})
}
