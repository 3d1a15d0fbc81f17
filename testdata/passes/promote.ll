; passes: promote
; A field of a variable becomes a phi.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %v = alloca { i32, i32 }, align 4
  %second = getelementptr i8, ptr %v, i64 4
  store i32 1, ptr %second, align 4
  %c = icmp eq i32 %n, 0
  br i1 %c, label %then, label %join
then:
  %loaded = load i32, ptr %p, align 4
  store i32 %loaded, ptr %second, align 4
  br label %join
join:
  %x = load i32, ptr %second, align 4
  store i32 %x, ptr %p, align 4
  ret void
}

; ---- after

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %c = icmp eq i32 %n, 0
  br i1 %c, label %then, label %join

then:
  %loaded = load i32, ptr %p, align 4
  br label %join

join:
  %v = phi i32 [ 1, %entry ], [ %loaded, %then ]
  store i32 %v, ptr %p, align 4
  ret void
}
