package builtin

import (
	"fmt"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// A rule says whether an operand or a result may have the type t, given that of
// the first operand.
type rule func(t, first *ir.Type) bool

// A signature is checked before a body is built, so that bodies can trust types.
type signature struct {
	result   rule
	operands []rule
	// more allows further operands, which the body checks.
	more bool
	// splats repeats scalar operands to the shape of the result, as OpenCL C
	// does for the likes of fmin(float4, float) and some producers leave undone.
	splats bool
}

func takes(result rule, operands ...rule) signature {
	return signature{result: result, operands: operands}
}

// alike is the signature of n operands and a result of one type.
func alike(first rule, n int) signature {
	return signature{result: same, operands: []rule{first, same, same}[:n], splats: true}
}

func (s signature) andMore() signature {
	s.more = true
	return s
}

func (s signature) splatting() signature {
	s.splats = true
	return s
}

func (s signature) check(u *use) error {
	if n := len(s.operands); len(u.args) < n || len(u.args) > n && !s.more {
		return fmt.Errorf("it has %d operands, but takes %d", len(u.args), n)
	}
	first := ir.Void
	for i, allows := range s.operands {
		if t := u.args[i].Type(); s.splats && (t.IsInt() || t.IsFloat()) {
			u.args[i] = u.args[i].Splat(u.result)
		}
		first = u.args[0].Type()
		if !allows(u.args[i].Type(), first) {
			return fmt.Errorf("operand %d cannot have the type %v", i+1, u.args[i].Type())
		}
	}
	if !s.result(u.result, first) {
		return fmt.Errorf("the result cannot have the type %v when the first operand has %v", u.result, first)
	}
	return nil
}

func sameShape(t, first *ir.Type) bool { return t == first.WithScalar(t.Scalar()) }

func anyType(_, _ *ir.Type) bool { return true }

func void(t, _ *ir.Type) bool { return t == ir.Void }

func same(t, first *ir.Type) bool { return t == first }

func component(t, first *ir.Type) bool { return t == first.Scalar() }

// floats, ints, numbers and bools have the shape of the first operand.
func floats(t, first *ir.Type) bool { return t.IsFloat() && sameShape(t, first) }

func ints(t, first *ir.Type) bool { return anyInts(t, nil) && sameShape(t, first) }

func numbers(t, first *ir.Type) bool { return floats(t, first) || ints(t, first) }

func bools(t, first *ir.Type) bool { return t == first.WithScalar(ir.I1) }

// sameBits are integers with the shape and width of the first operand.
func sameBits(t, first *ir.Type) bool { return t == first.AsInt() }

func anyInts(t, _ *ir.Type) bool {
	return t.IsInt() && t.Scalar() != ir.I1
}

func anyFloats(t, _ *ir.Type) bool { return t.IsFloat() }

func anyNumbers(t, _ *ir.Type) bool { return t.IsFloat() || anyInts(t, nil) }

func scalarInt(t, _ *ir.Type) bool { return anyInts(t, nil) && !t.IsVector() }

func scalarFloat(t, _ *ir.Type) bool { return t.Kind == ir.KindFloat }

func pointer(t, _ *ir.Type) bool { return t.Kind == ir.KindPointer }

func only(want *ir.Type) rule { return func(t, _ *ir.Type) bool { return t == want } }

func componentsOf(scalar *ir.Type) rule {
	return func(t, first *ir.Type) bool { return t == first.WithScalar(scalar) }
}

// vectorOf allows from least to most components.
func vectorOf(allows rule, least, most int) rule {
	return func(t, first *ir.Type) bool {
		return t.IsVector() && t.Len >= least && t.Len <= most && allows(t, first)
	}
}

func pairOf(one, two rule) rule {
	return func(t, first *ir.Type) bool {
		return t.Kind == ir.KindStruct && len(t.Fields) == 2 && one(t.Fields[0], first) && two(t.Fields[1], first)
	}
}

func squareMatrix(t, _ *ir.Type) bool {
	return t.Kind == ir.KindArray && t.Len <= 4 && vectorOf(anyFloats, t.Len, t.Len)(t.Elem, nil)
}
