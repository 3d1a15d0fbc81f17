package emulator

import (
	"encoding/binary"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The device runs one workgroup at a time.
var (
	device  sync.Mutex
	kernels []*kernel
)

func register(k *kernel) int64 {
	device.Lock()
	defer device.Unlock()
	kernels = append(kernels, k)
	return int64(len(kernels) - 1)
}

type launch struct {
	*kernel
	abi.Dispatch
	function cfunc.Func // of a thread
	memory   uintptr    // of the workgroup
	// What the kernel is given the addresses of.
	params, implicit, packet, printed []byte

	group [3]uint32
	clock uintptr
}

var launchCallback = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(number, function, memory, slots, dispatch, first, count uintptr) uintptr {
		device.Lock()
		defer device.Unlock()
		l := &launch{kernel: kernels[number], Dispatch: read[abi.Dispatch](dispatch), function: cfunc.Func(function), memory: memory}
		l.packParams(slots)
		l.packRecords()
		for n := first; n < first+count; n++ {
			x, y := uintptr(l.Groups[0]), uintptr(l.Groups[1])
			l.group = [...]uint32{uint32(n % x), uint32(n / x % y), uint32(n / x / y)}
			unwritten := cfunc.Bytes(memory, workgroupBytes)
			for i := range unwritten {
				unwritten[i] = 0xcd
			}
			l.runWorkgroup()
			l.flushPrintfBuffer()
		}
		return 0
	})
})

func read[T abi.Dispatch | abi.Slot](address uintptr) T {
	var value T
	return *(*T)(unsafe.Pointer(&cfunc.Bytes(address, unsafe.Sizeof(value))[0]))
}

var le = binary.LittleEndian

// packParams fills the block of parameters from the slots that describe lists.
func (l *launch) packParams(slots uintptr) {
	const most = 32 << 10
	l.params = hostmem.Aligned(most, abi.ArenaAlign)
	var slot abi.Slot
	n := -1
	for i, p := range l.Parameters {
		field := l.params[p.Offset:][:p.Size]
		if l.sharesSlot(i) {
			le.PutUint64(field, slot.Size)
			continue
		}
		n++
		slot = read[abi.Slot](slots + uintptr(n)*unsafe.Sizeof(slot))
		switch p.Kind {
		case spirv.GPUAddress, spirv.GPUDescriptors, spirv.GPUImage, spirv.GPUSampler:
			le.PutUint64(field, uint64(slot.Address))
		case spirv.GPUHandles:
			if l.slots[n].Kind == abi.SamplerHandle { // the CPU's slots have it first, and a GPU's pairs second
				slot.Address -= unsafe.Sizeof(slot.Address)
			}
			le.PutUint64(field, uint64(slot.Address))
		case spirv.GPUWorkgroupOffset:
			le.PutUint32(field, uint32(slot.Address))
		default:
			copy(field, cfunc.Bytes(slot.Address, uintptr(p.Size)))
		}
	}
}

// packRecords fills AMD's implicit arguments and dispatch packet. The offsets
// are spelled out, so that they check the targets' constants.
func (l *launch) packRecords() {
	l.implicit, l.packet = hostmem.Aligned(256, abi.ArenaAlign), hostmem.Aligned(64, abi.ArenaAlign)
	for d, size := range l.Local {
		le.PutUint32(l.implicit[4*d:], l.Groups[d])
		le.PutUint16(l.implicit[12+2*d:], uint16(size))
		le.PutUint64(l.implicit[40+8*d:], l.Offset[d])
		le.PutUint16(l.packet[4+2*d:], uint16(size))
		le.PutUint32(l.packet[12+4*d:], size*l.Groups[d])
	}
	le.PutUint16(l.implicit[64:], uint16(l.Dimensions))
	le.PutUint16(l.packet[2:], uint16(l.Dimensions))
	if len(l.formats) > 0 {
		l.printed = hostmem.Aligned(printfBytes, abi.ArenaAlign)
		le.PutUint32(l.printed[4:], printfBytes)
		le.PutUint64(l.implicit[72:], uint64(hostmem.Address(l.printed)))
	}
}
