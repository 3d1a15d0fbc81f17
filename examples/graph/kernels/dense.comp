#version 450
layout(local_size_x = 16) in;
// One row of the batch for each y, and one unit for each x.
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) readonly buffer Weights { float weights[]; }; // a row for each input, then the biases
layout(binding = 2) writeonly buffer Result { float result[]; };
layout(push_constant) uniform Sizes { uint inputs, units; };

void main() {
  uint unit = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
  if (unit >= units) return;
  float sum = weights[inputs * units + unit];
  for (uint k = 0; k < inputs; k++) sum += source[row * inputs + k] * weights[k * units + unit];
  result[row * units + unit] = sum;
}
