/* Blocks of sparse rows, which are read where they lie. As in a dense block, slot j is column j
 * - 1. */
#ifndef LG_KERNEL_SPARSE_H
#define LG_KERNEL_SPARSE_H

#include "kernel/block.h"

typedef struct lg_sparse_row {
    int64_t start;
    int32_t length;
    int32_t place; /* in the block */
} lg_sparse_row_t;

typedef struct lg_sparse_block {
    int64_t n_rows;
    double intercept;       /* the value of slot 0 */
    const int32_t *indices; /* rising within each row */
    const double *values;   /* NULL if all are 1 */
    /* Shortest first, so that the processor can predict where each row's loop ends. */
    lg_sparse_row_t rows[LG_MAX_BLOCK_ROWS];
} lg_sparse_block_t;

typedef struct lg_sparse_kernels {
    /* Lists the block's n_rows rows of a sparse source. */
    void (*list)(const lg_row_range_t *source, lg_sparse_block_t *block);

    /* These are as for a dense block. `pack` makes one from a sparse source. */
    void (*pack)(const lg_row_range_t *source, const double *centre, const double *scale,
                 const lg_block_t *block);
    void (*products)(const lg_sparse_block_t *block, const double *a, const double *b,
                     const double *metric, double *with_a, double *with_b, double *norms);
    void (*add_rows)(const lg_sparse_block_t *block, const double *factors, double *sum);

    /* sum += (Z * Z)' factors, elementwise */
    void (*add_squares)(const lg_sparse_block_t *block, const double *factors, double *sum);

    /* add_rows for up to LG_MAX_CROSSPRODS vectors of factors, `stride` apart. Each slot has
     * that many sums, side by side. */
    void (*add_crossprods)(const lg_sparse_block_t *block, int64_t count, const double *factors,
                           int64_t stride, double *sums);

    /* Adds `scale` times the rows' weighted Gram matrix to a lower triangle. */
    void (*add_gram)(const lg_sparse_block_t *block, const double *weights, double scale,
                     int64_t width, double *sum);
} lg_sparse_kernels_t;

LG_DECLARE_KERNELS(lg_sparse_kernels_t, lg_sparse)

#endif
