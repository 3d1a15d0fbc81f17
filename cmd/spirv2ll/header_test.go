package main

import (
	"os"
	"strings"
	"testing"
)

const (
	strict     = "-Wall -Wextra -Wpedantic -Werror"
	crossCC    = "clang-22 --target=aarch64-linux-gnu"
	crossFlags = "-static -fuse-ld=lld"
)

func TestHeaderAndObjectFromC(t *testing.T) {
	const want = "0: 2 567 1226.5 20 9\n0: 2 567 1226.25 20 9\ntoo few parts: 1\nanother size: 1\n0: 0 wrong\n1913 calls\n"
	s := newSandbox(t)
	// The headers are made once, for this machine: the objects say what differs.
	s.shell(`spirv2ll layout.comp state.cl --cl-options -cl-std=CL2.0 --spec-mode global --emit header -o .`)
	s.shell(`mv layout.comp.h layout.h; mv state.cl.h state.h`)
	for _, c := range []struct{ shaderFlags, compiler, linkFlags, runner string }{
		{"", "gcc -std=c11", "-nodefaultlibs -lc", ""},
		{"--lanes 4 --barrier yield", "g++ -std=c++11 -xc++ -DSPIRV2LL_NO_THREADS", "", ""},
		{"--triple aarch64-linux-gnu", crossCC, crossFlags, "qemu-aarch64"},
	} {
		got := s.shell(`spirv2ll layout.comp state.cl --cl-options -cl-std=CL2.0 --spec-mode global --target cpu --emit obj -o . ` + c.shaderFlags + `
			` + c.compiler + ` ` + strict + ` caller.c -xnone layout.comp.o state.cl.o -lm ` + c.linkFlags + `
			` + c.runner + ` ./a.out`)
		if got != want {
			t.Errorf("%s printed:\n%swant:\n%s", c.compiler, got, want)
		}
	}
}

func TestHeaderRefusesAnotherObject(t *testing.T) {
	s := newSandbox(t)
	s.write("main.c", []byte(`#include "scale.h"
		int main(void) { return scale_main_dispatch(&(scale_main_args){0}, &(spirv2ll_launch){{1}}) != SPIRV2LL_MISMATCH; }`))
	s.shell(`spirv2ll scale.comp -o scale.h; spirv2ll invert.comp --prefix scale_ --target cpu -o scale.so; gcc main.c ./scale.so; ./a.out`)
}

func TestNamesInAHeaderStayNames(t *testing.T) {
	s := newSandbox(t)
	module, err := os.ReadFile("../../examples/saxpy.spvasm")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{`*/ #error`, `class`, `x_count`, `größe\"`, `9`, ``, `size_t`, `__LINE__`} {
		renamed := strings.NewReplacer(`"y"`, `"`+name+`"`, `"a"`, `"`+name+`"`, `"Push"`, `"`+name+`"`, `"main"`, `"`+name+`"`)
		s.write("3 d.spvasm", []byte(renamed.Replace(string(module))))
		s.shell(`spirv2ll "3 d.spvasm" --emit header | g++ -xc++ -fsyntax-only ` + strict + ` -`)
	}
	s.expect("scale.comp --target cpu --prefix 3d", statusUsage, "must be a letter")
	s.expect("scale.comp --target nvptx -o k.h", statusUsage, "for target cpu")
}

func TestCExample(t *testing.T) {
	const want = "y: 1 3 ... 1999\nbins: 128 128 128 616\n"
	got := newSandbox(t).shell(`cd examples/c; make -s clean; make -s; ./main; make -s clean
		make -s CC="` + crossCC + `" LDFLAGS="` + crossFlags + `" SHADERFLAGS="--triple aarch64-linux-gnu"; qemu-aarch64 main`)
	if got != want+want {
		t.Errorf("printed:\n%s", got)
	}
}

func Test32BitAddressesFromC(t *testing.T) {
	s := newSandbox(t)
	s.write("gap.cl", []byte(`kernel void gap(global int *a, global int *b, global int *c) {
		volatile uint from = (uint)a, to = (uint)b;
		*(global int *)(to + 4) = to - from;
	}`))
	// With an argument, it claims three buffers that cannot all have 32-bit addresses.
	s.write("main.c", []byte(`#include "gap.h"
		int main(int argc, char **argv) {
			int data[8] = {0};
			gap_gap_args args = {data, 32, data + 3, 20, NULL, (size_t)1 << 31};
			spirv2ll_launch launch = {.groups = {1, 1, 1}, .local = {1, 1, 1}};
			if (gap_gap_dispatch(&args, &launch) != SPIRV2LL_BAD_ARGUMENT) return 1;
			args.c_bytes = 0;
			if (argc > 1) args = (gap_gap_args){data, 3u << 29, (void *)(1ul << 33), 3u << 29, (void *)(1ul << 34), 3u << 29};
			return gap_gap_dispatch(&args, &launch) || data[4] != 12;
		}`))
	s.shell(`clang-22 --target=spirv32 -O0 -fno-discard-value-names -c gap.cl -o gap.spv
		spirv2ll gap.spv -o gap.h; spirv2ll gap.spv --target cpu -o gap.o; gcc main.c gap.o -lm; ./a.out
		status=0; ./a.out large || status=$?; test "$(kill -l $status)" = ABRT`)
}
