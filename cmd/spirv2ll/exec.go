package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// The statuses of a command that cannot be started, as a shell has them.
const (
	statusCannotRun = 126
	statusNotFound  = 127
)

func execCommand() *cobra.Command {
	job := new(execJob)
	command := &cobra.Command{
		Use:   "exec [FLAGS] -- COMMAND...",
		Short: "Run a program with spirv2ll as its only Vulkan and OpenCL driver",
		Long: `Run a program, unchanged, with spirv2ll as its only Vulkan and OpenCL driver, and exit with its status.
The drivers are in the library that tools/install or a release's archive puts beside this command.`,
		Example: "  spirv2ll exec -- clinfo\n  spirv2ll exec --check -- ctest\n  spirv2ll exec --profile trace.json -- ./infer model.gguf",
		Args:    operands(1, -1),
		RunE:    func(command *cobra.Command, args []string) error { return job.run(command.Context(), args) },
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.BoolVar(&job.check, "check", false, "report races, divergent and missing barriers, unwritten reads and accesses out of range, with status 1")
	flags.StringVar(&job.suppress, "suppress", "", "hide the findings that `FILE` lists, a line each, as KIND KERNEL [LINE]")
	flags.StringVar(&job.profile, "profile", "", "write a trace for Perfetto to `FILE`, and list the kernels by time")
	flags.StringVar(&job.dump, "dump", "", "save each kernel's first dispatch in the folder `DIR`, with a script that repeats it")
	flags.StringVar(&job.cpu, "cpu", "", "compile for the processor `NAME`, such as x86-64-v3, and leave out what else this machine has")
	return command
}

// execJob is one exec command.
type execJob struct {
	check                        bool
	suppress, profile, dump, cpu string
}

// run replaces this process, so that the program has its signals and its status to itself, unless there is work for afterwards.
func (j *execJob) run(ctx context.Context, args []string) error {
	if j.suppress != "" && !j.check {
		return usagef("--suppress needs --check")
	}
	library, err := findLibrary()
	if err != nil {
		return err
	}
	for _, variable := range driverVariables(library) {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	path, err := exec.LookPath(args[0])
	if err == nil && *j != (execJob{}) {
		return j.observe(ctx, path, args)
	}
	if err == nil {
		err = fmt.Errorf("%s: %w", path, syscall.Exec(path, args, os.Environ()))
	}
	fmt.Fprintln(stderr, "spirv2ll:", err)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return statusError(statusNotFound)
	}
	return statusError(statusCannotRun)
}

func driverVariables(library string) []string {
	return slices.Concat(openCLVariables(library), []string{"VK_DRIVER_FILES=" + vulkanManifest(library), "VK_ICD_FILENAMES=" + vulkanManifest(library)})
}

// openCLVariables suit both loaders. To ocl-icd the first names the only driver. To
// Khronos's it is a folder with no manifests, and the second adds ours.
func openCLVariables(library string) []string {
	return []string{"OCL_ICD_VENDORS=" + library, "OCL_ICD_FILENAMES=" + library}
}

func vulkanManifest(library string) string {
	return filepath.Join(library, "../../share/spirv2ll/vulkan/spirv2ll_icd.json")
}

// findLibrary looks where tools/install puts it, and where an archive has it.
func findLibrary() (string, error) {
	const name = "libspirv2ll.so"
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	installed := filepath.Join(self, "../../lib", name)
	for _, path := range []string{filepath.Join(self, "../lib", name), installed} {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("there is no %s; on Linux, tools/install builds it and installs it with this command", installed)
}
