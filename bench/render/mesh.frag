#version 450
// Blinn and Phong's lighting, by two lamps.
layout(location = 0) in vec3 inWorld;
layout(location = 1) in vec3 facing;
layout(location = 0) out vec4 colour;

vec3 lamp(vec3 at, vec3 tint, vec3 n, vec3 toEye) {
  vec3 toLamp = normalize(at - inWorld);
  float shine = pow(max(dot(n, normalize(toLamp + toEye)), 0), 48);
  return tint * (vec3(0.8, 0.45, 0.2) * max(dot(n, toLamp), 0) + 0.5 * shine);
}

void main() {
  vec3 n = normalize(facing), toEye = normalize(vec3(0, 0, 7) - inWorld);
  colour = vec4(0.04 + lamp(vec3(5, 6, 6), vec3(0.9), n, toEye) + lamp(vec3(-7, -2, 4), vec3(0.2, 0.3, 0.5), n, toEye), 1);
}
