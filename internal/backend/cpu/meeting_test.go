package cpu_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var meetingSeeds = flag.Uint64("meetings", 32, "how many random shaders TestLanesMeetAfterWaits runs")

const countUnderLock = "while (atomicExchange(W[65], 1u) != FREE) {} memoryBarrier(); W[66]++; memoryBarrier(); W[65] = FREE;"

// subgroup is the state of a shader's 32 lanes, as a machine in step would have it.
type subgroup struct {
	hashes [32]uint32 // of the ballots that each lane has seen
	locked uint32     // how often the lock was held
	left   uint32     // the lanes that have broken out of the innermost loop
}

// statement is GLSL, and its effect on the lanes that are on. It returns those that come out at its end.
type statement struct {
	text string
	run  func(s *subgroup, on uint32) uint32
}

func randomBlock(r *rand.Rand, depth int, isInLoop bool) statement {
	var block statement
	var parts []statement
	for range 1 + r.IntN(3) {
		parts = append(parts, randomStatement(r, depth, isInLoop))
		block.text += parts[len(parts)-1].text + "\n"
	}
	block.run = func(s *subgroup, on uint32) uint32 {
		for _, part := range parts {
			on = part.run(s, on)
		}
		return on
	}
	return block
}

func randomStatement(r *rand.Rand, depth int, isInLoop bool) statement {
	forEachLane := func(effect func(s *subgroup, lane int, on uint32)) func(*subgroup, uint32) uint32 {
		return func(s *subgroup, on uint32) uint32 {
			for lane := range s.hashes {
				if on>>lane&1 != 0 {
					effect(s, lane, on)
				}
			}
			return on
		}
	}
	unseen := func(_ *subgroup, on uint32) uint32 { return on }
	mask := r.Uint32()
	test := fmt.Sprintf("if ((%du >> lid & 1u) != 0u)", mask)
	switch kind := r.IntN(5 + 5*min(depth, 1)); {
	case kind == 0:
		return statement{"W[32 + lid] = FREE;", unseen}
	case kind == 1: // it may be waiting, for all that the compiler knows
		return statement{"{ uint k = 0u; do k++; while (k < W[64] % 4u); }", unseen}
	case kind == 2:
		return statement{countUnderLock, forEachLane(func(s *subgroup, _ int, _ uint32) { s.locked++ })}
	case kind < 5:
		return statement{"hash = 31u * hash + subgroupBallot(true).x;", forEachLane(func(s *subgroup, lane int, on uint32) { s.hashes[lane] = 31*s.hashes[lane] + on })}
	case kind == 5:
		body := randomBlock(r, depth-1, true)
		return statement{fmt.Sprintf("for (uint n%d = 0u; n%[1]d < p.x; n%[1]d++) {\n%s}", depth, body.text), func(s *subgroup, on uint32) uint32 {
			left := s.left
			s.left = 0
			for range 2 {
				body.run(s, on&^s.left)
			}
			s.left = left
			return on
		}}
	case kind == 6 && isInLoop:
		body := randomBlock(r, depth-1, false)
		return statement{test + " {\n" + body.text + "break; }", func(s *subgroup, on uint32) uint32 {
			leaving := body.run(s, on&mask)
			s.left |= leaving
			return on &^ mask
		}}
	}
	first, second := randomBlock(r, depth-1, isInLoop), randomBlock(r, depth-1, isInLoop)
	return statement{test + " {\n" + first.text + "} else {\n" + second.text + "}", func(s *subgroup, on uint32) uint32 {
		return first.run(s, on&mask) | second.run(s, on&^mask)
	}}
}

func meetingProgram(name, body string, whole func(src []uint32, p parameters, dst []uint32)) program {
	return program{
		name: name, local: 32, groups: 1, lanes: []int{32}, runs: []parameters{{2}}, whole: whole,
		glsl: "#use KHR_shader_subgroup_ballot\nconst uint FREE = 0xdeadbeefu; layout(binding = 1) coherent volatile buffer Words { uint W[]; };" +
			"main: uint hash = 0u;\n" + body + "dst[lid] = hash;",
	}
}

// However waits and writes lie round a subgroup operation, every lane that comes to it must be there with the others.
func TestLanesMeetAfterWaits(t *testing.T) {
	var programs []program
	for seed := range *meetingSeeds {
		r, body := rand.New(rand.NewPCG(seed, 1)), statement{}
		for waits := 0; waits < 2 || waits > 4; waits = strings.Count(body.text, "while") {
			body = randomBlock(r, 3, false)
		}
		programs = append(programs, meetingProgram(fmt.Sprint(seed), body.text, func(_ []uint32, _ parameters, dst []uint32) {
			var s subgroup
			body.run(&s, 1<<32-1)
			copy(dst, s.hashes[:])
			dst[66] += s.locked
		}))
	}
	runAll(t, programs)
}

func TestALockInALoopWhereLanesMeetIsReleasedBesideAnother(t *testing.T) {
	const alone, inLoop = "{" + countUnderLock + "}", "for (uint n = 0u; n < p.x; n++) { hash += subgroupBallot(true).x;" + countUnderLock + "}"
	whole := func(_ []uint32, _ parameters, dst []uint32) {
		for lane := range 32 {
			dst[lane] = uint32(lane/16) * 0xfffe0000
		}
		dst[66] += 16 + 2*16
	}
	runAll(t, []program{
		meetingProgram("second", "if (lid < 16u)"+alone+"else "+inLoop, whole),
		meetingProgram("first", "if (lid >= 16u)"+inLoop+"else"+alone, whole),
	})
}
