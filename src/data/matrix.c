/* Each variable is evaluated once; then each column is a product of parts of variables. */
#include "data/matrix.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    BLOCK_ROWS = 512,
    TASK_ROWS = 512 * BLOCK_ROWS,
    SLAB_CELLS = 1 << 20,
    FEWEST_SLAB_ROWS = 2048
};

/* A matrix is built sparse if it has this many columns, and that many for each value in a row. */
enum { SPARSE_COLUMNS = 100, SPARSE_RATIO = 10 };

/* A variable on the frame's rows: numbers, or codes with the design's level for each. */
typedef struct evaluated {
    const double *numbers;
    const int32_t *codes;
    int32_t *level_of;
} evaluated_t;

typedef struct job {
    const lg_design_t *design;
    const lg_cases_t *cases;
    lg_team_t *team;
    evaluated_t *variables;
    const double **columns;
    int64_t n_made, *made; /* the columns that are not borrowed */
    double *cells;
    int64_t first, n; /* the kept rows that the cells are for */
    int64_t stride, tasks_per_column;
    /* If it is sparse: each row has `row_size` cells, and here are their columns, or -1. */
    int32_t *indices;
    int64_t row_size;
    lg_arena_t arenas[LG_MAX_THREADS];
} job_t;

enum { UNSEEN = -1, AMBIGUOUS = -2 };

/* A column of numbers has lost its spelling, so 7 must find the level 007. */
static logit_status_t translate_levels(const lg_levels_t *known, const lg_factor_t *factor,
                                       bool by_number, int32_t *level_of)
{
    logit_status_t status = LOGIT_OK;
    lg_lookup_t lookup = {0};
    lg_arena_t arena = {0};
    double *numbers;
    int32_t *owner;
    LG_TRY(LG_TAKE(&arena, numbers, known->count));
    LG_TRY(LG_TAKE(&arena, owner, known->count));
    for (int32_t k = 0; k < known->count; k++) {
        const int64_t fresh = lookup.count;
        int64_t key;
        numbers[k] = by_number ? lg_level_number(known->names[k]) : NAN;
        LG_TRY(isnan(numbers[k]) ? lg_lookup_add_text(&lookup, known->names[k], &key)
                                 : lg_lookup_add(&lookup, &numbers[k], sizeof *numbers, &key));
        owner[key] = key == fresh ? k : AMBIGUOUS;
    }
    for (int64_t k = 0; k < factor->n_levels; k++) {
        const double number = by_number ? lg_level_number(factor->levels[k]) : NAN;
        const int64_t key = isnan(number) ? lg_lookup_find_text(&lookup, factor->levels[k])
                                          : lg_lookup_find(&lookup, &number, sizeof number);
        level_of[k] = key < 0 ? UNSEEN : owner[key];
    }
done:
    lg_lookup_free(&lookup);
    lg_arena_free(&arena);
    return status;
}

static logit_status_t refuse_level(const job_t *job, int64_t variable, const char *level,
                                   int64_t row, bool ambiguous)
{
    const lg_levels_t *known = &job->design->levels[variable];
    char place[LG_PLACE_SIZE], list[LG_LIST_SIZE];
    lg_list_names(known->count, known->names, NULL, list);
    return lg_fail(LOGIT_ERR_BAD_VALUE, "%.150s is '%.100s' at %s, %s; its levels are %s",
                   job->design->formula.variables[variable].label, level,
                   lg_frame_place(job->cases->scope.frame, row, place),
                   ambiguous ? "a number that could be several levels, so give it as text"
                             : "a level that the model has not seen",
                   list);
}

static logit_status_t evaluate_variable(void *context, int64_t variable, int worker)
{
    job_t *job = context;
    const lg_cases_t *cases = job->cases;
    const lg_node_t *node = job->design->formula.variables[variable].node;
    const lg_levels_t *known = &job->design->levels[variable];
    lg_arena_t *arena = &job->arenas[worker];
    evaluated_t *out = &job->variables[variable];
    if (!known->count) return lg_cases_evaluate(cases, node, arena, &out->numbers);

    lg_factor_t factor;
    const lg_series_t *series = lg_node_series(&cases->scope, lg_node_unordered(node));
    const bool is_spelt =
        series && series->spellings.codes && lg_levels_need_spelling(known->count, known->names);
    const bool by_number = lg_levels_are_logical(known->count, known->names) ||
                           !(is_spelt || lg_node_is_text(&cases->scope, node));
    if (is_spelt)
        factor = series->spellings;
    else
        LG_CHECK(lg_evaluate_factor(&cases->scope, node, arena, &factor));
    LG_CHECK(LG_TAKE(arena, out->level_of, factor.n_levels));
    LG_CHECK(translate_levels(known, &factor, by_number, out->level_of));
    out->codes = factor.codes;
    for (int64_t i = 0; i < cases->n; i++) {
        const int64_t row = lg_frame_row(cases, i);
        const int32_t code = factor.codes[row];
        if (code < 0) return lg_cases_refuse(cases, node, row, NAN);
        if (out->level_of[code] < 0)
            return refuse_level(job, variable, factor.levels[code], row,
                                out->level_of[code] == AMBIGUOUS);
    }
    return LOGIT_OK;
}

