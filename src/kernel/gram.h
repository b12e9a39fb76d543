/*
 * Weighted Gram matrices: the sum of w z z' over rows. Rows are gathered, times sqrt(w), into
 * panels one cache line wide, and each full set of panels is multiplied out in register tiles.
 */
#ifndef LG_KERNEL_GRAM_H
#define LG_KERNEL_GRAM_H

#include "kernel/block.h"

/* Of the products. Floats are twice as fast as doubles, and good to about 7 digits. Rough ones may
 * be in shorts, which are twice as fast again, and good to 4. */
typedef enum { LG_IN_DOUBLES, LG_IN_FLOATS, LG_ROUGHLY } lg_precision_t;

typedef struct lg_gram {
    int64_t k, width;
    double *sum;  /* width by width; the lower triangle of its first k rows is meaningful */
    void *panels; /* lg_gram_panel_doubles() */
    int64_t depth,
        n_waiting; /* how many rows of doubles the panels can hold; how many rows do wait */
    lg_precision_t precision;
    lg_prefetcher_t *prefetcher; /* or NULL */
    uint32_t credit;             /* the fraction of a row that add_sample() is owed */
} lg_gram_t;

static inline int64_t lg_gram_panel_doubles(int64_t width, int64_t depth)
{
    return (width + LG_PAD) * (depth + 1);
}

typedef struct lg_gram_kernels {
    /* Adds every row of the block. Overwrites the weights, which are padded. */
    void (*add)(lg_gram_t *gram, const lg_block_t *block, double *weights);

    /* Adds each row with chance min(1, rate * weight * norm), and its weight divided by that
     * chance, so that the sum is right on average (Horvitz and Thompson 1952). Weights are also
     * multiplied by `scale`. Overwrites both arrays. */
    void (*add_sample)(lg_gram_t *gram, const lg_block_t *block, double *weights, double *norms,
                       double rate, double scale);

    /* Brings `sum` up to date. */
    void (*flush)(lg_gram_t *gram);
} lg_gram_kernels_t;

LG_DECLARE_KERNELS(lg_gram_kernels_t, lg_gram)

#endif
