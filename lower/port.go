package lower

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Port is a scalar or a vector within a stage's input or output, with the decorations that it has or inherits.
type Port struct {
	Offset int64 // in the variable, in bytes
	Scalar *ir.Type
	Count  int
	Signed bool

	IsPlaced                   bool // it has a Location
	Location, Component, Index uint32
	IsBuiltIn                  bool
	BuiltIn                    spirv.BuiltIn
	// Element is its place in a built-in array, or which vertex it is of if it IsPerVertex.
	Element int

	IsFlat, IsLinear, AtCentroid, AtSample, IsPerVertex bool
}

// maxPorts is far more than any device has locations.
const maxPorts = 1 << 14

// describePorts assigns locations as Vulkan does.
func (l *lowerer) describePorts(v *Variable, id spirv.ID, t *typ) {
	if !l.options.Concrete || !l.Shader || v.Class != spirv.StorageClassInput && v.Class != spirv.StorageClassOutput {
		return
	}
	p := Port{}.decorated(l.ids[id].decorations)
	if !p.IsPerVertex || !t.isArray() {
		l.addPorts(v, t, p)
		return
	}
	for ; p.Element < min(t.count, 3); p.Element++ {
		l.addPorts(v, t.elem, p)
		p.Offset += l.Module.SizeOf(t.slot.stored)
	}
}

func (p Port) decorated(ds decorations) Port {
	if location, ok := ds.literal(spirv.DecorationLocation, whole); ok {
		p.IsPlaced, p.Location = true, location
	}
	if which, ok := ds.literal(spirv.DecorationBuiltIn, whole); ok {
		p.IsBuiltIn, p.BuiltIn = true, spirv.BuiltIn(which)
	}
	p.Component, _ = ds.literal(spirv.DecorationComponent, whole)
	if index, ok := ds.literal(spirv.DecorationIndex, whole); ok {
		p.Index = index
	}
	p.IsFlat = p.IsFlat || ds.has(spirv.DecorationFlat)
	p.IsLinear = p.IsLinear || ds.has(spirv.DecorationNoPerspective)
	p.AtCentroid = p.AtCentroid || ds.has(spirv.DecorationCentroid)
	p.AtSample = p.AtSample || ds.has(spirv.DecorationSample)
	p.IsPerVertex = p.IsPerVertex || ds.has(spirv.DecorationPerVertexKHR)
	return p
}

// addPorts adds those of a part of a variable, which starts at p. It returns the location that follows.
func (l *lowerer) addPorts(v *Variable, t *typ, p Port) uint32 {
	if int64(len(v.Ports))+int64(t.count) > maxPorts {
		l.fail(spirv.OverLimit, "an input or output of more than %d parts", maxPorts)
	}
	switch {
	case t.op == spirv.OpTypeStruct:
		for i, own := range l.ids[t.id].decorations.byMember(t.count) {
			member := p.decorated(own)
			member.Offset += l.Module.OffsetOf(t.stored, t.places[i].field)
			p.Location = l.addPorts(v, t.members[i], member)
			p.IsPlaced = member.IsPlaced
		}
	case t.isArray() || t.op == spirv.OpTypeMatrix:
		for range t.count {
			p.Location = l.addPorts(v, t.elem, p)
			p.Offset += l.Module.SizeOf(t.slot.stored)
			if p.IsBuiltIn {
				p.Element++
			}
		}
	default:
		p.Scalar, p.Count, p.Signed = t.scalar().stored, max(t.count, 1), t.scalar().signed
		v.Ports = append(v.Ports, p)
		p.Location += uint32((p.Count*max(p.Scalar.Bits, 32) + 127) / 128)
	}
	return p.Location
}
