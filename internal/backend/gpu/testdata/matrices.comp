#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
// Each subgroup squares a matrix of its own.
layout(local_size_x = 128) in;
layout(binding = 0) buffer Matrices { int items[]; };

void main() {
  coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> a;
  coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> b;
  coopMatLoad(a, items, 64 * gl_SubgroupID, 8, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(b, items, 64 * gl_SubgroupID, 8, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(coopMatMulAdd(a, b, coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(0)), items, 64 * gl_SubgroupID, 8,
               gl_CooperativeMatrixLayoutRowMajor);
}
