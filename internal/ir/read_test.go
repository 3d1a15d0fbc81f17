package ir_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

const everyForm = `
@table = internal constant [2 x float] [float 1.5, float 0x3FB99999A0000000], align 4

define i32 @f(ptr %p, i32 %n, <2 x i32> %v) #0 {
entry:
  %own = alloca { i32, [2 x half] }, align 4
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, -1
  %more = icmp slt i32 %next, %n
  %at = getelementptr [4 x i8], ptr %p, i32 %i
  %x = load invariant safe float, ptr %at, align 4 if %more
  %unordered = fcmp uge float %x, 2.0
  store atomic i32 %i, ptr %at release, align 4
  %old = atomicrmw umax ptr %p, i32 1 monotonic, align 4
  %pair = cmpxchg ptr %p, i32 %old, i32 2 acq_rel acquire, align 4
  %found = extractvalue { i32, i1 } %pair, 0
  br i1 %unordered, label %loop, label %done

done:
  fence seq_cst
  %w = shufflevector <2 x i32> %v, <2 x i32> undef, <2 x i32> <i32 1, i32 0>
  %y = extractelement <2 x i32> %w, i32 0
  %z = call i32 @llvm.smin.i32(i32 %y, i32 %found)
  %wide = sext exact i32 %z to i64
  switch i64 %wide, label %end [
    i64 3, label %three
  ]

three:
  %again = call i32 @f(ptr @table, i32 %n, <2 x i32> zeroinitializer)
  ret i32 %again

end:
  unreachable
}
`

func TestReadTakesWhatDumpWrites(t *testing.T) {
	m, err := ir.Read(everyForm, nil)
	if err != nil {
		t.Fatal(err)
	}
	got, _, _ := strings.Cut(m.Dump(), "\ndeclare")
	if diff := cmp.Diff(everyForm, got); diff != "" {
		t.Error(diff)
	}
	if _, err := ir.Read(m.Dump(), nil); err != nil {
		t.Error(err)
	}
}

func TestReadNamesTheFault(t *testing.T) {
	for _, c := range [][3]string{
		{"add nsw", "plus", `line 11: "plus" is no instruction`},
		{"ret i32 %again", "ret i32 %never", "%never is not defined"},
		{"label %end", "label %fin", "a label is missing"},
		{"i32 %i, -1", "i32 %i, 0.5", `line 11: "0.5" is no i32`},
		{"%y = ", "%w = ", "%w is defined twice"},
	} {
		if _, err := ir.Read(strings.Replace(everyForm, c[0], c[1], 1), nil); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q: %v", c[1], err)
		}
	}
}
