package cpu_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/pass"
)

func TestPacks(t *testing.T) {
	runAll(t, []program{{
		name: "a tile of sums", local: 32, groups: 2, runs: []parameters{{0}, {5}}, fires: "packs: records of 4 fields are not transposed",
		opencl: `uint4 sum = 1;
			for (uint k = 0; k < p.x; k++) sum += vload4(k * 64 + i, src) * src[k + i / 8];
			vstore4(sum * 3, i, dst);`,
		whole: func(src []uint32, p parameters, dst []uint32) {
			for word := range uint32(4 * 64) {
				sum := uint32(1)
				for k := range p[0] {
					sum += src[k*256+word] * src[k+word/32]
				}
				dst[word] = 3 * sum
			}
		},
	}, {
		name: "beside a clamped index", local: 8, groups: 2, lanes: []int{4, 4}, runs: []parameters{{1}, {99}}, fires: "packs: records of 4",
		opencl: `uint j = min(i, p.x); vstore4(vload4(j, src) + j, i, dst);`,
		whole: func(src []uint32, p parameters, dst []uint32) {
			for word := range uint32(4 * 16) {
				j := min(word/4, p[0])
				dst[word] = src[4*j+word%4] + j
			}
		},
	}, {
		name: "a copy out of workgroup memory", local: 16, groups: 1, runs: []parameters{{16}, {11}}, fires: "packs: records of 4",
		opencl: `typedef struct { uint a, b, c, d; } Record;
			main: local Record rows[16][17];
			for (uint k = 0; k < 16; k++) rows[k][lid] = ((global Record *)src)[k * 16 + lid];
			barrier(CLK_LOCAL_MEM_FENCE);
			for (uint k = 0; k < 16; k++) if (lid < p.x) ((global Record *)dst)[k * 16 + lid] = rows[lid][k];`,
		whole: func(src []uint32, p parameters, dst []uint32) {
			for k := range uint32(16) {
				for lid := range p[0] {
					copy(dst[4*(k*16+lid):][:4], src[4*(lid*16+k):])
				}
			}
		},
	}, {
		name: "a matrix of halves is copied as words", local: 32, groups: 1, fires: "packs: records of 4",
		glsl: `#use EXT_shader_explicit_arithmetic_types
			layout(binding = 0) buffer Matrices { f16mat2x4 matrices[]; };
			layout(binding = 1) buffer Pairs { f16vec2 pairs[]; };
			main: f16mat2x4 m = matrices[i];
			pairs[4 * i] = m[0].xy; pairs[4 * i + 1] = m[0].zw; pairs[4 * i + 2] = m[1].xy; pairs[4 * i + 3] = m[1].zw;`,
		whole: func(src []uint32, _ parameters, dst []uint32) { copy(dst, src[:4*32]) },
	}})
}

// recordProgram writes a random shader in which most statements treat a record's fields alike, and some do not.
func recordProgram(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	n := 2 + random.IntN(3)
	vector, swizzle := fmt.Sprint("uvec", n), func() string { return "." + "wzyxxyzw"[4-n+random.IntN(n+1):][:n] }
	variable := func() string { return pick("a", "b", "c") }
	operand := func() string {
		return pick(variable(), variable(), "records[i + p.y]", "records[9 * lid + 1]", "records[lid % 8 + 40]", "tile[lid]",
			vector+"(p.x)", vector+"(src[i / 8])", vector+"(uvec4(1, p.x, lid, 2))")
	}
	var statement func(depth int) string
	statement = func(depth int) string {
		kind := random.IntN(16)
		switch {
		case kind == 0:
			return variable() + " ^= " + variable() + swizzle() + ";"
		case kind == 1:
			return fmt.Sprintf("%s += %s.y;", variable(), variable())
		case kind < 6 && depth > 0:
			head := pick("if (p.x > 2)", "if (lid < p.z)", "if ((src[i] & 1) == 0)", "for (uint k = 0; k < p.x; k++)", "for (uint k = 0; k < src[i] % 3; k++)")
			return fmt.Sprintf("%s { %s %s }", head, statement(depth-1), statement(depth-1))
		case kind == 6:
			return fmt.Sprintf("results[i + %d] = %s;", 64*(1+random.IntN(3)), variable())
		}
		return fmt.Sprintf("%s = %s %s %s;", variable(), operand(), pick("+", "*", "^", "-"), operand())
	}
	var body strings.Builder
	for i := range 8 {
		body.WriteString(statement(2) + "\n")
		if i == 3 {
			body.WriteString("barrier(); tile[lid] = a; barrier();\n")
		}
	}
	return strings.NewReplacer("VECTOR", vector, "BODY", body.String()).Replace(`#use EXT_scalar_block_layout
		layout(binding = 0, scalar) buffer Records { VECTOR records[]; };
		layout(binding = 1, scalar) buffer Results { VECTOR results[]; };
		shared VECTOR tile[32];
		main: VECTOR a = records[i], b = records[i + 64], c = VECTOR(7); tile[lid] = b;
		BODY results[i] = a + b * c;`)
}

