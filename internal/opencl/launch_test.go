package opencl

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/cache"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

func TestEveryInvocationRunsOnceWhateverTheSize(t *testing.T) {
	f := newFixture(t, 0)
	const blind = `kernel void k(global int *out) {
		out[get_global_id(1) * get_global_size(0) + get_global_id(0)] += 1;
	}`
	const seeing = `kernel void k(global int *out) {
		out[get_global_id(1) * get_global_size(0) + get_global_id(0)] += get_num_groups(0) * get_local_size(0) == get_global_size(0);
	}`
	for _, source := range []string{blind, seeing} {
		k := f.kernel(source, "")
		f.equal(k.seesWorkgroup(), source == seeing)
		for _, global := range [][]uint64{{1}, {10007}, {8192}, {3, 100}, {100, 3}} {
			n := int(volume(tripleOf(global, 1)))
			out := f.buffer(make([]int32, n+1)...)
			f.ok(f.set(k, 0, out))
			f.ok(f.launch(k, global, nil, Order{}))
			f.equal(f.read(out), append(slices.Repeat([]int32{1}, n), 0))
		}
		f.equal(k.chooseSize(Triple{10007, 1, 1})[0] > 1, source == blind)
	}
}

func TestOnlyNewLanguagesHaveUnevenWorkgroups(t *testing.T) {
	f := newFixture(t, 0)
	const source = `kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }`
	out := f.buffer(0, 0, 0, 0, 0)
	for _, options := range []string{"", "-cl-std=CL3.0 -cl-uniform-work-group-size"} {
		f.is(f.launch(f.kernel(source, options, out), []uint64{5}, []uint64{3}, Order{}), cl.INVALID_WORK_GROUP_SIZE)
	}
	f.ok(f.launch(f.kernel(source, "-cl-std=CL3.0", out), []uint64{5}, []uint64{3}, Order{}))
	f.equal(f.read(out), []int32{3, 3, 3, 2, 2})
}

func TestACommandKeepsWhatItWasEnqueuedWith(t *testing.T) {
	f := newFixture(t, 0)
	in, out := f.buffer(100), f.buffer(0, 0)
	k := f.kernel(`kernel void k(global int *in, global int *out, int i) { out[i] = *in + i; }`, "", in, out)
	f.is(EnqueueTask(f.queue, k, Order{}), cl.INVALID_KERNEL_ARGS)
	f.is(f.set(k, 2, int64(0)), cl.INVALID_ARG_SIZE)
	f.is(f.set(k, 0, f.queue), cl.INVALID_MEM_OBJECT)
	gate := must(CreateUserEvent(f.context))
	for i := range 2 {
		f.ok(f.set(k, 2, i))
		f.ok(EnqueueTask(f.queue, k, Order{After: []*Event{gate}}))
	}
	f.ok(errors.Join(ReleaseMemObject(in), ReleaseProgram(k.program), ReleaseKernel(k), SetUserEventStatus(gate, cl.COMPLETE)))
	f.equal(f.read(out), []int32{100, 101})
	f.is(errorOf(find[*Memory](in.handle)), cl.INVALID_MEM_OBJECT)
	f.equal(k.executable.holds.Load(), int32(0))
}

