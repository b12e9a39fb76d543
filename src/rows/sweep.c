#include "rows/sweep.h"

#include <math.h>

static const double NS_PER_VALUE = 0.25;
enum { GAP_BETWEEN_WORKERS = 8192 }; /* doubles */
enum { VALUES_IN_CACHE = 1 << 17, BFLOATS_IN_BLOCK = 1 << 13 };
/* Past this width, merging is slow, and a task may take so long that it must report on the way. */
enum { WIDE = 256, ROWS_BETWEEN_REPORTS = 256 };
/* Several equations multiply out each block's Gram matrices at once, which needs some depth. */
enum { ROWS_FOR_EQUATIONS = 64 };

bool lg_rows_exceed_cache(const lg_rows_t *rows)
{
    return rows->x.columns && rows->n * rows->x.p > VALUES_IN_CACHE;
}

/* A block should stay in the first-level cache, but columns read fast only in long runs. */
static int64_t block_rows(const lg_rows_t *rows, int64_t width, bool packed)
{
    const int64_t in_cache = (int64_t)LG_MAX_BLOCK_ROWS * LG_PAD / width;
    const int64_t least = rows->x.rows_contiguous || lg_matrix_is_sparse(&rows->x) ? LG_PAD
                          : packed && width <= 64 ? LG_MAX_BLOCK_ROWS
                                                  : 64;
    return lg_round_up(LG_MIN(LG_MAX(in_cache, least), LG_MAX(rows->n, 1)), LG_PAD);
}

static int64_t bfloat_block_rows(int64_t width)
{
    return LG_MIN(lg_round_up(lg_divide_up(BFLOATS_IN_BLOCK, width), LG_PAD), LG_MAX_BLOCK_ROWS);
}

/* Enough tasks to share out, but each long enough to be worth merging a Hessian after it. */
static int64_t task_rows(const lg_sweeper_t *sweeper)
{
    const int64_t n = sweeper->rows->n;
    const int64_t n_tasks = sweeper->basis->width > WIDE ? 16 : 32;
    const bool few_but_wide = n < 2048 && n * sweeper->basis->width > VALUES_IN_CACHE;
    const int64_t rows =
        LG_MAX(few_but_wide ? lg_divide_up(n, 2) : 1024, LG_MIN(lg_divide_up(n, n_tasks), 32768));
    return lg_round_up(rows, sweeper->block_rows);
}

logit_status_t lg_sweeper_new(const lg_rows_t *rows, const lg_basis_t *basis, double work_per_value,
                              const char *stage, lg_thread_pool_t *pool, lg_arena_t *arena,
                              lg_sweeper_t *out)
{
    const lg_basis_t *columns = lg_basis_columns(basis);
    *out = (lg_sweeper_t){rows, columns, pool, stage,
                          .block_rows = block_rows(rows, columns->width, true)};
    if (basis->columns) out->block_rows = LG_MAX(out->block_rows, ROWS_FOR_EQUATIONS);
    const double values = (double)rows->n * (double)(basis->width + LG_PAD);
    const int affordable = lg_pool_workers(pool, values * work_per_value * NS_PER_VALUE);
    out->workers = (int)LG_MAX(1, LG_MIN(affordable, lg_divide_up(rows->n, task_rows(out))));
    out->basis = basis;
    return lg_sweeper_take(
        out, out->block_rows * columns->width + (int64_t)LG_MAX_BLOCK_ROWS * LG_ROW_ARRAYS, arena,
        &out->scratch);
}

/* A processor prefetches many strides past the end of an array, so threads that write near one
 * another steal cache lines that they never use. Between distant cores, that costs a third of a
 * pass. */
logit_status_t lg_sweeper_take(const lg_sweeper_t *sweeper, int64_t count, lg_arena_t *arena,
                               lg_per_worker_t *out)
{
    const int64_t gap = sweeper->workers > 1 ? GAP_BETWEEN_WORKERS : 0;
    out->stride = lg_round_up(count, LG_PAD) + gap;
    LG_CHECK(LG_TAKE(arena, out->start, sweeper->workers * out->stride + gap));
    out->start += gap;
    return LOGIT_OK;
}

