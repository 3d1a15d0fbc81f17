package llvm

import "context"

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

// Compile parses, optimises and compiles IR.
func (l *Library) Compile(ctx context.Context, job Job) (_ []byte, err error) {
	var machine *Machine
	if job.Target != nil {
		machine, err = l.NewMachine(*job.Target)
		if err != nil {
			return nil, err
		}
		defer machine.Close()
	}
	m, err := l.Parse(job.IR)
	if err != nil {
		return nil, err
	}
	defer m.Close()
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