func TestATrapFailsItsCommandAndNoOther(t *testing.T) {
	f := newFixture(t, 0)
	k := f.kernel(`kernel void k() { __builtin_trap(); }`, "")
	var event Handle
	f.ok(EnqueueTask(f.queue, k, Order{Event: &event}))
	f.is(Finish(f.queue), cl.OUT_OF_RESOURCES)
	f.is(WaitForEvents(listOf(event)), cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
	f.equal(f.read(f.buffer(7)), []int32{7})
}

func TestSharedPointersMayLeadBackwards(t *testing.T) {
	f := newFixture(t, 0)
	address := SVMAlloc(f.context, cl.MEM_SVM_FINE_GRAIN_BUFFER, 64*4, 0)
	k := f.kernel(`kernel void k(global int *end) { end[-1 - (int)get_global_id(0)] = get_global_id(0); }`, "")
	f.ok(SetKernelArgSVMPointer(k, 0, address+64*4))
	f.ok(f.launch(k, []uint64{64}, nil, Order{}))
	f.ok(Finish(f.queue))
	f.equal(arrayAt(pointerTo[int32](address), 2), []int32{63, 62})
	SVMFree(f.context, address)
}

func TestAnImageOverTheHostsRows(t *testing.T) {
	f := newFixture(t, 0)
	rows := []uint8{1, 2, 99, 99, 3, 4, 99, 99}
	picture := must(CreateImage2D(f.context, cl.MEM_USE_HOST_PTR, &Format{cl.R, cl.UNORM_INT8}, 2, 2, 4, at(f, rows...)))
	f.ok(EnqueueFillImage(f.queue, picture, &(&[4]uint32{math.Float32bits(2)})[0], &Triple{1, 0, 0}, &Triple{1, 1, 1}, Order{}))
	out := f.buffer(0, 0, 0)
	k := f.kernel(`kernel void k(read_only image2d_t picture, sampler_t s, global int *out) {
		int i = get_global_id(0);
		out[i] = round(255 * read_imagef(picture, s, (int2)(1, i)).x);
	}`, "", picture, must(CreateSampler(f.context, false, cl.ADDRESS_CLAMP, cl.FILTER_NEAREST)), out)
	f.ok(f.launch(k, []uint64{3}, nil, Order{}))
	f.equal(f.read(out), []int32{255, 4, 0})
	f.equal(rows, []uint8{1, 255, 99, 99, 3, 4, 99, 99})
}

func TestCoordinatesRepeatBeforeTheyAreScaled(t *testing.T) {
	f := newFixture(t, 0)
	row := make([]int32, 167)
	for i := range row {
		row[i] = int32(i)
	}
	picture := must(CreateImage2D(f.context, cl.MEM_COPY_HOST_PTR, &Format{cl.R, cl.SIGNED_INT32}, 167, 1, 0, at(f, row...)))
	k := f.kernel(`kernel void k(read_only image2d_t picture, sampler_t s, float x, global int *out) { *out = read_imagei(picture, s, (float2)(x, 0)).x; }`, "")
	for _, c := range []struct {
		mode uint32
		x    float32
		want int32
	}{{cl.ADDRESS_REPEAT, 0x1.01886ep0, 0}, {cl.ADDRESS_MIRRORED_REPEAT, -0x1.2652c8p-6, 3}} {
		out := f.buffer(-1)
		f.ok(EnqueueTask(f.queue, f.kernelOf(k.program, picture, must(CreateSampler(f.context, true, c.mode, cl.FILTER_NEAREST)), c.x, out), Order{}))
		f.equal(f.read(out), []int32{c.want})
	}
}

func TestLaunchesKeepTheirOrderWhileTheirCodeIsCompiled(t *testing.T) {
	t.Setenv(cache.EnvDir, "off")
	f := newFixture(t, 0)
	out := f.buffer(0)
	var kernels []*Kernel
	for digit := 1; digit <= 6; digit++ {
		kernels = append(kernels, f.kernel(fmt.Sprintf("kernel void k(global int *out) { *out = *out * 10 + %d; }", digit), "", out))
	}
	for _, k := range kernels {
		p := k.program
		f.ok(f.launch(k, []uint64{1}, nil, Order{}))
		f.ok(ReleaseKernel(k))
		f.ok(ReleaseProgram(p))
	}
	f.equal(f.read(out), []int32{123456})
}

func TestARefusalIsTheErrorOfItsEnqueue(t *testing.T) {
	f := newFixture(t, 0)
	k := f.kernel("kernel void k(global int *out) { int large[1 << 28]; large[out[0]] = 1; out[0] = large[out[1]]; }", "", f.buffer(0, 0))
	for range 2 {
		f.is(f.launch(k, []uint64{64}, []uint64{64}, Order{}), cl.OUT_OF_RESOURCES)
	}
	f.ok(Finish(f.queue))
}
