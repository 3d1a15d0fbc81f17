package opencl

import (
	"errors"
	"runtime"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// fixture calls the driver as C would, with addresses of memory that lasts and does not move.
type fixture struct {
	*testing.T
	context *Context
	queue   *Queue
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFixture(t *testing.T, queueFlags uint64) fixture {
	c := must(CreateContextFromType(nil, cl.DEVICE_TYPE_CPU, Callback{}))
	return fixture{t, c, must(CreateCommandQueue(c, theDevice(), queueFlags))}
}

func (f fixture) is(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Fatalf("the error is %v, want %v", err, want)
	}
}

func (f fixture) ok(err error) {
	f.Helper()
	f.is(err, nil)
}

func (f fixture) equal(got, want any) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Fatalf("(-want +got):\n%s", diff)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// at returns the address of some values, which are kept until the test ends.
func at[T any](f fixture, values ...T) uintptr {
	f.Cleanup(func() { runtime.KeepAlive(values) })
	return addressOf(&values[0])
}

func (f fixture) text(s string) Text { return Text(at(f, append([]byte(s), 0)...)) }

func listOf[T any](items ...T) List[T] { return List[T]{uint32(len(items)), &items[0]} }

func (f fixture) program(source string) *Program {
	return must(CreateProgramWithSource(f.context, listOf(f.text(source)), nil))
}

func (f fixture) build(p *Program, options string) error {
	return BuildProgram(p, List[Handle]{}, f.text(options), Callback{})
}

// kernel builds a program whose kernel is called k.
func (f fixture) kernel(source, options string, arguments ...any) *Kernel {
	f.Helper()
	p := f.program(source)
	if f.build(p, options) != nil {
		f.Fatal(p.log)
	}
	return f.kernelOf(p, arguments...)
}

func (f fixture) kernelOf(p *Program, arguments ...any) *Kernel {
	f.Helper()
	k := must(CreateKernel(p, f.text("k")))
	for i, argument := range arguments {
		f.ok(f.set(k, i, argument))
	}
	return k
}

func (f fixture) set(k *Kernel, index int, argument any) error {
	data := encodeInfo(argument)
	return SetKernelArg(k, uint32(index), uint64(len(data)), at(f, data...))
}

func (f fixture) launch(k *Kernel, global, local []uint64, o Order) error {
	return EnqueueNDRangeKernel(f.queue, k, uint32(len(global)), nil, &global[0], unsafe.SliceData(local), o)
}

func (f fixture) buffer(values ...int32) *Memory {
	return must(CreateBuffer(f.context, cl.MEM_COPY_HOST_PTR, uint64(4*len(values)), at(f, values...)))
}

func (f fixture) read(m *Memory) []int32 {
	f.Helper()
	values := make([]int32, m.size()/4)
	f.ok(EnqueueReadBuffer(f.queue, m, true, 0, m.size(), at(f, values...), Order{}))
	return values
}
