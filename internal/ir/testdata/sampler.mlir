#di0 = #llvm.di_file<"a.glsl" in "">
#di1 = #llvm.di_compile_unit<id = distinct[1]<>, sourceLanguage = DW_LANG_C99, file = #di0, producer = "spirv2ll", isOptimized = false, emissionKind = Full>
#di2 = #llvm.di_subroutine_type<types = #llvm.di_null_type>
#di3 = #llvm.di_subprogram<id = distinct[3]<>, compileUnit = #di1, scope = #di0, name = "twice", file = #di0, line = 2, scopeLine = 2, subprogramFlags = Definition, type = #di2>
#di4 = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#di5 = #llvm.di_local_variable<scope = #di3, name = "x", file = #di0, line = 2, arg = 1, type = #di4>
#di6 = loc(fused<#di3>["a.glsl":2:0])
#di7 = loc(fused<#di3>["a.glsl":3:7])
!a_pair = !llvm.struct<"a pair", packed (i8, i32)>
module {
  llvm.mlir.global internal constant @_llvm.table() {addr_space = 0 : i32} : !llvm.array<2 x !a_pair> {
    %c1 = llvm.mlir.undef : !llvm.array<2 x !a_pair>
    %c2 = llvm.mlir.zero : !a_pair
    %c3 = llvm.insertvalue %c2, %c1[0] : !llvm.array<2 x !a_pair>
    %c4 = llvm.mlir.undef : !a_pair
    %c5 = llvm.mlir.constant(1 : i8) : i8
    %c6 = llvm.insertvalue %c5, %c4[0] : !a_pair
    %c7 = llvm.mlir.constant(100 : i32) : i32
    %c8 = llvm.insertvalue %c7, %c6[1] : !a_pair
    %c9 = llvm.insertvalue %c8, %c3[1] : !llvm.array<2 x !a_pair>
    llvm.return %c9 : !llvm.array<2 x !a_pair>
  }
  llvm.func internal @"tw\22ice"(%____.1: i32) -> i32 attributes {no_unwind} {
    llvm.intr.dbg.value #di5 = %____.1 : i32 loc(#di6)
    %3 = llvm.add %____.1, %____.1 : i32 loc(#di7)
    llvm.return %3 : i32 loc(#di7)
  } loc(#di6)
  llvm.func @run(%1: i32) -> i32 attributes {no_unwind} {
    %c1 = llvm.mlir.constant(1 : i32) : i32
    %c2 = llvm.mlir.addressof @_llvm.table : !llvm.ptr
    %c3 = llvm.mlir.constant(0 : i32) : i32
    %c4 = llvm.mlir.constant(100 : i32) : i32
    %c5 = llvm.mlir.constant(7 : i32) : i32
    %c6 = llvm.mlir.undef : vector<2xf32>
    %c7 = llvm.mlir.constant(0.5 : f32) : f32
    %c8 = llvm.insertelement %c7, %c6[%c1 : i32] : vector<2xf32>
    %c9 = llvm.mlir.undef : vector<2xf32>
    %2 = llvm.alloca %c1 x i32 {alignment = 4 : i64} : (i32) -> !llvm.ptr
    %3 = llvm.getelementptr %c2[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x !a_pair>
    %4 = llvm.load %3 {alignment = 1 : i64} : !llvm.ptr -> i32
    llvm.store %4, %2 {alignment = 4 : i64} : i32, !llvm.ptr
    %6 = llvm.icmp "ne" %1, %c3 : i32
    llvm.cond_br %6, ^then.1, ^else.2
  ^then.1:
    llvm.br ^loop.3(%c3 : i32)
  ^else.2:
    llvm.br ^join.5
  ^loop.3(%9: i32):
    %10 = llvm.call @"tw\22ice"(%9) : (i32) -> i32
    %11 = llvm.atomicrmw add %2, %10 monotonic {alignment = 4 : i64} : !llvm.ptr, i32
    %12 = llvm.add %9, %c1 : i32
    %13 = llvm.icmp "ult" %12, %1 : i32
    llvm.cond_br %13, ^loop.3(%12 : i32), ^done.4
  ^done.4:
    llvm.br ^join.5
  ^join.5:
    %pair17 = llvm.cmpxchg %2, %c4, %c5 seq_cst monotonic {alignment = 4 : i64} : !llvm.ptr, i32
    %17 = llvm.extractvalue %pair17[0] : !llvm.struct<(i32, i1)>
    %18 = llvm.load %2 {alignment = 4 : i64} : !llvm.ptr -> i32
    %19 = llvm.sitofp %18 : i32 to f32
    %20 = llvm.insertelement %19, %c8[%c3 : i32] : vector<2xf32>
    %21 = llvm.shufflevector %20, %c9 [1, 0] : vector<2xf32>
    %22 = llvm.fmul %20, %21 : vector<2xf32>
    %23 = "llvm.intr.floor"(%22) : (vector<2xf32>) -> vector<2xf32>
    %24 = llvm.extractelement %23[%c1 : i32] : vector<2xf32>
    %25 = llvm.fptosi %24 : f32 to i32
    llvm.switch %1 : i32, ^other.6 [
      -1: ^other.7(%17 : i32),
      2: ^other.7(%17 : i32)
    ]
  ^other.6:
    llvm.br ^other.7(%25 : i32)
  ^other.7(%28: i32):
    llvm.return %28 : i32
  }
}
