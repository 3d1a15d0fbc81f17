package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"runtime"
	"testing"
	"unicode/utf16"
)

func TestStandInsAreNamed(t *testing.T) {
	s := newSandbox(t)
	for _, name := range []string{"a.comp", "a.cl", "a.spv", "a.bin", "a.npy", "a.amber"} {
		s.write(name, []byte("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1234\n"))
		s.write("empty-"+name, nil)
	}
	for _, name := range []string{"a.comp", "a.cl", "a.spv"} {
		s.expect(name, statusFailed, "Git LFS pointer")
		s.expect("empty-"+name, statusFailed, "is empty")
	}
	for _, name := range []string{"a.bin", "a.npy"} {
		s.expect("run scale.comp --groups 1 --push f32:2 --bind 0:0="+name, statusFailed, "Git LFS pointer")
	}
	if report := s.expect("conform a.amber", statusFailed, ""); !bytes.Contains([]byte(report), []byte("Git LFS pointer")) {
		t.Errorf("conform says %q", report)
	}
}

func TestScriptsAsEditorsSaveThem(t *testing.T) {
	s := newSandbox(t)
	script, err := os.ReadFile("../../conform/testdata/buffers.amber")
	if err != nil {
		t.Fatal(err)
	}
	windows := "\ufeff" + string(bytes.ReplaceAll(script, []byte("\n"), []byte("\r\n")))
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows)))
	s.write("windows.amber", []byte(windows))
	s.write("wide.amber", wide)
	s.write("old.amber", bytes.ReplaceAll(bytes.TrimSpace(script), []byte("\n"), []byte("\r")))
	s.prints("conform windows.amber wide.amber old.amber", "3 passed, 0 failed, 0 skipped\n")
}

func TestSourcesAsEditorsSaveThem(t *testing.T) {
	s := newSandbox(t)
	for name, flags := range map[string]string{
		"scale.comp": "--push f32:2 --bind summary=zero:16 --bind 0:0=f32:3 --print 0:0",
		"kernels.cl": "--entry add --local 1 --arg i32:4 --arg i32:2 --print 0",
	} {
		windows := bytes.ReplaceAll(s.read(name), []byte("\n"), []byte("\r\n"))
		wide, _ := binary.Append(nil, binary.BigEndian, utf16.Encode([]rune("\ufeff"+string(windows))))
		for _, text := range [][]byte{windows, append([]byte("\ufeff"), windows...), wide} {
			s.write(name, text)
			s.prints("run "+name+" --groups 1 "+flags, "6\n")
		}
	}
}

// Without an instruction for it, LLVM calls libm's fmaf.
func TestATableIsNotTakenForLibm(t *testing.T) {
	line := "run faults.cl --entry fuse --groups 1 --local 1 --arg f32:2,3,1 --print 0"
	if runtime.GOARCH == "amd64" {
		line += " --cpu x86-64-v2"
	}
	newSandbox(t).prints(line, "8 3 1\n")
}
