// Package pass has the runner of every target's passes, and the passes that any
// target may use. Each takes a function that verifies and leaves one that does.
//
// None of them moves, copies into different arms, or merges a convergent
// operation, and none threads a jump: which invocations meet stays as it was.
package pass

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// EnvVerify is the environment variable that has the IR verified after every pass, not only the last.
const EnvVerify = "SPIRV2LL_VERIFY"

// Pass is a row of a target's pipeline. Leaving out one that is optional costs only speed.
type Pass struct {
	Name, Summary string
	IsOptional    bool
	Run           func()
}

// Required returns a row that always runs.
func Required(name, summary string, run func()) Pass { return Pass{name, summary, false, run} }

// Optional returns a row that the user may turn off.
func Optional(name, summary string, run func()) Pass { return Pass{name, summary, true, run} }

// Unit is a function on its way through passes.
type Unit struct {
	F       *ir.Func
	Program *lower.Program
	Options *options.Options
	// Err is the first refusal. The pass that made it goes on with any well-typed value, and no other follows.
	Err error
	// IsTrial marks a copy that is only measured, of which users are told nothing.
	IsTrial bool
	running string
}

// Run runs the passes that are not turned off, and returns Err.
func (u *Unit) Run(passes ...Pass) error {
	for _, p := range passes {
		if u.Err != nil || p.IsOptional && slices.Contains(u.Options.DisablePasses, p.Name) {
			continue
		}
		start, outer := time.Now(), u.running
		u.running = p.Name
		p.Run()
		u.running = outer
		if u.Options.PassTimes != nil && !u.IsTrial {
			u.Options.PassTimes(p.Name, time.Since(start))
		}
		if u.Options.AfterPass != nil && !u.IsTrial && u.Err == nil {
			u.Options.AfterPass(p.Name, u.Program.Module)
		}
		if os.Getenv(EnvVerify) != "" && u.F != nil {
			u.Verify(p.Name)
		}
	}
	return u.Err
}

// Verify checks the function, and blames a pass if it is ill-formed.
func (u *Unit) Verify(after string) {
	if u.Err != nil {
		return
	}
	if err := u.F.Verify(); err != nil {
		u.Err = fmt.Errorf("internal error after the pass %q: %w", after, err)
	}
}

// Refuse records an error about the instruction at pos, unless there is one.
func (u *Unit) Refuse(kind spirv.ErrorKind, pos uint32, format string, args ...any) {
	if u.Err == nil {
		u.Err = u.Program.Errorf(kind, pos, format, args...)
	}
}

// Applied tells the user what the running pass did at pos.
func (u *Unit) Applied(pos uint32, format string, args ...any) {
	u.remark(u.Options.PassRemarks, pos, format, args)
}

// Missed tells the user why the code at pos is slower than it might be.
func (u *Unit) Missed(pos uint32, format string, args ...any) {
	u.remark(u.Options.Remarks, pos, format, args)
}

func (u *Unit) remark(listen func(options.Remark), pos uint32, format string, args []any) {
	if listen != nil && !u.IsTrial {
		line := u.Program.LineAt(pos)
		listen(options.Remark{File: line.File, Line: int(line.Line), Offset: u.Program.Module.Origin(pos), Message: fmt.Sprintf(format, args...), Pass: u.running})
	}
}
