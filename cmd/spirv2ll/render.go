package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/raster"
	"github.com/spirv2ll/spirv2ll/internal/renderflag"
	"github.com/spirv2ll/spirv2ll/internal/runarg"
	"github.com/spirv2ll/spirv2ll/render"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// renderJob is one render command. It has of a run the resources, and what becomes of them.
type renderJob struct {
	runJob
	flags         renderflag.Flags
	geometry      geometryFlags
	width, height int
	pictures      []string
	clear         render.Clear
	viewport      render.Viewport
	// frames has the first and the last.
	frames         [2]int
	startTime, fps float64

	shaders [2]renderShader // vertex and fragment
}

// renderShader is a module that has been read. One that was not given has no Module.
type renderShader struct {
	render.Shader
	origins
}

func renderCommand() *cobra.Command {
	job := &renderJob{clear: render.Clear{Colours: [][4]float64{{3: 1}}}}
	job.opts.Target = spirv2ll.TargetCPU
	command := &cobra.Command{
		Use:   "render [VERTEX] FRAGMENT --size WxH -o FILE.png",
		Short: "Draw with a fragment shader, and perhaps a vertex shader, on this machine",
		Long: `Draw with a fragment shader, and perhaps a vertex shader, on this machine.
Each is a source or SPIR-V, as for run. Without a vertex shader the whole picture is drawn, and the
fragment shader may read its place there, from 0 to 1, at location 0.

PLACE and SOURCE are as for run. In a SOURCE, {time}, {frame}, {width} and {height} stand for
those numbers, and in the name of a picture, {frame} does.`,
		Example: `  spirv2ll render sky.frag --size 1920x1080 -o sky.png
  spirv2ll render sea.frag --size 640x360 --frames 0..59 --push f32:{width},{height},{time} -o sea{frame}.png
  spirv2ll render mesh.vert mesh.frag --size 800x600 --vertices 0=points.npy --indices faces.npy --depth less --expect mesh.png`,
		Args: operands(1, 2),
		RunE: func(command *cobra.Command, args []string) error { return job.start(command.Context(), args) },
	}
	job.addFlags(command)
	return command
}

func (j *renderJob) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	add := func(name, placeholder, usage string, parse func(text string) error) {
		flags.Var(optionflag.Func{Placeholder: placeholder, Parse: parse}, name, usage)
	}
	add("size", "WxH", "the picture's size in pixels", func(text string) error { return parsePair(text, "x", 1, &j.width, &j.height) })
	flags.StringArrayVarP(&j.pictures, "output", "o", nil, "write the next colour attachment to `FILE`: .png, .npy or raw; repeatable")
	j.addResourceFlags(command)
	j.geometry.add(command)
	add("frames", "FIRST..LAST", "draw each of these frames", func(text string) error { return parsePair(text, "..", 0, &j.frames[0], &j.frames[1]) })
	flags.Float64Var(&j.startTime, "time", 0, "the `SECONDS` that {time} is in frame 0")
	flags.Float64Var(&j.fps, "fps", 60, "`N` frames make a second")
	add("clear", "R,G,B,A", "start the colours from this (default 0,0,0,1)", func(text string) error {
		c := &j.clear.Colours[0]
		return renderflag.Floats(text, &c[0], &c[1], &c[2], &c[3])
	})
	flags.Float32Var(&j.clear.Depth, "clear-depth", 1, "start the depths from `Z`")
	add("viewport", "X,Y,W,H", "draw into this rectangle; a negative height turns it over", func(text string) error {
		v := &j.viewport
		v.MaxDepth = 1
		return renderflag.Floats(text, &v.X, &v.Y, &v.Width, &v.Height)
	})
	j.flags.Add(command)
	j.expect.add(command)
	flags.Lookup("expect").Usage = "fail unless the first colour is the picture in `FILE`, or PLACE=SOURCE holds; repeatable"
	j.addResultFlags(command)
	flags.StringVar(&j.stats, "stats", "", "write the time of each frame to `FILE`, as JSON; the first includes generating code")
	runningFlags(command, &j.launch.Threads, &j.timeout)
	settle := optionflag.Kernel(command, &j.opts)
	flags.Lookup("check").Usage = "report accesses out of range, with their vertex or pixel"
	command.PreRunE = func(*cobra.Command, []string) error { return settle() }
	flags.BoolVar(&j.input.remarks, "remarks", false, "say where the code needs a gather, a call for each lane or scalar code")
	timeFlag(command, &j.input.passes)
	j.input.Add(command)
}

func parsePair(text, separator string, least int, first, second *int) error {
	before, after, _ := strings.Cut(text, separator)
	x, firstErr := strconv.ParseInt(before, 10, 32)
	y, secondErr := strconv.ParseInt(after, 10, 32)
	if firstErr != nil || secondErr != nil || int(min(x, y)) < least {
		return fmt.Errorf("it is two whole numbers from %d, with %s between", least, separator)
	}
	*first, *second = int(x), int(y)
	return nil
}

