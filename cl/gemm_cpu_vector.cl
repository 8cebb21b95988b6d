// The CPU family's vector type: WIDTH reals, which hold LANES elements. Complex parts stay interleaved.
#define LANES (WIDTH / PARTS)
#define PARTS (COMPLEX ? 2 : 1)
#define CACHE_LINE 64

typedef JOIN(REAL, WIDTH) vec;
#define load_vec JOIN(vload, WIDTH)
#define store_vec JOIN(vstore, WIDTH)

typedef union {
  vec whole;
  value lane[LANES];
} lanes;

// OpenCL's own prefetch does nothing on PoCL, and other targets may not know Clang's.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define prefetch_to_l1(address) __builtin_prefetch((const void*)(size_t)(address), 0, 3)
#define prefetch_to_l2(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define prefetch_to_l1(address)
#define prefetch_to_l2(address)
#endif

// Inlining is spelled out: register tiles need it, and each copy of a large function slows the first call.
#define INLINED static inline __attribute__((always_inline))
#define SEPARATE __attribute__((noinline))
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

INLINED vec load_input(const global input* from) {
#if INPUT == FLOAT16
  return JOIN(vload_half, WIDTH)(0, (const global half*)from);
#elif INPUT == BFLOAT16
  return JOIN(as_float, WIDTH)(JOIN(convert_uint, WIDTH)(load_vec(0, from)) << 16);
#else
  return load_vec(0, (const global real*)from);
#endif
}

#if COMPLEX
INLINED vec conjugates(vec x) {
  x.odd = -x.odd;
  return x;
}
INLINED vec times_i(vec x) {
  vec turned;
  turned.even = -x.odd;
  turned.odd = x.even;
  return turned;
}
INLINED vec scaled(value factor, vec x) { return factor.x * x + factor.y * times_i(x); }
#else
INLINED vec conjugates(vec x) { return x; }
INLINED vec scaled(value factor, vec x) { return factor * x; }
#endif

// Every second element of a vector, starting from the first and from the second.
#if !COMPLEX
#define EVEN(x) x.even
#define ODD(x) x.odd
#elif WIDTH == 16
#define EVEN(x) x.s014589cd
#define ODD(x) x.s2367abef
#elif WIDTH == 8
#define EVEN(x) x.s0145
#define ODD(x) x.s2367
#else
#define EVEN(x) x.lo
#define ODD(x) x.hi
#endif

// Each round moves one bit of an element's position from its lane to its row.
INLINED void transpose(vec rows[LANES]) {
  UNROLLED for (int round = 1; round < LANES; round *= 2) {
    vec next[LANES];
    UNROLLED for (int i = 0; i < LANES / 2; ++i) {
      next[i] = (vec)(EVEN(rows[2 * i]), EVEN(rows[2 * i + 1]));
      next[i + LANES / 2] = (vec)(ODD(rows[2 * i]), ODD(rows[2 * i + 1]));
    }
    UNROLLED for (int i = 0; i < LANES; ++i) rows[i] = next[i];
  }
}
