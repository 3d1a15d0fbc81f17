#version 460
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int factor = 3;
layout(constant_id = 2) const int count = 2;
layout(constant_id = 3) const bool negate = false;
const int derived = negate ? -(factor * 2 + 1) : factor * 2 + 1;
layout(binding = 0) buffer Out { int values[3]; } o;

void main() {
  int sized[count];
  for (int i = 0; i < count; i++) sized[i] = i;
  o.values = int[](derived, sized[count - 1], int(gl_WorkGroupSize.x));
}
