#version 450
// The nearest centre to each point. The number of dimensions is known only at run time.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Points { float points[]; };
layout(binding = 1) readonly buffer Centres { float centres[]; };
layout(binding = 2) writeonly buffer Labels { uint labels[]; };
layout(push_constant) uniform Size { uint dimensions, count; };

void main() {
    uint point = gl_GlobalInvocationID.x, label = 0;
    float best = 1e30;
    for (uint centre = 0; centre < count; centre++) {
        float distance = 0.0;
        for (uint d = 0; d < dimensions; d++) {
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
