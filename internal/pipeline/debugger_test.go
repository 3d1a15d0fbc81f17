package pipeline_test

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
)

const stepsResult = "2 3 10 1\n"

func compileSteps(t *testing.T, opts pipeline.Options) *ir.Module {
	t.Helper()
	t.Setenv(pass.EnvVerify, "1")
	opts.Target, opts.SymbolPrefix = options.CPU, "steps_"
	result, err := pipeline.Compile(context.Background(), irtest.Module(t, "testdata/steps.comp", opts.Debug), opts)
	if err != nil {
		t.Fatal(err)
	}
	return result.Module
}

func linkSteps(t *testing.T, ir []byte) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "steps")
	irtest.Run(t, ir, "clang-22", "-Wno-override-module", "testdata/steps.c", "-x", "ir", "-", "-o", program)
	return program
}

func TestCPUCodeRunsThroughMLIR(t *testing.T) {
	for _, opts := range []pipeline.Options{{}, {Lanes: 4, Barrier: options.Yield, Debug: true}} {
		program := linkSteps(t, irtest.FromMLIR(t, compileSteps(t, opts).AppendMLIR(nil)))
		if got := irtest.Run(t, nil, program); string(got) != stepsResult {
			t.Errorf("%+v gives %s", opts, got)
		}
	}
}

func TestGDBStopsOnALineAndPrintsLocals(t *testing.T) {
	program := linkSteps(t, compileSteps(t, pipeline.Options{Lanes: 1, Debug: true, Optimization: options.O0}).AppendLL(nil, 0))
	args := []string{"-nx", "-batch", "-iex", "set debuginfod enabled off", program}
	for _, command := range []string{
		"break steps.comp:8", "break steps.comp:18", "run", "backtrace", "print y",
		"continue", "print doubled", "print probe", "print i", "print next", "continue",
	} {
		args = append(args, "-ex", command)
	}
	session := irtest.Run(t, nil, "gdb", args...)
	rest := session
	for _, want := range []string{
		`8\s+return y;`, `#0 +twice \(x=4\) at .*steps.comp:8`, `#1 .*main \(\) at .*steps.comp:17`, `\$1 = 8\n`,
		`18\s+next = doubled`, `\$2 = 8\n`, `\$3 = \{at = \{x = 1, y = 2, z = 2\}, on = true\}`, `\$4 = 2\n`, `\$5 = 4\n`, `exited normally`,
	} {
		at := regexp.MustCompile(want).FindIndex(rest)
		if at == nil {
			t.Fatalf("no %s in its place in\n%s", want, session)
		}
		rest = rest[at[1]:]
	}
	if !bytes.Contains(session, []byte(stepsResult)) {
		t.Errorf("wrong values in\n%s", session)
	}
}
