package graph_test

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
)

func build(t *testing.T, g *graph.Graph, options graph.BuildOptions) *graph.Built {
	t.Helper()
	built, err := graph.Build(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	llvmtest.Verify(t, built.Module)
	return built
}

func TestLLVMFoldsAHostConstantInAKernel(t *testing.T) {
	t.Parallel()
	text := build(t, cases(t, "fill_scaled out y gain f32:12.5"), graph.BuildOptions{Options: graph.Options{NoOptimize: true}, ModuleOnly: true}).Module
	isFolded := func(text []byte, passes string) bool {
		m, err := llvmtest.Library(t).Parse(text)
		if err == nil {
			defer m.Close()
			err = m.RunPasses(passes, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		return regexp.MustCompile(`fmul .*1\.250*e\+01`).MatchString(m.Text())
	}
	hidden := regexp.MustCompile(`!callback !\d+`).ReplaceAll(text, nil)
	if before, after, without := isFolded(text, "verify"), isFolded(text, "attributor"), isFolded(hidden, "attributor"); before || !after || without {
		t.Errorf("the constant is in the kernel: at first %v, after the Attributor %v, and without !callback %v\n%s", before, after, without, text)
	}
}

const hostProgram = `#include "g.h"
int main(void) {
  float x[64], y[64];
  for (int i = 0; i < 64; i++) x[i] = (float)i, y[i] = -1;
  g_buffers buffers = {x, y};
  if (g_run(&buffers, 3) != SPIRV2LL_OK) return 1;
  printf("%s|%g %g %g", g_launches[0].node, y[0], y[17], y[63]);
  return 0;
}
`

// oddName has what would end a string or a comment in C, DOT, JSON or LLVM IR.
const oddName = `a"b\c ??' *) %s é`

func TestObjectRunsFromC(t *testing.T) {
	t.Parallel()
	g := cases(t, "fill_most out t", "mirror in t out u", "reverse in x out v tile local:64", "add a u b v out y")
	g.Nodes[0].Name, g.Nodes[2].Cut = oddName, true
	if got, want := runFromC(t, build(t, g, graph.BuildOptions{Name: "g"}), hostProgram), oddName+"|15 1777 6349"; got != want {
		t.Errorf("it prints %s, want %s", got, want)
	}
}

// runFromC returns what a program prints that includes g.h.
func runFromC(t *testing.T, built *graph.Built, program string) string {
	t.Helper()
	cc, err := toolchain.Linker.Find()
	if err != nil {
		t.Fatal(err)
	}
	header, executable := irtest.Write(t, "g.h", built.Header), filepath.Join(t.TempDir(), "main")
	irtest.Run(t, nil, cc, "-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I", filepath.Dir(header),
		irtest.Write(t, "main.c", []byte(program)), irtest.Write(t, "g.o", built.Object), "-pthread", "-lm", "-o", executable)
	return string(irtest.Run(t, nil, executable))
}

// handles has each kind of parameter that a whole entry point can take, in two rounds of a shader and a kernel after them.
const handles = `{
  "version": 2,
  "buffers": {
    "photo": {"image": "r32f,4x2", "input": "f32:0,10,20,30,40,50,60,70"},
    "pyramid": {"image": "r32f,2x2,levels=2", "input": "f32:1,2,3,4,500"},
    "table": {"image": "r32f", "input": "f32:7,8,9000"},
    "sums": {"image": "r32f,2x1", "input": "f32:1,2", "output": "-"},
    "spare": {"image": "r32f,2x1"},
    "y": {"type": "f32", "shape": [2], "output": "-"}
  },
  "in_order": true,
  "nodes": [
    {"name": "add", "module": "testdata/handles.comp", "groups": [2], "repeat": 2, "swap": [["sums", "spare"]], "counters": {"b": "f32:0.5,0.25"},
     "args": {"photo": "photo+sampler:linear", "pyramid": "pyramid", "how": "sampler:nearest", "table": "table",
              "sums[0]": "sums", "sums[1]": "spare", "scale": 2, "bias": "b"}},
    {"name": "mirror", "module": "testdata/handles.cl", "groups": [1], "local": [2],
     "args": {"from": "sums", "how": "sampler:linear,unnormalized,edge", "own": "local:8", "between": "local:8", "gain": 2, "to": "y"}}
  ]
}`

const handlesProgram = `#include "g.h"
int main(void) {
  float photo[8] = {0, 10, 20, 30, 40, 50, 60, 70}, pyramid[5] = {1, 2, 3, 4, 500}, table[3] = {7, 8, 9000}, sums[2] = {1, 2}, y[2];
  g_buffers buffers = {.photo = (void *)photo, .pyramid = (void *)pyramid, .table = (void *)table, .sums = (void *)sums, .y = y};
  if (g_run(&buffers, 2) != SPIRV2LL_OK) return 1;
  printf("%.2f,%.2f %.2f,%.2f", sums[0], sums[1], y[0], y[1]);
  buffers.photo = (void *)((char *)photo + 1);
  return g_run(&buffers, 2) != SPIRV2LL_BAD_ARGUMENT;
}
`

func TestImagesAndSamplersRunFromC(t *testing.T) {
	t.Parallel()
	g, err := graph.Parse([]byte(handles))
	if err != nil {
		t.Fatal(err)
	}
	// Each round adds twice the mean of a square of the photo, 25 or 45, then 500, 9000 and its bias.
	const sums, y = "19101.75,19182.75", "57548.25,57345.75"
	built := build(t, g, graph.BuildOptions{Name: "g"})
	if got := runFromC(t, built, handlesProgram); got != sums+" "+y {
		t.Errorf("it prints %s, want %s %s", got, sums, y)
	}
	p := compile(t, g, graph.Options{})
	expect(t, p, run(t, p, nil), "y", "f32:"+y)

	var table struct {
		Steps []struct {
			Symbol string
			Slots  []struct{ Kind, Buffer string }
		}
	}
	if err := json.Unmarshal(built.LaunchTable, &table); err != nil || len(table.Steps) != 5 || table.Steps[1].Symbol != table.Steps[2].Symbol {
		t.Fatalf("%v; want two rounds with one kernel in\n%s", err, built.LaunchTable)
	}
	if got := fmt.Sprint(table.Steps[4].Slots); got != "[{image sums} {sampler } {local } {local } {constants } { y}]" {
		t.Errorf("the last slots are %s", got)
	}
	g.Nodes[1].Target = "nvptx"
	if _, err := graph.Build(t.Context(), g, graph.BuildOptions{}); err == nil || !strings.Contains(err.Error(), `"mirror": not supported: an image or a sampler on nvptx`) {
		t.Errorf("on a GPU: %v", err)
	}
}

func TestSplitByTarget(t *testing.T) {
	t.Parallel()
	g := cases(t, "fill out t", "reverse in t out u tile local:64", "copy in u out v")
	g.Nodes[0].Target, g.Nodes[1].Target, g.Nodes[1].Name = "nvptx", "nvptx", oddName
	for _, n := range []graph.Node{{Name: "square", Target: "amdgpu", Args: args("source v result w")}, {Name: "last", Target: "nvptx", Args: args("source w result y")}} {
		n.Module, n.Groups = filepath.Join(examples, "kernels", "square.spvasm"), []uint32{1}
		g.Intermediate("w", "f32", 64).Add(n)
	}
	built := build(t, g, graph.BuildOptions{NVPTX: "sm_80", AMDGPU: "gfx90a"})
	var table struct {
		Version int
		Steps   []struct {
			Name, Target, Symbol string
			Slots                []struct{ Buffer string }
		}
	}
	if err := json.Unmarshal(built.LaunchTable, &table); err != nil || table.Version != 1 || len(table.Steps) != 4 || table.Steps[0].Name != "fill0+"+oddName {
		t.Fatalf("%v in\n%s", err, built.LaunchTable)
	}
	for i, step := range table.Steps {
		if want := []string{"nvptx", "cpu", "amdgpu", "nvptx"}[i]; step.Target != want || !bytes.Contains(built.Module, []byte(`"spirv2ll.target"="`+want+`"`)) {
			t.Errorf("step %d is for %s, want %s", i, step.Target, want)
		}
		_, params, inPTX := strings.Cut(string(built.PTX), ".entry "+step.Symbol+"(")
		params, _, _ = strings.Cut(params, ")")
		if inPTX != (step.Target == "nvptx") || inPTX && strings.Count(params, ".param") != 2*len(step.Slots) ||
			defines(t, built.Object, step.Symbol) != (step.Target == "cpu") || defines(t, built.AMDGPU, step.Symbol) != (step.Target == "amdgpu") {
			t.Errorf("%+v is not in its target's code alone\n%s", step, built.PTX)
		}
	}
	checkY(t, compile(t, g, graph.Options{}), func(i int) float32 {
		x := 100*counting(i) + counting(i^15)
		return (x * x) * (x * x)
	})
}

func defines(t *testing.T, object []byte, name string) bool {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	symbols, _ := file.Symbols()
	for _, symbol := range symbols {
		if symbol.Name == name {
			return symbol.Section != elf.SHN_UNDEF
		}
	}
	return false
}

func TestDotShowsBeforeAndAfter(t *testing.T) {
	t.Parallel()
	g := cases(t, "fill out t", "copy in t out y")
	g.Nodes[0].Name = oddName
	text, err := graph.Dot(t.Context(), g, graph.Options{})
	if err != nil {
		t.Fatal(err)
	}
	before, after, _ := strings.Cut(string(text), `label="after"`)
	if strings.Count(before, "->") != 3 || strings.Count(after, "->") != 1 || !strings.Contains(after, `label="a\"b\\c ??' *) %s é+copy1\n`) {
		t.Errorf("got\n%s", text)
	}
}

func TestOnOldestLLVM(t *testing.T) {
	llvmtest.RerunOnOldest(t, "TestSplitByTarget|TestImagesAndSamplers|TestLLVMFolds")
}

func TestIndependentNodesDoNotWait(t *testing.T) {
	t.Parallel()
	g := cases(t, "mirror in x out t", "mirror in x out u", "mirror in t out v", "add a u b v out y")
	var table struct{ Steps []struct{ After []int } }
	err := json.Unmarshal(build(t, g, graph.BuildOptions{Options: graph.Options{NoFusion: true}}).LaunchTable, &table)
	if got := fmt.Sprint(table.Steps); err != nil || got != "[{[]} {[]} {[0]} {[2 1]}]" {
		t.Errorf("the steps wait for %s, %v", got, err)
	}
}
