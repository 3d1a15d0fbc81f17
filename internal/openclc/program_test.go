package openclc_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// words returns n zeros that are aligned for any vector.
func words(n int) []int32 { return unsafe.Slice((*int32)(unsafe.Pointer(&aligned(4 * n)[0])), n) }

const denormalSums = `
	kernel void k(global int *o) {
		long i = get_global_id(0);
		o[i] = as_int(as_float((int)i) + 0.0f) + as_long(as_double(i) + 0.0);
	}`

// programs are run by a workgroup of 4. They hold what the sweep does not: the language, and builtins on memory.
var programs = []struct {
	name, options, source string
	want                  []int32
}{
	{"plain inline", "", `
		inline int twice(int x) { return 2 * x; }
		kernel void k(global int *o) { o[get_global_id(0)] = twice(get_global_id(0)); }`, []int32{0, 2, 4, 6}},
	{"macros", `-D "N=1 + 2"`, `
		#if defined cl_amd_media_ops || defined cl_intel_device_side_avc_motion_estimation || !defined cl_khr_fp64
		#error the macros are not those of our extensions
		#endif
		kernel void k(global int *o) {
			if (!get_global_id(0)) vstore4((int4)(__OPENCL_VERSION__, __OPENCL_C_VERSION__, __ENDIAN_LITTLE__, N), 0, o);
		}`, []int32{300, 120, 1, 3}},
	{"features", "-cl-std=CL3.0", `
		#if defined __opencl_c_pipes || defined __opencl_c_device_enqueue || !defined __opencl_c_subgroups
		#error the macros are not those of our features
		#endif
		kernel void k(global int *o) { o[get_global_id(0)] = work_group_scan_inclusive_add(2); }`, []int32{2, 4, 6, 8}},
	{"constant pointers", "", `
		constant int table[4] = {5, 6, 7, 8};
		constant struct { short tag; constant int *at[2]; } index = {1, {&table[3], table}};
		constant int *constant third = &table[2];
		constant char *constant names[] = {"ab", "cde" + 1};
		kernel void k(global int *o) {
			int i = get_global_id(0);
			o[i] = i < 2 ? *index.at[i] + 10 * third[i] : names[i - 2][1];
		}`, []int32{78, 85, 'b', 'e'}},
	{"events in an array", "", `
		kernel void k(global int *o) {
			local int t[4];
			t[get_local_id(0)] = 10 - get_local_id(0);
			barrier(CLK_LOCAL_MEM_FENCE);
			event_t e[2] = {async_work_group_copy(o, t + 2, 2, 0), async_work_group_strided_copy(o + 2, t, 2, 1, 0)};
			wait_group_events(2, e);
		}`, []int32{8, 7, 10, 9}},
	{"generic pointers", "-cl-std=CL2.0", `
		int space(int *p) { return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p); }
		kernel void k(global int *o) {
			local int shared;
			int own, i = get_global_id(0);
			o[i] = i == 0 ? space(o) : i == 1 ? space(&shared) : i == 2 ? space(&own) : get_fence((int *)&shared);
		}`, []int32{1, 2, 4, 1}},
	{"an exchange that succeeds leaves the expected value alone", "-cl-std=CL2.0", `
		kernel void k(global int *o) {
			int i = get_global_id(0);
			for (int n = 0; n <= i; n++) atomic_compare_exchange_strong((global atomic_int *)&o[i], &o[i], 10 + n);
		}`, []int32{10, 11, 12, 13}},
	{"an exchange that fails gives the value found", "-cl-std=CL2.0", `
		kernel void k(global int *o) {
			local atomic_int t[4];
			int i = get_global_id(0);
			atomic_init(&t[i], 7 * i);
			bool swapped = i < 3 && atomic_compare_exchange_strong(&t[i], &o[i], 1);
			o[i] += 100 * swapped;
		}`, []int32{100, 7, 14, 0}},
	{"dimensions past the third", "", `
		kernel void k(global int *o) { uint d = get_global_id(0); o[d] = 10 * get_global_size(d) + get_group_id(d + 3); }`,
		[]int32{40, 10, 10, 10}},
	{"fences", "-cl-std=CL2.0", `
		kernel void k(global int *o) {
			local int t[4];
			int i = get_local_id(0);
			t[i] = i * i;
			mem_fence(CLK_LOCAL_MEM_FENCE);
			atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
			sub_group_barrier(CLK_LOCAL_MEM_FENCE);
			work_group_barrier(CLK_LOCAL_MEM_FENCE);
			o[i] = t[3 - i];
		}`, []int32{9, 4, 1, 0}},
	{"a function with a builtin's name", "", `
		int __attribute__((overloadable)) clamp(int x, int y, int z) { return x + y + z; }
		typedef struct { int x; } S;
		int __attribute__((overloadable)) atomic_add(S *s, int x) { return s->x * x; }
		kernel void k(global int *o) { int i = get_global_id(0); S s = {10}; o[i] = atomic_add(&s, clamp(i, 1, 2)); }`,
		[]int32{30, 40, 50, 60}},
	{"structs and unions", "", `
		typedef struct { char c; long l; int v[3]; } S;
		S bump(S s) { s.v[1] += s.c; return s; }
		kernel void k(global int *o) {
			int i = get_global_id(0);
			S a = {i, -1, {1, 2, 3}}, zero = {0}, b = i & 1 ? bump(a) : zero;
			union { float f; uchar b[4]; } u = {1.0f};
			o[i] = b.v[1] + a.v[1] + u.b[3];
		}`, []int32{65, 68, 65, 70}},
	{"vector operators", "", `
		kernel void k(global int *o) {
			int4 x = (int4)(0, 1, -2, 3) + (int)get_group_id(0);
			if (!get_global_id(0)) vstore4((!x) + 2 * (x && x > 0) + (x < 0 ? (int4)100 : x << 33), 0, o);
		}`, []int32{-1, 0, 100, 4}},
	{"a switch on a long", "", `
		kernel void k(global int *o) {
			int i = get_global_id(0);
			switch ((long)i << 32) { case 1L << 32: o[i] = 5; break; case 3L << 32: o[i] = 6; break; default: o[i] = 7; }
		}`, []int32{7, 5, 7, 6}},
	{"clang's builtins", "", `
		kernel void k(global int *o) {
			uint i = get_global_id(0), x = 0x01020300 + i, sum;
			o[i] = i == 0 ? __builtin_bswap32(x) : i == 1 ? __builtin_popcount(x) + __builtin_clz(x) :
				i == 2 ? __builtin_add_overflow(x, 0xfffffff0u, &sum) : __builtin_expect(__builtin_rotateleft32(x, 8), 0);
		}`, []int32{0x030201, 12, 1, 0x02030301}},
	{"denormals are zero", "-cl-denorms-are-zero", denormalSums, []int32{0, 0, 0, 0}},
	{"denormals are kept", "", denormalSums, []int32{0, 2, 4, 6}},
	{"a kernel that calls a kernel", "", `
		kernel void inner(global int *o) { o[get_global_id(0)] += 3; }
		kernel void k(global int *o) { inner(o); inner(o); }`, []int32{6, 6, 6, 6}},
}

