package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestNoOutputReplacesAnInput(t *testing.T) {
	s := newSandbox(t)
	s.write("n.h", []byte("#define N 1\n"))
	s.write("k.cl", []byte("#import \"n.h\"\nkernel void k(global int *o) { *o = N; }"))
	s.write("x.bin", []byte("1234"))
	s.write("g.json", []byte(`{"version": 1, "buffers": {"x": {"type": "i32", "input": "x.bin", "output": "y.bin"}},
		"nodes": [{"name": "n", "module": "k.cl", "groups": [1], "local": [1], "args": {"0": "x"}}]}`))
	s.shell(`spirv2ll as scale.comp -o k.spv; cp k.spv k.in.spv; ln k.spv hard.ll; ln -s k.spv soft.ll; ln -s . here; mkdir t out
		ln -s ../k.spv out/k.in.ll; ln -s ../x.bin out/y.bin; ln -s ../g.json out/g.h; cp x.bin t/data
		printf '#!amber\nBUFFER b DATA_TYPE uint8 SIZE 4 FILE BINARY data\nEXPECT b IDX 0 EQ 49\n' > t/a.amber`)
	const run, list = "run k.cl --groups 1 --local 1 --arg x.bin ", "find . -type f | sort | xargs cksum"
	before := s.shell(list)
	for _, line := range []string{
		"dis k.spv -o k.spv", "as k.spv -o here/k.spv", "reflect k.spv -o hard.ll", "k.spv -o soft.ll", "link k.cl -o k.cl",
		"k.cl -o n.h", "k.cl --link k.spv -o k.spv --emit ll", "k.spv -o x.ll --depfile k.spv", "k.spv k.in.spv -o out",
		"k.spv k.in.spv -o t --save-temps .", run + "--save 0=x.bin", run + "--stats n.h", run + "--save 0=k.cl",
		"graph run g.json -o out", "graph run g.json --stats k.cl", "graph run g.json --stats n.h", "graph dot g.json -o x.bin",
		"graph build g.json -o out", "graph tune g.json --psnr 40 -o k.cl", "conform t --json t/a.amber", "conform t --junit t/data",
	} {
		s.expect(line, statusUsage, "would replace the input")
	}
	for _, line := range []string{
		"k.spv -o x.ll --depfile here/x.ll", run + "--save 0=a.bin --stats ./a.bin", "conform t --json r --junit r",
		"k.spv --emit bc -o k.ll --save-temps .", "graph run g.json --stats y.bin",
	} {
		s.expect(line, statusUsage, "would both be written")
	}
	s.shell(`spirv2ll dis - -o k.spv < k.spv && exit 1; spirv2ll ` + run + `--save 0=/dev/null --stats /dev/null`)
	if after := s.shell(list); after != before {
		t.Errorf("the files were\n%sand are\n%s", before, after)
	}
}

func TestOutputsBehaveAsACompilersDo(t *testing.T) {
	s := newSandbox(t)
	const save = "spirv2ll run kernels.cl --entry add --groups 1 --local 1 --arg i32:0x0a636260 --arg i32:1 --save 0="
	for _, c := range [][2]string{
		{`{ echo first; ` + save + `/dev/stdout; echo last; } > log; cat log`, "first\nabc\nlast\n"},
		{`echo first > log; ` + save + `/dev/fd/3 3>> log; cat log`, "first\nabc\n"},
		{`set +x; ` + save + `/dev/stderr 2>&1`, "abc\n"},
		{`mkfifo pipe; cat pipe & ` + save + `pipe; wait; test -p pipe`, "abc\n"},
		{`mkdir far; ln -s made far/link; ` + save + `far/link; test -L far/link; cat far/made`, "abc\n"},
		{`touch old; chmod 664 old; umask 077; ` + save + `old; ` + save + `new; ls -l old new | cut -c1-10`, "-rw-------\n-rw-rw-r--\n"},
		{`ln -s loop loop; ` + save + `loop || test -L loop`, ""},
		{`mkfifo piped.comp; cat scale.comp > piped.comp & spirv2ll piped.comp | grep -c '^define'`, "1\n"},
		{`cp scale.comp A.COMP; cp kernels.cl B.CL; spirv2ll B.CL > /dev/null; spirv2ll A.COMP -o A.H; grep -c 'struct A_main_args' A.H`, "1\n"},
	} {
		if got := s.shell(c[0]); got != c[1] {
			t.Errorf("%s\nprinted %q, want %q", c[0], got, c[1])
		}
	}
}

func TestLLVMVersionHoldsOrIsRefused(t *testing.T) {
	s := newSandbox(t)
	s.expect("entries.spvasm --llvm-version 15 -o old.bc", statusFailed, "SPIRV2LL_LLVM=15")
	s.expect("entries.spvasm --llvm-version 15 -o old.mlir", statusUsage, "cannot hold")
	s.shell(`SPIRV2LL_LLVM=15 spirv2ll entries.spvasm --llvm-version 15 -o old.bc; llvm-bcanalyzer-22 -dump old.bc | grep -q LLVM15`)
}

func TestASignalEndsTheCompilersAndRemovesTheirFolders(t *testing.T) {
	for line, signal := range map[string]syscall.Signal{
		"dis scale.comp": syscall.SIGHUP, "scale.comp -o k.bc": syscall.SIGINT, "run scale.comp --groups 1": syscall.SIGTERM,
		"conform a.amber": syscall.SIGTERM, "graph dot g.json": syscall.SIGHUP,
	} {
		t.Run(strings.Fields(line)[0]+strconv.Itoa(int(signal)), func(t *testing.T) {
			s, scratch := newSandbox(t), t.TempDir()
			s.write("a.amber", []byte("[compute shader]\nvoid main() {}\n[test]\ncompute 1 1 1\n"))
			s.write("g.json", []byte(`{"version": 1, "nodes": [{"name": "n", "module": "scale.comp", "groups": [1]}]}`))
			// The stand-in and its own child hold the pipe open for as long as they live.
			s.write("slow", []byte("#!/bin/sh\nmktemp\nexec > \"$PIPE\"\nsleep 600 &\necho\nwait\n"))
			s.shell("chmod +x slow; mkfifo pipe")
			s.env = append(s.env, "TMPDIR="+scratch, "SPIRV2LL_GLSLANG=./slow", "PIPE="+filepath.Join(s.dir, "pipe"))
			cmd := s.command(line)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			pipe, err := os.Open(filepath.Join(s.dir, "pipe"))
			if err != nil {
				t.Fatal(err)
			}
			defer pipe.Close()
			if _, err := pipe.Read(make([]byte, 1)); err != nil || cmd.Process.Signal(signal) != nil {
				t.Fatal("cannot signal the command")
			}
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != statusFailed {
				t.Errorf("it ended with %v", err)
			}
			if _, err := pipe.Read(make([]byte, 1)); err == nil {
				t.Error("the compiler is still writing")
			}
			if left, _ := os.ReadDir(scratch); len(left) > 0 {
				t.Errorf("it left %v", left)
			}
		})
	}
}
