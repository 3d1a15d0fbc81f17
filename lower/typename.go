package lower

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin/mangle"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// openCLName spells a type as OpenCL C does.
func (l *lowerer) openCLName(t *typ, unsigned bool) string {
	switch {
	case t.op == spirv.OpTypeVector, t.op == spirv.OpTypeMatrix:
		return l.openCLName(t.elem, unsigned) + strconv.Itoa(t.count)
	case t.op == spirv.OpTypeStruct:
		name := cmp.Or(l.ids[t.id].name, "structtype")
		if tag, rest, _ := strings.Cut(name, "."); tag == "struct" || tag == "union" {
			return tag + " " + rest
		}
		return name
	case t.op == spirv.OpTypeOpaque:
		return t.value.Name
	case t.op == spirv.OpTypePipe:
		return "pipe"
	case t.isArray():
		return "array"
	case t.isPointer():
		depth := 0
		for ; t.pointee != 0 && depth < maxChainDepth; depth++ {
			t = l.typeOf(t.pointee)
		}
		if t.isPointer() {
			return "void" + strings.Repeat("*", depth+1)
		}
		return l.openCLName(t, unsigned) + strings.Repeat("*", depth)
	case t.op == spirv.OpTypeImage:
		return t.image.OpenCLName() + "_t"
	case t.op == spirv.OpTypeSampler:
		return "sampler_t"
	case t.opaque != nil:
		return mangle.OpaqueName(t.opaque)
	}
	return mangle.ScalarName(t.value, unsigned)
}
