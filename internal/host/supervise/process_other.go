//go:build !linux

package supervise

import (
	"os"
	"os/exec"
)

// Executable returns a path to the running program.
func Executable() (string, error) { return os.Executable() }

func dieWithParent(*exec.Cmd) {}
