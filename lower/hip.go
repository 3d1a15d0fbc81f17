package lower

import (
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/openclc"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Modules from HIP import LLVM's intrinsics and AMD's device libraries as
// functions. A target that runs the code gets what they mean in SPIR-V's terms.

// An imported function's meaning.
type hipRow struct {
	// signature has a letter for the result, a colon, and one for each parameter:
	//
	//	f, i, t  floats, integers, or anything; all of these have one type
	//	g, n     any floats, any integers
	//	w, b, p  an i32, a bool, a pointer
	//	v, s     nothing; a struct of two, which the body builds
	//
	// A final * allows any further parameters.
	signature string
	// build returns nothing for a function without a result.
	build func(c *hipCall) expr.X
}

type hipCall struct {
	*lowerer
	args   []expr.X
	result *ir.Type
}

// hipRows is filled on first use. sync.OnceValue would be a cycle of initialisation.
var (
	hipRows     map[string]hipRow
	hipRowsOnce sync.Once
)

func fillHIPRows() {
	hipRows = map[string]hipRow{}
	for prefix, family := range map[string]map[string]hipRow{
		"llvm_": llvmRows(), "llvm_amdgcn_": amdgcnRows(), "__ocml_": ocmlRows(), "__ockl_": ocklRows(),
	} {
		for name, row := range family {
			hipRows[prefix+name] = row
		}
	}
}

// findHIPRow takes a name as LLVM's back end spells it, spirv.llvm_sqrt_f32, or
// as Khronos's translator does, llvm.sqrt.f32.
func findHIPRow(symbol string) (hipRow, bool) {
	name := strings.ReplaceAll(strings.TrimPrefix(symbol, "spirv."), ".", "_")
	if !strings.HasPrefix(name, "llvm_") && !strings.HasPrefix(name, "__oc") {
		return hipRow{}, false
	}
	hipRowsOnce.Do(fillHIPRows)
	for {
		row, found := hipRows[name]
		last := strings.LastIndexByte(name, '_')
		if found || last < 0 || !isTypeSuffix(name[last+1:]) {
			return row, found
		}
		name = name[:last]
	}
}

// isTypeSuffix recognises the likes of i32, p4, v2f16 and 2f16.
func isTypeSuffix(word string) bool {
	const digits = "0123456789"
	kind := strings.TrimLeft(strings.TrimRight(word, digits), "v"+digits)
	return !strings.HasSuffix(word, kind) && (len(kind) == 1 && strings.ContainsAny(kind, "ifpu") || kind == "bf")
}

// hipCall lowers a call of such a function. It returns nil for any other.
func (l *lowerer) hipCall() *ir.Value {
	if !l.options.Concrete || l.Shader {
		return nil
	}
	symbol, _, imported := l.linkage(spirv.ID(l.in.Operands[0]))
	if !imported {
		return nil
	}
	row, found := findHIPRow(symbol)
	if !found {
		return nil
	}
	c := &hipCall{lowerer: l, result: l.resultType().value}
	types := []*ir.Type{c.result}
	for _, arg := range l.values(l.in.Operands[1:]) {
		c.args, types = append(c.args, expr.Of(l.b, arg)), append(types, arg.Type)
	}
	if !suits(row.signature, types) {
		l.fail(spirv.Malformed, "%s is imported with a type that it does not have", symbol)
	}
	if result := row.build(c); c.result != ir.Void {
		return result.V
	}
	return l.b.Undef(ir.Void)
}

// defineMissingVirtual gives a body to what C++ puts in a table of virtual
// functions for one that is pure or deleted. It reports whether f is that.
func (l *lowerer) defineMissingVirtual(f *ir.Func) bool {
	if !l.options.Concrete || f.Result != ir.Void || f.Name != "__cxa_pure_virtual" && f.Name != "__cxa_deleted_virtual" {
		return false
	}
	b := ir.NewBuilder(f)
	b.Block, b.Pos, f.Linkage = f.NewBlock("entry"), f.Pos, ir.Internal
	b.IntrinsicOf(ir.Void, ir.Trap)
	b.Ret()
	return true
}

func suits(signature string, types []*ir.Type) bool {
	letters, isOpen := strings.CutSuffix(strings.Replace(signature, ":", "", 1), "*")
	if len(types) < len(letters) || len(types) > len(letters) && !isOpen {
		return false
	}
	var same *ir.Type
	for i, letter := range letters {
		t := types[i]
		if strings.ContainsRune("fit", letter) {
			if same != nil && same != t {
				return false
			}
			same = t
		}
		if !map[rune]bool{
			'f': t.IsFloat(), 'g': t.IsFloat(), 'i': t.IsInt(), 'n': t.IsInt(), 't': t != ir.Void,
			'w': t == ir.I32, 'b': t.Scalar() == ir.I1, 'p': t.Kind == ir.KindPointer,
			'v': t == ir.Void, 's': t.Kind == ir.KindStruct && len(t.Fields) == 2,
		}[letter] {
			return false
		}
	}
	return true
}

func (c *hipCall) of(v *ir.Value) expr.X { return expr.Of(c.b, v) }

func (c *hipCall) word(n uint32) expr.X { return c.of(c.b.Const(ir.I32, uint64(n))) }

func (c *hipCall) builtin(set builtin.Set, code uint32, result *ir.Type, operands ...expr.X) expr.X {
	args := make([]argument, len(operands))
	for i, x := range operands {
		args[i].value = x.V
	}
	return c.of(c.call(builtin.New(set, code), "", result, args))
}

func (c *hipCall) core(op spirv.Op, result *ir.Type, operands ...expr.X) expr.X {
	return c.builtin(builtin.Core, uint32(op), result, operands...)
}

// math calls a function of OpenCL.std whose result is like its first operand.
func (c *hipCall) math(op spirv.OpenCLOp, operands ...expr.X) expr.X {
	return c.builtin(builtin.OpenCL, uint32(op), operands[0].Type(), operands...)
}

func (c *hipCall) query(which spirv.BuiltIn, t *ir.Type, dimension ...expr.X) expr.X {
	return c.builtin(builtin.Query, uint32(which), t, dimension...)
}

// immediate returns an operand that must be a constant.
func (c *hipCall) immediate(i int) uint64 {
	if c.args[i].V.Op != ir.OpConst {
		c.fail(spirv.Malformed, "argument %d must be a constant", i+1)
	}
	return c.args[i].V.Imm
}

// pair builds a result of the letter s.
func (c *hipCall) pair(first, second expr.X) expr.X {
	if first.Type() != c.result.Fields[0] || second.Type() != c.result.Fields[1] {
		c.fail(spirv.Malformed, "the result must be a %v and a %v", first.Type(), second.Type())
	}
	return expr.Compose(c.result, first, second)
}

// withOutput calls a function of OpenCL.std that stores a second result.
func (c *hipCall) withOutput(op spirv.OpenCLOp, t *ir.Type) (result, output expr.X) {
	place := c.of(c.b.Alloca(t))
	return c.math(op, c.args[0], place), place.Load(t)
}

// openCLRow passes the arguments on. The shared body checks them.
func openCLRow(op spirv.OpenCLOp) hipRow {
	return hipRow{"t:*", func(c *hipCall) expr.X { return c.builtin(builtin.OpenCL, uint32(op), c.result, c.args...) }}
}

// openCLRows has a row for each of the functions that is named, under that name.
func openCLRows(names string) map[string]hipRow {
	rows := map[string]hipRow{}
	for name := range strings.FieldsSeq(names) {
		rows[name] = openCLRow(openclc.ExtendedOp(name))
	}
	return rows
}

// hint is the row of a function that changes no result.
var hint = hipRow{"v:*", func(*hipCall) expr.X { return expr.X{} }}
