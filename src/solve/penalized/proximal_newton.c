#include "solve/penalized/proximal_newton.h"

#include "rows/sparse_sweep.h"
#include "solve/mle/line_search.h"
#include "solve/penalized/common_shift.h"
#include "solve/penalized/kkt.h"

#include <float.h>
#include <string.h>

/* The share of the error that a step on a new Hessian is expected to leave. Along a path the
 * second is as good, since two such steps reach the next point. */
static const double BEST_RATE = 0.01, PATH_RATE = 0.02;
/* The usual rounding error in a score, as a share of its bound. */
static const double TYPICAL_ROUNDING = 1e-3;
/* A preconditioner serves until the log odds have typically moved this far. */
static const double MOVE_BETWEEN_PRECONDITIONERS = 0.3;
enum { MAX_ITERATIONS = 1000, ITERATIONS_BEFORE_CAUTION = 25 };
/* A fit that needs more products than this may be too ill-conditioned for floats. */
enum { ROUGH_PRODUCTS = 400, ROUGH_ROWS_PER_SLOT = 20 };
enum { LARGE = 400, LARGE_ON_PATH = 256, FEW_ROWS_PER_SLOT = 8 };
enum { POLISHING_STEPS = 4 };
enum { PRODUCTS_BEFORE_DENSE = 200, TRUNCATED_STEPS = 15, MAX_PRODUCTS = 250000 };

static lg_hessian_t hessian_kind(const lg_proximal_t *fit)
{
    return fit->exact || lg_matrix_is_sparse(&fit->subset->rows.x) ? LG_EXACT_HESSIAN
                                                                   : LG_SAMPLED_HESSIAN;
}

/* A pass at `beta`. With `refresh`, a dense Hessian is summed over every row. That and the passes
 * for `rough_sums` are in floats, until they overflow or `exact` is set. */
static logit_status_t pass(lg_proximal_t *fit, const double *beta, const double *step, bool refresh,
                           bool *finite)
{
    lg_request_t request = {beta, step,
                            refresh && fit->model.dense ? hessian_kind(fit) : LG_NO_HESSIAN};
    request.metric = request.hessian == LG_SAMPLED_HESSIAN ? fit->subset->basis.scale : NULL;
    request.sample_size = INFINITY;
    request.residuals = fit->residuals;
    request.curvatures = fit->model.row_curvatures;
    fit->rough_sums &= fit->rough.anchored && !request.hessian && !fit->exact;
    LG_CHECK(fit->rough_sums ? lg_rough_pass(&fit->objective, &fit->rough, request)
                             : lg_exact_pass(&fit->objective, &fit->rough, request));
    *finite = lg_objective_is_finite(&fit->objective, request.hessian);
    if (*finite || !(request.hessian == LG_SAMPLED_HESSIAN || fit->rough_sums)) return LOGIT_OK;
    fit->exact = true;
    return pass(fit, beta, step, refresh, finite);
}

static logit_status_t adopt_sums(lg_proximal_t *fit, bool refresh)
{
    const lg_sums_t *sums = &fit->objective.sums;
    memcpy(fit->score, sums->score, (size_t)fit->shape.size * sizeof(double));
    fit->loss = sums->loss;
    fit->curvature = sums->curvature;
    const int64_t equations = fit->shape.equations;
    for (int64_t e = 0; e < equations; e++)
        fit->by_equation[e] = lg_equation_sums(&fit->objective, e);
    if (refresh) {
        fit->wasted_passes = 0;
        LG_CHECK(lg_quadratic_model_refresh(&fit->model, hessian_kind(fit)));
    }
    lg_balance_scores(&fit->model, fit->score);
    return LOGIT_OK;
}

static void set_lambda(const lg_proximal_t *fit, double lambda)
{
    const lg_column_subset_t *subset = fit->subset;
    for (int64_t own = 0, j = 0; own < subset->basis.k; own++)
        for (int64_t e = 0; e < fit->shape.equations; e++, j++) {
            fit->l1[j] = lg_penalty_at(lambda, fit->weights.l1[subset->slots[own]]);
            fit->l2[j] = lg_penalty_at(lambda, fit->weights.l2[subset->slots[own]]);
        }
}

