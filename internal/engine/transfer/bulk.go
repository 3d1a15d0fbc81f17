package transfer

import (
	"runtime"

	"github.com/spirv2ll/spirv2ll/internal/engine/pool"
)

// One core cannot use all the bandwidth of memory, so large copies and fills are shared out in pieces.
const (
	// pieceBytes is a multiple of the size of any pattern or texel.
	pieceBytes = 384 << 10
	// leastPieces is how many pay for waking other threads.
	leastPieces = 8
)

type pieces func(start, end int)

// Run implements pool.Runner.
func (work pieces) Run(_ int, first, count uint64) bool {
	work(int(first)*pieceBytes, int(first+count)*pieceBytes)
	return true
}

// inPieces calls work on parts of so many bytes, which start at multiples of pieceBytes.
func inPieces(bytes int, work pieces) {
	whole := bytes / pieceBytes
	if whole < leastPieces {
		whole = 0
	} else {
		new(pool.Job).Do(work, uint64(whole), runtime.GOMAXPROCS(0))
	}
	work(whole*pieceBytes, bytes)
}

// Move is copy, for slices of one length.
func Move(to, from []byte) {
	if !isBefore(to, from) && !isBefore(from, to) {
		copy(to, from)
		return
	}
	inPieces(len(to), func(start, end int) { copy(to[start:end], from[start:end]) })
}

// Repeat fills bytes with a pattern.
func Repeat(to, pattern []byte) {
	const cached = pieceBytes / 32 // what is copied from stays in the first cache
	inPieces(len(to), func(start, end int) {
		piece := to[start:end]
		for done := copy(piece, pattern); done < len(piece); {
			done += copy(piece[done:], piece[:min(done, cached)])
		}
	})
}
