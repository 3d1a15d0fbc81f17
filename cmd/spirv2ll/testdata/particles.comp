#version 460
layout(local_size_x = 2) in;
struct Particle { vec3 position; uint id; vec2 velocity; int charge; };
layout(binding = 0) buffer Particles { uint count; Particle particles[]; } world;
layout(binding = 1) uniform Step { float dt; layout(row_major) mat3 turn; float weights[2]; bool flips; } settings;
layout(push_constant) uniform Push { int add; vec2 wind; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  world.particles[i].position = settings.turn * world.particles[i].position * settings.dt;
  world.particles[i].velocity += wind * settings.weights[i];
  world.particles[i].charge += settings.flips ? -add : add;
}
