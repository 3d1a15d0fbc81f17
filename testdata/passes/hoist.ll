; passes: hoist
; What depends on the turn, or on memory that may change, stays.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %changing = load i32, ptr %p, align 4
  %own = add i32 %turn, %changing
  %fixed = load invariant safe i32, ptr %scratch, align 4
  %shared = mul i32 %group, %fixed
  %x = xor i32 %own, %shared
  store i32 %x, ptr %p, align 4
  ret void
}

; ---- after

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
prologue:
  %fixed = load invariant safe i32, ptr %scratch, align 4
  %shared = mul i32 %group, %fixed
  %changing = load i32, ptr %p, align 4
  %own = add i32 %turn, %changing
  %x = xor i32 %own, %shared
  store i32 %x, ptr %p, align 4
  ret void
}
