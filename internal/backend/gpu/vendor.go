package gpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// The address spaces that both vendors number alike. The lowering uses flat
// pointers only, as clang does for CUDA and HIP, and the others are inferred.
const (
	FlatSpace      = 0
	GlobalSpace    = 1
	WorkgroupSpace = 3
)

// Machine is the facts about a processor that the shared steps need.
type Machine struct {
	Target string // as in --target
	Triple string
	Lanes  int
	// PrivateSpace is the address space of allocas.
	PrivateSpace int
	// MaxWorkgroupBytes bounds workgroup variables of a fixed size.
	MaxWorkgroupBytes int64
	// HasLaunchRecords says that HIP code gets AMD's own implicit arguments, not a copy.
	HasLaunchRecords bool
	// ScopeNames spells each ir.Scope.
	ScopeNames []string
}

// Bounds is what is known of a kernel's workgroup size.
type Bounds struct {
	Size [3]uint32 // all zeros if the launch gives it
	// MaxInvocations is exact if Size is known, and 0 if nothing is.
	MaxInvocations uint32
}

// Fence is the ordering that a barrier gives to memory. Its zero value is none.
type Fence struct {
	Scope ir.Scope
	Order ir.Ordering
}

// Function is a hardware approximation on floats.
type Function uint8

// The functions. Each is within Vulkan's bounds.
const (
	Exp2 Function = iota
	Log2
	Rsqrt
	Sin
	Cos
)

// Vendor is what differs between the GPU targets. An error names what the
// target does not support.
type Vendor interface {
	Machine() Machine
	// Describe gives any function the processor.
	Describe(f *ir.Func)
	// MakeKernel makes f a function that can be launched.
	MakeKernel(f *ir.Func, bounds Bounds)
	// AddBlockParam adds a parameter that is passed as bytes, and returns their address.
	AddBlockParam(f *ir.Func, bytes, align int64) *ir.Value

	LocalID(b *ir.Builder, dimension int) *ir.Value
	LocalSize(b *ir.Builder, dimension int) *ir.Value
	GroupID(b *ir.Builder, dimension int) *ir.Value
	Groups(b *ir.Builder, dimension int) *ir.Value
	GlobalOffset(b *ir.Builder, dimension int) *ir.Value // an i64
	Dimensions(b *ir.Builder) *ir.Value
	Lane(b *ir.Builder) *ir.Value
	Classify(b *ir.Builder, pointer *ir.Value) (shared, private *ir.Value)

	// Converge makes the lanes that SPIR-V has together run together at the
	// meetings. What it returns for a block is passed back as the active lanes.
	Converge(meetings *Meetings, isKernel bool) (active map[*ir.Block]*ir.Value, err error)
	Ballot(b *ir.Builder, active, holds *ir.Value) *ir.Value // an i64
	// Shuffle gives another lane's i32. The lane is below the subgroup's size.
	Shuffle(b *ir.Builder, active, word, lane *ir.Value) *ir.Value
	SubgroupBarrier(b *ir.Builder, active *ir.Value, fence Fence)
	WorkgroupBarrier(b *ir.Builder, fence Fence)

	Approximate(b *ir.Builder, function Function, x *ir.Value) *ir.Value
	// Expand replaces a builtin that the vendor has its own way with, or returns v.
	Expand(b *ir.Builder, v *ir.Value) (*ir.Value, error)
	// Legalise replaces an instruction that LLVM gets wrong or cannot select, or returns v.
	Legalise(b *ir.Builder, v *ir.Value) (*ir.Value, error)
}

// Call calls one of a vendor's intrinsics.
func Call(b *ir.Builder, name string, effects ir.Effects, result *ir.Type, args ...*ir.Value) *ir.Value {
	types := make([]*ir.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type
	}
	return b.Call(b.Declare(name, effects, result, types...), args...)
}

// AddMetadata appends a tuple to one of a module's lists.
func AddMetadata(m *ir.Module, list string, items ...ir.Node) {
	i := slices.IndexFunc(m.Metadata, func(named ir.NamedNode) bool { return named.Name == list })
	if i < 0 {
		i, m.Metadata = len(m.Metadata), append(m.Metadata, ir.NamedNode{Name: list})
	}
	m.Metadata[i].Node.Items = append(m.Metadata[i].Node.Items, ir.Tuple(items...))
}

// Together is the effects of an intrinsic that lanes or a workgroup run together.
const Together = ir.Reads | ir.Writes | ir.Convergent

// Release builds the half of the fence that goes before a barrier or an atomic.
func (f Fence) Release(b *ir.Builder) {
	switch f.Order {
	case ir.SeqCst:
		f.emit(b, ir.SeqCst)
	case ir.Release, ir.AcquireRelease:
		f.emit(b, ir.Release)
	}
}

// Acquire builds the half of the fence that goes after.
func (f Fence) Acquire(b *ir.Builder) {
	if f.Order == ir.Acquire || f.Order >= ir.AcquireRelease {
		f.emit(b, ir.Acquire)
	}
}

func (f Fence) emit(b *ir.Builder, order ir.Ordering) {
	fence := b.Emit(ir.OpFence, ir.Void)
	fence.Scope, fence.Order = f.Scope, order
}
