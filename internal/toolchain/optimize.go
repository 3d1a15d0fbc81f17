package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Optimize runs passes of spirv-opt on a SPIR-V binary.
func Optimize(ctx context.Context, module []byte, passes []string) ([]byte, error) {
	for _, pass := range passes {
		// Its options that name files are short ones: -o and -Oconfig.
		if pass != "-O" && pass != "-Os" && (!strings.HasPrefix(pass, "--") || strings.ContainsAny(pass, `/\.`)) {
			return nil, fmt.Errorf("%q is not a pass of spirv-opt", pass)
		}
	}
	path, err := Optimizer.Find()
	if err != nil {
		return nil, err
	}
	return inScratch(outputName, func(dir string) error {
		if err := os.WriteFile(filepath.Join(dir, "in.spv"), module, 0o600); err != nil {
			return err
		}
		return run(ctx, dir, path, slices.Concat([]string{"in.spv", "-o", outputName, "--skip-validation"}, passes)...)
	})
}
