package expr

import (
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Table returns the address of an internal constant that holds init, and adds
// it if the module has none. It lies in address space 4 if the module's triple
// is AMDGPU's or NVPTX's, and otherwise in 0.
func Table(b *ir.Builder, name string, init *ir.Value) X {
	space := 0
	if strings.HasPrefix(b.Triple, "amdgcn") || strings.HasPrefix(b.Triple, "nvptx") {
		space = 4
	}
	for _, g := range b.Globals {
		if g.Init == init && g.Constant && g.Address.Type.Space == space && strings.HasPrefix(g.Name, name) {
			return Of(b, g.Address)
		}
	}
	g := b.NewGlobal(name, init.Type, space)
	g.Init, g.Constant, g.Linkage, g.Align = init, true, ir.Internal, b.AlignOf(init.Type)
	return Of(b, g.Address)
}

// Index is the address of element i of the array of elem that x points to.
func (x X) Index(elem *ir.Type, i X) X { return x.With(x.B.GEP(elem, x.V, i.V)) }

// Load reads through x, which is aligned for t's scalar.
func (x X) Load(t *ir.Type) X { return x.With(x.B.Load(t, x.V, 0)) }

// LoadInvariant reads memory that does not change during a dispatch.
func (x X) LoadInvariant(t *ir.Type) X {
	y := x.Load(t)
	y.V.Flags |= ir.Invariant
	return y
}

// Store writes through x, which is aligned for y's scalar.
func (x X) Store(y X) X { return x.With(x.B.Store(x.V, y.V, 0)) }
