package runarg

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/layout"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// declaredTypes returns the types that the module gives a place. Variables that alias one binding give several.
func (s *Set) declaredTypes(p place) (types []*spirv.DataType) {
	if p.param < 0 || s.Reflect == nil || s.Reflect() == nil {
		return nil
	}
	switch param, entry := s.Params[p.param], s.Reflect(); {
	case param.Arg >= 0 && param.Arg < len(entry.Arguments):
		types = append(types, entry.Arguments[param.Arg].Type)
	case param.Kind == compute.KindPushConstants:
		for _, block := range entry.PushConstants {
			types = append(types, block.Type)
		}
	default:
		for _, b := range entry.Bindings {
			if b.Set == param.Set && b.Binding == param.Binding {
				types = append(types, b.Type)
			}
		}
	}
	return types
}

// declared returns the layouts of a place's memory. There are none if its type is unknown, or a handle.
func (s *Set) declared(p place) (layouts []*layout.Layout) {
	for _, t := range s.declaredTypes(p) {
		switch {
		case t.Kind == spirv.DataImage || t.Kind == spirv.DataOpaque:
		case s.Params[p.param].Arg >= 0:
			layouts = append(layouts, layout.OfArgument(t))
		default:
			layouts = append(layouts, layout.Of(t, false))
		}
	}
	return slices.DeleteFunc(layouts, func(l *layout.Layout) bool { return l == nil })
}

// usedAs names the scalars that a kernel takes a buffer for, if no declared type says them all.
func (s *Set) usedAs(p place) []string {
	if len(s.declaredTypes(p)) == 0 || s.Params[p.param].Arg < 0 {
		return nil
	}
	return s.Reflect().Arguments[s.Params[p.param].Arg].UsedAs
}

// firstDeclared returns the layout by which a place is shown, or nil.
func (s *Set) firstDeclared(p place) *layout.Layout {
	if layouts := s.declared(p); len(layouts) > 0 {
		return layouts[0]
	}
	return nil
}

// sampledType returns the type that an image's texels are used as, or 0. A kernel's integers take the sign of the data.
func (s *Set) sampledType(p place, pieces []piece) datafile.Type {
	for _, t := range s.declaredTypes(p) {
		for t.Kind == spirv.DataArray {
			t = t.Element
		}
		if t.Kind != spirv.DataImage || t.Element.Kind != spirv.DataScalar {
			continue
		}
		sampled := datafile.ParseType(t.Element.Name)
		if s.Params[p.param].Arg >= 0 && !sampled.IsFloat() && len(pieces) > 0 && pieces[0].Type != 0 {
			return sampled.WithSign(pieces[0].Type.IsSigned() || pieces[0].Type.IsFloat())
		}
		return sampled
	}
	return 0
}
