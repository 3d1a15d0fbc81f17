// A matrix product written the plain way, one element a work-item.
kernel void product(global const float *left, global const float *right, global float *result, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    if (row >= n || column >= n)
        return;
    float sum = 0.0f;
    for (int k = 0; k < n; k++)
        sum += left[row * n + k] * right[k * n + column];
    result[row * n + column] = sum;
}
