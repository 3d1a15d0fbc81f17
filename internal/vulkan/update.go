package vulkan

import (
	"iter"
	"reflect"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// places yields descriptors in a row, which goes on into the next bindings.
func (l *DescriptorSetLayout) places(number, element, count uint32) iter.Seq2[*binding, uint32] {
	return func(yield func(*binding, uint32) bool) {
		i := slices.IndexFunc(l.bindings, func(b binding) bool { return b.number >= number })
		for range count {
			for ; element >= l.bindings[i].count; i++ {
				element -= l.bindings[i].count
			}
			if !yield(&l.bindings[i], element) {
				return
			}
			element++
		}
	}
}

// set writes a descriptor, but for a sampler that is immutable.
func (s *DescriptorSet) set(b *binding, element uint32, slot abi.Slot) {
	switch {
	case len(b.immutable) == 0:
	case b.kind == vk.DESCRIPTOR_TYPE_SAMPLER:
		slot.Address = b.immutable[element].address()
	default:
		slot.Size = uint64(b.immutable[element].address())
	}
	s.table.Set(b.number, element, slot)
}

// These are 0 for nil, since the descriptor is all that there is.
func (s *Sampler) address() uintptr   { return uintptr(unsafe.Pointer(s)) }
func (v *ImageView) address() uintptr { return uintptr(unsafe.Pointer(v)) }

func (s *DescriptorSet) inlineByte(b *binding, offset uint32) *byte {
	return &cfunc.Bytes(s.table.Get(b.number, 0).Address, uintptr(b.count))[offset]
}

// write takes what each descriptor is made from at an address, and then at each stride.
func (s *DescriptorSet) write(number, element, count uint32, from, stride uintptr) {
	for b, element := range s.layout.places(number, element, count) {
		if b.isInline() {
			*s.inlineByte(b, element), stride = *vk.Pointer[byte](from).Get(), 1
		} else {
			s.set(b, element, slotOf(b, from))
		}
		from += stride
	}
}

func isTexelBuffer(kind uint32) bool {
	return kind == vk.DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER || kind == vk.DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
}

func slotOf(b *binding, from uintptr) abi.Slot {
	switch kind := b.paramKind(); {
	case kind == abi.Buffer:
		info := vk.Pointer[vk.DescriptorBufferInfo](from).Get()
		if buffer := find[Buffer](info.Buffer); buffer != nil {
			data := buffer.part(info.Offset, info.Range)
			return abi.Slot{Address: hostmem.Address(data), Size: uint64(len(data))}
		}
		return abi.Slot{}
	case isTexelBuffer(b.kind):
		return abi.Slot{Address: find[ImageView](*vk.Pointer[vk.Handle](from).Get()).address()}
	case kind == abi.SamplerHandle:
		return abi.Slot{Address: find[Sampler](vk.Pointer[vk.DescriptorImageInfo](from).Get().Sampler).address()}
	}
	info := vk.Pointer[vk.DescriptorImageInfo](from).Get()
	return abi.Slot{Address: find[ImageView](info.ImageView).address(), Size: uint64(find[Sampler](info.Sampler).address())}
}

func (s *DescriptorSet) apply(w *vk.WriteDescriptorSet) {
	from, stride := uintptr(w.PImageInfo), unsafe.Sizeof(vk.DescriptorImageInfo{})
	switch b := (binding{kind: w.DescriptorType}); {
	case b.isInline():
		from = uintptr(vk.Find[vk.WriteDescriptorSetInlineUniformBlock](w.PNext).PData)
	case b.paramKind() == abi.Buffer:
		from, stride = uintptr(w.PBufferInfo), unsafe.Sizeof(vk.DescriptorBufferInfo{})
	case isTexelBuffer(b.kind):
		from, stride = uintptr(w.PTexelBufferView), unsafe.Sizeof(vk.Handle(0))
	}
	s.write(w.DstBinding, w.DstArrayElement, w.DescriptorCount, from, stride)
}

func UpdateDescriptorSets(_ *Device, writes []vk.WriteDescriptorSet, copies []vk.CopyDescriptorSet) {
	for i := range writes {
		find[DescriptorSet](writes[i].DstSet).apply(&writes[i])
	}
	for _, c := range copies {
		source, target := find[DescriptorSet](c.SrcSet), find[DescriptorSet](c.DstSet)
		var slots []abi.Slot
		var bytes []byte
		for b, element := range source.layout.places(c.SrcBinding, c.SrcArrayElement, c.DescriptorCount) {
			if b.isInline() {
				bytes = append(bytes, *source.inlineByte(b, element))
			} else {
				slots = append(slots, source.table.Get(b.number, element))
			}
		}
		for b, element := range target.layout.places(c.DstBinding, c.DstArrayElement, c.DescriptorCount) {
			if b.isInline() {
				*target.inlineByte(b, element), bytes = bytes[0], bytes[1:]
			} else {
				target.set(b, element, slots[0])
				slots = slots[1:]
			}
		}
	}
}

// DescriptorUpdateTemplate says where descriptors lie in a program's struct.
type DescriptorUpdateTemplate struct {
	entries []vk.DescriptorUpdateTemplateEntry
}

func CreateDescriptorUpdateTemplate(_ *Device, info *vk.DescriptorUpdateTemplateCreateInfo, _ allocator, result *vk.Handle) error {
	return publish(&DescriptorUpdateTemplate{slices.Clone(info.PDescriptorUpdateEntries.Slice(info.DescriptorUpdateEntryCount))}, result)
}

func DestroyDescriptorUpdateTemplate(_ *Device, h vk.Handle, _ allocator) { h.Free() }

func UpdateDescriptorSetWithTemplate(_ *Device, s *DescriptorSet, t *DescriptorUpdateTemplate, data uintptr) {
	for _, e := range t.entries {
		s.write(e.DstBinding, e.DstArrayElement, e.DescriptorCount, data+uintptr(e.Offset), uintptr(e.Stride))
	}
}

// push binds and returns a set for the caller to write, which starts as what was last pushed with such a layout.
func (c *CommandBuffer) push(layouts *PipelineLayout, number uint32) *DescriptorSet {
	layout, last := layouts.sets[number], c.pushed[number]
	if last != nil && (last.layout == layout || reflect.DeepEqual(last.layout, layout)) {
		c.pushed[number] = &DescriptorSet{layout: layout, table: last.table.Clone()}
	} else {
		c.pushed[number] = newSet(layout, 0)
	}
	c.bindTable(number, c.pushed[number].table)
	return c.pushed[number]
}

func CmdPushDescriptorSet(c *CommandBuffer, _ uint32, layouts *PipelineLayout, number uint32, writes []vk.WriteDescriptorSet) {
	s := c.push(layouts, number)
	for i := range writes {
		s.apply(&writes[i])
	}
}

func CmdPushDescriptorSetWithTemplate(c *CommandBuffer, t *DescriptorUpdateTemplate, layouts *PipelineLayout, number uint32, data uintptr) {
	UpdateDescriptorSetWithTemplate(nil, c.push(layouts, number), t, data)
}
