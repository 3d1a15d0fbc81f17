#version 460
// The constants choose one way to reach a buffer. robust_test.go has the same in Go.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint FORM = 0;
layout(constant_id = 2) const uint STRIDE = 1;
layout(constant_id = 3) const uint MASK = 0;
layout(constant_id = 4) const uint FIELDS = 1;
layout(constant_id = 5) const uint GAP = 1;
layout(constant_id = 6) const uint LOOP = 0;
layout(constant_id = 7) const uint VIEW = 0;
layout(constant_id = 8) const uint ACTION = 0;

layout(binding = 0) buffer Elements { T elements[]; };
layout(binding = 0) buffer Records { T records[][5]; };
layout(binding = 0) buffer Shifted { T header[3]; T shifted[]; };
layout(binding = 1) buffer Picks { uint picks[]; };
layout(binding = 2) buffer Sums { uint sums[]; };
layout(push_constant) uniform Parameters { uint base, step, limit, turns; };

uint index(uint i) {
  switch (FORM) {
  case 0: return i * STRIDE + base;
  case 1: return i * step + base;
  case 2: return picks[i];
  case 3: return i / 4 * STRIDE + base;
  case 4: return base - i * STRIDE;
  case 5: return base;
  case 6: return (i & 7) + (i >> 3) * step + base;
  case 7: return (i + base) * STRIDE;
  case 8: return (i ^ 1) + base;
  case 9: return min(i + base, limit);
  case 10: return picks[i] * STRIDE;
  case 11: return i * STRIDE - 3;
  }
  return (i + base) & step;
}

bool isOn(uint i) {
  switch (MASK) {
  case 1: return i < limit;
  case 2: return i % 3 != 0;
  case 3: return (picks[i] & 2) != 0;
  case 4: return index(i) < limit;
  }
  return true;
}

#if BYTES == 4
#define ADD(place) atomicAdd(place, 1)
#else
#define ADD(place)
#endif
#define ACT(place, number) \
  if (ACTION == 0) sum = sum * 31 + uint(place); else if (ACTION == 1) place = T(number); else ADD(place)

void visit(uint at, uint field, inout uint sum) {
  if (field >= FIELDS) return;
  uint near = at + field * GAP;
  if (VIEW == 0) { ACT(elements[near], near); }
  else if (VIEW == 1) { ACT(records[at][field * GAP % 5], at * 5 + field * GAP % 5); }
  else { ACT(shifted[near], near + 3); }
}

void visitAll(uint at, inout uint sum) { visit(at, 0, sum); visit(at, 1, sum); visit(at, 2, sum); visit(at, 3, sum); }

void main() {
  uint i = gl_GlobalInvocationID.x, sum = 0;
  if (isOn(i)) {
    if (LOOP == 0) visitAll(index(i), sum);
    if (LOOP == 1) for (uint k = 0; k < turns; k++) visitAll(index(i) + k, sum);
    if (LOOP == 2) for (uint k = 0; k < turns; k++) visitAll(index(i) + k * step, sum);
    if (LOOP == 3) for (uint k = i & 3; k < turns; k += 2) visitAll(index(i) - k, sum);
  }
  sums[i] = sum;
}
