package toolchain

import (
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/openclc"
)

// prepareIR edits clang's LLVM IR into what both producers translate rightly.
func prepareIR(text []byte) []byte {
	// To OpenCL's drivers, a plain inline function is a definition.
	ir := strings.ReplaceAll(string(text), "\ndefine available_externally ", "\ndefine internal ")
	// Producers drop a trap. As an import it reaches us.
	ir = strings.ReplaceAll(ir, "void @llvm.trap()", "spir_func void @spirv.llvm_trap()")
	return []byte(openclc.Hide(ir))
}
