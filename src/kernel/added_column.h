/* Sums over the rows of a fitted logit model, for one column that is added to it. */
#ifndef LG_KERNEL_ADDED_COLUMN_H
#define LG_KERNEL_ADDED_COLUMN_H

#include "kernel/dispatch.h"

#include <stdint.h>

enum { LG_TILE_ROWS = 16, LG_TILE_PADDING = 4 * LG_TILE_ROWS, LG_MOST_FITTED_COLUMNS = 64 };

typedef struct lg_fitted_rows {
    int64_t n, k;
    const void *const
        *columns; /* of doubles; the first of the k is the intercept, and is not here */
    /* The rest are padded with 0 to a multiple of LG_TILE_PADDING rows. */
    const double *curvatures, *residuals;
    const float *short_curvatures, *risks;
    const float
        *orthonormal; /* the same k columns in that basis, each in turn for a tile of rows */
} lg_fitted_rows_t;

typedef struct lg_added_column_kernels {
    /* With v = x - x[0] and W the curvatures, `sums` gets columns' W v, then v' W v and v'
     * residuals. `v` is padded, with zeros at first. */
    void (*project)(const lg_fitted_rows_t *rows, const double *x, float *v, double *sums);

    /* Each row's log odds move by d, which has the orthonormal columns and then v with these
     * coefficients. `sums` gets those columns' products with the change in the expected events,
     * less its part that is linear in d. It is good to single precision where |d| < 1. */
    void (*remainders)(const lg_fitted_rows_t *rows, const float *v, const double *coefficients,
                       double *sums);
} lg_added_column_kernels_t;

LG_DECLARE_KERNELS(lg_added_column_kernels_t, lg_added_column)

#endif
