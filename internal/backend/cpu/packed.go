package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// accessPackedAsWords loads and stores vectors of bytes or halves as words. A word
// fills a lane, and only words can be gathered or masked on every machine.
func accessPackedAsWords(f *ir.Func) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Order != ir.NotAtomic {
			return v
		}
		t := v.AccessType()
		if !t.IsVector() || t.Elem.Bits != 8 && t.Elem.Bits != 16 || t.Len*t.Elem.Bits%32 != 0 {
			return v
		}
		if root := pass.RootOf(v.Args[0]); root.Op == ir.OpAlloca || root.Global() != nil {
			return v
		}
		words := ir.I32
		if n := t.Len * t.Elem.Bits / 32; n > 1 {
			words = ir.Vector(ir.I32, n)
		}
		if v.Op == ir.OpLoad {
			return b.Bitcast(b.Like(v, words, v.Args...), t)
		}
		v.Args = slices.Clone(v.Args)
		v.Args[1] = b.Bitcast(v.Args[1], words)
		return v
	})
}
