#include "rows/crossprod.h"

#include "kernel/column.h"
#include "math/linalg.h"
#include "rows/sparse_sweep.h"

#include <math.h>
#include <string.h>

/* Columns in a strip whose block and sums stay in the first-level cache. */
enum { STRIP = 247 };
/* Up to this many rows, the factors stay in cache while whole columns pass them. */
enum { SHORT_COLUMN = 8192 };

typedef struct {
    const lg_rows_t *rows;
    const lg_basis_t *basis;
    int64_t count; /* of results */
    bool moments;
    const double *factors;
    lg_thread_pool_t *pool;
    double *out;
    const lg_sell_t *sell;
    const lg_bfloat_pair_t *bfloat;
    lg_per_worker_t partials;
} cross_t;

/* Several cross-products of sparse rows are summed side by side, so that a value touches one cache
 * line.
 */
static bool is_interleaved(const cross_t *cross)
{
    return lg_matrix_is_sparse(&cross->rows->x) && !cross->moments && cross->count > 1;
}

static int64_t partial_size(const cross_t *cross)
{
    return (is_interleaved(cross) ? LG_MAX_CROSSPRODS : cross->count) * cross->basis->width;
}

static logit_status_t cross_block(void *context, const lg_visit_t *visit)
{
    const cross_t *cross = context;
    const int64_t n = cross->rows->n, width = visit->block.width;
    const double *factors = cross->factors + visit->first;
    double *sums = lg_worker_array(cross->partials, visit->worker);
    if (visit->starts_task) memset(sums, 0, (size_t)partial_size(cross) * sizeof *sums);
    if (is_interleaved(cross)) {
        lg_sparse()->add_crossprods(visit->sparse, cross->count, factors, n, sums);
    } else if (cross->moments) {
        lg_visit_add_rows(visit, factors, sums);
        lg_visit_add_squares(visit, factors, sums + width);
    } else {
        for (int64_t m = 0; m < cross->count; m++)
            lg_visit_add_rows(visit, factors + m * n, sums + m * width);
    }
    return LOGIT_OK;
}

static logit_status_t merge(void *context, int64_t task, int worker)
{
    (void)task;
    const cross_t *cross = context;
    const int64_t width = cross->basis->width;
    const double *sums = lg_worker_array(cross->partials, worker);
    if (!is_interleaved(cross))
        lg_add_scaled(cross->count * width, 1, sums, cross->out);
    else
        for (int64_t j = 0; j < width; j++)
            for (int64_t m = 0; m < cross->count; m++)
                cross->out[m * width + j] += sums[j * LG_MAX_CROSSPRODS + m];
    return LOGIT_OK;
}

static logit_status_t sweep_rows(cross_t *cross, lg_arena_t *arena)
{
    lg_sweeper_t sweeper;
    LG_CHECK(lg_sweeper_new(cross->rows, cross->basis, 1, "fitting", cross->pool, arena, &sweeper));
    sweeper.in_place = !cross->moments && cross->count == 1;
    sweeper.sell = cross->sell;
    sweeper.bfloat = cross->bfloat;
    LG_CHECK(lg_sweeper_take(&sweeper, partial_size(cross), arena, &cross->partials));
    memset(cross->out, 0, (size_t)(cross->count * cross->basis->width) * sizeof(double));
    return lg_sweep_sparse(&sweeper, partial_size(cross), cross_block, merge, cross);
}

static logit_status_t cross_strip(void *context, int64_t task, int worker)
{
    (void)worker;
    const cross_t *whole = context;
    const int64_t first = task * STRIP, p = LG_MIN(STRIP, whole->rows->x.p - first);
    LG_SCOPED_ARENA(arena);
    lg_rows_t rows = *whole->rows;
    lg_basis_t basis;
    cross_t strip = {&rows, &basis, whole->count, whole->moments, whole->factors, whole->pool};
    rows.x.columns += first;
    rows.x.p = p;
    LG_CHECK(lg_basis_new_raw(p, &arena, &basis));
    basis.scale[0] = whole->basis->scale[0];
    memcpy(basis.centre + 1, whole->basis->centre + 1 + first, (size_t)p * sizeof(double));
    memcpy(basis.scale + 1, whole->basis->scale + 1 + first, (size_t)p * sizeof(double));
    LG_CHECK(LG_TAKE(&arena, strip.out, strip.count * basis.width));
    LG_CHECK(sweep_rows(&strip, &arena));
    for (int64_t m = 0; m < strip.count; m++)
        for (int64_t j = task ? 1 : 0; j <= p; j++)
            whole->out[m * whole->basis->width + first + j] = strip.out[m * basis.width + j];
    return LOGIT_OK;
}

