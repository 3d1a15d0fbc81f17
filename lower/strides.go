package lower

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// A matrix gets its layout from the struct that holds it, so a pointer's type does not say it.
// Along access chains the layout is known. Where a pointer into a row-major or padded matrix
// may reach a select, a phi, a parameter or a function's result, two strides travel with it.

// strides has, as i32s, the bytes from one column to the next, and from one component of a column to the next.
type strides [2]*ir.Value

// isLaidOut reports whether t is a matrix, a column or an array of matrices whose layout its id does not say.
func (l *lowerer) isLaidOut(t *typ) bool {
	return t != nil && (t.strides != nil || t.row != nil || t.op != spirv.OpTypeVector && t.id != 0 && t != l.ids[t.id].typ)
}

// mayCarryStrides reports whether a type is a pointer to a vector, a matrix, or arrays of matrices with their strides.
func (l *lowerer) mayCarryStrides(id spirv.ID) bool {
	if id == 0 || l.typeOf(id).pointee == 0 {
		return false
	}
	pointee := l.typeOf(l.typeOf(id).pointee)
	t := pointee
	for ; t.isArray(); t = t.elem {
		if _, hasStride := l.arrayStride(t.id); !hasStride {
			return false
		}
	}
	return t.op == spirv.OpTypeMatrix || pointee.op == spirv.OpTypeVector && t.value.IsFloat()
}

// findStridedPointers sets isStrided on the ids that may point into a laid-out matrix, and on the
// functions that may return one. It runs once the types and constants are declared.
func (l *lowerer) findStridedPointers() {
	if !l.hasMatrixLayouts {
		return
	}
	flows, work := l.pointerFlows()
	for len(work) > 0 {
		id := work[len(work)-1]
		work = work[:len(work)-1]
		if info := &l.ids[id]; !info.isStrided && l.mayCarryStrides(info.def.Type) {
			info.isStrided = true
			work = append(work, flows[id]...)
		}
	}
}

// pointerFlows returns where each pointer goes, and the access chains that enter a laid-out matrix.
func (l *lowerer) pointerFlows() (flows map[uint32][]uint32, sources []uint32) {
	flows = map[uint32][]uint32{}
	flow := func(from uint32, to spirv.ID) { flows[from] = append(flows[from], uint32(to)) }
	isOwn := l.ownFunctions()
	for _, body := range l.bodies {
		for i := range body {
			switch in, words := &body[i], body[i].Operands; in.Op {
			case spirv.OpAccessChain, spirv.OpInBoundsAccessChain, spirv.OpPtrAccessChain, spirv.OpInBoundsPtrAccessChain:
				l.at(in)
				flow(words[0], in.Result)
				if l.isLaidOut(l.reachedByChain()) {
					sources = append(sources, uint32(in.Result))
				}
			case spirv.OpCopyObject:
				flow(words[0], in.Result)
			case spirv.OpSelect:
				flow(words[1], in.Result)
				flow(words[2], in.Result)
			case spirv.OpPhi:
				for pair := range slices.Chunk(words, 2) {
					flow(pair[0], in.Result)
				}
			case spirv.OpReturnValue:
				if isOwn[body[0].Result] {
					flow(words[0], body[0].Result)
				}
			case spirv.OpFunctionCall:
				if !isOwn[spirv.ID(words[0])] {
					continue
				}
				flow(words[0], in.Result)
				for n, param := range l.parametersOf(words[0]) {
					flow(words[1+n], param)
				}
			}
		}
	}
	return flows, sources
}

// ownFunctions returns those whose callers are all in sight, so that their signatures may change.
func (l *lowerer) ownFunctions() map[spirv.ID]bool {
	own := map[spirv.ID]bool{}
	for _, body := range l.bodies {
		_, linkage, _ := l.linkage(body[0].Result)
		own[body[0].Result] = linkage == ir.Internal
	}
	for _, in := range l.Source.Instructions {
		if in.Op == spirv.OpConstantFunctionPointerINTEL {
			delete(own, spirv.ID(in.Operands[0]))
		}
	}
	return own
}

func (l *lowerer) parametersOf(function uint32) (params []spirv.ID) {
	for _, in := range l.bodies[l.ids[function].body] {
		switch in.Op {
		case spirv.OpFunctionParameter:
			params = append(params, in.Result)
		case spirv.OpLabel:
			return params
		}
	}
	return params
}

