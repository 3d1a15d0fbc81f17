package opencl

import (
	"cmp"
	"math"
	"math/bits"
	"runtime"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/observe"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

func tripleOf(given []uint64, rest uint64) Triple {
	t := Triple{rest, rest, rest}
	copy(t[:], given)
	return t
}

// volume saturates.
func volume(t Triple) uint64 { return offsetOf(Triple{2: t[2]}, 0, offsetOf(Triple{1: t[1]}, t[0], 0)) }

func divideUp(n, by uint64) uint64 { return n/by + min(n%by, 1) }

func divides(local, global Triple) bool {
	return global[0]%local[0]|global[1]%local[1]|global[2]%local[2] == 0
}

// plan checks an NDRange. local is empty if the choice is ours.
func (f *function) plan(offset, global, local []uint64) (l engine.Launch, err error) {
	l.Dimensions, l.Offset = len(global), tripleOf(offset, 0)
	whole, size := tripleOf(global, 1), tripleOf(local, 1)
	switch {
	case local == nil:
		size = f.chooseSize(whole)
	case volume(size) == 0 || volume(size) > abi.MaxInvocations || size != cmp.Or(f.requiredSize(), size):
		return l, cl.INVALID_WORK_GROUP_SIZE
	}
	var groups Triple
	for i, n := range whole {
		groups[i] = divideUp(n, size[i])
	}
	if !divides(size, whole) {
		if f.note.IsUniform && (local != nil || size == f.requiredSize()) {
			return l, cl.INVALID_WORK_GROUP_SIZE
		}
		l.Invocations = whole
	}
	for i := range whole {
		switch {
		case whole[i] > math.MaxUint64-l.Offset[i]:
			return l, cl.INVALID_GLOBAL_OFFSET
		case groups[i] > math.MaxUint32:
			return l, cl.INVALID_GLOBAL_WORK_SIZE
		default:
			l.Groups[i], l.Local[i] = uint32(groups[i]), uint32(size[i])
		}
	}
	return l, nil
}

const (
	// A workgroup of usualSize spreads the cost of starting one, and one of leastSize still fills the lanes.
	usualSize, leastSize = 256, 64
	// groupsPerThread lets uneven workgroups end together.
	groupsPerThread = 8
)

// chooseSize returns a size that divides the grid, unless the kernel cannot tell. Each size is code
// to compile, so it keeps to a few.
func (f *function) chooseSize(global Triple) Triple {
	if required := f.requiredSize(); required != (Triple{}) {
		return required
	}
	most := uint64(usualSize)
	if volume(global) < usualSize*groupsPerThread*uint64(runtime.GOMAXPROCS(0)) {
		most = leastSize
	}
	isNarrow := global[0] < leastSize/4 && volume(global) > global[0]
	if global[0]%leastSize != 0 && !isNarrow && !observe.IsDumping() && !f.seesWorkgroup() {
		return Triple{most, 1, 1}
	}
	return dividingSize(global, most)
}

func dividingSize(global Triple, most uint64) (size Triple) {
	const fullLanes = 16
	for i, n := range global {
		size[i] = min(max(n&-n, 1), 1<<(bits.Len64(most)-1))
		for candidate := min(n, most); size[i] < fullLanes && candidate > size[i]; candidate-- {
			if n%candidate == 0 {
				size[i] = candidate
			}
		}
		most /= size[i]
	}
	return size
}

func checkRange(dimensions uint32, global *uint64) error {
	switch {
	case dimensions < 1 || dimensions > 3:
		return cl.INVALID_WORK_DIMENSION
	case global == nil:
		return cl.INVALID_GLOBAL_WORK_SIZE
	}
	return nil
}

func GetKernelSuggestedLocalWorkSizeKHR(q *Queue, k *Kernel, dimensions uint32, _, global, suggested *uint64) error {
	if err := cmp.Or(k.checkLaunch(q, k.lendArguments()), checkRange(dimensions, global)); err != nil {
		return err
	}
	whole := tripleOf(arrayAt(global, dimensions), 1)
	switch {
	case volume(whole) == 0:
		return cl.INVALID_GLOBAL_WORK_SIZE
	case suggested == nil:
		return cl.INVALID_VALUE
	}
	size := k.chooseSize(whole)
	if !divides(size, whole) && size != k.requiredSize() { // the program may not be allowed to give that
		size = dividingSize(whole, volume(size))
	}
	copy(arrayAt(suggested, dimensions), size[:])
	return nil
}
