package opencl

import (
	"cmp"
	"slices"
	"strings"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// argument never changes once it is set. Like OpenCL's, it does not hold its memory object.
type argument struct {
	slot  abi.Slot
	isSet bool
	// isUnbounded marks a pointer that may lead anywhere, as one into shared virtual memory does.
	isUnbounded bool
	memory      *Memory
	// pointee is what the slot's address leads to, if that is ours and no memory object's.
	pointee any
}

func addressSpaceOf(t *spirv.DataType) int {
	switch {
	case t.Kind == spirv.DataImage:
		return cl.KERNEL_ARG_ADDRESS_GLOBAL
	case t.Kind != spirv.DataPointer:
		return cl.KERNEL_ARG_ADDRESS_PRIVATE
	case t.StorageClass == spirv.StorageClassWorkgroup.String():
		return cl.KERNEL_ARG_ADDRESS_LOCAL
	case t.StorageClass == spirv.StorageClassUniformConstant.String():
		return cl.KERNEL_ARG_ADDRESS_CONSTANT
	}
	return cl.KERNEL_ARG_ADDRESS_GLOBAL
}

func isLocal(t *spirv.DataType) bool { return addressSpaceOf(t) == cl.KERNEL_ARG_ADDRESS_LOCAL }

func (k *Kernel) set(index uint32, a argument) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.isLent {
		k.arguments, k.isLent = slices.Clone(k.arguments), false
	}
	a.isSet = true
	k.arguments[index] = a
}

func SetKernelArg(k *Kernel, index uint32, size uint64, value uintptr) (err error) {
	if int(index) >= len(k.Arguments) {
		return cl.INVALID_ARG_INDEX
	}
	var a argument
	switch declared := &k.Arguments[index]; {
	case isLocal(declared.Type):
		a, err = localArgument(size, value)
	case declared.Type.Kind == spirv.DataPointer, declared.Type.Kind == spirv.DataImage, declared.Type.Kind == spirv.DataOpaque:
		a, err = k.objectArgument(declared, size, pointerTo[Handle](value))
	default:
		a, err = valueArgument(declared.Type, size, value)
	}
	if err == nil {
		k.set(index, a)
	}
	return err
}

func localArgument(size uint64, value uintptr) (argument, error) {
	switch {
	case value != 0:
		return argument{}, cl.INVALID_ARG_VALUE
	case size == 0:
		return argument{}, cl.INVALID_ARG_SIZE
	}
	return argument{slot: abi.Slot{Size: size}}, nil
}

func valueArgument(t *spirv.DataType, size uint64, value uintptr) (argument, error) {
	switch {
	case value == 0:
		return argument{}, cl.INVALID_ARG_VALUE
	case size != t.Size:
		return argument{}, cl.INVALID_ARG_SIZE
	}
	bytes := hostmem.Aligned(int(size), int(min(max(size&-size, 1), baseAlign))) // a size is a multiple of the alignment
	copy(bytes, cfunc.Bytes(value, uintptr(size)))
	return argument{slot: abi.Slot{Address: hostmem.Address(bytes), Size: size}, pointee: unsafe.SliceData(bytes)}, nil
}

func (k *Kernel) objectArgument(declared *spirv.Argument, size uint64, h *Handle) (argument, error) {
	kind := declared.Type.Kind
	switch {
	case size != uint64(unsafe.Sizeof(*h)):
		return argument{}, cl.INVALID_ARG_SIZE
	case kind == spirv.DataPointer && (h == nil || *h == 0):
		return argument{}, nil
	case kind == spirv.DataOpaque && declared.Type.Name == "Sampler":
		s, err := find[*Sampler](*cmp.Or(h, new(Handle)))
		if err != nil {
			return argument{}, err
		}
		return argument{slot: abi.Slot{Address: addressOf(&s.descriptor)}, pointee: s}, nil
	case h == nil, kind == spirv.DataOpaque: // the device has no pipes or queues to give
		return argument{}, cl.INVALID_ARG_VALUE
	}
	m, err := find[*Memory](*h)
	switch {
	case err != nil, m.context != k.program.context, (m.image != nil) != (kind == spirv.DataImage):
		return argument{}, cl.INVALID_MEM_OBJECT
	case m.image == nil:
		return argument{slot: abi.Slot{Address: m.address(), Size: m.size()}, memory: m, isUnbounded: m.size() > abi.MaxBufferBytes}, nil
	case m.image.kind != imageKindOf(declared.Type.Image),
		m.flags&cl.MEM_READ_ONLY != 0 && declared.Access != spirv.AccessRead, m.flags&cl.MEM_WRITE_ONLY != 0 && declared.Access != spirv.AccessWrite:
		return argument{}, cl.INVALID_ARG_VALUE
	}
	return argument{slot: abi.Slot{Address: addressOf(&m.image.view)}, memory: m}, nil
}

