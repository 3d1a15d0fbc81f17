// Package nvptx is the vendor's part of the target for NVIDIA's GPUs.
package nvptx

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/backend/gpu"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm/processor"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// oldestSM has the first memory model with scopes, and threads that are scheduled each on its own.
const oldestSM = 70

// The first LLVM that has each thing.
const (
	timerSince      = 19
	fencesSince     = 20 // fence instructions, and loads and stores with orderings
	attributesSince = 21 // launch bounds as attributes, and barriers named as in PTX
)

type vendor struct {
	cpu, triple string
	llvm        int
}

// New returns the vendor for a processor. Empty names are the defaults.
func New(cpu, triple string, llvmVersion int) (gpu.Vendor, error) {
	v := &vendor{cmp.Or(cpu, processor.NVPTX.Baseline), cmp.Or(triple, "nvptx64-nvidia-cuda"), llvmVersion}
	if _, err := processor.NVPTX.Since(v.cpu); err != nil {
		return nil, err
	}
	if sm, _ := strconv.Atoi(strings.Trim(v.cpu, "sm_af")); sm < oldestSM {
		return nil, fmt.Errorf("CPU %q is too old; the oldest is sm_%d", v.cpu, oldestSM)
	}
	return v, nil
}

func (n *vendor) Machine() gpu.Machine {
	return gpu.Machine{
		Target: "nvptx", Triple: n.triple, Lanes: lanes, PrivateSpace: gpu.FlatSpace, MaxWorkgroupBytes: 48 << 10,
		ScopeNames: []string{"", "device", "block", "block", "block"}, // PTX has none narrower
	}
}

func (n *vendor) Describe(f *ir.Func) {
	f.Attrs = append(f.Attrs, ir.StringAttr("target-cpu", n.cpu))
}

func (n *vendor) MakeKernel(f *ir.Func, bounds gpu.Bounds) {
	f.CallConv = "ptx_kernel"
	key, sizes := "reqntid", bounds.Size[:]
	if bounds.Size == [3]uint32{} {
		key, sizes = "maxntid", []uint32{bounds.MaxInvocations}
	}
	if sizes[0] == 0 {
		return
	}
	var texts []string
	for d, size := range sizes {
		texts = append(texts, strconv.Itoa(int(size)))
		if n.llvm < attributesSince {
			gpu.AddMetadata(f.Module, "nvvm.annotations",
				ir.Node{Value: f.Address}, ir.StringNode(key+axis(d)), ir.Node{Value: f.Module.Int(ir.I32, int64(size))})
		}
	}
	f.Attrs = append(f.Attrs, ir.StringAttr("nvvm."+key, strings.Join(texts, ",")))
}

func (*vendor) AddBlockParam(f *ir.Func, bytes, align int64) *ir.Value {
	param := f.AddParam(ir.Ptr)
	f.ParamAttrs[param.Imm] = []ir.Attr{
		{Key: "byval", Type: f.Module.Array(ir.I8, int(bytes))}, {Key: "align", Value: strconv.FormatInt(align, 10)},
	}
	return param
}

func axis(dimension int) string { return "xyz"[dimension : dimension+1] }

func register(b *ir.Builder, name string) *ir.Value {
	return gpu.Call(b, "llvm.nvvm.read.ptx.sreg."+name, 0, ir.I32)
}

func (*vendor) LocalID(b *ir.Builder, d int) *ir.Value   { return register(b, "tid."+axis(d)) }
func (*vendor) LocalSize(b *ir.Builder, d int) *ir.Value { return register(b, "ntid."+axis(d)) }
func (*vendor) GroupID(b *ir.Builder, d int) *ir.Value   { return register(b, "ctaid."+axis(d)) }
func (*vendor) Groups(b *ir.Builder, d int) *ir.Value    { return register(b, "nctaid."+axis(d)) }
func (*vendor) Lane(b *ir.Builder) *ir.Value             { return register(b, "laneid") }

func (*vendor) GlobalOffset(b *ir.Builder, _ int) *ir.Value { return b.Zero(ir.I64) }
func (*vendor) Dimensions(b *ir.Builder) *ir.Value          { return b.Int(ir.I32, 3) }

func (*vendor) Classify(b *ir.Builder, pointer *ir.Value) (shared, private *ir.Value) {
	return gpu.Call(b, "llvm.nvvm.isspacep.shared", 0, ir.I1, pointer), gpu.Call(b, "llvm.nvvm.isspacep.local", 0, ir.I1, pointer)
}

func (*vendor) Approximate(b *ir.Builder, function gpu.Function, x *ir.Value) *ir.Value {
	name := [...]string{gpu.Exp2: "ex2", gpu.Log2: "lg2", gpu.Rsqrt: "rsqrt", gpu.Sin: "sin", gpu.Cos: "cos"}[function]
	return gpu.Call(b, "llvm.nvvm."+name+".approx.f", 0, ir.F32, x)
}

func (n *vendor) Expand(b *ir.Builder, v *ir.Value) (*ir.Value, error) {
	switch call := builtin.Of(v); {
	case call.Is(builtin.Anchor): // the meetings have been placed
		return b.Bool(true), nil
	case call.Is(opMeet):
		return meet(b, v.Args[0].Imm, int(v.Args[1].Imm)), nil
	case call.Is(builtin.Print):
		return printf(b, v.Args[0], v.Args[1:]), nil
	case call.Op() == spirv.OpReadClockKHR:
		clock := "clock64"
		if !v.Args[0].Is(int64(spirv.ScopeSubgroup)) {
			clock = "globaltimer"
			if n.llvm < timerSince {
				return v, fmt.Errorf("the device's clock, before LLVM %d,", timerSince)
			}
		}
		return b.Bitcast(gpu.Call(b, "llvm.nvvm.read.ptx.sreg."+clock, ir.Reads|ir.Writes, ir.I64), v.Type), nil
	}
	return v, nil
}

// printf calls the driver's vprintf, which takes the values in a struct.
func printf(b *ir.Builder, format *ir.Value, values []*ir.Value) *ir.Value {
	record := b.Zero(ir.Ptr)
	if len(values) > 0 {
		types := make([]*ir.Type, len(values))
		for i, x := range values {
			types[i] = x.Type
		}
		record = b.Alloca(b.Struct(false, types...))
		record.Align = 8
		for i, x := range values {
			b.Store(b.Offset(record, b.OffsetOf(record.Elem, i)), x, 0)
		}
	}
	return gpu.Call(b, "vprintf", ir.Reads|ir.Writes, ir.I32, b.Cast(ir.OpAddrSpaceCast, format, ir.Ptr), record)
}
