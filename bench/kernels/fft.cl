// A Fourier transform of each run of 512 complex numbers, in place in local memory.
kernel void fft(global float2 *signal) {
    local float2 points[512];
    int id = get_local_id(0), first = get_group_id(0) * 512;
    for (int i = id; i < 512; i += 256) {
        int mirrored = 0;
        for (int bit = 1; bit < 512; bit *= 2)
            mirrored = 2 * mirrored + i / bit % 2;
        points[mirrored] = signal[first + i];
    }
    for (int span = 1; span < 512; span *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int k = id & (span - 1), low = 2 * (id - k) + k;
        float angle = -3.14159265f * k / span, c = cos(angle), s = sin(angle);
        float2 even = points[low], odd = points[low + span];
        odd = (float2)(c * odd.x - s * odd.y, s * odd.x + c * odd.y);
        points[low] = even + odd;
        points[low + span] = even - odd;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = id; i < 512; i += 256)
        signal[first + i] = points[i];
}
