package runarg

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// declared returns the type that the module gives an item's buffer, or nil.
func (s *Set) declared(it *item) *layout {
	if it.param < 0 || s.Params[it.param].Kind != compute.KindBuffer {
		return nil
	}
	param, entry := s.Params[it.param], s.Reflect()
	if entry == nil {
		return nil
	}
	if param.Arg >= 0 && param.Arg < len(entry.Arguments) {
		pointee := entry.Arguments[param.Arg].Type.Element
		// Kernel integers have no sign, so what the user wrote says more.
		if pointee == nil || pointee.Kind == spirv.DataScalar && it.source.Type != 0 {
			return nil
		}
		return &layout{element: layoutOf(pointee), stride: int(pointee.Size)}
	}
	i := slices.IndexFunc(entry.Bindings, func(b spirv.Binding) bool { return b.Set == param.Set && b.Binding == param.Binding })
	if i < 0 {
		return nil
	}
	return layoutOf(entry.Bindings[i].Type)
}

func layoutOf(t *spirv.DataType) *layout {
	switch t.Kind {
	case spirv.DataScalar:
		return &layout{scalar: datafile.ParseType(t.Name)}
	case spirv.DataPointer:
		return &layout{scalar: datafile.U64}
	case spirv.DataVector:
		return &layout{element: layoutOf(t.Element), count: int(t.Count), stride: int(t.Element.Size)}
	case spirv.DataArray, spirv.DataMatrix:
		l := &layout{element: layoutOf(t.Element), count: int(t.Count), stride: int(t.Stride)}
		if t.RowMajor && t.Kind == spirv.DataMatrix { // still shown a column at a time
			l.stride, l.element.stride = l.element.stride, l.stride
		}
		return l
	}
	l := new(layout)
	for i, member := range t.Members {
		l.fields = append(l.fields, field{cmp.Or(member.Name, strconv.Itoa(i)), int(member.Offset), layoutOf(member.Type)})
	}
	return l
}
