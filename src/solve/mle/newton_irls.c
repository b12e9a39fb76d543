#include "solve/mle/newton_irls.h"

#include "likelihood/glm.h"
#include "likelihood/multinomial.h"
#include "math/linalg.h"
#include "solve/mle/rank.h"
#include "solve/mle/warm_start.h"
#include "solve/separation/separation.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A well-predicted outlier has its linear predictor, eta, moved by about 1 a step or less, so a
 * finite fit can take hundreds. */
enum { MAX_ITERATIONS = 1000, ITERATIONS_BEFORE_SEPARATION_CHECK = 20, MAX_STALLS = 8 };

typedef struct {
    lg_newton_state_t *state;
    bool rank_known, known_finite;
    lg_hessian_use_t use;
    bool hessian_is_rough;
    double *cancelled_norms; /* see lg_recondition(); NULL until that has been needed */
    int stalls;
    bool polished;
} newton_t;

static logit_status_t require_finite(newton_t *newton)
{
    const lg_sweeper_t *sweeper = &newton->state->objective.sweeper;
    if (!newton->known_finite)
        LG_CHECK(lg_refuse_separation(sweeper->rows, sweeper->basis, sweeper->pool));
    newton->known_finite = true;
    return LOGIT_OK;
}

/* Ends with a Cholesky factor of the Hessian that has no weak pivot, changing the basis if need
 * be. */
static logit_status_t factor_hessian(newton_t *newton)
{
    lg_newton_state_t *state = newton->state;
    if (!newton->rank_known) {
        newton->rank_known = true;
        if (!lg_newton_factor(state, lg_full_rank_tolerance(state))) return LOGIT_OK;
        LG_CHECK(lg_decide_rank(state));
        LG_CHECK(lg_newton_evaluate(state, LG_EXACT_HESSIAN, 0));
    }
    if (!lg_newton_factor(state, LG_WEAK_PIVOT / 10)) return LOGIT_OK;

    /* The Hessian is nearly singular at full rank, as it becomes under separation. */
    LG_CHECK(require_finite(newton));
    if (!newton->cancelled_norms)
        LG_CHECK(LG_TAKE(state->arena, newton->cancelled_norms, state->basis.k));
    return lg_recondition(state, newton->cancelled_norms);
}

/* Reconditioning replaces a nearly collinear column by its residual on earlier ones. That is a
 * small difference of large terms, whose rounding error reaches its score. Says whether the error,
 * over the curvature, could move the coefficient by 1e-6. */
static bool is_lost_in_rounding(const newton_t *newton)
{
    const lg_newton_state_t *state = newton->state;
    const lg_rows_t *rows = state->objective.sweeper.rows;
    if (!newton->cancelled_norms) return false;
    const double root_weight = sqrt(lg_rows_total(rows) / (double)rows->n);
    for (int64_t j = 0; j < state->basis.k; j++) {
        const double pivot = state->factor[j * state->basis.width + j];
        const double noise = DBL_EPSILON * newton->cancelled_norms[j] * root_weight;
        if (noise > 1e-6 * (1 + fabs(state->beta[j])) * pivot * pivot) return true;
    }
    return false;
}

/* A bound on how far the step moves any row's eta, without a pass. For a row z and any positive
 * weights m, Cauchy-Schwarz gives |z . step|^2 <= sum(m z^2) sum(step^2 / m). Here m is `metric`, 1
 * over the Hessian's diagonal, and the latest pass found the largest sum(m z^2). */
static double move_bound(const lg_newton_state_t *state)
{
    double square = 0;
    for (int64_t j = 0; j < state->basis.k; j++)
        if (state->step[j] != 0) square += state->step[j] * state->step[j] / state->metric[j];
    return sqrt(square * state->objective.sums.largest_norm);
}

/*
 * The proof that the estimate is finite. Let A hold the rows signed by outcome, r the sizes of
 * their residuals and w their curvatures. The score is A'r and the Hessian A'diag(w) A, so Newton's
 * equations say A'u = 0 for u = r - w * (A step). If no row moves toward its outcome by r / w, then
 * u > 0. A separating d, with A d >= 0 and A d != 0, would then give 0 = u'A d > 0, so there is
 * none (Stiemke's lemma).
 *
 * The family bounds w / r, and asking for half of that leaves room for rounding. Rows whose r has
 * underflowed do not matter, since the others gave the Hessian full rank.
 *
 * With several levels there is a signed row for each that is not the row's own, and its u is that
 * level's risk times 1 + its move less the mean move. So the logit's bound serves.
 */
