package randprog

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTranslatorAgreesWithEvaluator(t *testing.T) {
	seeds := []uint64{2267} // two fields of one record, of which only one is loaded by runs of lanes
	for seed := range uint64(120) {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		p := Generate(seed)
		for _, config := range Sample(p.Configs(), seed, 1) {
			if err := p.Trial(config).Run(t.Context()); err != nil {
				t.Errorf("%v with %v; to shrink it: go run ./tools/randprog --from %d --count 1", err, config.Flags(), seed)
			}
		}
	}
}

func TestProgramsAreValidAndRepeatable(t *testing.T) {
	for seed := range uint64(50) {
		p := Generate(seed)
		trial := p.Trial(Config{})
		if Generate(seed).Trial(Config{}).Assembly != trial.Assembly {
			t.Errorf("seed %d gives two programs", seed)
		}
		if p.hasOddWidths { // which spirv-val does not know
			continue
		}
		env := "vulkan1.2"
		if trial.IsKernel {
			env = "spv1.4"
		}
		validate := exec.Command("sh", "-c", "spirv-as --target-env $0 -o - - | spirv-val --target-env $0 -", env)
		validate.Stdin = strings.NewReader(trial.Assembly)
		if output, err := validate.CombinedOutput(); err != nil {
			t.Errorf("seed %d: %v: %s", seed, err, output)
		}
	}
}

func TestEvaluatorFindsFlaws(t *testing.T) {
	shared := &memory{space: workgroupArray, element: word, length: 4}
	at := func(index *expr) *place { return &place{memory: shared, index: index} }
	v, lane, barrier := &variable{typ: word}, id(localIndex, 0), &stmt{kind: barrierStmt}
	fill, peek := store(at(lane), lane), assign(v, load(at(apply(xor, lane, number(1)))))
	atomic := func(op *operation) *stmt {
		return &stmt{kind: atomicStmt, op: op, place: at(number(0)), args: []*expr{lane}}
	}
	const none = tooLong + 1
	for name, c := range map[string]struct {
		body []*stmt
		want cause
	}{
		"ordered by a barrier":   {[]*stmt{fill, barrier, peek}, none},
		"read after write":       {[]*stmt{fill, peek}, race},
		"write after read":       {[]*stmt{fill, barrier, peek, fill}, race},
		"one value":              {[]*stmt{store(at(number(0)), number(7))}, none},
		"two values":             {[]*stmt{store(at(number(0)), lane)}, race},
		"atomics that commute":   {[]*stmt{fill, barrier, atomic(add), atomic(add)}, none},
		"atomics that do not":    {[]*stmt{fill, barrier, atomic(add), atomic(xor)}, race},
		"unwritten":              {[]*stmt{peek}, undefined},
		"division by zero":       {[]*stmt{assign(v, apply(udiv, lane, lane))}, undefined},
		"past the end":           {[]*stmt{store(at(apply(add, lane, number(1))), lane)}, outOfRange},
		"barrier that some miss": {[]*stmt{when(compare(uless, lane, number(2)), barrier)}, partialBarrier},
	} {
		p := Program{
			inBounds: true, local: [3]uint32{4, 1, 1}, groups: [3]uint32{1, 1, 1}, memories: []*memory{shared},
			functions: []*function{{body: arm{stmts: c.body}}}, variables: 1,
		}
		got := none
		if f := p.firstFlaw(); f != nil {
			got = f.cause
		}
		if got != c.want {
			t.Errorf("%s: cause %d, want %d", name, got, c.want)
		}
	}
}

func TestShrinkKeepsTheFailure(t *testing.T) {
	divides := func(trial *Trial) bool { return strings.Contains(trial.Assembly, "OpUDiv") }
	for seed := range uint64(6) {
		p := Generate(seed)
		before := p.Trial(Config{})
		if !divides(before) {
			continue
		}
		p.Shrink(Config{}, divides)
		after := p.Trial(Config{})
		if !divides(after) || len(after.Assembly) > len(before.Assembly)/2 {
			t.Errorf("seed %d shrank from %d bytes to:\n%s", seed, len(before.Assembly), after.Assembly)
		}
		if err := after.Run(t.Context()); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		return
	}
	t.Error("no program divides")
}
