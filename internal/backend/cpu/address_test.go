package cpu_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func clamp(x, low, high int32) uint32 { return uint32(min(max(x, low), high)) }

// Each has runs in which its bet is won, lost, and won by only some subgroups.
func TestBetsOnStrides(t *testing.T) {
	programs := []program{{
		name: "clamp", fires: "interior:", both: `dst[i] = src[clamp(INT(i) + INT(p.x), 0, INT(p.y))];`,
		runs: []parameters{{0, 4000}, {-37 & (1<<32 - 1), 150}, {1<<31 - 100, 90}},
		want: func(src []uint32, p parameters, i uint32) uint32 { return src[clamp(int32(i+p[0]), 0, int32(p[1]))] },
	}, {
		name: "rows and columns", fires: "wide ones", both: `uint k = i + p.z; dst[i] = src[(k / p.x % 8) * p.y + k % p.x % 256];`,
		runs: []parameters{{64, 100}, {50, 300, 7}, {1, 9}, {3, 200, 1<<32 - 90}, {1 << 31, 5, 1<<31 - 20}},
		want: func(src []uint32, p parameters, i uint32) uint32 {
			k := i + p[2]
			return src[k/p[0]%8*p[1]+k%p[0]%256]
		},
	}, {
		name: "signed quotient", fires: "wide ones", both: `int k = INT(i + p.y); dst[i] = src[2000 + k - k / INT(p.x) * (INT(p.x) - 1)];`,
		runs: []parameters{{64}, {40, 1<<32 - 100}, {1<<32 - 70, 5}, {1<<32 - 1}},
		want: func(src []uint32, p parameters, i uint32) uint32 {
			k, d := int32(i+p[1]), int32(p[0])
			return src[2000+k-k/d*(d-1)]
		},
	}, {
		name: "blocks", fires: "wide ones", both: `uint k = p.x + 8 * i; dst[i] = src[k / 32 % 128 * 5 + k % 32 / 8];`,
		runs: []parameters{{0}, {64}, {7}, {9}, {1<<32 - 256}},
		want: func(src []uint32, p parameters, i uint32) uint32 {
			k := p[0] + 8*i
			return src[k/32%128*5+k%32/8]
		},
	}, {
		name: "butterfly", fires: "wide ones", both: `dst[i] = src[2 * i - (i & (p.x - 1))] - src[i ^ p.x] + src[(i >> p.y) + i];`,
		runs: []parameters{{1, 0}, {4, 2}, {16, 4}, {128, 7}, {48, 5}},
		want: func(src []uint32, p parameters, i uint32) uint32 {
			return src[2*i-i&(p[0]-1)] - src[i^p[0]] + src[i>>p[1]+i]
		},
	}, {
		name: "ring", fires: "wide ones", both: `uint k = i + p.x; dst[i] = src[k >= p.y ? k - p.y : k] + src[i == p.z ? 4000 : i + 1];`,
		runs: []parameters{{0, 1000, 1000}, {5, 100, 0}, {64, 64, 95}},
		want: func(src []uint32, p parameters, i uint32) uint32 {
			k, next := i+p[0], i+1
			if k >= p[1] {
				k -= p[1]
			}
			if i == p[2] {
				next = 4000
			}
			return src[k] + src[next]
		},
	}, {
		name: "join", both: `uint k = i; if (src[i] < p.x) { dst[i + 1024] = 1; k += 500; } dst[i] = src[k];`,
		runs: []parameters{{0}, {1<<32 - 1}, {1 << 26}, {1 << 31}},
		whole: func(src []uint32, p parameters, dst []uint32) {
			for i := range 192 {
				dst[i] = src[i]
				if src[i] < p[0] {
					dst[i], dst[i+1024] = src[i+500], 1
				}
			}
		},
	}}
	for i := range programs {
		p := &programs[i]
		p.glsl, p.opencl = "#define INT int\nmain:", "#define INT (int)\nmain:"
		p.local, p.groups, p.isContiguous = 64, 3, true
	}
	runAll(t, programs)
}

