//go:build unix

package supervise

import (
	"os/exec"
	"syscall"
)

// askToEnd has a child of ours get a signal that it can catch, so that it clears up after its own children.
func askToEnd(cmd *exec.Cmd) {
	cmd.SysProcAttr = new(syscall.SysProcAttr)
	signalWhenOrphaned(cmd.SysProcAttr, syscall.SIGTERM)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
}

func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	signalWhenOrphaned(cmd.SysProcAttr, syscall.SIGKILL)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