/* It lowers the penalty, and changes none of the sums. */
static void settle_common_shifts(const lg_proximal_t *fit)
{
    const int64_t equations = fit->shape.equations;
    for (int64_t j = 0; equations > 1 && j < fit->shape.size; j += equations)
        lg_shift_to_least_penalty(equations, fit->l1[j], fit->l2[j], fit->beta + j);
}

static void move_to_trial(const lg_proximal_t *fit)
{
    memcpy(fit->beta, fit->trial, (size_t)fit->shape.size * sizeof(double));
    settle_common_shifts(fit);
}

logit_status_t lg_proximal_evaluate(lg_proximal_t *fit, bool refresh)
{
    bool finite;
    fit->rough_sums = false;
    LG_CHECK(pass(fit, fit->beta, NULL, refresh, &finite));
    return finite ? adopt_sums(fit, refresh) : LOGIT_ERR_BAD_VALUE;
}

/* Products with a rough copy are so quick that they beat a Hessian of a few hundred slots, unless
 * that has many rows behind it and serves many lambdas. */
static bool starts_dense(const lg_proximal_t *fit)
{
    const lg_rows_t *rows = &fit->subset->rows;
    const int64_t k = fit->subset->basis.k;
    const bool large =
        fit->on_path ? k > LARGE_ON_PATH && rows->n < FEW_ROWS_PER_SLOT * k : k > LARGE;
    return lg_prefers_dense_hessian(rows, k) && !(large && lg_rough_passes_pay(rows));
}

static logit_status_t new_model(lg_proximal_t *fit, bool dense, lg_thread_pool_t *pool)
{
    const lg_column_subset_t *subset = fit->subset;
    LG_CHECK((dense ? lg_objective_new : lg_objective_new_without_hessian)(
        &subset->rows, &subset->basis, pool, &fit->arena, &fit->objective));
    if (fit->shape.equations == 1)
        LG_CHECK(lg_sweeper_use_sell(&fit->objective.sweeper, &fit->arena));
    LG_CHECK(lg_quadratic_model_new(&fit->objective, dense, fit->l1, &fit->arena, &fit->model));
    fit->checked_lambda = INFINITY;
    /* Rough scores err as the root of the slots for each row. */
    const bool wanted =
        !dense || (fit->on_path && subset->rows.n >= ROUGH_ROWS_PER_SLOT * fit->shape.size);
    fit->rough = (lg_rough_rows_t){0};
    if (!wanted || !lg_rough_passes_pay(&subset->rows)) return LOGIT_OK;
    LG_CHECK(lg_rough_rows_new(&fit->objective, fit->residuals, &fit->arena, &fit->rough));
    fit->model.bfloat = fit->rough.copy;
    return LOGIT_OK;
}

logit_status_t lg_proximal_new(lg_proximal_t *fit, const lg_column_subset_t *subset,
                               lg_penalty_weights_t weights, const double *beta, double *residuals,
                               lg_thread_pool_t *pool)
{
    const lg_shape_t shape = lg_shape_of(&subset->rows, subset->basis.k);
    lg_arena_free(&fit->arena);
    *fit = (lg_proximal_t){subset,
                           weights,
                           shape,
                           .residuals = residuals,
                           .on_path = fit->on_path,
                           .exact = fit->exact,
                           .iterations = fit->iterations};
    double **vectors[] = {&fit->beta,   &fit->score,     &fit->l1,         &fit->l2,
                          &fit->limits, &fit->roundings, &fit->tolerances, &fit->target,
                          &fit->trial,  &fit->step};
    for (int64_t v = 0; v < LG_COUNT(vectors); v++)
        LG_CHECK(LG_TAKE_ZEROED(&fit->arena, *vectors[v], shape.width));
    LG_CHECK(LG_TAKE(&fit->arena, fit->by_equation, shape.equations));
    for (int64_t j = 0; j < shape.size; j++) fit->beta[j] = beta[lg_place_in_whole(fit, j)];
    set_lambda(fit, 1);
    settle_common_shifts(fit);
    return new_model(fit, starts_dense(fit), pool);
}

void lg_proximal_free(lg_proximal_t *fit)
{
    lg_arena_free(&fit->arena);
}

/* Inexact Newton (Dembo, Eisenstat and Steihaug 1982): the step is expected to leave `rate` of the
 * violation anyway, so the model is solved no more exactly than that. */