func TestRecords(t *testing.T) {
	runAll(t, []program{{
		name: "fields of a gathered record", fires: "record are loaded at once", local: 64, groups: 2, runs: []parameters{{0}, {1 << 31}},
		both: `uint k = src[i] % 500 * 8; dst[i] = src[i] >= p.x ? src[k] + 3 * src[k + 1] + 5 * src[k + 2] + 7 * src[k + 3] + 9 * src[k + 5] + src[k + 6] : 1;`,
		want: func(src []uint32, p parameters, i uint32) uint32 {
			if k := src[i] % 500 * 8; src[i] >= p[0] {
				return src[k] + 3*src[k+1] + 5*src[k+2] + 7*src[k+3] + 9*src[k+5] + src[k+6]
			}
			return 1
		},
	}, {
		name: "a record across the end", local: 32, groups: 2,
		glsl: `uint k = (4080 + src[i] % 20); dst[i] = src[k] + 3 * src[k + 1] + 5 * src[k + 2] + 7 * src[k + 3];`,
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			k := 4080 + src[i]%20
			return at(src, k) + 3*at(src, k+1) + 5*at(src, k+2) + 7*at(src, k+3)
		},
	}, {
		name: "scattered records", local: 64, groups: 2,
		opencl: `if (src[i] & 3) ((global uint4 *)dst)[(i * 37 + p.x * i) % 128] = (uint4)(i, src[i], 7, ~i);`,
		glsl:   `layout(binding = 1) buffer Quads { uvec4 quads[]; }; main: if ((src[i] & 3) != 0) quads[(i * 37 + p.x * i) % 128] = uvec4(i, src[i], 7, ~i);`,
		whole: func(src []uint32, _ parameters, dst []uint32) {
			for i := range uint32(128) {
				if src[i]&3 != 0 {
					copy(dst[i*37%128*4:], []uint32{i, src[i], 7, ^i})
				}
			}
		},
	}, {
		name: "bytes and halves", fires: "words:", local: 32, groups: 2,
		opencl: `global uchar *b = (global uchar *)src + src[i] % 999 * 6; uchar4 v = ((global uchar4 *)src)[src[i] % 77];
			((global uchar4 *)dst)[i] = v.wzyx + (uchar4)(b[0], b[1], b[3], ((global ushort *)b)[2] >> 8);`,
		want: func(src []uint32, _ parameters, i uint32) (packed uint32) {
			byteAt := func(n uint32) uint32 { return src[n/4] >> (n % 4 * 8) }
			for n, offset := range [...]uint32{0, 1, 3, 5} {
				packed |= (byteAt(src[i]%77*4+3-uint32(n)) + byteAt(src[i]%999*6+offset)) & 255 << (8 * n)
			}
			return packed
		},
	}, {
		name: "a row for each invocation", fires: "iterations at a time", local: 32, groups: 2, runs: []parameters{{0}, {3}, {4}, {8}, {13}, {64}},
		both: `uint sum = 0; for (uint k = 0; k < p.x; k++) sum = sum * 3 + src[i * p.x + k]; dst[i] = sum;`,
		want: func(src []uint32, p parameters, i uint32) (sum uint32) {
			for k := range p[0] {
				sum = sum*3 + src[i*p[0]+k]
			}
			return sum
		},
	}, {
		name: "a loop over the grid", fires: "without masks while|walk over the grid", local: 64, groups: 2, runs: []parameters{{0, 128}, {100, 128}, {128, 128}, {1000, 128}, {4096, 77}},
		both: `uint sum = 0, k = i; if (i < p.x) do { sum = sum * 3 + src[k]; k += p.y; } while (k < p.x);
			for (uint n = i; n < p.x; n += p.y) sum += src[n] >> 3; dst[i] = sum + k;`,
		want: func(src []uint32, p parameters, i uint32) uint32 {
			sum, rest, k := uint32(0), uint32(0), i
			for ; k < p[0]; k += p[1] {
				sum, rest = sum*3+src[k], rest+src[k]>>3
			}
			return sum + rest + k
		},
	}})
}

