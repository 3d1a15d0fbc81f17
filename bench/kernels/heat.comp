#version 450
// One step of diffusion in a box of cells that are numbered in a single row.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Before { float before[]; };
layout(binding = 1) writeonly buffer After { float after[]; };
layout(push_constant) uniform Size { uint nx, ny, nz; };

void main() {
    uint cell = gl_GlobalInvocationID.x, x = cell % nx, y = cell / nx % ny, z = cell / (nx * ny);
    if (z >= nz)
        return;
    uint i = (z * ny + y) * nx + x;
    float value = before[i];
    if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1)
        value = 0.25 * value + 0.125 * (before[i - 1] + before[i + 1] + before[i - nx] + before[i + nx] +
                                        before[i - nx * ny] + before[i + nx * ny]);
    after[i] = value;
}
