package pipeline

import (
	"github.com/spirv2ll/spirv2ll/internal/backend/cpu"
	"github.com/spirv2ll/spirv2ll/internal/backend/gpu"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Lower is the first half of Compile, for a caller that changes the IR of one
// entry point before Finish. It also returns the Lanes to give to Finish.
func Lower(m *spirv.Module, options Options) (p *lower.Program, lanes int, err error) {
	if m, err = prepare(m, &options); err != nil {
		return nil, 0, err
	}
	if options.Target != CPU {
		vendor, err := options.vendor()
		if err != nil {
			return nil, 0, err
		}
		p, err = lowerChecked(m, gpu.LowerOptions(vendor), options)
		return p, 0, err
	}
	if usesWaves(m) {
		lanes = waveLanes
	}
	p, err = lowerChecked(m, cpu.LowerOptions(cpu.Options{Lanes: lanes}), options)
	return p, lanes, err
}

// Finish is the second half of Compile, for a program with one entry point,
// robust bounds, small buffers and no global offset. A GPU needs the launch.
func Finish(p *lower.Program, launch *spirv.GPUKernel, options Options) (*Result, error) {
	if options.Target == CPU {
		kernels, err := cpu.Compile(p, cpu.Options{
			Machine: cpu.Describe(options.CPU, options.Triple, options.VectorBits), Lanes: options.Lanes,
			Robust: true, NoGlobalOffset: true, SmallBuffers: true, SymbolPrefix: options.SymbolPrefix, Verify: options.verifies(),
		})
		return cpuResult(p, kernels), err
	}
	vendor, err := options.vendor()
	if err != nil {
		return nil, err
	}
	err = gpu.Compile(p, []spirv.EntryPoint{{GPU: launch}}, gpu.Options{Vendor: vendor, Robust: true, Verify: options.verifies()})
	return &Result{Module: p.Module, Passes: options.defaultPasses()}, err
}
