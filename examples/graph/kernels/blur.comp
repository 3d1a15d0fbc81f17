#version 450
layout(local_size_x = 32, local_size_y = 4) in;
// A Gaussian blur along one axis.
layout(constant_id = 0) const bool vertical = false;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Result { float result[]; };
layout(push_constant) uniform Blur { int width, height, radius; };

void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (p.x >= width || p.y >= height) return;
  float sum = 0.0, total = 0.0;
  for (int d = -radius; d <= radius; d++) {
    ivec2 q = p;
    if (vertical) q.y = clamp(p.y + d, 0, height - 1);
    else q.x = clamp(p.x + d, 0, width - 1);
    float weight = exp(-3.0 * float(d * d) / float(radius * radius));
    sum += weight * source[q.y * width + q.x];
    total += weight;
  }
  result[p.y * width + p.x] = sum / total;
}