func TestProgramsComputeTheSameOnEveryRoute(t *testing.T) {
	for _, p := range programs {
		for route, producer := range producers {
			t.Run(p.name+"/"+route, func(t *testing.T) {
				t.Parallel()
				for _, isChecked := range []bool{false, true} {
					source := toolchain.Source{Text: []byte(p.source), Debug: isChecked}
					out, err := toolchain.OpenCL(t.Context(), source, producer, toolchain.SplitBuildOptions(p.options))
					if err != nil {
						t.Fatal(err)
					}
					var options compute.Options
					if isChecked {
						options.Bounds = spirv2ll.BoundsChecked
					}
					got := words(4)
					launch(t, out.SPIRV, options, compute.Entry{Name: "k", Local: [3]uint32{4}}, compute.Launch{Groups: []uint32{1}}, compute.Buffer(got))
					equal(t, "the result", got, p.want)
				}
			})
		}
	}
}

func TestIncludeFoldersStartAtTheWorkingFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("my headers", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join("my headers", "n.h"), []byte("#define N 42\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	onBothRoutes(t, "#include <n.h>\nkernel void k(global int *o) { *o = N; }", `-I "my headers"`, func(t *testing.T, module []byte) {
		got := words(1)
		dispatch(t, module, compute.Options{}, 1, compute.Buffer(got))
		equal(t, "N", got[0], 42)
	})
}

