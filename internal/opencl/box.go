package opencl

import (
	"cmp"
	"math/bits"

	"github.com/spirv2ll/spirv2ll/internal/engine/transfer"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Triple is an origin, an extent or some pitches, x first.
type Triple = [3]uint64

type box = transfer.Box

// anywhere is the size that the host's memory is taken to have.
const anywhere = 1 << 56

// newBox takes a pitch of 0 to leave no gap.
func newBox(start uintptr, size uint64, origin, extent Triple, row, slice uint64) (box, error) {
	row = cmp.Or(row, extent[0])
	rows := offsetOf(Triple{1: extent[1]}, row, 0)
	slice = cmp.Or(slice, rows)
	if start == 0 || min(extent[0], extent[1], extent[2]) == 0 || row < extent[0] || slice < rows {
		return box{}, cl.INVALID_VALUE
	}
	first, length := offsetOf(origin, row, slice), offsetOf(Triple{extent[0], extent[1] - 1, extent[2] - 1}, row, slice)
	if !fits(first, length, size) {
		return box{}, cl.INVALID_VALUE
	}
	return box{Data: cfunc.Bytes(start+uintptr(first), uintptr(length)), Extent: extent, Row: row, Slice: slice}, nil
}

// offsetOf is beyond anywhere if it overflows.
func offsetOf(place Triple, row, slice uint64) (offset uint64) {
	for i, pitch := range (Triple{1, row, slice}) {
		high, low := bits.Mul64(place[i], pitch)
		if high != 0 || low > anywhere {
			return anywhere + 1
		}
		offset += low
	}
	return offset
}

// line is the box of some bytes on end.
func line(start uintptr, whole, offset, size uint64) (box, error) {
	if size == 0 && start != 0 && offset <= whole { // nothing to do is no error
		return box{}, nil
	}
	return newBox(start, whole, Triple{offset}, Triple{size, 1, 1}, 0, 0)
}

// enqueueCopy adds a copy between boxes of one extent. Between objects, they must not overlap.
func (q *Queue) enqueueCopy(kind uint32, isBlocking bool, to, from box, o Order, uses ...*Memory) error {
	if len(uses) == 2 && to.Overlaps(from) {
		return cl.MEM_COPY_OVERLAP
	}
	return q.enqueue(kind, isBlocking, o, func() error {
		to.CopyFrom(from)
		return nil
	}, uses...)
}

func (q *Queue) enqueueFill(kind uint32, to box, pattern []byte, o Order, uses ...*Memory) error {
	return q.enqueue(kind, false, o, func() error {
		to.Fill(pattern)
		return nil
	}, uses...)
}
