//go:build unix

package toolchain

import (
	"os"
	"syscall"
)

// newInput returns the two ends of a program's standard input, and what ends it. A pipe would stay open in a child that the host forks meanwhile.
func newInput() (theirs, ours *os.File, end func(), err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "input"), os.NewFile(uintptr(ends[1]), "input"), func() { _ = syscall.Shutdown(ends[1], syscall.SHUT_RDWR) }, nil
}
