package spirv

import (
	"math"
	"math/bits"
	"strings"
)

// layouter describes types with their layouts. Decorations decide where there are any; otherwise a Kernel module
// has OpenCL C's layout, and a shader has each scalar at a multiple of its size.
type layouter struct {
	m            *Module
	notes        *annotations
	kernel       bool
	pointerBytes uint64
	// budget is how many more types may be described: a small module can have a vast tree of them.
	budget int
}

func newLayouter(m *Module, notes *annotations) *layouter {
	l := &layouter{m: m, notes: notes, kernel: m.hasCapability(CapabilityKernel), pointerBytes: 8, budget: maxReflectedTypes}
	m.eachOutsideFunctions(func(in *Instruction) {
		if in.Op == OpMemoryModel && AddressingModel(in.Operands[0]) == AddressingModelPhysical32 {
			l.pointerBytes = 4
		}
	})
	return l
}

// placement is what a type's layout takes from its surroundings.
type placement struct {
	matrixStride  uint64
	rowMajor      bool
	behindPointer bool
}

func alignUp(offset, alignment uint64) uint64 {
	alignment = max(alignment, 1)
	return (offset + alignment - 1) / alignment * alignment
}

func powerOfTwoAtLeast(n uint64) uint64 { return 1 << bits.Len64(max(n, 1)-1) }

func (l *layouter) layout(id ID, at placement) *DataType {
	t := l.m.def(id)
	l.budget--
	if t == nil || l.budget < 0 {
		return &DataType{Kind: DataOpaque}
	}
	switch t.Op {
	case OpTypeBool, OpTypeInt, OpTypeFloat:
		s := scalarOf(t)
		size := powerOfTwoAtLeast(uint64(s.width+7) / 8)
		if t.Op == OpTypeBool && !l.kernel {
			size = 4
		}
		if s.width > 64 {
			return &DataType{Kind: DataScalar, Name: s.String(), Size: alignUp(uint64(s.width), 64) / 8, alignment: 8}
		}
		return &DataType{Kind: DataScalar, Name: s.String(), Size: size, alignment: size}
	case OpTypeVector, OpTypeVectorIdEXT:
		return l.vector(t)
	case OpTypeMatrix:
		return l.matrix(t, at)
	case OpTypeArray, OpTypeRuntimeArray:
		d := &DataType{Kind: DataArray, Count: l.arrayLength(t), Element: l.layout(t.id(0), at)}
		d.Stride, d.alignment = alignUp(d.Element.Size, d.Element.alignment), d.Element.alignment
		if stride, found := l.notes.value(id, DecorationArrayStride); found {
			d.Stride = uint64(stride)
		}
		d.Size = d.Stride * d.Count
		return d
	case OpTypeStruct:
		return l.structure(t, at.behindPointer)
	case OpTypePointer, OpTypeUntypedPointerKHR:
		d := &DataType{Kind: DataPointer, StorageClass: StorageClass(t.Operands[0]).String(), Size: l.pointerBytes, alignment: l.pointerBytes}
		if t.Op == OpTypePointer && !at.behindPointer {
			d.Element = l.layout(t.id(1), placement{behindPointer: true})
		}
		return d
	case OpTypeSampledImage:
		return l.layout(t.id(0), at)
	case OpTypeImage:
		image := imageOf(t)
		return &DataType{Kind: DataImage, Element: l.layout(image.sampledType, at), Image: &Image{
			Dim: image.dim.String(), Format: image.format.String(), Depth: image.depth, Arrayed: image.arrayed, Multisampled: image.multisampled,
		}}
	default:
		return &DataType{Kind: DataOpaque, Name: strings.TrimPrefix(t.Op.String(), "OpType")}
	}
}

// arrayLength returns zero for an array with no fixed length.
func (l *layouter) arrayLength(t *Instruction) uint64 {
	if t.Op == OpTypeRuntimeArray {
		return 0
	}
	if length, _ := l.m.constantValue(t.id(1)); !l.kernel || !meansUnsized(length) {
		return length
	}
	return 0
}

// meansUnsized reports whether the length is one that clang gives to an array declared with none, in a Kernel module.
func meansUnsized(length uint64) bool { return length == math.MaxUint32 || length == math.MaxUint64 }

func (l *layouter) vector(t *Instruction) *DataType {
	d := &DataType{Kind: DataVector, Count: uint64(t.Operands[1]), Element: l.layout(t.id(0), placement{})}
	if t.Op == OpTypeVectorIdEXT {
		d.Count, _ = l.m.constantValue(t.id(1))
	}
	d.Size, d.alignment = d.Count*d.Element.Size, d.Element.alignment
	if component := scalarOf(l.m.def(t.id(0))); component.op == OpTypeInt && component.width > 1 {
		d.Size = (d.Count*uint64(component.width) + 7) / 8 // odd widths are packed
	}
	if l.kernel {
		d.Size = powerOfTwoAtLeast(d.Size)
		d.alignment = d.Size
	}
	return d
}

func (l *layouter) matrix(t *Instruction, at placement) *DataType {
	column := l.vector(l.m.def(t.id(0)))
	d := &DataType{Kind: DataMatrix, Count: uint64(t.Operands[1]), Element: column, Stride: at.matrixStride, alignment: column.alignment}
	if d.Stride == 0 {
		d.Stride = column.Size
	} else {
		d.RowMajor = at.rowMajor
	}
	d.Size = d.Stride * d.Count
	if d.RowMajor {
		d.Size = d.Stride * column.Count
	}
	return d
}

func (l *layouter) structure(t *Instruction, behindPointer bool) *DataType {
	d := &DataType{Kind: DataStruct, Name: l.notes.name(t.Result), alignment: 1}
	packed, explicit := l.notes.has(t.Result, DecorationCPacked), false
	for i := uint32(0); int(i) < len(t.Operands) && l.budget >= 0; i++ {
		stride, _ := l.notes.memberValue(t.Result, i, DecorationMatrixStride)
		member := Member{
			Name: l.notes.names[annotationTarget{t.Result, i}], Offset: d.Size,
			Type: l.layout(t.id(int(i)), placement{uint64(stride), l.notes.memberHas(t.Result, i, DecorationRowMajor), behindPointer}),
		}
		if !packed {
			member.Offset, d.alignment = alignUp(d.Size, member.Type.alignment), max(d.alignment, member.Type.alignment)
		}
		if offset, found := l.notes.memberValue(t.Result, i, DecorationOffset); found {
			member.Offset, explicit = uint64(offset), true
		}
		d.Members, d.Size = append(d.Members, member), max(d.Size, member.Offset+member.Type.Size)
	}
	if !explicit {
		d.Size = alignUp(d.Size, d.alignment)
	}
	return d
}

// imageType is OpTypeImage's operands.
type imageType struct {
	sampledType                           ID
	dim                                   Dim
	depth, arrayed, multisampled, storage bool
	format                                ImageFormat
}

func imageOf(t *Instruction) imageType {
	o := t.Operands
	return imageType{ID(o[0]), Dim(o[1]), o[2] == 1, o[3] == 1, o[4] == 1, o[5] == 2, ImageFormat(o[6])}
}
