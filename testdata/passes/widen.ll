; passes: addresses windows widen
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
; line 7: widen: neighbouring lanes' accesses are done as wide ones, in a group of 1
; line 9: widen: a gather is needed: the address has no constant stride from one invocation to the next
; line 10: widen: neighbouring lanes' accesses are done as wide ones, in a group of 1

define internal void @f.1(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %0 = getelementptr [4 x i8], ptr %p, i64 0
  %i = load <4 x i32>, ptr %0, align 4
  %1 = getelementptr [4 x i8], ptr %p, <4 x i32> %i
  %2 = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> %1, i32 4, <4 x i1> <i1 true, i1 true, i1 true, i1 true>, <4 x i32> zeroinitializer)
  store <4 x i32> %2, ptr %0, align 4
  ret void
}
