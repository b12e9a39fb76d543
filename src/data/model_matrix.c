#include "data/model_matrix.h"

#include "base/os/heap.h"
#include "data/formula/sparse_terms.h"
#include "math/linalg.h"

#include <math.h>
#include <string.h>

enum { BLOCK_ROWS = 512, TASK_ROWS = 512 * BLOCK_ROWS };

/* A slab stays in the second-level cache, unless its rows are very long. */
enum { SLAB_CELLS = 1 << 16, MOST_SLAB_ROWS = 1 << 14 };

/* The columns of some rows. Those that are not borrowed lie in `cells`, `stride` apart. */
typedef struct {
    const double **columns;
    double *cells;
} room_t;

typedef struct {
    lg_variables_t all;
    const double **borrowed; /* of each column, or NULL if it is made */
    int64_t n_made, *made;
    int64_t n_rows, stride; /* of a room */
    room_t rooms[LG_MAX_THREADS];
    double *offset;
    lg_slab_visitor_t *visit;
    void *context;
} job_t;

/* The frame's own numbers, if they are the column as it stands. */
static const double *borrowed_column(const lg_variables_t *all, int64_t column)
{
    const lg_formula_t *formula = &all->design->formula;
    const lg_term_t *term = &formula->terms[all->design->term_of[column]];
    const lg_series_t *series =
        lg_node_series(&all->cases->scope, formula->variables[*term->variables].node);
    const bool is_plain =
        series && term->order == 1 && !all->design->levels[*term->variables].count;
    return is_plain && !all->cases->index ? series->numbers : NULL;
}

static logit_status_t list_columns(job_t *job)
{
    const int64_t p = job->all.design->p;
    LG_CHECK(LG_TAKE(job->all.arenas, job->borrowed, p));
    LG_CHECK(LG_TAKE(job->all.arenas, job->made, p));
    for (int64_t j = 0; j < p; j++)
        if (!(job->borrowed[j] = borrowed_column(&job->all, j))) job->made[job->n_made++] = j;
    return LOGIT_OK;
}

static logit_status_t make_rooms(job_t *job, int count, int64_t n_rows, lg_arena_t *arena)
{
    const int64_t p = job->all.design->p;
    job->n_rows = n_rows;
    job->stride = lg_column_stride(n_rows);
    /* The system may promise memory that it lacks, and then kill the process. */
    const double bytes = 8.0 * (double)job->stride * (double)job->n_made * count;
    if (bytes > 1e9 && bytes > lg_physical_memory())
        return lg_fail(LOGIT_ERR_LIMIT,
                       "%lld rows of %lld columns need %.3g GB, which is more than this machine "
                       "has; is a factor too large?",
                       (long long)n_rows * count, (long long)p, bytes / 1e9);
    for (room_t *room = job->rooms; room < job->rooms + count; room++) {
        LG_CHECK(LG_TAKE(arena, room->cells, job->stride * job->n_made));
        LG_CHECK(LG_TAKE_COPY(arena, room->columns, job->borrowed, p));
        for (int64_t k = 0; k < job->n_made; k++)
            room->columns[job->made[k]] = room->cells + k * job->stride;
    }
    return LOGIT_OK;
}

static lg_matrix_t matrix_of(const job_t *job, const room_t *room, int64_t n_rows)
{
    return (lg_matrix_t){n_rows, job->all.design->p, .columns = (const void *const *)room->columns,
                         .row_step = 1};
}

