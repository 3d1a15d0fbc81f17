package supervise

import "os/exec"

// Windows has no signals to send, so a cancelled command is simply killed.

func askToEnd(*exec.Cmd)    {}
func killAsGroup(*exec.Cmd) {}
