#version 450
// The twin of styles.cl. A specialization constant chooses the style.
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(constant_id = 2) const int style = 0;
layout(binding = 0) readonly buffer In { float source[]; };
layout(binding = 1) writeonly buffer Out { float result[]; };
layout(binding = 0) readonly buffer In4 { vec4 source4[]; };
layout(binding = 1) writeonly buffer Out4 { vec4 result4[]; };
layout(push_constant) uniform P { int width, height; float gain; };

void work(uint i) { result[i] = source[i] * gain + 1; }

void main() {
  uint i = gl_GlobalInvocationID.x, all = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (style == 0) work(i);
  if (style == 1 && i < result.length()) work(i);
  if (style == 2 && !any(greaterThanEqual(p, ivec2(width, height)))) work(p.x + p.y * width);
  if (style == 3) for (; i < width * height; i += all) work(i);
  if (style == 4) result4[i] = source4[i].yxwz * gain;
}
