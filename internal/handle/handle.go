// Package handle names the drivers' objects to C.
//
// A handle is the address of a word that is the loader's to read, and to write. All such words are in one
// array, so any value can be checked without reading through it.
package handle

import (
	"sync"
	"unsafe"
)

// Handle is an object as C sees it, or 0.
type Handle uint64

const (
	most = 1 << 22
	// quarantine is how many handles are freed before the first is used again, so that a stale one mostly names nothing.
	quarantine = 1024
)

// cells has the word of each handle. Only the pages that are used take memory.
var cells [most]uintptr

var table struct {
	mu      sync.RWMutex
	objects []any // by cell
	free    []int
}

// New returns a handle for an object, or 0 if there are too many.
func New(object any, word uintptr) Handle {
	table.mu.Lock()
	defer table.mu.Unlock()
	cell := len(table.objects)
	switch {
	case len(table.free) > quarantine:
		cell, table.free = table.free[0], table.free[1:]
	case cell == most:
		return 0
	default:
		table.objects = append(table.objects, nil)
	}
	cells[cell], table.objects[cell] = word, object
	return Handle(uintptr(unsafe.Pointer(&cells[cell])))
}

// cell needs the lock.
func (h Handle) cell() (cell uint64, isLive bool) {
	const size = uint64(unsafe.Sizeof(cells[0]))
	offset := uint64(h) - uint64(uintptr(unsafe.Pointer(&cells)))
	cell = offset / size
	return cell, offset%size == 0 && cell < uint64(len(table.objects)) && table.objects[cell] != nil
}

// Find returns the object that a handle names, if it has that type.
func Find[T any](h Handle) (object T, ok bool) {
	table.mu.RLock()
	defer table.mu.RUnlock()
	if cell, isLive := h.cell(); isLive {
		object, ok = table.objects[cell].(T)
	}
	return object, ok
}

// Free ends a handle, if it names anything.
func (h Handle) Free() {
	table.mu.Lock()
	defer table.mu.Unlock()
	if cell, isLive := h.cell(); isLive {
		table.objects[cell], table.free = nil, append(table.free, int(cell))
	}
}
