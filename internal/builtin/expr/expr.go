// Package expr writes formulas as chains of methods, each of which appends
// IR instructions. Methods serve integers and floats, scalars and vectors.
package expr

import "github.com/spirv2ll/spirv2ll/internal/ir"

// X is a value together with the builder that continues from it.
type X struct {
	B *ir.Builder
	V *ir.Value
}

// Of wraps a value.
func Of(b *ir.Builder, v *ir.Value) X { return X{b, v} }

// With wraps another value of x's builder.
func (x X) With(v *ir.Value) X { return X{x.B, v} }

// Type returns x's type.
func (x X) Type() *ir.Type { return x.V.Type }

// Width returns the number of bits in a component.
func (x X) Width() int { return x.V.Type.Scalar().Bits }

// Num returns the constant c in x's type.
func (x X) Num(c float64) X {
	if x.Type().IsFloat() {
		return x.With(x.B.Float(x.Type(), c))
	}
	return x.With(x.B.Int(x.Type(), int64(c)))
}

// Pattern returns the constant of x's type with these bits.
func (x X) Pattern(bits uint64) X { return x.With(x.B.Const(x.Type(), bits)) }

func (x X) binary(intOp, floatOp ir.Op, y X) X {
	if x.Type().IsFloat() {
		intOp = floatOp
	}
	return x.With(x.B.Binary(intOp, x.V, y.V))
}

// Add is x + y.
func (x X) Add(y X) X { return x.binary(ir.OpAdd, ir.OpFAdd, y) }

// Sub is x - y.
func (x X) Sub(y X) X { return x.binary(ir.OpSub, ir.OpFSub, y) }

// Mul is x * y.
func (x X) Mul(y X) X { return x.binary(ir.OpMul, ir.OpFMul, y) }

// Div is x / y, unsigned for integers, where y must not be zero.
func (x X) Div(y X) X { return x.binary(ir.OpUDiv, ir.OpFDiv, y) }

// Plus is x + c.
func (x X) Plus(c float64) X { return x.Add(x.Num(c)) }

// From is c - x.
func (x X) From(c float64) X { return x.Num(c).Sub(x) }

// Times is x * c.
func (x X) Times(c float64) X { return x.Mul(x.Num(c)) }

// Under is c / x.
func (x X) Under(c float64) X { return x.Num(c).Div(x) }

// Square is x * x.
func (x X) Square() X { return x.Mul(x) }

// Neg is -x.
func (x X) Neg() X {
	if x.Type().IsFloat() {
		return x.With(x.B.FNeg(x.V))
	}
	return x.From(0)
}

// Call applies an intrinsic to x and more values.
func (x X) Call(i ir.Intrinsic, more ...X) X {
	return x.With(x.B.Intrinsic(i, append([]*ir.Value{x.V}, values(more)...)...))
}

// MulAdd is x*y + z for floats, fused or not as the machine likes.
func (x X) MulAdd(y, z X) X { return x.Call(ir.FMulAdd, y, z) }

// TimesAdd is MulAdd with a constant factor.
func (x X) TimesAdd(c float64, z X) X { return x.MulAdd(x.Num(c), z) }

// FMA is x*y + z with one rounding.
func (x X) FMA(y, z X) X { return x.Call(ir.FMA, y, z) }

// Sqrt is the square root.
func (x X) Sqrt() X { return x.Call(ir.Sqrt) }

// Abs is |x|.
func (x X) Abs() X {
	if x.Type().IsFloat() {
		return x.Call(ir.FAbs)
	}
	return x.Call(ir.Abs)
}

// Min is the lesser, signed for integers. If either is NaN, it is x.
func (x X) Min(y X) X {
	if x.Type().IsFloat() {
		return y.Lt(x).Pick(y, x)
	}
	return x.Call(ir.SMin, y)
}

// Max is the greater, signed for integers. If either is NaN, it is x.
func (x X) Max(y X) X {
	if x.Type().IsFloat() {
		return y.Gt(x).Pick(y, x)
	}
	return x.Call(ir.SMax, y)
}

