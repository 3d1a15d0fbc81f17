package run

import (
	"context"
	"encoding/binary"
	"os"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// prepareWhole has the launches of one entry point share its code.
func (l *loader) prepareWhole(ctx context.Context, planned *plan.Step) *code {
	n, entry := planned.Nodes[0], compute.Entry{Name: planned.Whole.Entry, Local: planned.Whole.Grid.Local}
	key := planned.WholeIdentity()
	if known := l.codes[key]; known != nil {
		return known
	}
	o := compute.Options{Specs: n.Specs, Lanes: n.Lanes, Output: os.Stdout}
	if l.Options.Check {
		o.Bounds = options.Checked
	}
	c, program := new(code), compute.NewProgram(n.Module.Encode(), o)
	l.codes[key], l.programs = c, append(l.programs, program)
	l.compiles.Submit(func() (err error) {
		c.whole, err = program.Compile(ctx, entry)
		if err != nil {
			return planned.Errorf("%w", err)
		}
		return nil
	})
	l.compiles.Flush()
	return c
}

func (w *workspace) dispatchWhole(ctx context.Context, planned *plan.Step, k *compute.Kernel, memory func(*kernel.Buffer) []byte) error {
	bindings := make([]compute.Binding, len(planned.Whole.Bindings))
	for i, b := range planned.Whole.Bindings {
		elements := make([]compute.Resource, len(b.Elements))
		for n, element := range b.Elements {
			elements[n] = resourceOf(element, memory)
		}
		bindings[i] = b.To(elements[0])
		if b.IsArray {
			bindings[i] = b.To(compute.Array(elements...))
		}
	}
	call, err := k.Bind(bindings...)
	if err != nil {
		return err
	}
	grid, n := planned.Whole.Grid, planned.Nodes[0]
	for d := 0; n.Indirect != nil && d < len(grid.Groups); d++ {
		grid.Groups[d], grid.Dimensions = binary.LittleEndian.Uint32(memory(n.Indirect)[n.IndirectOffset+4*d:]), d+1
	}
	return call.Dispatch(ctx, compute.Launch{Groups: grid.Groups[:grid.Dimensions], Threads: w.threads})
}

func resourceOf(r plan.Resource, memory func(*kernel.Buffer) []byte) compute.Resource {
	switch {
	case r.Image != nil:
		image := *r.Image
		image.Texels = compute.Buffer(memory(r.Buffer))
		if r.Sampler != nil {
			return image.With(*r.Sampler)
		}
		return image.Resource()
	case r.Sampler != nil:
		return r.Sampler.Resource()
	case r.Buffer != nil:
		return compute.Buffer(memory(r.Buffer))
	case r.LocalBytes > 0:
		return compute.Local(int(r.LocalBytes))
	}
	constants := hostmem.Aligned(len(r.Data), abi.ArenaAlign)
	copy(constants, r.Data)
	return compute.Buffer(constants)
}
