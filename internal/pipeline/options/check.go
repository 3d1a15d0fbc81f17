package options

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/cheader"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// ErrOptions reports options that have no meaning, whatever the module.
var ErrOptions = errors.New("wrong options")

// Wrong returns an ErrOptions with a cause.
func Wrong(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrOptions, fmt.Sprintf(format, args...))
}

// Check reports the first option that is out of range or does not suit the target.
func Check(o *Options) error {
	cpu, local := o.Target == CPU, FullSize(o.Local)
	switch {
	case o.Target > AMDGPU || o.Barrier > Yield || o.Bounds > Checked || o.Optimization > O3 || o.Builtins > OpenCL20Names:
		return Wrong("an enumeration is out of range")
	case o.LLVMVersion != 0 && o.LLVMVersion < ir.OldestLLVM:
		return Wrong("LLVM %d is too old; the oldest is %d", o.LLVMVersion, ir.OldestLLVM)
	case cpu && o.Barrier == Convergent:
		return Wrong("a CPU has no convergent barrier; use barrier split or yield")
	case !cpu && (o.Barrier == Split || o.Barrier == Yield):
		return Wrong("barriers split and yield are for target cpu; use that, or barrier convergent")
	case !cpu && o.Lanes != 0:
		return Wrong("lanes are for target cpu")
	case o.Tune != "" && (!cpu || !slices.Contains([]string{"avx512", "avx2", "sse", "neon"}, o.Tune)):
		return Wrong("tuning is for target cpu, and is avx512, avx2, sse or neon")
	case !slices.Contains([]int{0, 1, 4, 8, 16, 32, 64}, o.Lanes):
		return Wrong("lanes must be 1, 4, 8, 16, 32 or 64, not %d", o.Lanes)
	case float64(local[0])*float64(local[1])*float64(local[2]) > abi.MaxInvocations:
		return Wrong("a workgroup of %d×%d×%d has more than %d invocations", local[0], local[1], local[2], abi.MaxInvocations)
	case cheader.Identifier(o.SymbolPrefix) != o.SymbolPrefix:
		return Wrong("the prefix %q must be a letter, then letters, digits or _", o.SymbolPrefix)
	case o.Target == SPIRV && o.Bounds != BoundsDefault && o.Bounds != Off:
		return Wrong("target spirv checks no bounds; use target cpu, or bounds off")
	case o.Target != SPIRV && (o.Builtins != SPIRVNames || o.BuiltinGlobals):
		return Wrong("the form of builtins is for target spirv; the others define them")
	case o.BuiltinGlobals && o.Builtins != SPIRVNames:
		return Wrong("OpenCL C has no built-in variables; globals need SPIR-V's names")
	case o.Target == SPIRV && o.CPU != "":
		return Wrong("target spirv is for no one CPU; use target cpu, nvptx or amdgpu")
	}
	arches := [...][]string{
		SPIRV: {"spir"}, CPU: {"x86_64", "aarch64", "arm64"}, NVPTX: {"nvptx64"}, AMDGPU: {"amdgcn"},
	}[o.Target]
	if o.Triple != "" && !slices.ContainsFunc(arches, func(arch string) bool { return strings.HasPrefix(o.Triple, arch) }) {
		return Wrong("triple %q does not suit the target; it must start with %s", o.Triple, strings.Join(arches, " or "))
	}
	return nil
}