static logit_status_t solve_quadratic(lg_proximal_t *fit, double violation, double rate)
{
    const lg_shape_t shape = fit->shape;
    const double share =
        fmax(rate * violation, fmin(fit->model.dense ? 0.15 : 0.8, violation / 10));
    for (int64_t j = 0, e = 0; j < shape.size; j++, e = e + 1 < shape.equations ? e + 1 : 0) {
        const double mean = 2 * fabs(fit->model.means[j]);
        fit->tolerances[j] = LG_MAX(share * fit->limits[j], fit->roundings[j] / 4);
        /* What is left in the intercept's score shows in the others', times their means. */
        if (mean * fit->tolerances[e] > fit->tolerances[j])
            fit->tolerances[e] = fit->tolerances[j] / mean;
    }
    memcpy(fit->target, fit->beta, (size_t)shape.size * sizeof(double));
    const lg_quadratic_t problem = {shape.size, shape.width,     fit->l1,
                                    fit->l2,    fit->tolerances, fit->target};
    /* Conjugate gradients reach the flattest directions last, and a restart loses them. With a
     * fixed budget, steps would creep along those for ever, so it doubles. */
    const int64_t spent = fit->model.qp_cg.n_products;
    const int64_t budget = LG_MAX(LG_USUAL_PRODUCTS, LG_MIN(spent, shape.size));
    fit->model.rough = !fit->exact && spent < ROUGH_PRODUCTS;
    LG_CHECK(lg_quadratic_model_solve(&fit->model, problem, fit->score, budget));
    fit->model.rough = false;
    for (int64_t j = 0; j < shape.size; j++) fit->step[j] = fit->target[j] - fit->beta[j];
    return LOGIT_OK;
}

/* About how far the step moves the log odds, in root mean square. */
static double typical_move(const lg_proximal_t *fit)
{
    double square = 0;
    for (int64_t j = 0; j < fit->shape.size; j++)
        square += fit->step[j] * (fit->score[j] - fit->model.neg_gradient[j]);
    return sqrt(fabs(square) / fit->curvature);
}

typedef struct {
    lg_proximal_t *fit;
    bool refresh, from_rough;
} line_t;

/* For the line search. It leaves the sums at `trial`. */
static logit_status_t try_step(void *context, double *excess)
{
    const line_t *line = context;
    lg_proximal_t *fit = line->fit;
    const lg_sums_t *sums = &fit->objective.sums;
    const int64_t k = fit->shape.size;
    bool finite;
    for (int64_t j = 0; j < k; j++) fit->trial[j] = fit->beta[j] + fit->step[j];
    LG_CHECK(pass(fit, fit->trial, fit->step, line->refresh, &finite));
    /* A rough loss cannot be compared with an exact one, so such a step is judged by its moves. */
    double rise = line->from_rough && !fit->rough_sums ? -INFINITY : sums->loss - fit->loss,
           slope = 0;
    for (int64_t j = 0; j < k; j++) {
        const double from = fit->beta[j], to = fit->trial[j], step = fit->step[j];
        rise += fit->l1[j] * (fabs(to) - fabs(from)) + fit->l2[j] * step * (from + to) / 2;
        slope +=
            step * (fit->l2[j] * to + copysign(fit->l1[j], to != 0 ? to : from) - sums->score[j]);
    }
    *excess = lg_step_excess(sums, finite, rise, slope, fit->loss);
    return LOGIT_OK;
}

/* The time to sum a Hessian in floats, in units of one pass and one solution of the model. */
static double refresh_cost(const lg_proximal_t *fit)
{
    const double k = (double)fit->shape.size, n = (double)fit->subset->rows.n;
    const lg_matrix_t *x = &fit->subset->rows.x;
    if (!fit->objective.likelihood->by_row) return 0;
    if (!fit->model.dense) return INFINITY;
    if (!lg_matrix_is_sparse(x)) return lg_hessian_cost(k) / (1 + 4 * k / n);
    return lg_matrix_row_size(x) / 8 + k * k / (n * (lg_matrix_row_size(x) + 8));
}

