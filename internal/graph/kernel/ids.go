package kernel

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

type span = analysis.Interval

func between(low, high int64) span { return span{Low: low, High: high} }

// box is the invocations whose global ids lie in three spans.
type box [3]span

var nobody = box{between(0, -1)}

func (b box) isEmpty() bool { return b[0].IsEmpty() || b[1].IsEmpty() || b[2].IsEmpty() }

func (b box) meet(c box) box { return box{b[0].Meet(c[0]), b[1].Meet(c[1]), b[2].Meet(c[2])} }

func (b box) hull(c box) box {
	if b.isEmpty() {
		return c
	}
	for d := 0; d < 3 && !c.isEmpty(); d++ {
		b[d] = b[d].Hull(c[d])
	}
	return b
}

func (g Grid) everyone() box {
	size := g.size()
	return box{between(0, size[0]-1), between(0, size[1]-1), between(0, size[2]-1)}
}

// linear is a sum of multiples of the ids: the local ones, and then the workgroup's.
type linear = analysis.Affine

const group = 3 // is added to a dimension, for the step of the workgroup's id

// invocations is the analysis.Domain of the invocations in a box of a grid.
type invocations struct {
	Grid
	box box
}

func (g Grid) solver(b box) *analysis.Solver { return &analysis.Solver{Domain: invocations{g, b}} }

func (in invocations) Bounds(x linear) span { return in.values(x, in.box) }

// Variable returns the form of an id. One that is always zero has no part in it.
func (in invocations) Variable(v *ir.Value) (x linear, ok bool) {
	call := builtin.Of(v)
	if call == nil || !slices.ContainsFunc(ids, call.IsQuery) || len(v.Args) != 1 || v.Args[0].Op != ir.OpConst || v.Args[0].Imm > 2 {
		return x, false
	}
	d := v.Args[0].Imm
	if in.Local[d] > 1 && !call.IsQuery(spirv.BuiltInWorkgroupId) {
		x.Steps[d] = 1
	}
	switch {
	case in.Groups[d] == 1:
	case call.IsQuery(spirv.BuiltInGlobalInvocationId):
		x.Steps[group+d] = int64(in.Local[d])
	case call.IsQuery(spirv.BuiltInWorkgroupId):
		x.Steps[group+d] = 1
	}
	return x, true
}

// digit is one id in a form: its step, and the values that it takes.
type digit struct {
	step int64
	span
	dimension int
	isGlobal  bool
}

// digits lists the ids that tell the invocations of a box apart: in each
// dimension the global id if the form can be written with that, else the other two.
func (g Grid) digits(x linear, b box) (digits []digit) {
	for d := range 3 {
		switch {
		case g.Local[d] == 1:
			digits = append(digits, digit{x.Steps[group+d], b[d], d, true})
		case g.Groups[d] == 1, x.Steps[group+d] == x.Steps[d]*int64(g.Local[d]):
			digits = append(digits, digit{x.Steps[d], b[d], d, true})
		default:
			digits = append(digits, digit{x.Steps[d], between(0, int64(g.Local[d])-1), d, false},
				digit{x.Steps[group+d], between(0, int64(g.Groups[d])-1), d, false})
		}
	}
	return digits
}

// values bounds a form over a box that is not empty.
func (g Grid) values(x linear, b box) span {
	s := between(x.Constant, x.Constant)
	for _, d := range g.digits(x, b) {
		s = s.Plus(d.Times(d.step))
	}
	return s
}
