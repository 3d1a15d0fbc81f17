package cpu_test

import (
	"strings"
	"testing"
)

// everyWidth has the default, and each width that can be asked for.
var everyWidth = []int{0, 1, 4, 8, 16, 32, 64}

// inBothLanguages gives a body of GLSL its meaning in OpenCL C too. The words of W are those of dst, and coherent.
func inBothLanguages(p program, body string) program {
	p.glsl = "layout(binding = 1) coherent volatile buffer Words { uint W[]; }; main:" + body
	p.opencl = `
		#define W ((volatile global uint *)dst)
		#define atomicAdd(at, x) atomic_add(&(at), x)
		#define atomicOr(at, x) atomic_or(&(at), x)
		#define atomicAnd(at, x) atomic_and(&(at), x)
		#define atomicExchange(at, x) atomic_xchg(&(at), x)
		#define atomicCompSwap(at, x, y) atomic_cmpxchg(&(at), x, y)
		#define memoryBarrier() mem_fence(CLK_GLOBAL_MEM_FENCE)
		#define barrier() barrier(CLK_GLOBAL_MEM_FENCE)
		main:` + body
	p.glsl, p.opencl = strings.ReplaceAll(p.glsl, "FREE", "0xdeadbeefu"), strings.ReplaceAll(p.opencl, "FREE", "0xdeadbeefu")
	p.local, p.groups, p.lanes = 80, 3, everyWidth
	return p
}

const waiters = 80 * 3

func TestLocksOfEveryFormAreReleased(t *testing.T) {
	const add = "memoryBarrier(); W[2] += i; memoryBarrier();"
	var programs []program
	for _, lock := range []struct {
		name, body string
		tickets    uint32
	}{
		{"compare and swap", "while (atomicCompSwap(W[0], FREE, 1u) != FREE) {}" + add + "atomicExchange(W[0], FREE);", 0},
		{"or", "while ((atomicOr(W[0], 16u) & 16u) != 0u) {}" + add + "atomicAnd(W[0], ~16u);", 0},
		{"test, then set", "do { while (W[0] != FREE) {} } while (atomicExchange(W[0], 1u) != FREE);" + add + "W[0] = FREE;", 0},
		{"ticket", "uint mine = atomicAdd(W[0], 1u); while (atomicAdd(W[1], 0u) != mine) {}" + add + "atomicAdd(W[1], 1u);", waiters},
		{"released in the loop", "for (bool done = false; !done;) if (atomicExchange(W[0], 1u) == FREE) {" + add + "done = true; W[0] = FREE; }", 0},
		{"one inside another, in a loop", `for (uint n = 0u; n < 3u; n++) {
			while (atomicExchange(W[8 + (i + n) % 5u], 1u) != FREE) {}
			if (n == i % 3u) { while (atomicExchange(W[0], 1u) != FREE) {}` + add + `W[0] = FREE; }
			atomicExchange(W[8 + (i + n) % 5u], FREE); }`, 0},
	} {
		programs = append(programs, inBothLanguages(program{name: lock.name, whole: func(_ []uint32, _ parameters, dst []uint32) {
			dst[0] += lock.tickets
			dst[1] += lock.tickets
			dst[2] += waiters * (waiters - 1) / 2
		}}, lock.body))
	}
	runAll(t, programs)
}

func TestWaitsForOtherInvocationsEnd(t *testing.T) {
	runAll(t, []program{
		inBothLanguages(program{
			name: "for the one before, in any workgroup", fires: "waits:",
			want: func(_ []uint32, _ parameters, i uint32) uint32 { return i * (i + 1) / 2 },
		}, "uint sum = 0u; if (i > 0u) do sum = W[i - 1u]; while (sum == FREE); W[i] = sum + i;"),
		inBothLanguages(program{
			name: "for the next of the workgroup", fires: "waits:",
			want: func(_ []uint32, _ parameters, i uint32) uint32 { return 80 - i%80 },
		}, "if (lid == 79u) W[i] = 1u; else { while (W[i + 1u] == FREE) {} W[i] = W[i + 1u] + 1u; }"),
		inBothLanguages(program{
			name: "for an earlier workgroup, between barriers",
			want: func(_ []uint32, _ parameters, i uint32) uint32 { return i + 7*(i/80) },
		}, `if (lid == 0u && i > 0u) while (W[i - 80u] == FREE) {}
			barrier(); uint before = i >= 80u ? W[i - lid - 80u] + 87u : 0u; barrier(); W[i] = before + lid;`),
	})
}
