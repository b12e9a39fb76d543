#include "solve/mle/quick_hessian.h"

#include "base/random.h"
#include "kernel/interleaved.h"
#include "likelihood/glm.h"
#include "math/linalg.h"

#include <string.h>

static const double STANDARD_ERROR_TOLERANCE = 1e-6;
/* The root mean square of PROBES standard normals is below 1 / MARGIN with probability 1e-6. */
static const double MARGIN = 3.4;
enum { PROBES = 16, POWER_STEPS = 4 };
/* Floats' bound is about this, times the variance inflation and the root of the slots for each row.
 * With few slots they save less than the check costs. */
static const double USUAL_BOUND = 1.5e-6;
enum { LEAST_SLOTS_FOR_FLOATS = 350 };
/* Up to this, a rough Hessian leaves no doubt of the rank, and gives steps to a few percent. */
static const double MOST_INFLATION = 500;
static const double FURTHEST_MEAN = 4; /* in a slot's units */

/* Of any combination of the slots: 1 over the least eigenvalue of the factored matrix, once that
 * has a unit diagonal. The power method errs low, but not by much if that is far below the others.
 */
static double variance_inflation(const lg_newton_state_t *state, double *vector)
{
    const int64_t k = state->basis.k, width = state->basis.width;
    lg_random_t random = lg_random_new(0, 0);
    double growth = 1;
    for (int64_t j = 0; j < k; j++) {
        if (lg_basis_has(&state->basis, j) && state->factor[j * width + j] == 0) return INFINITY;
        vector[j] = lg_random_normal(&random);
    }
    for (int step = 0; step < POWER_STEPS; step++) {
        const double length = lg_length(k, vector);
        for (int64_t j = 0; j < k; j++) vector[j] /= length * sqrt(state->metric[j]);
        lg_solve_cholesky(k, state->factor, width, vector);
        for (int64_t j = 0; j < k; j++) vector[j] /= sqrt(state->metric[j]);
        growth = lg_length(k, vector);
    }
    return growth;
}

/* Vectors are interleaved. */
typedef struct {
    const lg_newton_state_t *state;
    const double *probes;
    double *products;
    lg_per_worker_t by_slot, by_row;
} probing_t;

static logit_status_t probe_block(void *context, const lg_visit_t *visit)
{
    const probing_t *job = context;
    const lg_block_t *block = &visit->block;
    const lg_runs_t runs = {PROBES};
    double *sums = lg_worker_array(job->by_slot, visit->worker);
    double *moves = lg_worker_array(job->by_row, visit->worker);
    double *eta = visit->per_row[0], *curvatures = visit->per_row[2];
    if (visit->starts_task) memset(sums, 0, (size_t)block->width * PROBES * sizeof *sums);
    lg_block()->products(block, job->state->beta, NULL, NULL, eta, NULL, NULL);
    lg_row_losses(&job->state->objective, visit->first, block->n_rows, eta, visit->per_row[1],
                  curvatures);
    lg_interleaved()->products(block, runs, job->probes, moves);
    for (int64_t i = 0; i < block->n_rows; i++)
        for (int m = 0; m < PROBES; m++) moves[i * PROBES + m] *= curvatures[i];
    lg_interleaved()->add_rows(block, runs, moves, sums);
    return LOGIT_OK;
}

static logit_status_t merge(void *context, int64_t task, int worker)
{
    (void)task;
    const probing_t *job = context;
    lg_add_scaled(job->state->basis.k * PROBES, 1, lg_worker_array(job->by_slot, worker),
                  job->products);
    return LOGIT_OK;
}

/* By the Hessian at beta, in doubles. */
static logit_status_t multiply(const lg_newton_state_t *state, const double *probes,
                               lg_arena_t *arena, double **out)
{
    const lg_sweeper_t *sweeper = &state->objective.sweeper;
    probing_t job = {state, probes};
    LG_CHECK(LG_TAKE_ZEROED(arena, job.products, state->basis.width * PROBES));
    LG_CHECK(lg_sweeper_take(sweeper, state->basis.width * PROBES, arena, &job.by_slot));
    LG_CHECK(lg_sweeper_take(sweeper, sweeper->block_rows * PROBES, arena, &job.by_row));
    *out = job.products;
    return lg_sweep(sweeper, probe_block, merge, &job);
}

/*
 * Let the factored matrix be L L', the true Hessian H, and B = I - inv(L) H inv(L'). To first order
 * the relative error in the variance of c'beta is u'B u, for the unit vector u along inv(L) c. That
 * is at most |B u|. For a standard normal g, u'B g is normal with that standard deviation, so a few
 * such probes bound it (Dixon 1983). With x = inv(L') g, it is c'(x - inv(L L') H x) over the
 * standard error of c'beta.
 *
 * A slope's standard error is at least 1 over its pivot. The intercept is the caller's own.
 */
