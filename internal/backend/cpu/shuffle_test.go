package cpu_test

import "testing"

// Only a kernel's first few shuffles are written out lane by lane. The rest are loops.
func TestManyShuffles(t *testing.T) {
	runAll(t, []program{{
		name: "of words and of longs", local: 32, groups: 2, lanes: []int{32, 32, 32}, runs: []parameters{{1}, {21}},
		glsl: `#use KHR_shader_subgroup_shuffle
			#use EXT_shader_explicit_arithmetic_types
			#use EXT_shader_subgroup_extended_types_int64
			main: uint from = (3 * lid + p.x) % 32;
			uvec4 words = subgroupShuffle(src[i] + uvec4(0, 1, 2, 3), from);
			u64vec2 longs = subgroupShuffle(u64vec2(src[i], i) << 20, 31 - from);
			dst[i] = words.x + 2 * words.y + 3 * words.z + 4 * words.w + uint(longs.x >> 21) + uint(longs.y >> 20);`,
		want: func(src []uint32, p parameters, i uint32) uint32 {
			first, from := i&^31, (3*i+p[0])%32
			return 10*src[first+from] + 20 + src[first+31-from]>>1 + first + 31 - from
		},
	}})
}

// The tuning may have narrower registers than the processor.
func TestAShuffleOfOneRegisterUnderEachTuning(t *testing.T) {
	runAll(t, []program{{
		name: "reversing eights", local: 16, groups: 2, lanes: []int{16, 16, 16, 8, 8, 8}, runs: []parameters{{7}},
		glsl: `#use KHR_shader_subgroup_shuffle
			main: dst[i] = subgroupShuffle(src[i], gl_SubgroupInvocationID ^ p.x);`,
		want: func(src []uint32, p parameters, i uint32) uint32 { return src[i^p[0]] },
	}})
}
