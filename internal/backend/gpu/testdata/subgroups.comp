#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
// Two rows of 50 leave the last subgroup partly filled.
layout(local_size_x = 50, local_size_y = 2) in;
layout(binding = 0) readonly buffer In { int values[]; };
layout(binding = 1) buffer Out { int results[][10]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  int x = values[i];
  if (x == 0) return;
  results[i] = int[](subgroupAdd(x), subgroupInclusiveAdd(x), subgroupExclusiveMax(x), subgroupClusteredMin(x, 8),
                     int(subgroupAdd(double(x) * 0.5) * 2), subgroupBroadcastFirst(x),
                     subgroupShuffle(x, subgroupBallotFindMSB(subgroupBallot(true))),
                     int(subgroupBallotExclusiveBitCount(subgroupBallot(x > 0))),
                     int(subgroupAll(x > -95)) + 2 * int(subgroupElect()), int(gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID));
}
