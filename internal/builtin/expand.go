package builtin

import (
	"fmt"
	"slices"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

type value = expr.X

// use is one use of a builtin, while its body is built.
type use struct {
	*Call
	b      *ir.Builder
	result *ir.Type
	args   []value
}

// A row is the shared body of one builtin.
type row struct {
	signature signature
	// plain rows are expanded by the lowering, for every target.
	plain bool
	// precise rows are built without the instruction's fast-math flags.
	precise bool
	build   func(u *use) (value, error)
}

var (
	coreTable   = sync.OnceValue(coreRows)
	glslTable   = sync.OnceValue(glslRows)
	openCLTable = sync.OnceValue(openCLRows)
)

func (c *Call) row() (row, bool) {
	var r row
	switch c.Set {
	case Core:
		r = coreTable()[spirv.Op(c.Code)]
	case GLSL:
		r = glslTable()[spirv.GLSLOp(c.Code)]
	case OpenCL:
		r = openCLTable()[spirv.OpenCLOp(c.Code)]
	case Internal:
		if c.Is(Flush) {
			r = flushRow()
		}
	case DebugPrintf:
		r = row{signature: signature{result: anyType, more: true}, build: debugPrintf}
	}
	return r, r.build != nil
}

// Expand builds the shared body of the builtin that v uses, at b, and returns
// the result: nil if v has none, and v itself if the builtin has no shared body.
// An error names a use that is malformed or not supported.
//
// Images are those of the CPU target, and printing leaves a Print.
func Expand(b *ir.Builder, v *ir.Value) (*ir.Value, error) {
	call := Of(v)
	if call == nil {
		return v, nil
	}
	r, ok := call.row()
	if !ok {
		return v, nil
	}
	u := &use{Call: call, b: b, result: v.Type}
	for _, arg := range v.Args {
		u.args = append(u.args, expr.Of(b, arg))
	}
	if err := r.signature.check(u); err != nil {
		return nil, fmt.Errorf("%v: %w", call, err)
	}
	flags := b.FloatFlags
	if r.precise {
		b.FloatFlags = 0
	}
	result, err := r.build(u)
	b.FloatFlags = flags
	switch {
	case err != nil:
		return nil, fmt.Errorf("%v: %w", call, err)
	case v.Type == ir.Void:
		return nil, nil
	}
	return result.V, nil
}

// IsPlain reports whether the shared body is a few ordinary instructions that
// suit every target, so that nothing is gained by keeping the builtin a call.
func (c *Call) IsPlain() bool {
	// Spare making the table of OpenCL.std, which has no plain rows.
	if c.Set != Core && c.Set != GLSL {
		return false
	}
	r, _ := c.row()
	return r.plain
}

// RoundsOnce reports whether the builtin is arithmetic that the default rounding mode applies to.
func (c *Call) RoundsOnce() bool {
	if c.Set == OpenCL {
		return slices.Contains([]spirv.OpenCLOp{
			spirv.OpenCLFma, spirv.OpenCLMad, spirv.OpenCLSqrt, spirv.OpenCLFdim, spirv.OpenCLLdexp,
		}, spirv.OpenCLOp(c.Code))
	}
	return c.Op() == spirv.OpFmaKHR || c.Op() == spirv.OpDot
}

// of makes a row whose body cannot fail.
func of(s signature, body func(u *use) value) row {
	return row{signature: s, build: func(u *use) (value, error) { return body(u), nil }}
}

func (r row) exact() row {
	r.precise = true
	return r
}

// add adds rows to a table, as plain ones or not.
func add[Op comparable](table map[Op]row, plain bool, rows map[Op]row) {
	for op, r := range rows {
		r.plain = plain
		table[op] = r
	}
}

// widened extends a half or a bfloat, whose math is that of floats rounded once.
func widened(x value) value {
	if x.Type().IsFloat() && x.Width() == 16 {
		return x.FResize(ir.F32)
	}
	return x
}

// narrowed rounds a float back to t, and resizes a signed integer to it.
func narrowed(x value, t *ir.Type) value {
	if t.IsFloat() {
		return x.FResize(t)
	}
	return x.Resize(t, true)
}

// A formula gives a result from operands that are never halves.
type formula func(args ...value) value

func unary(f func(x value) value) formula { return func(a ...value) value { return f(a[0]) } }

func binary(f func(x, y value) value) formula { return func(a ...value) value { return f(a[0], a[1]) } }

func intrinsic(i ir.Intrinsic) formula {
	return func(a ...value) value { return a[0].Call(i, a[1:]...) }
}

// whole makes a row that applies f to whole vectors.
func whole(s signature, f formula) row {
	return of(s, func(u *use) value { return narrowed(f(expr.Map(u.args, widened)...), u.result) })
}

// library makes a row that applies f, which may branch, to each component.
func library(s signature, f formula) row {
	return of(s, func(u *use) value {
		results := make([]value, u.result.Count())
		for i := range results {
			results[i] = narrowed(f(expr.Map(u.args, func(x value) value { return widened(x.At(i)) })...), u.result)
		}
		return expr.Compose(u.result, results...)
	}).exact()
}

// mulAdd is x*y + z, which fuses only where the instruction allows that.
func mulAdd(x, y, z value) value {
	if x.B.FloatFlags&ir.Contract != 0 {
		return x.MulAdd(y, z)
	}
	return x.Mul(y).Add(z)
}
