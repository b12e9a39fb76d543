/* Seeded random numbers: xoshiro256++ (Blackman and Vigna 2021), the same on every platform. */
#ifndef LG_BASE_RANDOM_H
#define LG_BASE_RANDOM_H

#include <math.h>
#include <stdint.h>

typedef struct lg_random {
    uint64_t state[4];
} lg_random_t;

/* SplitMix64's finaliser (Steele, Lea and Flood 2014): a bijection that scatters nearby keys. */
static inline uint64_t lg_mix(uint64_t key)
{
    key = (key ^ (key >> 30)) * 0xBF58476D1CE4E5B9U;
    key = (key ^ (key >> 27)) * 0x94D049BB133111EBU;
    return key ^ (key >> 31);
}

/* Give each replicate or fold its own stream, and it will not matter which thread runs it. */
static inline lg_random_t lg_random_new(uint64_t seed, uint64_t stream)
{
    lg_random_t random;
    uint64_t key = lg_mix(seed + 1) ^ lg_mix(~stream);
    for (int k = 0; k < 4; k++) random.state[k] = lg_mix(key += 0x9E3779B97F4A7C15U);
    return random;
}

static inline uint64_t lg_random_bits(lg_random_t *random)
{
    uint64_t *s = random->state;
    const uint64_t sum = s[0] + s[3], bits = (sum << 23 | sum >> 41) + s[0], shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = s[3] << 45 | s[3] >> 19;
    return bits;
}

/* Uniform on [0, 1). */
static inline double lg_random_uniform(lg_random_t *random)
{
    return (double)(lg_random_bits(random) >> 11) * 0x1p-53;
}

/* Uniform on 0 ... bound - 1, with a bias of at most bound / 2^53. */
static inline int64_t lg_random_below(lg_random_t *random, int64_t bound)
{
    return (int64_t)(lg_random_uniform(random) * (double)bound);
}

/* Box and Muller (1958). */
static inline double lg_random_normal(lg_random_t *random)
{
    const double radius = sqrt(-2 * log(1 - lg_random_uniform(random)));
    return radius * cos(2 * M_PI * lg_random_uniform(random));
}

#endif
