#include "solve/sweep.h"

#include <math.h>

static const double NS_PER_VALUE = 0.25;
enum { VALUES_IN_CACHE = 1 << 17, WIDE = 256 /* a task may then take seconds */ };

/* Enough tasks to share out, but each long enough to be worth merging a Hessian after it. */
static int64_t task_rows(const lg_sweeper_t *sweeper)
{
    const int64_t n = sweeper->rows->n;
    const bool few_but_wide = n < 2048 && n * sweeper->basis->width > VALUES_IN_CACHE;
    const int64_t rows =
        LG_MAX(few_but_wide ? lg_divide_up(n, 2) : 1024, LG_MIN(lg_divide_up(n, 32), 32768));
    return lg_round_up(rows, sweeper->block_rows);
}

logit_status_t lg_sweeper_new(const lg_rows_t *rows, const lg_basis_t *basis, double work_per_value,
                              const char *stage, lg_team_t *team, lg_arena_t *arena,
                              lg_sweeper_t *out)
{
    *out = (lg_sweeper_t){rows, basis, team, stage, .block_rows = lg_basis_block_rows(basis, rows)};
    const double values = (double)rows->n * (double)(basis->width + LG_PAD);
    const int affordable = lg_team_workers(team, values * work_per_value * NS_PER_VALUE);
    out->workers = (int)LG_MAX(1, LG_MIN(affordable, lg_divide_up(rows->n, task_rows(out))));
    LG_CHECK(LG_TAKE(arena, out->scratch, out->workers));
    for (int w = 0; w < out->workers; w++)
        LG_CHECK(LG_TAKE(arena, out->scratch[w], out->block_rows * (basis->width + LG_ROW_ARRAYS)));
    return LOGIT_OK;
}

typedef struct {
    const lg_sweeper_t *sweeper;
    int64_t task_rows;
    lg_visitor_t *visit;
    lg_task_t *merge;
    void *context;
} sweep_t;

static logit_status_t run_task(void *context, int64_t task, int worker)
{
    const sweep_t *sweep = context;
    const lg_sweeper_t *sweeper = sweep->sweeper;
    const int64_t start = task * sweep->task_rows;
    const int64_t end = LG_MIN(start + sweep->task_rows, sweeper->rows->n);
    double *scratch = sweeper->scratch[worker];
    lg_visit_t visit = {worker, start};
    for (int a = 0; a < LG_ROW_ARRAYS; a++, scratch += sweeper->block_rows)
        visit.per_row[a] = scratch;
    const lg_rows_t *rows = sweeper->rows;
    lg_fetcher_t fetcher = {&rows->x, rows->index, sweeper->block_rows};
    const bool beyond_cache = rows->x.columns && rows->n * rows->x.p > VALUES_IN_CACHE;

    visit.block = (lg_block_t){0, sweeper->basis->width, scratch, beyond_cache ? &fetcher : NULL};
    for (; visit.first < end; visit.first += sweeper->block_rows) {
        visit.block.n_rows = LG_MIN(sweeper->block_rows, end - visit.first);
        visit.starts_task = visit.first == start;
        visit.ends_task = visit.first + visit.block.n_rows == end;
        lg_fetch_from(&fetcher, visit.first + visit.block.n_rows, end);
        lg_basis_load(sweeper->basis, sweeper->rows, visit.first, &visit.block, visit.per_row[0]);
        LG_CHECK(sweep->visit(sweep->context, &visit));
        if (visit.block.width > WIDE) LG_CHECK(lg_team_report(sweeper->team, sweeper->stage, NAN));
    }
    return lg_team_report(sweeper->team, sweeper->stage, NAN);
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
    sweep_t sweep = {sweeper, task_rows(sweeper), visit, merge, context};
    return lg_team_fold(sweeper->team, sweeper->workers,
                        lg_divide_up(sweeper->rows->n, sweep.task_rows), run_task,
                        merge ? merge_task : NULL, &sweep);
}
