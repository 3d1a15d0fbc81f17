package cpu_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/hostmem/fenced"
)

// bytesAt reads a number of up to four bytes from anywhere in the words.
func bytesAt(src []uint32, offset, size uint32) uint32 {
	var word [4]byte
	copy(word[:size], unsafe.Slice((*byte)(unsafe.Pointer(&src[0])), 4*len(src))[offset:])
	return binary.LittleEndian.Uint32(word[:])
}

// scalings are a step in sixteenths and a start. The steep ones do not fit a stretch.
var scalings = []parameters{{0, 5}, {7, 0}, {16, 1}, {23, 2}, {31, 3}, {33, 0}, {42, 7}, {130, 1}}

func scaled(p parameters, i uint32) uint32 { return uint32(float32(i*p[0])/16) + p[1] }

const scaledIndex = "uint at = (uint)((float)i * (p.x * 0.0625f)) + p.y;"

func TestStretches(t *testing.T) {
	const row, rows, table = "lie close together", "the end of one row", "a table in memory"
	tile := func(p parameters, i uint32) uint32 { return (i%64+p[2])/20*p[0] + (i%64+p[2])%20 + p[1] }
	tiles := []parameters{{20, 0, 0}, {100, 3, 7}, {1021, 1, 19}, {0, 0, 2}, {1000, 30, 0}}
	programs := []program{
		{
			name: "pixels of three bytes", fires: row, runs: scalings,
			opencl: scaledIndex + "uchar3 c = vload3(at, (global uchar *)src); dst[i] = c.x | c.y << 8 | c.z << 16;",
			want:   func(src []uint32, p parameters, i uint32) uint32 { return bytesAt(src, 3*scaled(p, i), 3) },
		},
		{
			name: "words that straddle", fires: row, runs: scalings,
			opencl: scaledIndex + "dst[i] = as_uint(vload4(0, (global uchar *)src + 3 * at));",
			want:   func(src []uint32, p parameters, i uint32) uint32 { return bytesAt(src, 3*scaled(p, i), 4) },
		},
		{
			name: "words that claim an alignment", fires: row, runs: scalings,
			opencl: scaledIndex + "dst[i] = *(global uint *)((global uchar *)src + (int)(at * 2));",
			want:   func(src []uint32, p parameters, i uint32) uint32 { return bytesAt(src, 2*scaled(p, i), 4) },
		},
		{
			name: "halves, in some lanes", fires: row, runs: scalings,
			opencl: scaledIndex + "dst[i] = i % 97 == 5 ? 1 : ((global ushort *)src)[at];",
			want: func(src []uint32, p parameters, i uint32) uint32 {
				if i%97 == 5 {
					return 1
				}
				return bytesAt(src, 2*scaled(p, i), 2)
			},
		},
		{
			name: "up to and past the end", fires: row, runs: append([]parameters{{11, words - 100}, {20, words - 21}}, scalings...),
			glsl: "dst[i] = src[uint(float(i) * (p.x * 0.0625)) + p.y];",
			want: func(src []uint32, p parameters, i uint32) uint32 { return at(src, scaled(p, i)) },
		},
		{
			name: "a tile's rows of words", fires: rows, runs: tiles,
			both: "uint n = lid + p.z; dst[i] = src[n / 20 * p.x + n % 20 + p.y];",
			want: func(src []uint32, p parameters, i uint32) uint32 { return at(src, tile(p, i)) },
		},
		{
			name: "a tile's rows of bytes", fires: rows, runs: tiles,
			opencl: "uint n = lid + p.z; dst[i] = ((global uchar *)src)[n / 20 * p.x + n % 20 + p.y];",
			want:   func(src []uint32, p parameters, i uint32) uint32 { return bytesAt(src, tile(p, i), 1) },
		},
		{
			name: "a table of bytes for each run of lanes", fires: table, runs: []parameters{{64, 0}, {40, 3}, {1, 4000}, {256, 3901}},
			opencl: "dst[i] = ((global uchar *)src)[(int)(i / p.x * 37 + p.y) + (uchar)src[i]];",
			want: func(src []uint32, p parameters, i uint32) uint32 {
				return bytesAt(src, i/p[0]*37+p[1]+src[i]&255, 1)
			},
		},
		{
			name: "a table of words", fires: table, runs: []parameters{{0}, {1}, {900}, {words - 256}},
			both: "dst[i] = src[p.x + (src[i] >> 24)];",
			want: func(src []uint32, p parameters, i uint32) uint32 { return src[p[0]+src[i]>>24] },
		},
		{
			name: "a table that a difference indexes", fires: table,
			opencl: "dst[i] = (src + 64)[(int)(src[i] & 31) - (int)(src[i] >> 31)];",
			want:   func(src []uint32, _ parameters, i uint32) uint32 { return src[64+src[i]&31-src[i]>>31] },
		},
	}
	for _, c := range []struct {
		element string
		count   uint32
	}{{"uchar", 251}, {"ushort", 3}, {"ushort", 100}, {"uint", 47}, {"uint", 256}} {
		var entries []string
		for i := range c.count {
			entries = append(entries, fmt.Sprint(i*i%255))
		}
		programs = append(programs, program{
			name: fmt.Sprintf("a constant of %d %ss", c.count, c.element), fires: "elements is looked up",
			opencl: fmt.Sprintf("constant %s table[] = {%s}; main: dst[i] = table[src[i] %% %d];", c.element, strings.Join(entries, ","), c.count),
			want:   func(src []uint32, _ parameters, i uint32) uint32 { return src[i] % c.count * (src[i] % c.count) % 255 },
		})
	}
	for i := range programs {
		programs[i].local, programs[i].groups = 64, 4
	}
	runAll(t, programs)
}

