#include "likelihood/symmetric.h"

#include "kernel/interleaved.h"
#include "kernel/softmax.h"
#include "likelihood/level_sums.h"
#include "math/linalg.h"
#include "rows/crossprod.h"
#include "rows/sparse_sweep.h"

#include <math.h>
#include <string.h>

/* Each block reads every coefficient, so it needs some rows to repay that, if there is room. */
enum { LEAST_BLOCK_ROWS = 64, MOST_BLOCK_VALUES = 1 << 17 };

/* Sums over some rows. */
typedef struct {
    _Alignas(64) double loss;
    lg_moves_t moves;
    double *by_level; /* each level's curvature, and then each one's residuals */
    double *by_pair;  /* for each pair of levels, the Gram matrix under the product of its risks */
} sums_t;

typedef struct {
    sums_t sums;
    double *by_slot;                 /* sums, interleaved and padded */
    double *by_row;                  /* a block's values, interleaved */
    double *eta, *moves, *residuals; /* a block's, one level after another */
    void *panels;
} worker_t;

typedef struct {
    lg_shape_t shape;
    int64_t stride, slot_values, pair_values;
    double *beta, *step, *floats; /* padded runs */
    int32_t *levels;              /* of the rows */
    double *level_values;         /* the same, for the softmax */
    sums_t total;
    worker_t *workers;
} own_t;

typedef struct {
    const lg_objective_t *objective;
    const own_t *own;
    lg_runs_t runs;
    double unit;        /* of the weights: floats need them near 1 */
    double *out, scale; /* the sums by slot go here, times this */
    const lg_request_t *request;
    const double *risks; /* of an earlier pass */
    bool squared;        /* for moments */
} pass_t;

int64_t lg_curvatures_per_row(const lg_rows_t *rows)
{
    return rows->levels ? lg_interleaved()->runs(rows->levels->levels.count, false).stride : 1;
}

static logit_status_t take_sums(const own_t *own, lg_arena_t *arena, sums_t *out)
{
    LG_CHECK(LG_TAKE(arena, out->by_pair, own->pair_values));
    return LG_TAKE(arena, out->by_level, 2 * own->shape.equations);
}

static logit_status_t take_worker(const own_t *own, int64_t width, lg_arena_t *arena, worker_t *out)
{
    double **by_level[] = {&out->eta, &out->moves, &out->residuals}, *panels = NULL;
    for (int64_t a = 0; a < LG_COUNT(by_level); a++)
        LG_CHECK(LG_TAKE_ZEROED(arena, *by_level[a], own->shape.equations * LG_LEVEL_STEP));
    LG_CHECK(LG_TAKE_ZEROED(arena, out->by_row, LG_MAX_BLOCK_ROWS * own->stride));
    if (own->pair_values)
        LG_CHECK(LG_TAKE(arena, panels, lg_gram_panel_doubles(width, LG_MAX_BLOCK_ROWS)));
    out->panels = panels;
    LG_CHECK(LG_TAKE(arena, out->by_slot, own->slot_values));
    return take_sums(own, arena, &out->sums);
}

static logit_status_t widen_sweeper(lg_sweeper_t *sweeper, int64_t equations, lg_arena_t *arena)
{
    const int64_t width = sweeper->basis->width;
    LG_CHECK(lg_sweeper_new(sweeper->rows, sweeper->basis, 10 * (double)equations, sweeper->stage,
                            sweeper->pool, arena, sweeper));
    if (sweeper->block_rows >= LEAST_BLOCK_ROWS || LEAST_BLOCK_ROWS * width > MOST_BLOCK_VALUES)
        return LOGIT_OK;
    sweeper->block_rows = LEAST_BLOCK_ROWS;
    return lg_sweeper_take(sweeper,
                           LEAST_BLOCK_ROWS * width + (int64_t)LG_MAX_BLOCK_ROWS * LG_ROW_ARRAYS,
                           arena, &sweeper->scratch);
}

