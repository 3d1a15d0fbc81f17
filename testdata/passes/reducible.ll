; passes: reducible promote
; A cycle with two entries gets one.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %c = icmp eq i32 %n, 0
  br i1 %c, label %a, label %b
a:
  store volatile i32 1, ptr %p, align 4
  br label %b
b:
  %again = load volatile i1, ptr %p, align 1
  br i1 %again, label %a, label %done
done:
  ret void
}

; ---- after

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %c = icmp eq i32 %n, 0
  %0 = select i1 %c, i32 1, i32 0
  br label %dispatch

dispatch:
  %1 = phi i32 [ 0, %a ], [ %0, %entry ], [ 1, %again.1 ]
  %2 = icmp eq i32 %1, 1
  br i1 %2, label %a, label %case

a:
  store volatile i32 1, ptr %p, align 4
  br label %dispatch

case:
  %again = load volatile i1, ptr %p, align 1
  br i1 %again, label %again.1, label %done

again.1:
  br label %dispatch

done:
  ret void
}
