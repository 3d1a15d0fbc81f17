target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv-unknown-unknown"

%gl_PerVertex = type { <4 x float>, float, [1 x float], [1 x float] }
%Camera = type { [4 x [4 x float]] }
%Camera.value = type { [4 x <4 x float>] }

@gl_PerVertex = external addrspace(8) global %gl_PerVertex, align 4 #0
@camera = external addrspace(12) global %Camera, align 4 #1
@position = external addrspace(7) global <3 x float>, align 4 #2
@serial = external addrspace(8) global i32, align 4 #3
@__spirv_BuiltInVertexIndex = external addrspace(7) global i32, align 4 #4
@uv = external addrspace(8) global <2 x float>, align 4 #5

define spir_func void @main() #6 {
entry:
  %0 = getelementptr %Camera, ptr addrspace(12) @camera, i32 0, i32 0
  %1 = load float, ptr addrspace(12) %0, align 4
  %2 = getelementptr [4 x float], ptr addrspace(12) %0, i32 1
  %3 = load float, ptr addrspace(12) %2, align 4
  %4 = getelementptr [4 x float], ptr addrspace(12) %0, i32 2
  %5 = load float, ptr addrspace(12) %4, align 4
  %6 = getelementptr [4 x float], ptr addrspace(12) %0, i32 3
  %7 = load float, ptr addrspace(12) %6, align 4
  %8 = insertelement <4 x float> undef, float %1, i32 0
  %9 = insertelement <4 x float> %8, float %3, i32 1
  %10 = insertelement <4 x float> %9, float %5, i32 2
  %11 = insertelement <4 x float> %10, float %7, i32 3
  %12 = getelementptr float, ptr addrspace(12) %0, i32 1
  %13 = load float, ptr addrspace(12) %12, align 4
  %14 = getelementptr [4 x float], ptr addrspace(12) %12, i32 1
  %15 = load float, ptr addrspace(12) %14, align 4
  %16 = getelementptr [4 x float], ptr addrspace(12) %12, i32 2
  %17 = load float, ptr addrspace(12) %16, align 4
  %18 = getelementptr [4 x float], ptr addrspace(12) %12, i32 3
  %19 = load float, ptr addrspace(12) %18, align 4
  %20 = insertelement <4 x float> undef, float %13, i32 0
  %21 = insertelement <4 x float> %20, float %15, i32 1
  %22 = insertelement <4 x float> %21, float %17, i32 2
  %23 = insertelement <4 x float> %22, float %19, i32 3
  %24 = getelementptr float, ptr addrspace(12) %0, i32 2
  %25 = load float, ptr addrspace(12) %24, align 4
  %26 = getelementptr [4 x float], ptr addrspace(12) %24, i32 1
  %27 = load float, ptr addrspace(12) %26, align 4
  %28 = getelementptr [4 x float], ptr addrspace(12) %24, i32 2
  %29 = load float, ptr addrspace(12) %28, align 4
  %30 = getelementptr [4 x float], ptr addrspace(12) %24, i32 3
  %31 = load float, ptr addrspace(12) %30, align 4
  %32 = insertelement <4 x float> undef, float %25, i32 0
  %33 = insertelement <4 x float> %32, float %27, i32 1
  %34 = insertelement <4 x float> %33, float %29, i32 2
  %35 = insertelement <4 x float> %34, float %31, i32 3
  %36 = getelementptr float, ptr addrspace(12) %0, i32 3
  %37 = load float, ptr addrspace(12) %36, align 4
  %38 = getelementptr [4 x float], ptr addrspace(12) %36, i32 1
  %39 = load float, ptr addrspace(12) %38, align 4
  %40 = getelementptr [4 x float], ptr addrspace(12) %36, i32 2
  %41 = load float, ptr addrspace(12) %40, align 4
  %42 = getelementptr [4 x float], ptr addrspace(12) %36, i32 3
  %43 = load float, ptr addrspace(12) %42, align 4
  %44 = insertelement <4 x float> undef, float %37, i32 0
  %45 = insertelement <4 x float> %44, float %39, i32 1
  %46 = insertelement <4 x float> %45, float %41, i32 2
  %47 = insertelement <4 x float> %46, float %43, i32 3
  %48 = insertvalue [4 x <4 x float>] undef, <4 x float> %11, 0
  %49 = insertvalue [4 x <4 x float>] %48, <4 x float> %23, 1
  %50 = insertvalue [4 x <4 x float>] %49, <4 x float> %35, 2
  %51 = insertvalue [4 x <4 x float>] %50, <4 x float> %47, 3
  %52 = load <3 x float>, ptr addrspace(7) @position, align 4
  %53 = extractelement <3 x float> %52, i32 0
  %54 = extractelement <3 x float> %52, i32 1
  %55 = extractelement <3 x float> %52, i32 2
  %56 = insertelement <4 x float> <float undef, float undef, float undef, float 1.0>, float %53, i32 0
  %57 = insertelement <4 x float> %56, float %54, i32 1
  %58 = insertelement <4 x float> %57, float %55, i32 2
  %59 = insertelement <4 x float> undef, float %53, i32 0
  %60 = shufflevector <4 x float> %59, <4 x float> undef, <4 x i32> zeroinitializer
  %61 = fmul contract <4 x float> %11, %60
  %62 = insertelement <4 x float> undef, float %54, i32 0
  %63 = shufflevector <4 x float> %62, <4 x float> undef, <4 x i32> zeroinitializer
  %64 = fmul contract <4 x float> %23, %63
  %65 = fadd contract <4 x float> %61, %64
  %66 = insertelement <4 x float> undef, float %55, i32 0
  %67 = shufflevector <4 x float> %66, <4 x float> undef, <4 x i32> zeroinitializer
  %68 = fmul contract <4 x float> %35, %67
  %69 = fadd contract <4 x float> %65, %68
  %70 = fmul contract <4 x float> %47, <float 1.0, float 1.0, float 1.0, float 1.0>
  %71 = fadd contract <4 x float> %69, %70
  %72 = getelementptr %gl_PerVertex, ptr addrspace(8) @gl_PerVertex, i32 0, i32 0
  store <4 x float> %71, ptr addrspace(8) %72, align 4
  %73 = load i32, ptr addrspace(7) @__spirv_BuiltInVertexIndex, align 4
  %74 = mul i32 %73, 10
  store i32 %74, ptr addrspace(8) @serial, align 4
  %75 = load <3 x float>, ptr addrspace(7) @position, align 4
  %76 = shufflevector <3 x float> %75, <3 x float> %75, <2 x i32> <i32 2, i32 0>
  %77 = call <2 x float> @llvm.maxnum.v2f32(<2 x float> %76, <2 x float> zeroinitializer)
  %78 = call <2 x float> @llvm.minnum.v2f32(<2 x float> %77, <2 x float> <float 2.5, float 2.5>)
  store <2 x float> %78, ptr addrspace(8) @uv, align 4
  ret void
}

