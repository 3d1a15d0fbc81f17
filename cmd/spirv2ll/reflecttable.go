package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// propertiesTable writes properties for people to read.
type propertiesTable struct{ *tabwriter.Writer }

// row escapes control characters, since the names in its cells come from the module.
func (t propertiesTable) row(cells ...string) {
	for len(cells) > 1 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	for i, cell := range cells {
		quoted := strconv.Quote(cell)
		cells[i] = quoted[1 : len(quoted)-1]
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}

func (t propertiesTable) module(p *spirv.Properties) {
	t.row("SPIR-V", fmt.Sprintf("%s, %s, %s", p.SPIRVVersion, p.AddressingModel, p.MemoryModel))
	t.row("capabilities", strings.Join(p.Capabilities, ", "))
	if len(p.Extensions) > 0 {
		t.row("extensions", strings.Join(p.Extensions, ", "))
	}
	for i := range p.EntryPoints {
		t.entryPoint(&p.EntryPoints[i])
	}
	for i, c := range p.SpecConstants {
		if i == 0 {
			t.row("")
			t.row("specialization constants")
		}
		id, changed := "-", ""
		if c.ID != nil {
			id = fmt.Sprint(*c.ID)
		}
		if c.Value != c.Default {
			changed = " (default " + c.Default + ")"
		}
		t.row("  "+id, c.Name, c.Type, c.Value+changed)
	}
	t.symbols("imports", p.Imports)
	t.symbols("exports", p.Exports)
}

func (t propertiesTable) symbols(title string, symbols []spirv.Symbol) {
	for i, s := range symbols {
		if i == 0 {
			t.row("")
			t.row(title)
		}
		t.row("  "+s.Name, s.Type)
	}
}

func (t propertiesTable) entryPoint(e *spirv.EntryPoint) {
	t.row("")
	t.row(fmt.Sprintf("entry point %s (%s)", e.Name, e.Model))
	for _, mode := range e.Modes {
		t.row("  mode", strings.Join(append([]string{mode.Name}, mode.Operands...), " "))
	}
	if size := e.WorkgroupSize; size != [3]uint32{} {
		t.row("  workgroup size", fmt.Sprintf("%d x %d x %d", size[0], size[1], size[2]))
	}
	if e.WorkgroupBytes > 0 {
		t.row("  workgroup memory", fmt.Sprintf("%d bytes", e.WorkgroupBytes))
	}
	for _, b := range e.Bindings {
		name := b.Name
		if b.Count != 1 {
			name += lengthText(b.Count)
		}
		t.item(fmt.Sprintf("binding %d:%d", b.Set, b.Binding), name, b.Type, fmt.Sprintf("%s, %s", b.Kind, b.Access))
	}
	for _, v := range e.PushConstants {
		t.item("push constants", v.Name, v.Type, fmt.Sprintf("%d bytes", v.Type.Size))
	}
	for i, a := range e.Arguments {
		t.item(fmt.Sprintf("argument %d", i), a.Name, a.Type, cmp.Or(string(a.Access), fmt.Sprintf("%d bytes", a.Type.Size)))
	}
	t.stageVariables("input", e.Inputs)
	t.stageVariables("output", e.Outputs)
}

func (t propertiesTable) stageVariables(direction string, variables []spirv.Variable) {
	for _, v := range variables {
		place := direction
		if v.Location != nil {
			place += fmt.Sprintf(" %d", *v.Location)
		}
		t.row("  "+place, cmp.Or(v.BuiltIn, v.Name), dataTypeText(v.Type))
	}
}

func (t propertiesTable) item(place, name string, typ *spirv.DataType, note string) {
	t.row("  "+place, name, dataTypeText(typ), note)
	t.members(typ, "    ")
}

// members lists those of a struct, or of the struct that an array holds or a pointer points to.
func (t propertiesTable) members(typ *spirv.DataType, indent string) {
	for typ.Element != nil {
		typ = typ.Element
	}
	for _, member := range typ.Members {
		var notes []string
		for inner := member.Type; inner != nil && inner.Stride > 0; inner = inner.Element {
			notes = append(notes, fmt.Sprintf("stride %d", inner.Stride))
			if inner.RowMajor {
				notes = append(notes, "row-major")
			}
		}
		t.row(fmt.Sprintf("%s+%d", indent, member.Offset), member.Name, dataTypeText(member.Type), strings.Join(notes, ", "))
		t.members(member.Type, indent+"  ")
	}
}

func lengthText(count uint64) string {
	if count == 0 {
		return "[]"
	}
	return fmt.Sprintf("[%d]", count)
}

func dataTypeText(t *spirv.DataType) string {
	switch t.Kind {
	case spirv.DataVector:
		return fmt.Sprintf("vec%d<%s>", t.Count, dataTypeText(t.Element))
	case spirv.DataMatrix:
		return fmt.Sprintf("mat%dx%d<%s>", t.Count, t.Element.Count, dataTypeText(t.Element.Element))
	case spirv.DataArray:
		return lengthText(t.Count) + dataTypeText(t.Element)
	case spirv.DataStruct:
		return cmp.Or(t.Name, "struct")
	case spirv.DataPointer:
		if t.Element == nil {
			return fmt.Sprintf("ptr<%s>", t.StorageClass)
		}
		return fmt.Sprintf("ptr<%s, %s>", t.StorageClass, dataTypeText(t.Element))
	case spirv.DataImage:
		return imageText(t)
	default:
		return t.Name
	}
}

func imageText(t *spirv.DataType) string {
	text := "image" + t.Image.Dim
	if t.Image.Multisampled {
		text += "MS"
	}
	if t.Image.Arrayed {
		text += "Array"
	}
	switch {
	case t.Image.Format != spirv.ImageFormatUnknown.String():
		return text + "<" + t.Image.Format + ">"
	case t.Element.Kind == spirv.DataScalar:
		return text + "<" + t.Element.Name + ">"
	}
	return text
}