/* One column of a variable, for n kept rows from `first`. */
static void fill_part(const job_t *job, int32_t variable, int64_t part, int64_t first, int64_t n,
                      double *restrict out)
{
    const evaluated_t values = job->variables[variable];
    const lg_node_t *node = job->design->formula.variables[variable].node;
    const lg_cases_t *cases = job->cases;
    if (values.level_of) {
        for (int64_t i = 0; i < n; i++)
            out[i] = values.level_of[values.codes[lg_frame_row(cases, first + i)]] == part;
        return;
    }
    for (int64_t i = 0; i < n; i++) out[i] = values.numbers[lg_frame_row(cases, first + i)];
    if (part) lg_spline_column(&cases->scope.transforms[node->slot].knots, part, n, out);
}

static logit_status_t check_range(const job_t *job, int64_t column, int64_t first, int64_t n,
                                  const double *values)
{
    char place[LG_PLACE_SIZE];
    for (int64_t i = 0; i < n; i++)
        if (!isfinite(values[i]))
            return lg_fail(LOGIT_ERR_BAD_VALUE, "%.200s overflows at %s; rescale its variables",
                           job->design->names[column],
                           lg_frame_place(job->cases->scope.frame,
                                          lg_frame_row(job->cases, first + i), place));
    return LOGIT_OK;
}

static logit_status_t fill_column(void *context, int64_t task, int worker)
{
    (void)worker;
    const job_t *job = context;
    const int64_t slot = task / job->tasks_per_column, column = job->made[slot];
    const int64_t start = job->first + task % job->tasks_per_column * TASK_ROWS;
    const int64_t end = LG_MIN(start + TASK_ROWS, job->first + job->n);
    const lg_term_t *term = &job->design->formula.terms[job->design->term_of[column]];
    int64_t parts[LG_MAX_INTERACTION];
    lg_design_parts(job->design, column, parts);
    const bool may_overflow =
        term->order > 1 || (parts[0] && !job->variables[*term->variables].level_of);
    for (int64_t first = start; first < end; first += BLOCK_ROWS) {
        const int64_t n = LG_MIN(BLOCK_ROWS, end - first);
        double *out = job->cells + slot * job->stride + (first - job->first), other[BLOCK_ROWS];
        fill_part(job, term->variables[0], parts[0], first, n, out);
        for (int k = 1; k < term->order; k++) {
            fill_part(job, term->variables[k], parts[k], first, n, other);
            for (int64_t i = 0; i < n; i++) out[i] *= other[i];
        }
        if (may_overflow) LG_CHECK(check_range(job, column, first, n, out));
    }
    return lg_team_report(job->team, "building the terms", NAN);
}

/* The frame's own numbers, if they are the column as it stands. */
static const double *borrowed_column(const job_t *job, int64_t column)
{
    const lg_term_t *term = &job->design->formula.terms[job->design->term_of[column]];
    const lg_series_t *series =
        lg_node_series(&job->cases->scope, job->design->formula.variables[*term->variables].node);
    const bool is_plain =
        series && term->order == 1 && !job->design->levels[*term->variables].count;
    return is_plain && !job->cases->index ? series->numbers : NULL;
}

/* Makes room for `job->n` rows: all of them, or else a slab. */
static logit_status_t place_columns(job_t *job, bool whole, lg_arena_t *arena)
{
    const int64_t p = job->design->p;
    LG_CHECK(LG_TAKE(job->arenas, job->made, p));
    for (int64_t j = 0; j < p; j++)
        if (!(job->columns[j] = borrowed_column(job, j))) job->made[job->n_made++] = j;
    const int64_t slab = LG_MAX(SLAB_CELLS / LG_MAX(job->n_made, 1), FEWEST_SLAB_ROWS);
    const int64_t n = job->n = whole ? job->cases->n : LG_MIN(job->cases->n, slab);
    /* An odd number of cache lines, so that a row's cells do not compete for one cache set. */
    job->stride = 8 * (lg_divide_up(n, 8) | 1);
    /* The system may promise memory that it lacks, and then kill the process. */
    const double bytes = 8.0 * (double)job->stride * (double)job->n_made;
    if (bytes > 1e9 && bytes > (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE))
        return lg_fail(LOGIT_ERR_LIMIT,
                       "%lld rows of %lld columns need %.3g GB, which is more than this machine "
                       "has; is a factor too large?",
                       (long long)n, (long long)p, bytes / 1e9);
    LG_CHECK(LG_TAKE(arena, job->cells, job->stride * job->n_made));
    for (int64_t k = 0; k < job->n_made; k++)
        job->columns[job->made[k]] = job->cells + k * job->stride;
    return LOGIT_OK;
}

