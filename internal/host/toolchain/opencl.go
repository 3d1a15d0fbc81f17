package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/openclc"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// OpenCL C takes three steps. Clang makes LLVM IR. A producer turns that into
// SPIR-V, with the builtins hidden from it. Package openclc then fills them in,
// so that they mean the same whichever compilers are installed.

// The other files of the scratch folder.
const (
	headerDir   = "system" // so that it is not among the includes
	givenDir    = "given"  // has Source.Headers
	irName      = "out.ll"
	bitcodeName = "out.bc"
)

const spirvTarget = "--target=spirv64"

// OpenCL compiles OpenCL C. options follow the source's, and all are a program's build options; the language
// is OpenCL C 1.2 unless they have -cl-std.
func OpenCL(ctx context.Context, source Source, producer Producer, options []string) (Output, error) {
	options, err := CheckBuildOptions(slices.Concat(source.Options, options))
	if err != nil {
		return Output{}, err
	}
	options, err = Anchor(options, "")
	if err != nil {
		return Output{}, err
	}
	tools, err := FindTools(ctx, producer)
	if err != nil {
		return Output{}, err
	}
	clang, translator := tools[0], tools[1:]
	if source.Debug && len(translator) > 0 { // the back end would drop them
		options = append(options, "-gline-tables-only", "-fdebug-compilation-dir=.")
	}
	if source.NotesKernels {
		options = append(options, "-cl-kernel-arg-info")
	}
	return source.compile(ctx, ".cl", tools, options, func(dir, input, includeDir string) error {
		if err := os.CopyFS(filepath.Join(dir, headerDir), openclc.Headers); err != nil {
			return err
		}
		if err := writeHeaders(filepath.Join(dir, givenDir), source.Headers); err != nil {
			return err
		}
		args := slices.Concat(frontEndOptions, deviceOptions(languageVersion(options)), []string{"-I", givenDir}, options,
			[]string{"-I", includeDir, "-MMD", "-MF", depfileName, input, "-o", irName})
		frontEnd, producer := start(ctx, dir, nil, clang, args...), startProducer(ctx, dir, tools)
		defer producer.stop()
		log, err := frontEnd()
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, logName), []byte(log), 0o600); err != nil {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, irName))
		if err != nil {
			return err
		}
		var notes []openclc.Note
		if source.NotesKernels {
			notes = openclc.TakeNotes(string(text))
		}
		if err := producer.produce(ctx, prepareIR(text)); err != nil {
			return err
		}
		return rewriteFile(filepath.Join(dir, outputName), func(binary []byte) ([]byte, error) { return complete(binary, options, notes) })
	})
}

func writeHeaders(dir string, headers map[string]string) error {
	for name, text := range headers {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the name of the header %q leads out of its folder", name)
		}
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

var frontEndOptions = []string{
	"-x", "cl", "-cl-std=CL1.2", spirvTarget, "-S", "-emit-llvm", "-fno-crash-diagnostics",
	// At -O0 clang leaves out the body of a plain inline function. No pass runs all the same.
	"-O1", "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers", "-fno-strict-aliasing",
	"-fno-discard-value-names",              // so that arguments can be bound by name
	"-Wno-error=incompatible-pointer-types", // an error since clang 22, and only a warning to OpenCL drivers
	"-Wno-ignored-pragmas",                  // clang does not know all of our extensions
}

// deviceOptions tell clang what we implement. Left alone, it claims all that it knows of.
func deviceOptions(version int) []string {
	options := []string{
		"-U__SPIRV__", "-isystem", headerDir, "-include", openclc.Header,
		fmt.Sprintf("-D__OPENCL_VERSION__=%d", openclc.DeviceVersion),
	}
	for _, macro := range openclc.Macros(version) {
		options = append(options, "-D"+macro)
	}
	// OpenCL C 2.0 has no feature macros to ask by, but clang still wants the features.
	return append(options, "-Xclang", "-cl-ext=-all,+"+strings.Join(openclc.Macros(openclc.DeviceVersion), ",+"))
}

// complete gives a producer's module its builtins and its float mode.
func complete(binary []byte, options []string, notes []openclc.Note) ([]byte, error) {
	m, err := spirv.Decode(binary)
	if err != nil {
		return nil, err
	}
	m = openclc.Repair(m)
	if err := m.Check(); err != nil {
		return nil, err
	}
	m, err = openclc.Resolve(m)
	if err != nil {
		return nil, err
	}
	if slices.Contains(options, "-cl-denorms-are-zero") {
		m = openclc.FlushDenormals(m)
	}
	return openclc.AddNotes(m, notes).Encode(), nil
}

func rewriteFile(path string, rewrite func([]byte) ([]byte, error)) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	data, err = rewrite(data)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