static logit_status_t prepare(lg_objective_t *objective, bool hessian, lg_arena_t *arena)
{
    lg_sweeper_t *sweeper = &objective->sweeper;
    const lg_rows_t *rows = sweeper->rows;
    const lg_shape_t shape = lg_shape_of(rows, sweeper->basis->k);
    const int64_t width = sweeper->basis->width, stride = lg_curvatures_per_row(rows);
    const int64_t n_pairs = hessian ? lg_n_level_pairs(shape.equations) : 0;
    own_t *own;
    LG_CHECK(LG_TAKE(arena, own, 1));
    *own = (own_t){shape, stride, width * stride, n_pairs * width * width};
    objective->own = own;
    LG_CHECK(widen_sweeper(sweeper, shape.equations, arena));
    LG_CHECK(LG_TAKE_ZEROED(arena, objective->sums.score, shape.width));
    if (hessian)
        LG_CHECK(LG_TAKE_ZEROED(arena, objective->sums.hessian, shape.width * shape.width));
    double **padded[] = {&own->beta, &own->step, &own->floats};
    for (int64_t v = 0; v < LG_COUNT(padded); v++)
        LG_CHECK(LG_TAKE_ZEROED(arena, *padded[v], own->slot_values));
    LG_CHECK(LG_TAKE(arena, own->levels, rows->n));
    LG_CHECK(LG_TAKE(arena, own->level_values, rows->n));
    for (int64_t i = 0; i < rows->n; i++)
        own->level_values[i] = own->levels[i] = lg_rows_level(rows, i);
    LG_CHECK(LG_TAKE(arena, own->workers, sweeper->workers));
    for (int w = 0; w < sweeper->workers; w++)
        LG_CHECK(take_worker(own, width, arena, &own->workers[w]));
    return take_sums(own, arena, &own->total);
}

static pass_t new_pass(const lg_objective_t *objective, double *out)
{
    const own_t *own = objective->own;
    const lg_rows_t *rows = objective->sweeper.rows;
    return (pass_t){objective, own, {own->stride}, lg_rows_total(rows) / (double)rows->n, out, 1};
}

static void clear_sums(const pass_t *pass, sums_t *sums)
{
    const own_t *own = pass->own;
    sums->loss = 0;
    sums->moves = (lg_moves_t){0};
    memset(sums->by_level, 0, (size_t)(2 * own->shape.equations) * sizeof(double));
    if (pass->request->hessian) memset(sums->by_pair, 0, (size_t)own->pair_values * sizeof(double));
}

static logit_status_t merge(void *context, int64_t task, int worker)
{
    (void)task;
    const pass_t *pass = context;
    own_t *own = pass->objective->own;
    const sums_t *part = &own->workers[worker].sums;
    sums_t *total = &own->total;
    lg_interleaved()->add_unpadded(pass->objective->sweeper.basis->k, own->shape.equations,
                                   pass->scale, pass->runs, own->workers[worker].by_slot,
                                   pass->out);
    if (!pass->request) return LOGIT_OK;
    total->loss += part->loss;
    total->moves.relative = LG_MAX(total->moves.relative, part->moves.relative);
    total->moves.overshoot = LG_MAX(total->moves.overshoot, part->moves.overshoot);
    lg_add_scaled(2 * own->shape.equations, 1, part->by_level, total->by_level);
    if (pass->request->hessian)
        lg_add_scaled(own->pair_values, pass->unit, part->by_pair, total->by_pair);
    return LOGIT_OK;
}

static logit_status_t sweep(pass_t *pass, lg_visitor_t *visit)
{
    own_t *own = pass->objective->own;
    const bool hessian = pass->request && pass->request->hessian;
    memset(pass->out, 0, (size_t)own->shape.size * sizeof(double));
    if (pass->request) clear_sums(pass, &own->total);
    /* A value costs a sparse row about as much in several equations as a merge does in all. */
    const int64_t merged = (own->slot_values + hessian * own->pair_values) / own->stride;
    return lg_sweep_sparse(&pass->objective->sweeper, merged, visit, merge, pass);
}

static void pad(const pass_t *pass, const double *vector, double *out)
{
    lg_interleaved()->pad(pass->objective->sweeper.basis->k, pass->own->shape.equations, vector,
                          pass->runs, out);
}

static worker_t *start_visit(const pass_t *pass, const lg_visit_t *visit)
{
    worker_t *worker = &pass->own->workers[visit->worker];
    if (!visit->starts_task) return worker;
    memset(worker->by_slot, 0, (size_t)(visit->block.width * pass->runs.stride) * sizeof(double));
    if (pass->request) clear_sums(pass, &worker->sums);
    return worker;
}

