// Package kernel holds one launch of a graph as the IR of one invocation, in a
// form that is the same for shaders and OpenCL kernels. It analyses what the
// invocations touch, and fuses, cuts and approximates kernels.
package kernel

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/graph/irlink"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Buffer is an edge of the graph. Two buffers never overlap while a kernel uses
// both, and one that is no input starts each run as zeros.
type Buffer struct {
	Name          string
	Type          datafile.Type
	Shape         []int
	Bytes         int64
	Input, Output bool
}

// IsInternal reports whether only kernels see the buffer.
func (b *Buffer) IsInternal() bool { return !b.Input && !b.Output }

// Grid is the workgroups of a launch.
type Grid struct {
	Groups, Local [3]uint32
	Dimensions    int
}

// Count returns the number of workgroups.
func (g Grid) Count() uint64 { return uint64(g.Groups[0]) * uint64(g.Groups[1]) * uint64(g.Groups[2]) }

func (g Grid) invocations() int64 { return int64(g.Local[0]) * int64(g.Local[1]) * int64(g.Local[2]) }

// size returns the number of invocations along each dimension.
func (g Grid) size() (size [3]int64) {
	for d := range size {
		size[d] = int64(g.Groups[d]) * int64(g.Local[d])
	}
	return size
}

// Kernel is one launch. It has a module to itself.
type Kernel struct {
	Target options.Target
	Grid   Grid
	// Lanes is the size of a subgroup on the CPU, or 0 for the default.
	Lanes int
	// Func takes a pointer to each of Buffers, then Constants. It is scalar, and
	// only what is recursive is left to call.
	Func      *ir.Func
	Buffers   []*Buffer
	Constants []*ir.Value
	// Robust says that Vulkan's rules hold: outside its object a load gives zero and a store is dropped.
	Robust bool

	modes     []lower.Mode
	workgroup []*lower.Variable
	readOnly  map[*Buffer]bool // as the module declares
	source    *spirv.Module    // for the places in errors
	relaxes   bool             // fast math waits for the constants
}

// Clone returns a copy that can be changed.
func (k *Kernel) Clone() *Kernel { return k.copyInto(ir.NewModule()) }

func (k *Kernel) copyInto(m *ir.Module) *Kernel {
	linker, c := irlink.Into(m), *k
	c.Func, c.Buffers, c.Constants, c.workgroup = linker.Func(k.Func), slices.Clone(k.Buffers), nil, nil
	for _, constant := range k.Constants {
		c.Constants = append(c.Constants, linker.Constant(constant))
	}
	used := pass.Reachable(k.Func)
	for _, v := range k.workgroup {
		if copied := *v; used[v.Global] {
			copied.Global = linker.Global(v.Global)
			c.workgroup = append(c.workgroup, &copied)
		}
	}
	return &c
}

// pointerTo returns the parameter for a buffer, and adds it if it is new.
func (k *Kernel) pointerTo(b *Buffer) *ir.Value {
	i := slices.Index(k.Buffers, b)
	if i >= 0 {
		return k.Func.Params[i]
	}
	param := k.Func.AddParam(ir.Ptr)
	param.Name = b.Name
	k.setParams(slices.Insert(k.Func.Params[:len(k.Func.Params)-1], len(k.Buffers), param))
	k.Buffers = append(k.Buffers, b)
	return param
}

func (k *Kernel) setParams(params []*ir.Value) {
	k.Func.Params, k.Func.ParamAttrs = params, make([][]ir.Attr, len(params))
	for i, param := range params {
		param.Imm = uint64(i)
	}
}

// DropUnused removes the parameters that nothing uses, and returns the buffers among them.
func (k *Kernel) DropUnused() (dropped []*Buffer) {
	uses := analysis.CountUses(k.Func)
	var params, constants []*ir.Value
	var buffers []*Buffer
	for i, param := range k.Func.Params {
		isUsed := uses[param.ID] > 0
		switch {
		case i < len(k.Buffers) && isUsed:
			buffers, params = append(buffers, k.Buffers[i]), append(params, param)
		case i < len(k.Buffers):
			dropped = append(dropped, k.Buffers[i])
		case isUsed:
			constants, params = append(constants, k.Constants[i-len(k.Buffers)]), append(params, param)
		}
	}
	k.Buffers, k.Constants = buffers, constants
	k.setParams(params)
	return dropped
}

// contains reports whether an instruction of the kernel, or of what it calls, matches.
func (k *Kernel) contains(match func(*ir.Value) bool) bool {
	for symbol := range pass.Reachable(k.Func) {
		if f, isFunc := symbol.(*ir.Func); isFunc && analysis.Contains(f.Blocks, match) {
			return true
		}
	}
	return false
}

// Prints reports whether the kernel calls printf.
func (k *Kernel) Prints() bool { return k.contains(isPrint) }

func isPrint(v *ir.Value) bool {
	call := builtin.Of(v)
	return call != nil && (call.IsVariadic() || call.Is(builtin.Print))
}

func isBarrier(v *ir.Value) bool {
	return builtin.Of(v).Op() == spirv.OpControlBarrier && v.Args[0].Is(int64(spirv.ScopeWorkgroup))
}

func isCall(v *ir.Value) bool { return v.Op == ir.OpCall || v.Op == ir.OpCallIndirect }

// OnlyUsesBuffers reports whether the kernel has no effect but on its buffers.
func (k *Kernel) OnlyUsesBuffers() bool {
	return !k.contains(func(v *ir.Value) bool { return isPrint(v) || isCall(v) || v.IsIntrinsic(ir.Trap) })
}

// controlsFloats reports whether the kernel rounds or flushes as folding constants does not.
func (k *Kernel) controlsFloats() bool {
	return k.hasMode(spirv.ExecutionModeDenormFlushToZero) || k.hasMode(spirv.ExecutionModeRoundingModeRTZ)
}

func (k *Kernel) hasMode(mode spirv.ExecutionMode) bool {
	return slices.ContainsFunc(k.modes, func(m lower.Mode) bool { return m.Mode == mode })
}
