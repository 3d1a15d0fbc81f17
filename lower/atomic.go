package lower

import (
	"github.com/spirv2ll/spirv2ll/spirv"
)

// widenAtomicScope gives a kernel's atomic on global memory at least the device's scope.
// Producers write OpenCL 1.2's, which are atomic across workgroups, with the workgroup's.
// Those take a generic pointer only in C++.
func (l *lowerer) widenAtomicScope(args []argument) {
	if l.Shader || l.in.Op.Class() != "Atomic" || l.in.Op == spirv.OpAtomicLoad || l.in.Op == spirv.OpAtomicStore {
		return
	}
	class, scope := args[0].t.class, &args[1].value
	isCPP := l.language == spirv.SourceLanguageCPP_for_OpenCL || l.language == spirv.SourceLanguageOpenCL_CPP
	if (*scope).Is(int64(spirv.ScopeWorkgroup)) && (class == spirv.StorageClassCrossWorkgroup || class == spirv.StorageClassGeneric && isCPP) {
		*scope = l.b.Int((*scope).Type, int64(spirv.ScopeDevice))
	}
}
