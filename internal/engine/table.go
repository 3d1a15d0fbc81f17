package engine

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
)

// Table is a descriptor set. It belongs to no kernel, and a call that it is bound to sees an array's later changes.
type Table struct {
	bindings []tableBinding // by number
}

// Binding is a row of a table's layout: so many descriptors of one kind.
type Binding struct {
	Number, Count uint32
	Kind          abi.ParamKind
}

type tableBinding struct {
	Binding
	slots []abi.Slot
	// samplers has the second halves of combined images and samplers, which may serve as either.
	samplers []abi.Slot
}

// NewTable returns a table of null descriptors.
func NewTable(layout ...Binding) *Table {
	t := &Table{bindings: make([]tableBinding, len(layout))}
	for i, b := range layout {
		t.bindings[i] = tableBinding{Binding: b, slots: slices.Repeat(nulls[b.Kind][:], int(b.Count))}
		if b.Kind == abi.SampledImageHandle {
			t.bindings[i].samplers = slices.Repeat(nulls[abi.SamplerHandle][:], int(b.Count))
		}
	}
	slices.SortFunc(t.bindings, func(a, b tableBinding) int { return cmp.Compare(a.Number, b.Number) })
	return t
}

func (t *Table) find(number uint32) *tableBinding {
	i, ok := slices.BinarySearchFunc(t.bindings, number, func(b tableBinding, number uint32) int { return cmp.Compare(b.Number, number) })
	if !ok {
		return nil
	}
	return &t.bindings[i]
}

// Set writes a descriptor, which is null if it has no address. It reports whether the table has that place.
func (t *Table) Set(binding, element uint32, slot abi.Slot) bool {
	b := t.find(binding)
	if b == nil || element >= b.Count {
		return false
	}
	null := nulls[b.Kind][0]
	if slot.Address == 0 {
		slot = null
	}
	if b.Kind == abi.SampledImageHandle {
		slot.Size = cmp.Or(slot.Size, null.Size)
		b.samplers[element] = abi.Slot{Address: uintptr(slot.Size)}
	}
	b.slots[element] = slot
	return true
}

// Get reads a descriptor, which is empty if the table lacks that place.
func (t *Table) Get(binding, element uint32) abi.Slot {
	if b := t.find(binding); b != nil && element < b.Count {
		return b.slots[element]
	}
	return abi.Slot{}
}

// Clone returns a table with the same descriptors.
func (t *Table) Clone() *Table {
	clone := &Table{bindings: slices.Clone(t.bindings)}
	for i, b := range t.bindings {
		clone.bindings[i].slots, clone.bindings[i].samplers = slices.Clone(b.slots), slices.Clone(b.samplers)
	}
	return clone
}

// slotsFor returns the descriptors of a parameter, or none if they are of another kind.
func (t *Table) slotsFor(p *abi.Param) []abi.Slot {
	switch b := t.find(p.Binding); {
	case b == nil:
	case b.Kind == p.Kind, b.Kind == abi.SampledImageHandle && p.Kind == abi.ImageHandle:
		return b.slots
	case p.Kind == abi.SamplerHandle:
		return b.samplers
	}
	return nil
}

// A null buffer is empty, and a null image has no texels. So they read as zeros, and writes to them are dropped.
var (
	nullImage   = abi.ImageView{Swizzle: [4]abi.Component{abi.Zero, abi.Zero, abi.Zero, abi.Zero}}
	nullSampler abi.Sampler
	// nulls has a descriptor of each kind, as an array of one.
	nulls = [abi.SpecConstant + 1][1]abi.Slot{
		abi.ImageHandle:        {{Address: uintptr(unsafe.Pointer(&nullImage))}},
		abi.SamplerHandle:      {{Address: uintptr(unsafe.Pointer(&nullSampler))}},
		abi.SampledImageHandle: {{Address: uintptr(unsafe.Pointer(&nullImage)), Size: uint64(uintptr(unsafe.Pointer(&nullSampler)))}},
	}
)

func unbound(p *abi.Param) abi.Slot {
	if p.IsArray {
		return abi.Slot{Address: uintptr(unsafe.Pointer(&nulls[p.Kind])), Size: 1}
	}
	return nulls[p.Kind][0]
}
