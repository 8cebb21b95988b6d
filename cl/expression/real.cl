// The operations on packs of real numbers, integers and conditions. T is the type of the last argument, or
// for a conversion that of the result.
#define real_add(T, a, b) ((a) + (b))
#define real_subtract(T, a, b) ((a) - (b))
#define real_multiply(T, a, b) ((a) * (b))
#define real_divide(T, a, b) ((a) / (b))
#define real_negate(T, x) (-(x))

#define real_less(T, a, b) CONVERT(int, (a) < (b))
#define real_less_equal(T, a, b) CONVERT(int, (a) <= (b))
#define real_equal(T, a, b) CONVERT(int, (a) == (b))
#define real_isnan(T, x) CONVERT(int, OF(T, isnan)(x))
#define real_logical_and(T, a, b) ((a) & (b))
#define real_logical_or(T, a, b) ((a) | (b))
#define real_logical_not(T, x) (!(x))
#define real_where(T, c, a, b) (OF(T, mask)(c) ? (a) : (b))

// Equal values differ at most in the sign of a zero, which joining their bits settles.
#define JOINED_BITS(T, a, joins, b) OF(T, from_bits)(OF(T, bits)(a) joins OF(T, bits)(b))
#define real_min(T, a, b) ((a) == (b) ? JOINED_BITS(T, a, |, b) : (((a) < (b)) | OF(T, isnan)(a)) ? (a) : (b))
#define real_max(T, a, b) ((a) == (b) ? JOINED_BITS(T, a, &, b) : (((a) > (b)) | OF(T, isnan)(a)) ? (a) : (b))

#define real_abs(T, x) OF(T, abs)(x)
#define real_sqrt(T, x) sqrt(x)
#define real_exp(T, x) exp(x)
#define real_expm1(T, x) expm1(x)
#define real_log(T, x) log(x)
#define real_log1p(T, x) log1p(x)
#define real_pow(T, a, b) OF(T, pow)(a, b)
#define real_sin(T, x) OF(T, sin)(x)
#define real_cos(T, x) OF(T, cos)(x)
#define real_tanh(T, x) tanh(x)
#define real_erf(T, x) erf(x)
#define real_floor(T, x) floor(x)
#define real_conj(T, x) (x)
#define real_real(T, x) (x)
#define real_imag(T, x) (T)0

// PoCL 3.1 gets the sine and the cosine of a small float wrong if its vector also holds a large one.
#if WIDTH > 1 && (USES_sin || USES_cos)
INLINED f32 sine_or_cosine(f32 x, bool is_sine) {
  const condition is_small = fabs(x) < 0x1p20f;
  const f32 small = is_small ? x : (f32)0, result = is_sine ? sin(small) : cos(small);
  if (all(is_small)) return result;
  return is_small ? result : is_sine ? sin(x) : cos(x);
}
#define f32_sin(x) sine_or_cosine(x, true)
#define f32_cos(x) sine_or_cosine(x, false)
#else
#define f32_sin sin
#define f32_cos cos
#endif
#define f64_sin sin
#define f64_cos cos

// With AVX-512, PoCL 3.1 gets the powers of eight doubles wrong if one of them is subnormal.
#define POW_BY_FOURS(a, b) (double8)(pow((a).lo, (b).lo), pow((a).hi, (b).hi))
#define f32_pow pow
#if WIDTH == 16
#define f64_pow(a, b) (f64)(POW_BY_FOURS((a).lo, (b).lo), POW_BY_FOURS((a).hi, (b).hi))
#elif WIDTH == 8
#define f64_pow POW_BY_FOURS
#else
#define f64_pow pow
#endif

#define real_cast(T, x) OF(T, convert)(x)
#define real_round_to_half(T, x) from_half(to_half(x))
#define real_round_to_bfloat16(T, x) from_bfloat16(to_bfloat16(x))
#define real_number(T, word) OF(T, number)(word)
#define real_uniform(T, row, col, seed) OF(T, uniform)(row, col, seed, 0)
#define real_second_uniform(T, row, col, seed) OF(T, uniform)(row, col, seed, 2)
