// Package fenced gives tests buffers that an access cannot stray from unseen.
package fenced

import (
	"bytes"
	"os"

	"golang.org/x/sys/unix"
)

// reach is how far the pages that fault go on each side. A 32-bit index into records of 16 bytes stays within it.
const reach = 1 << 36

// filler is in the rest of a buffer's pages. It shows a stray store, and makes a stray load give a wrong value.
const filler = 0xa5

// Side says which end of a buffer touches the fence.
type Side uint8

// The sides.
const (
	End Side = iota
	Start
)

// Buffer is memory between pages that fault.
type Buffer struct {
	Data                   []byte
	mapping, before, after []byte
}

// Copy returns a buffer that holds data. Its address is a multiple of align, so
// one whose size is not ends a few bytes short of the fence.
func Copy(data []byte, side Side, align int) (*Buffer, error) {
	size := len(data) + -len(data)&(os.Getpagesize()-1)
	mapping, err := unix.Mmap(-1, 0, size+2*reach, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	pages, start := mapping[reach:][:size], 0
	if side == End {
		start = (size - len(data)) &^ (align - 1)
	}
	b := &Buffer{Data: pages[start:][:len(data)], mapping: mapping, before: pages[:start], after: pages[start+len(data):]}
	if size > 0 {
		if err := unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE); err != nil {
			b.Free()
			return nil, err
		}
	}
	copy(pages, bytes.Repeat([]byte{filler}, size))
	copy(b.Data, data)
	return b, nil
}

// IsIntact reports whether nothing was stored beside the buffer.
func (b *Buffer) IsIntact() bool {
	return bytes.Count(b.before, []byte{filler})+bytes.Count(b.after, []byte{filler}) == len(b.before)+len(b.after)
}

// Free unmaps the buffer.
func (b *Buffer) Free() { _ = unix.Munmap(b.mapping) } // it fails only for what is not mapped
