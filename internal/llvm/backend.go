package llvm

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// backend describes one of LLVM's code generators.
type backend struct {
	name     string   // as in LLVMInitializeX86Target
	arches   []string // the first part of a triple
	goarch   string
	baseline string // the CPU when none is named
	features string // always added
	// cpus lists processors by the first LLVM that knows them. The C API cannot
	// be asked, and LLVM ends the process on a name that it does not know.
	cpus [MaxVersion + 1]string
}

var backends = [...]backend{
	{
		name: "X86", arches: []string{"x86_64", "amd64"}, goarch: "amd64", baseline: "x86-64",
		// Intel's tunings would keep LLVM's own vectors to half a register.
		// LLVM takes a gather apart for many processors that have one. Its expansion is
		// slower than any of theirs, and ten times the code.
		features: "-prefer-256-bit +fast-gather",
		cpus: [...]string{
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
		},
	},
	{
		name: "AArch64", arches: []string{"aarch64", "arm64"}, goarch: "arm64", baseline: "generic",
		cpus: [...]string{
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
		},
	},
	{
		name: "NVPTX", arches: []string{"nvptx64"}, baseline: "sm_75",
		cpus: [...]string{
			15: "sm_50 sm_52 sm_53 sm_60 sm_61 sm_62 sm_70 sm_72 sm_75 sm_80 sm_86",
			16: "sm_87 sm_89 sm_90",
			18: "sm_90a",
			20: "sm_100 sm_100a sm_101 sm_101a sm_120 sm_120a",
			21: "sm_103 sm_103a sm_121 sm_121a",
			22: "sm_88 sm_110 sm_110a",
		},
	},
	{
		name: "AMDGPU", arches: []string{"amdgcn"}, baseline: "gfx900",
		cpus: [...]string{
			15: `gfx801 gfx802 gfx803 gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx1010 gfx1011 gfx1012
				gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 gfx1103`,
			17: "gfx942 gfx1150 gfx1151",
			18: "gfx1200 gfx1201",
			19: "gfx1152",
			20: "gfx950 gfx1153",
			22: "gfx1250 gfx1251",
		},
	},
}

func backendOf(triple string) (*backend, error) {
	arch, _, _ := strings.Cut(triple, "-")
	for i := range backends {
		if slices.Contains(backends[i].arches, arch) {
			return &backends[i], nil
		}
	}
	return nil, fmt.Errorf("triple %q is not supported: it must start with x86_64, aarch64, nvptx64 or amdgcn", triple)
}

func hostBackend() (*backend, error) {
	for i := range backends {
		if backends[i].goarch == runtime.GOARCH {
			return &backends[i], nil
		}
	}
	return nil, fmt.Errorf("running code on %s is not supported", runtime.GOARCH)
}

func (l *Library) checkCPU(b *backend, cpu string) error {
	var known []string
	for version, list := range b.cpus {
		names := strings.Fields(list)
		if !slices.Contains(names, cpu) {
			known = append(known, names...)
			continue
		}
		if version > l.Version {
			return fmt.Errorf("CPU %q needs LLVM %d or later, and %s is LLVM %d", cpu, version, l.Path, l.Version)
		}
		return nil
	}
	return fmt.Errorf("unknown %s CPU %q%s", b.arches[0], cpu, suggest.Hint(cpu, known))
}
