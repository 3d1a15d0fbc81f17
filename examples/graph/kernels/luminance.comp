#version 450
layout(local_size_x = 32, local_size_y = 4) in;
// The logarithm of each pixel's luminance.
layout(binding = 0) readonly buffer Picture { uint picture[]; };
layout(binding = 1) writeonly buffer Result { float result[]; };
layout(push_constant) uniform Size { uint width, height; };

void main() {
  uvec2 p = gl_GlobalInvocationID.xy;
  if (p.x >= width || p.y >= height) return;
  uint i = p.y * width + p.x;
  vec3 light = pow(unpackUnorm4x8(picture[i]).rgb + 0.002, vec3(2.2));
  result[i] = log2(dot(light, vec3(0.2126, 0.7152, 0.0722)));
}
