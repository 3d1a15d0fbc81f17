package supervise

import (
	"os"
	"syscall"
)

// Executable returns a path to the running program that stays right when its
// file is replaced.
func Executable() (string, error) {
	const self = "/proc/self/exe"
	if _, err := os.Stat(self); err != nil {
		return os.Executable()
	}
	return self, nil
}

func signalWhenOrphaned(attributes *syscall.SysProcAttr, signal syscall.Signal) {
	attributes.Pdeathsig = signal
}
