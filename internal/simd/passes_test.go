package simd

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

var update = flag.Bool("update", false, "rewrite what follows the input in testdata/passes")

// afterMark ends a file's input. The remarks and the IR that its passes give follow.
const afterMark = "\n; ---- after\n"

// barrier stands for a launcher's.
type barrier struct{}

func (barrier) SymbolName() string  { return "barrier" }
func (barrier) Effects() ir.Effects { return ir.Reads | ir.Writes | ir.Convergent }
func (barrier) IsBarrier() bool     { return true }

func builtinNamed(name string) ir.Builtin {
	all := []ir.Builtin{barrier{}, pass.GlobalSpace, pass.ConstantSpace, pass.ThreadSpace}
	for kind := opLane; kind < opCombine; kind++ {
		all = append(all, op{kind: kind})
	}
	if i := slices.IndexFunc(all, func(b ir.Builtin) bool { return b.SymbolName() == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// scratchLauncher has a function's first three parameters be its scratch memory, its place and its turn.
type scratchLauncher struct{}

func (scratchLauncher) Reserve(uint32, int64, int64) func(*ir.Builder) *ir.Value {
	return func(b *ir.Builder) *ir.Value { return b.Func.Params[0] }
}
func (scratchLauncher) FinishRoutine(*ir.Func) {}

func (scratchLauncher) OwnedBytes(*ir.Builder, *ir.Value) *ir.Value { return nil }

func rows(f *Function) []pass.Pass {
	return slices.Concat(f.ScalarPasses(), f.SettlePasses(), f.ShapePasses(), f.WidenPasses(), []pass.Pass{
		f.SpeculationPass(),
		pass.Required("inline", "", f.Inline),
		pass.Required("bounds", "", func() { f.GuardAccesses(pass.Bounds{Size: ir.I32, IsRobust: true}) }),
		pass.Required("waits", "", func() { f.ResolveWaits(func(b *ir.Builder) { b.Builtin(barrier{}, ir.Void) }) }),
		pass.Required("sink", "", func() { pass.Sink(f.F) }),
	})
}

// Each file starts with a line that names passes, which run on its last function, with four lanes.
func TestPassesAlone(t *testing.T) {
	t.Setenv(pass.EnvVerify, "1")
	paths, _ := filepath.Glob("../../testdata/passes/*.ll")
	if len(paths) == 0 {
		t.Fatal("there are no files")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			before, want, _ := strings.Cut(string(text), afterMark)
			got := runPasses(t, before)
			if *update {
				err = os.WriteFile(path, []byte(before+afterMark+got), 0o666)
			} else if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func runPasses(t *testing.T, text string) (after string) {
	m, err := ir.Read(text, builtinNamed)
	if err != nil {
		t.Fatal(err)
	}
	f := &Function{
		Unit: *pass.Alone(m.Funcs[len(m.Funcs)-1]), Machine: &AVX2, Launcher: scratchLauncher{}, Width: 4, PlaceParams: []int{1}, TurnParam: 2, Turns: 2,
	}
	f.Program.Shader = true
	f.Options.PassRemarks = func(r options.Remark) { after += fmt.Sprintf("; line %d: %s: %s\n", r.Offset, r.Pass, r.Message) }
	f.Options.Remarks = f.Options.PassRemarks
	first, _, _ := strings.Cut(text, "\n")
	for name := range strings.FieldsSeq(strings.TrimPrefix(first, "; passes:")) {
		i := slices.IndexFunc(rows(f), func(p pass.Pass) bool { return p.Name == name })
		if i < 0 {
			t.Fatalf("there is no pass %q", name)
		}
		if err := f.Run(rows(f)[i]); err != nil {
			t.Fatal(err)
		}
	}
	function, _, _ := strings.Cut(f.F.String(), "\n}\n")
	return after + function + "\n}\n"
}
