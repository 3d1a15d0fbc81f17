#version 450
layout(local_size_x = 4) in;
layout(constant_id = 0) const float step = 1;
layout(constant_id = 1) const bool negates = false;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Result { float result[]; };
layout(push_constant) uniform Push { float gain; uint bias; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  result[i] = (negates ? -gain : gain) * source[i] + float(bias) + exp2(step * float(i));
}
