/* Vectors of 16-bit integers, two to a lane. Only kernel files include this. */
#ifndef LG_KERNEL_VECTOR_I16_H
#define LG_KERNEL_VECTOR_I16_H

#include "kernel/dispatch.h"
#include "kernel/vector_floats.h"

/* Whether shorts multiply faster than floats. With AVX-512 that takes VNNI, which Skylake lacks. */
static inline bool shorts_are_fast(void)
{
    return lg_isa() == LG_AVX2 || lg_isa() == LG_AVX512_VNNI;
}

typedef int32_t ints_t __attribute__((vector_size(sizeof(vec_t))));
typedef uint32_t pair_t __attribute__((may_alias));

static inline words_t rounded(floats_t v)
{
#if defined(__AVX512F__)
    return (words_t)_mm512_cvtps_epi32(v);
#elif defined(__AVX2__)
    return (words_t)_mm256_cvtps_epi32(v);
#else
    return (words_t)(v + 0x1.8p23F); /* which leaves the nearest integer in the low bits */
#endif
}

/* The values must lie within the range of a short. */
static inline words_t pair_up(floats_t low, floats_t high)
{
    return (rounded(low) & 0xFFFF) | rounded(high) << 16;
}

/* In each lane, sum + a.low * b.low + a.high * b.high */
static inline ints_t add_pair_products(ints_t sum, pair_t a, words_t b)
{
#if defined(__AVX512F__)
    /* The intrinsic needs -mavx512vnni, which would let the compiler use VNNI anywhere. */
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(_mm512_set1_epi32((int)a)), "v"(b));
    return sum;
#elif defined(__AVX2__)
    return sum + (ints_t)_mm256_madd_epi16(_mm256_set1_epi32((int)a), (__m256i)b);
#else
    return sum + (int16_t)a * ((ints_t)(b << 16) >> 16) + (int16_t)(a >> 16) * ((ints_t)b >> 16);
#endif
}

#endif
