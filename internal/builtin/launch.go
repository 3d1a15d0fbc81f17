package builtin

import "github.com/spirv2ll/spirv2ll/spirv"

// HIP code reads its launch from two records of AMD's. A Query with one of
// these codes, which no real built-in has, gives the record's address.
const (
	ImplicitArguments spirv.BuiltIn = 1<<31 + iota
	DispatchPacket
)

// Where the implicit arguments of code object version 5 are.
const (
	ImplicitGroups       = 0  // three i32
	ImplicitGroupSize    = 12 // three i16
	ImplicitRemainder    = 18 // three i16, the size of a last group that is not full
	ImplicitOffset       = 40 // three i64
	ImplicitDimensions   = 64 // an i16
	ImplicitPrintfBuffer = 72
)

// Where the fields of an HSA dispatch packet are.
const (
	PacketDimensions = 2  // an i16
	PacketGroupSize  = 4  // three i16
	PacketGridSize   = 12 // three i32, in invocations
)

// IsQuery reports whether c reads this built-in. A nil c reads none.
func (c *Call) IsQuery(which spirv.BuiltIn) bool {
	return c != nil && c.Set == Query && c.Code == uint32(which)
}
