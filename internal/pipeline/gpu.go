package pipeline

import (
	"github.com/spirv2ll/spirv2ll/internal/backend/gpu"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func compileGPU(m *spirv.Module, options Options) (*Result, error) {
	if options.Bounds == Report || options.Bounds == Checked {
		return nil, m.Errorf(spirv.Unsupported, nil, "--bounds report or --check on a GPU; use robust or off")
	}
	vendor, err := options.vendor()
	if err != nil {
		return nil, err
	}
	p, err := lowerChecked(m, gpu.LowerOptions(vendor), options)
	if err != nil {
		return nil, err
	}
	properties, err := m.Reflect(spirv.ReflectOptions{})
	if err != nil {
		return nil, err
	}
	err = gpu.Compile(p, properties.EntryPoints, gpu.Options{
		Vendor: vendor, Local: options.Local, Robust: options.Bounds == Robust, Verify: options.verifies(),
		AfterStep: func(name string) { options.after(name, p.Module) },
	})
	if err != nil {
		return nil, err
	}
	return &Result{Module: p.Module, Passes: options.defaultPasses()}, nil
}
