package engine

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// maxVersions bounds how often an entry point is compiled for a workgroup size, and again for what stays the same.
const maxVersions = 8

// leastSpent is how long launches must have taken for a version to be worth loading, even from the cache.
const leastSpent = 20 * time.Millisecond

// Versions runs an entry point through code that is specialised on what its launches show.
//
// A workgroup size gets its version at once, since it can change how floats are rounded, and the same launch must always give the
// same result. Arguments, formats and samplers cannot. They are folded in the background, once the launches
// that kept them the same have taken as long as compiling does, or sooner from the cache. The general version serves all else.
type Versions struct {
	program *Program
	entry   Entry

	// compiled has the families that have code. It is replaced whole, and read without the lock.
	compiled atomic.Pointer[[]*family]

	mu    sync.Mutex // guards what follows, and all that it leads to
	sizes map[[3]uint32]*family
	// folded counts the versions that know more than a size.
	folded int
}

// family is the versions of one workgroup size, or of any.
type family struct {
	local [3]uint32
	base  *Kernel
	// isSettled says that there is no more to learn from its launches.
	isSettled atomic.Bool
	// versions is replaced whole, and read without the lock. lastTried counts the facts of the latest,
	// and lastSought those of the latest that was sought in the cache.
	versions              atomic.Pointer[[]version]
	lastTried, lastSought int
	// stable has the facts that no launch has changed yet, in the launches that took spent.
	stable    []abi.Known
	isStarted bool
	spent     time.Duration
}

type version struct {
	known  []abi.Known
	kernel *Kernel
}

// NewVersions compiles nothing yet.
func (p *Program) NewVersions(entry Entry) *Versions {
	return &Versions{program: p, entry: entry, sizes: map[[3]uint32]*family{}}
}

// IsReady reports whether a launch would start without waiting for its code.
func (v *Versions) IsReady(l *Launch) bool {
	_, _, isCompiled := v.find(l)
	return isCompiled
}

// Begin starts to compile what a launch needs, as [Program.Begin] does.
func (v *Versions) Begin(l *Launch) error {
	_, entry, _ := v.find(l)
	return v.program.Begin(entry)
}

// Prepare returns once what a launch needs is compiled.
func (v *Versions) Prepare(ctx context.Context, l *Launch) error {
	_, err := v.familyOf(ctx, l)
	return err
}

// Dispatch runs a launch by the best version. bind fills in a call, which has been reset for a kernel of the entry point.
func (v *Versions) Dispatch(ctx context.Context, call *Call, bind func(*Call), l *Launch) error {
	f, err := v.familyOf(ctx, l)
	if err != nil {
		return err
	}
	call.Reset(f.base)
	bind(call)
	if folded := f.choose(call); folded != nil {
		call.Kernel = folded
	}
	if call.Kernel != f.base || f.isSettled.Load() {
		return call.Dispatch(ctx, l)
	}
	start := time.Now()
	err = call.Dispatch(ctx, l)
	v.learn(f, call, time.Since(start))
	return err
}