declare <2 x float> @llvm.maxnum.v2f32(<2 x float>, <2 x float>)
declare <2 x float> @llvm.minnum.v2f32(<2 x float>, <2 x float>)

attributes #0 = { "spirv.StorageClass"="Output" "spirv.member0.BuiltIn"="Position" "spirv.member1.BuiltIn"="PointSize" "spirv.member2.BuiltIn"="ClipDistance" "spirv.member3.BuiltIn"="CullDistance" }
attributes #1 = { "spirv.StorageClass"="Uniform" "spirv.Binding"="4" "spirv.DescriptorSet"="1" }
attributes #2 = { "spirv.StorageClass"="Input" "spirv.Location"="0" }
attributes #3 = { "spirv.StorageClass"="Output" "spirv.Flat"="" "spirv.Location"="2" }
attributes #4 = { "spirv.StorageClass"="Input" "spirv.BuiltIn"="VertexIndex" }
attributes #5 = { "spirv.StorageClass"="Output" "spirv.NoPerspective"="" "spirv.Location"="3" "spirv.Component"="2" }
attributes #6 = { nounwind "spirv.EntryPoint"="main" "spirv.ExecutionModel"="Vertex" "spirv.Interface"="gl_PerVertex,camera,position,serial,__spirv_BuiltInVertexIndex,uv" }
