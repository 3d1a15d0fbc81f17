#version 450
#extension GL_EXT_control_flow_attributes : require
// A tiled product of the size that libraries make their many pipelines of.
layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 3) const uint factor = 1;
layout(binding = 0) buffer Data { float values[]; };
const uint side = 32, depth = 16, own = 4;
shared float left[side][depth + 1], right[depth][side + 1];

void main() {
  uint n = uint(sqrt(float(values.length() / 3))), x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
  uint row = gl_WorkGroupID.y * side, column = gl_WorkGroupID.x * side;
  float sums[own][own];
  [[unroll]] for (uint i = 0; i < own * own; i++) sums[i / own][i % own] = 0;
  for (uint start = 0; start < n; start += depth) {
    [[unroll]] for (uint i = 0; i < side * depth; i += 64) {
      uint at = i + gl_LocalInvocationIndex;
      left[at / depth][at % depth] = row + at / depth < n && start + at % depth < n ? values[(row + at / depth) * n + start + at % depth] : 0;
      right[at / side][at % side] = start + at / side < n && column + at % side < n ? values[(n + start + at / side) * n + column + at % side] : 0;
    }
    barrier();
    [[unroll]] for (uint k = 0; k < depth; k++) {
      [[unroll]] for (uint i = 0; i < own * own; i++) sums[i / own][i % own] += left[y + i / own * 8][k] * right[k][x + i % own * 8];
    }
    barrier();
  }
  [[unroll]] for (uint i = 0; i < own * own; i++) {
    uint r = row + y + i / own * 8, c = column + x + i % own * 8;
    if (r < n && c < n) values[(2 * n + r) * n + c] = sums[i / own][i % own] * factor;
  }
}
