package builtin

import (
	"strconv"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// expandOn expands one use whose operands are parameters, and verifies what comes of it.
func expandOn(t *testing.T, m *ir.Module, call *Call, result *ir.Type, operands []*ir.Type, literals ...int64) (err error) {
	t.Helper()
	f := m.NewFunc("f", result, operands...)
	b := ir.NewBuilder(f)
	b.Block = f.NewBlock("entry")
	args := f.Params[:len(f.Params):len(f.Params)]
	for _, n := range literals {
		args = append(args, b.Int(i32, n))
	}
	v := f.NewValue(ir.OpBuiltin, result, args...)
	v.Ref = call
	y, err := Expand(b, v)
	switch {
	case err != nil:
		return err
	case y == v:
		t.Fatalf("%v has no body", call)
	case y == nil:
		b.Ret()
	default:
		b.Ret(y)
	}
	if err := f.Verify(); err != nil {
		t.Fatalf("%v of %v giving %v: %v", call, operands, result, err)
	}
	return nil
}

func allCalls() (calls []*Call) {
	for code := range uint32(1 << 13) {
		if call := New(Core, code); coreTable()[call.Op()].build != nil {
			calls = append(calls, call)
		}
		// An instruction that the grammar lacks is named by its number.
		for _, call := range []*Call{New(GLSL, code), New(OpenCL, code)} {
			name := call.String()
			if code < 256 && !strings.Contains(name, strconv.Itoa(int(code))+")") && !strings.HasSuffix(name, " "+strconv.Itoa(int(code))) &&
				!strings.Contains(name, "Interpolate") && !strings.Contains(name, "IMix") {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// Every instruction has a body, and any types give valid code or an error.
func TestAnyTypesExpandOrAreRefused(t *testing.T) {
	r := seeded()
	for _, call := range allCalls() {
		m := ir.NewModule()
		pool := types(ir.I1, i8, i32, i64, f16, ir.BF16, f32, f64, ir.Ptr, ir.Pointer(1), vec(ir.I1, 2),
			vec(i16, 2), vec(i32, 2), vec(i64, 4), vec(f16, 2), vec(f32, 2), vec(f32, 3), vec(f32, 4), vec(ir.Ptr, 2), m.Array(vec(f16, 2), 2), m.Array(i32, 0),
			m.Struct(false, ir.Ptr, ir.Ptr), m.Struct(false, i32, i32), m.Struct(false, f32, i32), m.Struct(false, f32, f32))
		row, _ := call.row()
		for range 120 {
			call.Image = &Image{Dim: spirv.Dim(r.IntN(7)), Arrayed: r.IntN(2) == 0, Format: spirv.ImageFormat(r.IntN(42))}
			call.IsRounded, call.Rounding = true, roundingModes[r.IntN(4)]
			// Lean towards types that the signature allows, or few would get past it.
			var operands []*ir.Type
			draw := func(allows rule) *ir.Type {
				for tries := r.IntN(200); ; tries-- {
					if typ := pool[r.IntN(len(pool))]; tries == 0 || allows(typ, append(operands, typ)[0]) {
						return typ
					}
				}
			}
			for _, allows := range row.signature.operands {
				operands = append(operands, draw(allows))
			}
			result := ir.Void
			if r.IntN(10) > 0 {
				result = pool[r.IntN(len(pool))]
			}
			if r.IntN(4) == 0 && len(operands) > 0 {
				result = operands[0]
			}
			if r.IntN(8) == 0 {
				operands = append(operands, draw(anyType))
			}
			if err := expandOn(t, m, call, result, operands); err != nil && !strings.HasPrefix(err.Error(), call.String()+": ") {
				t.Fatalf("%q does not name %v", err, call)
			}
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	m := ir.NewModule()
	image := func(op spirv.Op, dim spirv.Dim) *Call {
		call := NewCore(op)
		call.Image = &Image{Dim: dim}
		return call
	}
	ptr := ir.Ptr
	for want, err := range map[string]error{
		"operand 2 cannot have the type double":   expandOn(t, m, glsl(spirv.GLSLPow), f32, types(f32, f64)),
		"it has 1 operands, but takes 2":          expandOn(t, m, glsl(spirv.GLSLPow), f32, types(f32)),
		"the format is neither a constant string": expandOn(t, m, cl(spirv.OpenCLPrintf), i32, types(ptr)),
		"at byte 2 of the format \"a %n\"":        expandOn(t, m, debugPrintfOf("a %n"), ir.Void, types(ptr)),
		"%d has no argument":                      expandOn(t, m, debugPrintfOf("%d"), ir.Void, nil),
		"%s cannot print a value of the type i32": expandOn(t, m, debugPrintfOf("%s"), ir.Void, types(i32)),
		"is not a rounding mode":                  expandOn(t, m, cl(spirv.OpenCLVstoreHalfR), ir.Void, types(f32, i64, ptr), 4),
		"Dim SubpassData are not supported":       expandOn(t, m, image(spirv.OpImageRead, spirv.DimSubpassData), f32, types(ptr, i32)),
		"does not hold the 3 coordinates":         expandOn(t, m, image(spirv.OpImageRead, spirv.Dim3D), f32, types(ptr, i32)),
		"operand Bias is not supported":           expandOn(t, m, image(spirv.OpImageRead, spirv.Dim1D), f32, types(ptr, i32), 1),
		"fewer image operands":                    expandOn(t, m, image(spirv.OpImageRead, spirv.Dim1D), f32, types(ptr, i32), 2),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestWhatIsPlain(t *testing.T) {
	for call, want := range map[*Call]bool{
		NewCore(spirv.OpDot): true, glsl(spirv.GLSLFClamp): true, NewCore(spirv.OpImageRead): false,
		NewCore(spirv.OpControlBarrier): false, glsl(spirv.GLSLExp): false, glsl(spirv.GLSLInverseSqrt): false, cl(spirv.OpenCLFabs): false,
	} {
		if call.IsPlain() != want {
			t.Errorf("%v: IsPlain is %v", call, !want)
		}
	}
}
