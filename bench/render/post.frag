#version 450
// A camera's lens and film: distortion, colour fringes, a glow of eight taps, a vignette and a tone curve.
layout(binding = 0) uniform sampler2D scene;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;

void main() {
  vec2 fromCentre = place - 0.5;
  float r2 = dot(fromCentre, fromCentre);
  vec2 uv = 0.5 + fromCentre * (0.92 + 0.15 * r2);
  vec2 fringe = fromCentre * 0.004;
  vec3 light = vec3(texture(scene, uv + fringe).r, texture(scene, uv).g, texture(scene, uv - fringe).b);
  vec2 texel = 1.0 / vec2(textureSize(scene, 0));
  vec3 glow = vec3(0);
  for (int i = 0; i < 8; i++) {
    float angle = float(i) * 0.785398;
    glow += max(texture(scene, uv + 2.5 * texel * vec2(cos(angle), sin(angle))).rgb - 0.5, 0);
  }
  light = (light + glow * 0.1) * (1 - 1.2 * r2);
  colour = vec4(pow(light / (light + 0.6) * 1.6, vec3(1 / 2.2)), 1);
}
