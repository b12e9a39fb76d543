#ifndef LG_MATH_SORT_H
#define LG_MATH_SORT_H

#include "base/memory.h"
#include "kernel/sort.h"

/* What the kernel needs to sort n items, with loads or without. */
typedef struct lg_sort_space {
    lg_items_t spare, sorted;
    uint32_t *counters;
} lg_sort_space_t;

logit_status_t lg_take_items(lg_arena_t *arena, int64_t n, bool loaded, lg_items_t *out);
logit_status_t lg_take_sort_space(lg_arena_t *arena, int64_t n, bool loaded, lg_sort_space_t *out);

typedef struct lg_sorted {
    int64_t n;
    double *values, *weights; /* the weights are NULL if none were given */
} lg_sorted_t;

/* The finite values of positive weight, rising, in O(n) time. They live in `arena`. */
logit_status_t lg_sort_values(int64_t n, const double *values, const double *weights,
                              lg_arena_t *arena, lg_sorted_t *out);

/* The central interval that holds `level` of the finite values, by R's default quantiles (type 7).
 * NaN if there are fewer than two. */
logit_status_t lg_percentiles(int64_t n, const double *values, double level, double *low,
                              double *high);

#endif
