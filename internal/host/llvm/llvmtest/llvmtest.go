// Package llvmtest compiles LLVM IR for tests and calls it.
//
//	f := llvmtest.Compile(t, ir, "default<O2>").Func("scale")
//	f.Call(uintptr(unsafe.Pointer(&values[0])), uintptr(len(values)))
//
// Arguments and results are integers and pointers; floats go through memory.
package llvmtest

import (
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
)

// Library returns the default libLLVM. The test fails if there is none.
func Library(t testing.TB) *llvm.Library {
	t.Helper()
	l, err := llvm.Load()
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// Verify fails the test unless LLVM parses and verifies ir.
func Verify(t testing.TB, ir []byte) {
	t.Helper()
	m, err := Library(t).Parse(ir)
	if err != nil {
		t.Fatal(err)
	}
	m.Close()
}

// Code is compiled IR that stays loaded until the test ends.
type Code struct {
	t    testing.TB
	code *llvm.Code
}

// Compile runs passes, which may be empty, and compiles ir for this machine.
func Compile(t testing.TB, ir []byte, passes string) Code {
	t.Helper()
	return CompileFor(t, llvm.Target{OptLevel: 2}, ir, passes)
}

// CompileFor is Compile with a chosen CPU.
func CompileFor(t testing.TB, target llvm.Target, ir []byte, passes string) Code {
	t.Helper()
	l := Library(t)
	object, err := l.Compile(t.Context(), llvm.Job{IR: ir, Passes: passes, Target: &target})
	if err != nil {
		t.Fatal(err)
	}
	code, err := l.LoadObject(object)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(code.Close)
	return Code{t, code}
}

// Func returns an exported function.
func (c Code) Func(name string) cfunc.Func {
	c.t.Helper()
	f, err := c.code.Lookup(name)
	if err != nil {
		c.t.Fatal(err)
	}
	return f
}

// RerunOnOldest runs the tests that match pattern again on the oldest supported
// libLLVM. That takes a child process, in which it does nothing.
func RerunOnOldest(t *testing.T, pattern string) {
	t.Helper()
	oldest := strconv.Itoa(llvm.MinVersion)
	if os.Getenv(llvm.EnvLibrary) == oldest {
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+pattern)
	child.Env = append(os.Environ(), llvm.EnvLibrary+"="+oldest)
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("on LLVM %s: %v\n%s", oldest, err, output)
	}
}
