#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Out { vec4 seen[][6]; };
layout(binding = 1) uniform sampler2D combined;
layout(binding = 2) uniform texture2D textures[];
layout(binding = 3) uniform sampler samplers[2];
layout(binding = 4, rgba8) uniform image2D canvas;
layout(binding = 5, r32i) uniform iimage2D counts;
layout(binding = 6) uniform samplerBuffer texels;
layout(binding = 7) uniform sampler2D both[2];
layout(binding = 8) uniform sampler alone;

void main() {
  int i = int(gl_LocalInvocationID.x);
  vec2 at = vec2(0.25 + 0.25 * i, 0.5);
  seen[i][0] = textureLod(combined, at, 0);
  seen[i][1] = textureLod(sampler2D(textures[nonuniformEXT(i)], samplers[nonuniformEXT(i / 2)]), at, 0);
  seen[i][2] = texelFetch(texels, i);
  seen[i][3] = textureLod(both[nonuniformEXT(i % 2)], at, 0);
  seen[i][4] = vec4(textureSize(textures[1], 0), textureLod(sampler2D(textures[0], alone), at, 0).x, 0);
  // The last invocation is outside both images.
  seen[i][5] = vec4(imageAtomicAdd(counts, ivec2(i, 0), 10 + i));
  imageStore(canvas, ivec2(i, 0), imageLoad(canvas, ivec2(i, 0)).gbra);
}
