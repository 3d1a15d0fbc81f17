package graph

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/graph/source"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/layout"
	"github.com/spirv2ll/spirv2ll/internal/runarg"
	"github.com/spirv2ll/spirv2ll/internal/strictjson"
)

// edge is a buffer with what its bytes mean. Its Data is the default contents of an input, unless those are zeros.
type edge struct {
	runarg.Memory
	*kernel.Buffer
	file Buffer
	at   strictjson.Path
	node string // whose subgraph has it
	// named is an input by name, which waits for the nodes to say how it is laid out.
	named *layout.Named
}

func (e *edge) fault(field string, err error) error {
	at := e.at
	if field != "" {
		at = at.Key(field)
	}
	return &Error{Node: e.node, Path: string(at), Err: err}
}

func (f *flat) addBuffer(s *scope, name string, b Buffer) error {
	e := &edge{file: b, at: s.path.Key("buffers").Key(name), node: strings.TrimSuffix(s.prefix, "/")}
	switch _, isPort := s.values[name]; {
	case checkName(name) != nil:
		return e.fault("", checkName(name))
	case isPort:
		return e.fault("", errors.New("a port has this name too"))
	case s.prefix != "" && (b.Input != "" || b.Output != ""):
		return e.fault("", errors.New("a subgraph's inputs and outputs are its ports"))
	case b.Samples != nil && b.Input == "":
		return e.fault("samples", errors.New("only an input has samples"))
	case len(f.Buffers) == maxBuffers:
		return e.fault("", fmt.Errorf("a graph has at most %d buffers", maxBuffers))
	}
	e.Buffer = &kernel.Buffer{Name: s.prefix + name, Input: b.Input != "", Output: b.Output != ""}
	if err := e.read(f.file.Dir); err != nil {
		return err
	}
	if !e.awaitsLayout() {
		if err := f.settle(e); err != nil {
			return err
		}
	}
	arg := plan.Arg{Buffer: e.Buffer, Image: e.Image}
	if b.Type == "" && b.Image == "" {
		arg.Unstated = e.Array
	}
	f.Buffers, f.Paths[e.Buffer], f.edges[e.Name], s.values[name] = append(f.Buffers, e.Buffer), e.at, e, arg
	return nil
}

func (e *edge) awaitsLayout() bool { return e.named != nil || e.file.Elements != 0 }

// read takes the type, the shape and the contents from the buffer's fields.
func (e *edge) read(dir string) (err error) {
	b := &e.file
	hasContents := b.Input != "" && b.Input != source.Zero
	switch {
	case b.Image != "" && (b.Type != "" || b.Shape != nil || b.Elements != 0):
		return e.fault("image", errors.New(`an image has no "type", "shape" or "elements"`))
	case b.Elements != 0 && (b.Type != "" || b.Shape != nil || hasContents):
		return e.fault("elements", errors.New(`it stands in for "type" and "shape", for a buffer that starts as zeros`))
	case b.Image != "":
		return e.readImage(dir, hasContents)
	case b.Elements != 0:
		return nil
	}
	e.Array.Shape = b.Shape
	e.Array.Type, err = parseType(b.Type)
	if err != nil {
		return e.fault("type", err)
	}
	if !hasContents && (e.Array.Type == 0 || len(b.Shape) == 0) {
		return e.fault("", errors.New(`it needs a "type" and a "shape"`))
	}
	if hasContents && b.Type == "" && b.Shape == nil {
		e.named, err = source.Named(dir, b.Input)
	}
	if hasContents && err == nil && e.named == nil {
		e.Array, err = source.Read(dir, b.Input, e.Array)
	}
	if err != nil {
		return e.fault("input", err)
	}
	return nil
}

func (e *edge) readImage(dir string, hasContents bool) error {
	image, err := runarg.ParseImage(e.file.Image)
	if err != nil {
		return e.fault("image", err)
	}
	var texels []datafile.Array
	if hasContents {
		a, err := source.Decode(dir, e.file.Input)
		if err != nil {
			return e.fault("input", err)
		}
		texels = append(texels, a)
	}
	e.Memory, err = runarg.NewImage(*image, texels...)
	if err != nil {
		return e.fault("image", err)
	}
	return nil
}

// layOut gives a buffer the type that its nodes declare: the first that takes its input, or that has fields.
func (f *flat) layOut(e *edge) error {
	layouts, err := f.Layouts(e.Buffer)
	if err != nil {
		return err
	}
	if len(layouts) == 0 {
		return e.fault("", errors.New(`no node declares its type, so it needs a "type" and a "shape"`))
	}
	size, field := 0, "elements"
	if e.named == nil {
		e.Layout = layouts[0]
		size, err = e.Layout.SizeWith(e.file.Elements)
	}
	for i := 0; e.named != nil && e.Layout == nil && i < len(layouts); i++ {
		data, mismatch := layouts[i].Fill(e.named, nil)
		if mismatch == nil {
			e.Layout, e.Data, size = layouts[i], data, len(data)
		}
		field, err = "input", cmp.Or(err, mismatch)
	}
	if err != nil && (e.named == nil || e.Layout == nil) {
		return e.fault(field, err)
	}
	t := cmp.Or(e.Layout.Uniform(), datafile.U8)
	if size%t.Size() != 0 {
		t = datafile.U8
	}
	e.Array.Type, e.Array.Shape, e.AsRecords = t, []int{size / t.Size()}, true
	return f.settle(e)
}

// settle checks a buffer whose type and shape are known.
func (f *flat) settle(e *edge) error {
	bytes, fits := datafile.ShapeBytes(e.Array.Type, e.Array.Shape)
	if !fits || bytes == 0 || bytes > abi.MaxBufferBytes {
		return e.fault("shape", fmt.Errorf("a buffer has 1 to %d bytes", abi.MaxBufferBytes))
	}
	buffer := e.Buffer
	buffer.Type, buffer.Shape, buffer.Bytes = e.Array.Type, e.Array.Shape, int64(bytes)
	output := e.file.Output
	if output == "" {
		return nil
	}
	for _, other := range f.Buffers {
		if output != "-" && other != e.Buffer && strings.EqualFold(f.edges[other.Name].file.Output, output) {
			return e.fault("output", fmt.Errorf("%q is written to this file too", other.Name))
		}
	}
	if err := checkOutput(output, e.Memory); err != nil {
		return e.fault("output", err)
	}
	return nil
}

// load returns the bytes that a source means in the buffer.
func (e *edge) load(dir, text string) ([]byte, error) {
	if text == source.Zero {
		return make([]byte, e.Bytes), nil
	}
	data, err := e.convert(dir, text)
	if err == nil && int64(len(data)) != e.Bytes {
		err = fmt.Errorf("size mismatch: %.60s gives %d bytes, and the buffer has %d", text, len(data), e.Bytes)
	}
	return data, err
}

func (e *edge) convert(dir, text string) ([]byte, error) {
	named, err := source.Named(dir, text)
	switch {
	case err != nil:
		return nil, err
	case named != nil:
		return cmp.Or(e.Layout, layout.Shaped(e.Array.Type, e.Array.Shape)).Fill(named, nil)
	case e.Image == nil && e.Layout == nil:
		a, err := source.Read(dir, text, datafile.Array{Type: e.Array.Type, Shape: e.Array.Shape})
		return a.Data, err
	}
	a, err := source.Decode(dir, text)
	if err != nil {
		return nil, err
	}
	if e.Image == nil {
		a, err = e.Layout.Fit(a, 0)
		return a.Data, err
	}
	m, err := runarg.NewImage(*e.Image, a)
	return m.Data, err
}