// find returns a launch's family, and what its base is compiled for.
func (v *Versions) find(l *Launch) (f *family, entry Entry, isCompiled bool) {
	entry = v.entry
	entry.Local = cmp.Or(options.FullSize(l.Local), entry.Local)
	for i, size := range entry.Local {
		if size != 0 && l.Invocations[i] != 0 && l.Invocations[i]%uint64(size) != 0 {
			entry.Local = v.entry.Local
		}
	}
	for _, f := range loadSlice(&v.compiled) {
		if f.local == entry.Local {
			return f, entry, true
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.sizes[entry.Local] == nil && len(v.sizes) >= maxVersions {
		entry.Local = v.entry.Local
	}
	if v.sizes[entry.Local] == nil {
		v.sizes[entry.Local] = &family{local: entry.Local}
	}
	f = v.sizes[entry.Local]
	return f, entry, f.base != nil
}

func (v *Versions) familyOf(ctx context.Context, l *Launch) (*family, error) {
	f, entry, isCompiled := v.find(l)
	if isCompiled {
		return f, nil
	}
	base, err := v.program.Kernel(ctx, entry)
	v.mu.Lock()
	defer v.mu.Unlock()
	if f.base == nil && err == nil {
		f.base = base
		v.compiled.Store(new(append(loadSlice(&v.compiled), f)))
	}
	return f, err
}

// loadSlice returns a slice that appending copies.
func loadSlice[T any](p *atomic.Pointer[[]T]) []T {
	if s := p.Load(); s != nil {
		return slices.Clip(*s)
	}
	return nil
}

func (f *family) choose(call *Call) *Kernel {
	for _, candidate := range loadSlice(&f.versions) {
		if !slices.ContainsFunc(candidate.known, call.contradicts) {
			return candidate.kernel
		}
	}
	return nil
}

// learn notes a launch of the base version, and starts to compile another when that would have paid.
// A launch that would have to wait its turn goes unnoted.
func (v *Versions) learn(f *family, call *Call, took time.Duration) {
	if !v.mu.TryLock() {
		return
	}
	defer v.mu.Unlock()
	if !f.isStarted {
		f.stable, f.isStarted = call.facts(), true
		return
	}
	before := len(f.stable)
	f.stable = slices.DeleteFunc(f.stable, call.contradicts)
	if len(f.stable) < before {
		f.spent = 0
	}
	f.spent += took
	f.isSettled.Store(len(f.stable) == 0 || v.folded == maxVersions)
	if f.isSettled.Load() || len(f.stable) == f.lastTried || f.spent < leastSpent {
		return
	}
	if f.spent < f.base.compileTime {
		wasSought := f.lastSought == len(f.stable)
		f.lastSought = len(f.stable)
		if wasSought || !v.program.isCached(f.base.Made, f.stable) {
			return
		}
	}
	known := slices.Clone(f.stable)
	f.lastTried = len(known)
	v.folded++
	go func() {
		k, err := v.program.newKernel(context.Background(), f.base.Made, known, func() {})
		if err != nil { // the base goes on serving
			return
		}
		v.mu.Lock()
		defer v.mu.Unlock()
		f.versions.Store(new(append(loadSlice(&f.versions), version{known, k})))
	}()
}

// facts lists what is worth folding of a call's arguments, push constants, formats and samplers.
func (c *Call) facts() (facts []abi.Known) {
	add := func(word int, offset, bytes uintptr) {
		fact := abi.Known{Word: word, Offset: int64(offset), Bytes: make([]byte, bytes)}
		if copy(fact.Bytes, c.behind(fact)) > 0 {
			facts = append(facts, fact)
		}
	}
	for i, p := range c.Kernel.Params {
		switch {
		case p.IsArray:
		case p.Kind == abi.Value && p.Scalar != "":
			add(2*i, 0, uintptr(p.Bytes))
		case p.Kind == abi.PushConstants:
			for offset := uintptr(0); offset < uintptr(p.Bytes); offset += 4 {
				add(2*i, offset, 4)
			}
		case p.Kind == abi.SamplerHandle:
			add(2*i, 0, unsafe.Sizeof(abi.Sampler{}))
		case p.Kind == abi.SampledImageHandle:
			add(2*i+1, 0, unsafe.Sizeof(abi.Sampler{}))
			fallthrough
		case p.Kind == abi.ImageHandle:
			add(2*i, unsafe.Offsetof(abi.Image{}.Layout), unsafe.Sizeof(abi.TexelLayout{}))
			add(2*i, unsafe.Offsetof(abi.Image{}.Levels), unsafe.Sizeof(abi.Image{}.Levels))
			if c.Kernel.Made.Views {
				add(2*i, unsafe.Offsetof(abi.ImageView{}.Swizzle), unsafe.Sizeof(abi.Identity))
			}
		}
	}
	return facts
}

// behind returns the call's bytes at the place of a fact, or none if it has none there.
func (c *Call) behind(fact abi.Known) []byte {
	slot, kind := c.slots[fact.Word/2], c.Kernel.Params[fact.Word/2].Kind
	address := [...]uintptr{slot.Address, uintptr(slot.Size)}[fact.Word%2]
	if address == 0 || (kind == abi.Value || kind == abi.PushConstants) && uint64(fact.Offset)+uint64(len(fact.Bytes)) > slot.Size {
		return nil
	}
	return cfunc.Bytes(address+uintptr(fact.Offset), uintptr(len(fact.Bytes)))
}

func (c *Call) contradicts(fact abi.Known) bool { return !bytes.Equal(c.behind(fact), fact.Bytes) }
