; passes: scalarise promote
; Only the member that is used is left.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %v = load <3 x float>, ptr %p, align 16
  %w = fmul <3 x float> %v, %v
  %y = extractelement <3 x float> %w, i32 1
  store float %y, ptr %p, align 4
  ret void
}

; ---- after

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %0 = getelementptr i8, ptr %p, i64 4
  %v = load float, ptr %0, align 4
  %w = fmul float %v, %v
  store float %w, ptr %p, align 4
  ret void
}
