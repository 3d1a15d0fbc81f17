#version 460
layout(local_size_x = 4) in;
layout(binding = 0) buffer Values { float v[]; };
struct Probe { vec3 at; bool on; };

float twice(float x) {
  float y = x * 2;
  return y;
}

void main() {
  uint i = gl_GlobalInvocationID.x;
  Probe probe = Probe(vec3(1, 2, i), true);
  float next = v[(i + 1) % 4];
  barrier();
  if (i == 2) {
    float doubled = twice(next);
    next = doubled + probe.at.z;
  }
  v[i] = next;
}
