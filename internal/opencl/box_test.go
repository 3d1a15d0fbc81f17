package opencl

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

func TestRectanglesAgainstEachByte(t *testing.T) {
	f, random := newFixture(t, 0), rand.New(rand.NewPCG(1, 2))
	const size = 200
	triple := func(least uint64) Triple {
		return Triple{least + random.Uint64N(5), least + random.Uint64N(4), least + random.Uint64N(3)}
	}
	outcomes := map[error]int{}
	for range 2000 {
		data := make([]byte, size)
		for i := range data {
			data[i] = byte(random.Uint32())
		}
		m, want := must(CreateBuffer(f.context, cl.MEM_USE_HOST_PTR, size, at(f, data...))), slices.Clone(data)
		from, to, extent := triple(0), triple(0), triple(1)
		row := extent[0] + random.Uint64N(10)
		slice := row * (extent[1] + random.Uint64N(4))
		places := func(origin Triple) (all []uint64) {
			for n := range volume(extent) {
				all = append(all, origin[0]+n%extent[0]+(origin[1]+n/extent[0]%extent[1])*row+(origin[2]+n/extent[0]/extent[1])*slice)
			}
			return all
		}
		var wantErr error
		switch sources, targets := places(from), places(to); {
		case max(slices.Max(sources), slices.Max(targets)) >= size:
			wantErr = cl.INVALID_VALUE
		case slices.ContainsFunc(sources, func(place uint64) bool { return slices.Contains(targets, place) }):
			wantErr = cl.MEM_COPY_OVERLAP
		default:
			for i := range sources {
				want[targets[i]] = data[sources[i]]
			}
		}
		f.is(EnqueueCopyBufferRect(f.queue, m, m, &from, &to, &extent, row, slice, row, slice, Order{}), wantErr)
		f.ok(Finish(f.queue))
		f.equal(string(data), string(want))
		outcomes[wantErr]++
	}
	f.equal(len(outcomes), 3)
}

func TestSizesThatOverflowAreRefused(t *testing.T) {
	f := newFixture(t, 0)
	m, host := f.buffer(1, 2), at(f, int64(0))
	f.is(EnqueueReadBuffer(f.queue, m, true, math.MaxUint64-3, 8, host, Order{}), cl.INVALID_VALUE)
	f.is(EnqueueReadBufferRect(f.queue, m, true, &Triple{0, 1 << 62, 0}, &Triple{}, &Triple{4, 1, 1}, 0, 0, 0, 0, host, Order{}), cl.INVALID_VALUE)
	f.is(errorOf(CreateSubBuffer(m, 0, cl.BUFFER_CREATE_TYPE_REGION, &Region{128, math.MaxUint64 - 127})), cl.INVALID_VALUE)
}

func TestLargeFillsAndCopies(t *testing.T) {
	f := newFixture(t, 0)
	const count = 1<<20 + 6
	a, b := f.buffer(make([]int32, count)...), f.buffer(make([]int32, count)...)
	f.ok(EnqueueFillBuffer(f.queue, a, at[int32](f, 1, 2), 8, 8, a.size()-8, Order{}))
	f.ok(EnqueueCopyBuffer(f.queue, a, b, 4, 0, a.size()-4, Order{}))
	f.equal(slices.Equal(f.read(b), slices.Concat([]int32{0}, slices.Repeat([]int32{1, 2}, count/2-1), []int32{0})), true)
}
