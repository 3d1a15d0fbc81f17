package lower

import (
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// typ is a SPIR-V type with its two LLVM forms.
type typ struct {
	op spirv.Op
	id spirv.ID
	// value is the form in registers. stored is the form in memory, which has the
	// explicit layout and holds a bool as a byte.
	value, stored *ir.Type
	align         int64 // of its widest scalar
	leaves        int64 // how many scalars it has
	signed        bool
	// holdsReference says that a part of it is an image, a sampler or a logical pointer.
	holdsReference bool

	elem    *typ // of a vector, matrix or array; the image of a sampled image
	count   int
	members []*typ

	// slot is how each element of an array or a matrix is stored, and places is
	// how each member of a struct is.
	slot   slot
	places []place
	// row is the stored type of one row of a row-major matrix, or of the matrix
	// that this vector is a column of.
	row *ir.Type
	// strides, if set, say how a matrix or a column lies in memory, where that is known only at run time.
	strides *strides

	class   spirv.StorageClass // of a pointer
	pointee spirv.ID           // 0 if the pointer is untyped
	image   *builtin.Image
	// opaque is a handle's type in SPIR-V friendly IR, which names it even where its value is a pointer.
	opaque *ir.Type
	matrix *cooperativeMatrix
}

func (t *typ) member(i int) *typ {
	if t.op == spirv.OpTypeStruct {
		return t.members[i]
	}
	return t.elem
}

func (t *typ) isPointer() bool {
	return t.op == spirv.OpTypePointer || t.op == spirv.OpTypeUntypedPointerKHR
}

func (t *typ) isArray() bool { return t.op == spirv.OpTypeArray || t.op == spirv.OpTypeRuntimeArray }

// scalar returns the type of a vector's or a matrix's components, or t.
func (t *typ) scalar() *typ {
	for t.op == spirv.OpTypeVector || t.op == spirv.OpTypeMatrix {
		t = t.elem
	}
	return t
}

// friendlyAddressSpace numbers the storage classes as LLVM's SPIR-V tools do.
// Those that they lack keep their own number, moved clear of the others.
func friendlyAddressSpace(class spirv.StorageClass) int {
	if space, ok := friendlySpaces[class]; ok {
		return space
	}
	return 100 + int(class)
}

var friendlySpaces = map[spirv.StorageClass]int{
	spirv.StorageClassFunction: 0, spirv.StorageClassCrossWorkgroup: 1, spirv.StorageClassPhysicalStorageBuffer: 1,
	spirv.StorageClassUniformConstant: 2, spirv.StorageClassWorkgroup: 3, spirv.StorageClassGeneric: 4,
	spirv.StorageClassDeviceOnlyINTEL: 5, spirv.StorageClassHostOnlyINTEL: 6,
	spirv.StorageClassInput: 7, spirv.StorageClassOutput: 8, spirv.StorageClassCodeSectionINTEL: 0,
	spirv.StorageClassPrivate: 10, spirv.StorageClassStorageBuffer: 11, spirv.StorageClassUniform: 12,
	spirv.StorageClassPushConstant: 13,
}

// typeOf returns the type that an id declares.
func (l *lowerer) typeOf(id spirv.ID) *typ {
	info := &l.ids[id]
	if info.typ != nil {
		return info.typ
	}
	if info.def == nil || info.def.Type != 0 {
		l.fail(spirv.Malformed, "%%%d is not a type", id)
	}
	user := l.in
	l.in = info.def
	t := &typ{op: info.def.Op, id: id, leaves: 1}
	l.describe(t, info.def.Operands)
	if l.options.Concrete && t.value.IsOddInt() {
		t.stored = l.container(t.value)
	}
	if t.stored == nil {
		t.stored = t.value
	}
	if t.align == 0 {
		t.align = l.Module.AlignOf(t.stored)
	}
	if l.Module.SizeOf(t.stored) > maxTypeBytes {
		l.fail(spirv.OverLimit, "a type of more than %d bytes", int64(maxTypeBytes))
	}
	l.in, info.typ = user, t
	return t
}

const maxTypeBytes = 1 << 40

func (l *lowerer) describe(t *typ, words []uint32) {
	switch t.op {
	case spirv.OpTypeVoid, spirv.OpTypeFunction:
		t.value = ir.Void
	case spirv.OpTypeBool:
		t.value, t.stored = ir.I1, ir.I8
	case spirv.OpTypeInt:
		if words[0] == 0 {
			l.fail(spirv.Unsupported, "an integer of no bits")
		}
		t.value, t.signed = ir.Int(int(words[0])), words[1] != 0
	case spirv.OpTypeFloat:
		t.value = l.floatType(words)
	case spirv.OpTypeVector:
		l.describeVector(t, l.typeOf(spirv.ID(words[0])), int(words[1]))
	case spirv.OpTypeVectorIdEXT:
		l.describeVector(t, l.typeOf(spirv.ID(words[0])), l.length(words[1]))
	case spirv.OpTypeMatrix:
		l.describeArray(t, l.typeOf(spirv.ID(words[0])), int(words[1]))
	case spirv.OpTypeArray:
		l.describeArray(t, l.typeOf(spirv.ID(words[0])), l.length(words[1]))
	case spirv.OpTypeRuntimeArray:
		l.describeArray(t, l.typeOf(spirv.ID(words[0])), 0)
	case spirv.OpTypeStruct:
		l.describeStruct(t, words)
	case spirv.OpTypeOpaque:
		name, _ := spirv.DecodeString(words)
		t.value = l.Module.NamedStruct(name, false)
	case spirv.OpTypePointer, spirv.OpTypeUntypedPointerKHR:
		t.class = spirv.StorageClass(words[0])
		t.value = ir.Pointer(l.options.AddressSpace(t.class))
		if l.convertsAddresses() {
			t.stored = ir.I32
		}
		if len(words) > 1 {
			t.pointee = spirv.ID(words[1])
		}
	case spirv.OpTypeCooperativeMatrixKHR:
		l.describeCooperativeMatrix(t, words)
	default:
		l.describeHandle(t, words)
	}
}

func (l *lowerer) length(id uint32) int {
	n := l.number(id)
	if n > 1<<32-1 {
		l.fail(spirv.OverLimit, "a length of %d", n)
	}
	return int(n)
}

func (l *lowerer) floatType(words []uint32) *ir.Type {
	if len(words) > 1 {
		switch encoding := spirv.FPEncoding(words[1]); {
		case encoding == spirv.FPEncodingBFloat16KHR && words[0] == 16:
			return ir.BF16
		case words[0] == 8 && (encoding == spirv.FPEncodingFloat8E4M3EXT || encoding == spirv.FPEncodingFloat8E5M2EXT):
			l.hasFloat8 = true
			return ir.I8
		default:
			l.fail(spirv.Unsupported, "floats encoded as %v", encoding)
		}
	}
	switch words[0] {
	case 16:
		return ir.F16
	case 32:
		return ir.F32
	case 64:
		return ir.F64
	}
	l.fail(spirv.Unsupported, "a float of %d bits", words[0])
	return nil
}

const maxVector = 1 << 12

func (l *lowerer) describeVector(t, elem *typ, count int) {
	if kind := elem.value.Kind; count == 0 || kind != ir.KindInt && kind != ir.KindFloat && kind != ir.KindPointer {
		l.fail(spirv.Malformed, "a vector needs one scalar or more")
	}
	l.checkPointerVector(elem)
	if count > maxVector {
		l.fail(spirv.OverLimit, "a vector of more than %d components", maxVector)
	}
	t.op, t.elem, t.count, t.leaves, t.align = spirv.OpTypeVector, elem, count, int64(count), elem.align
	t.value = ir.Vector(elem.value, count)
	if t.value.IsOddInt() {
		t.align = min(t.align, l.Module.AlignOf(t.value))
	} else {
		t.stored = ir.Vector(elem.stored, count)
	}
}

// describeHandle handles the types whose inside a module cannot see.
func (l *lowerer) describeHandle(t *typ, words []uint32) {
	def := l.in
	switch t.op {
	case spirv.OpTypeImage:
		t.elem = l.typeOf(spirv.ID(words[0]))
		t.image = &builtin.Image{
			Dim: spirv.Dim(words[1]), Depth: words[2] == 1, Arrayed: words[3] != 0, Multisampled: words[4] != 0,
			Format: spirv.ImageFormat(words[6]), IsOfKernel: !l.Shader,
		}
	case spirv.OpTypeSampledImage:
		t.elem = l.typeOf(spirv.ID(words[0]))
		t.image, def = t.elem.image, l.ids[words[0]].def
	}
	if l.options.Concrete {
		switch t.op {
		case spirv.OpTypeSampledImage:
			t.value = l.Module.Struct(false, ir.Ptr, ir.Ptr)
		default:
			t.value = ir.Ptr
		}
		return
	}
	var types []*ir.Type
	var params []uint32
	for _, operand := range l.Source.Operands(def) {
		switch id := operand.Words[0]; {
		case !operand.Kind.IsID():
			params = append(params, operand.Words...)
		case l.ids[id].def.Type == 0:
			types = append(types, l.typeOf(spirv.ID(id)).value)
		case l.ids[id].value != nil && l.ids[id].value.Type.IsAggregate():
			l.fail(spirv.Unsupported, "a type with a composite for a parameter")
		default:
			params = append(params, uint32(l.number(id)))
		}
	}
	name := strings.TrimPrefix(t.op.String(), "OpType")
	if t.image != nil {
		params = append(params, uint32(spirv.AccessQualifierReadOnly))[:7]
		if l.typeOf(spirv.ID(def.Operands[0])).signed {
			name = "Signed" + name
		}
	}
	t.opaque = l.Module.Opaque("spirv."+name, handleSpace(t.op), types, params...)
	t.value = t.opaque
	if l.hasOpenCLForm() && isOpenCLHandle(t.op) {
		t.value = ir.Pointer(t.opaque.Space)
	}
}

func isOpenCLHandle(op spirv.Op) bool {
	return op >= spirv.OpTypeImage && op <= spirv.OpTypeSampledImage || op >= spirv.OpTypeEvent && op <= spirv.OpTypePipe ||
		op == spirv.OpTypePipeStorage
}

// handleSpace is the address space of the pointer that older SPIR used for a handle.
func handleSpace(op spirv.Op) int {
	switch op {
	case spirv.OpTypeSampler:
		return 2
	case spirv.OpTypeEvent, spirv.OpTypeDeviceEvent, spirv.OpTypeQueue, spirv.OpTypeReserveId:
		return 0
	}
	return 1
}

func (t *typ) resource() Resource {
	switch t.op {
	case spirv.OpTypeImage:
		return ImageHandle
	case spirv.OpTypeSampler:
		return SamplerHandle
	case spirv.OpTypeSampledImage:
		if t.image != nil && t.image.Dim == spirv.DimBuffer { // a texel buffer is never sampled
			return ImageHandle
		}
		return SampledImageHandle
	case spirv.OpTypeVoid, spirv.OpTypeBool, spirv.OpTypeInt, spirv.OpTypeFloat, spirv.OpTypeVector, spirv.OpTypeMatrix,
		spirv.OpTypeArray, spirv.OpTypeRuntimeArray, spirv.OpTypeStruct, spirv.OpTypePointer, spirv.OpTypeUntypedPointerKHR:
		return NoHandle
	}
	return OtherHandle
}
