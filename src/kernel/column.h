/* Kernels that run down contiguous columns, which need no packing. */
#ifndef LG_KERNEL_COLUMN_H
#define LG_KERNEL_COLUMN_H

#include "kernel/block.h"

static inline bool lg_block_is_columns(const lg_block_t *block)
{
    return block->unpacked && !block->unpacked->x->rows_contiguous;
}

/* Of the values that are not NaN; low > high if there are none. */
typedef struct lg_range {
    double low, high;
    bool all_finite;
} lg_range_t;

/* Weighted sums of 1, d and d^2, where d is a value's distance from some centre. */
typedef struct lg_power_sums {
    double weight, sum, squares;
} lg_power_sums_t;

/* Columns of n doubles. */
typedef struct lg_columns {
    int64_t n, count;
    const void *const *starts;
    const double *centre, *scale;
} lg_columns_t;

typedef struct lg_column_kernels {
    /* For `count` vectors f, which lie end to end, each column's sum of f (x - centre) scale. Each
     * vector's results are `stride` after the last's. */
    void (*cross)(const lg_columns_t *columns, int64_t count, const double *factors, int64_t stride,
                  double *out);

    /* As in block.h, for a block of columns. The products have the same bits as those. */
    void (*products)(const lg_block_t *block, const double *a, const double *b,
                     const double *metric, double *with_a, double *with_b, double *norms);
    void (*add_rows)(const lg_block_t *block, const double *factors, double *sum);

    lg_range_t (*range)(int64_t n, const double *x);

    /* How many values are from `low` to `high`. */
    int64_t (*count_within)(int64_t n, const double *x, double low, double high);

    /* Of the values that are not NaN. `weights` may be NULL. */
    lg_power_sums_t (*power_sums)(int64_t n, const double *x, const double *weights, double centre);
} lg_column_kernels_t;

LG_DECLARE_KERNELS(lg_column_kernels_t, lg_column)

#endif
