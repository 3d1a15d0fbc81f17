// Package amdgpu is the vendor's part of the target for AMD's GPUs, under the
// HSA ABI.
package amdgpu

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/backend/gpu"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm/processor"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/spirv"
)

const (
	constantSpace = 4
	privateSpace  = 5
)

// modernSince is the first LLVM that we trust not to merge the wave operations
// of different lanes, and whose code objects have the sizes as implicit arguments.
const modernSince = 19

type vendor struct {
	cpu, triple string
	llvm, lanes int
	formats     int64    // of printf, so far
	trap        *ir.Func // made on demand
}

// New returns the vendor for a processor. Empty names are the defaults.
func New(cpu, triple string, llvmVersion int) (gpu.Vendor, error) {
	v := &vendor{cpu: cmp.Or(cpu, processor.AMDGPU.Baseline), triple: cmp.Or(triple, "amdgcn-amd-amdhsa"), llvm: llvmVersion, lanes: 64}
	if _, err := processor.AMDGPU.Since(v.cpu); err != nil {
		return nil, err
	}
	if !strings.Contains(v.triple, "-amdhsa") {
		return nil, fmt.Errorf("triple %q has no kernel ABI that is supported; use amdgcn-amd-amdhsa", v.triple)
	}
	if strings.HasPrefix(v.cpu, "gfx1") { // from gfx10 on
		v.lanes = 32
	}
	return v, nil
}

func (a *vendor) Machine() gpu.Machine {
	m := gpu.Machine{
		Target: "amdgpu", HasLaunchRecords: a.llvm >= modernSince, Triple: a.triple, Lanes: a.lanes, PrivateSpace: privateSpace, MaxWorkgroupBytes: 64 << 10,
		ScopeNames: []string{"", "agent", "workgroup", "wavefront", "singlethread"},
	}
	if a.cpu == "gfx950" {
		m.MaxWorkgroupBytes = 160 << 10
	}
	return m
}

func (a *vendor) Describe(f *ir.Func) {
	f.Attrs = append(f.Attrs, ir.StringAttr("target-cpu", a.cpu), ir.StringAttr("target-features", "+wavefrontsize"+strconv.Itoa(a.lanes)))
}

func (*vendor) MakeKernel(f *ir.Func, bounds gpu.Bounds) {
	f.CallConv = "amdgpu_kernel"
	least, most := uint32(1), cmp.Or(bounds.MaxInvocations, gpu.MaxInvocations)
	if bounds.Size != [3]uint32{} {
		least = most
		var sizes []ir.Node
		for _, size := range bounds.Size {
			sizes = append(sizes, ir.Node{Value: f.Module.Int(ir.I32, int64(size))})
		}
		f.Metadata = append(f.Metadata, ir.NamedNode{Name: "reqd_work_group_size", Node: ir.Tuple(sizes...)})
	}
	f.Attrs = append(f.Attrs,
		ir.StringAttr("amdgpu-flat-work-group-size", fmt.Sprintf("%d,%d", least, most)), ir.StringAttr("uniform-work-group-size", "true"))
}

func (*vendor) AddBlockParam(f *ir.Func, bytes, align int64) *ir.Value {
	param := f.AddParam(ir.Pointer(constantSpace))
	f.ParamAttrs[param.Imm] = []ir.Attr{
		{Key: "byref", Type: f.Module.Array(ir.I8, int(bytes))}, {Key: "align", Value: strconv.FormatInt(align, 10)},
	}
	return param
}

func pure(b *ir.Builder, name string, result *ir.Type, args ...*ir.Value) *ir.Value {
	return gpu.Call(b, "llvm.amdgcn."+name, 0, result, args...)
}

func (*vendor) LocalID(b *ir.Builder, d int) *ir.Value {
	return pure(b, "workitem.id."+"xyz"[d:d+1], ir.I32)
}

func (*vendor) GroupID(b *ir.Builder, d int) *ir.Value {
	return pure(b, "workgroup.id."+"xyz"[d:d+1], ir.I32)
}

// The intrinsics that give the two records of a launch.
const (
	implicitArguments = "implicitarg.ptr"
	dispatchPacket    = "dispatch.ptr"
)

