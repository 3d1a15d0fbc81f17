package lower

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// An access is volatile if it must see, or be seen by, other invocations without a barrier.
// LLVM then keeps it where it is, and its GPU back ends go past the caches that are not coherent.

// volatility is what a module's decorations make volatile.
type volatility struct {
	// isUsed says that anything is.
	isUsed bool
	// pointers holds the decorated ids, the variables that alias, and the access chains through a decorated member.
	pointers map[uint32]bool
	members  map[structMember]bool
	// classes holds those where a pointer of unknown origin may be volatile.
	classes map[spirv.StorageClass]bool
	// types says which have a decorated member, at any depth.
	types map[*typ]bool
}

type structMember struct {
	id     spirv.ID
	member int
}

func (v *volatility) add(id uint32, member int) {
	if !v.isUsed {
		*v = volatility{true, map[uint32]bool{}, map[structMember]bool{}, map[spirv.StorageClass]bool{}, map[*typ]bool{}}
	}
	if member == whole {
		v.pointers[id] = true
	} else {
		v.members[structMember{spirv.ID(id), member}] = true
	}
}

// inside reports whether a part of a t is volatile.
func (v *volatility) inside(t *typ) bool {
	if len(v.members) == 0 || t.op != spirv.OpTypeStruct && !t.isArray() {
		return false
	}
	holds, known := v.types[t]
	if !known {
		holds = t.isArray() && v.inside(t.elem)
		for i, member := range t.members {
			holds = holds || v.members[structMember{t.id, i}] || v.inside(member)
		}
		v.types[t] = holds
	}
	return holds
}

// findVolatileVariables runs once the module's variables are declared.
func (l *lowerer) findVolatileVariables(variables []*spirv.Instruction) {
	if l.Shader && !l.options.Concrete {
		l.findAliases(variables)
	}
	if !l.volatile.isUsed || !l.Shader { // a kernel says it again at each access
		return
	}
	for _, in := range variables {
		id := uint32(in.Result)
		t, _ := l.variableParts(in)
		if v := l.ids[id].variable; v.Global == nil { // a built-in that has been copied
			delete(l.volatile.pointers, id)
		} else if l.volatile.pointers[id] || l.volatile.inside(t) {
			l.volatile.classes[v.Class] = true
		}
	}
	l.volatile.classes[spirv.StorageClassPhysicalStorageBuffer] = len(l.volatile.members) > 0
}

// findAliases makes volatile the blocks that may share memory with another which is
// written. They stay globals, and LLVM takes two globals to be apart.
func (l *lowerer) findAliases(variables []*spirv.Instruction) {
	type place struct {
		isOverlaid   bool // all such blocks start at one address
		set, binding uint32
	}
	type block struct {
		id uint32
		place
		*Variable
	}
	var room [8]block
	blocks := room[:0]
	type tally struct{ blocks, writable int }
	tallies := map[place]tally{}
	for _, in := range variables {
		v := l.ids[in.Result].variable
		if !v.IsBlock {
			continue
		}
		if slices.ContainsFunc(v.Decorations, func(d Decoration) bool { return d.Kind == spirv.DecorationAliased }) {
			l.volatile.add(uint32(in.Result), whole)
		}
		set, _ := v.Literal(spirv.DecorationDescriptorSet)
		binding, isBound := v.Literal(spirv.DecorationBinding)
		if at := (place{v.IsOverlaid, set, binding}); isBound || at.isOverlaid {
			count := tallies[at]
			count.blocks++
			if !v.ReadOnly {
				count.writable++
			}
			tallies[at], blocks = count, append(blocks, block{uint32(in.Result), at, v})
		}
	}
	for _, b := range blocks {
		if count := tallies[b.place]; count.blocks > 1 && count.writable > 0 {
			l.volatile.add(b.id, whole)
		}
	}
}

// noteVolatileMember follows one step of the current access chain, from a t.
func (l *lowerer) noteVolatileMember(t *typ, index *ir.Value) {
	if t.op == spirv.OpTypeStruct && l.volatile.members[structMember{t.id, int(index.Imm)}] {
		l.volatile.pointers[uint32(l.in.Result)] = true
	}
}

const maxChainDepth = 16

// isVolatile reports whether decorations make the accesses through a pointer or
// an image volatile, or if its origin is not known, could.
func (l *lowerer) isVolatile(id uint32) bool {
	if !l.volatile.isUsed {
		return false
	}
	for range maxChainDepth {
		if l.volatile.pointers[id] {
			return true
		}
		switch def := l.ids[id].def; def.Op {
		case spirv.OpAccessChain, spirv.OpInBoundsAccessChain, spirv.OpPtrAccessChain, spirv.OpInBoundsPtrAccessChain, spirv.OpCopyObject:
			id = def.Operands[0]
		case spirv.OpUntypedAccessChainKHR, spirv.OpUntypedInBoundsAccessChainKHR,
			spirv.OpUntypedPtrAccessChainKHR, spirv.OpUntypedInBoundsPtrAccessChainKHR:
			id = def.Operands[1]
		case spirv.OpLoad: // the decorations of an image or a buffer reference are on what holds it
			if l.mayBeVolatile(l.typeOf(def.Type)) && l.typeOf(l.ids[def.Operands[0]].def.Type).class != spirv.StorageClassUniformConstant {
				return true
			}
			id = def.Operands[0]
		case spirv.OpVariable, spirv.OpUntypedVariableKHR:
			return false
		default:
			return l.mayBeVolatile(l.typeOf(def.Type))
		}
	}
	return true
}

// mayBeVolatile judges a pointer or an image by its type alone.
func (l *lowerer) mayBeVolatile(t *typ) bool {
	switch {
	case !t.isPointer():
		return l.volatile.classes[spirv.StorageClassUniformConstant]
	case t.class == spirv.StorageClassPhysicalStorageBuffer && l.ids[t.pointee].decorations.has(spirv.DecorationBlock):
		return false // its members say
	}
	return l.volatile.classes[t.class]
}

// hasVolatileTexels reports whether the current instruction is a volatile read or write of an image.
func (l *lowerer) hasVolatileTexels() bool {
	const asks = spirv.ImageOperandsVolatileTexel | spirv.ImageOperandsMakeTexelVisible | spirv.ImageOperandsMakeTexelAvailable
	words, mask := l.in.Operands, 2
	switch l.in.Op {
	case spirv.OpImageWrite:
		mask = 3
	case spirv.OpImageRead, spirv.OpImageSparseRead:
	default:
		return false
	}
	return len(words) > mask && spirv.ImageOperands(words[mask])&asks != 0 || l.isVolatile(words[0])
}
