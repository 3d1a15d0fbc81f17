package vulkan

import (
	"cmp"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/host/machine"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// DeviceMemory is the host's, so it is always mapped and coherent. A device address is the host's too.
type DeviceMemory struct {
	data []byte
	own  hostmem.Block // unless it was imported
}

func AllocateMemory(d *Device, info *vk.MemoryAllocateInfo, _ allocator, result *vk.Handle) error {
	size := info.AllocationSize
	if imported := vk.FindOrZero[vk.ImportMemoryHostPointerInfoEXT](info.PNext); imported.HandleType != 0 {
		return publish(&DeviceMemory{data: cfunc.Bytes(uintptr(imported.PHostPointer), uintptr(size))}, result)
	}
	// The system would promise more than it has, and kill the process when that is touched.
	if heap := machine.Describe().MemoryBytes; size > heap || d.allocated.Load()+size > heap {
		return vk.ERROR_OUT_OF_DEVICE_MEMORY
	}
	block, err := hostmem.Allocate(size, memoryAlign)
	if err != nil {
		return vk.ERROR_OUT_OF_DEVICE_MEMORY
	}
	d.allocated.Add(size)
	return publish(&DeviceMemory{block.Data, block}, result)
}

func FreeMemory(d *Device, h vk.Handle, _ allocator) {
	if m := find[DeviceMemory](h); m != nil {
		d.allocated.Add(-uint64(len(m.own.Data)))
		m.own.Free()
	}
	h.Free()
}

func GetMemoryHostPointerPropertiesEXT(_ *Device, handleType uint32, _ uintptr, p *vk.MemoryHostPointerPropertiesEXT) error {
	if externalMemory(handleType).ExternalMemoryFeatures == 0 {
		return vk.ERROR_INVALID_EXTERNAL_HANDLE
	}
	p.MemoryTypeBits = 1
	return nil
}

func MapMemory(_ *Device, m *DeviceMemory, offset, _ uint64, _ uint32, address *uintptr) error {
	*address = hostmem.Address(m.data) + uintptr(offset)
	return nil
}

func UnmapMemory(*Device, *DeviceMemory)                 {}
func FlushMappedMemoryRanges(*Device, []byte) error      { return nil }
func InvalidateMappedMemoryRanges(*Device, []byte) error { return nil }

func GetDeviceGroupPeerMemoryFeatures(_ *Device, _, _, _ uint32, features *uint32) {
	*features = vk.PEER_MEMORY_FEATURE_GENERIC_DST_BIT<<1 - 1
}

func requirementsFor(size uint64) vk.MemoryRequirements {
	return vk.MemoryRequirements{Size: size, Alignment: memoryAlign, MemoryTypeBits: 1}
}

func require(size uint64, r *vk.MemoryRequirements2) {
	r.MemoryRequirements = requirementsFor(size)
	members{}.fill(vk.FindOrZero[vk.MemoryDedicatedRequirements](r.PNext))
}

// Buffer has its data once it is bound.
type Buffer struct {
	size uint64
	data []byte
}

func CreateBuffer(_ *Device, info *vk.BufferCreateInfo, _ allocator, result *vk.Handle) error {
	if info.Size > machine.Describe().MemoryBytes {
		return vk.ERROR_OUT_OF_DEVICE_MEMORY
	}
	return publish(&Buffer{size: info.Size}, result)
}

func DestroyBuffer(_ *Device, h vk.Handle, _ allocator) { h.Free() }

// part takes WHOLE_SIZE too.
func (b *Buffer) part(offset, size uint64) []byte { return b.data[offset:][:min(size, b.size-offset)] }

func GetBufferMemoryRequirements(_ *Device, b *Buffer, r *vk.MemoryRequirements) {
	*r = requirementsFor(b.size)
}

func GetBufferMemoryRequirements2(_ *Device, info *vk.BufferMemoryRequirementsInfo2, r *vk.MemoryRequirements2) {
	require(find[Buffer](info.Buffer).size, r)
}

func GetDeviceBufferMemoryRequirements(_ *Device, info *vk.DeviceBufferMemoryRequirements, r *vk.MemoryRequirements2) {
	require(info.PCreateInfo.Get().Size, r)
}

func BindBufferMemory(_ *Device, b *Buffer, m *DeviceMemory, offset uint64) error {
	b.data = m.data[offset:][:b.size:b.size]
	return nil
}

func BindBufferMemory2(d *Device, infos []vk.BindBufferMemoryInfo) (err error) {
	for _, info := range infos {
		err = cmp.Or(err, BindBufferMemory(d, find[Buffer](info.Buffer), find[DeviceMemory](info.Memory), info.MemoryOffset))
	}
	return err
}

func GetBufferDeviceAddress(_ *Device, info *vk.BufferDeviceAddressInfo) uintptr {
	return hostmem.Address(find[Buffer](info.Buffer).data)
}

// CreateBufferView makes an [ImageView], which is what a kernel takes a texel buffer for.
func CreateBufferView(_ *Device, info *vk.BufferViewCreateInfo, _ allocator, result *vk.Handle) error {
	texels, err := abi.NewTexelBuffer(formats()[info.Format], find[Buffer](info.Buffer).part(info.Offset, info.Range))
	if err != nil {
		return err
	}
	return publish(&ImageView{abi.ImageView{Image: texels, Swizzle: abi.Identity}}, result)
}

func DestroyBufferView(_ *Device, h vk.Handle, _ allocator) { h.Free() }
