// What NVIDIA's OpenCL compiler provides and plain Clang does not. If ptxas reports an unresolved function,
// a kernel has started to use another builtin: define it here.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define asm __asm__
#define BUILTIN __attribute__((overloadable, always_inline))

BUILTIN size_t get_local_id(uint axis) { return __nvvm_read_ptx_sreg_tid_x(); }
BUILTIN size_t get_local_size(uint axis) { return __nvvm_read_ptx_sreg_ntid_x(); }
BUILTIN size_t get_group_id(uint axis) { return __nvvm_read_ptx_sreg_ctaid_x(); }
BUILTIN size_t get_num_groups(uint axis) { return __nvvm_read_ptx_sreg_nctaid_x(); }
BUILTIN size_t get_global_id(uint axis) { return get_group_id(0) * get_local_size(0) + get_local_id(0); }
BUILTIN size_t get_global_size(uint axis) { return get_num_groups(0) * get_local_size(0); }
BUILTIN void barrier(cl_mem_fence_flags flags) { __syncthreads(); }
BUILTIN int atomic_inc(volatile global int* count) { return __sync_fetch_and_add(count, 1); }
BUILTIN ulong upsample(uint high, uint low) { return (ulong)high << 32 | low; }

#define ORDERED_BUILTINS(T)                         \
  BUILTIN T min(T a, T b) { return b < a ? b : a; } \
  BUILTIN T max(T a, T b) { return a < b ? b : a; } \
  BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); }
ORDERED_BUILTINS(int)
ORDERED_BUILTINS(uint)
ORDERED_BUILTINS(long)
ORDERED_BUILTINS(ulong)

#define REAL_BUILTINS(T, suffix)                                            \
  BUILTIN T fabs(T x) { return __builtin_fabs##suffix(x); }                 \
  BUILTIN T fma(T a, T b, T c) { return __builtin_fma##suffix(a, b, c); }   \
  BUILTIN T fmin(T a, T b) { return __builtin_fmin##suffix(a, b); }         \
  BUILTIN T fmax(T a, T b) { return __builtin_fmax##suffix(a, b); }         \
  BUILTIN T copysign(T a, T b) { return __builtin_copysign##suffix(a, b); } \
  BUILTIN T sqrt(T x) { return __builtin_sqrt##suffix(x); }                 \
  BUILTIN T rsqrt(T x) { return 1 / sqrt(x); }                              \
  BUILTIN T hypot(T a, T b) { return sqrt(a * a + b * b); }                 \
  BUILTIN int isnormal(T x) { return __builtin_isnormal(x); }               \
  BUILTIN int isfinite(T x) { return __builtin_isfinite(x); }               \
  BUILTIN int isnan(T x) { return x != x; }
REAL_BUILTINS(float, f)
REAL_BUILTINS(double, )

// For the emulated products.
BUILTIN uint mul_hi(uint a, uint b) { return (ulong)a * b >> 32; }
BUILTIN int ilogb(float x) { return (as_int(x) >> 23) - 127; }
BUILTIN int ilogb(double x) { return (as_long(x) >> 52) - 1023; }
BUILTIN long convert_long_rte(double x) { return __nvvm_d2ll_rn(x); }
BUILTIN uint convert_uint_rte(float x) { return __nvvm_f2ui_rn(x); }
BUILTIN int atomic_or(volatile local int* to, int x) { return __sync_fetch_and_or(to, x); }
BUILTIN long atom_add(volatile global long* to, long x) { return __sync_fetch_and_add(to, x); }
