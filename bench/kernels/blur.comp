#version 450
// A 3x3 binomial blur of packed RGBA pixels, with coordinates clamped to the edge.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Result { uint result[]; };
layout(push_constant) uniform Size { ivec2 size; };

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, size)))
        return;
    uvec4 sum = uvec4(8);
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            ivec2 tap = clamp(at + ivec2(dx, dy), ivec2(0), size - 1);
            sum += ((uvec4(source[tap.y * size.x + tap.x]) >> uvec4(0, 8, 16, 24)) & 255) * uint((2 - abs(dx)) * (2 - abs(dy)));
        }
    sum >>= 4;
    result[at.y * size.x + at.x] = sum.r | sum.g << 8 | sum.b << 16 | sum.a << 24;
}
