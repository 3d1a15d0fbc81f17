// Package llvmgen holds what translating gives: a module of LLVM IR, which
// prints as LLVM assembly or in MLIR's LLVM dialect.
package llvmgen

import "github.com/spirv2ll/spirv2ll/internal/ir"

// The LLVM versions that [Module.AppendLL] writes for.
const (
	OldestLLVM  = ir.OldestLLVM
	DefaultLLVM = ir.DefaultLLVM
)

// Module is one LLVM module. It is not safe for concurrent use.
type Module ir.Module

// AppendLL appends m as LLVM assembly. Every LLVM from the given version on
// reads it; 0 is DefaultLLVM. The same module always gives the same bytes.
func (m *Module) AppendLL(dst []byte, llvmVersion int) []byte {
	return (*ir.Module)(m).AppendLL(dst, llvmVersion)
}

// AppendMLIR appends m in the LLVM dialect of MLIR 22, with the NVVM and ROCDL
// dialects' operations for a GPU's intrinsics. The same module always gives the same bytes.
func (m *Module) AppendMLIR(dst []byte) []byte { return (*ir.Module)(m).AppendMLIR(dst) }

// String returns m as LLVM assembly.
func (m *Module) String() string { return (*ir.Module)(m).String() }

// Verify returns the first rule of LLVM IR that m breaks, or nil.
func (m *Module) Verify() error { return (*ir.Module)(m).Verify() }
