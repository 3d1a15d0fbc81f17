package cpu_test

import (
	"math"
	"testing"
)

const matrixPreamble = `#use KHR_cooperative_matrix
	#use KHR_memory_scope_semantics
	#use KHR_shader_subgroup_basic
	#use EXT_shader_explicit_arithmetic_types
	#define MATRIX(T, USE) coopmat<T, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##USE>
	const int byRows = gl_CooperativeMatrixLayoutRowMajor, byColumns = gl_CooperativeMatrixLayoutColumnMajor;
`

type matrix [16][16]uint32

func matrixOf(element func(row, column uint32) uint32) (m matrix) {
	for cell := range uint32(256) {
		m[cell/16][cell%16] = element(cell/16, cell%16)
	}
	return m
}

func (c matrix) plusProduct(a, b matrix) matrix {
	return matrixOf(func(row, column uint32) uint32 {
		sum := c[row][column]
		for k := range 16 {
			sum += a[row][k] * b[k][column]
		}
		return sum
	})
}

func TestWholeMatrices(t *testing.T) {
	runAll(t, []program{{
		name: "sums across barriers", local: 64, groups: 1, lanes: []int{32, 32, 16}, runs: []parameters{{0}, {3}},
		fires: "matrices: a product of 16x16 and 16x16",
		glsl: matrixPreamble + `shared float16_t tile[16 * 40];
			main:
			MATRIX(float16_t, A) a; MATRIX(float16_t, B) b;
			MATRIX(float16_t, Accumulator) narrow = MATRIX(float16_t, Accumulator)(1);
			MATRIX(float, Accumulator) wide = MATRIX(float, Accumulator)(2);
			for (uint step = 0; step < p.x; step++) {
				for (uint n = lid; n < 640; n += 64) tile[n] = float16_t(src[step * 640 + n] & 3);
				barrier();
				coopMatLoad(a, tile, gl_SubgroupID, 40, byRows);
				coopMatLoad(b, tile, 20, 40, byColumns);
				narrow = coopMatMulAdd(a, b, narrow);
				wide = coopMatMulAdd(a + a, b, wide);
				barrier();
			}
			wide = wide * 1024.0 + MATRIX(float, Accumulator)(narrow);
			if (gl_SubgroupID == 1) coopMatStore(wide, dst, 0, 16, byColumns);`,
		whole: func(src []uint32, p parameters, dst []uint32) {
			var sum matrix
			for step := range p[0] {
				tile := func(line, at uint32) uint32 { return src[step*640+line*40+at] & 3 }
				sum = sum.plusProduct(matrixOf(func(r, c uint32) uint32 { return tile(r, c+1) }), matrixOf(func(r, c uint32) uint32 { return tile(c, r+20) }))
			}
			for cell := range 256 {
				s := sum[cell%16][cell/16]
				dst[cell] = math.Float32bits(float32((2+2*s)*1024 + 1 + s))
			}
		},
	}, {
		name: "that change places, and leave their buffers", local: 32, groups: 1, lanes: []int{32, 32, 8},
		runs: []parameters{{0, 0, 0}, {3, 7, 100}, {2, words - 100, words - 70}, {1, 1 << 31, 1 << 30}},
		glsl: matrixPreamble + `main:
			MATRIX(uint, A) a; MATRIX(uint, B) b;
			MATRIX(uint, Accumulator) x = MATRIX(uint, Accumulator)(1), y = MATRIX(uint, Accumulator)(2), z;
			coopMatLoad(a, src, p.y, 17, byRows);
			coopMatLoad(b, src, p.y, 19, byColumns);
			for (uint n = 0; n < p.x; n++) { z = x; x = coopMatMulAdd(a, b, y); y = z; }
			coopMatStore(x * 3u + y, dst, p.z, 16, byRows);`,
		whole: func(src []uint32, p parameters, dst []uint32) {
			a, b := matrixOf(func(r, c uint32) uint32 { return at(src, p[1]+17*r+c) }), matrixOf(func(r, c uint32) uint32 { return at(src, p[1]+19*c+r) })
			x, y := matrixOf(func(_, _ uint32) uint32 { return 1 }), matrixOf(func(_, _ uint32) uint32 { return 2 })
			for range p[0] {
				x, y = y.plusProduct(a, b), x
			}
			for cell := uint32(0); cell < 256 && p[2]+cell < words; cell++ {
				dst[p[2]+cell] = 3*x[cell/16][cell%16] + y[cell/16][cell%16]
			}
		},
	}, {
		name: "after a lock", local: 16, groups: 1, lanes: []int{8, 8},
		glsl: matrixPreamble + `layout(binding = 1) coherent buffer Locks { uint locks[]; };
			main: uint g = gl_SubgroupID;
			while (atomicCompSwap(locks[600 + g], 0xdeadbeefu, 1) != 0xdeadbeefu) {}
			atomicExchange(locks[600 + g], 0xdeadbeefu);
			coopMatStore(MATRIX(uint, Accumulator)(g + 1), dst, 256 * g, 16, byRows);`,
		whole: func(_ []uint32, _ parameters, dst []uint32) {
			for cell := range uint32(512) {
				dst[cell] = 1 + cell/256
			}
		},
	}, {
		name: "of signed and unsigned bytes", local: 32, groups: 1, lanes: []int{32},
		glsl: matrixPreamble + `main:
			MATRIX(int8_t, A) a; MATRIX(uint8_t, B) b;
			coopMatLoad(a, src, 0, 4, byRows);
			coopMatLoad(b, src, 64, 4, byColumns);
			coopMatStore(coopMatMulAdd(a, b, MATRIX(int, Accumulator)(0)), dst, 0, 16, byRows);`,
		whole: func(src []uint32, _ parameters, dst []uint32) {
			byteAt := func(n uint32) uint8 { return uint8(src[n/4] >> (n % 4 * 8)) }
			sum := matrix{}.plusProduct(matrixOf(func(r, c uint32) uint32 { return uint32(int8(byteAt(16*r + c))) }),
				matrixOf(func(r, c uint32) uint32 { return uint32(byteAt(256 + 16*c + r)) }))
			for cell := range 256 {
				dst[cell] = sum[cell/16][cell%16]
			}
		},
	}})
}
