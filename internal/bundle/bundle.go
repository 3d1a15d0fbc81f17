// Package bundle is the file that holds a module's kernels, compiled for several processors, for a Go program to embed.
// It is a zip archive of a manifest and a shared library for each processor. The code has the C ABI, which every release can launch.
package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/spirv2ll/spirv2ll/internal/abi"
)

// The limits on what is unpacked.
const (
	MaxManifestBytes = 16 << 20
	MaxLibraryBytes  = 256 << 20
)

const (
	version      = 1
	manifestName = "manifest.json"
)

// Processor is a level of an architecture that a program can tell it is running on.
type Processor struct {
	Name, Arch string // Arch is as GOARCH
	// CPU and Triple are LLVM's.
	CPU, Triple string
	isPresent   func() bool
}

const x86Triple = "x86_64-linux-gnu"

// Processors has the best of each architecture first.
var Processors = []Processor{
	{"x86-64-v4", "amd64", "x86-64-v4", x86Triple, func() bool {
		return hasV3() && cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512CD && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL
	}},
	{"x86-64-v3", "amd64", "x86-64-v3", x86Triple, hasV3},
	{"x86-64", "amd64", "x86-64", x86Triple, func() bool { return true }},
	{"aarch64", "arm64", "generic", "aarch64-linux-gnu", func() bool { return true }},
}

// Present returns those that this machine runs, the best first.
func Present() []Processor {
	return slices.DeleteFunc(slices.Clone(Processors), func(p Processor) bool { return p.Arch != runtime.GOARCH || !p.isPresent() })
}

// hasV3 leaves out F16C, LZCNT and MOVBE, which no processor with the rest lacks.
func hasV3() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 }

// Build is the kernels for one processor.
type Build struct {
	Processor string       `json:"processor"`
	Kernels   []abi.Kernel `json:"kernels"`
	Library   []byte       `json:"-"`
}

type manifest struct {
	Version int     `json:"version"`
	Builds  []Build `json:"builds"`
}

// Encode gives the same bytes for the same builds.
func Encode(builds []Build) ([]byte, error) {
	text, err := json.Marshal(manifest{version, builds})
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	add := func(name string, data []byte) error {
		w, err := archive.Create(name)
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	}
	err = cmp.Or(err, add(manifestName, text))
	for _, b := range builds {
		err = cmp.Or(err, add(b.Processor+".so", b.Library))
	}
	err = cmp.Or(err, archive.Close())
	return file.Bytes(), err
}

// Decode returns the best build that this machine can run.
func Decode(file []byte) (*Build, error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, fmt.Errorf("not a bundle of kernels: %w", err)
	}
	var m manifest
	text, err := unpack(archive, manifestName, MaxManifestBytes)
	if err := cmp.Or(err, json.Unmarshal(text, &m)); err != nil {
		return nil, fmt.Errorf("not a bundle of kernels: %w", err)
	}
	if m.Version != version {
		return nil, fmt.Errorf("the bundle has version %d, and this spirv2ll reads %d", m.Version, version)
	}
	for _, p := range Present() {
		i := slices.IndexFunc(m.Builds, func(b Build) bool { return b.Processor == p.Name })
		if i >= 0 && runtime.GOOS == "linux" {
			m.Builds[i].Library, err = unpack(archive, p.Name+".so", MaxLibraryBytes)
			return &m.Builds[i], err
		}
	}
	var names []string
	for _, b := range m.Builds {
		names = append(names, b.Processor)
	}
	return nil, fmt.Errorf("the bundle is for Linux on %q, and this %s/%s machine is none of those", names, runtime.GOOS, runtime.GOARCH)
}

func unpack(archive *zip.Reader, name string, limit int64) ([]byte, error) {
	file, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		err = errors.Join(err, fmt.Errorf("%s has more than %d bytes", name, limit))
	}
	return data, err
}
