package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func TestPipeGivesWhatAFileDoes(t *testing.T) {
	s := newSandbox(t)
	s.expect("translate entries.spvasm -o out.ll", 0, "")
	cmd := s.command("-")
	cmd.Stdin = bytes.NewReader(s.read("entries.spvasm"))
	piped, err := cmd.Output()
	if err != nil || !bytes.Equal(piped, s.read("out.ll")) {
		t.Errorf("got %v:\n%s", err, piped)
	}
	llvmtest.Verify(t, piped)
}

func TestOneBadInputDoesNotStopTheOthers(t *testing.T) {
	s := newSandbox(t)
	s.write("bad.spv", []byte("\x03\x02\x23\x07"))
	for _, emit := range []string{"ll", "bc"} {
		s.expect("bad.spv absent.spv entries.spvasm scale.comp -o out --emit "+emit, statusFailed, "2 of 4 inputs failed")
		llvmtest.Verify(t, s.read("out/entries."+emit))
		llvmtest.Verify(t, s.read("out/scale.comp."+emit))
	}
	if files, _ := os.ReadDir(filepath.Join(s.dir, "out")); len(files) != 4 {
		t.Errorf("the folder has %v", files)
	}
}

func TestFormatFollowsTheExtension(t *testing.T) {
	s := newSandbox(t)
	for line, want := range map[string]string{
		"-o k.o":  "\x7fELF",
		"-o k.so": "\x7fELF",
		"-o k.s --triple x86_64-linux-gnu --cpu x86-64-v3": "vmulps",
		"-o arm.so --triple aarch64-linux-gnu":             "\x03\x00\xb7\x00", // ET_DYN, EM_AARCH64
	} {
		s.expect("scale.comp --target cpu "+line, 0, "")
		if !bytes.Contains(s.read(strings.Fields(line)[1]), []byte(want)) {
			t.Errorf("%s: the output lacks %q", line, want)
		}
	}
	s.expect("scale.comp --target cpu --triple x86_64-linux-gnu --cpu haswel -o k.o", statusFailed, `did you mean "haswell"?`)
}

func TestNeutralBitcodeFollowsTheLevel(t *testing.T) {
	s := newSandbox(t)
	s.write("k.cl", []byte("kernel void k(global int *p) { int x = p[1]; *p = x; }"))
	for level, keepsVariables := range map[string]bool{"-O0": true, "-O2": false, "": false} {
		s.expect("k.cl -o k.bc --save-temps temps "+level, 0, "")
		if ir := s.read("temps/k.cl.opt.ll"); bytes.Contains(ir, []byte("alloca")) != keepsVariables {
			t.Errorf("at the level %q the IR is\n%s", level, ir)
		}
	}
}

func TestDepfileAndStages(t *testing.T) {
	s := newSandbox(t)
	s.write("n.h", []byte("#define N 3\n"))
	s.write("k#1.cl", []byte("#include \"n.h\"\nkernel void k(global int *p) { *p = N; }"))
	s.expect("k#1.cl -o k.bc --depfile k.d --save-temps temps --print-after lower", 0, "; after lower\n")
	if rule := string(s.read("k.d")); !strings.HasPrefix(rule, `k.bc: k\#1.cl `) || !strings.HasSuffix(rule, `café\ au\ lait/n.h`+"\n") {
		t.Errorf("the rule is %q", rule)
	}
	llvmtest.Verify(t, s.read("temps/k#1.cl.opt.ll"))
	s.expect("k#1.cl --print-after lover", statusUsage, `did you mean "lower"?`)
}

func TestPerEntryFilesAgreeWithEmbeddedProperties(t *testing.T) {
	s := newSandbox(t)
	s.expect("entries.spvasm --per-entry --embed-properties -o out", 0, "")
	var table entryTable
	if err := json.Unmarshal(s.read("out/entries.entries.json"), &table); err != nil || len(table.Entries) != 2 {
		t.Fatalf("got %v, %v", table, err)
	}
	for i, row := range table.Entries {
		if want := []string{"entries.___a.ll", "entries.___A-2.ll"}[i]; row.Module != want {
			t.Errorf("%s is in %s, want %s", row.Name, row.Module, want)
		}
		ir := s.read("out/" + row.Module)
		llvmtest.Verify(t, ir)
		text := strings.ReplaceAll(regexp.MustCompile(`\{\\22version[^"]*`).FindString(string(ir)), `\22`, `"`)
		var embedded, beside spirv.Properties
		if json.Unmarshal([]byte(text), &embedded) != nil || json.Unmarshal(s.read("out/"+row.Properties), &beside) != nil {
			t.Fatalf("%s: no properties in\n%s", row.Name, ir)
		}
		if diff := cmp.Diff(beside, embedded, cmpopts.IgnoreUnexported(spirv.DataType{})); diff != "" {
			t.Error(diff)
		}
		if len(beside.EntryPoints) != 1 || beside.EntryPoints[0].WorkgroupSize[0] != uint32(i+1) {
			t.Errorf("%s has %v", row.Name, beside.EntryPoints)
		}
	}
}

func TestLinkErrorsNameTheFiles(t *testing.T) {
	s := newSandbox(t)
	s.write("a.cl", []byte("int f(int); kernel void k(global int *p) { *p = f(1); }"))
	s.write("b.cl", []byte("float f(float x) { return x; }"))
	for _, line := range []string{"a.cl --link b.cl", "run a.cl --link b.cl --groups 1", "link a.cl b.cl -o c.spv"} {
		s.expect(line, statusFailed, "in a.cl, but fn(f32) f32 in b.cl")
	}
}
