package cheader

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// paramWriter writes the fields of a kernel's arguments, and the code that puts them in slots.
type paramWriter struct {
	typeWriter
	entry        *spirv.EntryPoint
	specs        []spirv.SpecConstant
	names        namespace
	fields, code strings.Builder
	sharedSlot   string // all extern __shared__ arrays are one
}

// field adds a field of a type like "float " or "float *", and returns the expression for it.
func (w *paramWriter) field(typ, name, fallback, comment string) string {
	name = w.names.claim(name, fallback)
	if comment != "" {
		comment = " /* " + comment + " */"
	}
	fmt.Fprintf(&w.fields, "  %s%s;%s\n", typ, name, comment)
	return "args->" + name
}

// companion adds a field that is named after another.
func (w *paramWriter) companion(typ, field, suffix, comment string) string {
	return w.field(typ, strings.TrimRight(strings.TrimPrefix(field, "args->"), "_")+suffix, "", comment)
}

func (w *paramWriter) statement(format string, args ...any) {
	fmt.Fprintf(&w.code, "  "+format+"\n", args...)
}

func (w *paramWriter) param(i int, p *abi.Param) {
	name, fallback, place := cmp.Or(p.Name, p.Block), fmt.Sprint("arg", p.Arg), ""
	if p.Arg < 0 {
		fallback, place = fmt.Sprintf("binding%d_%d", p.Set, p.Binding), fmt.Sprintf("%d:%d", p.Set, p.Binding)
	}
	slot := fmt.Sprintf("slots[%d]", i)
	pointer := func(typ string) string { return w.field(typ+" *", name, fallback, place) }
	switch {
	case p.IsArray:
		field := pointer("const spirv2ll_slot")
		w.statement("%s = spirv2ll_slot_(&job, %s && %s >= %d, %[2]s, %[3]s);", slot, field, w.companion("size_t ", field, "_count", ""), max(p.Count, 1))
	case p.Has32BitAddress:
		field := pointer(w.pointee(w.entry.Arguments[p.Arg]))
		w.statement("%s = spirv2ll_slot_(&job, %s <= %#x, %s, %[2]s);", slot, w.companion("size_t ", field, "_bytes", ""), abi.MaxBufferBytes, field)
	case p.Kind == abi.Buffer && p.Arg >= 0:
		w.statement("%s.address = %s;", slot, pointer(w.pointee(w.entry.Arguments[p.Arg])))
		w.statement("%s.size = %#x;", slot, abi.MaxBufferBytes)
	case p.Kind == abi.Buffer:
		w.buffer(slot, p, fallback, place)
	case p.Kind == abi.PushConstants:
		w.value(i, p, w.entry.PushConstants[0].Type, "push", "")
	case p.Kind == abi.Value:
		w.value(i, p, w.entry.Arguments[p.Arg].Type, name, fallback)
	case p.Kind == abi.Local && p.Arg < 0 && w.sharedSlot != "":
		w.statement("%s = %s;", slot, w.sharedSlot)
	case p.Kind == abi.Local:
		if p.Arg < 0 {
			name, w.sharedSlot = "shared", slot
		}
		w.statement("%s = spirv2ll_local_(&job, %s);", slot, w.field("size_t ", cmp.Or(Identifier(name), fallback)+"_bytes", "", "of workgroup memory"))
	case p.Kind == abi.ImageHandle:
		w.statement("%s = spirv2ll_slot_(&job, %s != NULL, %[2]s, 0);", slot, pointer("const spirv2ll_image"))
	case p.Kind == abi.SamplerHandle:
		w.statement("%s = spirv2ll_slot_(&job, %s != NULL, %[2]s, 0);", slot, pointer("const spirv2ll_sampler"))
	case p.Kind == abi.SampledImageHandle:
		image := pointer("const spirv2ll_image")
		w.statement("%s = spirv2ll_slot_(&job, %s && %s, %[2]s, (uintptr_t)%[3]s);", slot, image, w.companion("const spirv2ll_sampler *", image, "_sampler", ""))
	case p.Kind == abi.SpecConstant:
		w.specConstant(slot, p)
	}
}

func constIf(readOnly bool) string {
	if readOnly {
		return "const "
	}
	return ""
}

// pointee leaves integers open, since a kernel's have no sign, and C refuses a pointer to the other one.
func (w *paramWriter) pointee(arg spirv.Argument) string {
	name := "void"
	if t := arg.Type.Element; t != nil && t.Size > 1 && (t.Kind != spirv.DataScalar || !strings.HasPrefix(t.Name, "u")) {
		name = w.padded(t, t.Size).name
	}
	return constIf(arg.Access == spirv.AccessRead) + name
}

// buffer gives a block that is only an array as a pointer to its elements, and
// one that has several types as bytes.
func (w *paramWriter) buffer(slot string, p *abi.Param, fallback, place string) {
	var blocks []*spirv.DataType
	for _, b := range w.entry.Bindings {
		if b.Set == p.Set && b.Binding == p.Binding {
			blocks = append(blocks, b.Type)
		}
	}
	name, typ, head, stride, suffix, counted := cmp.Or(p.Name, p.Block), "void", uint64(0), uint64(1), "_bytes", ""
	if len(blocks) == 1 && len(blocks[0].Members) > 0 {
		block := blocks[0]
		last := block.Members[len(block.Members)-1]
		isOpen := last.Type.Kind == spirv.DataArray && last.Type.Count == 0
		switch {
		case !isOpen:
			typ, head, suffix = w.convert(block).name, max(block.Size, p.Bytes), ""
		case last.Offset > 0:
			typ, head, stride, suffix = w.convert(block).name, last.Offset, last.Type.Stride, "_count"
			counted = "of its last member"
		default:
			stride, suffix = last.Type.Stride, "_count"
			if element := w.padded(last.Type.Element, stride); element.size == stride {
				typ = element.name
			}
		}
	}
	field, count := w.field(constIf(p.ReadOnly)+typ+" *", name, fallback, place), "0"
	if suffix != "" {
		count = w.companion("size_t ", field, suffix, counted)
	}
	w.statement("%s = spirv2ll_buffer_(&job, %s, %d, %s, %d);", slot, field, head, count, stride)
}

// value copies its field, since the kernel may count on more alignment than C gives.
func (w *paramWriter) value(i int, p *abi.Param, t *spirv.DataType, name, fallback string) {
	typ := w.padded(t, t.Size)
	field := w.field(typ.name+" ", name, fallback, "")
	w.statement("SPIRV2LL_ALIGNED uint8_t value%d[%d] = {0};", i, max(p.Bytes, typ.size))
	w.statement("slots[%d] = spirv2ll_slot_(&job, 1, memcpy(value%[1]d, &%s, %d), sizeof value%[1]d);", i, field, typ.size)
}

func (w *paramWriter) specConstant(slot string, p *abi.Param) {
	typ := unsigned(p.Bytes)
	for _, c := range w.specs {
		if c.ID != nil && *c.ID == p.Binding {
			typ = scalar(c.Type, p.Bytes)
		}
	}
	field := w.field("const "+typ.name+" *", p.Name, fmt.Sprint("spec", p.Binding), fmt.Sprintf("SpecId %d; null for the default", p.Binding))
	w.statement("%s.size = UINT64_C(%#x);", slot, p.Default)
	w.statement("if (%s) memcpy(&%s.size, %[1]s, %[3]d);", field, slot, p.Bytes)
}