/* `move` is how far this step is expected to go, and then how far it went. */
static logit_status_t take_step(lg_proximal_t *fit, lg_kkt_t violation, bool cautious, double *move)
{
    const double rate = fit->model.dense ? BEST_RATE : fmax(fmin(*move, 0.2), 1e-4);
    /* With many rows for each slot, a new Hessian does better than that, and solving costs little.
     */
    const double cheap =
        fmin((double)fit->shape.size / (double)fit->objective.sweeper.rows->n, rate / 2);
    double share;
    LG_CHECK(solve_quadratic(fit, violation.of_limit, fit->model.dense ? cheap : rate));
    *move = typical_move(fit);
    /* A rough pass serves if it will neither be the last, nor err by as much as the step leaves. */
    const bool was_rough = fit->rough_sums;
    fit->peak = fmax(was_rough ? fit->peak : 0, violation.of_limit);
    fit->rough_sums =
        fit->rough.copy && rate * violation.of_limit > fmax(1, LG_ROUGH_PASS_ERROR * fit->peak);
    const bool refresh =
        cautious || *move > 0.2 || (fit->wasted_passes >= refresh_cost(fit) && !fit->rough_sums) ||
        (!fit->model.dense && (fit->wasted_passes += *move) > MOVE_BETWEEN_PRECONDITIONERS);
    LG_CHECK(lg_line_search(fit->shape.size, fit->step, try_step,
                            &(line_t){fit, refresh, was_rough}, &share));
    if ((fit->stalled = share == 0)) return lg_proximal_evaluate(fit, true);
    if (!refresh && (!was_rough || fit->rough_sums) && violation.of_rounding > 1e3)
        lg_quadratic_model_bfgs_update(&fit->model, share, fit->step, fit->score,
                                       fit->objective.sums.score);
    move_to_trial(fit);
    fit->iterations++;
    fit->n_steps++;
    return adopt_sums(fit, refresh);
}

/* Columns that are barely penalised may be nearly collinear. Their KKT violations are then small
 * even far from the optimum, so exact Newton steps are needed. `found` is true the first time. */
static logit_status_t check_conditioning(lg_proximal_t *fit, double lambda, bool *found)
{
    const lg_shape_t shape = fit->shape;
    lg_qp_dense_t *qp_dense = &fit->model.qp_dense;
    *found = false;
    if (!fit->model.dense || qp_dense->ill_conditioned || lambda > fit->checked_lambda / 3)
        return LOGIT_OK;
    int64_t n_light = 0;
    for (int64_t j = shape.equations; j < shape.size; j++)
        n_light += fit->l1[j] < LG_COLLINEAR_SHARE * fit->model.spreads[j] *
                                    fit->by_equation[j % shape.equations].curvature &&
                   fit->l2[j] < LG_COLLINEAR_SHARE * fit->model.diagonal[j];
    if (n_light < 2) return LOGIT_OK;
    fit->checked_lambda = lambda;
    LG_CHECK(lg_qp_dense_check_conditioning(
        qp_dense, &(lg_quadratic_t){shape.size, shape.width, fit->l1, fit->l2, .beta = fit->beta}));
    if (!(*found = qp_dense->ill_conditioned)) return LOGIT_OK;
    fit->exact = true;
    return lg_proximal_evaluate(fit, true);
}

logit_status_t lg_proximal_extrapolate(lg_proximal_t *fit, double lambda, const double *earlier,
                                       double length)
{
    const int64_t k = fit->shape.size;
    set_lambda(fit, lambda);
    for (int64_t j = 0; j < k; j++) {
        const double beta = fit->beta[j],
                     step = length * (beta - earlier[lg_place_in_whole(fit, j)]);
        fit->step[j] = fit->l1[j] > 0 && !((beta + step) * beta > 0) ? -beta : step;
    }
    double excess;
    fit->peak = 0;
    fit->rough_sums = true;
    LG_CHECK(try_step(&(line_t){fit, false}, &excess));
    if (excess > 1) return lg_proximal_evaluate(fit, true);
    move_to_trial(fit);
    fit->extrapolated = true;
    fit->wasted_passes +=
        fit->objective.sums.moves.relative / 5; /* the largest move, as a typical one */
    return adopt_sums(fit, fit->wasted_passes > MOVE_BETWEEN_PRECONDITIONERS);
}

/* Whether to turn to a dense Hessian after all: the products have cost as much as a dozen
 * factorisations of the support would, and a few passes over that Hessian. */
