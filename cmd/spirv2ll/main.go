// Command spirv2ll translates SPIR-V to LLVM IR and runs compute kernels on the CPU.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/conform"
	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/internal/host/readlog"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
	"github.com/spirv2ll/spirv2ll/internal/host/thisbuild"
	"github.com/spirv2ll/spirv2ll/internal/runarg"
)

// The exit statuses.
const (
	statusFailed = 1
	statusUsage  = 2
)

// stderr takes messages. In a supervised child it leads to the parent.
var stderr io.Writer = os.Stderr

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400) // most of what we allocate lives until we exit
	}
	conform.Serve()
	if _, isChild := childTask(); isChild {
		stderr = supervise.Relay()
		os.Exit(childStatus(execute(func(error) { os.Exit(childInterrupted) })))
	}
	os.Exit(execute(func(cause error) {
		fmt.Fprintln(stderr, "spirv2ll:", cause)
		os.Exit(statusFailed)
	}))
}

// execute runs the command line. After a signal, interrupted ends the process instead.
func execute(interrupted func(cause error)) int {
	root := translateCommand()
	root.Use, root.Version = "spirv2ll INPUT... [-o FILE|DIR]", thisbuild.Version()
	root.Long = "spirv2ll translates SPIR-V to LLVM IR, and runs compute shaders and OpenCL kernels on the CPU.\n" +
		"Without a command it translates, and with -r it stands in for llvm-spirv: see spirv2ll -r --help.\n" + inputHelp
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetErr(stderr)
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(
		translateCommand(),
		runCommand(), renderCommand(), graphCommand(),
		conformCommand(),
		reflectCommand(), disCommand(), asCommand(), linkCommand(), bundleCommand(),
		execCommand(), doctorCommand(),
	)
	if wantsReverse(root, os.Args[1:]) {
		root = reverseCommand()
	}
	ctx := readlog.With(supervise.OnSignal(interrupted), ledger.noteInputs)
	command, err := root.ExecuteContextC(ctx)
	if ctx.Err() != nil {
		select {}
	}
	return report(command, err)
}

// report prints an error, and returns the exit status for it.
func report(command *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	if status, reported := errors.AsType[statusError](err); reported {
		return int(status)
	}
	fmt.Fprintln(stderr, "spirv2ll:", err)
	_, usage := errors.AsType[usageError](err)
	_, spelling := errors.AsType[runarg.SyntaxError](err)
	_, inGraph := errors.AsType[*graph.Error](err)
	if usage || spelling && !inGraph || errors.Is(err, spirv2ll.ErrOptions) {
		fmt.Fprintf(stderr, "See '%s --help'.\n", command.CommandPath())
		return statusUsage
	}
	return statusFailed
}

// usageError is a command line that has no meaning.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// statusError ends the program with a status. Its message is out already.
type statusError int

func (e statusError) Error() string { return fmt.Sprintf("exit status %d", int(e)) }
