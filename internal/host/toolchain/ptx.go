package toolchain

import (
	"context"
)

// Ptxas is NVIDIA's assembler.
var Ptxas = Tool{
	Name: "ptxas", Purpose: "--emit obj for nvptx", Env: "SPIRV2LL_PTXAS",
	Install:  "micromamba install -c conda-forge cuda-nvcc-tools; --emit asm needs none",
	commands: func() []string { return []string{"ptxas"} },
}

// Cubin assembles PTX for a processor such as sm_90.
func Cubin(ctx context.Context, ptx []byte, cpu string) ([]byte, error) {
	return Ptxas.convert(ctx, ptx, "in.ptx", "out.cubin", "-arch="+cpu)
}
