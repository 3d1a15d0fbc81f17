; passes: sink
; A value moves to the arm that needs it.
define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) {
entry:
  %x = mul i32 %n, %n
  %c = icmp eq i32 %group, 0
  br i1 %c, label %then, label %done
then:
  store i32 %x, ptr %p, align 4
  br label %done
done:
  ret void
}

; ---- after

define void @f(ptr %scratch, i32 %group, i32 %turn, ptr %p, i32 %n) #0 {
entry:
  %c = icmp eq i32 %group, 0
  br i1 %c, label %then, label %done

then:
  %x = mul i32 %n, %n
  store i32 %x, ptr %p, align 4
  br label %done

done:
  ret void
}
