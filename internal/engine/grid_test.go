package engine

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestUnevenWorkgroups(t *testing.T) {
	for _, attribute := range []string{"", "__attribute__((reqd_work_group_size(4, 3, 1)))"} {
		p := program(t, attribute+` kernel void k(global uint* out) {
			local uint count;
			if (get_local_linear_id() == 0) count = 0;
			barrier(CLK_LOCAL_MEM_FENCE);
			atomic_inc(&count);
			barrier(CLK_LOCAL_MEM_FENCE);
			out += 4 * get_global_linear_id();
			out[0] += count;
			out[1] = get_group_id(0) + 10 * get_group_id(1) + 100 * get_num_groups(0) + 1000 * get_num_groups(1);
			out[2] = get_local_size(0) + 10 * get_enqueued_local_size(0) + 100 * get_local_id(1);
			out[3] = get_global_size(0) + 100 * get_global_size(1);
		}`, Config{})
		for _, size := range [][2]uint32{{10, 7}, {8, 6}, {3, 4}} {
			out := make([][4]uint32, size[0]*size[1])
			run(t, callOf(t, p, Entry{Regions: true}, slotOf(t, out)),
				&Launch{Dimensions: 2, Local: [3]uint32{4, 3}, Invocations: [3]uint64{uint64(size[0]), uint64(size[1]), 1}})
			for i, got := range out {
				x, y := uint32(i)%size[0], uint32(i)/size[0]
				width, height := min(4, size[0]-x/4*4), min(3, size[1]-y/3*3)
				equal(t, fmt.Sprint(size, x, y), got, [4]uint32{
					width * height, x/4 + y/3*10 + (size[0]+3)/4*100 + (size[1]+2)/3*1000, width + 40 + y%3*100, size[0] + 100*size[1],
				})
			}
		}
	}
}

func TestBaseAndIndirectCounts(t *testing.T) {
	p := program(t, `layout(local_size_x = 2) in; layout(binding = 0) buffer Out { uint out_[]; };
		void main() { out_[gl_GlobalInvocationID.x] = 10 * gl_WorkGroupID.x + gl_NumWorkGroups.x; }`, Config{})
	out, counts := make([]uint32, 8), [3]uint32{0, 1, 1}
	call, queue := callOf(t, p, Entry{Regions: true}, slotOf(t, out)), NewQueue(2)
	counted := queue.Submit(func() error { counts[0] = 2; return nil })
	queue.Submit(func() error {
		return call.Dispatch(t.Context(), &Launch{Dimensions: 1, Indirect: &counts, Base: [3]uint32{1}})
	}, counted)
	equal(t, "the error", queue.Finish(), nil)
	equal(t, "the result", out, []uint32{0, 0, 12, 12, 22, 22, 0, 0})
}

func TestLaunchesAreChecked(t *testing.T) {
	p := program(t, `kernel void k(global uint* out, uint x) { out[0] = x; }`, Config{})
	out := slotOf(t, make([]uint32, 2))
	for _, c := range []struct {
		entry  Entry
		launch Launch
		want   string
	}{
		{Entry{}, Launch{}, "needs a local size"},
		{Entry{}, Launch{Local: [3]uint32{1025}}, "more than 1024"},
		{Entry{}, Launch{Local: [3]uint32{1}, Base: [3]uint32{1}}, "without Regions"},
		{Entry{}, Launch{Local: [3]uint32{1}}, "argument 1 has no value"},
		{Entry{Local: [3]uint32{4}, Regions: true}, Launch{Local: [3]uint32{2}}, "not [2 1 1]"},
		{Entry{Local: [3]uint32{4}, Regions: true}, Launch{Invocations: [3]uint64{5, 1, 1}}, "full workgroups"},
		{Entry{Local: [3]uint32{4}, Regions: true}, Launch{Invocations: [3]uint64{1 << 40, 1, 1}}, "overflow"},
	} {
		c.launch.Dimensions = 1
		if err := callOf(t, p, c.entry, out).Dispatch(t.Context(), &c.launch); !errors.Is(err, ErrLaunch) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gives %v, want %q", c.launch, err, c.want)
		}
	}
}
