package spirv

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// What LLVM's optimiser must not see through is said with code that runs as it
// stands, so that a consumer with no use for it need not know of it.

// constantSpace is the address space of UniformConstant.
const constantSpace = 2

// markers makes the module's one anchor on demand.
type markers struct{ anchor *ir.Global }

// loadAnchor gives true.
func (m *markers) loadAnchor(b *ir.Builder) *ir.Value {
	if m.anchor == nil {
		m.anchor = b.NewGlobal("spirv.anchor", ir.I8, constantSpace)
		m.anchor.Init, m.anchor.Constant, m.anchor.Linkage, m.anchor.Align = b.Int(ir.I8, 1), true, ir.Internal, 1
	}
	load := b.Load(ir.I8, m.anchor.Address, 1)
	load.Flags = ir.Volatile
	return b.Compare(ir.NE, load, b.Zero(ir.I8))
}

// defineIdentity gives f a body that returns its argument. It is weak, so LLVM does not inline it.
func defineIdentity(f *ir.Func) {
	if f.IsDeclaration() {
		b := ir.NewBuilder(f)
		f.Linkage, b.Block = ir.Weak, f.NewBlock("entry")
		b.Ret(f.Params[0])
	}
}
