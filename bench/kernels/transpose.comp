#version 450
// Transposes a matrix through a padded tile, four rows an invocation.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Result { float result[]; };
layout(push_constant) uniform Size { uint width, height; };

shared float tile[32][33];

void main() {
    uvec2 at = gl_LocalInvocationID.xy, corner = gl_WorkGroupID.xy * 32;
    for (uint row = at.y; row < 32; row += 8)
        tile[row][at.x] = source[(corner.y + row) * width + corner.x + at.x];
    barrier();
    for (uint row = at.y; row < 32; row += 8)
        result[(corner.x + row) * height + corner.y + at.x] = tile[at.x][row];
}
