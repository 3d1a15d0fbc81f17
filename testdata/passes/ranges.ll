; passes: unsign ranges
; With two turns of four lanes, an index is below 8 but may be 7.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %lane = builtin i32 @simd.lane()
  %first = mul i32 %turn, 4
  %i = add i32 %first, %lane
  %half = sdiv i32 %i, 2
  %always = icmp ult i32 %i, 8
  %mostly = icmp ult i32 %i, 7
  store i32 %half, ptr %p, align 4 if %always
  store i32 %half, ptr %p, align 4 if %mostly
  ret void
}

; ---- after
; line 8: unsign: a signed division has no negative operand
; line 9: ranges: a comparison is always true

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %lane = builtin i32 @simd.lane()
  %first = mul i32 %turn, 4
  %i = add i32 %first, %lane
  %half = lshr i32 %i, 1
  %mostly = icmp ult i32 %i, 7
  store i32 %half, ptr %p, align 4 if true
  store i32 %half, ptr %p, align 4 if %mostly
  ret void
}
