#version 450
layout(local_size_x = 32, local_size_y = 4) in;
// Multiplies each pixel's light by its gain.
layout(binding = 0) readonly buffer Picture { uint picture[]; };
layout(binding = 1) readonly buffer Gain { float gain[]; };
layout(binding = 2) writeonly buffer Result { uint result[]; };
layout(push_constant) uniform Size { uint width, height; };

void main() {
  uvec2 p = gl_GlobalInvocationID.xy;
  if (p.x >= width || p.y >= height) return;
  uint i = p.y * width + p.x;
  vec4 colour = unpackUnorm4x8(picture[i]);
  result[i] = packUnorm4x8(vec4(colour.rgb * pow(gain[i], 1.0 / 2.2), colour.a));
}
