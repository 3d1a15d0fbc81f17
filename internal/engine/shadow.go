package engine

import (
	"fmt"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
)

// Unordered is the dispatches since a barrier, none of which may use what another writes. The zero value has none.
type Unordered struct{ first, era uint32 }

// shadows serves all checked kernels, since a buffer goes from one program to another.
var shadows struct {
	mu   sync.Mutex
	base uintptr
	// next is a serial number, and era counts the times that those have started again.
	next, era uint32
}

// shadowsFor numbers a dispatch's workgroups. One with more than there are numbers is not watched.
func shadowsFor(groups [3]uint32, since *Unordered) (s abi.Shadows, err error) {
	count := float64(groups[0]) * float64(groups[1]) * float64(groups[2])
	if count >= abi.MaxSerial/2 {
		return s, nil
	}
	shadows.mu.Lock()
	defer shadows.mu.Unlock()
	if shadows.base == 0 || shadows.next+uint32(count) >= abi.MaxSerial {
		shadows.base, err = hostmem.Sparse(shadows.base, abi.ShadowBytes)
		if err != nil {
			return s, fmt.Errorf("cannot check buffers: %w", err)
		}
		shadows.next = 1
		shadows.era++
	}
	s = abi.Shadows{Base: shadows.base, Unordered: shadows.next, First: shadows.next}
	shadows.next += uint32(count)
	switch {
	case since == nil:
	case since.era == shadows.era:
		s.Unordered = since.first
	default:
		*since = Unordered{s.First, shadows.era}
	}
	return s, nil
}
