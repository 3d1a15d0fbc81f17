package builtin

import (
	"errors"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/texel"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// A block of SPV_INTEL_subgroups is bytes of an image, whatever its format. The
// lanes lie side by side in a row, and each component has the next row.

// blockOrigin returns the byte and the row where a lane's first component, a t, starts.
func (u *use) blockOrigin(m *texel.Image, t *ir.Type) (column, row value, err error) {
	if m.Axes != 2 || m.Cube || m.Arrayed || m.Multisampled {
		return column, row, errors.New("only a plain 2D image has blocks")
	}
	at, err := coordinates(u.args[1], 2)
	if err != nil {
		return column, row, err
	}
	lane := u.args[len(u.args)-1].Resize(ir.I32, false)
	return at[0].Add(lane.Times(float64(t.Scalar().Bits / 8))), at[1], nil
}

func readBlock(u *use, m *texel.Image) (value, error) {
	column, row, err := u.blockOrigin(m, u.result)
	if err != nil {
		return value{}, err
	}
	bits := u.result.Scalar().AsInt()
	components := make([]value, u.result.Count())
	for i := range components {
		x := column.With(u.b.Zero(bits))
		for k := range bits.Bits / 8 {
			x = x.Or(m.ReadByteAt(column.Plus(float64(k)), row.Plus(float64(i))).Resize(bits, false).Shl(8 * k))
		}
		components[i] = x.As(u.result.Scalar())
	}
	return expr.Compose(u.result, components...), nil
}

func writeBlock(u *use, m *texel.Image) (value, error) {
	column, row, err := u.blockOrigin(m, u.args[2].Type())
	if err != nil {
		return value{}, err
	}
	for i, x := range u.args[2].Members() {
		for k := range x.Width() / 8 {
			m.WriteByteAt(column.Plus(float64(k)), row.Plus(float64(i)), x.Bits().Shr(8*k).Resize(ir.I8, false))
		}
	}
	return value{}, nil
}
