//go:build !unix

package toolchain

import "os"

// newInput returns the two ends of a program's standard input, and what ends it.
func newInput() (theirs, ours *os.File, end func(), err error) {
	theirs, ours, err = os.Pipe()
	return theirs, ours, func() { ours.Close() }, err
}
