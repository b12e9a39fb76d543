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

    /* A sparse matrix has these instead. Row i's entries run from starts[i] to starts[i + 1]. */
    const int64_t *starts;
    const int32_t *indices; /* of their columns, rising within each row */
    const double *values;   /* NULL if all are 1 */
} lg_matrix_t;

static inline bool lg_matrix_is_sparse(const lg_matrix_t *x)
{
    return x->starts;
}

/* Whether each column is an array of doubles. */
static inline bool lg_matrix_has_plain_columns(const lg_matrix_t *x)
{
    return !x->starts && (!x->p || (x->row_step == 1 && !x->single));
}

/* How many values a row stores, on average. */
static inline double lg_matrix_row_size(const lg_matrix_t *x)
{
    return x->starts && x->n ? (double)x->starts[x->n] / (double)x->n : (double)x->p;
}

static inline double lg_matrix_entry(const lg_matrix_t *x, int64_t at)
{
    return x->values ? x->values[at] : 1;
}

static inline double lg_sparse_matrix_at(const lg_matrix_t *x, int64_t row, int64_t column)
{
    for (int64_t low = x->starts[row], high = x->starts[row + 1]; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (x->indices[middle] == column) return lg_matrix_entry(x, middle);
        if (x->indices[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

static inline double lg_matrix_at(const lg_matrix_t *x, int64_t row, int64_t column)
{
    if (lg_matrix_is_sparse(x)) return lg_sparse_matrix_at(x, row, column);
    const int64_t at = row * x->row_step;
    return x->single ? ((const float *)x->columns[column])[at]
                     : ((const double *)x->columns[column])[at];
}

#endif
