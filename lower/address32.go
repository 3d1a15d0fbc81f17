package lower

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// A concrete target has 64-bit pointers. Under Physical32 they stay so in registers, and a
// builtin turns one into its 32-bit address wherever the module could see the bits: in
// memory, where it takes four bytes, and in a cast to an integer.

// Address32Align is the least alignment of a variable with a 32-bit address, which
// then agrees with the real one in all the bits that an OpenCL type can need clear.
const Address32Align = 128

func (l *lowerer) use32BitAddresses() {
	l.Has32BitAddresses = true
	if !l.options.Concrete {
		l.Module.PointerBytes = 4
	}
}

func (l *lowerer) convertsAddresses() bool { return l.Has32BitAddresses && l.options.Concrete }

// toInteger returns a pointer's address as a t.
func (l *lowerer) toInteger(pointer *ir.Value, t *ir.Type) *ir.Value {
	if !l.convertsAddresses() {
		return l.b.Cast(ir.OpPtrToInt, pointer, t)
	}
	return l.b.Resize(builtin.AddressOf(l.b, pointer), t, false)
}

// toPointer returns the t that has an address.
func (l *lowerer) toPointer(address *ir.Value, t *ir.Type) *ir.Value {
	if !l.convertsAddresses() {
		return l.b.Cast(ir.OpIntToPtr, address, t)
	}
	return l.castPointer(builtin.PointerAt(l.b, l.b.Resize(address, ir.I32, false)), t)
}

// addressType is the integer that has a pointer's bits.
func (l *lowerer) addressType() *ir.Type {
	if l.Has32BitAddresses {
		return ir.I32
	}
	return ir.I64
}

func (l *lowerer) checkPointerVector(elem *typ) {
	if l.convertsAddresses() && elem.isPointer() {
		l.fail(spirv.Unsupported, "a vector of pointers, with 32-bit addressing")
	}
}
