/* Vectors of the instruction set being compiled for. Only kernel files include this. */
#ifndef LG_KERNEL_VECTOR_H
#define LG_KERNEL_VECTOR_H

#include <math.h>
#include <sleef.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Shuffles of two vectors: LOW_HALVES and HIGH_HALVES interleave them, and SHIFT_IN takes one lane
 * of the first and then the second. */
#if defined(__AVX512F__)
#define LANES 8
#define REGISTERS 32
#define LOW_HALVES 0, 8, 1, 9, 2, 10, 3, 11
#define HIGH_HALVES 4, 12, 5, 13, 6, 14, 7, 15
#define SHIFT_IN 0, 8, 9, 10, 11, 12, 13, 14
#define SLEEF(function) Sleef_##function##d8_u10avx512f
#elif defined(__AVX2__)
#define LANES 4
#define REGISTERS 16
#define LOW_HALVES 0, 4, 1, 5
#define HIGH_HALVES 2, 6, 3, 7
#define SHIFT_IN 0, 4, 5, 6
#define SLEEF(function) Sleef_##function##d4_u10avx2
#else
#define LANES 2
#define LOW_HALVES 0, 2
#define HIGH_HALVES 1, 3
#define SHIFT_IN 0, 2
#if defined(__aarch64__)
#define REGISTERS 32
#define SLEEF(function) Sleef_##function##d2_u10advsimd
#elif defined(__x86_64__) && defined(LG_HAVE_SLEEF_SSE2)
#define REGISTERS 16
#define SLEEF(function) Sleef_##function##d2_u10sse2
#else
#define REGISTERS 16
#endif
#endif

typedef double vec_t __attribute__((vector_size(8 * LANES)));
typedef int64_t mask_t __attribute__((vector_size(8 * LANES))); /* what comparisons give */
typedef float narrow_t __attribute__((vector_size(4 * LANES))); /* LANES floats */
typedef float floats_t __attribute__((vector_size(8 * LANES))); /* twice as many */

/* For functions whose constant arguments must reach their loops. */
#define SPECIALISED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 32")

#ifdef __clang__
#define SHUFFLE(a, b, indices) __builtin_shufflevector(a, b, indices)
#else
#define SHUFFLE(a, b, indices) __builtin_shuffle(a, b, (mask_t){indices})
#endif

static inline vec_t vec_all(double value)
{
    return value - (vec_t){0};
}

static inline vec_t vec_load(const double *from)
{
    vec_t v;
    memcpy(&v, from, sizeof v);
    return v;
}

static inline void vec_store(double *to, vec_t v)
{
    memcpy(to, &v, sizeof v);
}

static inline vec_t vec_widen(narrow_t v)
{
    /* GCC 12 would convert each half by itself. */
#if defined(__AVX512F__)
    return _mm512_cvtps_pd(v);
#elif defined(__AVX2__)
    return _mm256_cvtps_pd(v);
#else
    return __builtin_convertvector(v, vec_t);
#endif
}

static inline vec_t vec_load_floats(const float *from)
{
    narrow_t v;
    memcpy(&v, from, sizeof v);
    return vec_widen(v);
}

static inline vec_t vec_choose(mask_t condition, vec_t then, vec_t otherwise)
{
    return (vec_t)((condition & (mask_t)then) | (~condition & (mask_t)otherwise));
}

static inline bool vec_any(mask_t condition)
{
#if defined(__AVX512F__)
    return _mm512_movepi64_mask((__m512i)condition);
#elif defined(__AVX2__)
    return _mm256_movemask_pd((__m256d)condition);
#else
    return condition[0] | condition[1];
#endif
}

/* Reads `count` values, or LANES if there are more, and fills the other lanes with 0. */
static inline vec_t vec_load_some(const double *from, int64_t count)
{
    if (count >= LANES) return vec_load(from);
#ifdef __AVX512F__
    return _mm512_maskz_loadu_pd((__mmask8)((1U << count) - 1), from);
#else
    vec_t v = {0};
    UNROLLED for (int k = 0; k < LANES - 1; k++) v[k] = k < count ? from[k] : 0;
    return v;
#endif
}

static inline vec_t vec_load_some_floats(const float *from, int64_t count)
{
    if (count >= LANES) return vec_load_floats(from);
#ifdef __AVX512F__
    return _mm512_cvtps_pd(_mm256_maskz_loadu_ps((__mmask8)((1U << count) - 1), from));
#else
    vec_t v = {0};
    UNROLLED for (int k = 0; k < LANES - 1; k++) v[k] = k < count ? from[k] : 0;
    return v;
#endif
}

