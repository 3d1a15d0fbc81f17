; passes: select
; An index outside the array reads zero.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %a = alloca [2 x i32], align 4
  %second = getelementptr i8, ptr %a, i64 4
  store i32 %group, ptr %a, align 4
  store i32 %turn, ptr %second, align 4
  %at = getelementptr [2 x i32], ptr %a, i32 0, i32 %n
  %x = load i32, ptr %at, align 4
  store i32 %x, ptr %p, align 4
  ret void
}

; ---- after
; line 10: select: an element is picked by selects

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %0 = icmp eq i32 %n, 0
  %1 = select i1 %0, i32 %group, i32 0
  %2 = icmp eq i32 %n, 1
  %x = select i1 %2, i32 %turn, i32 %1
  store i32 %x, ptr %p, align 4
  ret void
}
