package abi

// FindingKind is a kind of fault in a user's kernel.
type FindingKind uint32

// The kinds of finding.
const (
	OutOfRange FindingKind = iota + 1
	DivergentBarrier
	UnwrittenRead
	Race // on workgroup memory
	BufferRace
	MissingBarrier
)

// Site is a constant in the code: a place where a fault of some kind can happen.
type Site struct {
	// Format is a C string for printf that takes a Finding's details as long longs.
	Format uintptr
	File   uintptr // a C string, empty if the module has no lines
	Kind   FindingKind
	Line   uint32
	Word   uint32 // the instruction's offset in the module
}

// Finding is the first fault at a site.
type Finding struct {
	Site       uintptr
	Details    [2]int64
	Group      [3]uint32
	Invocation uint32 // the index in the workgroup
}

// Findings starts as zeros. Threads claim its elements in order, by setting Site.
type Findings [16]Finding
