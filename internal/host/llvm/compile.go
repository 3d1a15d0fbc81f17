package llvm

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/ebitengine/purego"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
)

// Output is a form in which a module leaves LLVM.
type Output uint8

// The outputs.
const (
	Object Output = iota
	Assembly
	Bitcode
)

// Job is one trip through LLVM.
type Job struct {
	IR     []byte
	Passes string  // as `opt -passes` spells them
	Target *Target // may be nil for Bitcode
	Output Output
	// Optimised, if set, is shown the IR after the passes.
	Optimised func(text string)
}

// fatalError is what LLVM would end the process for.
type fatalError string

// fatalErrorHandler must not return, so it panics over LLVM's frames, as LLVM's own recovery jumps over them.
var fatalErrorHandler = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(reason uintptr) uintptr { panic(fatalError(cfunc.String(reason))) })
})

// Compile parses, optimises and compiles IR.
func (l *Library) Compile(ctx context.Context, job Job) (_ []byte, err error) {
	if !ExitGate.Enter() {
		return nil, errExiting
	}
	defer ExitGate.Leave()
	var machine *Machine
	if job.Target != nil {
		machine, err = l.NewMachine(*job.Target)
		if err != nil {
			return nil, err
		}
		defer machine.Close()
	}
	var m *Module
	defer func() {
		switch cause := recover().(type) {
		case nil:
			if m != nil {
				m.Close()
			}
		case fatalError: // the module may be half changed, so it is not freed
			line, _, _ := strings.Cut(string(cause), "\n")
			err = fmt.Errorf("LLVM gave up: %s", line)
		default:
			panic(cause)
		}
	}()
	m, err = l.Parse(job.IR)
	if err != nil {
		return nil, err
	}
	if err := m.RunPasses(job.Passes, machine); err != nil {
		return nil, err
	}
	if job.Optimised != nil {
		job.Optimised(m.Text())
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case job.Output == Bitcode:
		return m.Bitcode(), nil
	case job.Output == Assembly:
		return m.Assembly(machine)
	}
	return m.Object(machine)
}