var recordSeeds = flag.Int("records", 6, "how many random programs of records to run")

func TestRandomRecordsAgreeWithOneLane(t *testing.T) {
	t.Setenv(pass.EnvVerify, "1")
	packed := 0
	for seed := range uint64(*recordSeeds) {
		p := program{
			glsl: recordProgram(rand.New(rand.NewPCG(seed, 0))), local: 32, groups: 2, lanes: []int{16, 8},
			runs: []parameters{{3, 5, 32}, {1, words/4 - 20, 13}, {4, words/2 - 9, 0}},
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			module := p.sources()[0].compile(t)
			scalar := p.compile(t, module, configuration{vectorBits: 256, lanes: 1})
			p.whole = func(src []uint32, run parameters, dst []uint32) {
				if err := dispatch(t, scalar, p.groups, src, dst, run); err != nil {
					t.Fatal(err)
				}
			}
			p.check(t, module)
		})
		if strings.Contains(p.remarks, "packs: ") {
			packed++
		}
	}
	if 3*packed < *recordSeeds {
		t.Errorf("only %d programs had a pack", packed)
	}
}

func TestRowsAndShortRecords(t *testing.T) {
	runAll(t, []program{{
		name: "a panel is prefetched", local: 8, extraRows: 3, groups: 1, runs: []parameters{{3, 100}}, fires: "a later iteration's rows are prefetched",
		opencl: `local uint tile[4][8]; uint y = get_local_id(1), sum = 0;
			for (uint k = 0; k < p.x; k++) {
				tile[y][lid] = src[y * p.y + 8 * k + lid];
				barrier(CLK_LOCAL_MEM_FENCE);
				sum += tile[3 - y][lid];
				barrier(CLK_LOCAL_MEM_FENCE);
			}
			dst[8 * y + lid] = sum;`,
		whole: func(src []uint32, p parameters, dst []uint32) {
			for i := range uint32(32) {
				dst[i] = 0
				for k := range p[0] {
					dst[i] += src[(3-i/8)*p[1]+8*k+i%8]
				}
			}
		},
	}, {
		name: "two long words come at once", local: 64, groups: 2, fires: "512: widen: 3 fields of each lane's record",
		opencl: `global ulong *from = (global ulong *)src + src[i] % 2046; if (i % 5 != 0) dst[i] = (from[0] ^ 3 * from[1]) + from[2] >> 16;`,
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			long := func(n uint32) uint64 { return uint64(src[2*n+1])<<32 | uint64(src[2*n]) }
			if n := src[i] % 2046; i%5 != 0 {
				return uint32(((long(n) ^ 3*long(n+1)) + long(n+2)) >> 16)
			}
			return untouched
		},
	}, {
		name: "three bytes come as a word", local: 64, groups: 8, fires: "3 fields of each lane's record",
		opencl: `uchar3 c = vload3(i % 7 == 0 ? 5460 : src[i] % 5461, (global uchar *)src); dst[i] = c.x + 256 * c.y + 65536 * c.z;`,
		want: func(src []uint32, _ parameters, i uint32) (word uint32) {
			record := src[i] % 5461
			if i%7 == 0 {
				record = 5460
			}
			for n := range uint32(3) {
				word |= src[(3*record+n)/4] >> ((3*record + n) % 4 * 8) & 255 << (8 * n)
			}
			return word
		},
	}})
}
