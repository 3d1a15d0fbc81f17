package driver

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spirv2ll/spirv2ll/internal/lower"
	"github.com/spirv2ll/spirv2ll/internal/target/amdgpu"
	"github.com/spirv2ll/spirv2ll/internal/target/cpu"
	"github.com/spirv2ll/spirv2ll/internal/target/gpu"
	"github.com/spirv2ll/spirv2ll/internal/target/nvptx"
	"github.com/spirv2ll/spirv2ll/llvmgen"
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
	verify := os.Getenv("SPIRV2LL_VERIFY") != ""
	if options.Target == CPU {
		kernels, err := cpu.Compile(p, cpu.Options{
			Machine: cpu.Describe(options.CPU, options.Triple, options.VectorBits), Lanes: options.Lanes,
			Robust: true, NoGlobalOffset: true, SmallBuffers: true, SymbolPrefix: options.SymbolPrefix, Verify: verify,
		})
		if err == nil && kernels[0].HasScalarCode {
			return &Result{Module: p.Module, Kernels: kernels, Passes: cpuPasses + scalarPasses}, nil
		}
		return &Result{Module: p.Module, Kernels: kernels, Passes: cpuPasses}, err
	}
	vendor, err := options.vendor()
	if err != nil {
		return nil, err
	}
	err = gpu.Compile(p, []spirv.EntryPoint{{GPU: launch}}, gpu.Options{Vendor: vendor, Robust: true, Verify: verify, AfterStep: func(string) {}})
	return &Result{Module: p.Module, Passes: fmt.Sprintf("default<O%d>", options.OptLevel)}, err
}

func (o *Options) vendor() (gpu.Vendor, error) {
	version := cmp.Or(o.LLVMVersion, llvmgen.DefaultLLVM)
	if o.Target == AMDGPU {
		return amdgpu.New(o.CPU, o.Triple, version)
	}
	return nvptx.New(o.CPU, o.Triple, version)
}
