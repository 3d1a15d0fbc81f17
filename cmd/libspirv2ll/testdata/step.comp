#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint words[]; };
void main() { words[gl_GlobalInvocationID.x] += 1; }
