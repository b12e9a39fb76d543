/* The loops that make a formula's columns. */
#ifndef LG_KERNEL_TERMS_H
#define LG_KERNEL_TERMS_H

#include "kernel/dispatch.h"

#include <stdint.h>

/* One column of a restricted cubic spline; see lg_spline_column(). */
typedef struct lg_cubic {
    double own, before_last, last; /* knots */
    double range, ratio, slope;
} lg_cubic_t;

typedef struct lg_term_kernels {
    /* 1 where a row has the level, and otherwise 0. */
    void (*indicate)(int64_t n, const int32_t *levels, int32_t level, double *out);

    /* Replaces each x with the column's value. */
    void (*cubic)(const lg_cubic_t *cubic, int64_t n, double *x);
} lg_term_kernels_t;

LG_DECLARE_KERNELS(lg_term_kernels_t, lg_terms)

#endif
