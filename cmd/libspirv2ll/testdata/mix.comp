#version 450
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8) in;
layout(constant_id = 3) const uint bias = 0;
layout(buffer_reference) buffer Far { uint word; };
layout(set = 0, binding = 0) buffer Out { uint words[]; };
layout(set = 0, binding = 1) uniform Inline { uint inlined; };
layout(set = 0, binding = 2) uniform sampler2D pictures[2];
layout(set = 0, binding = 3) uniform usamplerBuffer texels;
layout(set = 1, binding = 0, r32ui) uniform uimage2D canvas;
layout(push_constant) uniform Push { Far far; };

void main() {
  uint group = gl_WorkGroupID.x;
  if (gl_LocalInvocationIndex != 0) return;
  uint seen[] = {bias, inlined, uint(round(255 * textureLod(pictures[1], vec2(0.5), 1).r)), texelFetch(texels, 1).r, far.word, gl_SubgroupSize};
  words[group] = seen[group];
  imageStore(canvas, ivec2(group % 2, group / 2), uvec4(100 + group));
}
