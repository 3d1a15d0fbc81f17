package pass

import (
	"slices"

	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// AddressSource gives the address that stands for a global, which may be its own.
type AddressSource func(b *ir.Builder, g *ir.Global) *ir.Value

// SubstituteArgs applies Substitute to the operands of an instruction that is no phi.
func SubstituteArgs(b *ir.Builder, v *ir.Value, source AddressSource) {
	for i := 0; v.Op != ir.OpPhi && i < len(v.Args); i++ {
		if arg := v.Args[i]; arg.IsConstant() && arg.Op != ir.OpConst {
			v.Args[i] = Substitute(b, arg, source)
		}
	}
}

// SubstitutePhis applies Substitute to the operands of f's phis.
func SubstitutePhis(f *ir.Func, source AddressSource) {
	for _, block := range f.Blocks {
		for _, phi := range block.Phis() {
			for i, arg := range phi.Args {
				if first := slices.Index(block.Preds, block.Preds[i]); first < i {
					phi.Args[i] = phi.Args[first]
				} else if arg.IsConstant() && arg.Op != ir.OpConst {
					BeforeEnd(block.Preds[i], func(b *ir.Builder) {
						phi.Args[i] = Substitute(b, arg, source)
					})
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
