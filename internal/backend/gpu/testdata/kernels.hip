// Kernels that use what clang's amdgcnspirv output has and OpenCL C's lacks.
// They need no headers. hip_test.go has the answers.
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define CALLED DEVICE __attribute__((noinline))

#ifdef LIBRARIES
extern "C" DEVICE float __ocml_pow_f32(float, float);
extern "C" DEVICE unsigned long __ockl_get_num_groups(unsigned);
#else // the back end of LLVM 22 stops at a call of an outside function
#define __ocml_pow_f32 __builtin_powf
#define __ockl_get_num_groups(d) (d < 3 ? groups[d] : 1)
#endif

static DEVICE int thread() { return __builtin_amdgcn_workitem_id_x(); }
static DEVICE int threads() { return __builtin_amdgcn_workgroup_size_x(); }
static DEVICE int id() { return __builtin_amdgcn_workgroup_id_x() * threads() + thread(); }
static DEVICE int lane() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }

static DEVICE void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL grid(int *out) {
  auto groups = (const unsigned *)__builtin_amdgcn_implicitarg_ptr();
  int y = __builtin_amdgcn_workgroup_id_y() * __builtin_amdgcn_workgroup_size_y() + __builtin_amdgcn_workitem_id_y();
  out[y * __builtin_amdgcn_grid_size_x() + id()] = id() + 100 * y + 10000 * groups[y % 2] + 100000 * __ockl_get_num_groups(y % 4);
}

KERNEL heap(long *out) { *out = ((const long *)__builtin_amdgcn_implicitarg_ptr())[12]; }

struct Terms { char sign; double scale; short offsets[3]; };

KERNEL __attribute__((amdgpu_flat_work_group_size(1, 128))) by_value(int *out, Terms terms) {
  terms.offsets[id() % 3] += id(); // each thread has its own copy
  out[id()] = terms.sign * terms.scale * (terms.offsets[0] + terms.offsets[1] + terms.offsets[2]);
}

extern SHARED int dynamic[];
extern SHARED unsigned char dynamic_bytes[];
SHARED int fixed[64];

KERNEL shared(int *out) {
  dynamic[thread()] = id();
  fixed[thread()] = 1000 * thread();
  sync();
  out[id()] = dynamic[threads() - 1 - thread()] + fixed[thread() ^ 1] + 100000 * dynamic_bytes[4];
}

CALLED int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
CALLED bool is_odd(int n);
CALLED bool is_even(int n) { return n == 0 || is_odd(n - 1); }
CALLED bool is_odd(int n) { return n != 0 && is_even(n - 1); }

struct Pair { long sum, depth, unused[3]; };

CALLED Pair descend(Pair p, int n, int *visits) {
  if (n == 0) return p;
  int own[2] = {n, thread()};
  ++*visits;
  p.sum += own[0], p.depth++;
  Pair below = descend(p, n - 1, own + 1);
  below.sum += own[1] - thread();
  return below;
}

KERNEL recursion(int *out) {
  int visits = 0;
  Pair p = descend({}, id() % 5, &visits);
  out[id()] = (id() % 3 ? fib(id() % 12) : is_even(id())) + 100 * p.sum + 10000 * p.depth + 100000 * visits;
}

CALLED int tree(int node) { return node >= threads() ? 0 : fixed[node] + dynamic[node] + tree(2 * node + 1) + tree(2 * node + 2); }

KERNEL shared_recursion(int *out) {
  fixed[thread()] = thread(), dynamic[thread()] = 1000;
  sync();
  out[id()] = tree(thread());
}

DEVICE int counter = 5;
DEVICE int *counter_address = &counter;
DEVICE int other[3];
__attribute__((constant)) int primes[4] = {2, 3, 5, 7};

DEVICE int twice(int x) { return 2 * x; }
DEVICE int prime(int x) { return primes[x % 4] + thread(); }
DEVICE int negated(int x) { return -x; }
DEVICE int (*operations[2])(int) = {twice, prime};

