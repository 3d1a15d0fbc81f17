package compute_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/cache"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// scaled compiles scale, runs one workgroup over ones, and counts the values that changed.
func scaled(t testing.TB, opts compute.Options, local uint32) (changed uint32) {
	t.Helper()
	program := compute.NewProgram([]byte(scale), opts)
	defer program.Close()
	kernel, err := program.Compile(t.Context(), compute.Entry{Local: [3]uint32{local}})
	if err != nil {
		t.Fatal(err)
	}
	values := []float32{1, 1, 1, 1, 1, 1, 1, 1}
	call, err := kernel.Bind(compute.Arg(0, compute.Buffer(values)), compute.Arg(1, compute.Value(float32(2))))
	if err == nil {
		err = call.Dispatch(t.Context(), compute.Launch{Groups: []uint32{1}})
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range values {
		changed += uint32(v - 1)
	}
	return changed
}

func TestOnOldestLLVM(t *testing.T) { llvmtest.RerunOnOldest(t, ".") }

func TestCacheKeepsKernelsApartAndSurvivesDamage(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(cache.EnvDir, dir)
	for _, state := range []string{"cold", "warm", "damaged"} {
		for _, local := range []uint32{3, 5} {
			if got := scaled(t, compute.Options{}, local); got != local {
				t.Errorf("%s: a workgroup of %d changed %d values", state, local, got)
			}
		}
		entries, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*"))
		if len(entries) != 2 {
			t.Fatalf("%s: the cache has %v", state, entries)
		}
		if state == "warm" {
			if err := os.Truncate(entries[0], 100); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestCompileErrors(t *testing.T) {
	opts, entry := compute.Options{NoCache: true}, compute.Entry{Local: [3]uint32{1}}
	_, err := compute.NewProgram([]byte(scale[:300]), opts).Compile(t.Context(), entry)
	if fault, ok := errors.AsType[*spirv.Error](err); !ok || fault.Kind != spirv.Malformed {
		t.Errorf("half a module gave %v", err)
	}
	program := compute.NewProgram([]byte(scale), opts)
	if _, err := program.Compile(t.Context(), compute.Entry{}); !errors.Is(err, compute.ErrLaunch) {
		t.Errorf("no local size gave %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := program.Compile(cancelled, entry); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
	program.Close()
	if _, err := program.Compile(t.Context(), entry); !errors.Is(err, compute.ErrClosed) {
		t.Errorf("a closed program gave %v", err)
	}
}

// BenchmarkCompile takes a small kernel from bytes to its first result, with and without the cache.
func BenchmarkCompile(b *testing.B) {
	b.Setenv(cache.EnvDir, b.TempDir())
	for name, opts := range map[string]compute.Options{"cold": {NoCache: true}, "cached": {}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				scaled(b, opts, 8)
			}
		})
	}
}

// BenchmarkDispatchShader runs one workgroup of a real shader.
func BenchmarkDispatchShader(b *testing.B) {
	module, err := os.ReadFile("../examples/saxpy.spvasm")
	if err != nil {
		b.Fatal(err)
	}
	program := compute.NewProgram(module, compute.Options{NoCache: true})
	defer program.Close()
	kernel, err := program.Compile(b.Context(), compute.Entry{})
	if err != nil {
		b.Fatal(err)
	}
	values := compute.Buffer(make([]float32, 64))
	call, err := kernel.Bind(compute.Named("x", values), compute.Named("y", values), compute.Push(compute.Value(float32(2))))
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if err := call.Dispatch(b.Context(), compute.Launch{Groups: []uint32{1}}); err != nil {
			b.Fatal(err)
		}
	}
}
