; passes: fuse
; Only a product and a sum that both allow it are fused.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %x = load float, ptr %p, align 4
  %loose = fmul contract float %x, %x
  %a = fadd contract float %loose, 1.0
  %precise = fmul float %a, %a
  %b = fadd contract float %precise, 2.0
  store float %b, ptr %p, align 4
  ret void
}

; ---- after

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %x = load float, ptr %p, align 4
  %a = call float @llvm.fmuladd.f32(float %x, float %x, float 1.0)
  %precise = fmul float %a, %a
  %b = fadd float %precise, 2.0
  store float %b, ptr %p, align 4
  ret void
}