/* How many of a term's columns a row can use: those of one level of each factor. */
static int64_t cells_of_term(const lg_design_t *design, int64_t t)
{
    const lg_term_t *term = &design->formula.terms[t];
    int64_t count = design->spans[t].count > 0;
    for (int k = 0; k < term->order; k++)
        if (!design->levels[term->variables[k]].count) count *= lg_design_width(design, t, k);
    return count;
}

/* One of those cells, for n kept rows from `first`. A reference level gives the column -1. */
static void fill_cell(const job_t *job, int64_t t, int64_t cell, int64_t first, int64_t n,
                      int64_t *columns, double *values)
{
    const lg_term_t *term = &job->design->formula.terms[t];
    const lg_span_t *span = &job->design->spans[t];
    double part[BLOCK_ROWS];
    for (int64_t i = 0; i < n; i++) columns[i] = span->first, values[i] = 1;
    for (int64_t k = 0, step = 1; k < term->order; k++) {
        const evaluated_t variable = job->variables[term->variables[k]];
        const int64_t width = lg_design_width(job->design, t, (int)k);
        if (!variable.level_of) fill_part(job, term->variables[k], cell % width, first, n, part);
        for (int64_t i = 0; i < n; i++) {
            const int64_t place =
                variable.level_of
                    ? variable.level_of[variable.codes[lg_frame_row(job->cases, first + i)]] -
                          (int64_t)(span->omits_reference >> k & 1)
                    : cell % width;
            columns[i] = place < 0 || columns[i] < 0 ? -1 : columns[i] + place * step;
            if (!variable.level_of) values[i] *= part[i];
        }
        if (!variable.level_of) cell /= width;
        step *= width;
    }
}

static logit_status_t fill_sparse_block(void *context, int64_t task, int worker)
{
    (void)worker;
    const job_t *job = context;
    const int64_t first = task * BLOCK_ROWS, n = LG_MIN(BLOCK_ROWS, job->n - first);
    int64_t columns[BLOCK_ROWS];
    double values[BLOCK_ROWS];
    for (int64_t t = 0, at = first * job->row_size; t < job->design->formula.n_terms; t++)
        for (int64_t cell = 0; cell < cells_of_term(job->design, t); cell++, at++) {
            fill_cell(job, t, cell, first, n, columns, values);
            for (int64_t i = 0; i < n; i++) {
                if (columns[i] >= 0)
                    LG_CHECK(check_range(job, columns[i], first + i, 1, values + i));
                job->indices[at + i * job->row_size] = values[i] != 0 ? (int32_t)columns[i] : -1;
                job->cells[at + i * job->row_size] = values[i];
            }
        }
    return lg_team_report(job->team, "building the terms", NAN);
}

static logit_status_t fill_sparse(job_t *job, logit_dataset_t *data)
{
    const int64_t n = job->n = job->cases->n;
    const int workers = lg_team_workers(job->team, 5 * (double)n * (double)job->row_size);
    int64_t *starts, kept = 0;
    LG_CHECK(LG_TAKE(&data->arena, starts, n + 1));
    LG_CHECK(LG_TAKE(&data->arena, job->indices, n * job->row_size));
    LG_CHECK(LG_TAKE(&data->arena, job->cells, n * job->row_size));
    LG_CHECK(lg_team_run(job->team, workers, lg_divide_up(n, BLOCK_ROWS), fill_sparse_block, job));
    starts[0] = 0;
    for (int64_t i = 0, at = 0; i < n; starts[++i] = kept)
        for (; at < (i + 1) * job->row_size; at++) {
            job->indices[kept] = job->indices[at];
            job->cells[kept] = job->cells[at];
            kept += job->indices[kept] >= 0;
        }
    data->x = (lg_matrix_t){n, job->design->p, .starts = starts, job->indices, job->cells};
    return LOGIT_OK;
}

static bool is_sparse(const job_t *job)
{
    return job->design->p >= SPARSE_COLUMNS && job->design->p >= SPARSE_RATIO * job->row_size;
}

