/* The loops of a sample sort, for math/sort.c and eval/. */
#ifndef LG_KERNEL_SORT_H
#define LG_KERNEL_SORT_H

#include "kernel/dispatch.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A key rises as its score falls, and has this bit if the score is negative. */
#define LG_NEGATIVE_KEYS (UINT64_C(1) << 63)

static inline uint64_t lg_key_of(double score)
{
    uint64_t bits;
    score += 0.0; /* -0 ties with 0 */
    memcpy(&bits, &score, sizeof bits);
    return bits & LG_NEGATIVE_KEYS ? bits : bits ^ ~LG_NEGATIVE_KEYS;
}

static inline double lg_score_of(uint64_t key)
{
    double score;
    key ^= key & LG_NEGATIVE_KEYS ? 0 : ~LG_NEGATIVE_KEYS;
    memcpy(&score, &key, sizeof score);
    return score;
}

/* What travels with a word. */
typedef union lg_load {
    double weight;
    int64_t row;
} lg_load_t;

/* A row's word is its key shifted left, with its outcome in the lowest bit. The sign is lost, so
 * only the words of scores of one sign may be sorted together. */
typedef struct lg_items {
    uint64_t *words;
    lg_load_t *loads; /* may be NULL */
} lg_items_t;

static inline void lg_copy_items(lg_items_t to, int64_t at, lg_items_t from, int64_t start,
                                 int64_t n)
{
    memcpy(to.words + at, from.words + start, (size_t)n * sizeof *to.words);
    if (from.loads) memcpy(to.loads + at, from.loads + start, (size_t)n * sizeof *to.loads);
}

/* Sorting n items takes arrays of n + LG_SORT_PADDING items, and twice as many counters. */
enum { LG_SORT_PADDING = 32 };

typedef struct lg_sort_kernels {
    /* Makes each row's word and finds its bucket: how many splitters are below its key. Node k of
     * `tree` has the children 2k and 2k + 1, and its root is node 1. False if a score is not
     * finite, an outcome is not 0 or 1, or a weight is not finite and at least 0. */
    bool (*classify)(int64_t n, const double *y, const double *scores, const double *weights,
                     const uint64_t *tree, int depth, uint64_t *words, uint16_t *buckets);

    /* Sorts `from`, which it overwrites, into `to`. Words that differ only in `ignored`, which is 0
     * or 1, may come in any order. */
    void (*sort)(int64_t n, lg_items_t from, lg_items_t to, uint64_t ignored, uint32_t *counters);

    /* For each distinct score among n > 0 sorted items, whose loads are weights, gives it and the
     * running totals of events and non-events. Returns how many there are. */
    int64_t (*accumulate)(int64_t n, lg_items_t items, bool negative, double *scores, double *tp,
                          double *fp);

    /* The least and the greatest score that has any weight. `weights` may be NULL. */
    void (*range)(int64_t n, const double *scores, const double *weights, double out[2]);
} lg_sort_kernels_t;

LG_DECLARE_KERNELS(lg_sort_kernels_t, lg_sort)

#endif
