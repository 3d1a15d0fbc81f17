package main

import (
	"strings"
	"testing"
)

// A kernel computes the same whatever floating-point control its host has, and leaves that as it was.
func TestHostFloatControl(t *testing.T) {
	const shader = `#version 450
		#extension GL_EXT_spirv_intrinsics : require
		MODE
		layout(binding = 0) buffer B { float x[]; };
		void main() { x[3] = x[0] * x[0]; x[4] = x[1] / x[2]; x[5] = x[1] / 0.0; x[6] = uintBitsToFloat(int(x[5])); }`
	s := newSandbox(t)
	s.write("plain.comp", []byte(strings.Replace(shader, "MODE", "", 1)))
	s.write("flush.comp", []byte(strings.Replace(shader, "MODE", "spirv_execution_mode(capabilities = [4465], 4460, 32);", 1)))
	s.write("host.c", []byte(`#define SPIRV2LL_NO_THREADS
		#include "k.h"
		#include <stdio.h>
		#ifdef __x86_64__
		#define GET() (__builtin_ia32_stmxcsr() & ~0x3f)
		#define SET(control) __builtin_ia32_ldmxcsr(control)
		static const unsigned controls[] = {0x1f80, 0x9fc0, 0x3f80, 0x7f80, 0};
		#else
		#define GET() __builtin_arm_rsr64("fpcr")
		#define SET(control) __builtin_arm_wsr64("fpcr", control)
		static const unsigned controls[] = {0, 1 << 24, 2 << 22, 3 << 22, 1 << 25};
		#endif
		int main(void) {
			for (int i = 0; i < 5; i++) {
				union { float x[7]; unsigned bits[7]; } u = {{1e-20f, 1, 3}};
				SET(controls[i]);
				k_main_dispatch(&(k_main_args){.x = u.x, .x_count = 7}, &(spirv2ll_launch){.groups = {1}});
				int isKept = GET() == controls[i];
				SET(controls[0]);
				printf("%x %x %x %x %d\n", u.bits[3], u.bits[4], u.bits[5], u.bits[6], isKept);
			}
		}`))
	for name, want := range map[string]string{"plain": "116c2 3eaaaaab 7f800000 7fffffff 1\n", "flush": "0 3eaaaaab 7f800000 7fffffff 1\n"} {
		got := s.shell(`spirv2ll ` + name + `.comp --prefix k_ -o k.h
			spirv2ll ` + name + `.comp --prefix k_ --target cpu -o k.o; clang-22 host.c k.o -lm; ./a.out
			spirv2ll ` + name + `.comp --prefix k_ --target cpu --triple aarch64-linux-gnu -o k.o
			` + crossCC + ` host.c k.o -lm ` + crossFlags + `; qemu-aarch64 ./a.out`)
		if got != strings.Repeat(want, 10) {
			t.Errorf("%s printed:\n%swant each line to be %s", name, got, want)
		}
	}
}
