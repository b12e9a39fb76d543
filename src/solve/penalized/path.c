/* Neighbouring lambdas form a batch, which is fitted on a few candidate columns. One pass over the
 * whole matrix then checks the KKT conditions of all its points (Qian and others 2020). */
#include "solve/penalized/path.h"

#include "rows/crossprod.h"
#include "solve/penalized/common_shift.h"
#include "solve/penalized/error_bound.h"
#include "solve/penalized/refine.h"

#include <string.h>

/* A batch spans at most this ratio of lambdas; beyond it, screening would miss too many columns. */
static const double BATCH_SPAN = 0.62;
/* Continuation: a distant lambda is reached through rough fits, so the working set stays small. */
static const double CONTINUATION_RATIO = 0.5;
/* Beyond this ratio of lambdas, the working set will be large. */
static const double DEEP_RATIO = 0.03;
/* See lg_error_bound(). The second is for fits that can be polished, but not refined. */
static const double NEGLIGIBLE_ERROR = 1e-7, TOLERABLE_ERROR = 1e-3;
enum { MAX_CONTINUATION_STEPS = 20, NEVER_SCREENED = 32, SELDOM_SCREENED = 256 };
/* With more equations than this, reading the matrix is a small part of a KKT check. */
enum { MOST_BATCHED_EQUATIONS = 32 };

static logit_status_t explain(const lg_path_solver_t *solver, logit_status_t status)
{
    /* A message that is already there came from a remote part, and names the cause. */
    const bool explained = solver->rows->remote && *logit_last_error();
    return status == LOGIT_ERR_BAD_VALUE && !explained ? lg_rows_explain_nonfinite(solver->rows)
                                                       : status;
}

static logit_status_t name_columns(const lg_rows_t *whole, lg_column_subset_t *subset)
{
    const char **names;
    char buffer[LG_DEFAULT_NAME_SIZE];
    LG_CHECK(LG_TAKE(&subset->arena, names, subset->rows.x.p));
    for (int64_t c = 0; c < subset->rows.x.p; c++) {
        const char *name = lg_column_name(whole->names, subset->slots[c + 1] - 1, buffer);
        LG_CHECK(LG_GOT(names[c] = lg_arena_copy(&subset->arena, name)));
    }
    subset->rows.names = names;
    return LOGIT_OK;
}

/* Maximum likelihood on some columns. The point lists every one of them. A multinomial fit, whose
 * first level is its reference, is centred across the levels. */
static logit_status_t fit_unpenalized(const lg_path_solver_t *solver,
                                      const lg_column_subset_t *subset, lg_arena_t *keep,
                                      lg_path_point_t *out)
{
    const int64_t k = subset->basis.k, equations = solver->working_set.shape.equations;
    LG_SCOPED_ARENA(arena);
    lg_newton_state_t newton;
    lg_rows_t rows = subset->rows;
    double *run;
    rows.likelihood = solver->rows->likelihood;
    LG_CHECK(lg_newton_irls(&rows, solver->penalty.intercept, &solver->null, NULL,
                            solver->working_set.selector.pool, &arena, &newton));
    *out = (lg_path_point_t){0, newton.objective.sums.loss, 0, newton.iterations, equations * k};
    LG_CHECK(LG_TAKE(keep, out->slots, out->count));
    LG_CHECK(LG_TAKE(keep, out->values, out->count));
    LG_CHECK(LG_TAKE(&arena, run, equations));
    lg_basis_to_original(&newton.basis, newton.beta);
    for (int64_t j = 0; j < k; j++) {
        run[0] = equations == 1 ? newton.beta[j] : 0;
        for (int64_t e = 1; e < equations; e++) run[e] = newton.beta[(e - 1) * k + j];
        if (equations > 1) lg_shift_to_least_penalty(equations, 0, 0, run);
        for (int64_t e = 0; e < equations; e++) {
            out->slots[e * k + j] = e * (solver->rows->x.p + 1) + subset->slots[j];
            out->values[e * k + j] = !j || lg_basis_has(&newton.basis, j) ? run[e] : NAN;
        }
    }
    return lg_relations_copy(&newton.relations, subset->slots, keep, &out->relations);
}

