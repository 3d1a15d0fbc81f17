package cpu_test

import (
	"slices"
	"testing"
)

func TestButterflies(t *testing.T) {
	const local, run = 128, 256
	const fill = `tile[lid] = src[2 * i - lid]; tile[lid + 128] = src[2 * i - lid + 128]; barrier();`
	const drain = `dst[2 * i - lid] = tile[lid]; dst[2 * i - lid + 128] = tile[lid + 128];`
	eachRun := func(transform func([]uint32)) func([]uint32, parameters, []uint32) {
		return func(src []uint32, _ parameters, dst []uint32) {
			copy(dst[:2*run], src)
			transform(dst[:run])
			transform(dst[run : 2*run])
		}
	}
	walsh := eachRun(func(x []uint32) {
		for d := 1; d < run; d *= 2 {
			for k := range x {
				if k&d == 0 {
					x[k], x[k+d] = x[k]+x[k+d], x[k]-x[k+d]
				}
			}
		}
	})
	programs := []program{{
		name: "bitonic sort", fires: "butterfly:", whole: eachRun(slices.Sort[[]uint32]),
		both: `for (uint size = 2; size <= 256; size *= 2) for (uint d = size / 2; d > 0; d /= 2) {
			uint k = 2 * lid - (lid & (d - 1)), a = tile[k], b = tile[k + d];
			if ((a > b) == ((k & size) == 0)) { tile[k] = b; tile[k + d] = a; }
			barrier(); }`,
	}, {
		name: "by division, with a barrier between loads and stores", fires: "butterfly:", whole: walsh,
		both: `for (uint d = 1; d < 256; d += d) {
			uint k = lid / d * 2 * d + lid % d, a = tile[k], b = tile[k + d];
			barrier(); tile[k] = a + b; tile[k + d] = a - b; barrier(); }`,
	}, {
		name: "by shifts, in an inner loop", fires: "butterfly:", whole: walsh,
		both: `for (uint s = 0; s < 8; s++) {
			for (uint t = lid; lid < 64 && t < 128; t += 64) {
				uint k = (t >> s << (s + 1)) + (t & ((1 << s) - 1)), a = tile[k], b = tile[k + (1 << s)];
				tile[k] = a + b; tile[k + (1 << s)] = a - b; }
			barrier(); }`,
	}, {
		name: "tree",
		both: `for (uint d = 1; d < 256; d *= 2) { if (lid < 128 / d) tile[d * (2 * lid + 2) - 1] += tile[d * (2 * lid + 1) - 1]; barrier(); }`,
		whole: eachRun(func(x []uint32) {
			for d := 1; d < run; d *= 2 {
				for k := 2*d - 1; k < run; k += 2 * d {
					x[k] += x[k-d]
				}
			}
		}),
	}}
	for i, p := range programs {
		p.local, p.groups, p.both = local, 2, fill+p.both+drain
		programs[i] = inBothFlavours(p)
	}
	runAll(t, programs)
}

func TestSignedQuotientsOfIDs(t *testing.T) {
	runAll(t, []program{{
		name: "some of which are negative", fires: "unsign:", local: 96, groups: 2,
		glsl: `int t = int(lid); dst[i] = src[t / 32 * 100 + t % 32] + src[2000 + (t - 50) / 4] + src[2000 + (t - 50) % 8];`,
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			t := int(i % 96)
			return src[t/32*100+t%32] + src[2000+(t-50)/4] + src[2000+(t-50)&7] // GLSL's % is OpSMod
		},
	}})
}
