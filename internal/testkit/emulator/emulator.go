// Package emulator runs a GPU target's IR on this machine, for tests. Each
// invocation is a thread, and the vendor's intrinsics do what their
// documentation says. It stands in for the CPU target, so that package compute,
// and all that is built on that, runs the GPU's kernels.
//
// A kernel that breaks an intrinsic's rules, or can never finish, panics.
package emulator

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Translator makes kernels run as they would on a processor such as sm_90 or gfx942. It is nil for an empty name.
func Translator(cpu string) pipeline.Translator {
	if cpu == "" {
		return nil
	}
	return func(ctx context.Context, m *spirv.Module, opts pipeline.Options, _ abi.Variant) (*pipeline.Result, error) {
		opts.CPU, opts.Lanes, opts.Target = cpu, 0, options.AMDGPU
		if strings.HasPrefix(cpu, "sm_") {
			opts.Target = options.NVPTX
		}
		if opts.Bounds == options.BoundsDefault { // as on the CPU
			opts.Bounds = options.Robust
		}
		return compile(ctx, m, opts)
	}
}

// kernel is what a launch needs to know. It comes from reflection, as a user's would.
type kernel struct {
	spirv.GPUKernel
	slots []abi.Param
	lanes int
	// inStep says that the lanes of a subgroup share a program counter, as AMD's do.
	inStep bool
	// staticBytes is where the dynamic part of workgroup memory starts.
	staticBytes int64
	formats     []string // from the metadata of AMD's printf
}

func compile(ctx context.Context, m *spirv.Module, opts pipeline.Options) (*pipeline.Result, error) {
	result, err := pipeline.Compile(ctx, m, opts)
	if err != nil {
		return nil, err
	}
	properties, err := m.Reflect(spirv.ReflectOptions{Entry: opts.Entry, Specs: opts.Specs})
	if err != nil {
		return nil, err
	}
	entries := slices.DeleteFunc(properties.EntryPoints, func(e spirv.EntryPoint) bool { return e.GPU == nil })
	if len(entries) != 1 {
		return nil, errors.New("name one entry point")
	}
	if !opts.NoGlobalOffset && (opts.Target != options.AMDGPU || entries[0].Model != "Kernel") {
		return nil, errors.New("only an OpenCL kernel on amdgpu has a global offset")
	}
	k := &kernel{GPUKernel: *entries[0].GPU, lanes: 32, inStep: opts.Target == options.AMDGPU}
	if k.inStep && !strings.HasPrefix(opts.CPU, "gfx1") {
		k.lanes = 64
	}
	if err := k.rehost(result.Module); err != nil {
		return nil, err
	}
	described := k.describe(&entries[0])
	if described.Local == [3]uint32{} {
		described.Local = opts.Local
	}
	return &pipeline.Result{Module: result.Module, Kernels: []abi.Kernel{described}, Optimiser: pipeline.TidyWide}, nil
}

// describe gives each argument or binding a slot, in the order of the parameters.
func (k *kernel) describe(e *spirv.EntryPoint) abi.Kernel {
	described := abi.Kernel{Entry: e.Name, Symbol: launchSymbol, Shader: e.Model == "GLCompute", Local: e.WorkgroupSize, Lanes: k.lanes}
	described.Prints = true
	takesOffsets := false
	for i, p := range k.Parameters {
		param := abi.Param{Name: p.Name, Arg: i}
		if k.sharesSlot(i) {
			continue
		}
		switch p.Kind {
		case spirv.GPUImage, spirv.GPUSampler, spirv.GPUHandles:
			param.Kind, param.IsArray = handleKind(p, e.Bindings), p.Kind == spirv.GPUHandles
		case spirv.GPUAddress, spirv.GPUDescriptors:
			param.Kind, param.IsArray = abi.Buffer, p.Kind == spirv.GPUDescriptors
		case spirv.GPUPushConstants:
			param.Kind, param.Bytes = abi.PushConstants, p.Size
		case spirv.GPUValue:
			param.Kind, param.Bytes = abi.Value, p.Size
		case spirv.GPUWorkgroupOffset:
			param.Kind, takesOffsets = abi.Local, true
		}
		if described.Shader {
			param.Arg = -1
		}
		if p.Set != nil {
			param.Set, param.Binding = *p.Set, *p.Binding
		}
		described.Params = append(described.Params, param)
	}
	if k.DynamicShared && !takesOffsets {
		described.Params = append(described.Params, abi.Param{Kind: abi.Local, Arg: -1})
	}
	k.slots = described.Params
	return described
}

// sharesSlot reports whether a parameter is the second word of the slot before it.
func (k *kernel) sharesSlot(i int) bool {
	p := k.Parameters[i]
	if p.Kind != spirv.GPUSampler || p.Set == nil || i == 0 {
		return p.Kind == spirv.GPUBufferBytes || p.Kind == spirv.GPUDescriptorCount
	}
	before := k.Parameters[i-1]
	return before.Kind == spirv.GPUImage && *before.Set == *p.Set && *before.Binding == *p.Binding
}

// handleKind returns what must be bound for a parameter that holds images or samplers.
func handleKind(p spirv.GPUParameter, bindings []spirv.Binding) abi.ParamKind {
	hasImage, hasSampler := p.Kind == spirv.GPUImage, p.Kind == spirv.GPUSampler
	for _, b := range bindings {
		if b.Set == *p.Set && b.Binding == *p.Binding && b.Kind != spirv.BindingStorageBuffer && b.Kind != spirv.BindingUniformBuffer {
			hasImage = hasImage || b.Kind != spirv.BindingSampler
			hasSampler = hasSampler || b.Kind == spirv.BindingSampler || b.Kind == spirv.BindingCombinedImageSampler
		}
	}
	switch {
	case !hasSampler:
		return abi.ImageHandle
	case !hasImage:
		return abi.SamplerHandle
	}
	return abi.SampledImageHandle
}
