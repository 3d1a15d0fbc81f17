package main

import (
	"os"
	"strings"
	"testing"
)

func TestFaultsLeaveOutputsAlone(t *testing.T) {
	s := newSandbox(t)
	s.write("out.bin", []byte("old"))
	const run = "run kernels.cl --groups 1 --local 1 --arg i32:1 --save 0=out.bin --entry "
	s.expect(run+"wild", statusFailed, "the kernel faulted: invalid memory access")
	s.expect(strings.Replace(run, "kernels", "faults", 1)+"deep", statusFailed, "or a stack overflow")
	s.expect(run+"endless --timeout 300ms", statusFailed, "timeout of 300ms")
	s.expect(run+"add --arg i32:1 --save 0=/dev/full", statusFailed, "no space left")

	// The child reads the pipe, so once a write that overfills it returns, the parent is ready for a signal.
	var messages strings.Builder
	cmd := s.command("run kernels.cl --groups 1 --local 1 --arg - --save 0=out.bin --entry endless")
	cmd.Stderr = &messages
	pipe, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("cannot start the command")
	}
	if _, err := pipe.Write(make([]byte, 2<<20)); err != nil || cmd.Process.Signal(os.Interrupt) != nil {
		t.Error("cannot interrupt the command")
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != statusFailed || !strings.Contains(messages.String(), "interrupt") {
		t.Errorf("Ctrl-C gave %v: %s", err, messages.String())
	}
	if got := s.read("out.bin"); string(got) != "old" {
		t.Errorf("the output holds %q", got)
	}
}

func TestFaultsInAGraphLeaveOutputsAlone(t *testing.T) {
	s := newSandbox(t)
	s.write("out.bin", []byte("old"))
	for _, c := range []struct{ entry, flags, message string }{
		{"stray", "", "the kernel faulted"}, {"deep", "", "or a stack overflow"}, {"spin", "--timeout 500ms", "timeout of 500ms"},
	} {
		s.write("g.json", []byte(`{"version": 1, "buffers": {"x": {"input": "i32:1", "output": "out.bin"}},
			"nodes": [{"name": "n", "module": "faults.cl", "entry": "`+c.entry+`", "groups": [1], "local": [1], "args": {"values": "x"}}]}`))
		s.expect("graph run g.json "+c.flags, statusFailed, c.message)
	}
	if got := s.read("out.bin"); string(got) != "old" {
		t.Errorf("the output holds %q", got)
	}
}

// A limit on the size of files stands in for a disk that fills while a file is half written.
func TestAFullDiskLeavesNoPartOfAFile(t *testing.T) {
	s := newSandbox(t)
	s.write("g.json", []byte(`{"version": 1, "buffers": {"x": {"type": "i32", "shape": [99999], "input": "zero", "output": "x.bin"}},
		"nodes": [{"name": "n", "module": "k.spv", "entry": "add", "groups": [1], "local": [1], "args": {"0": "x", "1": "i32:1"}}]}`))
	got := s.shell(`spirv2ll as kernels.cl -o k.spv; mkdir out; echo old > out/x.bin; ulimit -f 1
		spirv2ll run k.spv --entry add --groups 1 --local 1 --arg zero:99999 --arg i32:1 --stats out/stats.json --save 0=out/x.bin 2>&1 || echo $?
		spirv2ll graph run g.json -o out 2>&1 || echo $?
		spirv2ll k.spv -o out/x.bin 2>&1 || echo $?
		ls -A out; cat out/x.bin`)
	if want := strings.Repeat("spirv2ll: cannot write out/x.bin: file too large\n1\n", 3) + "x.bin\nold\n"; got != want {
		t.Errorf("got\n%s", got)
	}
}
