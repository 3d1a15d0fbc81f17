package llvm

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// LLVM complains of a processor that it does not know only on standard error,
// so the listing runs in a child.
func TestLLVMKnowsEveryListedCPU(t *testing.T) {
	const env = "SPIRV2LL_TEST_CPUS"
	if os.Getenv(env) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
		child.Env = append(os.Environ(), env+"=1")
		if output, err := child.CombinedOutput(); err != nil || strings.Contains(string(output), "not a recognized") {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	l, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range backends {
		for _, cpu := range b.cpus.Names(l.Version) {
			machine, err := l.NewMachine(Target{Triple: b.arches[0], CPU: cpu})
			if err != nil {
				t.Fatal(err)
			}
			machine.Close()
		}
	}
}
