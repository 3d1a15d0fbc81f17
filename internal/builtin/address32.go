package builtin

import "github.com/spirv2ll/spirv2ll/internal/ir"

// AddressOf builds an Address32.
func AddressOf(b *ir.Builder, pointer *ir.Value) *ir.Value {
	return b.Builtin(NewInternal(Address32, "address32", 0), ir.I32, pointer)
}

// PointerAt builds a PointerAt32.
func PointerAt(b *ir.Builder, address *ir.Value) *ir.Value {
	return b.Builtin(NewInternal(PointerAt32, "pointer.at32", 0), ir.Ptr, address)
}
