package emit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
)

// launch is a step that has been through its target. Whole steps that are alike share their code.
type launch struct {
	code       *pipeline.Result
	symbol     string
	slots      []slot
	arenaBytes uint64
}

// slot is a parameter with what it is given: one resource, unless it is a descriptor array.
type slot struct {
	kind     abi.ParamKind
	isArray  bool
	elements []plan.Resource
	// arenaOffset places workgroup memory.
	arenaOffset uint64
}

func (s *Split) compileKernel(i int, step *plan.Step) (*launch, error) {
	code, err := step.Kernel.Finish(s.name+"_", kernelName(i, step), *s.options(step.Target()), abi.Variant{})
	if err != nil {
		return nil, err
	}
	l := &launch{code: code.Result, symbol: code.Symbol, arenaBytes: code.ArenaBytes}
	for _, b := range code.Slots {
		l.slots = append(l.slots, slot{kind: abi.Buffer, elements: []plan.Resource{{Argument: kernel.Argument{Buffer: b}}}})
	}
	return l, nil
}

func (s *Split) compileWhole(ctx context.Context, i int, step *plan.Step) (_ *launch, err error) {
	n, key := step.Nodes[0], step.WholeIdentity()
	if s.wholes[key] == nil {
		o := s.options(step.Target())
		o.Entry, o.Specs, o.Lanes, o.Local = step.Whole.Entry, n.Specs, n.Lanes, step.Grid().Local
		o.SymbolPrefix, o.NoGlobalOffset, o.SmallBuffers = fmt.Sprintf("%s_%s_", s.name, kernelName(i, step)), true, true
		s.wholes[key], err = pipeline.Compile(ctx, n.Module, *o)
		if err != nil {
			return nil, err
		}
	}
	code := s.wholes[key]
	k := &code.Kernels[0]
	if k.InstanceBytes > 0 {
		return nil, errors.New("not supported: program-scope variables in graph build")
	}
	l := &launch{code: code, symbol: k.Symbol, arenaBytes: k.ArenaBytes(step.Grid().Local)}
	for at, param := range compute.ParamsOf(k) {
		found := slices.IndexFunc(step.Whole.Bindings, func(b plan.Binding) bool { return b.To(compute.Resource{}).Matches(param) })
		if found < 0 {
			return nil, fmt.Errorf("nothing is bound to %v", param)
		}
		given := slot{kind: k.Params[at].Kind, isArray: k.Params[at].IsArray, elements: step.Whole.Bindings[found].Elements}
		if given.kind == abi.Local {
			given.arenaOffset = l.arenaBytes
			l.arenaBytes += (uint64(given.elements[0].LocalBytes) + abi.ArenaAlign - 1) &^ (abi.ArenaAlign - 1)
		}
		l.slots = append(l.slots, given)
	}
	return l, nil
}
