; What llvm-spirv carries through SPIR-V besides the computation.
target triple = "spir64-unknown-unknown"

@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @prepare, ptr null }]
@total = addrspace(1) global i32 0, align 4, !spirv.Decorations !{!{i32 21}}

define spir_func void @prepare() {
  store i32 1, ptr addrspace(1) @total
  ret void
}

define spir_kernel void @fill(ptr addrspace(1) noalias %words, i32 %count) "own"="attribute"
    !kernel_arg_addr_space !{i32 1, i32 0} !kernel_arg_access_qual !{!"none", !"none"}
    !kernel_arg_type !{!"pair<int, 2>*", !"uint"} !kernel_arg_base_type !{!"int*", !"uint"} !kernel_arg_type_qual !{!"const restrict", !""} {
entry:
  %own = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %own)
  %some = icmp ne i32 %count, 0
  call void @llvm.assume(i1 %some)
  %usual = call i32 @llvm.expect.i32(i32 %count, i32 64)
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %word = getelementptr i32, ptr addrspace(1) %words, i64 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr addrspace(1) %word, align 4, !nontemporal !{i32 1}
  call spir_func void @_Z7barrierj(i32 2)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %usual
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  call void @llvm.lifetime.end.p0(i64 4, ptr %own)
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func void @_Z7barrierj(i32)

!opencl.ocl.version = !{!2}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 4}
!2 = !{i32 2, i32 0}
