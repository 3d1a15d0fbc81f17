//go:build !linux

package supervise

import (
	"os"
	"syscall"
)

// Executable returns a path to the running program.
func Executable() (string, error) { return os.Executable() }

func signalWhenOrphaned(*syscall.SysProcAttr, syscall.Signal) {}
