package emulator

import (
	"math/bits"

	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
)

// operation is something that a thread asks Go to do.
type operation uintptr

const (
	opLocalID operation = iota
	opLocalSize
	opGroupID
	opGroups
	opLane
	opCountLow
	opCountHigh
	opIsShared
	opIsPrivate
	opImplicitArguments
	opDispatchPacket
	opClock
	opVprintf
	opExit
	// The rest wait for other threads.
	opBarrier
	opWarpVote
	opWarpShuffle
	opWarpBarrier
	opWaveBallot
	opWavePermute
	opReconverge
)

// operations is by intrinsic. A name that ends in a dot takes x, y or z.
var operations = map[string]operation{
	"llvm.nvvm.read.ptx.sreg.tid.": opLocalID, "llvm.nvvm.read.ptx.sreg.ntid.": opLocalSize,
	"llvm.nvvm.read.ptx.sreg.ctaid.": opGroupID, "llvm.nvvm.read.ptx.sreg.nctaid.": opGroups,
	"llvm.nvvm.read.ptx.sreg.laneid": opLane, "vprintf": opVprintf,
	"llvm.nvvm.read.ptx.sreg.clock64": opClock, "llvm.nvvm.read.ptx.sreg.globaltimer": opClock,
	"llvm.nvvm.isspacep.shared": opIsShared, "llvm.nvvm.isspacep.local": opIsPrivate,
	"llvm.nvvm.barrier0": opBarrier, "llvm.nvvm.barrier.cta.sync.aligned.all": opBarrier,
	"llvm.nvvm.vote.ballot.sync": opWarpVote, "llvm.nvvm.shfl.sync.idx.i32": opWarpShuffle, "llvm.nvvm.bar.warp.sync": opWarpBarrier,

	"llvm.amdgcn.workitem.id.": opLocalID, "llvm.amdgcn.workgroup.id.": opGroupID,
	"llvm.amdgcn.mbcnt.lo": opCountLow, "llvm.amdgcn.mbcnt.hi": opCountHigh,
	"llvm.amdgcn.implicitarg.ptr": opImplicitArguments, "llvm.amdgcn.dispatch.ptr": opDispatchPacket,
	"llvm.readcyclecounter": opClock, "llvm.readsteadycounter": opClock, "llvm.amdgcn.s.getpc": opClock, // any that is not zero will do
	"llvm.amdgcn.is.shared": opIsShared, "llvm.amdgcn.is.private": opIsPrivate,
	"llvm.amdgcn.s.barrier": opBarrier, "llvm.amdgcn.wave.barrier": opReconverge,
	"llvm.amdgcn.ballot.i32": opWaveBallot, "llvm.amdgcn.ballot.i64": opWaveBallot, "llvm.amdgcn.ds.bpermute": opWavePermute,
}

// answer does an operation that concerns one thread alone.
func (l *launch) answer(t *thread, r request) uintptr {
	x, below := r.args[0], uint64(1)<<t.lane-1
	switch r.op {
	case opLocalID:
		return uintptr(t.id[x])
	case opLocalSize:
		return uintptr(l.Local[x])
	case opGroupID:
		return uintptr(l.group[x])
	case opGroups:
		return uintptr(l.Groups[x])
	case opLane:
		return uintptr(t.lane)
	case opCountLow:
		return uintptr(bits.OnesCount32(uint32(x)&uint32(below))) + r.args[1]
	case opCountHigh:
		return uintptr(bits.OnesCount32(uint32(x)&uint32(below>>32))) + r.args[1]
	case opIsShared:
		return truth(x-l.memory < workgroupBytes)
	case opIsPrivate:
		return truth(x-hostmem.Address(t.memory) < uintptr(len(t.memory)))
	case opImplicitArguments:
		return hostmem.Address(l.implicit)
	case opDispatchPacket:
		return hostmem.Address(l.packet)
	case opClock:
		l.clock++
		return l.clock
	case opVprintf:
		l.vprintf(x, r.args[1])
	}
	return 0
}

func truth(holds bool) uintptr {
	if holds {
		return 1
	}
	return 0
}

// undefined is what a thread gets from a lane that is not there.
const undefined = 0xdeadbeef

// exchange gives each of the threads that have met its result, and lets it run.
func exchange(met []*thread) {
	var ballot uintptr
	var words [64]uintptr
	for i := range words {
		words[i] = undefined
	}
	for _, t := range met {
		switch args := t.waiting.args; t.waiting.op {
		case opWarpVote:
			ballot |= args[1] << t.lane
		case opWaveBallot:
			ballot |= args[0] << t.lane
		default:
			words[t.lane] = args[1]
		}
	}
	for _, t := range met {
		switch args := t.waiting.args; t.waiting.op {
		case opWarpShuffle:
			// The last operand has a mask of the segment, and the highest lane to read.
			segment, clamp := args[3]>>8&31, args[3]&31
			first := uintptr(t.lane) & segment
			t.result = args[1]
			if first|args[2]&31&^segment <= first|clamp&^segment {
				t.result = words[first|args[2]&31&^segment]
			}
		case opWavePermute:
			t.result = words[args[0]/4%uintptr(t.lanes)]
		default:
			t.result = ballot
		}
		t.waiting = nil
	}
}
