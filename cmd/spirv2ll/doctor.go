package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/internal/host/cache"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/host/thisbuild"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say which LLVM, CPU features and tools were found, and how to get the rest",
		Long: `Say which LLVM, CPU features and tools were found, and how to get the rest.
Translating SPIR-V to text needs none of them. The status is 1 if there is no libLLVM to run kernels with.`,
		Args: operands(0, 0),
		RunE: func(command *cobra.Command, _ []string) error { return doctor(command.Context()) },
	}
}

func doctor(ctx context.Context) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	row := func(name, found string, err error) {
		if err != nil {
			found = err.Error()
		}
		fmt.Fprintf(table, "%s\t%s\n", name, found)
	}
	row("spirv2ll", fmt.Sprintf("%s, %s/%s, %s", thisbuild.Version(), runtime.GOOS, runtime.GOARCH, runtime.Version()), nil)
	library, noLLVM := llvm.Load()
	if noLLVM != nil {
		row("LLVM", "", noLLVM)
	} else {
		row("LLVM", fmt.Sprintf("%d, %s", library.Version, library.Path), nil)
		cpu, features := library.HostCPU()
		row("CPU", fmt.Sprintf("%s, %d threads: %s", cpu, runtime.GOMAXPROCS(0), vectorFeatures(features)), nil)
	}
	if store := cache.Default(); store != nil {
		row("cache", store.Dir(), nil)
	} else {
		row("cache", "off", nil)
	}
	path, err := findLibrary()
	row("C library", path, err)
	if err == nil {
		row("OpenCL driver", describeDriver("libOpenCL.so.1", "ocl-icd-libopencl1", openCLVariables(path)[0]), nil)
		_, err = os.Stat(vulkanManifest(path))
		row("Vulkan driver", describeDriver("libvulkan.so.1", "libvulkan1", "VK_DRIVER_FILES="+vulkanManifest(path)), err)
	}
	path, err = toolchain.Glslang.Find()
	row("GLSL, simple HLSL", path, err)
	path, err = toolchain.DXC.Find()
	row("HLSL", path, err)
	path, err = toolchain.Slangc.Find()
	row("Slang", path, err)
	_, path, err = toolchain.FindWGSL()
	row("WGSL", path, err)
	paths, err := toolchain.FindTools(ctx, toolchain.ViaBackend)
	row("OpenCL C, backend", strings.Join(paths, ", "), err)
	paths, err = toolchain.FindTools(ctx, toolchain.ViaTranslator)
	row("OpenCL C, translator", strings.Join(paths, ", "), err)
	path, err = toolchain.MLIRTranslate.Find()
	row("MLIR", path, err)
	path, err = toolchain.Optimizer.Find()
	row("SPIR-V optimiser", path, err)
	path, err = toolchain.Linker.Find()
	row("linker", path, err)
	path, err = toolchain.LLD.Find()
	row("cross linker", path, err)
	path, err = toolchain.Ptxas.Find()
	row("PTX assembler", path, err)
	if err := table.Flush(); err != nil || noLLVM == nil {
		return err
	}
	return statusError(statusFailed)
}

// vectorFeatures picks from LLVM's list the features that matter most to kernels.
func vectorFeatures(features string) string {
	present := strings.Split(features, ",")
	notable := strings.Fields("sse4.2 avx avx2 fma f16c avx512f avx512bw avx512vl avx512vnni avx512bf16 avx512fp16 neon sve sve2")
	return strings.Join(slices.DeleteFunc(notable, func(name string) bool { return !slices.Contains(present, "+"+name) }), " ")
}

// describeDriver says how to choose a driver, and whether a loader is there to do it.
func describeDriver(loader, debianPackage, variable string) string {
	if _, err := cfunc.Open(loader); err != nil {
		return fmt.Sprintf("programs need the loader, %s (apt install %s)", loader, debianPackage)
	}
	return "spirv2ll exec -- PROGRAM, or " + variable
}
