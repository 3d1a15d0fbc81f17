package cpu_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestLargeCopies(t *testing.T) {
	var table []string
	for i := range 300 {
		table = append(table, fmt.Sprint(i*i, "u"))
	}
	runAll(t, []program{{
		name: "between buffers and variables", local: 20, groups: 2, runs: []parameters{{0}, {950}},
		glsl: `struct Big { uint tag; uint rows[2][1000]; };
			layout(binding = 0) buffer Whole { Big big; };
			uint change(Big copy, uint at) { copy.rows[1][at] = 5; return copy.rows[1][p.x] + copy.tag; }
			main: Big own = big; if (i % 3 == 0) own.rows[0] = own.rows[1];
			dst[i] = change(own, i) + own.rows[0][i + p.x] * 3 + own.rows[1][i];`,
		want: func(src []uint32, p parameters, i uint32) uint32 {
			changed, first := src[1001+p[0]], 1+i+p[0]
			if i == p[0] {
				changed = 5
			}
			if i%3 == 0 {
				first += 1000
			}
			return changed + src[0] + src[first]*3 + src[1001+i]
		},
	}, {
		name: "spelt member by member", environment: "vulkan1.0", local: 4, groups: 1, runs: []parameters{{0}, {1}},
		fires: "copies: a store for each of 100 elements",
		glsl: `struct Element { uint first; uvec2 pair; };
			struct Big { Element elements[100]; uint last; };
			layout(binding = 0) buffer From { Big from[]; };
			layout(binding = 1) buffer To { Big to[]; };
			main: Big own = from[i + 7 * p.x]; own.elements[i].pair.y = 9; to[i] = own;`,
		whole: func(src []uint32, p parameters, dst []uint32) {
			const stride = 402
			for word := range uint32(4 * stride) {
				if within := word % stride; within == 4*(word/stride)+3 {
					dst[word] = 9
				} else if within%4 != 1 {
					dst[word] = at(src, word+7*p[0]*stride)
				}
			}
		},
	}, {
		name: "a value outlasts its memory", local: 8, groups: 1, runs: []parameters{{2}, {299}},
		glsl: `uint a[300] = uint[](` + strings.Join(table, ", ") + `);
			uint spoil() { a[p.x] = 1; return 0; }
			struct Pair { uint before[300]; uint nothing; };
			shared uint common_[300];
			main: a[i] += 7; Pair pair = Pair(a, spoil());
			if (i == 0) common_ = pair.before;
			barrier();
			dst[i] = pair.before[p.x] + a[p.x] + common_[i];`,
		want: func(_ []uint32, p parameters, i uint32) uint32 {
			want := p[0]*p[0] + 1 + i*i
			for _, isChanged := range []bool{i == p[0], i == 0} {
				if isChanged {
					want += 7
				}
			}
			return want
		},
	}})
}
