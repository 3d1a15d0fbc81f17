; passes: addresses widen
; Neighbouring words are one access, and those at loaded places a gather.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %lane = builtin i32 @simd.lane()
  %at = getelementptr i32, ptr %p, i32 %lane
  %i = load i32, ptr %at, align 4
  %from = getelementptr i32, ptr %p, i32 %i
  %x = load i32, ptr %from, align 4
  store i32 %x, ptr %at, align 4
  ret void
}

; ---- after
; line 7: widen: a gather is needed: neighbouring invocations' addresses are far apart, or overlap
; line 9: widen: a gather is needed: the address has no constant stride from one invocation to the next
; line 10: widen: a scatter is needed: neighbouring invocations' addresses are far apart, or overlap

define internal void @f.1(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %0 = alloca <4 x i32>, align 16
  %1 = alloca <4 x i32>, align 16
  %2 = getelementptr [4 x i8], ptr %p, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %3 = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> %2, i32 4, <4 x i1> <i1 true, i1 true, i1 true, i1 true>, <4 x i32> zeroinitializer)
  %4 = getelementptr [4 x i8], ptr %p, <4 x i32> %3
  %5 = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> %4, i32 4, <4 x i1> <i1 true, i1 true, i1 true, i1 true>, <4 x i32> zeroinitializer)
  store <4 x i32> <i32 0, i32 1, i32 2, i32 3>, ptr %1, align 16
  store <4 x i32> %5, ptr %0, align 16
  br label %loop

loop:
  %6 = phi i64 [ 15, %entry ], [ %14, %loop ]
  %7 = call i64 @llvm.cttz.i64(i64 %6, i1 false)
  %8 = getelementptr i32, ptr %1, i64 %7
  %9 = load i32, ptr %8, align 4
  %10 = getelementptr [4 x i8], ptr %p, i32 %9
  %11 = getelementptr i32, ptr %0, i64 %7
  %12 = load i32, ptr %11, align 4
  store i32 %12, ptr %10, align 4
  %13 = sub i64 %6, 1
  %14 = and i64 %6, %13
  %15 = icmp ne i64 %14, 0
  br i1 %15, label %loop, label %done

done:
  ret void
}