static void try_to_prove_finite(newton_t *newton, double move)
{
    const lg_likelihood_t *likelihood = newton->state->objective.likelihood;
    const lg_rows_t *rows = newton->state->objective.sweeper.rows;
    if (newton->known_finite) return;
    const double ratio = likelihood->curvature_ratio
                             ? likelihood->curvature_ratio(&newton->state->objective)
                             : rows->family->max_curvature_ratio;
    newton->known_finite = move * ratio < 0.5;
}

/* A step stalls if it gains next to nothing, unless an outlier is on its way out. Each step then
 * moves that row by its residual over its curvature, which the family bounds. */
static bool has_stalled(const newton_t *newton, double decrement, double loss)
{
    const lg_newton_state_t *state = newton->state;
    const double ratio = state->objective.sweeper.rows->family->max_curvature_ratio;
    return decrement < 1e-15 * loss &&
           (newton->cancelled_norms || state->toward_outcome * ratio < 0.5);
}

static double largest_change(const lg_newton_state_t *state)
{
    double largest = 0;
    for (int64_t j = 0; j < state->basis.k; j++) largest = fmax(largest, fabs(state->step[j]));
    return largest;
}

/*
 * One IRLS iteration, and the convergence test: that the step moves no row's eta by more than
 * LG_TOLERANCE times 1 + its size.
 *
 * Let a row's weight w have |d log w / d eta| <= c. A step that moves every eta by at most d then
 * changes the Hessian by a factor within exp(+-c d). The error left after it is of order c d^2, and
 * the Hessian before it gives the standard errors to about c d. For the logit and Poisson, c is 1.
 * It grows as |eta| for the probit and as exp(eta) for cloglog, but only where w falls as
 * exp(-eta^2 / 2) or exp(-exp(eta)), so it is small in the rows that carry the Hessian.
 *
 * A test on the deviance would prove neither bound: under separation the deviance settles while the
 * estimate diverges.
 */
static logit_status_t newton_step(newton_t *newton, bool *converged)
{
    lg_newton_state_t *state = newton->state;
    const lg_sums_t *sums = &state->objective.sums;
    const int64_t k = state->basis.k;
    memcpy(state->step, sums->score, (size_t)k * sizeof(double));
    lg_solve_cholesky(k, state->factor, state->basis.width, state->step);
    const double decrement = lg_dot(k, state->step, sums->score), loss = sums->loss;
    const double typical_move = sqrt(decrement / sums->curvature);

    double toward_outcome = move_bound(state);
    *converged = toward_outcome <= LG_TOLERANCE;
    lg_newton_update_metric(state);
    if (!*converged && typical_move <= LG_TOLERANCE / 2) {
        /* The bound is loose, and measuring the moves costs less than another Hessian. */
        LG_CHECK(lg_newton_try_step(state, LG_NO_HESSIAN, 0));
        *converged = lg_objective_is_finite(&state->objective, false) &&
                     sums->moves.relative <= LG_TOLERANCE;
        toward_outcome = sums->moves.toward_outcome;
        state->objective.sums.loss = loss;
    }
    /* Unless the opening step of Fisher scoring was enough, go on with the observed Hessian. */
    if (!*converged) state->objective.expected = false;
    if (*converged && !newton->polished && largest_change(state) > LG_TOLERANCE / 5) {
        /* Borderline. One more Hessian keeps standard errors within 1e-9 whatever the route. */
        newton->polished = true;
        *converged = false;
    }
    if (*converged) {
        lg_add_scaled(k, 1, state->step, state->beta);
        state->iterations++;
        try_to_prove_finite(newton, toward_outcome);
        return LOGIT_OK;
    }
    LG_CHECK(lg_newton_line_search(state, LG_EXACT_HESSIAN, 0));
    /* A rough Hessian's long step does not solve Newton's equations well enough for a proof. */
    if (!newton->hessian_is_rough) try_to_prove_finite(newton, state->toward_outcome);
    newton->hessian_is_rough = false;
    newton->stalls += has_stalled(newton, decrement, loss);
    return LOGIT_OK;
}

