#version 450
// Marches rays through a field of distances: three rings round a ball, over a chequered floor, with soft shadows.
layout(push_constant) uniform Frame { float time; };
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;

mat2 turn(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

float ring(vec3 p, float radius) { return length(vec2(length(p.xz) - radius, p.y)) - 0.09; }

float sculpture(vec3 p) {
  p.y -= 1.35;
  float d = length(p) - 0.42;
  for (int i = 0; i < 3; i++) {
    p.xy *= turn(0.6 + 0.5 * time);
    p.yz *= turn(0.9);
    d = min(d, ring(p, 1.15 - 0.24 * i));
  }
  return d;
}

float field(vec3 p) { return min(p.y, sculpture(p)); }

float shadow(vec3 p, vec3 toSun) {
  float light = 1, t = 0.03;
  for (int i = 0; i < 40 && t < 5 && light > 0.01; i++) {
    float d = sculpture(p + t * toSun);
    light = min(light, 12 * d / t);
    t += clamp(d, 0.03, 0.5);
  }
  return smoothstep(0, 1, light);
}

void main() {
  vec2 screen = (place - 0.5) * vec2(dFdy(place.y) / dFdx(place.x), -1);
  vec3 eye = vec3(0, 2.1, 4.6), ray = normalize(vec3(screen, -1.35));
  ray.yz *= turn(0.2);
  float t = 0;
  for (int i = 0; i < 120 && t < 30; i++) {
    float d = field(eye + t * ray);
    if (d < 0.0005 * t) break;
    t += d;
  }
  vec3 p = eye + t * ray, toSun = normalize(vec3(-0.6, 0.75, 0.45)), sky = mix(vec3(0.75, 0.8, 0.88), vec3(0.2, 0.4, 0.8), sqrt(max(ray.y, 0)));
  // Derivatives smooth the floor's edges, however far away.
  vec2 wave = abs(fract(p.xz * 0.5) - 0.5) - 0.25, edge = clamp(wave / (fwidth(p.xz) * 0.5 + 1e-4), -1, 1);
  vec3 light = sky;
  if (t < 30) {
    vec2 e = vec2(0.001, 0);
    vec3 n = normalize(vec3(field(p + e.xyy), field(p + e.yxy), field(p + e.yyx)) - field(p));
    vec3 paint = p.y < 0.02 ? vec3(0.42 + 0.2 * edge.x * edge.y) : mix(vec3(0.9, 0.15, 0.05), vec3(0.95, 0.65, 0.1), smoothstep(0.4, 1.2, length(p - vec3(0, 1.35, 0))));
    float sun = shadow(p + 0.01 * n, toSun), shine = pow(max(dot(reflect(ray, n), toSun), 0), 40);
    light = paint * (vec3(0.16, 0.2, 0.28) * (1 + 0.6 * n.y) + sun * max(dot(n, toSun), 0)) + 0.6 * sun * shine;
    light = mix(light, sky, 1 - exp(-0.006 * t * t));
  }
  colour = vec4(sqrt(light), 1);
}
