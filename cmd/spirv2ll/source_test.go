package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// writeAll writes files, with the folders that they are in.
func (s *sandbox) writeAll(files map[string]string) {
	s.Helper()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o700); err != nil {
			s.Fatal(err)
		}
		s.write(name, []byte(text))
	}
}

var configurable = map[string]string{
	"lib/base.h": "#define BASE 100\n",
	"src/near.h": "#define NEAR 20\n",
	"src/k.comp": `#version 460
#include "base.h"
#include "near.h"
layout(binding = 0) buffer B { int r[]; };
void main() { r[0] = BASE + NEAR + N * ON; }`,
	"src/k.hlsl": `#include "base.h"
#include "near.h"
RWStructuredBuffer<int> r;
[numthreads(1, 1, 1)] void Fill() { r[0] = BASE + NEAR + N * ON; }`,
	"src/k.cl": `#include "base.h"
#include "near.h"
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(global int *r) { *r = BASE + NEAR + N * ON; }`,
}

func TestMacrosAndIncludesReachEveryLanguageAndCommand(t *testing.T) {
	s := newSandbox(t)
	s.writeAll(configurable)
	s.write("src/other.comp", []byte(configurable["src/k.hlsl"]))
	const options = " -I lib -D N=3 --compile-options=-DON "
	for _, input := range []string{"src/k.comp", "src/k.cl", "src/k.hlsl --entry Fill", "src/other.comp -x hlsl --entry Fill"} {
		s.prints("run "+input+options+"--groups 1 --bind r=zero:4 --print r=i32", "123\n")
	}
	for _, command := range []string{"as", "link", "dis"} {
		s.expect(command+" src/k.hlsl --entry Fill -o k.out"+options, 0, "")
		s.prints("run k.out --groups 1 --bind r=zero:4 --print r=i32", "123\n")
	}
	s.expect("reflect src/other.comp"+options, statusFailed, "-x hlsl")
	s.expect("reflect src/k.comp"+options, 0, "")
	s.expect("src/k.comp -o k.ll --depfile k.d"+options, 0, "")
	if rule := string(s.read("k.d")); !strings.Contains(rule, "lib/base.h") || !strings.Contains(rule, "src/near.h") {
		t.Errorf("the depfile is %s", rule)
	}
}

func TestHLSLRegistersThatClashAreRefusedUntilShifted(t *testing.T) {
	s := newSandbox(t)
	s.env = append(s.env, "PATH="+s.TempDir(), "SPIRV2LL_GLSLANG="+strings.TrimSpace(s.shell("command -v glslang")))
	s.write("k.hlsl", []byte(`StructuredBuffer<float> from : register(t0);
RWStructuredBuffer<float> to : register(u0);
cbuffer C : register(b0) { float gain; };
[numthreads(1, 1, 1)] void main() { to[0] = from[0] * gain; }`))
	s.expect("reflect k.hlsl", statusFailed, "both have the binding 0:0")
	s.prints("run k.hlsl --groups 1 --bind from=f32:2 --bind 0:10=zero:4 --bind 0:20=f32:3 --print to"+
		" --compile-options=--shift-uav-binding --compile-options=10 --compile-options=--shift-cbuffer-binding --compile-options=20", "6\n")
}

func TestMacrosAreInTheKeyOfTheCache(t *testing.T) {
	s := newSandbox(t)
	s.write("n.comp", []byte("#version 460\nlayout(binding = 0) buffer B { int r; }; void main() { r = N; }"))
	for _, n := range []string{"1", "2"} {
		s.prints("run n.comp --groups 1 --bind r=zero:4 --print r -DN="+n, n+"\n")
	}
}

func TestOptionsThatNameFilesAreRefused(t *testing.T) {
	s := newSandbox(t)
	s.expect("scale.comp --compile-options=--depfile", statusFailed, "not among the options that are passed to glslang")
	s.expect("scale.comp --compile-options=../x.conf", statusFailed, "not among")
	s.expect("scale.comp -D =1", statusFailed, "does not define a macro")
}

// The stand-in notes how it was called, and answers with a module that is at hand.
func TestEachLanguageGoesToItsCompiler(t *testing.T) {
	s := newSandbox(t)
	s.expect("as scale.comp -o made.spv", 0, "")
	tool := filepath.Join(s.dir, "tool")
	if err := os.WriteFile(tool, []byte("#!/bin/sh\nhere=${0%/*}\necho \"$*\" >\"$here/called\"\ncp \"$here/made.spv\" out.spv\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ variable, file, flags, want string }{
		{"DXC", "k.frag.hlsl", "--entry Shade -DN=2", "-spirv -fspv-target-env=vulkan1.3 -T ps_6_6 -E Shade -DN=2"},
		{"DXC", "k.hlsl", "--entry Place:Vertex", "-T vs_6_6 -E Place"},
		{"SLANGC", "k.slang", "-DN --target-env vulkan1.1", "-DN=1 -profile spirv_1_3"},
		{"NAGA", "k.wgsl", "-Dgain=2 -Don=true -Ilib", "--override gain=2,on=1 --"},
		{"TINT", "k.wgsl", "-Dgain=2", "--overrides gain=2 --format spirv"},
	} {
		s.write(c.file, []byte("a source"))
		with := &sandbox{t, s.dir, append([]string{"SPIRV2LL_" + c.variable + "=" + tool}, s.env...)}
		if !strings.Contains(with.expect("dis "+c.file+" "+c.flags, 0, ""), "OpEntryPoint") || !strings.Contains(string(s.read("called")), c.want) {
			t.Errorf("for %s, %s was given %s", c.file, c.variable, s.read("called"))
		}
	}
	s.env = append(s.env, "PATH=")
	for file, name := range map[string]string{"k.hlsl": "dxc", "k.slang": "slangc", "k.wgsl": "naga"} {
		s.expect(file, statusFailed, "needs "+name)
	}
}

func TestScriptsReachShadersUnderTheRoot(t *testing.T) {
	s := newSandbox(t)
	s.writeAll(configurable)
	pipeline := func(name, n string) string {
		return "PIPELINE compute " + name + "\nATTACH k\nCOMPILE_OPTIONS k\n-D N=" + n + " -I ../lib\nEND\nBIND BUFFER r AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\n" +
			"RUN " + name + " 1 1 1\nEXPECT r IDX 0 EQ 12" + n + "\n"
	}
	s.writeAll(map[string]string{"tests/k.amber": "#!amber\nSHADER compute k GLSL FILE ../src/k.comp\nBUFFER r DATA_TYPE int32 SIZE 1 FILL 0\n" +
		pipeline("p", "3") + pipeline("q", "4")})
	s.prints("conform tests --root . -D ON", "1 passed, 0 failed, 0 skipped\n")
	for flags, reason := range map[string]string{"": "--root", "--root lib": "outside the root lib"} {
		if got := s.expect("conform tests -D ON "+flags, statusFailed, ""); !strings.Contains(got, reason) {
			t.Errorf("with %q: %s", flags, got)
		}
	}
}