// field reads element d of an array in one of those records, as an i32 if it is narrower.
func field(b *ir.Builder, record string, offset int64, t *ir.Type, d int) *ir.Value {
	v := b.Load(t, b.Offset(pure(b, record, ir.Pointer(constantSpace)), offset+int64(d)*b.SizeOf(t)), 0)
	v.Flags = ir.Invariant
	if t == ir.I64 {
		return v
	}
	return b.Resize(v, ir.I32, false)
}

func (a *vendor) LocalSize(b *ir.Builder, d int) *ir.Value {
	if a.llvm < modernSince {
		return field(b, dispatchPacket, builtin.PacketGroupSize, ir.I16, d)
	}
	return field(b, implicitArguments, builtin.ImplicitGroupSize, ir.I16, d)
}

func (a *vendor) Groups(b *ir.Builder, d int) *ir.Value {
	if a.llvm < modernSince {
		return b.Binary(ir.OpUDiv, field(b, dispatchPacket, builtin.PacketGridSize, ir.I32, d), a.LocalSize(b, d))
	}
	return field(b, implicitArguments, builtin.ImplicitGroups, ir.I32, d)
}

// GlobalOffset is zero for an older LLVM, where its place depends on the code object's version.
func (a *vendor) GlobalOffset(b *ir.Builder, d int) *ir.Value {
	if a.llvm < modernSince {
		return b.Zero(ir.I64)
	}
	return field(b, implicitArguments, builtin.ImplicitOffset, ir.I64, d)
}

func (*vendor) Dimensions(b *ir.Builder) *ir.Value {
	return b.And(field(b, dispatchPacket, builtin.PacketDimensions, ir.I16, 0), b.Int(ir.I32, 3))
}

func (*vendor) Classify(b *ir.Builder, pointer *ir.Value) (shared, private *ir.Value) {
	return pure(b, "is.shared", ir.I1, pointer), pure(b, "is.private", ir.I1, pointer)
}

// Approximate mostly uses LLVM's own intrinsics, which become the hardware's instructions.
func (*vendor) Approximate(b *ir.Builder, function gpu.Function, x *ir.Value) *ir.Value {
	name := [...]string{gpu.Exp2: "exp2", gpu.Log2: "log2", gpu.Rsqrt: "amdgcn.rsq", gpu.Sin: "sin", gpu.Cos: "cos"}[function]
	return gpu.Call(b, "llvm."+name+".f32", 0, ir.F32, x)
}

func (a *vendor) Expand(b *ir.Builder, v *ir.Value) (*ir.Value, error) {
	record := func(name string) *ir.Value {
		return b.Cast(ir.OpAddrSpaceCast, pure(b, name, ir.Pointer(constantSpace)), ir.Ptr)
	}
	switch call := builtin.Of(v); {
	case call.Is(builtin.Anchor):
		return a.anchor(b), nil
	case call.Is(builtin.Print):
		return a.printf(b, v)
	case call.IsQuery(builtin.DispatchPacket):
		return record(dispatchPacket), nil
	case call.IsQuery(builtin.ImplicitArguments) && a.llvm >= modernSince:
		return record(implicitArguments), nil
	case call.Op() == spirv.OpReadClockKHR:
		clock := "llvm.readcyclecounter"
		if !v.Args[0].Is(int64(spirv.ScopeSubgroup)) {
			clock = "llvm.readsteadycounter"
			if a.llvm < modernSince {
				return v, fmt.Errorf("the device's clock, before LLVM %d,", modernSince)
			}
		}
		return b.Bitcast(gpu.Call(b, clock, ir.Reads|ir.Writes, ir.I64), v.Type), nil
	}
	return v, nil
}

// Legalise has little to do: LLVM's memory model for AMDGPU has every scope and ordering.
// But on gfx11, LLVM 22 leaves pseudo-instructions unexpanded in all the blocks
// after a trap, so that gets a function of its own.
func (a *vendor) Legalise(b *ir.Builder, v *ir.Value) (*ir.Value, error) {
	if !v.IsIntrinsic(ir.Trap) || !strings.HasPrefix(a.cpu, "gfx11") {
		return v, nil
	}
	if a.trap == nil {
		a.trap = b.NewFunc("trap", ir.Void)
		a.trap.Linkage, a.trap.Attrs = ir.Internal, []ir.Attr{ir.Keyword("noinline")}
		body := pass.At(a.trap.NewBlock("entry"))
		body.IntrinsicOf(ir.Void, ir.Trap)
		body.Unreachable()
		a.Describe(a.trap)
	}
	b.Call(a.trap)
	return nil, nil
}