func TestImages(t *testing.T) {
	const source = `
		constant sampler_t clamped = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
		kernel void k(global int *o, read_only image2d_array_t layers, read_only image3d_t volume, write_only image2d_t out) {
			vstore4((int4)(get_image_dim(layers), get_image_array_size(layers), get_image_height(layers)), 0, o);
			vstore4(get_image_dim(volume), 1, o);
			o[8] = get_image_channel_data_type(layers) == CLK_SIGNED_INT8 && get_image_channel_order(layers) == CLK_R;
			o[9] = get_image_channel_data_type(volume) == CLK_UNSIGNED_INT8 && get_image_channel_order(out) == CLK_RG;
			o[10] = read_imagei(layers, clamped, (int4)(9, 0, 1, 0)).x;
			o[11] = read_imageui(volume, (int4)(1, 0, 2, 0)).x;
			write_imageui(out, (int2)(1, 0), (uint4)(200, 300, 0, 0));
		}`
	onBothRoutes(t, source, "", func(t *testing.T, module []byte) {
		got, written := words(12), make([]uint16, 4)
		texels := compute.Buffer([]uint8{1, 2, 3, 250, 5, 251})
		dispatch(t, module, compute.Options{}, 1, compute.Buffer(got),
			compute.Image{Format: "R8_SINT", Width: 2, Height: 1, Layers: 3, Texels: texels}.Resource(),
			compute.Image{Format: "R8_UINT", Width: 2, Height: 1, Depth: 3, Texels: texels}.Resource(),
			compute.Image{Format: "R16G16_UINT", Width: 2, Height: 1, Texels: compute.Buffer(written)}.Resource())
		equal(t, "queries and reads", got, []int32{2, 1, 3, 1, 2, 1, 3, 0, 1, 1, -6, 251})
		equal(t, "the written image", written, []uint16{0, 0, 200, 300})
	})
}

func TestImageBlocks(t *testing.T) {
	const source = `
		kernel void k(read_only image2d_t in, write_only image2d_t out) {
			intel_sub_group_block_write2(out, (int2)(0, 0), intel_sub_group_block_read2(in, (int2)(4, 1)).yx);
		}`
	onBothRoutes(t, source, "", func(t *testing.T, module []byte) {
		in, out := tabulate(15, func(i int) uint32 { return uint32(i) }), make([]uint32, 8)
		dispatch(t, module, compute.Options{Lanes: 4}, 4,
			compute.Image{Format: "R32_UINT", Width: 5, Height: 3, Texels: compute.Buffer(in)}.Resource(),
			compute.Image{Format: "R32_UINT", Width: 4, Height: 2, Texels: compute.Buffer(out)}.Resource())
		equal(t, "two rows, exchanged", out, []uint32{11, 12, 13, 14, 6, 7, 8, 9})
	})
}

func TestPrintfWithAFormatChosenAtRunTime(t *testing.T) {
	const source = `
		constant char *constant formats[] = {"a%d ", "b%x ", "c%03d "};
		void say(constant char *format, int x) { printf(format, x); }
		kernel void k(global int *o) {
			for (int i = 0; i < 3; i++) say(formats[o[i]], 10 + i);
			printf(o[0] ? "up %d" : "down %d", o[1]);
		}`
	onBothRoutes(t, source, "", func(t *testing.T, module []byte) {
		var printed strings.Builder
		choices := words(3)
		copy(choices, []int32{2, 1, 0})
		dispatch(t, module, compute.Options{Output: &printed}, 1, compute.Buffer(choices))
		equal(t, "the output", printed.String(), "c010 bb a12 up 1")
	})
}

func TestOverloadsLinkByTheirOwnNames(t *testing.T) {
	const head = "int __attribute__((overloadable)) triple(int x)"
	for _, producer := range producers {
		var modules []*spirv.Module
		for _, source := range []string{head + "; kernel void k(global int *o) { *o = triple(5); }", head + " { return 3 * x; }"} {
			m, err := spirv.Decode(compile(t, producer, source, ""))
			if err != nil {
				t.Fatal(err)
			}
			modules = append(modules, m)
		}
		linked, err := spirv.Link(modules...)
		if err != nil {
			t.Fatal(err)
		}
		got := words(1)
		dispatch(t, linked.Encode(), compute.Options{}, 1, compute.Buffer(got))
		equal(t, "the result", got[0], 15)
	}
}
