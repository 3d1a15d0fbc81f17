#version 450
// A matrix product written the plain way, one element an invocation.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Left { float left[]; };
layout(binding = 1) readonly buffer Right { float right[]; };
layout(binding = 2) writeonly buffer Result { float result[]; };
layout(push_constant) uniform Size { uint n; };

void main() {
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    if (row >= n || column >= n)
        return;
    float sum = 0.0;
    for (uint k = 0; k < n; k++)
        sum += left[row * n + k] * right[k * n + column];
    result[row * n + column] = sum;
}
