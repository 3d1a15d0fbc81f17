package lower

import (
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// linkage returns the name that an id is linked by, and how.
// Without the decoration, it is internal and has its OpName.
func (l *lowerer) linkage(id spirv.ID) (name string, linkage ir.Linkage, imported bool) {
	d := l.ids[id].decorations.find(spirv.DecorationLinkageAttributes, whole)
	if d == nil {
		return l.ids[id].name, ir.Internal, false
	}
	name, _ = spirv.DecodeString(d.Operands)
	switch spirv.LinkageType(d.Operands[len(d.Operands)-1]) {
	case spirv.LinkageTypeImport:
		return name, ir.External, true
	case spirv.LinkageTypeLinkOnceODR:
		return name, ir.LinkOnceODR, false
	case spirv.LinkageTypeExport:
		if strings.HasPrefix(name, "spirv.llvm_") { // llvm-spirv puts this body of an intrinsic into each module that uses it
			return name, ir.LinkOnceODR, false
		}
		return name, ir.External, false
	}
	return name, ir.Weak, false
}

// llvmLists are the variables that LLVM reads itself.
var llvmLists = []string{"llvm.global_ctors", "llvm.global_dtors", "llvm.used", "llvm.compiler.used"}

// refineLinkage says of a kernel module's symbols what matters only to a linker of LLVM IR.
func (l *lowerer) refineLinkage() {
	for _, in := range l.variables {
		if g := l.ids[in.Result].variable.Global; g != nil {
			l.refineGlobalLinkage(in, g)
		}
	}
	for _, body := range l.bodies {
		id := body[0].Result
		name, _, imported := l.linkage(id)
		if f := l.funcOf(uint32(id)); imported && !f.IsDeclaration() {
			f.Linkage = ir.AvailableExternally
		} else if imported && l.options.LLVMSymbols && strings.HasPrefix(name, "llvm.") {
			f.Name = name
		}
	}
}

func (l *lowerer) refineGlobalLinkage(in *spirv.Instruction, g *ir.Global) {
	name, _, imported := l.linkage(in.Result)
	_, initialiser := l.variableParts(in)
	switch {
	case g.Init == nil:
	case l.options.LLVMSymbols && slices.Contains(llvmLists, name):
		if name == "llvm.global_ctors" && len(l.programInits) > 0 {
			l.at(in)
			l.fail(spirv.Unsupported, "a list of constructors beside variables whose first values must be computed")
		}
		g.Name, g.Linkage, g.Constant = name, ir.Appending, false
	case imported:
		g.Linkage = ir.AvailableExternally
	case g.Linkage == ir.External && initialiser == 0 && g.Init.Is(0) && !g.Constant:
		g.Linkage = ir.Common // a tentative definition, which other modules may make too
	}
}
