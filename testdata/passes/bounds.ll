; passes: bounds promote
; Each index is tested, and so is their sum.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %buffer = builtin ptr @object.global(ptr %p, i32 100)
  %at = getelementptr [8 x [2 x i32]], ptr %buffer, i32 0, i32 %n, i32 %group
  store i32 1, ptr %at, align 4
  %last = getelementptr i8, ptr %buffer, i64 96
  store i32 2, ptr %last, align 4
  %past = getelementptr i8, ptr %buffer, i64 97
  store i32 3, ptr %past, align 4
  ret void
}

; ---- after

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %buffer = builtin ptr @object.global(ptr %p, i32 100)
  %0 = icmp ult i32 %n, 13
  %1 = mul i32 %n, 8
  %2 = icmp ult i32 %group, 25
  %3 = and i1 %0, %2
  %4 = mul i32 %group, 4
  %5 = add i32 %1, %4
  %6 = icmp ult i32 %5, 97
  %7 = and i1 %3, %6
  %8 = getelementptr [4 x i8], ptr %buffer, i32 %group
  %9 = getelementptr [8 x i8], ptr %8, i32 %n
  store safe exact i32 1, ptr %9, align 4 if %7
  %10 = getelementptr i8, ptr %buffer, i64 96
  store safe exact i32 2, ptr %10, align 4
  %11 = getelementptr i8, ptr %buffer, i64 97
  store safe exact i32 3, ptr %11, align 4 if false
  ret void
}