func imageKindOf(t *spirv.Image) uint32 {
	if t.Arrayed {
		return map[string]uint32{"1D": cl.MEM_OBJECT_IMAGE1D_ARRAY, "2D": cl.MEM_OBJECT_IMAGE2D_ARRAY}[t.Dim]
	}
	return map[string]uint32{
		"1D": cl.MEM_OBJECT_IMAGE1D, "2D": cl.MEM_OBJECT_IMAGE2D, "3D": cl.MEM_OBJECT_IMAGE3D, "Buffer": cl.MEM_OBJECT_IMAGE1D_BUFFER,
	}[t.Dim]
}

func SetKernelArgSVMPointer(k *Kernel, index uint32, address uintptr) error {
	if int(index) >= len(k.Arguments) {
		return cl.INVALID_ARG_INDEX
	}
	if t := k.Arguments[index].Type; t.Kind != spirv.DataPointer || isLocal(t) {
		return cl.INVALID_ARG_VALUE
	}
	k.set(index, argument{slot: abi.Slot{Address: address}, isUnbounded: true})
	return nil
}

// localBytes is the workgroup memory that the function needs with these arguments.
func (f *function) localBytes(arguments []argument) uint64 {
	bytes := f.WorkgroupBytes
	for i, a := range arguments {
		if isLocal(f.Arguments[i].Type) {
			bytes += min(a.slot.Size, anywhere/abi.MaxInvocations)
		}
	}
	return bytes
}

func GetKernelArgInfo(k *Kernel, index, name uint32) (Info, error) {
	switch note := &k.note; {
	case int(index) >= len(k.Arguments):
		return nil, cl.INVALID_ARG_INDEX
	case min(len(note.Names), len(note.Types), len(note.Qualifiers)) < len(k.Arguments):
		return nil, cl.KERNEL_ARG_INFO_NOT_AVAILABLE
	}
	declared, access, qualifiers := &k.Arguments[index], cl.KERNEL_ARG_ACCESS_NONE, uint64(0)
	if declared.Type.Kind == spirv.DataImage {
		access = map[spirv.Access]int{
			spirv.AccessRead: cl.KERNEL_ARG_ACCESS_READ_ONLY, spirv.AccessWrite: cl.KERNEL_ARG_ACCESS_WRITE_ONLY,
			spirv.AccessReadWrite: cl.KERNEL_ARG_ACCESS_READ_WRITE,
		}[declared.Access]
	}
	for word := range strings.FieldsSeq(k.note.Qualifiers[index]) {
		qualifiers |= map[string]uint64{"const": cl.KERNEL_ARG_TYPE_CONST, "restrict": cl.KERNEL_ARG_TYPE_RESTRICT, "volatile": cl.KERNEL_ARG_TYPE_VOLATILE}[word]
	}
	return answers{
		cl.KERNEL_ARG_ADDRESS_QUALIFIER: addressSpaceOf(declared.Type),
		cl.KERNEL_ARG_ACCESS_QUALIFIER:  access,
		cl.KERNEL_ARG_TYPE_NAME:         k.note.Types[index],
		cl.KERNEL_ARG_TYPE_QUALIFIER:    qualifiers,
		cl.KERNEL_ARG_NAME:              k.note.Names[index],
	}.to(name)
}
