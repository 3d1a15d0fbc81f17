package cpu_test

import "testing"

// A wide access starts where no access of the source does, and must not inherit its alignment.
func TestWideAccessesAreNotOveraligned(t *testing.T) {
	runAll(t, []program{{
		name: "part of a long vector", local: 64, groups: 2,
		opencl: `uint8 v = ((global uint8 *)src)[i]; dst[i] = v.s0 + v.s1 * v.s2 + v.s4;`,
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			return src[8*i] + src[8*i+1]*src[8*i+2] + src[8*i+4]
		},
	}, {
		name: "the field before a vector", local: 64, groups: 2,
		opencl: `typedef struct { uint a, b, c, d; uint4 v; } record; main:
			global record *r = (global record *)src + i; uint4 v = r->v; dst[i] = v.x + v.y * v.z + v.w + r->d;`,
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			return src[8*i+4] + src[8*i+5]*src[8*i+6] + src[8*i+7] + src[8*i+3]
		},
	}})
}

// A branch makes the bounds test needless, so the load must stay behind that branch.
func TestProvedLoadStaysBehindItsProof(t *testing.T) {
	runAll(t, []program{{
		name: "table", local: 64, groups: 1, runs: []parameters{{3}, {1_000_000_000}},
		glsl: `const uint table[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}; main:
			dst[i] = 0; if (p.x < 8) dst[i] = table[p.x + lid % 32 / 8];`,
		want: func(_ []uint32, p parameters, i uint32) uint32 {
			if p[0] >= 8 {
				return 0
			}
			return p[0] + i%32/8 + 1
		},
	}})
}
