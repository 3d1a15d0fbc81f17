// Package simt builds SPIR-V's built-in variables and group operations from the
// few primitives that each target has.
package simt

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// LinearIndex is the dimension that stands for an invocation's index in its workgroup.
const LinearIndex = 3

// Grid tells an invocation where it is. All values are i32 but the offset, an i64.
type Grid interface {
	LocalID(b *ir.Builder, dimension int) *ir.Value
	LocalSize(b *ir.Builder, dimension int) *ir.Value
	GroupID(b *ir.Builder, dimension int) *ir.Value
	Groups(b *ir.Builder, dimension int) *ir.Value
	GlobalOffset(b *ir.Builder, dimension int) *ir.Value
	Dimensions(b *ir.Builder) *ir.Value
}

// Subgroup works on scalars, among the lanes that are active.
type Subgroup interface {
	// Lanes returns the size, and notes that the kernel depends on it.
	Lanes() int
	Lane(b *ir.Builder) *ir.Value
	SubgroupID(b *ir.Builder) *ir.Value
	// Ballot gives an i64 with a bit for each lane where a condition holds.
	Ballot(b *ir.Builder, holds *ir.Value) *ir.Value
	All(b *ir.Builder, holds *ir.Value) *ir.Value
	Shuffle(b *ir.Builder, x, lane *ir.Value) *ir.Value
	Combine(b *ir.Builder, how Combination, x *ir.Value) *ir.Value
}

// Target is the primitives.
type Target interface {
	Grid
	Subgroup
	// Barrier waits for the workgroup, and orders its accesses to memory.
	Barrier(b *ir.Builder)
	// Scratch gives workgroup memory with ScratchBytes for each invocation.
	Scratch(b *ir.Builder) *ir.Value
	// Classify tells whether a generic pointer is to workgroup or private memory.
	Classify(b *ir.Builder, pointer *ir.Value) (shared, private *ir.Value)
}

// ScratchBytes is the size of the largest scalar.
const ScratchBytes = 8

// maxLanes is the size of the largest subgroup, and of a ballot.
const maxLanes = 64

type expander struct {
	Target
	shader bool
}

// Expand builds a built-in variable, a group operation or a test of a generic
// pointer, and returns its result or nil. For any other value it returns v.
func Expand(t Target, b *ir.Builder, v *ir.Value) *ir.Value {
	call := builtin.Of(v)
	if call == nil {
		return v
	}
	k := &expander{t, call.Shader}
	if call.Set != builtin.Query {
		if result := k.expandGeneric(b, v); result != v {
			return result
		}
		return k.expandGroupOp(b, v)
	}
	if answer := k.query(b, spirv.BuiltIn(call.Code), v); answer != nil {
		return answer
	}
	return v
}

// Invocations gives the size of the workgroup.
func Invocations(g Grid, b *ir.Builder) *ir.Value {
	return b.Mul(b.Mul(g.LocalSize(b, 0), g.LocalSize(b, 1)), g.LocalSize(b, 2))
}

func i32(b *ir.Builder, n int) *ir.Value { return b.Int(ir.I32, int64(n)) }
