package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// AddressSource gives the address that stands for a global, which may be its own.
type AddressSource func(b *ir.Builder, g *ir.Global) *ir.Value

// SubstituteGlobals applies Substitute to all of f's operands.
func SubstituteGlobals(f *ir.Func, source AddressSource) {
	isAddress := func(arg *ir.Value) bool { return arg.IsConstant() && arg.Op != ir.OpConst }
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		for i, arg := range v.Args {
			if v.Op != ir.OpPhi && isAddress(arg) {
				v.Args[i] = Substitute(b, arg, source)
			}
		}
		return v
	})
	for _, block := range f.Blocks {
		for _, phi := range block.Phis() {
			for i, arg := range phi.Args {
				if first := slices.Index(block.Preds, block.Preds[i]); first < i {
					phi.Args[i] = phi.Args[first]
				} else if isAddress(arg) {
					BeforeEnd(block.Preds[i], func(b *ir.Builder) { phi.Args[i] = Substitute(b, arg, source) })
				}
			}
		}
	}
}

// Substitute rebuilds a constant as instructions where it names a global for
// which addressOf gives another address.
func Substitute(b *ir.Builder, c *ir.Value, addressOf AddressSource) *ir.Value {
	if g := c.Global(); g != nil {
		return addressOf(b, g)
	}
	if !c.IsConstant() {
		return c
	}
	var args []*ir.Value
	for i, arg := range c.Args {
		if replaced := Substitute(b, arg, addressOf); replaced != arg {
			if args == nil {
				args = slices.Clone(c.Args)
			}
			args[i] = replaced
		}
	}
	switch {
	case args == nil && c.Op <= ir.OpAddress:
		return c
	case args == nil:
		return b.Like(c, c.Type, c.Args...)
	case c.Op == ir.OpAggregate:
		return b.Compose(c.Type, args...)
	}
	return b.Like(c, c.Type, args...)
}
