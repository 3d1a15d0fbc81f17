package supervise

import (
	"errors"
	"strings"
	"testing"
)

func TestACrashIsBlamedOnThePhase(t *testing.T) {
	const (
		kernel, llvm, llvmEnds = "\x03kernel\n", "\x03LLVM\n", "\x04LLVM\n"
		fault                  = "SIGSEGV: segmentation violation\nPC=0x1 addr=0x8\n\ngoroutine 1\n"
	)
	for _, c := range [][2]string{
		{kernel + llvm + fault, "LLVM crashed: SIGSEGV"},
		{kernel + llvm + llvm + llvmEnds + fault, "LLVM crashed"},
		{kernel + llvm + llvmEnds + fault, "the kernel faulted: invalid memory access at 0x8"},
		{kernel + "panic: nil\n[signal SIGSEGV]\n", "the child process crashed"},
		{fault, "the child process crashed"},
	} {
		s := new(Stderr)
		_, _ = s.Write([]byte(c[0]))
		if got := s.Crash(errors.New("exit")).Error(); !strings.HasPrefix(got, c[1]) {
			t.Errorf("%q is explained as %q", c[0], got)
		}
	}
}