static logit_status_t bound_standard_errors(const lg_newton_state_t *state, double *bound)
{
    const lg_basis_t *basis = &state->basis;
    const int64_t k = basis->k, width = basis->width;
    LG_SCOPED_ARENA(arena);
    lg_random_t random = lg_random_new(0, 1);
    double *probes, *products, *x, *intercept, *squares;
    LG_CHECK(LG_TAKE_ZEROED(&arena, probes, width * PROBES));
    LG_CHECK(LG_TAKE(&arena, x, k));
    LG_CHECK(LG_TAKE_ZEROED(&arena, intercept, k));
    LG_CHECK(LG_TAKE_ZEROED(&arena, squares, k));
    for (int m = 0; m < PROBES; m++) {
        for (int64_t j = 0; j < k; j++) x[j] = lg_random_normal(&random);
        lg_solve_upper(k, state->factor, width, x);
        for (int64_t j = 0; j < k; j++) probes[j * PROBES + m] = x[j];
    }
    LG_CHECK(multiply(state, probes, &arena, &products));
    intercept[0] = 1;
    lg_basis_weights_from_original(basis, intercept);
    for (int m = 0; m < PROBES; m++) {
        for (int64_t j = 0; j < k; j++) x[j] = products[j * PROBES + m];
        lg_solve_cholesky(k, state->factor, width, x);
        for (int64_t j = 0; j < k; j++) x[j] -= probes[j * PROBES + m];
        x[0] = lg_dot(k, intercept, x);
        for (int64_t j = 0; j < k; j++) squares[j] += x[j] * x[j] / PROBES;
    }
    lg_solve_lower(k, state->factor, width, intercept);
    double largest = lg_basis_has(basis, 0) ? sqrt(squares[0]) / lg_length(k, intercept) : 0;
    for (int64_t j = 1; j < k; j++)
        largest = fmax(largest, sqrt(squares[j]) * state->factor[j * width + j]);
    *bound = lg_all_finite(k, squares) ? MARGIN * largest / 2 : INFINITY;
    return LOGIT_OK;
}

/* The basis is centred on a few rows, and many slots that are each a little off centre add up to
 * nearly the intercept. This moves them to their means, which the factor's first column holds. An
 * outlier's pull is not followed, as that would round off the other rows. */
static void centre_slots(lg_newton_state_t *state)
{
    lg_basis_t *basis = &state->basis;
    for (int64_t j = 1; lg_basis_has(basis, 0) && j < basis->k; j++) {
        double *row = state->factor + j * basis->width;
        const double mean = row[0] / state->factor[0];
        if (!lg_basis_has(basis, j) || !(fabs(mean) < FURTHEST_MEAN) || row[j] == 0) continue;
        basis->centre[j] += mean / basis->scale[j];
        state->beta[0] += mean * state->beta[j];
        row[0] = 0;
        state->metric[j] = 1 / lg_dot(j + 1, row, row);
    }
}

/* The most variance inflation at which a lower precision is worth a try. */
static double tolerable_inflation(const lg_newton_state_t *state, lg_hessian_use_t use)
{
    const lg_rows_t *rows = state->objective.sweeper.rows;
    const double k = (double)state->basis.k;
    if (use == LG_FOR_ANYTHING || !state->factored || !rows->x.columns ||
        state->objective.likelihood != &lg_glm_likelihood)
        return 0;
    if (use == LG_FOR_NOTHING) return MOST_INFLATION;
    if (k < LEAST_SLOTS_FOR_FLOATS) return 0;
    return STANDARD_ERROR_TOLERANCE / (USUAL_BOUND * sqrt(k / (double)rows->n));
}

static logit_status_t try_lower_precision(lg_newton_state_t *state, lg_hessian_use_t use,
                                          bool *serves)
{
    const lg_request_t request = {state->beta, NULL, LG_EXACT_HESSIAN, state->metric,
                                  .precision = use == LG_FOR_NOTHING ? LG_ROUGHLY : LG_IN_FLOATS};
    LG_CHECK(lg_evaluate_objective(&state->objective, &request));
    *serves = lg_objective_is_finite(&state->objective, true) &&
              !lg_newton_factor(state, LG_WEAK_PIVOT) &&
              variance_inflation(state, state->trial) <= MOST_INFLATION;
    if (!*serves || use == LG_FOR_NOTHING) return LOGIT_OK;
    double bound;
    LG_CHECK(bound_standard_errors(state, &bound));
    *serves = bound <= STANDARD_ERROR_TOLERANCE;
    return LOGIT_OK;
}

logit_status_t lg_evaluate_quickly(lg_newton_state_t *state, lg_hessian_use_t use, bool *is_rough)
{
    const double tolerable = tolerable_inflation(state, use);
    *is_rough = false;
    if (tolerable > 1) {
        centre_slots(state);
        if (variance_inflation(state, state->trial) <= tolerable)
            LG_CHECK(try_lower_precision(state, use, is_rough));
    }
    return *is_rough ? LOGIT_OK : lg_newton_evaluate(state, LG_EXACT_HESSIAN, 0);
}
