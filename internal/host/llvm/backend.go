package llvm

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/llvm/processor"
)

// backend describes one of LLVM's code generators.
type backend struct {
	name     string   // as in LLVMInitializeX86Target
	arches   []string // the first part of a triple
	goarch   string
	features string // always added
	cpus     *processor.Family
}

var backends = [...]backend{
	{
		name: "X86", arches: []string{"x86_64", "amd64"}, goarch: "amd64", cpus: &processor.X86,
		// Intel's tunings would keep LLVM's own vectors to half a register.
		// LLVM takes a gather apart for many processors that have one. Its expansion is
		// slower than any of theirs, and ten times the code.
		features: "-prefer-256-bit +fast-gather",
	},
	{
		name: "AArch64", arches: []string{"aarch64", "arm64"}, goarch: "arm64", cpus: &processor.AArch64,
	},
	{
		name: "NVPTX", arches: []string{"nvptx64"}, cpus: &processor.NVPTX,
	},
	{
		name: "AMDGPU", arches: []string{"amdgcn"}, cpus: &processor.AMDGPU,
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
	version, err := b.cpus.Since(cpu)
	if version > l.Version {
		return fmt.Errorf("CPU %q needs LLVM %d or later, and %s is LLVM %d", cpu, version, l.Path, l.Version)
	}
	return err
}
