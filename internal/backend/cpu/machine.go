package cpu

import (
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"
)

// Machine is what code generation needs to know of a processor.
type Machine struct {
	Triple     string
	VectorBits int
	IsX86      bool
}

// wideCPUs and middleCPUs are LLVM's names for x86 processors with AVX-512, and
// for those with AVX2 only. A wrong guess costs speed only.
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

// Describe returns the Machine for a CPU name and a triple. Empty ones mean
// this machine's, and a vectorBits of zero goes by the name.
func Describe(name, triple string, vectorBits int) Machine {
	m := Machine{Triple: triple, VectorBits: vectorBits, IsX86: strings.HasPrefix(triple, "x86_64")}
	if triple == "" {
		m.Triple, m.IsX86 = hostTriple(), runtime.GOARCH == "amd64"
	}
	isHost := (name == "" || name == "native") && m.IsX86 == (runtime.GOARCH == "amd64")
	switch {
	case vectorBits != 0:
	case !m.IsX86:
		m.VectorBits = 128
	case slices.Contains(wideCPUs, name), isHost && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512BW:
		m.VectorBits = 512
	case slices.Contains(middleCPUs, name), isHost && cpu.X86.HasAVX2:
		m.VectorBits = 256
	default:
		m.VectorBits = 128
	}
	return m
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

// IsAArch64 goes by either spelling of the triple.
func (m Machine) IsAArch64() bool {
	return strings.HasPrefix(m.Triple, "aarch64") || strings.HasPrefix(m.Triple, "arm64")
}

// lanes returns how many 32-bit values a register holds.
func (m Machine) lanes() int { return m.VectorBits / 32 }

func (m Machine) registers() int {
	if m.IsX86 && m.VectorBits < 512 {
		return 16
	}
	return 32
}

// hasMasks reports whether a masked access costs no more than a plain one.
func (m Machine) hasMasks() bool { return m.IsX86 && m.VectorBits >= 512 }

func (m Machine) hasGathers() bool { return m.IsX86 && m.VectorBits >= 256 }

// gathersSlowly reports whether a load for each lane beats the machine's gather, if it has one.
func (m Machine) gathersSlowly() bool { return !m.hasMasks() }

// hasMaskedAccess reports whether an instruction loads or stores elements of a size under a mask.
func (m Machine) hasMaskedAccess(bytes int64) bool {
	return m.hasMasks() || m.hasGathers() && bytes >= 4
}

// convertsHalves reports whether instructions convert between half and float.
func (m Machine) convertsHalves() bool {
	return m.IsX86 && m.VectorBits >= 256 || m.IsAArch64()
}
