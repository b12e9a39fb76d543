/* Sums down a column of contiguous doubles, which need no packing. */
#ifndef LG_KERNEL_COLUMN_H
#define LG_KERNEL_COLUMN_H

#include "kernel/dispatch.h"

#include <stdint.h>

typedef struct lg_column_kernels {
    /* The sum of factors * (x - centre) * scale. */
    double (*cross)(int64_t n, const double *x, double centre, double scale, const double *factors);
} lg_column_kernels_t;

LG_DECLARE_KERNELS(lg_column_kernels_t, lg_column)

#endif
