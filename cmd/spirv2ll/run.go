package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/runarg"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// runJob is one run command.
type runJob struct {
	opts                 spirv2ll.Options
	input                inputOptions
	launch               compute.Launch
	buffers, binds, args []string
	push                 string
	shared, repeat       int
	saves, prints        []string
	expect               expectations
	stats                string
	timeout              time.Duration
}

func runCommand() *cobra.Command {
	job := &runJob{opts: spirv2ll.Options{Target: spirv2ll.TargetCPU}}
	command := &cobra.Command{
		Use:   "run INPUT --groups X[,Y[,Z]]",
		Short: "Run a compute shader or an OpenCL kernel on this machine",
		Long: "Run a compute shader or an OpenCL kernel on this machine.\n" + inputHelp + `

PLACE is SET:BINDING, an argument's number or a name, with [N] for an element of a descriptor array.
SOURCE is one of these, or several joined by + and laid end to end:
  FILE                    raw little-endian bytes, a .npy array or a .png picture
  FILE.json, {...}, [...] values by the names of fields, as in a structured .npy array too
  TYPE:V1,V2,...          TYPE is i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 or f64
  NUMBER                  a kernel's argument, in the type that it declares
  zero:BYTES              or with a shape, as in zero:480x640x4:u8
  elements:N              zeros for N elements of the declared run-time array
  local:BYTES             workgroup memory for a kernel's argument
  address:PLACE           the 64-bit address of a buffer given earlier
  image:FORMAT,WxH        an image, as in image:rgba8,640x480; its texels may follow after a +
  sampler:WORD,...        nearest linear mip-linear edge repeat mirror border mirror-edge unnormalized
Typed values are converted to the declared type, or refused if that could change their meaning.
With raw: before it, a source's bits are passed as they are.`,
		Example: `  spirv2ll run scale.comp --groups 1 --bind 0:0=f32:1,2,3,4 --push f32:2.5 --print 0:0
  spirv2ll run saxpy.cl --groups 4096 --local 256 --arg x.npy --arg y.npy --arg 2 --save 1=out.npy
  spirv2ll run blur.spv --groups 40,30 --bind source=in.png --bind result=image:rgba8,640x480 --save result=out.png`,
		Args: operands(1, 1),
		RunE: func(command *cobra.Command, args []string) error { return job.start(command.Context(), args[0]) },
	}
	flags := command.Flags()
	optionflag.Size(command, "groups", 0, "the number of workgroups", func(size []uint32) { job.launch.Groups = size })
	optionflag.Size(command, "offset", 0, "add this to the global id", func(size []uint64) { copy(job.launch.Offset[:], size) })
	job.addResourceFlags(command)
	flags.StringArrayVar(&job.args, "arg", nil, "the `SOURCE` of a kernel's next argument; repeatable")
	flags.IntVar(&job.shared, "shared", 0, "the `BYTES` of HIP's extern __shared__ memory")
	job.addResultFlags(command)
	job.expect.add(command)
	flags.IntVar(&job.repeat, "repeat", 1, "dispatch `N` times, each from the same state; only the first prints")
	flags.StringVar(&job.stats, "stats", "", "write the times of compiling and of each dispatch to `FILE`, as JSON")
	runningFlags(command, &job.launch.Threads, &job.timeout)
	moduleFlags(command, &job.opts, &job.input)
	return command
}

// start checks the flags, and has a child do the work.
func (j *runJob) start(ctx context.Context, path string) error {
	switch {
	case j.launch.Groups == nil:
		return usagef("run needs --groups X[,Y[,Z]], the number of workgroups")
	case j.repeat < 1 || j.launch.Threads < 0 || j.timeout < 0 || j.shared < 0:
		return usagef("--repeat must be positive, and --threads, --shared and --timeout cannot be negative")
	}
	if err := cmp.Or(j.expect.check(), pipeline.Check(&j.opts)); err != nil {
		return err
	}
	if _, isChild := childTask(); isChild {
		defer supervise.During(supervise.Kernel)()
		return j.run(ctx, path)
	}
	outputs := []string{j.stats, j.expect.diff}
	for _, save := range j.saves {
		_, file, _ := strings.Cut(save, "=")
		outputs = append(outputs, file)
	}
	return superviseChild(ctx, path, j.timeout, outputs...)
}

