package toolchain

import (
	"context"
	"fmt"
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
	return Optimizer.convert(ctx, module, "in.spv", outputName, append([]string{"--skip-validation"}, passes...)...)
}
