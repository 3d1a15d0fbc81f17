package graph_test

import (
	"encoding/binary"
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/internal/graph/source"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

const examples = "../examples/graph"

func TestMain(m *testing.M) {
	os.Setenv(pass.EnvVerify, "1")
	m.Run()
}

var modules sync.Map

// module returns the SPIR-V for a file of testdata, and compiles it only once.
func module(t testing.TB, name string) []byte {
	t.Helper()
	compile, _ := modules.LoadOrStore(name, sync.OnceValues(func() ([]byte, error) {
		m, _, err := source.Module(t.Context(), filepath.Join("testdata", name), source.Compilation{})
		if err != nil {
			return nil, err
		}
		return m.Encode(), nil
	}))
	code, err := compile.(func() ([]byte, error))()
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func example(t testing.TB, name string) *graph.Graph {
	t.Helper()
	g, err := graph.Load(filepath.Join(examples, name+".graph.json"))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func compile(t testing.TB, g *graph.Graph, options graph.Options) *graph.Program {
	t.Helper()
	p, err := graph.Compile(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return p
}

func run(t testing.TB, p *graph.Program, given graph.Buffers) graph.Buffers {
	t.Helper()
	outputs, err := p.Run(t.Context(), given)
	if err != nil {
		t.Fatal(err)
	}
	return outputs
}

func report(p *graph.Program) string { return strings.Join(p.Report(), "\n") }

// args takes ports and what they are given, by turns.
func args(words string) map[string]string {
	bound, fields := map[string]string{}, strings.Fields(words)
	for i := 0; i < len(fields); i += 2 {
		bound[fields[i]] = fields[i+1]
	}
	return bound
}

func bytesOf[T float32 | uint32](values []T) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

func floatsOf(data []byte) []float32 {
	values := make([]float32, len(data)/4)
	_, _ = binary.Decode(data, binary.LittleEndian, values)
	return values
}

// tabulate returns f(0) to f(n-1).
func tabulate(n int, f func(i int) float32) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

func marshal[T graph.Graph | graph.Tuning](t *testing.T, value *T) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func checkWellFormed(t *testing.T, svg []byte) {
	t.Helper()
	var picture struct {
		Titles []string `xml:"circle>title"`
	}
	if err := xml.Unmarshal(svg, &picture); err != nil || len(picture.Titles) == 0 {
		t.Errorf("%v in\n%s", err, svg)
	}
}
