package supervise

import (
	"bytes"
	"io"
	"os"
	"slices"
	"sync/atomic"
)

// A child starts each line of its standard error with one of these. Other lines
// come from the Go runtime or from LLVM as they die.
const (
	markLine     = '\x01' + iota // for the user
	markFragment                 // the same, without its line feed
	markEnter                    // a Phase
	markLeave
)

// Phase names the foreign code that a child may be running, which a crash is blamed on.
type Phase string

// The phases.
const (
	LLVM   Phase = "LLVM"
	Kernel Phase = "kernel"
)

var isChild atomic.Bool

// Relay makes this process a supervised child, and returns the writer through which its messages reach the user.
func Relay() io.Writer {
	isChild.Store(true)
	return relay{}
}

// During tells the parent, if there is one, that a phase lasts until leave is called. The latest to start counts.
func During(phase Phase) (leave func()) {
	tell := func(mark byte) {
		if isChild.Load() {
			_, _ = os.Stderr.WriteString(string(mark) + string(phase) + "\n") // without a parent there is nobody to tell
		}
	}
	tell(markEnter)
	return func() { tell(markLeave) }
}

type relay struct{}

func (relay) Write(text []byte) (int, error) {
	var marked []byte
	for line := range bytes.Lines(text) {
		if line[len(line)-1] == '\n' {
			marked = append(append(marked, markLine), line...)
		} else {
			marked = append(append(append(marked, markFragment), line...), '\n')
		}
	}
	_, err := os.Stderr.Write(marked)
	return len(text), err
}

// Stderr is a child's standard error. It passes on what came through Relay, and
// keeps the rest to explain a crash.
type Stderr struct {
	Messages io.Writer

	partial, log []byte
	phases       []Phase
}

const maxLog = 16 << 10

func (s *Stderr) Write(data []byte) (int, error) {
	s.partial = append(s.partial, data...)
	for {
		end := bytes.IndexByte(s.partial, '\n') + 1
		if end == 0 {
			return len(data), nil
		}
		s.take(s.partial[:end])
		s.partial = s.partial[end:]
	}
}

// take ignores errors, since the child must not block on a closed terminal.
func (s *Stderr) take(line []byte) {
	switch text := bytes.TrimSuffix(line[1:], []byte("\n")); line[0] {
	case markLine:
		_, _ = s.Messages.Write(line[1:])
	case markFragment:
		_, _ = s.Messages.Write(text)
	case markEnter:
		s.phases = append(s.phases, Phase(text))
	case markLeave:
		if i := slices.Index(s.phases, Phase(text)); i >= 0 {
			s.phases = slices.Delete(s.phases, i, i+1)
		}
	default:
		if len(s.log) < maxLog {
			s.log = append(s.log, line...)
		}
	}
}

// Log returns what the child wrote that did not come through Relay.
func (s *Stderr) Log() string { return string(s.log) }
