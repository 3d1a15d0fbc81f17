#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 2) in;
layout(constant_id = 3) const float BIAS = 0.5;
struct Particle { vec3 position; float16_t heat; double mass; };
layout(push_constant) uniform Push { layout(offset = 16) vec3 shift; int8_t delete; layout(row_major) mat2x3 turn; };
layout(std140, binding = 0) uniform Table { float weights[3]; mat2 frames[2]; } table;
layout(set = 1, binding = 0) buffer Cloud { uint count; Particle particles[]; } cloud;
layout(binding = 1) buffer Parts { int value; } parts[2];
layout(binding = 2) uniform sampler2D photo;
layout(binding = 3) writeonly buffer Results { vec3 errno[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  Particle p = cloud.particles[i];
  errno[2 * i] = p.position + shift + turn[1];
  errno[2 * i + 1] = vec3(table.weights[2] + table.frames[1][1].x + float(p.mass) + delete + BIAS,
                          textureLod(photo, vec2(0.5), 0).g * 255, parts[i].value);
  cloud.count = cloud.particles.length();
}
