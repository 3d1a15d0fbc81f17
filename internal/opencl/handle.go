package opencl

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spirv2ll/spirv2ll/internal/handle"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Handle is an object as C sees it. Its word points to the table of entry points.
type Handle = handle.Handle

// Object is what a handle names.
type Object interface {
	counts() *object
	// invalid is the error for a handle that should name one of this type. It takes a nil receiver.
	invalid() cl.Status
	// destroy is called when nothing holds the object any more.
	destroy()
}

// object lasts while the program has a reference to it, or another object or a command needs it.
type object struct {
	handle     Handle
	references atomic.Int32 // the program's
	holds      atomic.Int32 // the references, and our own

	destructorsMu sync.Mutex
	destructors   []Callback
}

func (o *object) counts() *object { return o }

var dispatchTable uintptr

// SetDispatchTable says what the loader is to find behind each handle. It comes before any call.
func SetDispatchTable(table uintptr) { dispatchTable = table }

// publish gives an object its handle, and the program one reference.
func publish[T Object](o T) (T, error) {
	counts := o.counts()
	counts.references.Add(1)
	counts.holds.Add(1)
	counts.handle = handle.New(o, dispatchTable)
	if counts.handle == 0 {
		return *new(T), cl.OUT_OF_HOST_MEMORY
	}
	return o, nil
}

func find[T Object](h Handle) (T, error) {
	found, ok := handle.Find[T](h)
	if !ok {
		return found, found.invalid()
	}
	return found, nil
}

func findAll[T Object](list []Handle) (found []T, err error) {
	found = make([]T, len(list))
	for i, h := range list {
		found[i], err = find[T](h)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// handleOf is 0 for a nil pointer.
func handleOf(o Object) Handle {
	if reflect.ValueOf(o).IsNil() {
		return 0
	}
	return o.counts().handle
}

// hold keeps an object that is still held by something else.
func hold[T Object](o T) T {
	o.counts().holds.Add(1)
	return o
}

// tryHold keeps an object, unless it has been destroyed.
func tryHold(o Object) bool { return addIfPositive(&o.counts().holds, 1) }

func addIfPositive(count *atomic.Int32, delta int32) bool {
	for n := count.Load(); n > 0; n = count.Load() {
		if count.CompareAndSwap(n, n+delta) {
			return true
		}
	}
	return false
}

// drop ends a hold.
func drop(o Object) {
	counts := o.counts()
	if counts.holds.Add(-1) > 0 {
		return
	}
	counts.handle.Free()
	for _, destructor := range slices.Backward(counts.destructors) {
		destructor.call(uintptr(counts.handle))
	}
	o.destroy()
}

func retain(o Object) error {
	if !tryHold(o) {
		return o.invalid()
	}
	o.counts().references.Add(1)
	return nil
}

func release(o Object) error {
	if !addIfPositive(&o.counts().references, -1) {
		return o.invalid()
	}
	drop(o)
	return nil
}

func (o *object) addDestructor(c Callback) error {
	if c.Function == 0 {
		return cl.INVALID_VALUE
	}
	o.destructorsMu.Lock()
	defer o.destructorsMu.Unlock()
	o.destructors = append(o.destructors, c)
	return nil
}
