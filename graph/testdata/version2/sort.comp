#version 460
#include "size.h"
layout(local_size_x = KEYS) in;
layout(binding = 0) buffer From { uint from[]; };
layout(binding = 1) buffer Places { uint places[]; };
layout(binding = 2) buffer To { uint to[]; };
layout(push_constant) uniform Push { uint bit; };

void main() {
  uint i = gl_LocalInvocationID.x;
#if SCATTER
  to[places[i]] = from[i];
#else
  uint place = 0, own = from[i] >> bit & 1;
  for (uint j = 0; j < KEYS; j++) {
    uint other = from[j] >> bit & 1;
    place += uint(other < own || other == own && j < i);
  }
  places[i] = place;
#endif
}
