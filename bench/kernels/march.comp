#version 450
// Marches a ray for each pixel into a lattice of balls over a floor, and shades the hit.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Picture { float picture[]; };
layout(push_constant) uniform Size { uint side; };

float scene(vec3 p) {
    vec3 cell = p - 3.0 * floor(p / 3.0) - 1.5;
    return min(length(cell) - 0.7, p.y + 2.0);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    vec3 direction = normalize(vec3(vec2(pixel) / float(side) - 0.5, 0.8));
    float travelled = 0.0, light = 0.0;
    for (int step = 0; step < 64 && travelled < 30.0; step++) {
        vec3 p = direction * travelled;
        float room = scene(p);
        if (room < 0.002) {
            light = max(0.0, (scene(p + vec3(0.06, 0.06, -0.05)) - room) * 10.0) * exp(-0.1 * travelled);
            break;
        }
        travelled += room;
    }
    picture[pixel.y * side + pixel.x] = light;
}
