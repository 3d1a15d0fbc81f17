#version 460
layout(binding = 0) uniform sampler2D photo;
layout(binding = 1) uniform texture2D pyramid;
layout(binding = 2) uniform sampler how;
layout(binding = 3) uniform samplerBuffer table;
layout(binding = 4, r32f) uniform image2D sums[2];
layout(binding = 5) uniform Scale { float scale; };
layout(push_constant) uniform Push { float bias; };

void main() {
  ivec2 at = ivec2(gl_WorkGroupID);
  float between = textureLod(photo, (at + 0.5) / imageSize(sums[1]), 0).r;
  float top = textureLod(sampler2D(pyramid, how), vec2(0.5), 1).r;
  imageStore(sums[1], at, imageLoad(sums[0], at) + between * scale + top + bias + texelFetch(table, textureSize(table) - 1).r);
}