// start checks the flags, and has a child do the work.
func (j *renderJob) start(ctx context.Context, paths []string) error {
	isFrameless := func(path string) bool { return !strings.Contains(path, "{frame}") && !isStream(path) }
	switch {
	case j.width == 0:
		return usagef("render needs --size WxH")
	case len(j.pictures)+len(j.expect.texts)+len(j.saves)+len(j.prints) == 0 && j.stats == "" && !options.Reports(j.opts.Bounds):
		return usagef("render needs -o FILE, --expect FILE or something else to show")
	case j.frames[1] < j.frames[0] || !(j.fps > 0) || j.timeout < 0:
		return usagef("--frames cannot go backwards, --fps must be positive, and --timeout cannot be negative")
	case j.frames[1] > j.frames[0] && slices.ContainsFunc(j.pictures, isFrameless):
		return usagef("with several frames, a picture's name needs {frame}")
	case len(paths) == 1 && j.geometry.isGiven():
		return usagef("--vertices, --indices and --count need a vertex shader")
	}
	if err := cmp.Or(j.expect.check(), pipeline.Check(&j.opts)); err != nil {
		return err
	}
	if _, isChild := childTask(); isChild {
		defer supervise.During(supervise.Kernel)()
		return j.run(ctx, paths)
	}
	return superviseChild(ctx, paths[len(paths)-1], j.timeout, append([]string{j.stats, j.expect.diff}, j.pictures...)...)
}

func (j *renderJob) readShaders(ctx context.Context, paths []string) error {
	j.input.lines = options.Reports(j.opts.Bounds)
	for i, path := range paths {
		stage := len(j.shaders) - len(paths) + i
		entry := [...]string{j.flags.VertexEntry, j.flags.FragmentEntry}[stage]
		j.input.Entry = entry + ":" + shaderModels[stage].String()
		module, origins, err := j.read(ctx, path)
		if err != nil {
			return err
		}
		j.shaders[stage] = renderShader{render.Shader{Module: module, Entry: entry}, origins}
	}
	return nil
}

var shaderModels = [...]spirv.ExecutionModel{spirv.ExecutionModelVertex, spirv.ExecutionModelFragment}

// originsOfStage takes "vertex" or "fragment".
func (j *renderJob) originsOfStage(stage string) origins {
	if stage == "vertex" && j.shaders[0].Module != nil {
		return j.shaders[0].origins
	}
	return j.shaders[1].origins
}

// explain names the file that an error is about, and prints findings a line each.
func (j *renderJob) explain(err error) error {
	if fault, ok := errors.AsType[*render.ShaderError](err); ok {
		return j.originsOfStage(fault.Stage).placeError(fault.Err)
	}
	found, ok := errors.AsType[*compute.CheckError](err)
	if !ok {
		return err
	}
	for _, finding := range found.Findings {
		j.originsOfStage(finding.Stage).printFinding(finding)
	}
	return statusError(statusFailed)
}

// describeBoth returns the resources of both shaders as those of one entry point, or nil.
func (j *renderJob) describeBoth() *spirv.EntryPoint {
	both := new(spirv.EntryPoint)
	for stage, shader := range j.shaders {
		if shader.Module == nil {
			continue
		}
		m, err := spirv.Parse(shader.Module)
		if err != nil {
			return nil
		}
		properties, err := m.Reflect(spirv.ReflectOptions{Specs: raster.SpecsFor(shader.Module, j.opts.Specs)})
		if err != nil {
			return nil
		}
		for _, e := range properties.EntryPoints {
			if e.Model == shaderModels[stage].String() && cmp.Or(shader.Entry, e.Name) == e.Name {
				both.Bindings, both.PushConstants = appendNew(both.Bindings, e.Bindings), appendNew(both.PushConstants, e.PushConstants)
			}
		}
	}
	return both
}

func appendNew[T any](list, more []T) []T {
	for _, x := range more {
		if !slices.ContainsFunc(list, func(old T) bool { return reflect.DeepEqual(old, x) }) {
			list = append(list, x)
		}
	}
	return list
}

func (j *renderJob) run(ctx context.Context, paths []string) error {
	if err := j.readShaders(ctx, paths); err != nil {
		return err
	}
	start := time.Now()
	addTime, showTimes := j.input.passes.timer()
	defer showTimes()
	opts := optionflag.ForRunning(&j.opts)
	opts.Output, opts.PassTimes = os.Stdout, addTime
	if j.input.remarks {
		opts.Remarks = j.shaders[1].printRemark
	}
	f := &film{renderJob: j, state: j.flags.State(max(len(j.pictures), 1)), set: &runarg.Set{ReadFile: readFile, Reflect: sync.OnceValue(j.describeBoth)}}
	err := j.geometry.load(f.set, &f.state, &f.draw, func(state render.State) (_ *render.Pipeline, err error) {
		f.pipeline, err = render.NewPipeline(ctx, j.shaders[0].Shader, j.shaders[1].Shader, state, opts)
		return f.pipeline, j.explain(err)
	}, len(paths) == 2)
	if err != nil {
		return err
	}
	f.times = runStats{Version: statsVersion, CompileMS: milliseconds(start)}
	return f.shoot(ctx)
}
