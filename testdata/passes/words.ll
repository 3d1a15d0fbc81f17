; passes: words
; Four bytes move as a word, and three do not.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %v = load <4 x i8>, ptr %p, align 4
  %w = load <3 x i8>, ptr %p, align 4
  store <4 x i8> %v, ptr %scratch, align 4
  store <3 x i8> %w, ptr %p, align 4
  ret void
}

; ---- after
; line 5: words: a <4 x i8> moves as words
; line 7: words: a <4 x i8> moves as words

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %v = load i32, ptr %p, align 4
  %v.1 = bitcast i32 %v to <4 x i8>
  %w = load <3 x i8>, ptr %p, align 4
  store i32 %v, ptr %scratch, align 4
  store <3 x i8> %w, ptr %p, align 4
  ret void
}