static logit_status_t cross_columns(void *context, int64_t task, int worker)
{
    (void)worker;
    const cross_t *cross = context;
    const lg_basis_t *basis = cross->basis;
    const int64_t n = cross->rows->n, first = 1 + task * STRIP;
    const lg_columns_t columns = {n, LG_MIN(STRIP, basis->k - first),
                                  cross->rows->x.columns + first - 1, basis->centre + first,
                                  basis->scale + first};
    lg_column()->cross(&columns, cross->count, cross->factors, basis->width, cross->out + first);
    for (int64_t m = 0; !task && m < cross->count; m++) {
        double sum = 0;
        for (int64_t i = 0; i < n; i++) sum += cross->factors[m * n + i];
        cross->out[m * basis->width] = basis->scale[0] * sum;
    }
    return lg_report_progress(cross->pool, "fitting", NAN);
}

static logit_status_t run(cross_t *cross)
{
    const lg_rows_t *rows = cross->rows;
    const lg_matrix_t *x = &rows->x;
    const int workers = lg_pool_workers(cross->pool, 0.25 * (double)rows->n * (double)x->p);
    const bool plain_columns = x->p && x->row_step == 1 && !x->single && !rows->index;
    if (plain_columns && rows->n <= SHORT_COLUMN && !cross->moments)
        return lg_parallel_for(cross->pool, workers, lg_divide_up(x->p, STRIP), cross_columns,
                               cross);
    if (!lg_matrix_is_sparse(x) && !cross->bfloat && x->p > 2 * (int64_t)STRIP)
        return lg_parallel_for(cross->pool, workers, lg_divide_up(x->p, STRIP), cross_strip, cross);
    LG_SCOPED_ARENA(arena);
    return sweep_rows(cross, &arena);
}

logit_status_t lg_crossprod(const lg_rows_t *rows, const lg_basis_t *basis, int64_t count,
                            const double *factors, lg_thread_pool_t *pool, double *out)
{
    return run(&(cross_t){rows, basis, count, false, factors, pool, out});
}

logit_status_t lg_weighted_moments(const lg_sweeper_t *sweeper, const double *weights, double *out)
{
    const int64_t width = sweeper->basis->width;
    const bool indicators = sweeper->sell && !sweeper->sell->values; /* each is its own square */
    LG_CHECK(run(&(cross_t){sweeper->rows, sweeper->basis, indicators ? 1 : 2, !indicators, weights,
                            sweeper->pool, out, sweeper->sell, sweeper->bfloat}));
    if (indicators) memcpy(out + width, out, (size_t)width * sizeof *out);
    return LOGIT_OK;
}

logit_status_t lg_column_moments(const lg_rows_t *rows, const lg_basis_t *basis,
                                 lg_thread_pool_t *pool, double *out)
{
    LG_SCOPED_ARENA(arena);
    double *weights, *padded;
    LG_CHECK(LG_TAKE(&arena, weights, rows->n));
    LG_CHECK(LG_TAKE(&arena, padded, 2 * basis->width));
    for (int64_t i = 0; i < rows->n; i++) weights[i] = lg_rows_size(rows, i);
    LG_CHECK(run(&(cross_t){rows, basis, 2, true, weights, pool, padded}));
    memcpy(out, padded, (size_t)basis->k * sizeof *out);
    memcpy(out + basis->k, padded + basis->width, (size_t)basis->k * sizeof *out);
    return LOGIT_OK;
}
