#version 450
// Finds the edges in a picture, through a sampler.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) writeonly uniform image2D result;

vec3 at(vec2 offset) {
  return textureLod(source, (gl_GlobalInvocationID.xy + 0.5 + offset) / imageSize(result), 0).rgb;
}

void main() {
  vec3 across = at(vec2(1, 0)) - at(vec2(-1, 0)), down = at(vec2(0, 1)) - at(vec2(0, -1));
  imageStore(result, ivec2(gl_GlobalInvocationID.xy), vec4(4 * sqrt(across * across + down * down), 1));
}
