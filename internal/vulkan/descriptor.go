package vulkan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// DescriptorSetLayout has its bindings in order, without those that are always empty.
type DescriptorSetLayout struct{ bindings []binding }

type binding struct {
	// count is in bytes for an inline block.
	number, kind, count uint32
	isVariable          bool
	immutable           []*Sampler
}

func (b *binding) isDynamic() bool {
	return b.kind == vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || b.kind == vk.DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC
}

func (b *binding) isInline() bool { return b.kind == vk.DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK }

func (b *binding) hasSampler() bool {
	return b.kind == vk.DESCRIPTOR_TYPE_SAMPLER || b.kind == vk.DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
}

func (b *binding) paramKind() abi.ParamKind {
	switch b.kind {
	case vk.DESCRIPTOR_TYPE_SAMPLER:
		return abi.SamplerHandle
	case vk.DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, vk.DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER: // GLSL's samplerBuffer has the type of one
		return abi.SampledImageHandle
	case vk.DESCRIPTOR_TYPE_SAMPLED_IMAGE, vk.DESCRIPTOR_TYPE_STORAGE_IMAGE, vk.DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, vk.DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
		return abi.ImageHandle
	}
	return abi.Buffer
}

func newLayout(info *vk.DescriptorSetLayoutCreateInfo) *DescriptorSetLayout {
	layout, more := new(DescriptorSetLayout), vk.FindOrZero[vk.DescriptorSetLayoutBindingFlagsCreateInfo](info.PNext)
	flags := more.PBindingFlags.Slice(more.BindingCount)
	for i, given := range info.PBindings.Slice(info.BindingCount) {
		b := binding{number: given.Binding, kind: given.DescriptorType, count: given.DescriptorCount}
		b.isVariable = flags != nil && flags[i]&vk.DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT != 0
		if b.hasSampler() {
			b.immutable = findAll[Sampler](given.PImmutableSamplers.Slice(b.count))
		}
		if b.count > 0 || b.isVariable {
			layout.bindings = append(layout.bindings, b)
		}
	}
	slices.SortFunc(layout.bindings, func(a, b binding) int { return cmp.Compare(a.number, b.number) })
	return layout
}

func CreateDescriptorSetLayout(_ *Device, info *vk.DescriptorSetLayoutCreateInfo, _ allocator, result *vk.Handle) error {
	return publish(newLayout(info), result)
}

func DestroyDescriptorSetLayout(_ *Device, h vk.Handle, _ allocator) { h.Free() }

func GetDescriptorSetLayoutSupport(_ *Device, info *vk.DescriptorSetLayoutCreateInfo, support *vk.DescriptorSetLayoutSupport) {
	var total uint64
	fits := true
	variable := vk.FindOrZero[vk.DescriptorSetVariableDescriptorCountLayoutSupport](support.PNext)
	variable.MaxVariableDescriptorCount = 0
	for _, b := range newLayout(info).bindings {
		descriptors, most := uint64(b.count), maxDescriptors-min(total, maxDescriptors)
		if b.isInline() {
			descriptors, most = 1, min(most, 1)*maxInlineBytes
		}
		if b.isVariable { // it is the last
			variable.MaxVariableDescriptorCount = uint32(most)
		}
		total, fits = total+descriptors, fits && uint64(b.count) <= most
	}
	support.Supported = bool32(fits)
}

// DescriptorSet has addresses, which keep nothing alive. The program keeps the objects that are used.
type DescriptorSet struct {
	layout *DescriptorSetLayout
	table  *engine.Table
	inline [][]byte
}

func newSet(layout *DescriptorSetLayout, variableCount uint32) *DescriptorSet {
	rows := make([]engine.Binding, len(layout.bindings))
	for i, b := range layout.bindings {
		rows[i] = engine.Binding{Number: b.number, Count: b.count, Kind: b.paramKind()}
		if b.isInline() {
			rows[i].Count = 1
		} else if b.isVariable {
			rows[i].Count = variableCount
		}
	}
	s := &DescriptorSet{layout: layout, table: engine.NewTable(rows...)}
	for i := range layout.bindings {
		b := &layout.bindings[i]
		for element := range b.immutable {
			s.set(b, uint32(element), abi.Slot{})
		}
		if b.isInline() {
			block := hostmem.Aligned(int(b.count), memoryAlign)
			s.inline = append(s.inline, block)
			s.set(b, 0, abi.Slot{Address: hostmem.Address(block), Size: uint64(b.count)})
		}
	}
	return s
}

// DescriptorPool only remembers its sets. It never runs out.
type DescriptorPool struct{ sets map[vk.Handle]struct{} }

func CreateDescriptorPool(_ *Device, _ uintptr, _ allocator, result *vk.Handle) error {
	return publish(&DescriptorPool{map[vk.Handle]struct{}{}}, result)
}

func DestroyDescriptorPool(_ *Device, h vk.Handle, _ allocator) {
	if p := find[DescriptorPool](h); p != nil {
		p.free(slices.Collect(maps.Keys(p.sets)))
	}
	h.Free()
}

func ResetDescriptorPool(d *Device, p *DescriptorPool, _ uint32) error {
	return FreeDescriptorSets(d, p, slices.Collect(maps.Keys(p.sets)))
}

func FreeDescriptorSets(_ *Device, p *DescriptorPool, handles []vk.Handle) error {
	p.free(handles)
	return nil
}

func (p *DescriptorPool) free(handles []vk.Handle) {
	for _, h := range handles {
		delete(p.sets, h)
		h.Free()
	}
}

func AllocateDescriptorSets(_ *Device, info *vk.DescriptorSetAllocateInfo, first vk.Pointer[vk.Handle]) error {
	p, results := find[DescriptorPool](info.DescriptorPool), first.Slice(info.DescriptorSetCount)
	variable, counts := vk.FindOrZero[vk.DescriptorSetVariableDescriptorCountAllocateInfo](info.PNext), make([]uint32, len(results))
	copy(counts, variable.PDescriptorCounts.Slice(variable.DescriptorSetCount))
	for i, layout := range findAll[DescriptorSetLayout](info.PSetLayouts.Slice(info.DescriptorSetCount)) {
		if err := publish(newSet(layout, counts[i]), &results[i]); err != nil {
			p.free(results[:i])
			clear(results)
			return err
		}
		p.sets[results[i]] = struct{}{}
	}
	return nil
}

// withOffsets returns the set's table with its dynamic buffers moved, and the offsets that are left.
func (s *DescriptorSet) withOffsets(offsets []uint32) (*engine.Table, []uint32) {
	table := s.table
	for _, b := range s.layout.bindings {
		for element := uint32(0); b.isDynamic() && element < b.count; element++ {
			if table == s.table { // such a set cannot be updated after it is bound
				table = table.Clone()
			}
			if slot := table.Get(b.number, element); slot.Address != 0 {
				table.Set(b.number, element, abi.Slot{Address: slot.Address + uintptr(offsets[0]), Size: slot.Size})
			}
			offsets = offsets[1:]
		}
	}
	return table, offsets
}

func CmdBindDescriptorSets(c *CommandBuffer, _ uint32, _ *PipelineLayout, first uint32, handles []vk.Handle, offsets []uint32) {
	for i, h := range handles {
		if s := find[DescriptorSet](h); s != nil {
			var table *engine.Table
			table, offsets = s.withOffsets(offsets)
			c.bindTable(first+uint32(i), table)
		}
	}
}

func (c *CommandBuffer) bindTable(set uint32, table *engine.Table) {
	c.record(func(x *execution) error {
		x.sets[set] = table
		return nil
	})
}
