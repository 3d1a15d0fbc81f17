; passes: unroll
; A loop with a barrier stays.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 3
  br i1 %more, label %body, label %done
body:
  builtin void @barrier()
  %next = add i32 %i, 1
  br label %loop
done:
  ret void
}

; ---- after

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 3
  br i1 %more, label %body, label %done

body:
  builtin void @barrier()
  %next = add i32 %i, 1
  br label %loop

done:
  ret void
}
