package toolchain

import (
	"strings"
	"testing"
)

// FuzzOptions runs no tool. No option that is let through may name an output, a plugin or a file of further options.
func FuzzOptions(f *testing.F) {
	f.Add(`-D N=4 -DF(x)=x "-I a b" -U M -cl-std=CL2.0 -w`)
	f.Add(`-T cs_6_6 -fvk-u-shift 10 0 -fspv-debug=line`)
	f.Add(`--shift-uav-binding comp 4 -Os`)
	f.Add("out.spv: a\\ b.h \\\n c$$.h\n  spirv.module Logical GLSL450 {")
	f.Fuzz(func(t *testing.T, text string) {
		prerequisites(text)
		withRequirements(text)
		words := SplitBuildOptions(text)
		passed, _ := CheckBuildOptions(words)
		languageVersion(passed)
		for _, tool := range []*Tool{&Glslang, &DXC, &Slangc, &Naga, &Tint} {
			options, _ := tool.optionsFor(Source{Options: words})
			passed = append(passed, options...)
		}
		for _, option := range passed {
			for _, start := range []string{"@", "/", ".", "-o", "-F", "-M", "-X", "--depfile", "-depfile", "-fplugin"} {
				if strings.HasPrefix(option, start) {
					t.Errorf("%q is let through", option)
				}
			}
		}
	})
}
