; passes: unroll
; Three iterations become three stores.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 3
  br i1 %more, label %body, label %done
body:
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %i, ptr %at, align 4
  %next = add i32 %i, 1
  br label %loop
done:
  ret void
}

; ---- after
; line 9: unroll: a loop of 3 iterations is unrolled

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %at = getelementptr i32, ptr %p, i32 0
  store i32 0, ptr %at, align 4
  %at.1 = getelementptr i32, ptr %p, i32 1
  store i32 1, ptr %at.1, align 4
  %at.2 = getelementptr i32, ptr %p, i32 2
  store i32 2, ptr %at.2, align 4
  ret void
}
