#version 460
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
layout(location = 0) centroid in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;

void cut() {
  if (uv.x < 0) terminateInvocation;
}

void main() {
  cut();
  if (uv.y < 0) demote;
  colour = vec4(texture(picture, uv).xy, dFdx(uv.x), gl_FragCoord.y);
}