func TestLanesRunAlongTheContiguousAxis(t *testing.T) {
	runAll(t, []program{{
		name: "x picks the row", fires: "run along y", local: 6, extraRows: 15, groups: 3, runs: []parameters{{16}, {50}}, isContiguous: true,
		glsl:   `uint y = gl_GlobalInvocationID.y; dst[i * p.x + y] = src[i * p.x + y] + gl_LocalInvocationIndex;`,
		opencl: `uint y = get_global_id(1); dst[i * p.x + y] = src[i * p.x + y] + get_local_linear_id();`,
		whole: func(src []uint32, p parameters, dst []uint32) {
			for cell := range uint32(18 * 16) {
				x, y := cell/16, cell%16
				dst[x*p[0]+y] = src[x*p[0]+y] + y*6 + x%6
			}
		},
	}})
}

// The tile is read across its rows, which suits lanes along y. But all rows of the workgroup read it alike, and the copies suit x.
func TestATiledProductKeepsItsLanesAlongX(t *testing.T) {
	for element, remark := range map[string]string{"uint": "two runs are blended", "ulong": "2 fields of each lane's record"} {
		runAll(t, []program{{
			name: element, local: 8, extraRows: 7, groups: 1, runs: []parameters{{2, 16}, {3, 29}},
			fires: "512: width: 64 lanes run along x|" + remark,
			opencl: "typedef " + element + ` T; main:
				local T left[16][17], right[16][17];
				uint y = get_local_id(1);
				T sums[2] = {0, 0};
				for (uint step = 0; step < p.x; step++) {
					for (uint n = 0; n < 4; n++) {
						uint row = 2 * y + n / 2, column = 2 * lid + n % 2;
						left[row][column] = src[(16 * step + row) * p.y + column];
						right[row][column] = src[(16 * step + row) * p.y + column + 2048];
					}
					barrier(CLK_LOCAL_MEM_FENCE);
					for (uint k = 0; k < p.y / 2; k += 2) {
						sums[0] += left[2 * lid][k] * right[k][y];
						sums[1] += left[2 * lid][k + 1] * right[k + 1][y];
					}
					barrier(CLK_LOCAL_MEM_FENCE);
				}
				dst[8 * y + lid] = sums[0] + sums[1];`,
			whole: func(src []uint32, p parameters, dst []uint32) {
				for i := range uint32(64) {
					dst[i] = 0
					for step := range p[0] {
						for k := range p[1] / 2 {
							dst[i] += src[(16*step+2*(i%8))*p[1]+k] * src[(16*step+k)*p[1]+i/8+2048]
						}
					}
				}
			},
		}})
	}
}

func TestWorkOnBytesTakesMoreLanes(t *testing.T) {
	const count = 25
	var network strings.Builder
	for k := range count {
		fmt.Fprintf(&network, "uchar v%d = ((global uchar *)src)[i + 128 * %[1]d];", k)
	}
	for round := range count/2 + 1 {
		for k := range count - 1 - round {
			fmt.Fprintf(&network, "{ uchar low = min(v%d, v%d); v%[2]d = max(v%[1]d, v%[2]d); v%[1]d = low; }", k, k+1)
		}
	}
	runAll(t, []program{{
		name: "a sorting network", local: 64, groups: 2, fires: "512: width: 64 lanes run along x",
		opencl: network.String() + "dst[i] = v12;",
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			values := make([]uint32, count)
			for k := range uint32(count) {
				values[k] = bytesAt(src, i+128*k, 1)
			}
			slices.Sort(values)
			return values[count/2]
		},
	}})
}

func TestQuads(t *testing.T) {
	runAll(t, []program{{
		name: "two to a record", local: 32, groups: 2, isContiguous: true,
		opencl: `uint8 v = ((global uint8 *)src)[i]; ((global uint8 *)dst)[i] = v.s76543210 + v.s0;`,
		glsl: `struct Pair { uvec4 a, b; }; layout(binding = 0) buffer S { Pair from[]; }; layout(binding = 1) buffer D { Pair to[]; };
			main: Pair v = from[i]; to[i] = Pair(v.b.wzyx + v.a.x, v.a.wzyx + v.a.x);`,
		whole: func(src []uint32, _ parameters, dst []uint32) {
			for k := range 64 * 8 {
				dst[k] = src[k^7] + src[k&^7]
			}
		},
	}})
}

