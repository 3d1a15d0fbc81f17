// Package transfer copies and fills memory, for the drivers' commands.
package transfer

import "github.com/spirv2ll/spirv2ll/internal/host/hostmem"

// Box is rows of bytes in slices: a part of a buffer, or of an image.
type Box struct {
	Data       []byte    // from the first byte to the last
	Extent     [3]uint64 // the first is in bytes
	Row, Slice uint64
}

func (b Box) rows() uint64 { return b.Extent[1] * b.Extent[2] }

func (b Box) rowAt(n uint64) []byte {
	return b.Data[n/b.Extent[1]*b.Slice+n%b.Extent[1]*b.Row:][:b.Extent[0]]
}

func (b Box) isDense() bool { return uint64(len(b.Data)) == b.rows()*b.Extent[0] }

// CopyFrom needs a box of the same extent.
func (b Box) CopyFrom(source Box) {
	if b.isDense() && source.isDense() {
		Move(b.Data, source.Data)
		return
	}
	for n := range b.rows() {
		copy(b.rowAt(n), source.rowAt(n))
	}
}

// Fill needs a pattern whose size divides a row's.
func (b Box) Fill(pattern []byte) {
	if b.isDense() {
		Repeat(b.Data, pattern)
		return
	}
	for n := range b.rows() {
		Repeat(b.rowAt(n), pattern)
	}
}

// Overlaps walks the rows of both in the order of their addresses.
func (b Box) Overlaps(other Box) bool {
	if isBefore(b.Data, other.Data) || isBefore(other.Data, b.Data) {
		return false
	}
	for i, j := uint64(0), uint64(0); i < b.rows() && j < other.rows(); {
		switch {
		case isBefore(b.rowAt(i), other.rowAt(j)):
			i++
		case isBefore(other.rowAt(j), b.rowAt(i)):
			j++
		default:
			return true
		}
	}
	return false
}

func isBefore(a, b []byte) bool { return hostmem.Address(a)+uintptr(len(a)) <= hostmem.Address(b) }
