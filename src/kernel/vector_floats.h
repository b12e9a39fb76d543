/* Between a register of floats and two of doubles. Only kernel files include this. */
#ifndef LG_KERNEL_VECTOR_FLOATS_H
#define LG_KERNEL_VECTOR_FLOATS_H

#include "kernel/vector.h"

typedef uint32_t words_t __attribute__((vector_size(sizeof(vec_t)), may_alias));

typedef union {
    floats_t whole;
    narrow_t halves[2];
} halves_t;

static inline floats_t floats_from(vec_t first, vec_t second)
{
    const narrow_t a = __builtin_convertvector(first, narrow_t);
    const narrow_t b = __builtin_convertvector(second, narrow_t);
    /* GCC 12 would join them in memory. */
#if defined(__AVX512F__)
    return _mm512_insertf32x8(_mm512_castps256_ps512(a), b, 1);
#elif defined(__AVX2__)
    return _mm256_set_m128(b, a);
#else
    return (floats_t){a[0], a[1], b[0], b[1]};
#endif
}

/* `room` is how many doubles there are: a multiple of LANES, or none. */
static inline floats_t floats_load_doubles(const double *from, int64_t room)
{
    return floats_from(room > 0 ? vec_load(from) : vec_all(0),
                       room > LANES ? vec_load(from + LANES) : vec_all(0));
}

/* sum += factor * v */
static inline void floats_add_to(double *sum, int64_t room, double factor, floats_t v)
{
    const halves_t both = {v};
    UNROLLED for (int64_t h = 0; h < 2; h++) if (room > h * LANES)
        vec_store(sum + h * LANES, vec_load(sum + h * LANES) + factor * vec_widen(both.halves[h]));
}

/* The sums of its halves. */
static inline vec_t floats_fold(floats_t v)
{
    const halves_t both = {v};
    return vec_widen(both.halves[0] + both.halves[1]);
}

#endif