func TestPointerChasing(t *testing.T) {
	runAll(t, []program{inBothFlavours(program{
		name: "chasing pointers across a barrier", local: 24, groups: 20,
		both: `uint at = i; for (uint k = 0; k < src[i] % 5; k++) at = src[at] % 4096; tile[lid] = at; barrier(); dst[i] = tile[at % 24] + at;`,
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			chase := func(i uint32) uint32 {
				at := i
				for range src[i] % 5 {
					at = src[at] % words
				}
				return at
			}
			return chase(i-i%24+chase(i)%24) + chase(i)
		},
	})})
}

func TestRobustBounds(t *testing.T) {
	runAll(t, []program{{
		name: "buffers", local: 48, groups: 3, runs: []parameters{{4000, 0}, {1<<32 - 50, 4050}, {1<<30 - 9, 1<<32 - 70}, {1<<31 - 9, 1 << 30}},
		glsl: `dst[i + p.y] = src[i + p.x] + 1;`,
		whole: func(src []uint32, p parameters, dst []uint32) {
			for i := range uint32(144) {
				if i+p[1] < words {
					dst[i+p[1]] = at(src, i+p[0]) + 1
				}
			}
		},
	}, {
		name: "private and workgroup arrays", local: 32, groups: 2, runs: []parameters{{0}, {10}, {1<<32 - 5}},
		glsl: `shared uint tile[32], after[32]; main:
			uint own[20]; for (uint k = 0; k < 20; k++) own[k] = k + 1;
			tile[lid] = after[lid] = 9; barrier();
			own[lid + p.x] = 100; tile[lid + p.x] = 1000; barrier();
			dst[i] = own[lid + p.x] + own[lid + p.x + 1] + tile[lid + p.x] + after[lid];`,
		want: func(_ []uint32, p parameters, i uint32) uint32 {
			k, sum := i%32+p[0], uint32(9)
			for _, part := range [...]struct {
				inside bool
				value  uint32
			}{{k < 20, 100}, {k+1 < 20, k + 2}, {k < 32, 1000}} {
				if part.inside {
					sum += part.value
				}
			}
			return sum
		},
	}})
}

func TestRowsOfUnevenLength(t *testing.T) {
	runAll(t, []program{{
		name: "sparse product", fires: "iterations at a time", local: 64, groups: 3, runs: []parameters{{1}, {13}, {40}},
		both: `uint sum = 0, j = src[i] % 4000, end = j + src[i + 1] % p.x;
			for (; j < end; j++) sum = 3 * sum + src[j] * src[src[j + 1] % 4096];
			dst[i] = sum + j;`,
		want: func(src []uint32, p parameters, i uint32) (sum uint32) {
			j := src[i] % 4000
			for end := j + src[i+1]%p[0]; j < end; j++ {
				sum = 3*sum + src[j]*src[src[j+1]%4096]
			}
			return sum + j
		},
	}, {
		name: "search that may stop early", local: 64, groups: 3, runs: []parameters{{3}, {30}},
		both: `uint j = src[i] % 4000, end = j + i % 50;
			for (; j < end; j++) if (src[j] % p.x == 0) break;
			dst[i] = j;`,
		want: func(src []uint32, p parameters, i uint32) uint32 {
			j := src[i] % 4000
			for end := j + i%50; j < end && src[j]%p[0] != 0; {
				j++
			}
			return j
		},
	}})
}

