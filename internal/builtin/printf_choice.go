package builtin

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// maxFormats is the most formats that one printf may choose among.
const maxFormats = 1024

// BranchOnFormats gives each printf whose format is chosen at run time a branch
// for each string that it may be, since every target translates a format ahead.
// A printf whose format may come from outside f stays as it is.
func BranchOnFormats(f *ir.Func) {
	isChosen := func(v *ir.Value) bool {
		if call := Of(v); call == nil || call.Set != OpenCL || spirv.OpenCLOp(call.Code) != spirv.OpenCLPrintf || len(v.Args) == 0 {
			return false
		}
		_, isConstant := ConstantString(f.Module, v.Args[0])
		return !isConstant && v.Args[0].Type.Kind == ir.KindPointer && scalarInt(v.Type, nil)
	}
	if !analysis.Contains(f.Blocks, isChosen) {
		return
	}
	targets := findTargets(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !isChosen(v) {
			return v
		}
		formats := possibleFormats(b, v, targets.of(v.Args[0]))
		if len(formats) == 0 {
			return v
		}
		return branchOnFormat(b, v, formats)
	})
}

// possibleFormats returns the places of the strings that suit a printf's arguments, or none if that cannot be known.
func possibleFormats(b *ir.Builder, v *ir.Value, targets []place) []place {
	var args []value
	for _, arg := range v.Args[1:] {
		args = append(args, expr.Of(b, arg))
	}
	var suited, unsuited []place
	for _, target := range targets {
		g := target.constant()
		if g == nil {
			return nil
		}
		for _, offset := range target.offsets(b.SizeOf(g.Type), maxFormats+1) {
			at := place{object: target.object, offset: offset}
			format, isString := stringAt(b.Module, g, offset)
			switch {
			case !isString || slices.Contains(suited, at):
			case (&printer{args: args}).parse(format) == nil:
				suited = append(suited, at)
			default:
				unsuited = append(unsuited, at)
			}
		}
		if len(suited)+len(unsuited) > maxFormats {
			return nil
		}
	}
	if len(suited) == 0 {
		return unsuited // so that the refusal says what is wrong with one
	}
	return suited
}

// branchOnFormat traps if the format is none of them: it is null, or does not suit the arguments.
func branchOnFormat(b *ir.Builder, v *ir.Value, formats []place) *ir.Value {
	if len(formats) == 0 {
		b.IntrinsicOf(ir.Void, ir.Trap)
		return b.Int(v.Type, -1)
	}
	chosen := v.Args[0]
	format := b.Cast(ir.OpAddrSpaceCast, b.Offset(formats[0].object, formats[0].offset), chosen.Type)
	return b.If(b.Compare(ir.EQ, chosen, format), func() []*ir.Value {
		return []*ir.Value{b.Like(v, v.Type, append([]*ir.Value{format}, v.Args[1:]...)...)}
	}, func() []*ir.Value {
		return []*ir.Value{branchOnFormat(b, v, formats[1:])}
	})[0]
}
