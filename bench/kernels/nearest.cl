// The nearest centre to each point. The number of dimensions is known only at run time.
kernel void nearest(global const float *points, global const float *centres, global int *labels, int dimensions, int count) {
    int point = get_global_id(0), label = 0;
    float best = 1e30f;
    for (int centre = 0; centre < count; centre++) {
        float distance = 0.0f;
        for (int d = 0; d < dimensions; d++) {
            float gap = points[point * dimensions + d] - centres[centre * dimensions + d];
            distance += gap * gap;
        }
        if (distance < best) {
            best = distance;
            label = centre;
        }
    }
    labels[point] = label;
}
