#version 460
layout(location = 0) in vec3 position;
layout(location = 2) flat out int serial;
layout(location = 3, component = 2) noperspective out vec2 uv;
layout(set = 1, binding = 4) uniform Camera { layout(row_major) mat4 transform; } camera;

void main() {
  gl_Position = camera.transform * vec4(position, 1);
  serial = gl_VertexIndex * 10;
  uv = clamp(position.zx, 0, 2.5);
}
