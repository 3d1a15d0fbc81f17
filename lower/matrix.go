package lower

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// matrixOp lowers linear algebra. A matrix is an array of its columns.
// It returns nil for any other instruction.
func (l *lowerer) matrixOp() *ir.Value {
	b := l.b
	switch l.in.Op {
	case spirv.OpVectorTimesScalar:
		return l.scale(l.arg(0), l.arg(1))
	case spirv.OpMatrixTimesScalar:
		return l.eachPart(func(i int) *ir.Value { return l.scale(b.Extract(l.arg(0), i), l.arg(1)) })
	case spirv.OpMatrixTimesVector:
		return l.combine(b.Members(l.arg(0)), l.arg(1))
	case spirv.OpVectorTimesMatrix:
		return l.combine(l.rows(l.arg(1)), l.arg(0))
	case spirv.OpMatrixTimesMatrix:
		columns := b.Members(l.arg(0))
		return l.eachPart(func(i int) *ir.Value { return l.combine(columns, b.Extract(l.arg(1), i)) })
	case spirv.OpOuterProduct:
		return l.eachPart(func(i int) *ir.Value { return l.scale(l.arg(0), b.Extract(l.arg(1), i)) })
	case spirv.OpTranspose:
		return b.Compose(l.resultType().value, l.rows(l.arg(0))...)
	}
	return nil
}

// eachPart builds the result from its columns.
func (l *lowerer) eachPart(part func(i int) *ir.Value) *ir.Value {
	t := l.resultType()
	parts := make([]*ir.Value, t.count)
	for i := range parts {
		parts[i] = part(i)
	}
	return l.b.Compose(t.value, parts...)
}

func (l *lowerer) scale(vector, factor *ir.Value) *ir.Value {
	if vector.Type.IsInt() { // of a cooperative matrix
		return l.b.Mul(vector, l.b.Splat(factor, vector.Type))
	}
	return l.b.FMul(vector, l.b.Splat(factor, vector.Type))
}

// combine returns the sum of the vectors, each times its component of weights.
func (l *lowerer) combine(vectors []*ir.Value, weights *ir.Value) *ir.Value {
	sum := l.scale(vectors[0], l.b.Extract(weights, 0))
	for i := 1; i < len(vectors); i++ {
		sum = l.b.FAdd(sum, l.scale(vectors[i], l.b.Extract(weights, i)))
	}
	return sum
}

func (l *lowerer) rows(matrix *ir.Value) []*ir.Value {
	columns := l.b.Members(matrix)
	rows := make([]*ir.Value, matrix.Type.Elem.Count())
	for r := range rows {
		row := make([]*ir.Value, len(columns))
		for c, column := range columns {
			row[c] = l.b.Extract(column, r)
		}
		rows[r] = l.b.Compose(ir.Vector(row[0].Type, len(row)), row...)
	}
	return rows
}
