package engine

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

const twoKernels = `kernel void a(global uint* out) { out[0] = 1; } kernel void b(global uint* out) { out[0] = 2; }`

func TestKernelsCompileSideBySideAndAreFreedAlone(t *testing.T) {
	// Neither translation goes on until both have begun.
	var begun sync.WaitGroup
	var translations atomic.Int32
	begun.Add(2)
	p := program(t, twoKernels, Config{Translator: func(ctx context.Context, m *spirv.Module, o options.Options, v abi.Variant) (*pipeline.Result, error) {
		if translations.Add(1) <= 2 {
			begun.Done()
			begun.Wait()
		}
		return pipeline.CompileVariant(ctx, m, o, v)
	}})
	out, one := make([]uint32, 1), [3]uint32{1}
	p.Prepare(t.Context(), Entry{Name: "b", Local: one})
	a, b := callOf(t, p, Entry{Name: "a", Local: one}, slotOf(t, out)), callOf(t, p, Entry{Name: "b", Local: one}, slotOf(t, out))
	a.Kernel.Free()
	if err := a.Dispatch(t.Context(), groups(1)); !errors.Is(err, ErrClosed) {
		t.Errorf("a kernel that was freed gives %v", err)
	}
	run(t, b, groups(1))
	equal(t, "the other kernel's result", out[0], 2)
	run(t, callOf(t, p, Entry{Name: "a", Local: one}, slotOf(t, out)), groups(1))
	equal(t, "the result, and the translations", []uint32{out[0], uint32(translations.Load())}, []uint32{1, 3})
	equal(t, "a parameter's name", must(p.Vet(t.Context(), Entry{Name: "b"}))(t).Params[0].Name, "out")
}

func TestACompileThatWaitsHonoursItsContext(t *testing.T) {
	begun, release := make(chan bool), make(chan bool)
	p := program(t, twoKernels, Config{Translator: func(ctx context.Context, m *spirv.Module, o options.Options, v abi.Variant) (*pipeline.Result, error) {
		close(begun)
		<-release
		return pipeline.CompileVariant(ctx, m, o, v)
	}})
	p.Prepare(t.Context(), Entry{Name: "a"})
	<-begun
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := p.Kernel(ctx, Entry{Name: "a"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	close(release)
	equal(t, "the entry point", must(p.Kernel(t.Context(), Entry{Name: "a"}))(t).Entry, "a")
}

// The workgroups before the one that is cancelled in are so quick that a thread claims many at a time.
func TestCancellingStopsAtTheNextWorkgroup(t *testing.T) {
	p := program(t, `kernel void k(global atomic_uint* words) {
		if (get_group_id(0) < 100000) return;
		atomic_fetch_add(words, 1);
		while (atomic_load(words + 1) == 0) {}
	}`, Config{})
	words := make([]atomic.Uint32, 2)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for words[0].Load() == 0 {
			runtime.Gosched()
		}
		cancel()
	}()
	err := callOf(t, p, Entry{Local: [3]uint32{1}}, slotOf(t, words)).Dispatch(ctx, &Launch{Dimensions: 1, Groups: [3]uint32{1 << 30, 1, 1}, Threads: 2})
	if !errors.Is(err, context.Canceled) || words[0].Load() > 2 {
		t.Errorf("got %v, after %d workgroups that wait for ever", err, words[0].Load())
	}
}

func TestATrapFailsTheDispatch(t *testing.T) {
	const hip = `extern "C" __attribute__((global)) void k(unsigned* out) {
		unsigned i = __builtin_amdgcn_workitem_id_x();
		if (out[i] == 7) __builtin_trap();
		out[i] = i;
	}`
	module := irtest.Run(t, []byte(hip), "clang-22", "-x", "hip", "--offload-arch=amdgcnspirv", "--offload-device-only", "--no-gpu-bundle-output",
		"-nogpuinc", "-nogpulib", "-O2", "-use-spirv-backend", "-c", "-", "-o", "-")
	for _, lanes := range []int{1, 8} {
		p := NewProgram(module, Config{Options: options.Options{Lanes: lanes}, NoCache: true})
		defer p.Close()
		out := []uint32{0, 0, 7, 0}
		call := callOf(t, p, Entry{Local: [3]uint32{4}}, slotOf(t, out))
		if err := call.Dispatch(t.Context(), groups(100)); !errors.Is(err, ErrTrap) {
			t.Errorf("got %v", err)
		}
		out[2] = 0
		run(t, call, groups(1))
		equal(t, "the next dispatch", out, []uint32{0, 1, 2, 3})
	}
}