func TestAStretchStaysInMappedMemory(t *testing.T) {
	memory, err := fenced.Copy(make([]byte, 4*words), fenced.End, 4) // whole pages, so both ends are fenced
	if err != nil {
		t.Fatal(err)
	}
	defer memory.Free()
	src := unsafe.Slice((*uint32)(unsafe.Pointer(&memory.Data[0])), words)
	for i := range src {
		src[i] = uint32(i) * 0x9e3779b1
	}
	for index, place := range map[string]func(i uint32) uint32{
		"(int)((float)i * 0.75f)":        func(i uint32) uint32 { return i * 3 / 4 },
		"i / 20 * 22 + i % 20":           func(i uint32) uint32 { return i/20*22 + i%20 },
		"(uchar)((dst[i] + i * 7) % 50)": func(i uint32) uint32 { return i * 7 % 50 },
	} {
		var last uint32
		for i := range uint32(64) {
			last = max(last, place(i))
		}
		p := program{local: 64, opencl: "dst[i] = ((global uchar *)src)[(int)p.x + (int)(" + index + ")];"}
		kernel := p.compile(t, p.sources()[0].compile(t), configuration{vectorBits: 512, lanes: 16})
		if !strings.Contains(p.remarks, "permut") {
			t.Errorf("%s is not a stretch:\n%s", index, p.remarks)
		}
		for _, start := range []uint32{0, 4*words - 1 - last} {
			got := make([]uint32, words)
			if err := dispatch(t, kernel, 1, src, got, parameters{start}); err != nil {
				t.Fatal(err)
			}
			for i := range uint32(64) {
				if want := bytesAt(src, start+place(i), 1); got[i] != want {
					t.Fatalf("%s from %d: dst[%d] = %d, want %d", index, start, i, got[i], want)
				}
			}
		}
	}
}

