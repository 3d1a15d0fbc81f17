#version 450
layout(local_size_x = 4) in;
layout(constant_id = 0) const float bias = 0;
layout(binding = 0) buffer Values { float values[]; };
layout(binding = 1) uniform sampler2D gains;
layout(push_constant) uniform Push { float factor; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  values[i] = values[i] * factor * textureLod(gains, vec2(0.5), 0).x + bias;
}
