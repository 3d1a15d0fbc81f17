#version 460
#extension GL_KHR_shader_subgroup_basic : require
struct Spot { ivec2 at; float value; };
layout(binding = 0) uniform sampler2D photo;
layout(binding = 1, r32f) writeonly uniform image2D smaller;
layout(binding = 2, r32f) readonly uniform image2D levels[2];
layout(binding = 3) buffer Work { uint unused, groups[3]; ivec2 list[]; } work;
layout(binding = 4) buffer Found { uint lanes; Spot spots[]; } found;
layout(binding = 5) uniform Search { float threshold; ivec2 size; } search;
layout(push_constant) uniform Push { float bias; };

void main() {
  ivec2 at = ivec2(gl_WorkGroupID);
#if STEP == 1
  imageStore(smaller, at, textureLod(photo, (at + 0.5) / imageSize(smaller), 0));
#elif STEP == 2
  work.groups[1] = work.groups[2] = 1;
  for (at.x = 0; at.x < search.size.x; at.x++)
    if (imageLoad(levels[1], at).r > search.threshold) work.list[work.groups[0]++] = at;
#else
  found.lanes = gl_SubgroupSize;
  found.spots[at.x] = Spot(work.list[at.x], imageLoad(levels[1], work.list[at.x]).r + bias);
#endif
}
