/* A borrowed matrix of predictors, in any of the layouts that the kernels read. */
#ifndef LG_KERNEL_MATRIX_H
#define LG_KERNEL_MATRIX_H

#include <stdbool.h>
#include <stdint.h>

typedef struct lg_matrix {
    int64_t n, p;
    bool single; /* floats, not doubles */
    /* Column j starts at columns[j], and its values are row_step elements apart. */
    const void *const *columns;
    int64_t row_step;
    bool rows_contiguous; /* the columns are adjacent: row-major */
} lg_matrix_t;

static inline double lg_matrix_at(const lg_matrix_t *x, int64_t row, int64_t column)
{
    const int64_t at = row * x->row_step;
    return x->single ? ((const float *)x->columns[column])[at]
                     : ((const double *)x->columns[column])[at];
}

#endif
