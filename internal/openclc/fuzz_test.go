package openclc_test

import (
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/openclc"
)

// FuzzIR has the readers of clang's output meet symbols that a program can choose, through asm labels.
func FuzzIR(f *testing.F) {
	f.Add(`declare spir_func <4 x float> @_Z6vload4mPU3AS1Kf(i64, ptr)
declare spir_func float @_Z5fractDv2_fPU3AS3S_(float)
define spir_kernel void @"k\22"(ptr %p) #0 !kernel_arg_name !1 !vec_type_hint !2 !reqd_work_group_size !3 {
attributes #0 = { "uniform-work-group-size"="true" }
!1 = !{!"p\5C"}
!2 = !{<4 x i32> undef, i32 1}
!3 = !{i32 1, i32 2, i32 3}`)
	f.Fuzz(func(t *testing.T, ir string) {
		openclc.TakeNotes(ir)
		if hidden := openclc.Hide(ir); strings.Count(hidden, "\n") != strings.Count(ir, "\n") {
			t.Errorf("it became %q", hidden)
		}
	})
}