func TestMirroredCoordinates(t *testing.T) {
	mirror := func(src []uint32, p parameters, i uint32) uint32 {
		x, n := int32(i-p[0]), int32(p[1])
		return at(src, uint32(min(max(x, -x), 2*n-2-x)))
	}
	runs := []parameters{{0, 300}, {3, 250}, {40, 130}, {17, 200}}
	runAll(t, []program{
		{
			name: "by minimum and maximum", local: 64, groups: 4, isContiguous: true, runs: runs, want: mirror,
			glsl:   "int x = int(i - p.x); dst[i] = src[min(max(x, -x), 2 * int(p.y) - 2 - x)];",
			opencl: "int x = (int)(i - p.x); dst[i] = src[min(max(x, -x), 2 * (int)(p.y) - 2 - x)];",
		},
		{
			name: "by selects", local: 64, groups: 4, isContiguous: true, runs: runs, want: mirror,
			glsl:   "int x = int(i - p.x), n = int(p.y); x = x < 0 ? -x : x; x = x >= n ? 2 * n - 2 - x : x; dst[i] = src[x];",
			opencl: "int x = (int)(i - p.x), n = (int)(p.y); x = x < 0 ? -x : x; x = x >= n ? 2 * n - 2 - x : x; dst[i] = src[x];",
		},
		{
			name: "where the mirror image wraps", local: 64, groups: 4, want: mirror,
			runs: []parameters{{math.MaxInt32 - 20, 9}, {5, math.MaxInt32/2 + 30}, {1 << 31, 0}, {5, 1<<30 + 1<<31 + 40}},
			glsl: "int x = int(i - p.x); dst[i] = src[min(max(x, -x), 2 * int(p.y) - 2 - x)];",
		},
		{
			name: "rounded down", local: 64, groups: 4, isContiguous: true, runs: []parameters{{0}, {1}, {7}, {10}},
			opencl: "dst[i] = *(global uint *)((global uchar *)src + (int)((i * 4 + p.x) & ~3u));",
			want:   func(src []uint32, p parameters, i uint32) uint32 { return src[i+p[0]/4] },
		},
	})
}

func TestBytesAreGatheredAtAnyScale(t *testing.T) {
	for _, scale := range []uint32{1, 2, 3, 4, 6, 8} {
		runAll(t, []program{{
			name: fmt.Sprint(scale), local: 64, groups: 2, runs: []parameters{{0}, {1}, {2}, {3}},
			opencl: fmt.Sprintf("typedef struct { uchar b[%d]; } S; main: dst[i] = ((global S *)((global uchar *)src + 8000 + p.x))[(int)src[i] %% 900].b[0];", scale),
			want: func(src []uint32, p parameters, i uint32) uint32 {
				return bytesAt(src, 8000+p[0]+uint32(int32(src[i])%900)*scale, 1)
			},
		}})
	}
}

func TestALongArmsAccessesDropTheirMasks(t *testing.T) {
	const steps = 40
	runAll(t, []program{{
		name: "up to a count", local: 64, groups: 3, fires: "drops its mask", runs: []parameters{{0}, {1}, {64}, {101}, {192}},
		both: "if (i < p.x) { uint x = src[i]; " + strings.Repeat("x = x * 3 ^ x >> 5; ", steps) + "dst[i] = x; }",
		want: func(src []uint32, p parameters, i uint32) uint32 {
			if i >= p[0] {
				return untouched
			}
			x := src[i]
			for range steps {
				x = x*3 ^ x>>5
			}
			return x
		},
	}})
}

// The loops are those of a matrix times a vector, whose lanes have counts of their own that are mostly equal.
func TestLoopsWhoseLanesCountAlike(t *testing.T) {
	const count = "uint n = p.x / 32 + uint(lid < p.x % 32), k = 0, sum = 0;"
	countOf := func(p parameters, i uint32) uint32 { return (p[0] + 31 - i%32) / 32 }
	pairs := func(src []uint32, p parameters, i uint32) (sum uint32) {
		for k := range countOf(p, i) {
			first := p[1]*(i/32) + 64*k + 2*(i%32)
			sum += at(src, first) ^ 3*at(src, first+1)
		}
		return sum
	}
	const pair = "{ uint first = p.y * gl_WorkGroupID.x + 64 * k + 2 * lid; sum += src[first] ^ 3 * src[first + 1]; }"
	runs := []parameters{{0, 0}, {16, 64}, {128, 256}, {150, 300}, {127, 1}, {255, 1900}, {96, 1990}, {64, 1<<31 - 9}}
	runAll(t, []program{{
		name: "a load in bounds needs no mask", local: 32, groups: 3, runs: runs, want: pairs,
		fires: "drops a mask that it would have to spread|the next workgroups' rows are prefetched",
		glsl:  count + "for (; k < n; k++) " + pair + " dst[i] = sum;",
	}, {
		name: "a second loop does the rest", local: 32, groups: 3, runs: runs, want: pairs, isContiguous: true,
		glsl: count + "for (; k < (n & ~3); k++) " + pair + " for (; k < n; k++) " + pair + " dst[i] = sum;",
	}})
}
