#version 450
// Finds each key's place in a sorted table, and appends the keys that land on a multiple of 16.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Table { uint table[]; };
layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(binding = 2) writeonly buffer Kept { uint kept[]; };
layout(binding = 3) buffer Count { uint count; };
layout(push_constant) uniform Size { uint size; };

void main() {
    uint key = keys[gl_GlobalInvocationID.x], low = 0, high = size;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (table[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    if (low % 16 == 0)
        kept[atomicAdd(count, 1)] = key;
}
