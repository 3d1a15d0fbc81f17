package cpu_test

import (
	"strings"
	"testing"
)

// inBothFlavours spells a body that uses the workgroup array tile for each language.
func inBothFlavours(p program) program {
	p.glsl = "shared uint tile[256]; main:" + p.both
	p.opencl = "local uint tile[256];" + strings.ReplaceAll(p.both, "barrier()", "barrier(CLK_LOCAL_MEM_FENCE)")
	p.both = ""
	return p
}

func TestBarriers(t *testing.T) {
	const local = 72
	neighbour := func(i, by uint32) uint32 { return i - i%local + (i%local+by)%local }
	programs := []program{{
		name: "under a test of the id that all pass", runs: []parameters{{local}, {0}},
		both: `uint x = src[i]; if (lid < p.x) { tile[lid] = x; barrier(); x = tile[(lid + 5) % 72]; } dst[i] = x;`,
		want: func(src []uint32, p parameters, i uint32) uint32 { return src[neighbour(i, 5*min(p[0], 1))] },
	}, {
		name: "in a loop whose count is read from workgroup memory", runs: []parameters{{0}, {3}},
		both: `if (lid == 71) tile[255] = p.x; barrier();
			uint x = src[i]; for (uint k = 0; k < tile[255]; k++) { tile[lid] = x; barrier(); x = tile[(lid + 1) % 72]; barrier(); } dst[i] = x;`,
		want: func(src []uint32, p parameters, i uint32) uint32 { return src[neighbour(i, p[0])] },
	}, {
		name: "in a loop whose ends both depend on the id", runs: []parameters{{2}},
		both: `uint x = src[i]; for (uint k = lid; k < lid + p.x; k++) { tile[lid] = x + k; barrier(); x = tile[(lid + 1) % 72]; barrier(); } dst[i] = x;`,
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			return src[neighbour(i, 2)] + (i+2)%local + (i+1)%local + 1
		},
	}, {
		name: "with 16 KiB of each invocation's own across it", runs: []parameters{{4096}},
		both: `uint own[4096]; for (uint k = 0; k < p.x; k++) own[k] = src[k] ^ i;
			tile[lid] = src[i] % 4096; barrier(); dst[i] = own[tile[(lid + 9) % 72]] - own[lid];`,
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			return src[src[neighbour(i, 9)]%4096] ^ i - (src[i%local] ^ i)
		},
	}, {
		name: "after some workgroups have left",
		both: `if (i / 72 == 1) { dst[i] = 0; return; } tile[lid] = src[i]; barrier(); dst[i] = tile[(lid + 71) % 72];`,
		want: func(src []uint32, _ parameters, i uint32) uint32 { return src[neighbour(i, 71)] * (1 - i/local%2) },
	}, {
		name: "between masked stores to workgroup memory",
		both: `tile[lid] = 1; barrier(); if ((src[i] & 1) != 0) tile[lid] = 2; barrier(); dst[i] = tile[(lid + 3) % 72];`,
		want: func(src []uint32, _ parameters, i uint32) uint32 { return 1 + src[neighbour(i, 3)]&1 },
	}}
	for i, p := range programs {
		p.local, p.groups = local, 3
		programs[i] = inBothFlavours(p)
	}
	runAll(t, programs)
}

func TestManyValuesAcrossABarrier(t *testing.T) {
	const count = 100
	var before, after strings.Builder
	for k := range count {
		name := "v" + string(rune('a'+k/26)) + string(rune('a'+k%26))
		before.WriteString("uint " + name + " = src[at++];")
		after.WriteString("sum = sum * 3 + " + name + ";")
	}
	runAll(t, []program{inBothFlavours(program{
		name: "in registers", local: 40, groups: 2,
		both: "uint at = i, sum = 0;" + before.String() + "tile[lid] = i; barrier();" + after.String() + "dst[i] = sum + tile[39 - lid];",
		want: func(src []uint32, _ parameters, i uint32) (sum uint32) {
			for _, x := range src[i:][:count] {
				sum = sum*3 + x
			}
			return sum + i/40*40 + 39 - i%40
		},
	})})
}

func TestWorkgroupCollectives(t *testing.T) {
	runAll(t, []program{{
		name: "reduce, scan and broadcast", local: 40, groups: 2,
		opencl: `dst[i] = work_group_reduce_max(src[i]) + work_group_scan_exclusive_add(src[i]) + work_group_broadcast(src[i], 33) + work_group_any(lid == 39);`,
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			group, most, sum := src[i/40*40:][:40], uint32(0), uint32(0)
			for lid, x := range group {
				most = max(most, x)
				if uint32(lid) < i%40 {
					sum += x
				}
			}
			return most + sum + group[33] + 1
		},
	}, {
		name: "strided copy", local: 24, groups: 2,
		opencl: `local uint tile[50]; event_t done = async_work_group_strided_copy(tile, src + get_group_id(0), 50, 3, 0);
			wait_group_events(1, &done); dst[i] = tile[49 - lid];`,
		want: func(src []uint32, _ parameters, i uint32) uint32 { return src[i/24+3*(49-i%24)] },
	}})
}
