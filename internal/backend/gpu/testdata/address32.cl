// Each kernel runs as 3 workgroups of 40, and leaves in out[i] a number that its test knows.
typedef struct { char tag; global int *to; int n; } Link;
typedef struct Node { local struct Node *next; int value; } Node;

int sum_to(global int *from, global int *end) {
  int sum = 0;
  while (from < end) sum += *from++;
  return sum;
}

kernel void walks(global int *out, global int *a, global int *b, global int *none) {
  size_t i = get_global_id(0);
  global int *from = i % 2 ? a : b;
  out[i] = sum_to(from, from + i % 7) + 1000 * (from + i - from) + (none == 0) * 1000000 + vload4(-1, a + 8).y;
}

kernel void layout(global int *out, global int *a, global int *b, global int *none) {
  int i = get_global_id(0);
  Link links[5], copy;
  for (int j = 0; j < 5; j++) links[j] = (Link){j, (j % 2 ? a : b) + j - 1, i};
  for (int j = 0; j < 12; j++) ((char *)&copy)[j] = ((char *)links)[12 * (i % 5) + j];
  out[i] = copy.to[copy.n + 1] + 1000 * copy.tag + 10000 * sizeof(Link);
}

kernel void casts(global int *out, global int *a, global int *b, global int *none) {
  int i = get_global_id(0);
  char bytes[100];
  int4 *aligned = (int4 *)(((uintptr_t)(bytes + i % 9) + 15) & ~15u);
  aligned[i % 3] = i;
  global int *tagged = (global int *)((uintptr_t)(a + i) | 3);
  volatile uintptr_t both = (uintptr_t)tagged ^ (uintptr_t)b, small = i - 1;
  global int *volatile sentinel = (global int *)small;
  out[i] = *(global int *)((both ^ (uintptr_t)b) - 3) + 1000 * aligned[i % 3].z + ((uintptr_t)sentinel != i - 1) + (uintptr_t)none;
}

// b starts 10 elements into a, and ends after it.
kernel void overlaps(global int *out, global int *a, global int *b, global int *none) {
  int i = get_global_id(0);
  volatile uintptr_t first = (uintptr_t)a, last = (uintptr_t)(b + 3000 + i);
  out[i] = last - first + *(global int *)(first + 4 * 3000);
}

kernel void lists(global int *out, global int *a, global int *b, global int *none, local Node *odd) {
  local Node even[20];
  int i = get_local_id(0), sum = 0;
  local Node *own = (i % 2 ? odd : even) + i / 2;
  *own = (Node){i ? (i % 2 ? even : odd) + (i - 1) / 2 : 0, i};
  barrier(CLK_LOCAL_MEM_FENCE);
  for (; own; own = own->next) sum += own->value;
  out[get_global_id(0)] = sum;
}

constant int primes[] = {2, 3, 5}, squares[] = {1, 4, 9};
constant int *constant tables[] = {primes, squares + 1};
global int counter = 7;
global int *global remembered;

kernel void remembers(global int *out, global int *a, global int *b, global int *none) {
  int i = get_global_id(0);
  if (i == 0) remembered = &counter;
  out[i] = tables[i % 2][1];
}

kernel void recalls(global int *out, global int *a, global int *b, global int *none) {
  int i = get_global_id(0), own = -i;
  int *volatile anywhere[2] = {&own, a + i};
  global int *volatile narrowed = to_global(anywhere[i % 2]);
  out[i] = *remembered + *anywhere[i % 2] + (narrowed ? 1000 * *narrowed : 0);
}
