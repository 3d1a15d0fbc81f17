package builtin

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

func dot(x, y value) value {
	sum := x.At(0).Mul(y.At(0))
	for i := 1; i < x.Type().Count(); i++ {
		sum = mulAdd(x.At(i), y.At(i), sum)
	}
	return sum
}

func length(x value) value {
	if !x.Type().IsVector() {
		return x.Abs()
	}
	return dot(x, x).Sqrt()
}

func normalize(x value) value { return x.Mul(length(x).Under(1).Splat(x.Type())) }

// carefulLength is length without needless overflow or underflow.
func carefulLength(x value) value {
	scale, inverse := fmath.SafeScale(dot(x, x))
	return length(x.Mul(scale.Splat(x.Type()))).Mul(inverse)
}

// carefulNormalize keeps a zero vector, and points along the infinite components if there are any.
func carefulNormalize(x value) value {
	infinite := x.IsInf()
	x = expr.Fold(infinite.Members(), value.Or).Pick(infinite.Pick(x.Num(1).CopySign(x), x.Times(0)), x)
	scale, _ := fmath.SafeScale(dot(x, x))
	scaled, one := x.Mul(scale.Splat(x.Type())), scale.Num(1)
	// Scaling down comes last, or a small component would lose its bits before the division.
	isDown := scale.Lt(one)
	unit := isDown.Pick(x, scaled).Mul(length(scaled).Under(1).Splat(x.Type())).Mul(isDown.Pick(scale, one).Splat(x.Type()))
	return dot(scaled, scaled).Is(0).Pick(x, unit)
}

func normalizeUnlessZero(x value) value { return dot(x, x).Is(0).Pick(x, normalize(x)) }

// crossTerm is a*b - c*d. It never fuses, so that equal products cancel.
func crossTerm(a, b, c, d value) value {
	flags := a.B.FloatFlags
	a.B.FloatFlags &^= ir.Contract
	defer func() { a.B.FloatFlags = flags }()
	return a.Mul(b).Sub(c.Mul(d))
}

// cross leaves a fourth component zero.
func cross(x, y value) value {
	members := slices.Repeat([]value{x.At(0).Num(0)}, x.Type().Len)
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		members[i] = crossTerm(x.At(j), y.At(k), y.At(j), x.At(k))
	}
	return expr.Compose(x.Type(), members...)
}

func faceForward(a ...value) value { return dot(a[2], a[1]).Below(0).Pick(a[0], a[0].Neg()) }

func reflect(incident, normal value) value {
	return mulAdd(dot(normal, incident).Times(-2).Splat(normal.Type()), normal, incident)
}

func refract(a ...value) value {
	incident, normal, t := a[0], a[1], a[0].Type()
	eta, cosine := a[2].FResize(t), dot(normal, incident)
	k := eta.Square().Mul(cosine.Square().From(1)).From(1)
	bend := mulAdd(eta, cosine, k.Max(k.Num(0)).Sqrt())
	return eta.Splat(t).Mul(incident).Sub(bend.Splat(t).Mul(normal)).Unless(k.Below(0), 0)
}

// matrix is a square of scalars, by columns.
type matrix [][]value

func matrixOf(x value) matrix {
	var m matrix
	for _, column := range x.Members() {
		m = append(m, widened(column).Members())
	}
	return m
}

func (m matrix) without(column, row int) matrix {
	minor := slices.Delete(slices.Clone(m), column, column+1)
	for i := range minor {
		minor[i] = slices.Delete(slices.Clone(minor[i]), row, row+1)
	}
	return minor
}

func (m matrix) cofactor(column, row int) value {
	minor := m.without(column, row).determinant()
	if (column+row)%2 == 1 {
		return minor.Neg()
	}
	return minor
}

func (m matrix) determinant() value {
	switch len(m) {
	case 1:
		return m[0][0]
	case 2:
		return crossTerm(m[0][0], m[1][1], m[1][0], m[0][1])
	}
	sum := m[0][0].Mul(m.cofactor(0, 0))
	for i := 1; i < len(m); i++ {
		sum = mulAdd(m[0][i], m.cofactor(0, i), sum)
	}
	return sum
}

func determinant(u *use) value { return matrixOf(u.args[0]).determinant().FResize(u.result) }

func matrixInverse(u *use) value {
	m := matrixOf(u.args[0])
	scale := m.determinant().Under(1)
	columns := make([]value, len(m))
	for column := range m {
		members := make([]value, len(m))
		for row := range m {
			members[row] = m.cofactor(row, column).Mul(scale).FResize(u.result.Elem)
		}
		columns[column] = expr.Compose(u.result.Elem, members...)
	}
	return expr.Compose(u.result, columns...)
}