static logit_status_t set_offset(job_t *job, const lg_series_t *column, logit_dataset_t *data)
{
    const lg_formula_t *formula = &job->design->formula;
    const lg_cases_t *cases = job->cases;
    double *sum;
    if (!column && !formula->n_offsets) return LOGIT_OK;
    LG_CHECK(LG_TAKE_ZEROED(&data->arena, sum, cases->n));
    for (int64_t k = column ? -1 : 0; k < formula->n_offsets; k++) {
        const double *values;
        LG_CHECK(k < 0 ? lg_series_numbers(cases->scope.frame, column, &values)
                       : lg_cases_evaluate(cases, formula->offsets[k].node, job->arenas, &values));
        for (int64_t i = 0; i < cases->n; i++) sum[i] += values[lg_frame_row(cases, i)];
    }
    data->offset = sum;
    return LOGIT_OK;
}

static logit_status_t describe_origin(const job_t *job, logit_dataset_t *data)
{
    const lg_cases_t *cases = job->cases;
    lg_dataset_set_design(data, job->design);
    data->frame = lg_frame_retain(cases->scope.frame);
    if (!cases->index) return LOGIT_OK;
    int64_t *index;
    LG_CHECK(LG_TAKE(&data->arena, index, cases->n));
    data->frame_rows = memcpy(index, cases->index, (size_t)cases->n * sizeof *index);
    return LOGIT_OK;
}

static int workers_to_evaluate(const job_t *job)
{
    int64_t count = 0;
    for (int64_t v = 0; v < job->design->formula.n_variables; v++) {
        const lg_series_t *series =
            lg_node_series(&job->cases->scope, job->design->formula.variables[v].node);
        count += !series ? 5 : !series->complete || !series->numbers;
    }
    return lg_team_workers(job->team, (double)count * (double)job->cases->n);
}

/* Everything but the cells. Release `*data` even after a failure. */
static logit_status_t start(job_t *job, const lg_series_t *offset, bool whole,
                            logit_dataset_t **data)
{
    const int64_t n_variables = job->design->formula.n_variables;
    LG_CHECK(lg_dataset_from_columns(job->cases->n, job->design->p, &job->columns, data));
    for (int64_t t = 0; t < job->design->formula.n_terms; t++)
        job->row_size += cells_of_term(job->design, t);
    if (!is_sparse(job)) LG_CHECK(place_columns(job, whole, &(*data)->arena));
    LG_CHECK(LG_TAKE_ZEROED(job->arenas, job->variables, n_variables));
    LG_CHECK(lg_team_run(job->team, workers_to_evaluate(job), n_variables, evaluate_variable, job));
    return set_offset(job, offset, *data);
}

static logit_status_t fill_columns(job_t *job)
{
    const int workers = lg_team_workers(job->team, 2.0 * (double)job->n * (double)job->n_made);
    job->tasks_per_column = lg_divide_up(job->n, TASK_ROWS);
    return lg_team_run(job->team, workers, job->n_made * job->tasks_per_column, fill_column, job);
}

static void finish(job_t *job, logit_dataset_t *data)
{
    for (int worker = 0; worker < LG_MAX_THREADS; worker++) lg_arena_free(&job->arenas[worker]);
    logit_dataset_free(data);
}

logit_status_t lg_design_matrix(const lg_design_t *design, const lg_cases_t *cases,
                                const lg_series_t *offset, lg_team_t *team, logit_dataset_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_dataset_t *data = NULL;
    job_t job = {design, cases, team};
    LG_TRY(start(&job, offset, true, &data));
    LG_TRY(describe_origin(&job, data));
    LG_TRY(is_sparse(&job) ? fill_sparse(&job, data) : fill_columns(&job));
    *out = data;
    data = NULL;
done:
    finish(&job, data);
    return status;
}

logit_status_t lg_design_slabs(const lg_design_t *design, const lg_cases_t *cases,
                               const lg_series_t *offset, lg_team_t *team, lg_slab_visitor_t *visit,
                               void *context)
{
    logit_status_t status = LOGIT_OK;
    logit_dataset_t *data = NULL;
    job_t job = {design, cases, team};
    LG_TRY(start(&job, offset, false, &data));
    if (is_sparse(&job) && cases->n) { /* small enough for one slab */
        LG_TRY(fill_sparse(&job, data));
        LG_TRY(visit(context, 0, data));
        job.first = job.n;
    }
    for (; job.first < cases->n; job.first += job.n) {
        logit_dataset_t slab = *data;
        slab.x.n = job.n = LG_MIN(job.n, cases->n - job.first);
        if (slab.offset) slab.offset += job.first;
        for (int64_t j = 0; j < design->p; j++) {
            const double *column = borrowed_column(&job, j);
            if (column) job.columns[j] = column + job.first;
        }
        LG_TRY(fill_columns(&job));
        LG_TRY(visit(context, job.first, &slab));
    }
done:
    finish(&job, data);
    return status;
}
