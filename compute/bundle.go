package compute

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/bundle"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// OpenBundle returns the program in a file from "spirv2ll bundle", whose [Program.Compile] only finds its
// kernels and needs no libLLVM. The file is machine code, and is trusted as that. output is as in [Options].
func OpenBundle(file []byte, output io.Writer) (*Program, error) {
	build, err := bundle.Decode(file)
	if err != nil {
		return nil, err
	}
	library, err := build.Load()
	if err != nil {
		return nil, err
	}
	kernels, structors := abi.SplitStructors(build.Kernels)
	return &Program{engine: engine.NewProgram(nil, engine.Config{Output: output, Prebuilt: func(entry engine.Entry) (*engine.Compiled, engine.Code, error) {
		k, err := findKernel(kernels, entry.Name)
		k.Local = cmp.Or(k.Local, k.Required, options.FullSize(entry.Local))
		return &engine.Compiled{Kernel: k, Structors: structors}, bundledCode{library}, err
	}})}, nil
}

func findKernel(kernels []abi.Kernel, entry string) (abi.Kernel, error) {
	name, _, _ := strings.Cut(entry, ":")
	if i := slices.IndexFunc(kernels, func(k abi.Kernel) bool { return k.Entry == name || name == "" && len(kernels) == 1 }); i >= 0 {
		return kernels[i], nil
	}
	var names []string
	for _, k := range kernels {
		names = append(names, k.Entry)
	}
	return abi.Kernel{}, fmt.Errorf("%w: name one of the entry points: %s", ErrLaunch, strings.Join(names, ", "))
}

// bundledCode implements engine.Code.
type bundledCode struct{ library cfunc.Library }

func (c bundledCode) Lookup(symbol string) (cfunc.Func, error) {
	if function := c.library.Lookup(symbol); function != 0 {
		return function, nil
	}
	return 0, fmt.Errorf("the bundle has no code for %s", symbol)
}

func (bundledCode) Close() {}
