package openclname

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/mangle"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// operand is an argument, with its type in OpenCL C.
type operand struct {
	mangle.Param
	value *ir.Value
}

// operandsOf returns a builtin's arguments, with all integers signed.
func operandsOf(v *ir.Value) []operand {
	operands := make([]operand, len(v.Args))
	for i, declared := range builtin.Of(v).Params {
		p := mangle.Param{Type: declared.Type, Pointee: declared.Pointee}
		if p.Type.Kind == ir.KindPointer && p.Pointee == nil {
			p.Pointee = ir.I8
		}
		p.Name = handleName(cmp.Or(p.Pointee, p.Type))
		operands[i] = operand{p, v.Args[i]}
	}
	return operands
}

func plain(x *ir.Value) operand { return operand{mangle.Param{Type: x.Type}, x} }

func enumeration(name string, x *ir.Value) operand {
	return operand{mangle.Param{Type: x.Type, Name: name}, x}
}

func pointerTo(pointee *ir.Type, x *ir.Value) operand {
	return operand{mangle.Param{Type: x.Type, Pointee: pointee}, x}
}

func (x operand) unsigned() operand {
	x.Unsigned = true
	return x
}

func (x operand) constant() operand {
	x.Const = true
	return x
}

// known returns the value of an integer that is a constant.
func (x operand) known() (n uint32, ok bool) {
	return uint32(x.value.Imm), x.value.Op == ir.OpConst
}

// withUnsigned makes unsigned the operands at those places that there are.
func withUnsigned(args []operand, places ...int) []operand {
	args = slices.Clone(args)
	for i := range args {
		args[i].Unsigned = args[i].Unsigned || slices.Contains(places, i)
	}
	return args
}

func allUnsigned(args []operand) []operand {
	args = slices.Clone(args)
	for i := range args {
		args[i].Unsigned = true
	}
	return args
}

var (
	handleNames = map[string]string{
		"spirv.Sampler": "ocl_sampler", "spirv.Event": "ocl_event", "spirv.DeviceEvent": "ocl_clkevent",
		"spirv.Queue": "ocl_queue", "spirv.ReserveId": "ocl_reserveid",
	}
	accessSuffixes = map[spirv.AccessQualifier]string{
		spirv.AccessQualifierReadOnly: "_ro", spirv.AccessQualifierWriteOnly: "_wo", spirv.AccessQualifierReadWrite: "_rw",
	}
)

// handleName returns the name that clang mangles a handle by, or "" for any other type.
func handleName(t *ir.Type) string {
	switch {
	case t.Kind != ir.KindOpaque:
		return ""
	case t.Name == "spirv.Image" || t.Name == "spirv.SignedImage":
		image := builtin.Image{Dim: spirv.Dim(t.Params[0]), Depth: t.Params[1] == 1, Arrayed: t.Params[2] != 0, Multisampled: t.Params[3] != 0}
		return "ocl_" + image.OpenCLName() + accessSuffix(t)
	}
	return handleNames[t.Name]
}

// accessSuffix takes an image or a pipe.
func accessSuffix(t *ir.Type) string {
	if len(t.Params) == 0 {
		return ""
	}
	return accessSuffixes[spirv.AccessQualifier(t.Params[len(t.Params)-1])]
}
