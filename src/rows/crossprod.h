/* Sums down every column at once, for matrices of any width. The basis must be unmixed. */
#ifndef LG_ROWS_CROSSPROD_H
#define LG_ROWS_CROSSPROD_H

#include "rows/sweep.h"

/* Z' f for `count` vectors f, which lie end to end, as the results do. */
logit_status_t lg_crossprod(const lg_rows_t *rows, const lg_basis_t *basis, int64_t count,
                            const double *factors, lg_thread_pool_t *pool, double *out);

/* Two vectors, end to end: each slot's sum of weight * z, and of weight * z^2. */
logit_status_t lg_weighted_moments(const lg_sweeper_t *sweeper, const double *weights, double *out);

/* The same, by the rows' own weights and trials, and with k numbers in each. */
logit_status_t lg_column_moments(const lg_rows_t *rows, const lg_basis_t *basis,
                                 lg_thread_pool_t *pool, double *out);

#endif
