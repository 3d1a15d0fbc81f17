package native_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/native"
	"github.com/spirv2ll/spirv2ll/spirv"
)

const kernels = `
global int calls = 10;
kernel void reverse(global int *values, local int *scratch) {
  size_t i = get_local_id(0), n = get_local_size(0);
  scratch[i] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = scratch[n - 1 - i];
}
kernel void count(int by) { printf("%d\n", calls += by); }`

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestABundleRunsOnEachProcessorOfThisMachine(t *testing.T) {
	out := must(toolchain.OpenCL(t.Context(), toolchain.Source{Text: []byte(kernels)}, toolchain.ViaEither, []string{"-cl-std=CL2.0"}))(t)
	m, ran := must(spirv.Parse(out.SPIRV))(t), 0
	for _, processor := range []string{"x86-64-v4", "x86-64-v3", "x86-64", "aarch64"} {
		var printed bytes.Buffer
		program, err := compute.OpenBundle(must(native.Bundle(t.Context(), m, spirv2ll.Options{}, processor))(t), &printed)
		if err != nil && strings.Contains(err.Error(), "is none of those") {
			continue
		}
		program, ran = must(program, err)(t), ran+1
		values := []int32{0, 1, 2, 3, 4, 5, 6, 7}
		reverse := must(program.Compile(t.Context(), compute.Entry{Name: "reverse", Local: [3]uint32{3}, GlobalOffset: true}))(t)
		err = must(reverse.Bind(compute.Arg(0, compute.Buffer(values)), compute.Arg(1, compute.Local(12))))(t).
			Dispatch(t.Context(), compute.Launch{Groups: []uint32{2}, Offset: [3]uint64{1}})
		count := must(program.Compile(t.Context(), compute.Entry{Name: "count", Local: [3]uint32{1}}))(t)
		for range 2 {
			err = errors.Join(err, must(count.Bind(compute.Named("by", compute.Value(int32(4)))))(t).Dispatch(t.Context(), compute.Launch{Groups: []uint32{1}}))
		}
		if err != nil || !slices.Equal(values, []int32{0, 3, 2, 1, 6, 5, 4, 7}) || printed.String() != "14\n18\n" {
			t.Errorf("%s: %v, %v, %q", processor, err, values, &printed)
		}
		if _, err := program.Compile(t.Context(), compute.Entry{}); !errors.Is(err, compute.ErrLaunch) {
			t.Errorf("with no name: %v", err)
		}
	}
	if ran == 0 {
		t.Error("no bundle ran")
	}
}
