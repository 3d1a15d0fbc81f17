package compute

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/codegen"
	"github.com/spirv2ll/spirv2ll/internal/host/cache"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// compiled is one kernel's machine code, as the cache holds it.
type compiled struct {
	Kernel    abi.Kernel
	Structors []abi.Kernel
	object    []byte
}

// compile returns an entry point's code, from the cache if it is there.
func (p *Program) compile(ctx context.Context, library *llvm.Library, entry Entry) (*compiled, error) {
	opts := pipeline.Options{
		Target: options.CPU, CPU: p.opts.CPU, LLVMVersion: library.Version, Entry: entry.Name, Specs: p.opts.Specs,
		Barrier: p.opts.Barrier, Lanes: p.opts.Lanes, Local: options.FullSize(entry.Local),
		NoGlobalOffset: !entry.GlobalOffset, SmallBuffers: !entry.largeBuffers,
		Bounds: p.opts.Bounds, Optimization: p.opts.Optimization, Remarks: p.opts.Remarks,
		Tune: p.opts.Tune, DisablePasses: p.opts.DisablePasses, PassRemarks: p.opts.PassRemarks, PassTimes: p.opts.PassTimes,
	}
	var store *cache.Cache
	// Remarks come only from translating.
	if !p.opts.NoCache && !options.IsWatched(&opts) && p.opts.Translator == nil && environment() != "" {
		store = cache.Default()
	}
	key := cache.NewKey(p.input, "kernel", environment(), fmt.Sprintf("%#v", opts))
	if data, ok := store.Get(key); ok {
		var c compiled
		header, object, _ := bytes.Cut(data, []byte{0})
		c.object = object
		if json.Unmarshal(header, &c) == nil {
			return &c, nil
		}
	}
	c, err := p.generate(ctx, library, opts)
	if err != nil {
		return nil, err
	}
	if store != nil {
		if header, err := json.Marshal(c); err == nil {
			store.Put(key, append(append(header, 0), c.object...))
		}
	}
	return c, nil
}

func (p *Program) generate(ctx context.Context, library *llvm.Library, opts pipeline.Options) (*compiled, error) {
	m, err := p.module()
	if err != nil {
		return nil, err
	}
	translate := p.opts.Translator
	if translate == nil {
		translate = pipeline.CompileVariant
	}
	result, err := translate(ctx, m, opts, abi.Variant{})
	if err != nil {
		return nil, err
	}
	kernels, structors := abi.SplitStructors(result.Kernels)
	kernel, err := chooseKernel(kernels, opts.Local)
	if err != nil {
		return nil, err
	}
	object, err := codegen.Generate(ctx, result, &opts, llvm.Object, nil)
	if err != nil {
		return nil, err
	}
	return &compiled{kernel, structors, object}, ctx.Err()
}

func chooseKernel(kernels []abi.Kernel, local [3]uint32) (k abi.Kernel, err error) {
	if len(kernels) == 0 {
		return k, fmt.Errorf("%w: the module has no compute entry point", ErrLaunch)
	}
	if len(kernels) > 1 {
		names := make([]string, len(kernels))
		for i := range kernels {
			names[i] = kernels[i].Entry
		}
		return k, fmt.Errorf("%w: name one of the entry points: %s", ErrLaunch, strings.Join(names, ", "))
	}
	k = kernels[0]
	switch none := [3]uint32{}; {
	case k.Local == none:
		err = fmt.Errorf("%w: %s declares no workgroup size, so it needs a local size", ErrLaunch, k.Entry)
	case local != none && local != k.Local:
		err = fmt.Errorf("%w: %s declares the workgroup size %v, not %v", ErrLaunch, k.Entry, k.Local, local)
	}
	return k, err
}

// environment is all that shapes code beside the module and the options: this
// program, libLLVM and the processor. It is empty if one cannot be identified.
var environment = sync.OnceValue(func() string {
	library, err := llvm.Load()
	if err != nil {
		return ""
	}
	self, err := supervise.Executable()
	if err != nil {
		return ""
	}
	ours, knowOurs := cache.Stamp(self)
	theirs, knowTheirs := cache.Stamp(library.Path)
	if !knowOurs || !knowTheirs {
		return ""
	}
	cpu, features := library.HostCPU()
	return ours + theirs + cpu + " " + features
})
