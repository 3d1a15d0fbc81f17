package engine

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine/pool"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// Launch says which workgroups to run.
type Launch struct {
	// Dimensions is 1 to 3. Groups is 1 in the others.
	Dimensions int
	Groups     [3]uint32
	// Indirect, if set, is read in place of Groups when the dispatch starts.
	Indirect *[3]uint32
	// Local is the workgroup size, if the kernel has none.
	Local [3]uint32
	// Base is the id of the first workgroup. Invocations, if set, replaces Groups, and the last workgroup
	// in a dimension is smaller where Local does not divide it. Both need Entry.Regions.
	Base        [3]uint32
	Invocations [3]uint64
	// Offset is added to the global id. It needs Entry.GlobalOffset.
	Offset [3]uint64
	// Threads is the most that take part. Zero is one a core, or one for a kernel that reports.
	Threads int
	// Unordered, if set, has the dispatches that a checked kernel is not known to follow. It gains this one.
	Unordered *Unordered
	// Quiet drops what the dispatch prints.
	Quiet bool
}

// MaxThreads is the most that a launch may ask for.
const MaxThreads = pool.MaxThreads

var noSize [3]uint32

func launchError(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrLaunch, fmt.Sprintf(format, args...))
}

// describe checks a launch. The dispatch that it returns is of the whole grid, as if all its workgroups were full.
func (k *Kernel) describe(l *Launch) (d abi.ManagedDispatch, err error) {
	local := cmp.Or(options.FullSize(l.Local), k.Local, k.Required)
	switch fixed := cmp.Or(k.Local, k.Required, local); {
	case l.Dimensions < 1 || l.Dimensions > 3:
		return d, launchError("the groups have %d dimensions, not 1 to 3", l.Dimensions)
	case l.Threads < 0 || l.Threads > MaxThreads:
		return d, launchError("there can be 1 to %d threads, not %d", MaxThreads, l.Threads)
	case l.Offset != [3]uint64{} && !k.Made.GlobalOffset:
		return d, launchError("the kernel was compiled without GlobalOffset")
	case (l.Base != noSize || l.Invocations != [3]uint64{}) && !k.Made.Regions:
		return d, launchError("the kernel was compiled without Regions")
	case local == noSize:
		return d, launchError("%s declares no workgroup size, so it needs a local size", k.Entry)
	case local != fixed || local != cmp.Or(k.Required, local):
		return d, launchError("%s declares the workgroup size %v, not %v", k.Entry, cmp.Or(k.Required, fixed), local)
	case float64(local[0])*float64(local[1])*float64(local[2]) > abi.MaxInvocations:
		return d, launchError("the workgroup size %v has more than %d invocations", local, abi.MaxInvocations)
	}
	d.Dispatch = abi.Dispatch{
		Version: abi.Version, Dimensions: uint32(l.Dimensions), Groups: l.Groups, Local: local, Offset: l.Offset, Instance: k.instance,
	}
	if l.Indirect != nil {
		d.Groups = *l.Indirect
	}
	return d, k.measure(l, &d)
}

// measure fills in the counts of workgroups and of invocations.
func (k *Kernel) measure(l *Launch, d *abi.ManagedDispatch) error {
	d.Region = abi.Region{Base: l.Base, Enqueued: d.Local}
	for i, local := range d.Local {
		size, groups := uint64(local), uint64(d.Groups[i])
		invocations := size * groups
		if l.Invocations != [3]uint64{} {
			invocations = l.Invocations[i]
			groups = invocations/size + min(invocations%size, 1)
		}
		switch end := groups + uint64(l.Base[i]); {
		case groups > math.MaxUint32 || end > 1<<32:
			return launchError("%d workgroups overflow their 32-bit ids", groups)
		case k.Shader && size*end > 1<<32:
			return launchError("%d groups of %d overflow a shader's 32-bit ids", end, size)
		case invocations%size != 0 && k.Local != noSize:
			return launchError("the kernel was compiled for full workgroups of %v", k.Local)
		}
		d.Groups[i], d.Region.Invocations[i] = uint32(groups), invocations
		if size > 1 {
			d.Dimensions = max(d.Dimensions, uint32(i+1))
		}
	}
	if overflow, _ := bits.Mul64(uint64(d.Groups[0])*uint64(d.Groups[1]), uint64(d.Groups[2])); overflow != 0 {
		return launchError("there are more than 2^64 workgroups")
	}
	return nil
}

// regions is how many boxes a grid has at most: in each dimension, the full workgroups or the last one.
const regions = 8

// narrow makes d the dispatch of one of the regions of whole, and counts its workgroups.
func narrow(d, whole *abi.ManagedDispatch, region int) (groups uint64) {
	groups = 1
	for i, size := range whole.Local {
		full, rest := uint32(whole.Region.Invocations[i]/uint64(size)), uint32(whole.Region.Invocations[i]%uint64(size))
		d.Local[i], d.Region.Base[i], d.Region.Count[i] = size, whole.Region.Base[i], full
		if region>>i&1 != 0 {
			d.Local[i], d.Region.Base[i], d.Region.Count[i] = rest, whole.Region.Base[i]+full, min(rest, 1)
		}
		groups *= uint64(d.Region.Count[i])
	}
	return groups
}
