package toolchain

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
)

// Starting a compiler takes longer than compiling most kernels. So a producer's programs start beside the front end, and wait for their input.

// production turns LLVM IR into SPIR-V.
type production struct {
	dir       string
	steps     []waitingStep
	assembler *llvm.Library
	cancel    context.CancelFunc
}

// waitingStep gives a program that has been started its input, and waits for it to end.
type waitingStep func(input []byte) error

func startWaiting(ctx context.Context, dir, path string, args ...string) waitingStep {
	theirs, ours, end, err := newInput()
	if err != nil {
		return func([]byte) error { return err }
	}
	defer theirs.Close()
	wait := start(ctx, dir, theirs, path, args...)
	return func(input []byte) error {
		defer ours.Close()
		_, _ = ours.Write(input) // a program that does not take it all says why
		end()
		_, err := wait()
		return err
	}
}

func startProducer(ctx context.Context, dir string, tools []string) *production {
	p := &production{dir: dir}
	ctx, p.cancel = context.WithCancel(ctx)
	add := func(path string, args ...string) { p.steps = append(p.steps, startWaiting(ctx, dir, path, args...)) }
	// Even inlining must not run: it drops the addressing by which the back end knows an array of events.
	args := []string{spirvTarget, "-O0", "-Xclang", "-disable-llvm-passes", "-c", "-fno-crash-diagnostics", "-fno-discard-value-names", "-x", "ir", "-"}
	if len(tools) == 1 {
		// Clang 22 stops at a printf without the extension, though the format is constant.
		add(tools[0], append(args, "-o", outputName, "-mllvm", "--spirv-ext=+SPV_EXT_relaxed_printf_string_address_space")...)
		return p
	}
	add(tools[1], "-", "-o", outputName)
	// The translator reads only bitcode, of its own version of LLVM at most.
	p.assembler, _ = assemblerFor(tools[1])
	if p.assembler == nil {
		add(tools[0], append(args, "-emit-llvm", "-o", bitcodeName)...)
		slices.Reverse(p.steps)
	}
	return p
}

// assemblerFor returns the libLLVM of a translator whose name has a version. It saves starting another clang.
func assemblerFor(translator string) (*llvm.Library, error) {
	named, _ := versionInName(translator)
	version, err := strconv.Atoi(named)
	if err != nil {
		return nil, err
	}
	return llvm.LoadExactly(version)
}

// WarmUp does ahead of time what compiling OpenCL C can.
func WarmUp() {
	if translator, err := Translator.Find(); err == nil {
		_, _ = assemblerFor(translator)
	}
}

func (p *production) produce(ctx context.Context, ir []byte) error {
	if p.assembler != nil {
		bitcode, err := p.assembler.Compile(ctx, llvm.Job{IR: ir, Output: llvm.Bitcode})
		if err != nil {
			return err
		}
		return p.next(bitcode)
	}
	if err := p.next(ir); err != nil || len(p.steps) == 0 {
		return err
	}
	bitcode, err := os.ReadFile(filepath.Join(p.dir, bitcodeName))
	if err != nil {
		return err
	}
	return p.next(bitcode)
}

func (p *production) next(input []byte) error {
	step := p.steps[0]
	p.steps = p.steps[1:]
	return step(input)
}

// stop ends the programs that have had no input.
func (p *production) stop() {
	p.cancel()
	for len(p.steps) > 0 {
		_ = p.next(nil)
	}
}
