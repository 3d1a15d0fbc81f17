package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/picture"
	"github.com/spirv2ll/spirv2ll/render"
)

// scene is what both we and the peer can draw.
type scene struct {
	name             string
	vertex, fragment []byte
	width, height    int
	attributes       [][]byte // of three floats each, by location
	indices, push    []byte
	isSolid          bool
	resources        []resource
}

// resource has a kind as the peer names it. A texture has a width and a height.
type resource struct {
	kind          string
	set, binding  uint32
	width, height int
	data          []byte
}

// drawn is a picture, with the milliseconds that each frame took.
type drawn struct {
	pixels []byte
	times  []float64
	// workingMiB is what drawing has added to the heap.
	workingMiB float64
}

func heapMiB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}

func now() time.Duration {
	var usage syscall.Rusage
	if *cpuTime && syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil {
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return time.Duration(time.Now().UnixNano())
}

// ours draws until it has so many frames and has taken so long.
func (s *scene) ours(ctx context.Context, frames int, least time.Duration, lanes int) (d drawn, err error) {
	state := render.State{Colours: []render.Colour{{Format: "R8G8B8A8_UNORM"}}}
	if s.isSolid {
		state.Cull, state.DepthFormat, state.Depth = render.CullBack, "D32_SFLOAT", render.Depth{Test: true, Write: true, Compare: compute.CompareLess}
	}
	p, err := render.NewPipeline(ctx, render.Shader{Module: s.vertex}, render.Shader{Module: s.fragment}, state, compute.Options{Lanes: lanes})
	if err != nil {
		return d, err
	}
	defer p.Close()
	call, err := p.Bind(s.bindings()...)
	if err != nil {
		return d, err
	}
	target, err := state.NewTarget(s.width, s.height)
	if err != nil {
		return d, err
	}
	draw := render.Draw{Vertices: s.attributes, Indices: s.indices, IndexBytes: 4, Count: uint32(max(len(s.indices)/4, 3)), Clear: &render.Clear{Depth: 1}}
	runtime.GC() // what an earlier scene left lasts two collections
	before := heapMiB()
	for first := time.Now(); err == nil && (len(d.times) < frames || time.Since(first) < least); {
		start := now()
		err = call.Draw(ctx, target, draw)
		d.times = append(d.times, (now()-start).Seconds()*1000)
	}
	d.workingMiB = heapMiB() - before
	d.pixels = target.Colours[0]
	runtime.KeepAlive(target)
	return d, err
}

func (s *scene) bindings() []compute.Binding {
	bindings := []compute.Binding{compute.Push(compute.Buffer(s.push))}
	for _, r := range s.resources {
		bound := compute.Buffer(bytes.Clone(r.data))
		if r.kind == "texture" {
			image := compute.Image{Format: "R8G8B8A8_UNORM", Width: uint32(r.width), Height: uint32(r.height), Texels: bound}
			bound = image.With(compute.Sampler{Mag: compute.Linear, Min: compute.Linear})
		}
		bindings = append(bindings, compute.At(r.set, r.binding, bound))
	}
	return bindings
}

// peer is the program in peer/, and a folder for its files.
type peer struct{ program, dir string }

func (p peer) draw(ctx context.Context, s *scene, frames int, environment ...string) (d drawn, err error) {
	count := 0
	file := func(data []byte) string {
		count++
		path := filepath.Join(p.dir, strconv.Itoa(count))
		if failure := os.WriteFile(path, data, 0o600); err == nil {
			err = failure
		}
		return path
	}
	output := file(nil)
	args := []string{file(s.vertex), file(s.fragment), strconv.Itoa(s.width), strconv.Itoa(s.height), strconv.Itoa(frames), output}
	for location, data := range s.attributes {
		args = append(args, fmt.Sprintf("attribute=%d,%s", location, file(data)))
	}
	for key, data := range map[string][]byte{"indices": s.indices, "push": s.push} {
		if data != nil {
			args = append(args, key+"="+file(data))
		}
	}
	if s.isSolid {
		args = append(args, "solid")
	}
	for _, r := range s.resources {
		size := ""
		if r.kind == "texture" {
			size = fmt.Sprintf("%d,%d,", r.width, r.height)
		}
		args = append(args, fmt.Sprintf("%s=%d,%d,%s%s", r.kind, r.set, r.binding, size, file(r.data)))
	}
	if err != nil {
		return d, err
	}
	command := exec.CommandContext(ctx, p.program, args...)
	command.Env = append(os.Environ(), environment...)
	if *cpuTime {
		command.Env = append(command.Env, "PEER_CPU_TIME=1")
	}
	printed, err := command.Output()
	if err != nil {
		return d, fmt.Errorf("the peer: %w", err)
	}
	for word := range strings.FieldsSeq(string(printed)) {
		took, _ := strconv.ParseFloat(word, 64)
		d.times = append(d.times, took)
	}
	d.pixels, err = os.ReadFile(output)
	return d, err
}

// Two pictures agree if at most a share of their pixels have a channel that is more than some steps apart.
const (
	toleranceSteps = 2
	toleranceShare = 0.005
)

func (s *scene) compare(ours, theirs drawn) (d *picture.Difference, agrees bool, err error) {
	array := func(pixels []byte) datafile.Array {
		return datafile.Array{Type: datafile.U8, Shape: []int{s.height, s.width, 4}, Data: pixels}
	}
	d, err = picture.Compare(array(ours.pixels), array(theirs.pixels), toleranceSteps/255.0)
	return d, err == nil && float64(d.Wrong) <= toleranceShare*float64(d.Pixels), err
}
