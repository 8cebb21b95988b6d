// A partial result of a reduction is four reals.
#include "common/elements.cl"
#include "common/segments.cl"

// As Reduction, with what a partial result holds.
#define PRODUCTS 0  // the real and the imaginary part
#define SQUARES 1   // the sum, the sum of terms that were scaled down, and of those scaled up
// The value, the low and the high digit of its index in the base INDEX_BASE, and half of the value if that
// overflows.
#define LARGEST_PARTS 2
#define LARGEST_MODULUS 3
#define INDEX_BASE (1L << 24)

typedef JOIN(REAL, 4) partial;

// A sum of squares outside these bounds may have lost terms, and is made again with the elements scaled.
#if DOUBLE
#define LEAST_SAFE_SUM 0x1p-900
#define MOST_SAFE_SUM 0x1p1000
#define SCALE_UP 0x1p600
#define SCALE_DOWN 0x1p-600
#else
#define LEAST_SAFE_SUM 0x1p-76f
#define MOST_SAFE_SUM 0x1p110f
#define SCALE_UP 0x1p90f
#define SCALE_DOWN 0x1p-80f
#endif

// NaN is the largest of all, and the first of equals wins.
partial larger(partial a, partial b) {
  const bool are_equal = a.x == b.x || (isnan(a.x) && isnan(b.x));
  if (are_equal && a.w != b.w) return b.w > a.w ? b : a;
  const bool is_earlier = (b.z - a.z) * INDEX_BASE < a.y - b.y;
  return (are_equal ? is_earlier : isnan(b.x) || b.x > a.x) ? b : a;
}
