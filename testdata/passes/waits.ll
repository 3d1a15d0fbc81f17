; passes: waits
; A lane that has the lock goes on to release it before the others try again.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  br label %acquire
acquire:
  %held = atomicrmw or ptr %p, i32 1 acquire, align 4
  %busy = icmp ne i32 %held, 0
  br i1 %busy, label %acquire, label %critical
critical:
  store atomic i32 0, ptr %p release, align 4
  ret void
}

; ---- after
; line 9: waits: a loop that waits lets other invocations run

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  br label %retry

retry:
  %held = atomicrmw or ptr %p, i32 1 acquire, align 4
  %busy = icmp ne i32 %held, 0
  %0 = builtin i1 @anchor()
  br i1 %0, label %released, label %retry

released:
  br i1 %busy, label %latch, label %critical

latch:
  builtin void @barrier()
  br label %retry

critical:
  store atomic i32 0, ptr %p release, align 4
  %1 = builtin i1 @anchor()
  br i1 %1, label %released.1, label %retry

released.1:
  ret void
}