KERNEL count(int *out) {
  __hip_atomic_fetch_add(counter_address, id(), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  if (id() == 0) operations[0] = negated;
}

KERNEL counted(int *out) { out[id()] = counter + other[id() % 3] + 10000 * operations[0](id()); }

struct Shape { DEVICE virtual int area(int) const = 0; };
struct Square : Shape { DEVICE int area(int side) const override { return side * side; } };
struct Strip : Shape {
  int width = 3;
  DEVICE int area(int side) const override { return side * width; }
};

KERNEL pointers(int *out) {
  Square square;
  Strip strip;
  const Shape *volatile shape = id() % 3 ? (Shape *)&square : &strip;
  out[id()] = operations[id() % 2](id()) + 1000 * shape->area(id());
}

CALLED int bump(int *p) { return ++*p + 100 * __builtin_amdgcn_is_shared(p) + 1000 * __builtin_amdgcn_is_private(p); }

KERNEL generic(int *out) {
  int own = 10;
  fixed[thread()] = 20, out[id()] = 30;
  int *choices[] = {&own, fixed + thread(), out + id()};
  int answer = bump(choices[id() % 3]);
  out[id()] = answer;
}

KERNEL waves(int *out) {
  int size = __builtin_amdgcn_wavefrontsize(), sum = thread();
  for (int by = size / 2; by > 0; by /= 2) sum += __builtin_amdgcn_ds_bpermute(4 * (lane() ^ by), sum);
  int *own = out + 6 * id();
  own[0] = size, own[1] = sum, own[2] = __builtin_amdgcn_readlane(thread(), 3), own[3] = __builtin_amdgcn_ds_swizzle(thread(), 0x801b);
  if (lane() % 3 == 2) {
    own[4] = __builtin_popcountll(__builtin_amdgcn_ballot_w64(lane() % 2));
    own[5] = __builtin_amdgcn_readfirstlane(thread());
  }
}

// out starts as zeros, which keeps the operands from being constants.
KERNEL intrinsics(int *out) {
  int zero = out[0], low, *next = out;
  float half = zero + 0.5f;
  if (zero) __builtin_trap();
  *next++ = __builtin_popcount(zero + 0xf0f);
  *next++ = __builtin_clz(zero + 256);
  *next++ = __builtin_bswap32(zero + 0x01020304);
  *next++ = __builtin_rotateleft32(zero + 0x80000001, zero + 4);
  *next++ = __builtin_elementwise_add_sat(zero + 0x7ffffff0, 100);
  *next++ = __builtin_mul_overflow(zero + 65536, 32768, &low) + 2 * __builtin_mul_overflow(zero - 65536, 32768, &low);
  *next++ = __builtin_add_overflow(zero + 0x7fffffff, 1, &low) + 2 * __builtin_sub_overflow(zero - 5, 7, &low);
  *next++ = __builtin_amdgcn_sbfe(zero + 0xf50, 4, 8);
  *next++ = __builtin_sqrtf(half * 98);
  *next++ = __builtin_ldexpf(half, zero + 6);
  *next++ = __builtin_powif(half, zero - 3);
  *next++ = __builtin_lroundf(half - 3);
  *next++ = __builtin_fmaxf(__builtin_nanf("") + half, 9);
  *next++ = __builtin_isnormal(half) + 2 * __builtin_isinf(half / zero) + 4 * __builtin_isnan(half) + 8 * __builtin_isfpclass(-half * zero, 32);
  *next++ = __builtin_frexpf(half * 24, &low) * 100 + low;
  *next++ = __builtin_rintf(1000 * __builtin_sinf(half));
  *next++ = __builtin_rintf(__builtin_amdgcn_rsqf(half / 8) + 10 * __builtin_amdgcn_rcpf(half) + 100 * __builtin_amdgcn_sinf(half / 2));
  *next++ = __builtin_amdgcn_fmed3f(7, half, 3);
  *next++ = __builtin_rintf(__ocml_pow_f32(half * 6, 4));
  __builtin_memset(next, 1, zero + 6);
  next[2] = 7;
  __builtin_memmove(next + 1, next, zero + 12);
}
