package graph_test

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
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
	built, dir := build(t, g, graph.BuildOptions{Name: "g"}), t.TempDir()
	for name, data := range map[string][]byte{"g.o": built.Object, "g.h": built.Header, "main.c": []byte(hostProgram)} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cc, err := toolchain.Linker.Find()
	if err != nil {
		t.Fatal(err)
	}
	var output []byte
	for _, line := range [][]string{{cc, "-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror", "main.c", "g.o", "-pthread", "-o", "main"}, {"./main"}} {
		command := exec.CommandContext(t.Context(), line[0], line[1:]...)
		command.Dir = dir
		output, err = command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	if want := oddName + "|15 1777 6349"; string(output) != want {
		t.Errorf("it prints %s, want %s", output, want)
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
	llvmtest.RerunOnOldest(t, "TestSplitByTarget|TestLLVMFolds")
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
