package native

import (
	"context"
	"runtime"
	"slices"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/bundle"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Bundle compiles m's kernels for Linux on some of x86-64-v4, x86-64-v3, x86-64 and aarch64, by default on all
// of this machine's architecture. The result is for compute.OpenBundle. It sets the target, the CPU and the triple of opts itself.
func Bundle(ctx context.Context, m *spirv.Module, opts spirv2ll.Options, processors ...string) ([]byte, error) {
	var names []string
	for _, p := range bundle.Processors {
		names = append(names, p.Name)
	}
	for _, name := range processors {
		if !slices.Contains(names, name) {
			return nil, options.Wrong("for a bundle, %s", suggest.NoneOf(name, names))
		}
	}
	if options.Reports(opts.Bounds) || opts.OpenSpecs || opts.NoGlobalOffset || opts.SmallBuffers {
		return nil, options.Wrong("a bundle has no checks and no open constants, and takes no promises about its dispatches")
	}
	var builds []bundle.Build
	for _, p := range bundle.Processors {
		if !slices.Contains(processors, p.Name) && (processors != nil || p.Arch != runtime.GOARCH) {
			continue
		}
		opts.Target, opts.CPU, opts.Triple = spirv2ll.TargetCPU, p.CPU, p.Triple
		library, kernels, err := compile(ctx, m, Options{Options: opts, Format: SharedLibrary})
		if err != nil {
			return nil, err
		}
		builds = append(builds, bundle.Build{Processor: p.Name, Kernels: kernels, Library: library})
	}
	return bundle.Encode(builds)
}
