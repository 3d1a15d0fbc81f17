; passes: inline promote
; A call becomes its body, which then folds.
define i32 @twice(i32 %x) {
entry:
  %y = add i32 %x, %x
  ret i32 %y
}

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %x = call i32 @twice(i32 21)
  store i32 %x, ptr %p, align 4
  ret void
}

; ---- after

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  store i32 42, ptr %p, align 4
  ret void
}
