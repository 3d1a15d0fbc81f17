package simt

import (
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// recordBytes is how much of each of AMD's records describes the grid. What
// follows is the addresses of a runtime's own objects.
var recordBytes = map[spirv.BuiltIn]int64{
	builtin.ImplicitArguments: builtin.ImplicitDimensions + 2,
	builtin.DispatchPacket:    builtin.PacketGridSize + 12,
}

// launchRecord builds a private copy of such a record, which later passes take apart.
func (k *expander) launchRecord(b *ir.Builder, which spirv.BuiltIn) *ir.Value {
	record := b.Alloca(b.Array(ir.I64, int(recordBytes[which]+7)/8))
	set := func(offset int64, d int, t *ir.Type, x *ir.Value) {
		b.Store(b.Offset(record, offset+int64(d)*b.SizeOf(t)), b.Resize(x, t, false), 0)
	}
	for d := range 3 {
		if which == builtin.DispatchPacket {
			set(builtin.PacketGroupSize, d, ir.I16, k.LocalSize(b, d))
			set(builtin.PacketGridSize, d, ir.I32, b.Mul(k.Groups(b, d), k.LocalSize(b, d)))
			continue
		}
		set(builtin.ImplicitGroups, d, ir.I32, k.Groups(b, d))
		set(builtin.ImplicitGroupSize, d, ir.I16, k.LocalSize(b, d))
		set(builtin.ImplicitRemainder, d, ir.I16, i32(b, 0))
		set(builtin.ImplicitOffset, d, ir.I64, k.GlobalOffset(b, d))
	}
	if which == builtin.DispatchPacket {
		set(builtin.PacketDimensions, 0, ir.I16, k.Dimensions(b))
	} else {
		set(builtin.ImplicitDimensions, 0, ir.I16, k.Dimensions(b))
	}
	return record
}

// ReadBeyondGrid returns an access of f to a part of AMD's records that only
// AMD's runtime has, or nil.
func ReadBeyondGrid(f *ir.Func) *ir.Value {
	for _, block := range f.Blocks {
		for _, v := range block.Values {
			if !v.Op.IsAccess() {
				continue
			}
			call := builtin.Of(analysis.RootOf(v.Args[0]))
			if call == nil || call.Set != builtin.Query {
				continue
			}
			bytes, isRecord := recordBytes[spirv.BuiltIn(call.Code)]
			if isRecord && analysis.Decompose(f.Module, v.Args[0]).Offset >= bytes {
				return v
			}
		}
	}
	return nil
}

// BeyondGrid names what ReadBeyondGrid finds.
const BeyondGrid = "an implicit argument or a field of the dispatch packet that is not about the grid"
