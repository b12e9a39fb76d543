/*
 * Sweeps that read only the values that a matrix stores. A dense matrix is swept as usual. The
 * blocks of a sparse one stay sparse: only the slots that are centred or mixed are filled in.
 */
#ifndef LG_ROWS_SPARSE_SWEEP_H
#define LG_ROWS_SPARSE_SWEEP_H

#include "kernel/column.h"
#include "rows/sweep.h"

/* As lg_sweep(). `merged` is how many numbers each task clears and merges. A visit to sparse rows
 * has `sparse`, and of its `block` only the sizes. */
logit_status_t lg_sweep_sparse(const lg_sweeper_t *sweeper, int64_t merged, lg_visitor_t *visit,
                               lg_task_t *merge, void *context);

/* The entries in `count` sparse rows from `first`, or in as many as there are. */
int64_t lg_count_stored(const lg_rows_t *rows, int64_t first, int64_t count);

/* If the rows are sparse, copies them into the SELL format, which is about three times as quick to
 * sweep. Visits then have `sell` instead of `sparse`, and no norms or Gram matrices. The basis must
 * not change. */
logit_status_t lg_sweeper_use_sell(lg_sweeper_t *sweeper, lg_arena_t *arena);

/* The block kernels, for any kind of visit. */

static inline void lg_visit_products(const lg_visit_t *visit, const double *a, const double *b,
                                     const double *metric, double *with_a, double *with_b,
                                     double *norms)
{
    if (visit->sell && b) lg_sell()->products(visit->sell, b, with_b);
    if (visit->bfloat && b) lg_bfloat()->products(&visit->block, visit->bfloat, b, with_b);
    if (visit->sell)
        lg_sell()->products(visit->sell, a, with_a);
    else if (visit->bfloat)
        lg_bfloat()->products(&visit->block, visit->bfloat, a, with_a);
    else if (visit->sparse)
        lg_sparse()->products(visit->sparse, a, b, metric, with_a, with_b, norms);
    else if (lg_block_is_columns(&visit->block))
        lg_column()->products(&visit->block, a, b, metric, with_a, with_b, norms);
    else
        lg_block()->products(&visit->block, a, b, metric, with_a, with_b, norms);
}

static inline void lg_visit_add_rows(const lg_visit_t *visit, const double *factors, double *sum)
{
    if (visit->sell)
        lg_sell()->add_rows(visit->sell, factors, sum);
    else if (visit->bfloat)
        lg_bfloat()->add_rows(&visit->block, visit->bfloat, factors, sum);
    else if (visit->sparse)
        lg_sparse()->add_rows(visit->sparse, factors, sum);
    else if (lg_block_is_columns(&visit->block))
        lg_column()->add_rows(&visit->block, factors, sum);
    else
        lg_block()->add_rows(&visit->block, factors, sum);
}

/* sum += (Z * Z)' factors, elementwise. A dense block must be packed, and is left squared. */
void lg_visit_add_squares(const lg_visit_t *visit, const double *factors, double *sum);

#endif
