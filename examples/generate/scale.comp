#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { float values[]; };
layout(push_constant) uniform Push { float factor; };

void main() { values[gl_GlobalInvocationID.x] *= factor; }
