package opencl

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Handle is an object as C sees it: the address of a word that points to the table of entry points, for the loader.
type Handle uint64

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

const (
	maxHandles = 1 << 22
	// quarantine is how many handles are freed before the first is used again, so that a stale one is mostly an error.
	quarantine = 1024
)

// cells has the word of each handle. Only the pages that are used take memory.
var cells [maxHandles]uintptr

var handles struct {
	mu      sync.RWMutex
	table   uintptr
	objects []Object // by cell
	free    []int
}

// SetDispatchTable says what the loader is to find behind each handle. It comes before any call.
func SetDispatchTable(table uintptr) { handles.table = table }

// publish gives an object its handle, and the program one reference.
func publish[T Object](o T) (T, error) {
	handles.mu.Lock()
	defer handles.mu.Unlock()
	cell := len(handles.objects)
	switch {
	case len(handles.free) > quarantine:
		cell, handles.free = handles.free[0], handles.free[1:]
	case cell == maxHandles:
		return *new(T), cl.OUT_OF_HOST_MEMORY
	default:
		handles.objects = append(handles.objects, nil)
	}
	cells[cell], handles.objects[cell] = handles.table, o
	counts := o.counts()
	counts.handle = Handle(addressOf(&cells[cell]))
	counts.references.Add(1)
	counts.holds.Add(1)
	return o, nil
}

func cellOf(h Handle) (cell uint64, isAligned bool) {
	offset := uint64(h) - uint64(addressOf(&cells[0]))
	return offset / 8, offset%8 == 0
}

// find never reads through the handle, so any value is safe to give.
func find[T Object](h Handle) (found T, err error) {
	cell, ok := cellOf(h)
	handles.mu.RLock()
	defer handles.mu.RUnlock()
	if ok = ok && cell < uint64(len(handles.objects)); ok {
		found, ok = handles.objects[cell].(T)
	}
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
	if cell, _ := cellOf(counts.handle); counts.handle != 0 {
		handles.mu.Lock()
		handles.objects[cell], handles.free = nil, append(handles.free, int(cell))
		handles.mu.Unlock()
	}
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
