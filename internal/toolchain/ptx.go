package toolchain

import (
	"context"
	"os"
	"path/filepath"
)

// Ptxas is NVIDIA's assembler.
var Ptxas = Tool{
	Name: "ptxas", Purpose: "--emit obj for nvptx", Env: "SPIRV2LL_PTXAS",
	Install:  "micromamba install -c conda-forge cuda-nvcc-tools; --emit asm needs none",
	commands: func() []string { return []string{"ptxas"} },
}

// Cubin assembles PTX for a processor such as sm_90.
func Cubin(ctx context.Context, ptx []byte, cpu string) ([]byte, error) {
	path, err := Ptxas.Find()
	if err != nil {
		return nil, err
	}
	return inScratch("out.cubin", func(dir string) error {
		if err := os.WriteFile(filepath.Join(dir, "in.ptx"), ptx, 0o600); err != nil {
			return err
		}
		return run(ctx, dir, path, "-arch="+cpu, "-o", "out.cubin", "in.ptx")
	})
}
