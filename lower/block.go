package lower

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// blockAccess lowers a block read or write of SPV_INTEL_subgroups to each
// invocation's own accesses, so that bounds tests and checks see them. It
// returns nil for a write.
func (l *lowerer) blockAccess() *ir.Value {
	lane := l.subgroupInput(spirv.BuiltInSubgroupLocalInvocationId)
	switch l.in.Op {
	case spirv.OpSubgroupBlockReadINTEL:
		t := l.resultType()
		how, _ := l.access(l.in.Operands[0], nil)
		components := l.blockPlaces(t, lane)
		for i, place := range components {
			components[i] = l.load(t.scalar(), place, how)
		}
		return l.b.Compose(t.value, components...)
	case spirv.OpSubgroupBlockWriteINTEL:
		t := l.argType(1)
		how, _ := l.access(l.in.Operands[0], nil)
		for i, place := range l.blockPlaces(t, lane) {
			l.store(t.scalar(), place, l.b.Extract(l.arg(1), i), how)
		}
		return nil
	}
	// An image's builtin takes the lane as one more operand.
	call, args := builtin.NewCore(l.in.Op), l.arguments(l.Source.Operands(l.in))
	l.describeCall(call, args)
	result := ir.Void
	if l.in.Type != 0 {
		result = l.resultType().value
	}
	return l.call(call, "", result, append(args, argument{value: lane}))
}

func (l *lowerer) subgroupInput(which spirv.BuiltIn) *ir.Value {
	return l.call(builtin.New(builtin.Query, uint32(which)), "", ir.I32, nil)
}

// blockPlaces returns the address of each component. The subgroup's first components come first.
func (l *lowerer) blockPlaces(t *typ, lane *ir.Value) []*ir.Value {
	if l.arg(0).Type.Kind != ir.KindPointer || !t.value.IsInt() && !t.value.IsFloat() {
		l.fail(spirv.Malformed, "a block is numbers behind a pointer")
	}
	lanes := l.subgroupInput(spirv.BuiltInSubgroupMaxSize)
	places := make([]*ir.Value, t.value.Count())
	for i := range places {
		index := l.b.Add(lane, l.b.Mul(lanes, l.b.Int(ir.I32, int64(i))))
		places[i] = l.b.GEP(t.scalar().stored, l.arg(0), index)
	}
	return places
}
