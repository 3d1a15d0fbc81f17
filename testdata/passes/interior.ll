; passes: interior
; Away from the edges, a clamp is its operand.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %lane = builtin i32 @simd.lane()
  %first = mul i32 %group, 4
  %i = add i32 %first, %lane
  %clamped = call i32 @llvm.smin.i32(i32 %i, i32 %n)
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %tap = add i32 %i, %k
  %held = call i32 @llvm.smin.i32(i32 %tap, i32 %n)
  store i32 %held, ptr %p, align 4
  %next = add i32 %k, 1
  %more = icmp slt i32 %next, 5
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- after
; line 8: interior: away from the grid's edges, a copy runs without 2 tests, clamps and divisions

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
prologue:
  %first = mul i32 %group, 4
  %0 = sext i32 %first to i64
  %1 = sext i32 %n to i64
  %2 = sub i64 2147483640, %0
  %3 = add i64 %0, 2147483648
  %4 = or i64 %2, %3
  %5 = add i64 %1, -7
  %6 = sub i64 %5, %0
  %7 = or i64 %4, %6
  %8 = icmp sge i64 %7, 0
  br i1 %8, label %entry, label %general

entry:
  %lane = builtin i32 @simd.lane()
  %i = add i32 %first, %lane
  br label %loop

loop:
  %k = phi i32 [ 0, %entry ], [ %next, %latch ]
  %tap = add i32 %i, %k
  store i32 %tap, ptr %p, align 4
  %next = add i32 %k, 1
  %more = icmp slt i32 %next, 5
  br i1 %more, label %latch, label %done

latch:
  br label %loop

done:
  ret void

general:
  %lane.1 = builtin i32 @simd.lane()
  %i.1 = add i32 %first, %lane.1
  br label %loop.1

loop.1:
  %k.1 = phi i32 [ 0, %general ], [ %next.1, %latch.1 ]
  %tap.1 = add i32 %i.1, %k.1
  %held = call i32 @llvm.smin.i32(i32 %tap.1, i32 %n)
  store rare i32 %held, ptr %p, align 4
  %next.1 = add i32 %k.1, 1
  %more.1 = icmp slt i32 %next.1, 5
  br rare i1 %more.1, label %latch.1, label %done.1

latch.1:
  br label %loop.1

done.1:
  ret void
}
