struct node { struct node *next; int grid[2][3]; };
constant int table[2] = {1, 2};

kernel void walk(global int *out, uint count) {
  struct node head;
  for (uint i = 0; i < count; i++)
    out[i] = head.grid[1][i] + table[i];
}
