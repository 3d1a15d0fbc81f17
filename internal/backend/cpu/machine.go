package cpu

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/spirv2ll/spirv2ll/internal/host/llvm/processor"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/simd"
)

// machine is what code generation needs to know of a processor.
type machine struct {
	triple           string
	isX86, isAArch64 bool
	// convertsHalves says that instructions convert between half and float.
	convertsHalves bool
	// permuteBits is 256 or 512 if x86's instructions permute a vector of so many by the word.
	permuteBits int
	costs       *simd.Machine
}

// wideCPUs and middleCPUs are LLVM's names for x86 processors with AVX-512, and
// for those with AVX2 only. One that is missing costs speed only.
var (
	wideCPUs = []string{
		"x86-64-v4", "skylake-avx512", "skx", "cascadelake", "cooperlake", "cannonlake", "icelake-client", "icelake-server",
		"tigerlake", "rocketlake", "sapphirerapids", "emeraldrapids", "graniterapids", "graniterapids-d", "diamondrapids",
		"znver4", "znver5", "znver6",
	}
	middleCPUs = []string{
		"x86-64-v3", "haswell", "core-avx2", "broadwell", "skylake", "alderlake", "raptorlake", "meteorlake", "arrowlake",
		"arrowlake-s", "lunarlake", "pantherlake", "sierraforest", "grandridge", "clearwaterforest", "gracemont",
		"bdver4", "znver1", "znver2", "znver3",
	}
)

// describeMachine goes by this machine where the options name none. It catches a mistyped name even where LLVM will not see it.
func describeMachine(o *options.Options) (m machine, err error) {
	m.triple = cmp.Or(o.Triple, hostTriple())
	m.isX86, m.isAArch64 = strings.HasPrefix(m.triple, "x86_64"), strings.HasPrefix(m.triple, "aarch64") || strings.HasPrefix(m.triple, "arm64")
	isNamed := o.CPU != "" && o.CPU != "native"
	switch {
	case isNamed && m.isX86:
		_, err = processor.X86.Since(o.CPU)
	case isNamed && m.isAArch64:
		_, err = processor.AArch64.Since(o.CPU)
	}
	switch {
	case !m.isX86:
		m.costs = &simd.NEON
	case slices.Contains(wideCPUs, o.CPU), !isNamed && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512BW:
		m.costs = &simd.AVX512
	case slices.Contains(middleCPUs, o.CPU), !isNamed && cpu.X86.HasAVX2:
		m.costs = &simd.AVX2
	default:
		m.costs = &simd.SSE
	}
	m.convertsHalves = m.isAArch64 || m.costs.Bits >= 256
	realBits := m.costs.Bits
	if i := slices.IndexFunc(simd.Machines, func(costs *simd.Machine) bool { return costs.Name == o.Tune }); i >= 0 {
		m.costs = simd.Machines[i]
	}
	m.permuteBits = min(realBits, m.costs.Bits) // LLVM is held to the tuning's registers
	return m, err
}

func hostTriple() string {
	arch := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	if arch == "" {
		arch = runtime.GOARCH
	}
	switch runtime.GOOS {
	case "darwin":
		return arch + "-apple-darwin"
	case "windows":
		return arch + "-pc-windows-msvc"
	}
	return arch + "-unknown-" + runtime.GOOS + "-gnu"
}
