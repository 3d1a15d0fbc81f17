#version 450
layout(push_constant) uniform Camera { mat4 toClip; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 inWorld;
layout(location = 1) out vec3 facing;

void main() {
  inWorld = position;
  facing = normal;
  gl_Position = toClip * vec4(position, 1);
}
