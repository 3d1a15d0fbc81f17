#version 450
layout(local_size_x = 32, local_size_y = 4) in;
// The gain that evens out the lighting, and brings out what differs from its surroundings.
layout(binding = 0) readonly buffer Sharp { float sharp[]; };
layout(binding = 1) readonly buffer Blurred { float blurred[]; };
layout(binding = 2) writeonly buffer Gain { float gain[]; };
layout(push_constant) uniform Tone { uint width, height; float even, detail; };

void main() {
  uvec2 p = gl_GlobalInvocationID.xy;
  if (p.x >= width || p.y >= height) return;
  uint i = p.y * width + p.x;
  gain[i] = exp2(even * (log2(0.18) - blurred[i]) + detail * (sharp[i] - blurred[i]));
}
