package lower

import "github.com/spirv2ll/spirv2ll/spirv"

// A shader's images, samplers and logical pointers become addresses that the targets
// trust. So no module may make one from bytes.

func (t *typ) hasReference() bool {
	return t.holdsReference || t.image != nil || t.op == spirv.OpTypeSampler || t.isPointer() && t.class != spirv.StorageClassPhysicalStorageBuffer
}

func (l *lowerer) isTrusted(t *typ) bool { return l.Shader && l.options.Concrete && t.hasReference() }

func (l *lowerer) checkReferencesIn(t *typ, class spirv.StorageClass) {
	if l.isTrusted(t) && class != spirv.StorageClassUniformConstant && class != spirv.StorageClassPrivate && class != spirv.StorageClassFunction {
		l.fail(spirv.Malformed, "an image, a sampler or a logical pointer in the storage class %v, where any bytes could stand for it", class)
	}
}

func (l *lowerer) checkLoadedReferences() {
	if !l.isTrusted(l.resultType()) {
		return
	}
	pointer := l.argType(0)
	l.checkReferencesIn(l.resultType(), pointer.class)
	if pointer.pointee != 0 && l.typeOf(pointer.pointee) != l.resultType() {
		l.fail(spirv.Malformed, "the result type is not what the pointer points to")
	}
}

func (l *lowerer) checkConvertedReferences() {
	if l.isTrusted(l.resultType()) && !l.argType(0).hasReference() {
		l.fail(spirv.Malformed, "a logical pointer is made from a number")
	}
}
