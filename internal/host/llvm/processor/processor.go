// Package processor lists the processors that LLVM knows, without loading it.
// The C API cannot be asked, and LLVM ends the process on an unknown name.
package processor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// Family is the processors of one architecture.
type Family struct {
	Baseline string // the one to use when none is named
	arch     string
	names    []string // by the first LLVM that knows them
}

// The families.
var (
	X86 = Family{arch: "x86_64", Baseline: "x86-64", names: []string{
		15: `x86-64 x86-64-v2 x86-64-v3 x86-64-v4 core2 penryn nehalem westmere sandybridge ivybridge haswell
			broadwell skylake skylake-avx512 cascadelake cooperlake cannonlake icelake-client icelake-server
			rocketlake tigerlake sapphirerapids alderlake silvermont goldmont goldmont-plus tremont knl knm
			k8 amdfam10 btver1 btver2 bdver1 bdver2 bdver3 bdver4 znver1 znver2 znver3`,
		16: "raptorlake meteorlake emeraldrapids sierraforest grandridge graniterapids znver4",
		17: "graniterapids-d",
		18: "arrowlake arrowlake-s lunarlake gracemont pantherlake clearwaterforest",
		19: "znver5",
		20: "diamondrapids",
		22: "novalake wildcatlake",
	}}
	AArch64 = Family{arch: "aarch64", Baseline: "generic", names: []string{
		15: `generic a64fx ampere1 apple-a12 apple-a13 apple-a14 apple-m1 carmel cortex-a35 cortex-a53 cortex-a55
			cortex-a57 cortex-a510 cortex-a72 cortex-a73 cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-a78c
			cortex-a710 cortex-x1 cortex-x2 neoverse-e1 neoverse-n1 neoverse-n2 neoverse-v1 neoverse-512tvb
			thunderx2t99 tsv110`,
		16: "ampere1a apple-a15 apple-a16 apple-m2 cortex-a715 cortex-x3 neoverse-v2",
		18: "ampere1b apple-a17 apple-m3 cortex-a520 cortex-a720 cortex-x4",
		19: "apple-m4 cortex-a725 cortex-x925 neoverse-n3 neoverse-v3 oryon-1",
		20: "fujitsu-monaka",
		21: "grace gb10 olympus",
		22: "apple-m5",
	}}
	NVPTX = Family{arch: "nvptx64", Baseline: "sm_75", names: []string{
		15: "sm_50 sm_52 sm_53 sm_60 sm_61 sm_62 sm_70 sm_72 sm_75 sm_80 sm_86",
		16: "sm_87 sm_89 sm_90",
		18: "sm_90a",
		20: "sm_100 sm_100a sm_101 sm_101a sm_120 sm_120a",
		21: "sm_103 sm_103a sm_121 sm_121a",
		22: "sm_88 sm_110 sm_110a",
	}}
	AMDGPU = Family{arch: "amdgcn", Baseline: "gfx900", names: []string{
		15: `gfx801 gfx802 gfx803 gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx1010 gfx1011 gfx1012
			gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 gfx1103`,
		17: "gfx942 gfx1150 gfx1151",
		18: "gfx1200 gfx1201",
		19: "gfx1152",
		20: "gfx950 gfx1153",
		22: "gfx1250 gfx1251",
	}}
)

// Names returns the processors that a version of LLVM knows.
func (f *Family) Names(llvmVersion int) []string {
	return strings.Fields(strings.Join(f.names[:min(llvmVersion+1, len(f.names))], " "))
}

// Since returns the first LLVM that knows a processor.
func (f *Family) Since(name string) (int, error) {
	for version, list := range f.names {
		if slices.Contains(strings.Fields(list), name) {
			return version, nil
		}
	}
	return 0, fmt.Errorf("unknown %s CPU %q%s", f.arch, name, suggest.Hint(name, f.Names(len(f.names))))
}