// Clamp limits x to a range. A NaN stays.
func (x X) Clamp(low, high float64) X { return x.Max(x.Num(low)).Min(x.Num(high)) }

// Compare tests a relation.
func (x X) Compare(p ir.Predicate, y X) X { return x.With(x.B.Compare(p, x.V, y.V)) }

func (x X) compare(intTest, floatTest ir.Predicate, y X) X {
	if x.Type().IsFloat() {
		return x.Compare(floatTest, y)
	}
	return x.Compare(intTest, y)
}

// Eq is x == y. It and the other relations are signed, and false of a NaN.
func (x X) Eq(y X) X { return x.compare(ir.EQ, ir.FOEQ, y) }

// Lt is x < y.
func (x X) Lt(y X) X { return x.compare(ir.SLT, ir.FOLT, y) }

// Gt is x > y.
func (x X) Gt(y X) X { return x.compare(ir.SGT, ir.FOGT, y) }

// Ge is x >= y.
func (x X) Ge(y X) X { return x.compare(ir.SGE, ir.FOGE, y) }

// ULt is x < y for unsigned integers.
func (x X) ULt(y X) X { return x.Compare(ir.ULT, y) }

// Is is x == c.
func (x X) Is(c float64) X { return x.Eq(x.Num(c)) }

// IsNot is x != c, which holds of a NaN.
func (x X) IsNot(c float64) X { return x.compare(ir.NE, ir.FUNE, x.Num(c)) }

// Below is x < c.
func (x X) Below(c float64) X { return x.Lt(x.Num(c)) }

// Above is x > c.
func (x X) Above(c float64) X { return x.Gt(x.Num(c)) }

// Pick is x ? then : otherwise.
func (x X) Pick(then, otherwise X) X { return x.With(x.B.Select(x.V, then.V, otherwise.V)) }

// Unless is x, or the constant c where cond holds.
func (x X) Unless(cond X, c float64) X { return cond.Pick(x.Num(c), x) }

// If builds two arms on the scalar condition x, and gives the values of the one that ran.
func (x X) If(then, otherwise func() []X) []X {
	return x.wrap(x.B.If(x.V,
		func() []*ir.Value { return values(then()) },
		func() []*ir.Value { return values(otherwise()) }))
}

// Rarely is x, or where the scalar cond holds, what slow builds behind a branch.
func (x X) Rarely(cond X, slow func() X) X {
	return cond.If(func() []X { return []X{slow()} }, func() []X { return []X{x} })[0]
}

// Loop builds a loop that runs at least once, as ir.Builder.Loop does.
func Loop(initial []X, body func(state []X) (next []X, again X)) []X {
	x := initial[0]
	return x.wrap(x.B.Loop(values(initial), func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
		next, again := body(x.wrap(state))
		return values(next), again.V
	}))
}

// At returns member i of a vector or an aggregate.
func (x X) At(i int) X { return x.With(x.B.Extract(x.V, i)) }

// Members returns each member of x; of a scalar, the scalar.
func (x X) Members() []X { return x.wrap(x.B.Members(x.V)) }

// Splat repeats a scalar to the shape of t.
func (x X) Splat(t *ir.Type) X { return x.With(x.B.Splat(x.V, t)) }

// Compose makes a t of its members.
func Compose(t *ir.Type, members ...X) X {
	return members[0].With(members[0].B.Compose(t, values(members)...))
}

// Map returns f of each element.
func Map(xs []X, f func(X) X) []X {
	ys := make([]X, len(xs))
	for i, x := range xs {
		ys[i] = f(x)
	}
	return ys
}

// Fold combines values from the left.
func Fold(xs []X, f func(x, y X) X) X {
	total := xs[0]
	for _, x := range xs[1:] {
		total = f(total, x)
	}
	return total
}

func (x X) wrap(vs []*ir.Value) []X {
	xs := make([]X, len(vs))
	for i, v := range vs {
		xs[i] = x.With(v)
	}
	return xs
}

func values(xs []X) []*ir.Value {
	vs := make([]*ir.Value, len(xs))
	for i, x := range xs {
		vs[i] = x.V
	}
	return vs
}
