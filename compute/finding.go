package compute

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
)

// FindingKind is a kind of fault in a kernel.
type FindingKind = abi.FindingKind

// The kinds of finding. All but the first need [spirv2ll.BoundsChecked].
const (
	OutOfRange       FindingKind = abi.OutOfRange
	DivergentBarrier FindingKind = abi.DivergentBarrier
	UnwrittenRead    FindingKind = abi.UnwrittenRead
	Race             FindingKind = abi.Race
	BufferRace       FindingKind = abi.BufferRace
	MissingBarrier   FindingKind = abi.MissingBarrier
)

// Finding is the first time that a fault of some kind happened on a line. It has a Kind and a Message,
// the File, Line and Offset of the instruction, and the Group and Invocation that ran it.
type Finding = engine.Finding

// CheckError has the first few Findings of a dispatch, which ran to its end.
type CheckError = engine.CheckError
