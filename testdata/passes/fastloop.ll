; passes: fastloop
; A loop that lanes share gets a copy without masks.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %lane = builtin i32 @simd.lane()
  br label %loop
loop:
  %i = phi i32 [ %lane, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %i, ptr %at, align 4
  %next = add i32 %i, 4
  br label %loop
done:
  ret void
}

; ---- after
; line 10: fastloop: a loop runs without masks while every lane stays

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %lane = builtin i32 @simd.lane()
  br label %fast

fast:
  %i = phi i32 [ %lane, %entry ], [ %next, %1 ]
  %more = icmp slt i32 %i, %n
  %0 = builtin i1 @simd.full(i1 %more)
  br i1 %0, label %1, label %handover

1:
  builtin void @simd.start(i1 true)
  %2 = getelementptr [4 x i8], ptr %p, i32 %i
  store i32 %i, ptr %2, align 4
  %next = add i32 %i, 4
  br label %fast

handover:
  %i.1 = phi i32 [ %i, %fast ]
  br label %loop

loop:
  %i.2 = phi i32 [ %next.1, %body ], [ %i.1, %handover ]
  %more.1 = icmp slt i32 %i.2, %n
  br i1 %more.1, label %body, label %done

body:
  %3 = getelementptr [4 x i8], ptr %p, i32 %i.2
  store i32 %i.2, ptr %3, align 4
  %next.1 = add i32 %i.2, 4
  br label %loop

done:
  ret void
}
