#version 450
// A Fourier transform of each run of 512 complex numbers, in place in shared memory.
layout(local_size_x = 256) in;
layout(binding = 0) buffer Signal { vec2 signal[]; };

shared vec2 points[512];

void main() {
    uint id = gl_LocalInvocationID.x, first = gl_WorkGroupID.x * 512;
    for (uint i = id; i < 512; i += 256)
        points[bitfieldReverse(i) >> 23] = signal[first + i];
    for (uint span = 1; span < 512; span *= 2) {
        barrier();
        uint k = id % span, low = (id / span) * 2 * span + k;
        float angle = -3.14159265 * float(k) / float(span), c = cos(angle), s = sin(angle);
        vec2 even = points[low], odd = points[low + span];
        odd = vec2(c * odd.x - s * odd.y, s * odd.x + c * odd.y);
        points[low] = even + odd;
        points[low + span] = even - odd;
    }
    barrier();
    for (uint i = id; i < 512; i += 256)
        signal[first + i] = points[i];
}
