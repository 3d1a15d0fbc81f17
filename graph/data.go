package graph

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/graph/source"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/runarg"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

func (p *Program) port(name string) (*edge, error) {
	if e := p.flat.edges[name]; e != nil && !e.IsInternal() {
		return e, nil
	}
	return nil, fmt.Errorf("the graph has no input or output %q%s", name, suggest.Hint(name, sortedKeys(p.Ports())))
}

// memory returns a port's meaning, with some bytes.
func (p *Program) memory(name string, data []byte) (*edge, *runarg.Memory, error) {
	e, err := p.port(name)
	if err != nil {
		return nil, nil, err
	}
	if int64(len(data)) != e.Bytes {
		return nil, nil, fmt.Errorf("size mismatch: the buffer %q has %d bytes, not %d", name, e.Bytes, len(data))
	}
	m := e.Memory
	m.Data = data
	return e, &m, nil
}

// Read returns the bytes that a source means in an input or an output. It is spelled
// as [Buffer.Input] is, and a path starts at the working folder.
func (p *Program) Read(name, source string) ([]byte, error) {
	e, err := p.port(name)
	if err != nil {
		return nil, err
	}
	return e.load("", source)
}

// Encode returns an output's bytes as a file whose name ends in .npy, .json, .png or .bin. A
// picture of floats has 16 bits a channel if deep is set, and else 8.
func (p *Program) Encode(name string, data []byte, fileName string, deep bool) ([]byte, error) {
	_, m, err := p.memory(name, data)
	if err != nil {
		return nil, err
	}
	m.HasDeepFloats = deep
	output, err := m.Output(fileName)
	if err != nil {
		return nil, err
	}
	return output()
}

// Expect returns an error that names the first wrong values, unless an output's bytes are what a source
// says. The source is as for [Program.Read], and the tolerances are spelled as for --tolerance.
func (p *Program) Expect(name string, data []byte, expected string, tolerances ...string) error {
	e, m, err := p.memory(name, data)
	if err != nil {
		return err
	}
	var tolerance runarg.Tolerance
	for _, text := range tolerances {
		if err := tolerance.Set(text); err != nil {
			return err
		}
	}
	var want datafile.Array
	if strings.EqualFold(filepath.Ext(expected), ".png") && !strings.HasPrefix(expected, datafile.RawPrefix) {
		want, err = source.Decode("", expected)
	} else {
		want.Data, err = e.load("", expected)
	}
	if err != nil {
		return fmt.Errorf("what is expected of %q: %w", name, err)
	}
	check, err := m.Expect(name, want, tolerance)
	if err != nil {
		return err
	}
	return check()
}
