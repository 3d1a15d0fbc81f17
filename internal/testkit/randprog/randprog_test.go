package randprog

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// testedSeeds is how many programs the tests run.
const testedSeeds = 120

var testedPrograms = sync.OnceValue(func() map[uint64]*Program {
	programs := map[uint64]*Program{2267: Generate(2267)} // two fields of one record, of which only one is loaded by runs of lanes
	for seed := range uint64(testedSeeds) {
		programs[seed] = Generate(seed)
	}
	return programs
})

func TestTranslatorAgreesWithEvaluator(t *testing.T) {
	for seed, p := range testedPrograms() {
		for _, config := range Sample(p.Configs(), seed, 1) {
			if err := p.Trial(config).Run(t.Context()); err != nil {
				t.Errorf("%v with %v; to shrink it: go run ./tools/randprog --from %d --count 1", err, config, seed)
			}
		}
	}
}

func TestProgramsThatWentWrong(t *testing.T) {
	for seed, fault := range map[uint64]string{
		2417: "LLVM loads a whole register under a mask that turns out constant",
		2585: "a 64-bit index wraps back into its buffer",
		9292: "LLVM merges two shifts of a product, and loses its sign",
	} {
		p := Generate(seed)
		if err := p.Trial(Sample(p.Configs(), seed, 1)[0]).Run(t.Context()); err != nil {
			t.Errorf("%s: %v", fault, err)
		}
	}
}

func TestNoOptionalPassIsNeeded(t *testing.T) {
	for i, name := range OptionalPasses() {
		seed := uint64(testedSeeds + i)
		p := Generate(seed)
		config := WithoutEach(Sample(p.Configs(), seed, 1))[i]
		if !slices.Equal(config.Without, []string{name}) {
			t.Errorf("the turn of %s leaves out %v", name, config.Without)
		}
		if err := p.Trial(config).Run(t.Context()); err != nil {
			t.Errorf("seed %d: %v with %v", seed, err, config)
		}
	}
	if err := Generate(0).Trial(Config{Without: []string{"widen"}}).Run(t.Context()); err == nil {
		t.Error("a trial ran without a required pass, so the compiler is not told what to leave out")
	}
}

func TestRunnerSkipsOnlyWhatHasPassed(t *testing.T) {
	var r Runner
	trial := Generate(0).Trial(Config{})
	run := func(what string, wantsNew, wantsError bool) {
		t.Helper()
		if isNew, err := r.Run(t.Context(), trial); isNew != wantsNew || (err != nil) != wantsError {
			t.Errorf("%s: new is %v, and the error %v", what, isNew, err)
		}
	}
	run("at first", true, false)
	trial.Without = []string{"specialise"}
	run("without a pass that has nothing to do", false, false)
	trial.Without = OptionalPasses()
	run("without any", true, false)
	trial.After[0][0]++
	run("with a wrong answer", true, true)
	run("with it again", true, true)
}

func TestSpecialisingChangesShadersAndKernels(t *testing.T) {
	changed := map[bool]bool{}
	for seed := uint64(0); len(changed) < 2; seed++ {
		if seed == testedSeeds {
			t.Fatalf("by whether it is a kernel: %v", changed)
		}
		var r Runner
		trial := Generate(seed).Trial(Config{Specialised: true, Without: []string{"specialise"}})
		if changed[trial.IsKernel] {
			continue
		}
		_, generalErr := r.Run(t.Context(), trial)
		trial.Without = nil
		isNew, err := r.Run(t.Context(), trial)
		if generalErr != nil || err != nil {
			t.Fatalf("seed %d: %v, then %v", seed, generalErr, err)
		}
		if isNew {
			changed[trial.IsKernel] = true
		}
	}
}

func TestTestedProgramsHaveEveryFeature(t *testing.T) {
	var texts []string
	for _, p := range testedPrograms() {
		texts = append(texts, p.assembly(nil))
	}
	const rounded = `Op(FAdd|FSub|FMul|FDiv|ConvertUToF) %f`
	for feature, patterns := range map[string][]string{
		"odd widths in memory":    {`AccessChain %u(5|12|24|33|48|63)(x\d)?_(StorageBuffer|CrossWorkgroup)`},
		"integers over 64 bits":   {`Op(IMul|UDiv|SRem) %u(65|96|\d{3}) `},
		"members of structs":      {`_struct = OpTypeStruct`, `AccessChain .* %u32_1\n`},
		"whole structs":           {`OpLoad %m\d+_struct`},
		"row-major matrices":      {`RowMajor`, `AccessChain %f(32|64)`},
		"column-major matrices":   {`ColMajor`, `AccessChain %f(32|64)`},
		"products of matrices":    {`OpMatrixTimesMatrix`},
		"reads of images":         {`OpImageRead`},
		"writes of images":        {`OpImageWrite`},
		"rounding towards zero":   {`%main RoundingModeRTZ 32`, rounded + `32`, `NoContraction`},
		"flushing of denormals":   {`%main DenormFlushToZero 32`, rounded + `32`, `NoContraction`},
		"modes of half or double": {rounded + `(16|64).*\n.*OpBitcast`, `NoContraction`},
	} {
		having := slices.Clone(texts)
		for _, pattern := range patterns {
			expression := regexp.MustCompile(pattern)
			having = slices.DeleteFunc(having, func(text string) bool { return !expression.MatchString(text) })
		}
		if len(having) < 2 {
			t.Errorf("%d programs have %s", len(having), feature)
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
