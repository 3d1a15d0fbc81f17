package spirv

import (
	"github.com/spirv2ll/spirv2ll/llvmgen"
)

// What LLVM's optimiser must not see through is said with code that runs as it
// stands, so that a consumer with no use for it need not know of it.

// constantSpace is the address space of UniformConstant.
const constantSpace = 2

// markers makes the module's one anchor on demand.
type markers struct{ anchor *llvmgen.Global }

// loadAnchor gives true.
func (m *markers) loadAnchor(b *llvmgen.Builder) *llvmgen.Value {
	if m.anchor == nil {
		m.anchor = b.NewGlobal("spirv.anchor", llvmgen.I8, constantSpace)
		m.anchor.Init, m.anchor.Constant, m.anchor.Linkage, m.anchor.Align = b.Int(llvmgen.I8, 1), true, llvmgen.Internal, 1
	}
	load := b.Load(llvmgen.I8, m.anchor.Address, 1)
	load.Flags = llvmgen.Volatile
	return b.Compare(llvmgen.NE, load, b.Zero(llvmgen.I8))
}

// defineIdentity gives f a body that returns its argument. It is weak, so LLVM does not inline it.
func defineIdentity(f *llvmgen.Func) {
	if f.IsDeclaration() {
		b := llvmgen.NewBuilder(f)
		f.Linkage, b.Block = llvmgen.Weak, f.NewBlock("entry")
		b.Ret(f.Params[0])
	}
}