static bool cg_is_too_slow(const lg_proximal_t *fit)
{
    const lg_rows_t *rows = &fit->subset->rows;
    const double k = (double)fit->shape.size, count = (double)fit->model.qp_cg.n_products;
    const double equations = (double)fit->shape.equations, row = lg_matrix_row_size(&rows->x);
    const double each = (double)rows->n * row * equations + 16 * k;
    /* With many equations, summing the Hessian costs more than factoring it. */
    const double sums = (double)rows->n * (row + 8) * (row + 8) * equations * (equations - 1) / 4;
    if (k > LG_MAX_DENSE_HESSIAN || count <= PRODUCTS_BEFORE_DENSE) return false;
    double support = 0;
    for (int64_t j = 0; j < fit->shape.size; j++) support += fit->beta[j] != 0;
    return count * each > support * support * support / 8 + 4 * k * k + sums;
}

/* Given the latest KKT check, and the relative change in any row's eta that led to it. */
static logit_status_t confirm_optimum(lg_proximal_t *fit, double lambda, double tolerance,
                                      double furthest, lg_kkt_t *violation, bool *confirmed)
{
    bool ill_conditioned = false;
    *confirmed = false;
    if (!lg_kkt_converged(*violation, fit->goal != LG_OPTIMUM ? 0 : furthest, tolerance))
        return LOGIT_OK;
    const bool rough = fit->rough_sums;
    if (rough) LG_CHECK(lg_proximal_evaluate(fit, false));
    if (fit->goal == LG_OPTIMUM) LG_CHECK(check_conditioning(fit, lambda, &ill_conditioned));
    *confirmed = !rough && !ill_conditioned;
    if (!*confirmed) *violation = lg_kkt_check(fit, tolerance);
    return LOGIT_OK;
}

logit_status_t lg_proximal_solve(lg_proximal_t *fit, double lambda, double tolerance,
                                 lg_goal_t goal)
{
    set_lambda(fit, lambda);
    fit->goal = goal;
    fit->model.qp_cg.n_products = fit->n_steps = 0;
    lg_kkt_t violation = lg_kkt_check(fit, tolerance);
    double move = fit->extrapolated ? BEST_RATE / 3 : 0.05,
           furthest = fit->model.qp_dense.ill_conditioned ? INFINITY : 0;
    fit->extrapolated = fit->stalled = false;
    while (fit->n_steps < MAX_ITERATIONS && !fit->stalled) {
        bool confirmed;
        LG_CHECK(confirm_optimum(fit, lambda, tolerance, furthest, &violation, &confirmed));
        if (confirmed) return LOGIT_OK;
        if (fit->model.qp_cg.n_products > MAX_PRODUCTS) break;
        const bool cautious =
            fit->n_steps >= ITERATIONS_BEFORE_CAUTION || fit->model.qp_dense.ill_conditioned;
        fit->exact |= cautious;
        if (cg_is_too_slow(fit)) {
            LG_CHECK(new_model(fit, true, fit->objective.sweeper.pool));
            LG_CHECK(lg_proximal_evaluate(fit, true));
            violation = lg_kkt_check(fit, tolerance);
        }
        /* Truncated CG is usually faster, but it can zigzag. */
        fit->model.qp_cg.truncated = fit->n_steps < TRUNCATED_STEPS;
        const double before = violation.of_limit;
        LG_CHECK(take_step(fit, violation, cautious, &move));
        furthest = fit->objective.sums.moves.relative;
        violation = lg_kkt_check(fit, tolerance);
        move *= fmin(1, 10 * violation.of_limit / before); /* about the next one's */
        const double good_rate = fit->on_path ? PATH_RATE : BEST_RATE;
        if (fit->model.dense && violation.of_limit > 1)
            fit->wasted_passes += fmax(0, 1 - log(violation.of_limit / before) / log(good_rate));
    }
    fit->stalled = true;
    return fit->rough_sums ? lg_proximal_evaluate(fit, true) : LOGIT_OK;
}

logit_status_t lg_proximal_polish(lg_proximal_t *fit)
{
    for (int steps = 0; steps < POLISHING_STEPS && !fit->stalled; steps++) {
        double move = 0;
        lg_kkt_check(fit, DBL_MIN);
        for (int64_t j = 0; j < fit->shape.size; j++)
            fit->limits[j] = fit->roundings[j] *= TYPICAL_ROUNDING;
        LG_CHECK(take_step(fit, (lg_kkt_t){1, 1}, true, &move));
    }
    return LOGIT_OK;
}