static logit_status_t iterate(newton_t *newton)
{
    lg_newton_state_t *state = newton->state;
    /* The first step is Fisher scoring's. After a warm start it is usually the last too, and then
     * its Hessian is the one that the covariance needs. In every family the observed curvature is
     * at least half the expected, so a short scoring step bounds Newton's. */
    state->objective.expected = true;
    LG_CHECK(lg_evaluate_quickly(state, newton->use, &newton->hessian_is_rough));
    for (bool converged = false; !converged;) {
        if (newton->stalls >= MAX_STALLS) return lg_fail_too_flat();
        if (state->iterations >= MAX_ITERATIONS)
            return lg_fail(LOGIT_ERR_NOT_CONVERGED, "the fit did not converge in %d iterations",
                           MAX_ITERATIONS);
        LG_CHECK(factor_hessian(newton));
        LG_CHECK(newton_step(newton, &converged));
        if (converged || state->iterations >= ITERATIONS_BEFORE_SEPARATION_CHECK)
            LG_CHECK(require_finite(newton));
    }
    return is_lost_in_rounding(newton) ? lg_fail_too_flat() : LOGIT_OK;
}

static logit_status_t run_newton(newton_t newton)
{
    const logit_status_t status = iterate(&newton);
    if (status != LOGIT_ERR_NOT_CONVERGED) return status;
    LG_CHECK(require_finite(&newton)); /* separation is the better explanation */
    return status;
}

logit_status_t lg_newton_resume(lg_newton_state_t *state)
{
    return iterate(&(newton_t){state, .rank_known = true, .known_finite = true});
}

logit_status_t lg_fit_null(const lg_rows_t *rows, bool intercept, lg_thread_pool_t *pool,
                           lg_null_fit_t *out)
{
    const double events = rows->tally.events, non_events = rows->tally.non_events;
    const lg_totals_t totals = lg_rows_totals(rows);
    double of_event, of_non_event;
    rows->family->unit_losses(1, &(double){0}, &of_event, &of_non_event);
    *out = (lg_null_fit_t){0, events * of_event + non_events * of_non_event};
    if (intercept) {
        out->intercept = rows->family->link(events, non_events);
        out->loss = lg_saturated_loss(rows->family, events, non_events);
    }
    if (lg_likelihood_of(rows)->null_loss) out->loss = lg_likelihood_of(rows)->null_loss(rows);
    if (lg_rows_n_equations(rows) > 1) out->loss = lg_multinomial_null_loss(rows, intercept);
    if (!totals.has_offset) return LOGIT_OK;

    LG_SCOPED_ARENA(arena);
    lg_newton_state_t state;
    lg_rows_t bare = *rows;
    bare.x = (lg_matrix_t){rows->x.n};
    LG_CHECK(lg_newton_state_new(&bare, intercept, pool, &arena, &state));
    if (intercept) state.beta[0] = out->intercept - totals.offset / (events + non_events);
    LG_CHECK(run_newton((newton_t){&state, .known_finite = true}));
    *out = (lg_null_fit_t){state.beta[0], state.objective.sums.loss};
    return LOGIT_OK;
}

/* With more columns than rows, the first n almost always separate, and no Hessian is needed. */
static logit_status_t check_width(const lg_rows_t *rows, bool intercept, lg_thread_pool_t *pool,
                                  lg_arena_t *arena)
{
    const int64_t n_equations = lg_rows_n_equations(rows), k = n_equations * (rows->x.p + 1);
    if (n_equations > 1 && k > LG_MAX_NEWTON_COLUMNS)
        return lg_fail(
            LOGIT_ERR_LIMIT,
            "%lld classes and %lld columns make %lld coefficients, and without a penalty "
            "the limit is %d; use a penalty (option 'lambda')",
            (long long)n_equations + 1, (long long)rows->x.p, (long long)k, LG_MAX_NEWTON_COLUMNS);
    if (rows->x.p >= rows->n && rows->n <= 2000) {
        lg_rows_t square = *rows;
        lg_basis_t basis;
        if (!lg_matrix_is_sparse(&rows->x)) square.x.p = rows->n; /* sparse rows cannot be cut */
        LG_CHECK(lg_basis_new(&square, intercept, arena, &basis));
        for (int64_t j = rows->n + 1; j < basis.k; j++) basis.scale[j] = 0;
        LG_CHECK(lg_refuse_separation(&square, &basis, pool));
    }
    if (rows->x.p <= LG_MAX_NEWTON_COLUMNS) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_LIMIT, "there are %lld columns; without a penalty the limit is %d",
                   (long long)rows->x.p, LG_MAX_NEWTON_COLUMNS);
}