/* Sets the working set's beta to coefficients of the caller's columns, laid out as a model's. */
static logit_status_t set_beta(lg_path_solver_t *solver, const double *guess)
{
    lg_working_set_t *set = &solver->working_set;
    const lg_basis_t *basis = &set->selector.whole.basis;
    const int64_t equations = set->shape.equations;
    for (int64_t e = 0; e < equations; e++) {
        LG_SCOPED_ARENA(arena);
        double *own;
        LG_CHECK(LG_TAKE_COPY(&arena, own, guess + e * basis->width, basis->k));
        lg_basis_from_original(basis, own);
        for (int64_t j = 0; j < basis->k; j++) set->beta[j * equations + e] = own[j];
    }
    return LOGIT_OK;
}

static void set_null_intercepts(lg_path_solver_t *solver)
{
    const lg_row_levels_t *levels = solver->rows->levels;
    double *beta = solver->working_set.beta;
    if (!levels) beta[0] = solver->null.intercept;
    for (int64_t e = 0; levels && solver->penalty.intercept && e < levels->levels.count; e++)
        beta[e] = log(levels->totals[e] / lg_rows_total(solver->rows));
}

/* The penalised optimum is finite if and only if that of the unpenalised columns is. */
static logit_status_t fit_unpenalized_columns(lg_path_solver_t *solver)
{
    lg_working_set_t *set = &solver->working_set;
    lg_column_subset_t *whole = &set->selector.whole, *subset = &set->working;
    const double *factors = solver->penalty.factors;
    bool *free, any = false;
    LG_CHECK(LG_TAKE_ZEROED(&solver->arena, free, whole->basis.k));
    for (int64_t j = 1; j < whole->basis.k; j++) {
        const bool unpenalized = set->weights.l1[j] == 0 && set->weights.l2[j] == 0;
        any |= free[j] =
            lg_basis_has(&whole->basis, j) ? unpenalized : factors && factors[j - 1] == 0;
    }
    set_null_intercepts(solver);
    if (!any) return LOGIT_OK;

    lg_path_point_t point;
    LG_CHECK(lg_select_columns(&set->selector, whole, free, subset));
    LG_CHECK(name_columns(solver->rows, subset));
    const logit_status_t status = fit_unpenalized(solver, subset, &subset->arena, &point);
    if (status == LOGIT_ERR_SEPARATION)
        return lg_fail(status, "%s. Here those terms have no penalty", logit_last_error());
    LG_CHECK(status);
    LG_CHECK(lg_relations_copy(&point.relations, NULL, &solver->arena, &solver->relations));
    double *guess;
    LG_CHECK(LG_TAKE_ZEROED(&subset->arena, guess, set->shape.equations * whole->basis.width));
    for (int64_t m = 0; m < point.count; m++) {
        const int64_t e = point.slots[m] / whole->basis.k, slot = point.slots[m] % whole->basis.k;
        solver->any_aliased |= solver->aliased[slot] = isnan(point.values[m]);
        if (solver->aliased[slot])
            whole->basis.scale[slot] = 0;
        else
            guess[e * whole->basis.width + slot] = point.values[m];
    }
    return set_beta(solver, guess);
}

