package stage

import (
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// GroupInQuads gives a compute shader the quads that its execution mode asks for, each four lanes in a row, and their derivatives.
func GroupInQuads(u *pass.Unit, entry *lower.Entry, target simt.Target) {
	_, isSquare := entry.Mode(spirv.ExecutionModeDerivativeGroupQuadsKHR)
	_, isLinear := entry.Mode(spirv.ExecutionModeDerivativeGroupLinearKHR)
	size := entry.LocalSize
	switch {
	case !isSquare && !isLinear:
		if uses := analysis.Find(u.F.Blocks, takesDerivatives); len(uses) > 0 {
			u.Refuse(spirv.Malformed, uses[0].Pos, "%v outside a fragment shader needs the execution mode DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR",
				builtin.Of(uses[0]))
		}
		return
	case isSquare && (size[0]%2 != 0 || size[1]%2 != 0), size[0]*size[1]*size[2]%QuadLanes != 0:
		u.Refuse(spirv.Malformed, u.F.Pos, "the workgroup size %v is no whole number of quads", size)
	case target.Lanes() < QuadLanes:
		u.Refuse(spirv.Unsupported, u.F.Pos, "derivatives with fewer than %d lanes", QuadLanes)
	case isSquare:
		u.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if call := builtin.Of(v); call == nil || call.Set != builtin.Query {
				return v
			}
			return simt.Expand(squares{target, size}, b, v)
		})
	}
	expandDerivatives(u, quads{rowStep: func(b *ir.Builder) *ir.Value { return b.Int(ir.I32, 2) }})
}

// squares is a target whose invocations are numbered anew, so that each four in a row are a square of ids.
type squares struct {
	simt.Target
	size [3]uint32
}

func (t squares) LocalID(b *ir.Builder, dimension int) *ir.Value {
	place := expr.Of(b, t.Target.LocalID(b, simt.LinearIndex))
	width, height := place.Num(float64(t.size[0])), place.Num(float64(t.size[1]))
	quad := place.Shr(2)
	quadRow := quad.Div(width.Shr(1))
	x, row := quad.Sub(quadRow.Mul(width.Shr(1))).Shl(1).Add(place.Mask(1)), quadRow.Shl(1).Add(place.Shr(1).Mask(1))
	z := row.Div(height)
	return [...]value{x, row.Sub(z.Mul(height)), z, simt.LinearIndex: row.Mul(width).Add(x)}[dimension].V
}
