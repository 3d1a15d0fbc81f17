// One step of diffusion in a box of cells that are numbered in a single row.
kernel void heat(global const float *before, global float *after, int nx, int ny, int nz) {
    int cell = get_global_id(0), x = cell % nx, y = cell / nx % ny, z = cell / (nx * ny);
    if (z >= nz)
        return;
    int i = (z * ny + y) * nx + x;
    float value = before[i];
    if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1)
        value = 0.25f * value + 0.125f * (before[i - 1] + before[i + 1] + before[i - nx] + before[i + nx] +
                                          before[i - nx * ny] + before[i + nx * ny]);
    after[i] = value;
}
