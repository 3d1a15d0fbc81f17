package compute

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
)

// ParamsOf is [Kernel.Params] for package render. Only this module can make its argument.
func ParamsOf(described *abi.Kernel) []Param { return withoutCode(described).Params() }

// SlotsOf is [Kernel.Bind] for package render. Only this module can make its argument.
func SlotsOf(described *abi.Kernel, bindings []Binding) (*engine.Call, error) {
	call, err := withoutCode(described).Bind(bindings...)
	if err != nil {
		return nil, err
	}
	return &call.engine, nil
}

func withoutCode(described *abi.Kernel) *Kernel {
	return &Kernel{engine: &engine.Kernel{Kernel: *described}}
}
