package compute

import (
	"context"
	"errors"
	"math"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
)

// These tests hold the caller's side of the ABI, with kernels written in LLVM IR.

// kernelOf wraps the code for one workgroup, numbered %group, in the ABI's loop.
// %a0 and %n0 are the two words of the first slot, and so on.
func kernelOf(t testing.TB, p *Program, description abi.Kernel, body string) *Kernel {
	t.Helper()
	var slots strings.Builder
	for i := range description.Params {
		slots.WriteString(strings.ReplaceAll(`
  %pa# = getelementptr {ptr, i64}, ptr %slots, i64 #, i32 0
  %pn# = getelementptr {ptr, i64}, ptr %slots, i64 #, i32 1
  %a# = load ptr, ptr %pa#
  %n# = load i64, ptr %pn#`, "#", string(rune('0'+i))))
	}
	ir := `%Dispatch = type {i32, i32, [3 x i32], [3 x i32], [3 x i64], ptr, ptr, ptr, ptr, ptr}
@format = private constant [5 x i8] c"%ld \00"
define void @init(ptr %instance) {
  store i32 100, ptr %instance
  ret void
}
define void @k(ptr %slots, ptr %dispatch, ptr %arena, i64 %first, i64 %count) {
entry:` + slots.String() + `
  %d = load %Dispatch, ptr %dispatch
  %end = add i64 %first, %count
  br label %loop
loop:
  %group = phi i64 [%first, %entry], [%next, %loop]
` + body + `
  %next = add i64 %group, 1
  %stop = extractvalue %Dispatch %d, 9
  %reasons = load volatile i32, ptr %stop
  %goes = icmp eq i32 %reasons, 0
  %left = icmp ult i64 %next, %end
  %more = and i1 %left, %goes
  br i1 %more, label %loop, label %done
done:
  ret void
}`
	library := llvmtest.Library(t)
	object, err := library.Compile(t.Context(), llvm.Job{IR: []byte(ir), Target: &llvm.Target{}})
	if err != nil {
		t.Fatal(err)
	}
	description.Symbol, description.Local, description.Lanes = "k", [3]uint32{1, 1, 1}, 1
	k, err := p.engine.Load(engine.Entry{}, &engine.Compiled{Kernel: description, Object: object})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return &Kernel{p, k}
}

// adder adds a value to the element of its workgroup, by way of local memory.
func adder(t testing.TB) *Kernel {
	return kernelOf(t, NewProgram(nil, Options{}), abi.Kernel{WorkgroupBytes: 128, Params: []abi.Param{
		{Kind: abi.Buffer, Name: "values", Arg: 0, Bytes: 4},
		{Kind: abi.Value, Name: "step", Arg: 1, Bytes: 4, Scalar: "i32", Components: 1},
		{Kind: abi.Local, Name: "scratch", Arg: 2},
	}}, `
  %offset = ptrtoint ptr %a2 to i64
  %scratch = getelementptr i8, ptr %arena, i64 %offset
  %p = getelementptr i32, ptr %a0, i64 %group
  %old = load i32, ptr %p
  store volatile i32 %old, ptr %scratch
  store volatile i32 -1, ptr %arena
  %kept = load volatile i32, ptr %scratch
  %step = load i32, ptr %a1
  %new = add i32 %kept, %step
  store i32 %new, ptr %p`)
}

func mustBind(t testing.TB, k *Kernel, bindings ...Binding) *Call {
	t.Helper()
	call, err := k.Bind(bindings...)
	if err != nil {
		t.Fatal(err)
	}
	return call
}

func mustRun(t testing.TB, call *Call, threads int, groups ...uint32) {
	t.Helper()
	if err := call.Dispatch(context.Background(), Launch{Groups: groups, Threads: threads}); err != nil {
		t.Error(err)
	}
}

