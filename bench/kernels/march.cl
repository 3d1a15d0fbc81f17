// Marches a ray for each pixel into a lattice of balls over a floor, and shades the hit.
static float scene(float3 p) {
    float3 cell = p - 3.0f * floor(p / 3.0f) - 1.5f;
    return fmin(length(cell) - 0.7f, p.y + 2.0f);
}

kernel void march(global float *picture, int side) {
    int x = get_global_id(0), y = get_global_id(1);
    float3 direction = normalize((float3)((float)x / side - 0.5f, (float)y / side - 0.5f, 0.8f));
    float travelled = 0.0f, light = 0.0f;
    for (int step = 0; step < 64 && travelled < 30.0f; step++) {
        float3 p = direction * travelled;
        float room = scene(p);
        if (room < 0.002f) {
            light = fmax(0.0f, (scene(p + (float3)(0.06f, 0.06f, -0.05f)) - room) * 10.0f) * exp(-0.1f * travelled);
            break;
        }
        travelled += room;
    }
    picture[y * side + x] = light;
}
