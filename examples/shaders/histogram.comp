#version 450
// Counts values into four bins, first in workgroup memory and then in the buffer.
layout(local_size_x = 64) in;
layout(push_constant) uniform Range { float low, high; };
layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) buffer Histogram { uint bins[4]; } histogram;

shared uint counts[4];

void main() {
  uint i = gl_GlobalInvocationID.x, lane = gl_LocalInvocationID.x;
  if (lane < 4) counts[lane] = 0;
  barrier();
  if (i < values.length()) atomicAdd(counts[clamp(int(4 * (values[i] - low) / (high - low)), 0, 3)], 1);
  barrier();
  if (lane < 4) atomicAdd(histogram.bins[lane], counts[lane]);
}