/* Adds the rows, times the worker's values for them. */
static void add_rows(const pass_t *pass, const lg_visit_t *visit, const worker_t *worker)
{
    const lg_block_t *block = &visit->block;
    if (visit->sparse) {
        lg_interleaved()->add_sparse_rows(visit->sparse, pass->squared, pass->runs, worker->by_row,
                                          worker->by_slot);
        return;
    }
    for (int64_t at = 0; pass->squared && at < block->n_rows * block->width; at++)
        block->z[at] *= block->z[at];
    lg_interleaved()->add_rows(block, pass->runs, worker->by_row, worker->by_slot);
}

static logit_status_t add_pairs(const pass_t *pass, const lg_visit_t *visit, const worker_t *worker,
                                const double *risks)
{
    const lg_sweeper_t *sweeper = &pass->objective->sweeper;
    const lg_gram_t gram = {sweeper->basis->k,    visit->block.width,
                            worker->sums.by_pair, worker->panels,
                            LG_MAX_BLOCK_ROWS,    .precision = lg_precision_of(pass->request)};
    lg_add_level_pairs(&(lg_level_pairs_t){sweeper->rows, gram, pass->unit}, visit, risks);
    return lg_report_progress(sweeper->pool, sweeper->stage, NAN);
}

static logit_status_t evaluate_block(void *context, const lg_visit_t *visit)
{
    const pass_t *pass = context;
    const own_t *own = pass->own;
    const lg_request_t *request = pass->request;
    const lg_rows_t *rows = pass->objective->sweeper.rows;
    const int64_t n = visit->block.n_rows, first = visit->first, equations = own->shape.equations;
    worker_t *worker = start_visit(pass, visit);
    double *risks = worker->eta;
    const lg_softmax_rows_t block = {n,
                                     equations,
                                     LG_LEVEL_STEP,
                                     own->level_values + first,
                                     rows->outcomes.weights ? rows->outcomes.weights + first : NULL,
                                     worker->eta};
    lg_products_by_level(visit, equations, own->beta, worker->by_row, worker->eta);
    if (request->step) {
        lg_products_by_level(visit, equations, own->step, worker->by_row, worker->moves);
        lg_softmax()->watch_moves(&block, worker->moves, &worker->sums.moves);
    }
    worker->sums.loss += lg_softmax()->loss(&block, worker->residuals, risks).value;
    lg_interleave(n, equations, own->stride, worker->residuals, worker->by_row);
    add_rows(pass, visit, worker);
    for (int64_t e = 0; e < equations; e++) {
        const double *residuals = worker->residuals + e * LG_LEVEL_STEP;
        lg_interleaved()->add_level_sums(n, residuals, risks + e * LG_LEVEL_STEP,
                                         worker->sums.by_level + e,
                                         worker->sums.by_level + equations + e);
        if (request->residuals)
            memcpy(request->residuals + e * rows->n + first, residuals, (size_t)n * sizeof(double));
    }
    if (request->curvatures)
        lg_interleave(n, equations, own->stride, risks, request->curvatures + first * own->stride);
    return request->hessian ? add_pairs(pass, visit, worker, risks) : LOGIT_OK;
}

/* Each slot's own square is filled in above the diagonal too. Returns whether that is finite. */
static bool assemble_hessian(const own_t *own, const lg_basis_t *basis, double *hessian)
{
    const int64_t equations = own->shape.equations, width = own->shape.width;
    double trace = 0;
    memset(hessian, 0, (size_t)(own->shape.size * width) * sizeof *hessian);
    lg_assemble_level_pairs(basis, own->total.by_pair,
                            (lg_level_layout_t){equations, 0, 1, equations, width}, hessian);
    for (int64_t j = 0; j < own->shape.size; j++) {
        trace += hessian[j * width + j];
        for (int64_t i = j - j % equations; i < j; i++)
            hessian[i * width + j] = hessian[j * width + i];
    }
    return isfinite(trace);
}

static logit_status_t evaluate(lg_objective_t *objective, const lg_request_t *request)
{
    const own_t *own = objective->own;
    const lg_shape_t shape = own->shape;
    lg_sums_t *sums = &objective->sums;
    pass_t pass = new_pass(objective, sums->score);
    pass.request = request;
    pad(&pass, request->beta, own->beta);
    if (request->step) pad(&pass, request->step, own->step);
    LG_CHECK(sweep(&pass, evaluate_block));
    bool finite = lg_all_finite(shape.size, sums->score);
    if (request->hessian) finite &= assemble_hessian(own, objective->sweeper.basis, sums->hessian);
    sums->loss = finite ? own->total.loss : NAN;
    sums->moves = own->total.moves;
    sums->curvature = 0;
    for (int64_t e = 0; e < shape.equations; e++) sums->curvature += own->total.by_level[e];
    return LOGIT_OK;
}