func TestConcurrentDispatchesCoverEveryGroup(t *testing.T) {
	k := adder(t)
	var wg sync.WaitGroup
	for threads := range 5 {
		values := make([]int32, 50*20*3+1)
		call := mustBind(t, k, Named("values", Buffer(values)), Arg(1, Value(int32(threads+1))), Arg(2, Local(4)))
		wg.Go(func() {
			for range 20 {
				mustRun(t, call, threads, 50, 20, 3)
				runtime.GC()
			}
			mustRun(t, call, threads, 50, 0)
			for i, v := range values {
				if want := int32(20 * (threads + 1) * min(1, len(values)-1-i)); v != want {
					t.Errorf("%d threads: [%d] is %d, want %d", threads, i, v, want)
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestBindingErrors(t *testing.T) {
	k := adder(t)
	values, step, scratch := Arg(0, Buffer([]int32{0})), Arg(1, Value(uint32(1))), Arg(2, Local(4))
	for want, bindings := range map[string][]Binding{
		"argument 1 (step): nothing is bound":     {values, scratch},
		`did you mean "values"?`:                  {Named("valeus", Buffer([]int32{0})), step, scratch},
		"argument 3: the kernel has 3 arguments":  {values, step, scratch, Arg(3, Local(1))},
		"argument 1 (step): it is bound twice":    {values, step, scratch, Named("step", Value(int32(1)))},
		"it takes i32, not float32":               {values, Arg(1, Value(float32(1))), scratch},
		"it takes i32, not 8 bytes":               {values, Arg(1, Value([2]int32{})), scratch},
		"int has no fixed size":                   {values, Arg(1, Value(1)), scratch},
		"string is not plain data":                {Arg(0, Buffer([]struct{ S string }{{}})), step, scratch},
		"it takes a buffer, not a value":          {Arg(0, Value(int32(1))), step, scratch},
		"it takes at least 4 bytes, not 3":        {Arg(0, Buffer(make([]byte, 3))), step, scratch},
		"it takes local memory, not a sampler":    {values, step, Arg(2, Sampler{}.Resource())},
		"local memory can have 0 to":              {values, step, Arg(2, Local(-1))},
		`the texel format "RGB" is not supported`: {Arg(0, Image{Format: "RGB"}.Resource()), step, scratch},
	} {
		_, err := k.Bind(bindings...)
		if _, typed := errors.AsType[*BindingError](err); !typed || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDescriptorArrayAndAddress(t *testing.T) {
	k := kernelOf(t, NewProgram(nil, Options{}), abi.Kernel{Shader: true, Params: []abi.Param{
		{Kind: abi.Buffer, Arg: -1, Set: 1, Binding: 2, IsArray: true},
		{Kind: abi.PushConstants, Arg: -1, Bytes: 8},
	}}, `
  %size = getelementptr {ptr, i64}, ptr %a0, i64 %group, i32 1
  %bytes = load i64, ptr %size
  %out = load ptr, ptr %a1
  %p = getelementptr i64, ptr %out, i64 %group
  %sum = add i64 %bytes, %n0
  store i64 %sum, ptr %p`)
	sizes := make([]uint64, 2)
	array := Array(Buffer(make([]byte, 10)), Buffer(make([]float32, 10)))
	mustRun(t, mustBind(t, k, At(1, 2, array), At(7, 7, array), Push(Value(Buffer(sizes).Address())), Indirect(Buffer(sizes))), 0, 2)
	if want := []uint64{12, 42}; !cmp.Equal(sizes, want) {
		t.Errorf("got %v, want %v", sizes, want)
	}
}

func TestKernelsShareVariablesAndPrint(t *testing.T) {
	var output strings.Builder
	p := NewProgram(nil, Options{Output: &output})
	for range 2 {
		mustRun(t, mustBind(t, kernelOf(t, p, abi.Kernel{InstanceBytes: 4, InitSymbol: "init", Prints: true}, `
  %instance = extractvalue %Dispatch %d, 5
  %print = extractvalue %Dispatch %d, 6
  %context = extractvalue %Dispatch %d, 7
  %old = atomicrmw add ptr %instance, i32 1 monotonic
  %wide = zext i32 %old to i64
  call i32 (ptr, ptr, ...) %print(ptr %context, ptr @format, i64 %wide)`)), 1, 2)
	}
	if want := "100 101 102 103 "; output.String() != want {
		t.Errorf("printed %q, want %q", output.String(), want)
	}
}

func TestDispatchErrors(t *testing.T) {
	p := NewProgram(nil, Options{})
	call := mustBind(t, kernelOf(t, p, abi.Kernel{}, ""))
	const most = math.MaxUint32
	for _, l := range []Launch{
		{}, {Groups: make([]uint32, 4)}, {Groups: []uint32{most, most, most}},
		{Groups: []uint32{1}, Threads: -1}, {Groups: []uint32{1}, Offset: [3]uint64{1}},
	} {
		if err := call.Dispatch(t.Context(), l); !errors.Is(err, ErrLaunch) {
			t.Errorf("%+v: got %v", l, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if err := call.Dispatch(ctx, Launch{Groups: []uint32{most, most}}); !errors.Is(err, context.Canceled) {
		t.Errorf("an endless dispatch gave %v", err)
	}
	p.Close()
	if err := call.Dispatch(t.Context(), Launch{Groups: []uint32{1}}); !errors.Is(err, ErrClosed) {
		t.Errorf("after Close: got %v", err)
	}
}

func BenchmarkDispatch(b *testing.B) {
	call := mustBind(b, adder(b), Arg(0, Buffer(make([]int32, 4096))), Arg(1, Value(int32(1))), Arg(2, Local(4)))
	for name, groups := range map[string]uint32{"one group": 1, "4096 groups": 4096} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := call.Dispatch(context.Background(), Launch{Groups: []uint32{groups}}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