func TestTilesWithHalos(t *testing.T) {
	var programs []program
	for _, side := range []uint32{10, 18, 34} {
		const rows = 7
		p := program{name: fmt.Sprint(side, " wide"), fires: "without masks while", local: 64, groups: 3, runs: []parameters{{100, 0}, {40, 2}, {9, 5}}}
		p.both = fmt.Sprintf(`int left = int(i - lid) / 4 - int(p.y), w = int(p.x);
			for (int k = int(lid); k < %[1]d * %[2]d; k += 64) tile[k / %[1]d * (%[1]d + 1) + k %% %[1]d] = src[k / %[1]d * w + clamp(left + k %% %[1]d, 0, w - 1)];
			barrier();
			dst[i] = tile[lid %% %[2]d * (%[1]d + 1) + lid %% %[1]d];`, side, rows)
		p.want = func(src []uint32, p parameters, i uint32) uint32 {
			lid := i % 64
			return src[lid%rows*p[0]+uint32(min(max(int((i-lid)/4+lid%side)-int(p[1]), 0), int(p[0])-1))]
		}
		p = inBothFlavours(p)
		p.opencl = strings.ReplaceAll(p.opencl, "int(", "(int)(")
		programs = append(programs, p)
	}
	runAll(t, programs)
}

func TestLoadsThatALoopRepeats(t *testing.T) {
	trips := []parameters{{0}, {1}, {5}}
	runAll(t, []program{{
		name: "unchanged, and some out of range", local: 64, groups: 2, runs: trips,
		glsl: `uint sum = 0; for (uint k = 0; k < p.x; k++) if (k <= lid % 3) sum += src[i * 37] + k; dst[i] = sum;`,
		want: func(src []uint32, p parameters, i uint32) (sum uint32) {
			for k := range min(p[0], i%64%3+1) {
				sum += at(src, i*37) + k
			}
			return sum
		},
	}, {
		name: "of what it writes", local: 64, groups: 2, runs: trips,
		glsl: `uint own[12]; for (int k = 0; k < 12; k++) own[k] = k;
			dst[i] = 1;
			for (uint k = 0; k < p.x; k++) own[k] += own[lid % 12];
			for (uint k = 0; k < p.x; k++) dst[i] += dst[i] + own[k];`,
		want: func(_ []uint32, p parameters, i uint32) uint32 {
			own, sum := [...]uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, uint32(1)
			for k := range p[0] {
				own[k] += own[i%64%12]
				sum += sum + own[k]
			}
			return sum
		},
	}})
}

func TestConstantTables(t *testing.T) {
	var programs []program
	for _, length := range []uint32{9, 16, 31} {
		entry := func(k uint32) uint32 { return k*k + 5 }
		var entries []string
		for k := range length {
			entries = append(entries, fmt.Sprintf("%du", entry(k)))
		}
		list := strings.Join(entries, ", ")
		programs = append(programs, program{
			name: fmt.Sprint(length, " words"), fires: "permutation", local: 64, groups: 2,
			glsl:   fmt.Sprintf("const uint table[] = {%s}; main: uint k = src[i] %% 40; dst[i] = table[k] + 1000 * table[k / 8 + 1];", list),
			opencl: fmt.Sprintf("constant uint table[] = {%s}; main: uint k = src[i] %% 40; dst[i] = (k < %d ? table[k] : 0) + 1000 * table[k / 8 + 1];", list, length),
			want: func(src []uint32, _ parameters, i uint32) uint32 {
				k := src[i] % 40
				if k >= length {
					return 1000 * entry(k/8+1)
				}
				return entry(k) + 1000*entry(k/8+1)
			},
		})
	}
	runAll(t, programs)
}

// One lane would do the atomics as fast, but would use a word of each cache line.
func TestALoopOverTheGridKeepsItsLanes(t *testing.T) {
	runAll(t, []program{{
		name: "histogram", fires: "32 lanes run along x", local: 64, groups: 2, runs: []parameters{{300}},
		opencl: `for (uint k = i; k < p.x; k += 128) for (uint b = 0; b < 4; b++) atomic_add(&dst[(src[k] >> 8 * b) & 63], 1);`,
		whole: func(src []uint32, p parameters, dst []uint32) {
			for k := range 4 * p[0] {
				dst[src[k/4]>>(k%4*8)&63]++
			}
		},
	}})
}