lg_equation_sums_t lg_equation_sums(const lg_objective_t *objective, int64_t equation)
{
    if (objective->likelihood != &lg_symmetric_likelihood)
        return (lg_equation_sums_t){objective->sums.curvature, objective->sums.loss};
    const own_t *own = objective->own;
    const double *sums = own->total.by_level + equation;
    return (lg_equation_sums_t){sums[0], sums[own->shape.equations]};
}

static logit_status_t multiply_block(void *context, const lg_visit_t *visit)
{
    const pass_t *pass = context;
    const own_t *own = pass->own;
    const int64_t n = visit->block.n_rows, first = visit->first;
    const worker_t *worker = start_visit(pass, visit);
    double *weights = visit->per_row[0];
    for (int64_t i = 0; i < n; i++)
        weights[i] = lg_rows_weight(pass->objective->sweeper.rows, first + i) / pass->unit;
    if (pass->runs.single && !visit->sparse) lg_interleaved()->narrow(&visit->block);
    lg_products_by_row(visit, pass->runs, pass->runs.single ? own->floats : own->step,
                       worker->by_row);
    lg_interleaved()->times_curvature(n, own->shape.equations, pass->risks + first * own->stride,
                                      own->levels + first, weights, pass->runs, worker->by_row);
    add_rows(pass, visit, worker);
    return LOGIT_OK;
}

logit_status_t lg_symmetric_hessian_times(lg_objective_t *objective, const double *risks,
                                          const double *vector, bool rough)
{
    const own_t *own = objective->own;
    pass_t pass = new_pass(objective, objective->sums.score);
    const lg_runs_t floats = lg_interleaved()->runs(own->shape.equations, true);
    if (rough && floats.stride < own->stride) pass.runs = floats;
    pass.risks = risks;
    pass.scale = pass.unit;
    pad(&pass, vector, pass.runs.single ? own->floats : own->step);
    return sweep(&pass, multiply_block);
}

static logit_status_t hessian_times(lg_objective_t *objective, const double *risks,
                                    const double *vector)
{
    return lg_symmetric_hessian_times(objective, risks, vector, false);
}

static logit_status_t add_moments(void *context, const lg_visit_t *visit)
{
    const pass_t *pass = context;
    const own_t *own = pass->own;
    const worker_t *worker = start_visit(pass, visit);
    for (int64_t i = 0, row = visit->first; i < visit->block.n_rows; i++, row++) {
        const double *risks = pass->risks + row * own->stride;
        const double weight = lg_rows_weight(pass->objective->sweeper.rows, row);
        double *curvatures = worker->by_row + i * own->stride, others = 0;
        for (int64_t e = 0; e < own->stride; e++) {
            curvatures[e] = weight * risks[e] * (1 - risks[e]);
            others += e == own->levels[row] ? 0 : risks[e];
        }
        curvatures[own->levels[row]] = weight * risks[own->levels[row]] * others;
    }
    add_rows(pass, visit, worker);
    return LOGIT_OK;
}

static bool is_raw(const lg_basis_t *basis)
{
    for (int64_t j = 1; j < basis->k; j++)
        if (lg_basis_has(basis, j) && (basis->scale[j] != 1 || basis->centre[j] != 0)) return false;
    return true;
}

logit_status_t lg_symmetric_moments(lg_objective_t *objective, const double *risks, double *sums,
                                    double *squares)
{
    const lg_matrix_t *x = &objective->sweeper.rows->x;
    pass_t pass = new_pass(objective, sums);
    pass.risks = risks;
    LG_CHECK(sweep(&pass, add_moments));
    if (lg_matrix_is_sparse(x) && !x->values && is_raw(objective->sweeper.basis)) {
        memcpy(squares, sums, (size_t)pass.own->shape.size * sizeof *sums);
        return LOGIT_OK;
    }
    pass.squared = true;
    pass.out = squares;
    return sweep(&pass, add_moments);
}

static lg_totals_t no_totals(const lg_rows_t *rows)
{
    (void)rows;
    return (lg_totals_t){0};
}

const lg_likelihood_t lg_symmetric_likelihood = {.by_row = true,
                                                 .prepare = prepare,
                                                 .evaluate = evaluate,
                                                 .hessian_times = hessian_times,
                                                 .totals = no_totals,
                                                 .column_moments = lg_column_moments};