static logit_status_t start(lg_path_solver_t *solver, const lg_single_fit_t *single,
                            lg_thread_pool_t *pool)
{
    lg_rows_t own = *solver->rows;
    if (own.levels) own.likelihood = &lg_symmetric_likelihood;
    const lg_rows_t *rows = &own;
    const lg_penalty_t *penalty = &solver->penalty;
    lg_working_set_t *set = &solver->working_set;
    lg_arena_t *arena = &solver->arena;
    lg_basis_t basis;
    if (!lg_likelihood_of(rows)->hessian_times && rows->x.p > LG_MAX_DENSE_HESSIAN)
        return lg_fail(LOGIT_ERR_LIMIT,
                       "there are %lld columns; for a penalty on %s the limit is %d",
                       (long long)rows->x.p, rows->sets ? "matched sets" : "data in parts",
                       LG_MAX_DENSE_HESSIAN);
    LG_CHECK(lg_fit_null(solver->rows, penalty->intercept, pool, &solver->null));
    LG_CHECK(lg_basis_new(rows, penalty->intercept, arena, &basis));
    lg_limit_penalized_scales(penalty, &basis);
    LG_CHECK(lg_column_selector_start(rows, &basis, pool, &set->selector));
    LG_CHECK(lg_penalty_weights_new(penalty, rows, &basis, pool, arena, &set->weights));
    set->shape = lg_shape_of(rows, basis.k);
    LG_CHECK(LG_TAKE_ZEROED(arena, set->beta, set->shape.width));
    LG_CHECK(LG_TAKE_ZEROED(arena, solver->aliased, basis.k));
    LG_CHECK(fit_unpenalized_columns(solver));
    const int64_t p = rows->x.p;
    const bool tall = single && p <= SELDOM_SCREENED && rows->n >= 4 * p;
    /* A ridge uses every column, except the empty ones of a sparse matrix. */
    const bool all_used = penalty->alpha == 0 && 3 * basis.n_empty < p;
    const bool everything =
        !lg_likelihood_of(rows)->by_row || all_used || p <= NEVER_SCREENED || tall;
    set->fit.on_path = !single;
    if (single && single->guess) LG_CHECK(set_beta(solver, single->guess));
    if (single && (single->guess || everything)) solver->lambda = single->lambda;
    return lg_working_set_start(set, everything, single && !single->guess ? single->lambda : 0,
                                arena);
}

logit_status_t lg_path_solver_start(const lg_rows_t *rows, const lg_penalty_t *penalty,
                                    const lg_single_fit_t *single, lg_thread_pool_t *pool,
                                    lg_path_solver_t *out)
{
    *out = (lg_path_solver_t){rows, *penalty, .lambda = INFINITY};
    return explain(out, start(out, single, pool));
}

void lg_path_solver_free(lg_path_solver_t *solver)
{
    lg_working_set_free(&solver->working_set);
    lg_arena_free(&solver->arena);
}

double lg_lambda_max(const lg_path_solver_t *solver)
{
    const lg_working_set_t *set = &solver->working_set;
    const lg_rows_t *rows = solver->rows;
    const double alpha = solver->penalty.alpha, *factors = solver->penalty.factors;
    const double total = lg_rows_total(rows);
    double largest = 0;
    for (int64_t j = 1; j <= rows->x.p; j++) {
        /* The weight that a pure lasso would give it. */
        const double l1 =
            alpha > 0 ? set->weights.l1[j] / alpha
                      : sqrt(set->weights.l2[j]) * sqrt(total * (factors ? factors[j - 1] : 1));
        if (l1 > 0) largest = fmax(largest, fabs(set->score[j]) / l1);
    }
    return largest / fmax(alpha, 1e-3);
}

/* Copies the latest solution into the point, and says whether its error bound calls for
 * refine.h. */
static logit_status_t record(lg_path_solver_t *solver, lg_arena_t *arena, lg_path_point_t *point,
                             bool *needs_refining)
{
    lg_working_set_t *set = &solver->working_set;
    const double negligible = fmax(solver->penalty.tolerance, NEGLIGIBLE_ERROR);
    double error;
    LG_CHECK(lg_error_bound(&set->fit, negligible, &error));
    *needs_refining = error > negligible;
    if (*needs_refining && !lg_can_refine(solver->rows, set->fit.subset->basis.k)) {
        if (error > TOLERABLE_ERROR) return lg_fail_penalty_too_small(point->lambda);
        LG_CHECK(lg_working_set_polish(set));
        *needs_refining = false;
    }
    point->loss = set->fit.loss;
    point->iterations = set->fit.iterations;
    set->fit.iterations = 0;
    const lg_column_subset_t *among = solver->any_aliased ? &set->selector.whole : set->fit.subset;
    return lg_point_list(set, among, solver->aliased, set->beta, arena, point);
}

