package opencl

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

func (m *Memory) line(offset, size uint64) (box, error) {
	if m.image != nil {
		return box{}, cl.INVALID_MEM_OBJECT
	}
	return line(m.address(), m.size(), offset, size)
}

func (m *Memory) rectangle(origin, extent *Triple, row, slice uint64) (box, error) {
	if m.image != nil {
		return box{}, cl.INVALID_MEM_OBJECT
	}
	return rectangle(m.address(), m.size(), origin, extent, row, slice)
}

func rectangle(start uintptr, size uint64, origin, extent *Triple, row, slice uint64) (box, error) {
	if origin == nil || extent == nil {
		return box{}, cl.INVALID_VALUE
	}
	return newBox(start, size, *origin, *extent, row, slice)
}

// enqueueRead copies from an object to the host, unless one of the boxes had an error.
func (q *Queue) enqueueRead(kind uint32, m *Memory, isBlocking bool, inside, host box, err error, o Order) error {
	if err := cmp.Or(err, m.checkHost(true, false)); err != nil {
		return err
	}
	return q.enqueueCopy(kind, isBlocking, host, inside, o, m)
}

func (q *Queue) enqueueWrite(kind uint32, m *Memory, isBlocking bool, inside, host box, err error, o Order) error {
	if err := cmp.Or(err, m.checkHost(false, true)); err != nil {
		return err
	}
	return q.enqueueCopy(kind, isBlocking, inside, host, o, m)
}

func EnqueueReadBuffer(q *Queue, m *Memory, isBlocking bool, offset, size uint64, host uintptr, o Order) error {
	inside, err := m.line(offset, size)
	outside, hostErr := line(host, anywhere, 0, size)
	return q.enqueueRead(cl.COMMAND_READ_BUFFER, m, isBlocking, inside, outside, cmp.Or(err, hostErr), o)
}

func EnqueueWriteBuffer(q *Queue, m *Memory, isBlocking bool, offset, size uint64, host uintptr, o Order) error {
	inside, err := m.line(offset, size)
	outside, hostErr := line(host, anywhere, 0, size)
	return q.enqueueWrite(cl.COMMAND_WRITE_BUFFER, m, isBlocking, inside, outside, cmp.Or(err, hostErr), o)
}

func EnqueueReadBufferRect(q *Queue, m *Memory, isBlocking bool, origin, hostOrigin, extent *Triple,
	row, slice, hostRow, hostSlice uint64, host uintptr, o Order) error {
	inside, err := m.rectangle(origin, extent, row, slice)
	outside, hostErr := rectangle(host, anywhere, hostOrigin, extent, hostRow, hostSlice)
	return q.enqueueRead(cl.COMMAND_READ_BUFFER_RECT, m, isBlocking, inside, outside, cmp.Or(err, hostErr), o)
}

func EnqueueWriteBufferRect(q *Queue, m *Memory, isBlocking bool, origin, hostOrigin, extent *Triple,
	row, slice, hostRow, hostSlice uint64, host uintptr, o Order) error {
	inside, err := m.rectangle(origin, extent, row, slice)
	outside, hostErr := rectangle(host, anywhere, hostOrigin, extent, hostRow, hostSlice)
	return q.enqueueWrite(cl.COMMAND_WRITE_BUFFER_RECT, m, isBlocking, inside, outside, cmp.Or(err, hostErr), o)
}

func EnqueueCopyBuffer(q *Queue, source, target *Memory, sourceOffset, targetOffset, size uint64, o Order) error {
	from, sourceErr := source.line(sourceOffset, size)
	to, targetErr := target.line(targetOffset, size)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return err
	}
	return q.enqueueCopy(cl.COMMAND_COPY_BUFFER, false, to, from, o, source, target)
}

func EnqueueCopyBufferRect(q *Queue, source, target *Memory, sourceOrigin, targetOrigin, extent *Triple,
	sourceRow, sourceSlice, targetRow, targetSlice uint64, o Order) error {
	from, sourceErr := source.rectangle(sourceOrigin, extent, sourceRow, sourceSlice)
	to, targetErr := target.rectangle(targetOrigin, extent, targetRow, targetSlice)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return err
	}
	if source == target && from.Row != to.Row && from.Slice != to.Slice {
		return cl.INVALID_VALUE
	}
	return q.enqueueCopy(cl.COMMAND_COPY_BUFFER_RECT, false, to, from, o, source, target)
}

// readPattern copies one, for a fill that starts at an offset or an address.
func readPattern(pattern uintptr, patternSize, start, size uint64) ([]byte, error) {
	const widest = 128
	if pattern == 0 || bits.OnesCount64(patternSize) != 1 || patternSize > widest || (start|size)%patternSize != 0 {
		return nil, cl.INVALID_VALUE
	}
	return slices.Clone(cfunc.Bytes(pattern, uintptr(patternSize))), nil
}

func EnqueueFillBuffer(q *Queue, m *Memory, pattern uintptr, patternSize, offset, size uint64, o Order) error {
	to, err := m.line(offset, size)
	bytes, patternErr := readPattern(pattern, patternSize, offset, size)
	if err := cmp.Or(err, patternErr); err != nil {
		return err
	}
	return q.enqueueFill(cl.COMMAND_FILL_BUFFER, to, bytes, o, m)
}

func EnqueueMapBuffer(q *Queue, m *Memory, isBlocking bool, flags, offset, size uint64, o Order) (uintptr, error) {
	if _, err := m.rectangle(&Triple{offset}, &Triple{size, 1, 1}, 0, 0); err != nil {
		return 0, err
	}
	return m.enqueueMap(q, cl.COMMAND_MAP_BUFFER, isBlocking, flags, m.address()+uintptr(offset), o)
}
