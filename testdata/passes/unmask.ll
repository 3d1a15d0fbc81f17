; passes: unmask
; An arm gets a copy for when all lanes take it.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %lane = builtin i32 @simd.lane()
  %i = add i32 %group, %lane
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %then, label %done
then:
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %i, ptr %at, align 4
  br label %done
done:
  ret void
}

; ---- after
; line 8: unmask: an arm runs without masks when every lane takes it

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %lane = builtin i32 @simd.lane()
  %i = add i32 %group, %lane
  %inside = icmp slt i32 %i, %n
  %0 = builtin i1 @simd.full(i1 %inside)
  br i1 %0, label %then, label %general

then:
  builtin void @simd.start(i1 true)
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %i, ptr %at, align 4
  br label %done

general:
  br versioned i1 %inside, label %then.1, label %done

then.1:
  %at.1 = getelementptr i32, ptr %p, i32 %i
  store i32 %i, ptr %at.1, align 4
  br label %done

done:
  ret void
}
