// A 3x3 binomial blur of packed RGBA pixels, with coordinates clamped to the edge.
kernel void blur(global const uchar4 *source, global uchar4 *result, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    uint4 sum = 8;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            uchar4 tap = source[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
            sum += convert_uint4(tap) * (uint)((2 - dx * dx) * (2 - dy * dy));
        }
    result[y * width + x] = convert_uchar4(sum >> 4);
}
