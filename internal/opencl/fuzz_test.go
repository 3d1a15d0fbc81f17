package opencl

import (
	"bytes"
	"crypto/sha256"
	"math"
	"slices"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// FuzzBinary signs what it is given, or nothing would pass the checksum.
func FuzzBinary(f *testing.F) {
	m := must(spirv.Parse([]byte("OpCapability Kernel\nOpCapability Addresses\nOpCapability Linkage\nOpMemoryModel Physical64 OpenCL\n%int = OpTypeInt 32 0")))
	file := product{cl.PROGRAM_BINARY_TYPE_LIBRARY, m}.encode()
	f.Add(file[:len(file)-sha256.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		sum := sha256.Sum256(body)
		if p, err := decodeProduct(slices.Concat(body, sum[:])); err == nil {
			if _, err := decodeProduct(p.encode()); err != nil {
				t.Errorf("it does not read back: %v", err)
			}
		}
	})
}

// numbers makes sizes of bytes: small ones, and those at which sums and products wrap.
type numbers []byte

func (n *numbers) next() uint64 {
	if len(*n) == 0 {
		return 1
	}
	b := uint64((*n)[0])
	*n = (*n)[1:]
	switch {
	case b < 160:
		return b
	case b < 224:
		return 1 << (b - 160)
	}
	return math.MaxUint64 - (b - 224)
}

func (n *numbers) triple() *Triple { return &Triple{n.next(), n.next(), n.next()} }

// FuzzMemoryCalls has a call with any sizes be refused, or else stay inside the memory of its objects.
func FuzzMemoryCalls(f *testing.F) {
	f.Add([]byte{0, 1, 128, 64})
	f.Add([]byte{1, 0, 4, 8, 0, 2, 0, 0, 0, 0, 8, 0, 0, 2, 2, 2, 4, 8, 4, 8})
	f.Add([]byte{3, 2, 4, 2, 1, 1, 0, 0, 4, 0, 0, 0, 2, 1, 1, 5, 0, 0, 0, 2, 0, 0, 2, 1, 1, 6, 0, 0, 0, 1, 1, 1, 16, 7, 2, 4, 8})
	f.Fuzz(func(t *testing.T, script []byte) {
		const size, margin = 512, 4096
		fix, n := newFixture(t, 0), numbers(script)
		fenced := make([]byte, margin+size+margin)
		buffer := must(CreateBuffer(fix.context, cl.MEM_USE_HOST_PTR, size, at(fix, fenced...)+margin))
		fix.ok(EnqueueFillBuffer(fix.queue, buffer, at[byte](fix, 7), 1, 0, size, Order{}))
		objects, pattern := []*Memory{buffer}, at(fix, bytes.Repeat([]byte{9}, 256)...)
		keep := func(m *Memory, err error) {
			if err == nil {
				objects = append(objects, m)
			}
		}
		for len(n) > 0 && len(objects) < 8 {
			switch last := objects[len(objects)-1]; n.next() % 8 {
			case 0:
				keep(CreateSubBuffer(last, n.next(), cl.BUFFER_CREATE_TYPE_REGION, &Region{n.next(), n.next()}))
			case 1:
				_ = EnqueueCopyBuffer(fix.queue, buffer, last, n.next(), n.next(), n.next(), Order{})
			case 2:
				_ = EnqueueCopyBufferRect(fix.queue, last, buffer, n.triple(), n.triple(), n.triple(), n.next(), n.next(), n.next(), n.next(), Order{})
			case 3:
				d := ImageDescriptor{Kind: cl.MEM_OBJECT_IMAGE2D + uint32(n.next()%6), Width: n.next(), Height: n.next(), Depth: n.next(), Layers: n.next(), RowPitch: n.next(), SlicePitch: n.next()}
				if float64(d.Width)*float64(max(d.Height, 1))*float64(max(d.Depth, d.Layers, 1)) < 1<<16 || d.Width >= 1<<32 {
					keep(CreateImage(fix.context, 0, &Format{cl.RGBA, cl.UNORM_INT8}, &d, 0))
				}
			case 4:
				_ = EnqueueFillImage(fix.queue, last, &new([4]uint32)[0], n.triple(), n.triple(), Order{})
			case 5:
				_ = EnqueueCopyImage(fix.queue, last, last, n.triple(), n.triple(), n.triple(), Order{})
			case 6:
				_ = EnqueueCopyImageToBuffer(fix.queue, last, buffer, n.triple(), n.triple(), n.next(), Order{})
			default:
				_ = EnqueueFillBuffer(fix.queue, last, pattern, n.next(), n.next(), n.next(), Order{})
			}
		}
		fix.ok(Finish(fix.queue))
		if bytes.Count(fenced[:margin], []byte{0})+bytes.Count(fenced[margin+size:], []byte{0}) != 2*margin {
			t.Error("a call wrote outside the buffer")
		}
		for _, m := range objects {
			fix.ok(ReleaseMemObject(m))
		}
		fix.ok(ReleaseCommandQueue(fix.queue))
		fix.ok(ReleaseContext(fix.context))
	})
}