static logit_status_t refine(const lg_path_solver_t *solver, lg_arena_t *arena,
                             lg_path_point_t *point)
{
    const lg_column_selector_t *selector = &solver->working_set.selector;
    double *beta;
    LG_CHECK(LG_NEW(beta, selector->whole.basis.k));
    lg_point_scatter(&solver->working_set, point, beta);
    logit_status_t status = lg_refine(&selector->whole, solver->working_set.weights, point->lambda,
                                      selector->pool, beta, &point->loss);
    if (status == LOGIT_OK)
        status = lg_point_list(&solver->working_set, &selector->whole, solver->aliased, beta, arena,
                               point);
    lg_free(beta);
    return status;
}

typedef struct {
    lg_column_subset_t storage;
    const lg_column_subset_t *candidates;
    double *residuals, *scores; /* of each point */
    int64_t most;               /* points */
} batch_t;

/* A column that was screened out is at 0, where its KKT condition is |score| <= lambda * l1. */
static bool kkt_holds_for_screened_out(const lg_path_solver_t *solver,
                                       const lg_column_subset_t *candidates, const double *score,
                                       double lambda)
{
    const double threshold = lambda * (1 + solver->penalty.tolerance),
                 *l1 = solver->working_set.weights.l1;
    const lg_column_subset_t *eligible = solver->working_set.eligible;
    for (int64_t j = 0, next = 0; j < eligible->basis.k; j++) {
        const int64_t slot = eligible->slots[j];
        if (next < candidates->basis.k && candidates->slots[next] == slot)
            next++;
        else if (l1[slot] > 0 && !(fabs(score[j]) <= threshold * l1[slot]))
            return false;
    }
    return true;
}

/* Lowers `count` to the points that pass the KKT check, and returns to the first that fails. */
static logit_status_t check_batch_kkt(lg_path_solver_t *solver, const batch_t *batch,
                                      const lg_path_point_t *points, int64_t *count)
{
    lg_working_set_t *set = &solver->working_set;
    const lg_column_subset_t *eligible = set->eligible;
    const int64_t width = eligible->basis.width, fitted = *count;
    LG_CHECK(lg_score_columns(set, eligible, fitted, batch->residuals, batch->scores));
    int64_t m = 0;
    while (m < fitted && kkt_holds_for_screened_out(solver, batch->candidates,
                                                    batch->scores + m * width, points[m].lambda))
        m++;
    *count = m;
    const double *scores = batch->scores + LG_MIN(m, fitted - 1) * width;
    for (int64_t j = 0; j < eligible->basis.k; j++) set->score[eligible->slots[j]] = scores[j];
    if (m == fitted) return LOGIT_OK;
    lg_point_scatter(set, &points[m], set->beta);
    const lg_path_point_t *earlier = &points[LG_MAX(m - 1, 0)];
    lg_point_scatter(set, earlier, set->earlier);
    return lg_working_set_restart(set, points[m].lambda, earlier->lambda);
}

