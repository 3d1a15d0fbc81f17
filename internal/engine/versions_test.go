package engine

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/cache"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

func TestWhatStaysTheSameIsFolded(t *testing.T) {
	var folded atomic.Int32
	p := program(t, `kernel void k(global float* out, uint n, uint changes, read_only image1d_t picture, sampler_t s) {
		float sum = changes + read_imagef(picture, s, 1.25f).x;
		for (uint i = 0; i < n; i++) sum = sum * 0.5f + get_local_size(0);
		out[get_global_id(0)] = sum;
	}`, Config{Options: options.Options{PassRemarks: func(r options.Remark) {
		if r.Pass == "specialise" || strings.Contains(r.Message, "R32_SFLOAT in place") {
			folded.Add(1)
		}
	}}})
	texels := []float32{8, 16}
	format := must(abi.FormatNamed("R32_SFLOAT"))(t)
	images := []abi.Image{must(abi.NewImage(format, abi.Shape{Width: 2}, cfunc.Bytes(slotOf(t, texels).Address, 8)))(t)}
	out, args, samplers := make([]float32, 2*maxVersions), []uint32{3, 0}, make([]abi.Sampler, 1)
	slots := []abi.Slot{slotOf(t, out), slotOf(t, args[:1]), slotOf(t, args[1:]), slotOf(t, images), slotOf(t, samplers)}
	versions, call := p.NewVersions(Entry{}), new(Call)
	dispatch := func(local uint32) {
		args[1]++
		launch := &Launch{Dimensions: 1, Groups: [3]uint32{1, 1, 1}, Local: [3]uint32{local}}
		equal(t, "the error", versions.Dispatch(t.Context(), call, func(c *Call) { copy(c.slots, slots) }, launch), nil)
		want := float32(args[1]) + texels[samplers[0].Unnormalized]
		for range args[0] {
			want = want*0.5 + float32(local)
		}
		equal(t, "the result", out[local-1], want)
	}
	dispatch(4)
	f := versions.sizes[[3]uint32{4, 1, 1}]
	dispatch(4) // shows what changes
	f.spent = time.Hour
	for call.Kernel == f.base {
		dispatch(4)
		time.Sleep(time.Millisecond)
	}
	if folded.Load() != 2 || call.Kernel.Local != [3]uint32{4, 1, 1} {
		t.Errorf("%d of an argument and a format were folded, for the size %v", folded.Load(), call.Kernel.Local)
	}
	args[0] = 5
	dispatch(4)
	args[0], samplers[0].Unnormalized = 3, 1
	dispatch(4)
	for local := range uint32(len(out)) {
		dispatch(local + 1)
	}
	if call.Kernel.Local != noSize || len(p.builds) != maxVersions+1 {
		t.Errorf("%d sizes were compiled, and the last launch ran %v", len(p.builds), call.Kernel.Local)
	}
}

// A program that ends sooner than a compile would must not lend it a core, run after run.
func TestAKernelFromTheCacheIsFoldedEarlyOnlyFromThere(t *testing.T) {
	t.Setenv(cache.EnvDir, t.TempDir())
	input := program(t, "kernel void k(global uint* out, uint n) { *out = n; }", Config{}).input
	out, n := make([]uint32, 1), []uint32{7}
	slots := []abi.Slot{slotOf(t, out), slotOf(t, n)}
	// foldsAfter is a run of the program, whose launches have taken a time.
	foldsAfter := func(spent time.Duration) bool {
		p := NewProgram(input, Config{})
		defer p.Close()
		versions, call := p.NewVersions(Entry{}), new(Call)
		dispatch := func() {
			launch := &Launch{Dimensions: 1, Groups: [3]uint32{1, 1, 1}, Local: [3]uint32{1}}
			equal(t, "the error", versions.Dispatch(t.Context(), call, func(c *Call) { copy(c.slots, slots) }, launch), nil)
			equal(t, "the result", out, n)
		}
		dispatch()
		f := versions.sizes[[3]uint32{1, 1, 1}]
		if f.base.compileTime == 0 {
			t.Error("the time of compiling is lost")
		}
		f.base.compileTime, f.spent = time.Hour, spent
		dispatch()
		for f.lastTried != 0 && call.Kernel == f.base {
			dispatch()
			time.Sleep(time.Millisecond)
		}
		return call.Kernel != f.base
	}
	folds := []bool{foldsAfter(leastSpent), foldsAfter(leastSpent), foldsAfter(time.Hour), foldsAfter(leastSpent)}
	equal(t, "which runs folded", folds, []bool{false, false, true, true})
}
