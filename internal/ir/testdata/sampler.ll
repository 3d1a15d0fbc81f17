
%"a pair" = type <{ i8, i32 }>

@_llvm.table = internal constant [2 x %"a pair"] [%"a pair" zeroinitializer, %"a pair" <{ i8 1, i32 100 }>]

define internal i32 @"tw\22ice"(i32 %"0 \C3\A9") #0 !dbg !5 {
entry:
  call void @llvm.dbg.value(metadata i32 %"0 \C3\A9", metadata !7, metadata !DIExpression()), !dbg !8
  %0 = add i32 %"0 \C3\A9", %"0 \C3\A9", !dbg !9
  ret i32 %0, !dbg !9
}

define i32 @run(i32 %0) #0 {
entry:
  %1 = alloca i32, align 4
  %2 = getelementptr [2 x %"a pair"], ptr @_llvm.table, i32 0, i32 1, i32 1
  %3 = load i32, ptr %2, align 1
  store i32 %3, ptr %1, align 4
  %4 = icmp ne i32 %0, 0
  br i1 %4, label %then, label %else

then:
  br label %loop

else:
  br label %join

loop:
  %5 = phi i32 [ 0, %then ], [ %8, %loop ]
  %6 = call i32 @"tw\22ice"(i32 %5)
  %7 = atomicrmw add ptr %1, i32 %6 monotonic, align 4
  %8 = add i32 %5, 1
  %9 = icmp ult i32 %8, %0
  br i1 %9, label %loop, label %done

done:
  br label %join

join:
  %pair = cmpxchg ptr %1, i32 100, i32 7 seq_cst monotonic, align 4
  %old = extractvalue { i32, i1 } %pair, 0
  %10 = load i32, ptr %1, align 4
  %11 = sitofp i32 %10 to float
  %12 = insertelement <2 x float> <float undef, float 0.5>, float %11, i32 0
  %13 = shufflevector <2 x float> %12, <2 x float> undef, <2 x i32> <i32 1, i32 0>
  %14 = fmul <2 x float> %12, %13
  %15 = call <2 x float> @llvm.floor.v2f32(<2 x float> %14)
  %16 = extractelement <2 x float> %15, i32 1
  %17 = fptosi float %16 to i32
  switch i32 %0, label %other [
    i32 -1, label %other.1
    i32 2, label %other.1
  ]

other:
  br label %other.1

other.1:
  %18 = phi i32 [ %old, %join ], [ %old, %join ], [ %17, %other ]
  ret i32 %18
}

declare void @llvm.dbg.value(metadata, metadata, metadata)
declare <2 x float> @llvm.floor.v2f32(<2 x float>)

attributes #0 = { nounwind }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!10}

!0 = !DIFile(filename: "a.glsl", directory: "")
!1 = !{}
!2 = distinct !DICompileUnit(language: DW_LANG_C99, file: !0, producer: "spirv2ll", isOptimized: false, emissionKind: FullDebug, globals: !1)
!3 = !{null}
!4 = !DISubroutineType(types: !3)
!5 = distinct !DISubprogram(unit: !2, scope: !0, name: "twice", file: !0, line: 2, scopeLine: 2, spFlags: DISPFlagDefinition, type: !4)
!6 = !DIBasicType(tag: DW_TAG_base_type, name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocalVariable(scope: !5, name: "x", file: !0, line: 2, arg: 1, type: !6)
!8 = !DILocation(line: 2, column: 0, scope: !5)
!9 = !DILocation(line: 3, column: 7, scope: !5)
!10 = !{i32 2, !"Debug Info Version", i32 3}