/* Fits some of the first `count` points, and says how many. */
static logit_status_t fit_batch(lg_path_solver_t *solver, batch_t *batch, lg_path_point_t *points,
                                lg_arena_t *arena, int64_t *count)
{
    lg_working_set_t *set = &solver->working_set;
    LG_CHECK(lg_drop_duplicate_columns(set, false));
    const lg_column_subset_t *whole = &set->selector.whole, *candidates = set->eligible;
    const int64_t n = whole->rows.n * set->shape.equations,
                  most = set->shape.equations > MOST_BATCHED_EQUATIONS
                             ? 1
                             : LG_MIN(*count, batch->most);
    *count = 1;
    while (*count < most && points[*count].lambda >= BATCH_SPAN * solver->lambda) ++*count;
    if (*count > 1)
        LG_CHECK(
            lg_screen_candidates(set, points[*count - 1].lambda, &batch->storage, &candidates));
    batch->candidates = candidates;
    const bool screened = candidates != set->eligible;
    if (screened && !batch->scores) {
        LG_CHECK(LG_TAKE(&solver->arena, batch->residuals, LG_MAX_CROSSPRODS * n));
        LG_CHECK(LG_TAKE(&solver->arena, batch->scores, LG_MAX_CROSSPRODS * whole->basis.width));
    }
    bool needs_refining[LG_MAX_CROSSPRODS];
    for (int64_t m = 0; m < *count; m++) {
        LG_CHECK(
            lg_working_set_solve(set, candidates, points[m].lambda, solver->penalty.tolerance));
        LG_CHECK(record(solver, arena, &points[m], &needs_refining[m]));
        if (screened) memcpy(batch->residuals + m * n, set->residuals, (size_t)n * sizeof(double));
    }
    if (screened) LG_CHECK(check_batch_kkt(solver, batch, points, count));
    /* A point that fails even at the head of a batch is fitted alone, on all the columns. */
    batch->most = *count ? LG_MAX_CROSSPRODS : 1;
    for (int64_t m = 0; m < *count; m++) {
        if (needs_refining[m]) LG_CHECK(refine(solver, arena, &points[m]));
        lg_point_to_original(set, solver->aliased, &points[m]);
    }
    if (*count) solver->lambda = fmin(solver->lambda, points[*count - 1].lambda);
    return LOGIT_OK;
}

static logit_status_t continue_toward(lg_path_solver_t *solver, double lambda)
{
    lg_working_set_t *set = &solver->working_set;
    const double ratio =
        fmin(CONTINUATION_RATIO, pow(lambda / solver->lambda, 1.0 / MAX_CONTINUATION_STEPS));
    if (solver->penalty.alpha > 0 && lambda < DEEP_RATIO * solver->lambda)
        LG_CHECK(lg_drop_duplicate_columns(set, true));
    while (solver->penalty.alpha > 0 && !lg_working_set_is_whole(set) &&
           lambda < ratio * solver->lambda) {
        solver->lambda *= ratio;
        LG_CHECK(lg_working_set_solve_roughly(set, solver->lambda));
    }
    return LOGIT_OK;
}

static logit_status_t finish_point(const lg_path_solver_t *solver, lg_arena_t *arena,
                                   lg_path_point_t *point)
{
    const int64_t p = solver->rows->x.p;
    for (int64_t m = 0; m < point->count; m++)
        if (isinf(point->values[m]))
            LG_CHECK(lg_check_overflow(solver->rows->names, point->slots[m] % (p + 1), INFINITY));
    lg_point_centre_intercepts(point, solver->working_set.shape.equations, p);
    if (point->lambda == 0) return LOGIT_OK;
    return lg_relations_copy(&solver->relations, NULL, arena, &point->relations);
}

logit_status_t lg_solve_path(lg_path_solver_t *solver, int64_t count, lg_path_point_t *points,
                             lg_arena_t *arena)
{
    logit_status_t status = LOGIT_OK;
    batch_t batch = {.most = LG_MAX_CROSSPRODS};
    lg_thread_pool_t *pool = solver->working_set.selector.pool;
    if (solver->lambda == INFINITY) solver->lambda = lg_lambda_max(solver);
    for (int64_t at = 0, fitted; at < count; at += fitted) {
        if (count > 1)
            LG_TRY(lg_report_progress_outer(pool, "fitting", (double)at / (double)count));
        fitted = 1;
        if (points[at].lambda == 0) {
            LG_TRY(
                fit_unpenalized(solver, &solver->working_set.selector.whole, arena, &points[at]));
            continue;
        }
        while (at + fitted < count && fitted < LG_MAX_CROSSPRODS && points[at + fitted].lambda > 0)
            fitted++;
        LG_TRY(continue_toward(solver, points[at].lambda));
        LG_TRY(fit_batch(solver, &batch, points + at, arena, &fitted));
    }
    if (count > 1) LG_TRY(lg_report_progress_outer(pool, "fitting", 1));
done:
    lg_column_subset_free(&batch.storage);
    LG_CHECK(explain(solver, status));
    for (int64_t m = 0; m < count; m++) LG_CHECK(finish_point(solver, arena, &points[m]));
    return LOGIT_OK;
}