/* One column, for the kept rows from `first` up to `end`. */
static logit_status_t fill_column(const lg_variables_t *all, int64_t column, int64_t first,
                                  int64_t end, double *out)
{
    const lg_term_t *term = &all->design->formula.terms[all->design->term_of[column]];
    int64_t parts[LG_MAX_INTERACTION];
    double other[BLOCK_ROWS];
    lg_design_parts(all->design, column, parts);
    const bool may_overflow =
        term->order > 1 ||
        lg_is_call(all->design->formula.variables[*term->variables].node, LG_CALL_CURVE);
    for (; first < end; first += BLOCK_ROWS, out += BLOCK_ROWS) {
        const int64_t n = LG_MIN(BLOCK_ROWS, end - first);
        lg_variable_part(all, term->variables[0], parts[0], first, n, out);
        for (int k = 1; k < term->order; k++) {
            lg_variable_part(all, term->variables[k], parts[k], first, n, other);
            for (int64_t i = 0; i < n; i++) out[i] *= other[i];
        }
        if (!may_overflow || lg_all_finite(n, out)) continue;
        for (int64_t i = 0; i < n; i++)
            if (!isfinite(out[i])) return lg_refuse_overflow(all, column, first + i);
    }
    return LOGIT_OK;
}

static logit_status_t fill_stretch(void *context, int64_t task, int worker)
{
    (void)worker;
    const job_t *job = context;
    const int64_t per_column = lg_divide_up(job->n_rows, TASK_ROWS);
    const int64_t k = task / per_column, first = task % per_column * TASK_ROWS;
    LG_CHECK(fill_column(&job->all, job->made[k], first, LG_MIN(first + TASK_ROWS, job->n_rows),
                         job->rooms->cells + k * job->stride + first));
    return lg_report_progress(job->all.pool, "building the terms", NAN);
}

static logit_status_t sum_offsets(job_t *job, const lg_series_t *column, lg_arena_t *arena)
{
    const lg_formula_t *formula = &job->all.design->formula;
    const lg_complete_cases_t *cases = job->all.cases;
    if (!column && !formula->n_offsets) return LOGIT_OK;
    LG_CHECK(LG_TAKE_ZEROED(arena, job->offset, cases->n));
    for (int64_t k = column ? -1 : 0; k < formula->n_offsets; k++) {
        const double *values;
        LG_CHECK(
            k < 0 ? lg_series_numbers(cases->scope.frame, column, &values)
                  : lg_cases_evaluate(cases, formula->offsets[k].node, job->all.arenas, &values));
        for (int64_t i = 0; i < cases->n; i++) job->offset[i] += values[lg_frame_row(cases, i)];
    }
    return LOGIT_OK;
}

static logit_status_t fill_whole(job_t *job, const lg_series_t *offset, logit_dataset_t *data)
{
    lg_variables_t *all = &job->all;
    const int64_t n = all->cases->n;
    const bool sparse = lg_design_is_sparse(all->design);
    if (!sparse) LG_CHECK(list_columns(job));
    if (!sparse) LG_CHECK(make_rooms(job, 1, n, &data->arena));
    LG_CHECK(lg_variables_evaluate(all));
    LG_CHECK(sum_offsets(job, offset, &data->arena));
    data->offset = job->offset;
    if (sparse) return lg_sparse_terms(all, &data->arena, &data->x);
    data->x = matrix_of(job, job->rooms, n);
    const int workers = lg_pool_workers(all->pool, 2.0 * (double)n * (double)job->n_made);
    return lg_parallel_for(all->pool, workers, job->n_made * lg_divide_up(n, TASK_ROWS),
                           fill_stretch, job);
}

static logit_status_t fill_blank(job_t *job, const lg_series_t *offset, logit_dataset_t *data)
{
    static const double blank = NAN;
    const int64_t p = job->all.design->p;
    const void **columns;
    LG_CHECK(LG_TAKE(&data->arena, columns, p));
    for (int64_t j = 0; j < p; j++) columns[j] = &blank;
    data->x = (lg_matrix_t){job->all.cases->n, p, .columns = columns, .row_step = 0};
    LG_CHECK(sum_offsets(job, offset, &data->arena));
    data->offset = job->offset;
    return LOGIT_OK;
}

