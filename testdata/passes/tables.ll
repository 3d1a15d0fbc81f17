; passes: tables promote
; A private array that holds a constant is read from one.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %a = alloca [3 x i32], align 4
  store [3 x i32] [i32 5, i32 6, i32 7], ptr %a, align 4
  %at = getelementptr [3 x i32], ptr %a, i32 0, i32 %n
  %x = load i32, ptr %at, align 4
  store i32 %x, ptr %p, align 4
  ret void
}

; ---- after
; line 6: tables: a private array is a constant table

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %at = getelementptr [3 x i32], ptr @table, i32 0, i32 %n
  %x = load i32, ptr %at, align 4
  store i32 %x, ptr %p, align 4
  ret void
}