typedef struct {
    const lg_sweeper_t *sweeper;
    int64_t task_rows;
    lg_visitor_t *visit;
    lg_task_t *merge;
    void *context;
} sweep_t;

static bool can_read_in_place(const lg_sweeper_t *sweeper)
{
    const lg_rows_t *rows = sweeper->rows;
    return sweeper->in_place && !sweeper->basis->mixes && rows->x.columns &&
           (rows->x.rows_contiguous || (rows->x.row_step == 1 && !rows->index));
}

static logit_status_t run_task(void *context, int64_t task, int worker)
{
    const sweep_t *sweep = context;
    const lg_sweeper_t *sweeper = sweep->sweeper;
    const int64_t start = task * sweep->task_rows;
    const int64_t end = LG_MIN(start + sweep->task_rows, sweeper->rows->n);
    double *scratch = lg_worker_array(sweeper->scratch, worker);
    lg_visit_t visit = {worker, start};
    for (int a = 0; a < LG_ROW_ARRAYS; a++, scratch += LG_MAX_BLOCK_ROWS)
        visit.per_row[a] = scratch;
    const lg_rows_t *rows = sweeper->rows;
    const bool in_place = can_read_in_place(sweeper);
    const int64_t step = sweeper->bfloat ? bfloat_block_rows(sweeper->basis->width)
                         : in_place      ? block_rows(rows, sweeper->basis->width, false)
                                         : sweeper->block_rows;
    lg_prefetcher_t prefetcher = {&rows->x, rows->index, step};

    const lg_basis_t *basis = sweeper->basis;
    lg_row_range_t range = {&rows->x, rows->index};
    visit.block = (lg_block_t){
        0,    basis->width,  scratch,     lg_rows_exceed_cache(rows) ? &prefetcher : NULL,
        NULL, basis->centre, basis->scale};
    if (in_place) visit.block.unpacked = &range;
    for (; visit.first < end; visit.first += step) {
        visit.block.n_rows = LG_MIN(step, end - visit.first);
        visit.starts_task = visit.first == start;
        visit.ends_task = visit.first + visit.block.n_rows == end;
        lg_prefetch_from(&prefetcher, visit.first + visit.block.n_rows, end);
        range.first = visit.first;
        if (sweeper->bfloat)
            visit.bfloat = sweeper->bfloat + visit.first * lg_bfloat_stride(basis->width);
        else if (!visit.block.unpacked)
            lg_basis_load(basis, rows, visit.first, &visit.block, visit.per_row[0]);
        LG_CHECK(sweep->visit(sweep->context, &visit));
        if (basis->width > WIDE && (visit.first - start) % ROWS_BETWEEN_REPORTS == 0)
            LG_CHECK(lg_report_progress(sweeper->pool, sweeper->stage, NAN));
    }
    return lg_report_progress(sweeper->pool, sweeper->stage, NAN);
}

static logit_status_t merge_task(void *context, int64_t task, int worker)
{
    const sweep_t *sweep = context;
    return sweep->merge(sweep->context, task, worker);
}

logit_status_t lg_sweep(const lg_sweeper_t *sweeper, lg_visitor_t *visit, lg_task_t *merge,
                        void *context)
{
    if (sweeper->rows->remote) return lg_fail_remote("a method that visits each row");
    const lg_sweeper_t columns = lg_sweeper_of_columns(sweeper);
    sweep_t sweep = {&columns, task_rows(&columns), visit, merge, context};
    return lg_parallel_reduce(sweeper->pool, sweeper->workers,
                              lg_divide_up(sweeper->rows->n, sweep.task_rows), run_task,
                              merge ? merge_task : NULL, &sweep);
}