static logit_status_t describe_origin(const lg_design_t *design, const lg_complete_cases_t *cases,
                                      logit_dataset_t *data)
{
    lg_dataset_set_design(data, design);
    data->frame = lg_frame_retain(cases->scope.frame);
    if (!cases->index) return LOGIT_OK;
    return LG_TAKE_COPY(&data->arena, data->frame_rows, cases->index, cases->n);
}

static logit_status_t make_dataset(job_t *job, const lg_series_t *offset, bool blank,
                                   logit_dataset_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_dataset_t *data;
    LG_CHECK(LG_NEW_ZEROED(data, 1));
    LG_TRY((blank ? fill_blank : fill_whole)(job, offset, data));
    LG_TRY(describe_origin(job->all.design, job->all.cases, data));
    *out = data;
    data = NULL;
done:
    logit_dataset_free(data);
    lg_variables_free(&job->all);
    return status;
}

logit_status_t lg_design_matrix(const lg_design_t *design, const lg_complete_cases_t *cases,
                                const lg_series_t *offset, lg_thread_pool_t *pool,
                                logit_dataset_t **out)
{
    return make_dataset(&(job_t){{design, cases, pool}}, offset, false, out);
}

logit_status_t lg_design_blank_matrix(const lg_design_t *design, const lg_complete_cases_t *cases,
                                      const lg_series_t *offset, lg_thread_pool_t *pool,
                                      logit_dataset_t **out)
{
    return make_dataset(&(job_t){{design, cases, pool}}, offset, true, out);
}

static logit_status_t visit_slab(void *context, int64_t task, int worker)
{
    const job_t *job = context;
    const room_t *room = &job->rooms[worker];
    const int64_t first = task * job->n_rows, end = LG_MIN(first + job->n_rows, job->all.cases->n);
    for (int64_t j = 0; j < job->all.design->p; j++)
        if (job->borrowed[j]) room->columns[j] = job->borrowed[j] + first;
    for (int64_t k = 0; k < job->n_made; k++)
        LG_CHECK(fill_column(&job->all, job->made[k], first, end, room->cells + k * job->stride));
    const logit_dataset_t slab = {matrix_of(job, room, end - first),
                                  .offset = job->offset ? job->offset + first : NULL,
                                  .design = job->all.design};
    return job->visit(job->context, first, &slab);
}

static logit_status_t visit_slabs(job_t *job)
{
    lg_variables_t *all = &job->all;
    const int64_t n = all->cases->n;
    if (lg_design_is_sparse(all->design)) { /* small enough for one slab */
        logit_dataset_t slab = {.offset = job->offset, .design = all->design};
        LG_CHECK(lg_sparse_terms(all, all->arenas, &slab.x));
        return job->visit(job->context, 0, &slab);
    }
    LG_CHECK(list_columns(job));
    const int64_t in_cache = LG_MIN(SLAB_CELLS / LG_MAX(job->n_made, 1), MOST_SLAB_ROWS);
    const int64_t n_rows = LG_MIN(lg_round_up(LG_MAX(in_cache, 1), BLOCK_ROWS), n),
                  n_slabs = lg_divide_up(n, n_rows);
    const int affordable = lg_pool_workers(all->pool, (double)n * (double)(all->design->p + 4));
    const int workers = (int)LG_MIN(affordable, n_slabs);
    LG_CHECK(make_rooms(job, workers, n_rows, all->arenas));
    return lg_parallel_for(all->pool, workers, n_slabs, visit_slab, job);
}

logit_status_t lg_design_slabs(const lg_design_t *design, const lg_complete_cases_t *cases,
                               const lg_series_t *offset, lg_thread_pool_t *pool,
                               lg_slab_visitor_t *visit, void *context)
{
    logit_status_t status = LOGIT_OK;
    job_t job = {{design, cases, pool}, .visit = visit, .context = context};
    LG_TRY(lg_variables_evaluate(&job.all));
    LG_TRY(sum_offsets(&job, offset, job.all.arenas));
    if (cases->n) LG_TRY(visit_slabs(&job));
done:
    lg_variables_free(&job.all);
    return status;
}
