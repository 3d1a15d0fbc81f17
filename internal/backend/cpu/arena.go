package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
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
	// shadows are cleared too, as far as the memory that they watch goes.
	shadows []dynamicShadow
	// exchange is where collectives meet, or 0 if there are none.
	exchange int64
	// state is where a resumable subgroup keeps the number of its next cut.
	state int64
}

type extent struct{ offset, bytes int64 }

type dynamicShadow struct {
	offset int64
	slot   int
}

const cacheLine = 64

func newArena() arena { return arena{workgroupBytes: abi.ArenaAlign} }

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }

func reserve(used *int64, bytes, align int64) (offset int64) {
	offset = roundUp(*used, max(1, align))
	*used = offset + bytes
	return offset
}

func (a *arena) forWorkgroup(bytes, align int64) int64 {
	return reserve(&a.workgroupBytes, bytes, max(align, cacheLine))
}

func (a *arena) forSubgroup(bytes, align int64) int64 { return reserve(&a.subgroupBytes, bytes, align) }
