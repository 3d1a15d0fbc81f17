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
	for i := range l.ids {
		info := &l.ids[i]
		if info.def == nil || info.value == nil || info.def.Op != spirv.OpFunction && info.variable == nil {
			continue
		}
		name, _, imported := l.linkage(spirv.ID(i))
		switch symbol := info.value.Ref.(type) {
		case *ir.Func:
			if imported && !symbol.IsDeclaration() {
				symbol.Linkage = ir.AvailableExternally
			} else if imported && l.options.LLVMSymbols && strings.HasPrefix(name, "llvm.") {
				symbol.Name = name
			}
		case *ir.Global:
			_, initialiser := l.variableParts(info.def)
			switch {
			case l.options.LLVMSymbols && slices.Contains(llvmLists, name) && symbol.Init != nil:
				if name == "llvm.global_ctors" && len(l.programInits) > 0 {
					l.at(info.def)
					l.fail(spirv.Unsupported, "a list of constructors beside variables whose first values must be computed")
				}
				symbol.Name, symbol.Linkage, symbol.Constant = name, ir.Appending, false
			case imported && symbol.Init != nil:
				symbol.Linkage = ir.AvailableExternally
			case symbol.Linkage == ir.External && initialiser == 0 && symbol.Init != nil && symbol.Init.Is(0) && !symbol.Constant:
				symbol.Linkage = ir.Common // a tentative definition, which other modules may make too
			}
		}
	}
}
