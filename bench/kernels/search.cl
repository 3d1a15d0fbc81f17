// Finds each key's place in a sorted table, and appends the keys that land on a multiple of 16.
kernel void search(global const uint *table, global const uint *keys, global uint *kept, global uint *count, int size) {
    uint key = keys[get_global_id(0)];
    int low = 0, high = size;
    while (low < high) {
        int middle = (low + high) / 2;
        if (table[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    if (low % 16 == 0)
        kept[atomic_inc(count)] = key;
}
