#version 460
layout(vertices = 3) out;
layout(location = 1) patch out float bias;

void main() {
  gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
  barrier();
  gl_TessLevelOuter[0] = bias = 2;
}
