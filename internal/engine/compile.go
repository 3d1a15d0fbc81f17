package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/codegen"
	"github.com/spirv2ll/spirv2ll/internal/host/cache"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// Compiled is one kernel's machine code, as the cache holds it.
type Compiled struct {
	Kernel    abi.Kernel
	Structors []abi.Kernel
	Remarks   []options.Remark
	// Took is the time of compiling, even where the code then came from the cache.
	Took   time.Duration
	Object []byte `json:"-"`
}

// WarmUp readies libLLVM in the background, for a caller that will compile soon. What goes wrong is reported then.
var WarmUp = sync.OnceFunc(func() {
	go func() {
		if !llvm.ExitGate.Enter() {
			return
		}
		library, err := llvm.Load()
		llvm.ExitGate.Leave()
		if err == nil {
			library.PrepareToLoad()
			_, _ = library.Compile(context.Background(), llvm.Job{
				IR: []byte(rehearsal), Passes: pipeline.TidyWide.Passes(options.O2), Target: &llvm.Target{OptLevel: 2},
			})
		}
	}()
})

// rehearsal takes LLVM through most of what a kernel does. The first time costs 10 ms in page faults and tables.
const rehearsal = `define void @f(ptr %p, i64 %n) {
start:
  br label %loop
loop:
  %i = phi i64 [0, %start], [%next, %loop]
  %at = getelementptr <32 x float>, ptr %p, i64 %i
  %x = load <32 x float>, ptr %at
  %less = fcmp olt <32 x float> %x, zeroinitializer
  %square = fmul <32 x float> %x, %x
  %y = select <32 x i1> %less, <32 x float> %square, <32 x float> %x
  store <32 x float> %y, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}`

func (p *Program) optionsFor(entry Entry, known []abi.Known) (options.Options, abi.Variant) {
	o := p.config.Options
	o.Entry, o.Local = entry.Name, options.FullSize(entry.Local)
	o.NoGlobalOffset, o.SmallBuffers = !entry.GlobalOffset, !entry.LargeBuffers
	return o, abi.Variant{Managed: true, Regions: entry.Regions, Views: entry.Views, Known: known, Stage: p.config.Stage}
}

func (p *Program) compile(ctx context.Context, entry Entry, known []abi.Known, beforeLLVM func()) (*Compiled, error) {
	library, err := llvm.Load()
	if err != nil {
		return nil, err
	}
	go library.PrepareToLoad()
	o, variant := p.optionsFor(entry, known)
	key := p.keyOf(o, variant)
	o.LLVMVersion = library.Version
	if options.IsWatched(&o) {
		select {
		case p.watched <- struct{}{}:
			defer func() { <-p.watched }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return cached(key, func() (*Compiled, error) {
		start := time.Now()
		var remarks []options.Remark
		if o.Remarks == nil && p.config.Compiled != nil {
			o.Remarks = func(r options.Remark) { remarks = append(remarks, r) }
		}
		result, c, err := p.translate(ctx, o, variant)
		c.Remarks = remarks
		if err != nil {
			return nil, err
		}
		beforeLLVM()
		c.Object, err = codegen.Generate(ctx, result, &o, llvm.Object, nil)
		c.Took = time.Since(start)
		return &c, cmp.Or(err, ctx.Err())
	})
}

// translate returns the IR, and all of what is compiled but the object.
func (p *Program) translate(ctx context.Context, o options.Options, variant abi.Variant) (result *pipeline.Result, c Compiled, err error) {
	m, err := p.module()
	if err != nil {
		return nil, c, err
	}
	translate := p.config.Translator
	if translate == nil {
		translate = pipeline.CompileVariant
	}
	result, err = translate(ctx, m, o, variant)
	if err != nil {
		return nil, c, err
	}
	kernels, structors := abi.SplitStructors(result.Kernels)
	names := make([]string, len(kernels))
	for i := range kernels {
		names[i] = kernels[i].Entry
	}
	if len(kernels) != 1 {
		return nil, c, fmt.Errorf("%w: name one of the entry points: %s", ErrLaunch, strings.Join(names, ", "))
	}
	return result, Compiled{Kernel: kernels[0], Structors: structors}, nil
}

// Adopt makes a kernel of IR that a caller has taken through the CPU's passes itself, as the variant [Managed].
func (p *Program) Adopt(ctx context.Context, result *pipeline.Result) (*Kernel, error) {
	o := p.config.Options
	c, err := cached(p.newKey(result.Module.AppendLL(nil, 0), fmt.Sprintf("%#v %#v %v", o, result.Kernels, result.Optimiser)), func() (*Compiled, error) {
		object, err := codegen.Generate(ctx, result, &o, llvm.Object, nil)
		return &Compiled{Kernel: result.Kernels[0], Object: object}, err
	})
	if err != nil {
		return nil, err
	}
	return p.Load(Entry{}, c)
}

// Managed is the least that the engine needs of a kernel.
var Managed = abi.Variant{Managed: true}

// newKey names what is made of a source and some facts. It returns nil if that is not to be cached.
func (p *Program) newKey(source []byte, facts string) *cache.Key {
	if p.config.NoCache || p.config.Translator != nil || options.IsWatched(&p.config.Options) || environment() == "" {
		return nil
	}
	return new(cache.NewKey(source, "kernel", environment(), facts))
}

func (p *Program) keyOf(o options.Options, variant abi.Variant) *cache.Key {
	return p.newKey(p.input, fmt.Sprintf("%#v %#v %t", o, variant, p.config.Compiled != nil))
}

// isCached reports whether a version of an entry point would come from the disk.
func (p *Program) isCached(entry Entry, known []abi.Known) bool {
	return fromCache(p.keyOf(p.optionsFor(entry, known))) != nil
}

func fromCache(key *cache.Key) *Compiled {
	if key == nil {
		return nil
	}
	data, _ := cache.Default().Get(*key)
	header, object, _ := bytes.Cut(data, []byte{0})
	c := &Compiled{Object: object}
	if json.Unmarshal(header, c) != nil {
		return nil
	}
	return c
}

// cached returns what generate makes, from the disk if it is there.
func cached(key *cache.Key, generate func() (*Compiled, error)) (*Compiled, error) {
	if c := fromCache(key); c != nil {
		return c, nil
	}
	c, err := generate()
	if err != nil || key == nil {
		return c, err
	}
	header, err := json.Marshal(c)
	if err == nil {
		cache.Default().Put(*key, append(append(header, 0), c.Object...))
	}
	return c, nil
}

// environment is all that shapes code beside the module and the options: our own
// build, libLLVM and the processor. It is empty if one cannot be identified.
var environment = sync.OnceValue(func() string {
	library, err := llvm.Load()
	if err != nil {
		return ""
	}
	ours, knowOurs := cache.OwnStamp()
	theirs, knowTheirs := cache.Stamp(library.Path)
	if !knowOurs || !knowTheirs {
		return ""
	}
	cpu, features := library.HostCPU()
	return ours + theirs + cpu + " " + features
})
