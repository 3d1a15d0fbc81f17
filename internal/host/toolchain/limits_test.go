package toolchain

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWhatAToolTakesAndWritesIsBounded(t *testing.T) {
	compile := func(tool *Tool, script string, source Source) error {
		path := filepath.Join(t.TempDir(), "tool")
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
		t.Setenv(tool.Env, path)
		_, err := Compile(t.Context(), source, Route{Producer: ViaBackend})
		return err
	}
	for want, err := range map[string]error{
		"at most 536870912":    compile(&Clang, "truncate -s 513M "+irName, Source{Path: "k.cl"}),
		"at most 4096 options": compile(&Glslang, "", Source{Path: "k.comp", Options: slices.Repeat([]string{"-DA"}, maxOptions+1)}),
		"at most 131071 bytes": compile(&Clang, "", Source{Path: "k.cl", Options: []string{"-DA=" + strings.Repeat("1", maxOptionBytes)}}),
		"its SPIR-V writer":    compile(&Tint, `echo "invalid value 'spirv' for option '--format'"; exit 1`, Source{Path: "k.wgsl"}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
	said, ok := errors.AsType[*RunError](compile(&Glslang, "head -c 3000000 /dev/zero; exit 1", Source{Path: "k.comp"}))
	if !ok || len(said.Log) != maxMessageBytes {
		t.Error("the messages are not cut at the limit")
	}
}
