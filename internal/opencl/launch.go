package opencl

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// launch is an NDRange with the arguments that it was enqueued with.
type launch struct {
	engine.Launch
	function  *function
	versions  *engine.Versions
	arguments []argument
	isReady   bool
}

// awaitCode keeps the time of compiling out of the command's profile, by which programs tune themselves.
func (l *launch) awaitCode() error {
	if l.isReady {
		return nil
	}
	return l.blame(l.versions.Prepare(context.Background(), &l.Launch))
}

var calls = sync.Pool{New: func() any { return new(engine.Call) }}

func (l *launch) run() error {
	call := calls.Get().(*engine.Call)
	defer calls.Put(call)
	err := l.function.executable.program.Dispatch(context.Background(), l.versions, call, l.bind, &l.Launch)
	runtime.KeepAlive(l.arguments)
	return l.blame(err)
}

func (l *launch) bind(call *engine.Call) {
	for i := range l.arguments {
		call.Set(i, l.arguments[i].slot)
	}
}

func (l *launch) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("kernel %s: %w", l.function.Name, err)
}

func (k *Kernel) checkLaunch(q *Queue, arguments []argument) error {
	switch {
	case k.program.context != q.context:
		return cl.INVALID_CONTEXT
	case slices.ContainsFunc(arguments, func(a argument) bool { return !a.isSet }):
		return cl.INVALID_KERNEL_ARGS
	}
	return nil
}

func EnqueueTask(q *Queue, k *Kernel, o Order) error {
	return k.enqueue(q, cl.COMMAND_TASK, nil, []uint64{1}, []uint64{1}, o)
}

// EnqueueNDRangeKernel takes no sizes for an empty grid.
func EnqueueNDRangeKernel(q *Queue, k *Kernel, dimensions uint32, offset, global, local *uint64, o Order) error {
	global = cmp.Or(global, &new(Triple)[0])
	if err := checkRange(dimensions, global); err != nil {
		return err
	}
	return k.enqueue(q, cl.COMMAND_NDRANGE_KERNEL, arrayAt(offset, dimensions), arrayAt(global, dimensions), arrayAt(local, dimensions), o)
}

func (k *Kernel) enqueue(q *Queue, kind uint32, offset, global, local []uint64, o Order) (err error) {
	l := &launch{function: k.function, arguments: k.lendArguments()}
	if err := k.checkLaunch(q, l.arguments); err != nil {
		return err
	}
	if slices.Contains(global, 0) {
		return q.enqueue(kind, false, o, nil)
	}
	l.Launch, err = k.plan(offset, global, local)
	if err != nil {
		return err
	}
	if bytes := k.localBytes(l.arguments); bytes > maxLocalBytes {
		return q.context.report(l.blame(fmt.Errorf("it needs %d bytes of local memory, and the device has %d", bytes, maxLocalBytes)))
	}
	entry := engine.Entry{Name: k.Name, GlobalOffset: l.Offset != Triple{}, Regions: l.Invocations != Triple{}, Views: true}
	var uses []*Memory
	for i, a := range l.arguments {
		entry.LargeBuffers = entry.LargeBuffers || a.isUnbounded
		if a.memory == nil {
			continue
		}
		if !tryHold(a.memory) {
			return q.context.report(l.blame(fmt.Errorf("argument %d has been released (%w)", i, cl.INVALID_KERNEL_ARGS)))
		}
		defer drop(a.memory)
		uses = append(uses, a.memory)
	}
	l.versions = k.versionsFor(entry)
	l.isReady = l.versions.IsReady(&l.Launch)
	if !l.isReady {
		if err := l.versions.Begin(&l.Launch); err != nil {
			return q.context.report(l.blame(err))
		}
	}
	c, err := q.newCommand(kind, o, uses)
	if err != nil {
		return err
	}
	c.launch, c.code = l, hold(k.executable)
	q.add(c)
	if !l.isReady { // what came before need not wait for the compiler
		q.runner.Flush()
	}
	return nil
}

func EnqueueNativeKernel(q *Queue, function cfunc.Func, block uintptr, size uint64, list List[Handle], places *uintptr, o Order) error {
	if function == 0 || (block == 0) != (size == 0) || !list.isConsistent() || (list.Count == 0) != (places == nil) {
		return cl.INVALID_VALUE
	}
	buffers, err := findAll[*Memory](list.items())
	if err != nil {
		return err
	}
	own := hostmem.Aligned(int(size), baseAlign)
	copy(own, cfunc.Bytes(block, uintptr(size)))
	for i, place := range arrayAt(places, list.Count) {
		switch offset := uint64(place - block); {
		case buffers[i].image != nil:
			return cl.INVALID_MEM_OBJECT
		case !fits(offset, 8, size):
			return cl.INVALID_VALUE
		default:
			binary.NativeEndian.PutUint64(own[offset:], uint64(buffers[i].address()))
		}
	}
	return q.enqueue(cl.COMMAND_NATIVE_KERNEL, false, o, func() error {
		call := Callback{Function: function}
		if size > 0 {
			call.Data = hostmem.Address(own)
		}
		call.call()
		runtime.KeepAlive(own)
		return nil
	}, buffers...)
}
