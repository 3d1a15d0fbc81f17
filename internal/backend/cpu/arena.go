package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/simd"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// maxArenaBytes bounds one thread's memory, and keeps offsets into it within 31 bits.
const maxArenaBytes = 1 << 30

// arena lays out a thread's memory. It starts with a few bytes that take the
// accesses which must go nowhere, then what the workgroup shares, then a part
// for each subgroup.
type arena struct {
	workgroupBytes, subgroupBytes int64
	// cleared is what each workgroup sets to zero first.
	cleared []extent
	// exchange is where collectives meet, or 0 if there are none.
	exchange int64
	// state is where a resumable subgroup keeps the number of its next cut.
	state int64
}

type extent struct {
	offset, bytes int64
	used          func(*ir.Builder) *ir.Value // how many of the bytes count in a launch, if not all
}

func newArena() arena { return arena{workgroupBytes: abi.ArenaAlign} }

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }

func reserve(used *int64, bytes, align int64) (offset int64) {
	offset = roundUp(*used, max(1, align))
	*used = offset + bytes
	return offset
}

func (a *arena) forWorkgroup(bytes, align int64) int64 {
	return reserve(&a.workgroupBytes, bytes, max(align, simd.CacheLine))
}

func (a *arena) forSubgroup(bytes, align int64) int64 { return reserve(&a.subgroupBytes, bytes, align) }

// Reserve implements simd.Launcher.
func (k *kernel) Reserve(pos uint32, bytes, align int64) func(*ir.Builder) *ir.Value {
	offset := k.arena.forSubgroup(bytes, align)
	if k.arena.subgroupBytes > maxArenaBytes {
		k.Refuse(spirv.OverLimit, pos, "a subgroup's private variables take more than %d bytes", maxArenaBytes)
	}
	return func(b *ir.Builder) *ir.Value { return b.Offset(ownMemory(b), offset) }
}

// OwnedBytes implements simd.Launcher.
func (k *kernel) OwnedBytes(b *ir.Builder, root *ir.Value) *ir.Value {
	switch {
	case opSubgroupMemory.matches(root):
		return b.Int(ir.I64, k.arena.subgroupBytes)
	case root.Op != ir.OpParam || root.Imm != arenaParam:
		return nil
	}
	end := b.Int(ir.I64, k.arena.workgroupBytes)
	for _, slot := range k.localSlots() {
		end = b.Intrinsic(ir.UMax, end, b.Add(loadFixed(b, ir.I64, slotAt(b, slot)), slotSize(b, slotAt(b, slot))))
	}
	return end
}

// localSlots returns the slots of the workgroup memory that the dispatch sizes.
func (k *kernel) localSlots() (slots []int) {
	for i, param := range k.abi.Params {
		if param.Kind == abi.Local {
			slots = append(slots, i)
		}
	}
	return slots
}

func localBase(b *ir.Builder, slot int) *ir.Value {
	return b.GEP(ir.I8, b.Func.Params[arenaParam], loadFixed(b, ir.I64, slotAt(b, slot)))
}

func localMemory(b *ir.Builder, slot int) *ir.Value {
	return pass.ThreadSpace.Mark(b, localBase(b, slot), b.Resize(slotSize(b, slotAt(b, slot)), ir.I32, false))
}
