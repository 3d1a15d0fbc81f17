// Transposes a matrix through a padded tile, four rows a work-item.
kernel void transpose(global const float *source, global float *result, int width, int height) {
    local float tile[32][33];
    int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
    for (int row = y; row < 32; row += 8)
        tile[row][x] = source[(top + row) * width + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = y; row < 32; row += 8)
        result[(left + row) * height + top + x] = tile[x][row];
}
