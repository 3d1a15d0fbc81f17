package builtin

import (
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// literal gives a pointer into the middle of a constant, as a GEP.
func literal(b *ir.Builder, text string) *ir.Value {
	init := b.Bytes([]byte("??" + text + "\x00"))
	g := b.NewGlobal("text", init.Type, 0)
	g.Init, g.Constant, g.Linkage = init, true, ir.Internal
	return b.GEP(init.Type, g.Address, b.Int(i32, 0), b.Int(i32, 2))
}

func debugPrintfOf(format string) *Call {
	call := New(DebugPrintf, 1)
	call.Format = format
	return call
}

func TestPrintf(t *testing.T) {
	printed := func(build func(b *body)) string {
		buffer := new([printBytes]byte)
		k := compile(t, func(b *body) { b.input(ir.Ptr); build(b) })
		if results := k.call(addressOf(t, buffer)); len(results) > 0 && results[0] != 0 {
			t.Errorf("printf gives %d", results[0])
		}
		return strings.TrimRight(string(buffer[:]), "\x00")
	}
	got := printed(func(b *body) {
		b.output(b.Builtin(cl(spirv.OpenCLPrintf), i32, literal(b.Builder, "%5.2f%% %v2hlf %#v3hhx %v2hd %ld %hhd %c %-4s| %ul"),
			b.Float(f32, 1.5), b.Float(vec(f32, 2), -2), b.Ints(i8, []int64{1, -1, 16}), b.Ints(i16, []int64{-1, 2}),
			b.Int(i64, -1<<40), b.Int(i32, 255), b.Int(i8, 'x'), literal(b.Builder, "ab"), b.Int(i32, -1)))
	})
	if want := " 1.50% -2.000000,-2.000000 0x1,0xff,0x10 -1,2 -1099511627776 -1 x ab  | 4294967295l"; got != want {
		t.Errorf("printf prints %q, not %q", got, want)
	}
	got = printed(func(b *body) {
		b.Builtin(debugPrintfOf("%1.1v2f %ul %lx %d %g"), ir.Void,
			b.Float(vec(f32, 2), 0.5), b.Int(i64, 1<<40), b.Int(i64, -1), b.Bool(true), b.Float(f16, 0.25))
	})
	if want := "0.5, 0.5 1099511627776 ffffffffffffffff 1 0.25"; got != want {
		t.Errorf("DebugPrintf prints %q, not %q", got, want)
	}
}