func (j *runJob) run(ctx context.Context, path string) error {
	module, origins, err := j.read(ctx, path)
	if err != nil {
		return err
	}
	if _, err := llvm.Load(); err != nil { // now, to keep it out of the time of compiling
		return err
	}
	start := time.Now()
	addTime, showTimes := j.input.passes.timer()
	defer showTimes()
	j.opts.PassTimes = addTime
	program := j.program(module, origins)
	kernel, err := program.Compile(ctx, compute.Entry{
		Name: j.opts.Entry, Local: j.opts.Local, GlobalOffset: j.launch.Offset != [3]uint64{},
	})
	if _, found := errors.AsType[*compute.CheckError](err); found { // in an initializer
		return dispatchError(origins, err)
	}
	if err != nil {
		return origins.placeError(err)
	}
	stats := runStats{Version: statsVersion, CompileMS: milliseconds(start)}

	set := &runarg.Set{Params: kernel.Params(), ReadFile: readFile, Reflect: sync.OnceValue(func() *spirv.EntryPoint {
		return j.describe(module)
	})}
	bindings, err := j.bindings(set)
	if err != nil {
		return err
	}
	call, err := kernel.Bind(bindings...)
	if err != nil {
		return inFile(path, err)
	}
	checks, err := j.expect.load(set)
	if err != nil {
		return err
	}
	outputs, err := j.outputs(set, &stats)
	if err != nil {
		return err
	}
	if j.stats != "" {
		runtime.GC() // or a collection that reading the files began would take a core from the first dispatch
	}
	var findings error // the results are delivered all the same
	for i := range j.repeat {
		if i > 0 {
			set.Restore()
			program.Reset()
			j.launch.Quiet = true
		}
		start := time.Now()
		err := call.Dispatch(ctx, j.launch)
		if _, isFinding := errors.AsType[*compute.CheckError](err); err != nil && !isFinding {
			return inFile(path, err)
		}
		if err != nil && findings == nil {
			findings = dispatchError(origins, err)
		}
		stats.DispatchMS = append(stats.DispatchMS, milliseconds(start))
	}
	err = program.Close() // before the outputs, which a finalizer may write to
	runtime.KeepAlive(call)
	if err != nil {
		return dispatchError(origins, err)
	}
	files, err := filesOf(outputs)
	if err != nil {
		return err
	}
	return cmp.Or(writeFiles(files...), j.expect.verify(checks), findings)
}

// dispatchError prints findings a line each.
func dispatchError(o origins, err error) error {
	found, ok := errors.AsType[*compute.CheckError](err)
	if !ok {
		return inFile(o.input, err)
	}
	for _, finding := range found.Findings {
		o.printFinding(finding)
	}
	return statusError(statusFailed)
}

func (j *runJob) read(ctx context.Context, path string) ([]byte, origins, error) {
	if len(j.input.links) == 0 {
		out, err := j.input.readSPIRV(ctx, path)
		return out.SPIRV, originsOfBytes(path, out.SPIRV, nil), err
	}
	m, _, err := j.input.readModule(ctx, path)
	if err != nil {
		return nil, origins{}, err
	}
	data := m.Encode()
	return data, originsOfBytes(path, data, m), nil
}

func (j *runJob) program(module []byte, o origins) *compute.Program {
	opts := optionflag.ForRunning(&j.opts)
	opts.Output, opts.PassTimes = os.Stdout, j.opts.PassTimes
	if j.input.remarks {
		opts.Remarks = o.printRemark
	}
	if j.input.passes.wantsRemarks {
		opts.PassRemarks = o.printPassRemark
	}
	return compute.NewProgram(module, opts)
}

// describe returns the entry point of a module that has compiled, or nil if it
// is too large to describe. Typed sources are then refused, and outputs do without its types.
func (j *runJob) describe(module []byte) *spirv.EntryPoint {
	m, err := spirv.Parse(module)
	if err != nil {
		return nil
	}
	properties, err := m.Reflect(spirv.ReflectOptions{Entry: j.opts.Entry, Specs: j.opts.Specs, InferPointees: true})
	if err != nil {
		return nil
	}
	for i, entry := range properties.EntryPoints {
		if entry.IsDispatchable() {
			return &properties.EntryPoints[i]
		}
	}
	return nil
}
