// The CPU family's vector type: WIDTH reals, which hold LANES elements. Complex parts stay interleaved.
#include "common/prefetch.cl"

#define PARTS (COMPLEX ? 2 : 1)
#define LANES (WIDTH / PARTS)
#define CACHE_LINE 64

typedef JOIN(REAL, WIDTH) vec;
#define load_vec JOIN(vload, WIDTH)
#define store_vec JOIN(vstore, WIDTH)
#define as_vec JOIN(as_, JOIN(REAL, WIDTH))

typedef union {
  vec whole;
  value lane[LANES];
} lanes;

// Inlining is spelled out: register tiles need it, and each copy of a large function slows the first call.
// A SEPARATE function must not be static. Clang would then name the kernel's local arrays in it directly,
// where PoCL misses them, and all cores would share one copy.
#define INLINED static inline __attribute__((always_inline))
#define SEPARATE __attribute__((noinline))
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

INLINED vec load_input(const global input* from) {
#if INPUT == FLOAT16
  return JOIN(vload_half, WIDTH)(0, (const global half*)from);
#elif INPUT == BFLOAT16
  return as_vec(JOIN(convert_uint, WIDTH)(load_vec(0, from)) << 16);
#else
  return load_vec(0, (const global real*)from);
#endif
}

// Masked moves of a vector's first 32-bit words, which do not touch the memory beyond them.
#define WORDS (WIDTH * (DOUBLE ? 2 : 1))
#if defined(__clang__) && defined(__AVX512F__) && WORDS == 16
#define word_mask(words) (ushort)((1u << (words)) - 1)
#define load_words(from, words) \
  __builtin_ia32_loadups512_mask((const float*)(size_t)(from), (float16)0, word_mask(words))
#define store_words(x, to, words) \
  __builtin_ia32_storeups512_mask((float*)(size_t)(to), as_float16(x), word_mask(words))
#elif defined(__clang__) && defined(__AVX__) && WORDS == 8
#define word_mask(words) ((int8)(0, 1, 2, 3, 4, 5, 6, 7) < (int8)(words))
#define load_words(from, words) __builtin_ia32_maskloadps256((const float8*)(size_t)(from), word_mask(words))
#define store_words(x, to, words) \
  __builtin_ia32_maskstoreps256((float8*)(size_t)(to), word_mask(words), as_float8(x))
#endif

// The first `count` lanes from memory, and zeros.
#if defined(load_words) && INPUT != FLOAT16 && INPUT != BFLOAT16
INLINED vec load_few(const global input* from, int count) {
  return as_vec(load_words(from, count * (WORDS / LANES)));
}
#else
SEPARATE vec load_few(const global input* from, int count) {
  lanes few;
  few.whole = 0;
  ROLLED for (int i = 0; i < count; ++i) few.lane[i] = from_input(from[i]);
  return few.whole;
}
#endif

#if COMPLEX
#define ONE (value)(1, 0)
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
#define ONE 1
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
