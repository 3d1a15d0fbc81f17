package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/runarg"
	"github.com/spirv2ll/spirv2ll/render"
)

// film is a render command as it draws its frames.
type film struct {
	*renderJob
	state    render.State
	pipeline *render.Pipeline
	draw     render.Draw
	set      *runarg.Set
	target   *render.Target
	// colours are the attachments as they are shown: resolved, if they have several samples.
	colours []runarg.Memory
	times   runStats
}

func (f *film) inSource(text string, frame int) string {
	return strings.NewReplacer("{time}", strconv.FormatFloat(f.startTime+float64(frame)/f.fps, 'g', -1, 32), "{frame}", strconv.Itoa(frame),
		"{width}", strconv.Itoa(f.width), "{height}", strconv.Itoa(f.height)).Replace(text)
}

func inFileName(path string, frame int) string {
	return strings.ReplaceAll(path, "{frame}", fmt.Sprintf("%04d", frame))
}

// bind loads again only the sources that differ from frame to frame, so that the others keep what shaders write.
func (f *film) bind(frame int) (*render.Call, error) {
	if frame == f.frames[0] {
		first := f.runJob
		first.push, first.binds = f.inSource(f.push, frame), nil
		for _, text := range f.binds {
			first.binds = append(first.binds, f.inSource(text, frame))
		}
		if _, err := first.bindings(f.set); err != nil {
			return nil, err
		}
	}
	for _, text := range append([]string{"=" + f.push}, f.binds...) {
		key, source, _ := strings.Cut(f.inSource(text, frame), "=")
		if frame == f.frames[0] || f.inSource(text, frame) == f.inSource(text, frame-1) {
			continue
		}
		if err := f.set.Rebind(key, source); err != nil {
			return nil, fmt.Errorf("frame %d: %w", frame, err)
		}
	}
	bindings, err := f.set.Bindings()
	if err != nil {
		return nil, err
	}
	return f.pipeline.Bind(bindings...)
}

func (f *film) allocate() (err error) {
	single := render.State{Colours: f.state.Colours}
	f.target, err = f.state.NewTarget(f.width, f.height)
	shown := f.target
	if err == nil && f.state.Samples > 1 {
		shown, err = single.NewTarget(f.width, f.height)
	}
	for i := 0; err == nil && i < len(f.state.Colours); i++ {
		f.clear.Colours = append(f.clear.Colours, f.clear.Colours[0])
		f.colours = append(f.colours, runarg.Attachment(f.state.Colours[i].Format, f.width, f.height, shown.Colours[i]))
	}
	f.draw.Clear, f.draw.Viewport, f.draw.Threads = &f.clear, f.viewport, f.launch.Threads
	return err
}

func (f *film) shoot(ctx context.Context) error {
	f.set.Params = f.pipeline.Params()
	if err := f.allocate(); err != nil {
		return err
	}
	var failure error // what is drawn is delivered all the same
	for frame := f.frames[0]; frame <= f.frames[1] && failure == nil; frame++ {
		call, err := f.bind(frame)
		if err != nil {
			return err
		}
		outputs, checks, err := f.results(frame)
		if err != nil {
			return err
		}
		failure = f.drawFrame(ctx, call)
		if _, isFinding := errors.AsType[*compute.CheckError](failure); failure != nil && !isFinding {
			return f.explain(failure)
		}
		files, err := filesOf(outputs)
		if err != nil {
			return err
		}
		failure = cmp.Or(writeFiles(files...), f.expect.verify(checks), f.explain(failure))
	}
	return failure
}

func (f *film) drawFrame(ctx context.Context, call *render.Call) error {
	start := time.Now()
	err := call.Draw(ctx, f.target, f.draw)
	for i, c := range f.state.Colours {
		if f.state.Samples > 1 && c.Format != "" {
			err = cmp.Or(render.Resolve(ctx, c.Format, f.width, f.height, f.target.Colours[i], f.colours[i].Data), err)
		}
	}
	f.times.DispatchMS = append(f.times.DispatchMS, milliseconds(start))
	return err
}

// results returns what is written and checked after a frame. What does not name its frame is for the last.
func (f *film) results(frame int) (outputs []runOutput, checks []runarg.Check, err error) {
	isLast, others := frame == f.frames[1], f.expect
	others.texts = nil
	for _, text := range f.expect.texts {
		switch {
		case !isLast && !strings.Contains(text, "{frame}"):
		case strings.Contains(text, "="):
			others.texts = append(others.texts, inFileName(text, frame))
		default:
			check, err := f.set.ExpectAttachment(&f.colours[0], inFileName(text, frame), f.expect.tolerance)
			if err != nil {
				return nil, nil, inFlag("expect", text, err)
			}
			checks = append(checks, check)
		}
	}
	more, err := others.load(f.set)
	if err == nil && isLast {
		outputs, err = f.outputs(f.set, &f.times)
	}
	for i, text := range f.pictures {
		path := inFileName(text, frame)
		if f.colours[i].Image == nil {
			return nil, nil, usagef("%s is for an attachment that has no format", text)
		}
		contents, failure := f.colours[i].Output(path)
		outputs, err = append(outputs, runOutput{path, contents}), cmp.Or(err, failure)
	}
	paths := []string{f.expect.diff}
	for _, out := range outputs {
		paths = append(paths, out.path)
	}
	return outputs, append(checks, more...), cmp.Or(err, ledger.check(paths...))
}