logit_status_t lg_newton_start(const lg_rows_t *rows, bool intercept, const lg_null_fit_t *null,
                               const double *start, lg_thread_pool_t *pool, lg_arena_t *arena,
                               lg_newton_state_t *state)
{
    LG_CHECK(lg_newton_state_new(rows, intercept, pool, arena, state));
    lg_newton_move_to_null(state, null);
    if (!start) return LOGIT_OK;
    const lg_basis_t *columns = lg_basis_columns(&state->basis);
    for (int64_t e = 0; e < lg_basis_n_equations(&state->basis); e++)
        memcpy(state->beta + e * columns->k, start + e * columns->width,
               (size_t)columns->k * sizeof *start);
    lg_basis_from_original(&state->basis, state->beta);
    return LOGIT_OK;
}

/*
 * Widely spread offsets can leave most rows with no curvature at the null model, though they have
 * some at the optimum. Levenberg-Marquardt damping gets past that: it adds a falling share of the
 * total weight to the Hessian's diagonal, and takes steps at each share until they are short.
 */
static logit_status_t take_damped_steps(lg_newton_state_t *state)
{
    enum { STAGES = 6, MAX_STEPS = 40 };
    const lg_sums_t *sums = &state->objective.sums;
    const int64_t k = state->basis.k, width = state->basis.width;
    double damping = lg_rows_total(state->objective.sweeper.rows);
    state->skip_moves = true; /* the damping limits them instead */
    for (int stage = 0; stage < STAGES; stage++) {
        damping /= 100;
        LG_CHECK(lg_newton_evaluate(state, LG_EXACT_HESSIAN, 0));
        for (int steps = 0; steps < MAX_STEPS; steps++) {
            for (int64_t j = 0; j < k; j++) sums->hessian[j * width + j] += damping;
            lg_newton_factor(state, LG_WEAK_PIVOT * LG_WEAK_PIVOT);
            memcpy(state->step, sums->score, (size_t)k * sizeof(double));
            lg_solve_cholesky(k, state->factor, width, state->step);
            if (largest_change(state) < 0.1) break;
            LG_CHECK(lg_newton_line_search(state, LG_EXACT_HESSIAN, 0));
        }
    }
    state->skip_moves = false;
    return LOGIT_OK;
}

logit_status_t lg_newton_from(const lg_rows_t *rows, bool intercept, const lg_null_fit_t *null,
                              const double *start, lg_newton_hints_t hints, lg_thread_pool_t *pool,
                              lg_arena_t *arena, lg_newton_state_t *state)
{
    LG_CHECK(check_width(rows, intercept, pool, arena));
    LG_CHECK(lg_newton_start(rows, intercept, null, start, pool, arena, state));
    logit_status_t status =
        hints.start_is_close ? LOGIT_OK : lg_warm_start(state, null, start != NULL);
    const bool warm_started = start || state->objective.n_passes;
    if (status == LOGIT_OK) status = run_newton((newton_t){state, .use = hints.use});
    const bool failed = status == LOGIT_ERR_NOT_CONVERGED || status == LOGIT_ERR_BAD_VALUE;
    const bool damp = status == LOGIT_ERR_NOT_CONVERGED && lg_rows_totals(rows).has_offset;
    if (!failed || !(warm_started || damp)) return status;

    /* A warm start must never be the cause of a refusal, so try again from the null model. */
    LG_CHECK(lg_newton_start(rows, intercept, null, NULL, pool, arena, state));
    if (damp) LG_CHECK(take_damped_steps(state));
    return run_newton((newton_t){state});
}

logit_status_t lg_newton_irls(const lg_rows_t *rows, bool intercept, const lg_null_fit_t *null,
                              const double *start, lg_thread_pool_t *pool, lg_arena_t *arena,
                              lg_newton_state_t *state)
{
    return lg_newton_from(rows, intercept, null, start, (lg_newton_hints_t){0}, pool, arena, state);
}