// reachedByChain returns the type that the current access chain ends at, or nil if it has no such part.
func (l *lowerer) reachedByChain() *typ {
	t, indices := l.pointee(l.in.Operands[0]), l.in.Operands[1:]
	if l.in.Op == spirv.OpPtrAccessChain || l.in.Op == spirv.OpInBoundsPtrAccessChain {
		indices = indices[1:]
	}
	for _, index := range indices {
		if t.op != spirv.OpTypeStruct {
			t = t.elem
		} else if n := int(l.firstWord(index)); n < t.count {
			t = t.members[n]
		} else {
			return nil
		}
		if t == nil {
			return nil
		}
	}
	return t
}

// stridesOf returns those of what a pointer points to.
func (l *lowerer) stridesOf(pointer uint32) strides {
	t := l.pointee(pointer)
	for t.isArray() {
		t = t.elem
	}
	column, component := int64(0), l.Module.SizeOf(t.scalar().stored)
	switch {
	case t.strides != nil:
		return *t.strides
	case t.row != nil:
		column, component = component, l.Module.SizeOf(t.row)
	case t.op == spirv.OpTypeMatrix:
		column = l.Module.SizeOf(t.slot.stored)
	}
	return strides{l.b.Int(ir.I32, column), l.b.Int(ir.I32, component)}
}

// setStrides says that the current instruction's result points to something with these strides.
func (l *lowerer) setStrides(s strides) {
	l.ids[l.in.Result].pointee = withStrides(l.typeOf(l.resultType().pointee), &s)
}

func withStrides(t *typ, s *strides) *typ {
	variant := *t
	if t.op != spirv.OpTypeVector {
		variant.elem = withStrides(t.elem, s)
	}
	if !t.isArray() {
		variant.strides = s
	}
	return &variant
}

// stepByStride goes into a column or a component. The product has 64 bits, so that no index wraps into bounds.
func (c *chain) stepByStride(index *ir.Value) {
	b, stride := c.l.b, c.t.strides[0]
	if c.t.op == spirv.OpTypeVector {
		stride = c.t.strides[1]
	}
	offset := b.Mul(b.Resize(index, ir.I64, true), b.Resize(stride, ir.I64, false))
	c.base, c.over, c.indices = c.pointer(), ir.I8, append(c.indices[:0], offset)
	c.enter(c.t.elem, overhanging)
}

// passed returns a value that goes to an id, which takes its strides too if it is strided.
func (l *lowerer) passed(id uint32, to spirv.ID) *ir.Value {
	if l.ids[to].isStrided {
		return l.value(id)
	}
	return l.escaping(id)
}

// escaping returns a value that goes where only its type follows it.
func (l *lowerer) escaping(id uint32) *ir.Value {
	if l.isLaidOut(l.ids[id].pointee) {
		l.fail(spirv.Unsupported, "%%%d points into a matrix that its struct lays out, and goes where the layout cannot follow", id)
	}
	return l.value(id)
}

func (l *lowerer) allEscaping(ids []uint32) []*ir.Value {
	values := make([]*ir.Value, len(ids))
	for i, id := range ids {
		values[i] = l.escaping(id)
	}
	return values
}

func (l *lowerer) selection() *ir.Value {
	words, result := l.in.Operands, l.in.Result
	if l.ids[result].isStrided {
		x, y := l.stridesOf(words[1]), l.stridesOf(words[2])
		l.setStrides(strides{l.b.Select(l.arg(0), x[0], y[0]), l.b.Select(l.arg(0), x[1], y[1])})
	}
	return l.b.Select(l.arg(0), l.passed(words[1], result), l.passed(words[2], result))
}

// stridedSignature puts each strided parameter's strides after all the parameters, and a result's in a struct with it.
func (l *lowerer) stridedSignature(function spirv.ID, result *ir.Type, params []*ir.Type) (*ir.Type, []*ir.Type) {
	if !l.hasMatrixLayouts {
		return result, params
	}
	for _, param := range l.parametersOf(uint32(function)) {
		if l.ids[param].isStrided {
			params = append(params, ir.I32, ir.I32)
		}
	}
	if l.ids[function].isStrided {
		result = l.Module.Struct(false, result, ir.I32, ir.I32)
	}
	return result, params
}

// receiveStrides gives the strided parameters of a function theirs.
func (l *lowerer) receiveStrides(function uint32) {
	params := l.parametersOf(function)
	rest := l.funcOf(function).Params[len(params):]
	for _, param := range params {
		if l.ids[param].isStrided {
			l.at(l.ids[param].def)
			l.setStrides(strides(rest))
			rest = rest[2:]
		}
	}
}

// returned returns what an OpReturnValue gives back.
func (l *lowerer) returned(function spirv.ID) *ir.Value {
	id := l.in.Operands[0]
	if !l.ids[function].isStrided {
		return l.escaping(id)
	}
	s := l.stridesOf(id)
	return l.b.Compose(l.b.Func.Result, l.value(id), s[0], s[1])
}