static inline void vec_store_some(double *to, vec_t v, int64_t count)
{
    if (count >= LANES)
        vec_store(to, v);
    else
        for (int k = 0; k < count; k++) to[k] = v[k];
}

/* True in the first `count` lanes. */
static inline mask_t vec_first(int64_t count)
{
    mask_t lanes;
    UNROLLED for (int k = 0; k < LANES; k++) lanes[k] = k;
    return lanes < count;
}

/* `count` values from row `first`, or ones if there is no array; 0 in the other lanes. */
static inline vec_t vec_load_or_ones(const double *values, int64_t first, int64_t count)
{
    if (values) return vec_load_some(values + first, count);
    return count >= LANES ? vec_all(1) : vec_choose(vec_first(count), vec_all(1), vec_all(0));
}

static inline vec_t vec_abs(vec_t v)
{
    return (vec_t)((mask_t)v & INT64_MAX);
}

/* These give `b` if either is NaN. */
static inline vec_t vec_max(vec_t a, vec_t b)
{
    return vec_choose(a > b, a, b);
}

static inline vec_t vec_min(vec_t a, vec_t b)
{
    return vec_choose(a < b, a, b);
}

static inline vec_t vec_sqrt(vec_t v)
{
#if defined(__AVX512F__)
    return _mm512_sqrt_pd(v);
#elif defined(__AVX2__)
    return _mm256_sqrt_pd(v);
#else
    return (vec_t){sqrt(v[0]), sqrt(v[1])};
#endif
}

#ifdef SLEEF
#define ELEMENTWISE(function, v) SLEEF(function)(v)
#else
#define ELEMENTWISE(function, v) ((vec_t){function((v)[0]), function((v)[1])})
#endif

static inline vec_t vec_exp(vec_t v)
{
    return ELEMENTWISE(exp, v);
}

static inline vec_t vec_log(vec_t v)
{
    return ELEMENTWISE(log, v);
}

/* SLEEF's overflows above 1e307. */
static inline vec_t vec_log1p(vec_t v)
{
    return ELEMENTWISE(log1p, v);
}

/* By Horner's rule, from the highest power. */
SPECIALISED vec_t vec_polynomial(int count, const double *coefficients, vec_t x)
{
    vec_t sum = vec_all(coefficients[0]);
    UNROLLED for (int k = 1; k < count; k++) sum = sum * x + coefficients[k];
    return sum;
}

static inline double vec_sum(vec_t v)
{
    double sum = v[0];
    UNROLLED for (int k = 1; k < LANES; k++) sum += v[k];
    return sum;
}

static inline double vec_total(int64_t n, const double *values)
{
    vec_t sum = {0};
    for (int64_t i = 0; i < n; i += LANES) sum += vec_load_some(values + i, n - i);
    return vec_sum(sum);
}

static inline double vec_largest(vec_t v)
{
    double largest = v[0];
    UNROLLED for (int k = 1; k < LANES; k++) largest = v[k] > largest ? v[k] : largest;
    return largest;
}

/* log2(LANES) perfect shuffles transpose a square (Stone 1971). */
static inline void vec_transpose(vec_t v[LANES])
{
    UNROLLED for (int round = 1; round < LANES; round *= 2)
    {
        vec_t mixed[LANES];
        UNROLLED for (int64_t k = 0; k < LANES / 2; k++)
        {
            mixed[2 * k] = SHUFFLE(v[k], v[k + LANES / 2], LOW_HALVES);
            mixed[2 * k + 1] = SHUFFLE(v[k], v[k + LANES / 2], HIGH_HALVES);
        }
        UNROLLED for (int k = 0; k < LANES; k++) v[k] = mixed[k];
    }
}

/* Lane k of the answer is the sum of parts[k]. The copy lets those stay in registers. */
static inline vec_t vec_sums(const vec_t parts[LANES])
{
    vec_t v[LANES];
    UNROLLED for (int k = 0; k < LANES; k++) v[k] = parts[k];
    UNROLLED for (int half = LANES / 2; half > 0; half /= 2)
    {
        UNROLLED for (int k = 0; k < half; k++) v[k] =
            SHUFFLE(v[k], v[k + half], LOW_HALVES) + SHUFFLE(v[k], v[k + half], HIGH_HALVES);
    }
    return v[0];
}

#endif
