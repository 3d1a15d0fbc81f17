#version 450
layout(local_size_x = 16) in;
// One row for each invocation.
layout(constant_id = 0) const uint classes = 2;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Result { float result[]; };

void main() {
  uint first = gl_GlobalInvocationID.x * classes;
  float top = source[first], total = 0.0;
  for (uint k = 1; k < classes; k++) top = max(top, source[first + k]);
  for (uint k = 0; k < classes; k++) total += exp(source[first + k] - top);
  for (uint k = 0; k < classes; k++) result[first + k] = exp(source[first + k] - top) / total;
}
