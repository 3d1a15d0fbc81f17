package opencl

import (
	"cmp"

	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// texels returns a part of an image, in the API's axes.
func (m *Memory) texels(origin, extent *Triple) (box, error) {
	im := m.image
	switch {
	case im == nil:
		return box{}, cl.INVALID_MEM_OBJECT
	case origin == nil || extent == nil:
		return box{}, cl.INVALID_VALUE
	}
	whole, row, slice := im.extent, im.row, im.slice
	if im.kind == cl.MEM_OBJECT_IMAGE1D_ARRAY {
		whole, row, slice = Triple{whole[0], whole[2], 1}, slice, 0
	}
	for i := range whole {
		if !fits(origin[i], extent[i], whole[i]) {
			return box{}, cl.INVALID_VALUE
		}
	}
	inBytes := func(t Triple) Triple { return Triple{t[0] * im.texelBytes(), t[1], t[2]} }
	return newBox(m.address(), m.size(), inBytes(*origin), inBytes(*extent), row, slice)
}

// texelsAndHost also returns where they lie in the host's memory.
func (m *Memory) texelsAndHost(origin, extent *Triple, row, slice uint64, host uintptr) (inside, outside box, err error) {
	inside, err = m.texels(origin, extent)
	switch {
	case err != nil:
		return inside, outside, err
	case !m.image.hasSlices() && slice != 0 && slice < max(row, inside.Extent[0])*inside.Extent[1]:
		return inside, outside, cl.INVALID_VALUE
	case m.image.kind == cl.MEM_OBJECT_IMAGE1D_ARRAY:
		row, slice = cmp.Or(slice, row), 0
	}
	outside, err = newBox(host, anywhere, Triple{}, inside.Extent, row, slice)
	return inside, outside, err
}

// texelsAndBuffer also returns where they lie in a buffer, without gaps.
func (m *Memory) texelsAndBuffer(origin, extent *Triple, buffer *Memory, offset uint64) (inside, outside box, err error) {
	inside, err = m.texels(origin, extent)
	if err != nil {
		return inside, outside, err
	}
	if m.image.kind == cl.MEM_OBJECT_IMAGE1D_BUFFER && m.parent == buffer {
		return inside, outside, cl.INVALID_MEM_OBJECT
	}
	outside, err = buffer.rectangle(&Triple{offset}, &inside.Extent, 0, 0)
	return inside, outside, err
}

func EnqueueReadImage(q *Queue, m *Memory, isBlocking bool, origin, extent *Triple, row, slice uint64, host uintptr, o Order) error {
	inside, outside, err := m.texelsAndHost(origin, extent, row, slice, host)
	return q.enqueueRead(cl.COMMAND_READ_IMAGE, m, isBlocking, inside, outside, err, o)
}

func EnqueueWriteImage(q *Queue, m *Memory, isBlocking bool, origin, extent *Triple, row, slice uint64, host uintptr, o Order) error {
	inside, outside, err := m.texelsAndHost(origin, extent, row, slice, host)
	return q.enqueueWrite(cl.COMMAND_WRITE_IMAGE, m, isBlocking, inside, outside, err, o)
}

func EnqueueCopyImage(q *Queue, source, target *Memory, sourceOrigin, targetOrigin, extent *Triple, o Order) error {
	if source.image != nil && target.image != nil && source.image.format != target.image.format {
		return cl.IMAGE_FORMAT_MISMATCH
	}
	from, sourceErr := source.texels(sourceOrigin, extent)
	to, targetErr := target.texels(targetOrigin, extent)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return err
	}
	return q.enqueueCopy(cl.COMMAND_COPY_IMAGE, false, to, from, o, source, target)
}

func EnqueueCopyImageToBuffer(q *Queue, source, target *Memory, origin, extent *Triple, offset uint64, o Order) error {
	from, to, err := source.texelsAndBuffer(origin, extent, target, offset)
	if err != nil {
		return err
	}
	return q.enqueueCopy(cl.COMMAND_COPY_IMAGE_TO_BUFFER, false, to, from, o, source, target)
}

func EnqueueCopyBufferToImage(q *Queue, source, target *Memory, offset uint64, origin, extent *Triple, o Order) error {
	to, from, err := target.texelsAndBuffer(origin, extent, source, offset)
	if err != nil {
		return err
	}
	return q.enqueueCopy(cl.COMMAND_COPY_BUFFER_TO_IMAGE, false, to, from, o, source, target)
}

func EnqueueFillImage(q *Queue, m *Memory, colour *uint32, origin, extent *Triple, o Order) error {
	to, err := m.texels(origin, extent)
	if err != nil {
		return err
	}
	if colour == nil {
		return cl.INVALID_VALUE
	}
	return q.enqueueFill(cl.COMMAND_FILL_IMAGE, to, texelOf(m.image.format, colour), o, m)
}

func EnqueueMapImage(q *Queue, m *Memory, isBlocking bool, flags uint64, origin, extent *Triple, row, slice *uint64, o Order) (uintptr, error) {
	mapped, err := m.texels(origin, extent)
	if err != nil {
		return 0, err
	}
	if row == nil || slice == nil && m.image.hasSlices() {
		return 0, cl.INVALID_VALUE
	}
	*row = m.image.row
	store(slice, m.image.shownSlice())
	return m.enqueueMap(q, cl.COMMAND_MAP_IMAGE, isBlocking, flags, hostmem.Address(mapped.Data), o)
}
