/*
 * Blocks: a few rows of the matrix, centred and scaled into cache. Whatever the caller's layout and
 * precision, a block is row-major doubles, so everything after packing is written once. Rows that
 * are row-major already may stay where they are, which saves a third of a quick pass.
 */
#ifndef LG_KERNEL_BLOCK_H
#define LG_KERNEL_BLOCK_H

#include "kernel/dispatch.h"
#include "kernel/prefetch.h"

/* Rows and columns are padded to a multiple of this, and so is each array that goes with them. */
enum { LG_PAD = 8, LG_MAX_BLOCK_ROWS = 256 };

/* Reading the matrix costs about as much as this many products with it. */
enum { LG_MAX_CROSSPRODS = 8 };

/* Rows first ... first + n_rows - 1 of the matrix, or of `index` if there is one. */
typedef struct lg_row_range {
    const lg_matrix_t *x;
    const int64_t *index;
    int64_t first;
} lg_row_range_t;

/* Where row i of the range lies in the matrix. */
static inline int64_t lg_range_row(const lg_row_range_t *range, int64_t i)
{
    return range->index ? range->index[range->first + i] : range->first + i;
}

/* Slot 0 of a row is for the intercept, and slot j for column j - 1. */
typedef struct lg_block {
    int64_t n_rows, width;
    double *z;
    lg_prefetcher_t *prefetcher; /* or NULL */
    /* Unless this is NULL, z is not filled: kernels read these rows, as pack() would. */
    const lg_row_range_t *unpacked;
    const double *centre, *scale;
} lg_block_t;

typedef struct lg_block_kernels {
    /* z = (x - centre) * scale, with x = 0 in slot 0 and the padding. Padding rows repeat the last.
     */
    void (*pack)(const lg_row_range_t *source, const double *centre, const double *scale,
                 const lg_block_t *block);

    /* For each row, z . a; z . b unless b is NULL; and sum(metric * z^2) unless metric is NULL. */
    void (*products)(const lg_block_t *block, const double *a, const double *b,
                     const double *metric, double *with_a, double *with_b, double *norms);

    /* sum += Z' factors */
    void (*add_rows)(const lg_block_t *block, const double *factors, double *sum);

    /* The largest of n values and `floor`, which is not negative. */
    double (*largest)(int64_t n, const double *values, double floor);
} lg_block_kernels_t;

LG_DECLARE_KERNELS(lg_block_kernels_t, lg_block)

#endif
