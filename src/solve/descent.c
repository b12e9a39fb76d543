#include "solve/descent.h"

#include "kernel/leverage.h"
#include "math/linalg.h"
#include "solve/condition.h"
#include "solve/influence.h"

#include <math.h>
#include <string.h>

enum { MAX_STEPS = 500, MAX_SHORTENINGS = 60, MAX_STALLS = 6, MAX_REUSES = 10 };

/* Below this many slots a Hessian costs too little to be worth reusing. */
enum { SLOTS_TO_REUSE = 24 };

/* Far from the optimum, curvature can drain from directions that no longer matter to the loss. This
 * share of the optimum's diagonal keeps the Hessian definite. */
static const double DAMPING = 1e-12;

/* A log determinant with a weaker pivot is too rough even to compare. */
static const double LOST_PIVOT = 1e-12;

static void copy(const lg_descent_t *descent, int64_t vectors, const double *from, double *to)
{
    memcpy(to, from, (size_t)(vectors * descent->search->basis.width) * sizeof *to);
}

static logit_status_t make(lg_search_t *search, bool firth, lg_descent_t *out)
{
    const int64_t width = search->basis.width, n = search->passer.sweeper.rows->n;
    lg_arena_t *arena = search->arena;
    *out = (lg_descent_t){search, firth};
    search->metric = NULL; /* so that passes do not measure rows */
    LG_CHECK(LG_TAKE_ZEROED(arena, out->score, 4 * width));
    out->damping = out->score + width;
    out->pull = out->damping + width;
    out->spare = out->pull + width;
    LG_CHECK(LG_TAKE(arena, out->steps, LG_MAX_PAIRS * width));
    LG_CHECK(LG_TAKE(arena, out->misses, LG_MAX_PAIRS * width));
    LG_CHECK(LG_TAKE(arena, out->falls, LG_MAX_PAIRS * width));
    if (!firth) return LOGIT_OK;
    LG_CHECK(LG_TAKE(arena, out->log_odds, n));
    LG_CHECK(LG_TAKE(arena, out->variances, n));
    LG_CHECK(LG_TAKE(arena, out->partials, search->passer.sweeper.workers * width));
    return LG_TAKE(arena, out->upper, search->basis.k * width);
}

/* The objective where the latest pass was, or infinity. Factors that pass's Hessian, if any. */
static double evaluate(const lg_descent_t *descent)
{
    lg_search_t *search = descent->search;
    const lg_sums_t *sums = &search->passer.sums;
    const int64_t k = search->basis.k, width = search->basis.width;
    if (!lg_pass_is_finite(&search->passer, !descent->reuses)) return INFINITY;
    if (descent->reuses) return sums->loss;
    for (int64_t j = 0; !descent->firth && j < k; j++)
        sums->hessian[j * width + j] +=
            DAMPING * (descent->damping[j] + sums->hessian[j * width + j]);
    if (lg_search_factor(search, descent->firth ? LOST_PIVOT : 0)) return INFINITY;
    double value = sums->loss;
    for (int64_t j = 0; descent->firth && j < k; j++)
        if (lg_basis_has(&search->basis, j)) value -= log(search->factor[j * width + j]);
    return value;
}

static const double *pulls_of_block(void *context, const lg_visit_t *visit)
{
    const lg_descent_t *descent = context;
    const lg_search_t *search = descent->search;
    const int64_t n = visit->block.n_rows;
    double *log_odds = visit->per_row[0], *variances = visit->per_row[1];
    lg_block()->products(&visit->block, search->beta, NULL, NULL, log_odds, NULL, NULL);
    lg_leverage()->variances(&visit->block, search->basis.k, descent->upper, variances);
    lg_leverage()->pulls(&search->passer.sweeper.rows->outcomes, visit->first, n, log_odds,
                         variances, visit->per_row[2]);
    memcpy(descent->log_odds + visit->first, log_odds, (size_t)n * sizeof(double));
    memcpy(descent->variances + visit->first, variances, (size_t)n * sizeof(double));
    return visit->per_row[2];
}

static logit_status_t take_score(lg_descent_t *descent)
{
    const lg_search_t *search = descent->search;
    copy(descent, 1, search->passer.sums.score, descent->score);
    if (!descent->firth) return LOGIT_OK;
    lg_invert_factor(search, descent->upper);
    LG_CHECK(lg_sum_rows(&search->passer.sweeper, pulls_of_block, descent, descent->partials,
                         descent->pull));
    lg_add_scaled(search->basis.k, 1, descent->pull, descent->score);
    return lg_all_finite(search->basis.k, descent->score) ? LOGIT_OK : lg_fail_too_flat();
}

/* From the sums at beta. */
static logit_status_t start_afresh(lg_descent_t *descent)
{
    descent->reuses = descent->n_pairs = 0;
    if (descent->firth && lg_search_factor(descent->search, LG_WEAK_PIVOT / 10))
        LG_CHECK(lg_recondition(descent->search, descent->spare));
    descent->value = evaluate(descent);
    return isfinite(descent->value) ? take_score(descent) : lg_fail_too_flat();
}

logit_status_t lg_descent_new(lg_search_t *search, bool firth, lg_descent_t *out)
{
    LG_CHECK(make(search, firth, out));
    LG_CHECK(lg_search_measure(search, LG_EXACT_HESSIAN, 0));
    if (firth) return start_afresh(out);
    if (lg_search_factor(search, LG_WEAK_PIVOT / 10)) {
        LG_CHECK(lg_recondition(search, out->spare));
        if (lg_search_factor(search, LG_WEAK_PIVOT / 10)) return lg_fail_too_flat();
    }
    for (int64_t j = 0; j < search->basis.k; j++)
        out->damping[j] = search->passer.sums.hessian[j * search->basis.width + j];
    out->value = search->passer.sums.loss;
    return take_score(out);
}

logit_status_t lg_descent_branch(const lg_descent_t *origin, lg_arena_t *arena, lg_search_t *search,
                                 lg_descent_t *out)
{
    const lg_sweeper_t *sweeper = &origin->search->passer.sweeper;
    LG_CHECK(lg_search_in(sweeper->rows, sweeper->basis, sweeper->team, arena, search));
    return make(search, origin->firth, out);
}

void lg_descent_rewind(lg_descent_t *descent, const lg_descent_t *origin)
{
    lg_search_t *search = descent->search;
    const lg_search_t *from = origin->search;
    const int64_t k = from->basis.k;
    search->basis = from->basis;
    search->passer.sums.loss = from->passer.sums.loss;
    search->passer.sums.curvature = from->passer.sums.curvature;
    copy(descent, 1, from->beta, search->beta);
    copy(descent, k, from->factor, search->factor);
    copy(descent, 1, origin->score, descent->score);
    copy(descent, 1, origin->pull, descent->pull);
    copy(descent, 1, origin->damping, descent->damping);
    descent->value = origin->value;
    descent->n_pairs = 0;
    descent->reuses = descent->firth || k < SLOTS_TO_REUSE ? 0 : MAX_REUSES;
}

logit_status_t lg_descent_hold(lg_descent_t *descent, int64_t count, const double *held)
{
    const lg_search_t *search = descent->search;
    if (count > descent->room) {
        LG_CHECK(LG_TAKE(search->arena, descent->normals, count * search->basis.width));
        LG_CHECK(LG_TAKE(search->arena, descent->tangents, count * search->basis.width));
        descent->room = count;
    }
    descent->n_held = count;
    descent->held = held;
    return LOGIT_OK;
}

void lg_descent_save(const lg_descent_t *descent, double *point)
{
    copy(descent, 1, descent->search->beta, point);
    lg_basis_unmix(&descent->search->basis, point);
}

logit_status_t lg_descent_visit(lg_descent_t *descent, const double *point)
{
    lg_search_t *search = descent->search;
    copy(descent, 1, point, search->beta);
    lg_basis_mix(&search->basis, search->beta);
    LG_CHECK(lg_pass(&search->passer, &(lg_request_t){search->beta, .hessian = LG_EXACT_HESSIAN}));
    return lg_pass_is_finite(&search->passer, true) ? start_afresh(descent) : lg_fail_too_flat();
}

/* out = L L' step. Returns step . out */
static double times_hessian(const lg_search_t *search, const double *step, double *out)
{
    const int64_t k = search->basis.k, width = search->basis.width;
    memset(out, 0, (size_t)width * sizeof *out);
    for (int64_t i = 0; i < k; i++) lg_add_scaled(i + 1, step[i], search->factor + i * width, out);
    const double square = lg_dot(k, out, out);
    for (int64_t i = k - 1; i >= 0; i--) out[i] = lg_dot(i + 1, search->factor + i * width, out);
    return square;
}

/* What the score would fall by over each recent step, given the Hessian as it is now. A step that
 * shows no convexity gets a fall of 0, and is passed over. */
static void update_falls(const lg_descent_t *descent)
{
    const int64_t k = descent->search->basis.k, width = descent->search->basis.width;
    for (int64_t at = 0; at < descent->n_pairs * width; at += width) {
        double *fall = descent->falls + at;
        const double square = times_hessian(descent->search, descent->steps + at, fall);
        lg_add_scaled(k, 1, descent->misses + at, fall);
        if (!(lg_dot(k, fall, descent->steps + at) > 1e-4 * square))
            memset(fall, 0, (size_t)k * sizeof *fall);
    }
}

/* The inverse BFGS update (Nocedal 1980) of the factor, by the first n pairs. */
static void apply_inverse(const lg_descent_t *descent, int n, double *vector)
{
    const int64_t k = descent->search->basis.k, width = descent->search->basis.width;
    if (!n) {
        lg_solve_cholesky(k, descent->search->factor, width, vector);
        return;
    }
    const double *step = descent->steps + (n - 1) * width, *fall = descent->falls + (n - 1) * width;
    const double product = lg_dot(k, step, fall), inverse = product > 1e-200 ? 1 / product : 0;
    const double share = lg_dot(k, step, vector) * inverse;
    lg_add_scaled(k, -share, fall, vector);
    apply_inverse(descent, n - 1, vector);
    lg_add_scaled(k, share - lg_dot(k, fall, vector) * inverse, step, vector);
}

/* vector -= along[m] * (by[m] . vector), for each of the first `count` */
static void take_out(const lg_descent_t *descent, int64_t count, const double *by,
                     const double *along, double *vector)
{
    const int64_t k = descent->search->basis.k, width = descent->search->basis.width;
    for (int64_t at = 0; at < count * width; at += width)
        lg_add_scaled(k, -lg_dot(k, by + at, vector), along + at, vector);
}

static void orthonormalise_held(lg_descent_t *descent)
{
    const lg_basis_t *basis = &descent->search->basis;
    const int64_t k = basis->k;
    for (int64_t m = 0; m < descent->n_held; m++) {
        const double *held = descent->held + m * basis->width;
        double *normal = descent->normals + m * basis->width;
        double *tangent = descent->tangents + m * basis->width;
        copy(descent, 1, held, normal);
        for (int64_t j = 1; basis->mixes && j < k; j++)
            if (basis->mixes[j]) normal[j] += lg_dot(j, basis->mixes[j], held);
        for (int twice = 0; twice < 2; twice++)
            take_out(descent, m, descent->tangents, descent->normals, normal);
        copy(descent, 1, normal, tangent);
        apply_inverse(descent, descent->n_pairs, tangent);
        const double spread = sqrt(lg_dot(k, normal, tangent));
        for (int64_t j = 0; j < k; j++) {
            normal[j] /= spread;
            tangent[j] /= spread;
        }
        if (!m) descent->spread = spread;
    }
}

double lg_descent_solve(lg_descent_t *descent, double *vector)
{
    take_out(descent, descent->n_held, descent->tangents, descent->normals, vector);
    copy(descent, 1, vector, descent->spare);
    apply_inverse(descent, descent->n_pairs, vector);
    /* Where the objective is nearly flat, the rounding of one projection can outweigh the step. */
    for (int thrice = 0; thrice < 3; thrice++)
        take_out(descent, descent->n_held, descent->normals, descent->tangents, vector);
    return fabs(lg_dot(descent->search->basis.k, vector, descent->spare));
}

void lg_descent_aim(lg_descent_t *descent)
{
    update_falls(descent);
    orthonormalise_held(descent);
    copy(descent, 1, descent->score, descent->search->step);
    descent->decrement = lg_descent_solve(descent, descent->search->step);
}

static void keep_latest_pairs(lg_descent_t *descent, int count)
{
    if (descent->n_pairs <= count) return;
    const int64_t width = descent->search->basis.width, first = (descent->n_pairs - count) * width;
    memmove(descent->steps, descent->steps + first, (size_t)(count * width) * sizeof(double));
    memmove(descent->misses, descent->misses + first, (size_t)(count * width) * sizeof(double));
    descent->n_pairs = count;
}

/* Takes the score at the end of the step, and keeps what the Hessian did not foresee of it. */
static logit_status_t learn_from_step(lg_descent_t *descent)
{
    const lg_search_t *search = descent->search;
    const int64_t k = search->basis.k, width = search->basis.width;
    if (!descent->firth && !descent->reuses) {
        descent->n_pairs = 0;
        return take_score(descent);
    }
    keep_latest_pairs(descent, LG_MAX_PAIRS - 1);
    double *miss = descent->misses + descent->n_pairs * width;
    const double *watched = descent->firth ? descent->pull : descent->score;
    copy(descent, 1, search->step, descent->steps + descent->n_pairs++ * width);
    copy(descent, 1, watched, miss);
    LG_CHECK(take_score(descent));
    lg_add_scaled(k, -1, watched, miss);
    if (descent->firth) return LOGIT_OK;
    times_hessian(search, search->step, descent->spare);
    lg_add_scaled(k, -1, descent->spare, miss);
    descent->reuses--;
    return LOGIT_OK;
}

static bool has_weak_pivot(const lg_search_t *search)
{
    bool weak = false;
    for (int64_t j = 0, at = 0; j < search->basis.k; j++, at += search->basis.width + 1)
        weak |= search->factor[at] * search->factor[at] <
                LG_WEAK_PIVOT / 10 * search->passer.sums.hessian[at];
    return weak;
}

/* An old factor serves only while no row moves far enough to change its curvature much. */
static logit_status_t try_step(lg_descent_t *descent)
{
    lg_search_t *search = descent->search;
    const lg_moves_t *moves = &search->passer.sums.moves;
    if (descent->reuses) {
        LG_CHECK(lg_search_try(search, LG_NO_HESSIAN, 0));
        if (fmax(moves->rightward, moves->wrongward) < 1) return LOGIT_OK;
        descent->reuses = 0;
    }
    return lg_search_try(search, LG_EXACT_HESSIAN, 0);
}

logit_status_t lg_descent_move(lg_descent_t *descent, double ceiling, double *share)
{
    lg_search_t *search = descent->search;
    search->iterations++;
    *share = 1;
    for (int shortenings = 0; shortenings < MAX_SHORTENINGS; shortenings++) {
        LG_CHECK(try_step(descent));
        const double value = evaluate(descent);
        if (value <= ceiling) {
            descent->value = value;
            copy(descent, 1, search->trial, search->beta);
            return descent->firth && has_weak_pivot(search) ? start_afresh(descent)
                                                            : learn_from_step(descent);
        }
        const double cut =
            fmin(shortenings < 4 ? 0.5 : 0.2, fmax(10 / search->passer.sums.moves.wrongward, 1e-3));
        for (int64_t j = 0; j < search->basis.k; j++) search->step[j] *= cut;
        *share *= cut;
    }
    return lg_fail(LOGIT_ERR_NOT_CONVERGED,
                   "the fit did not converge: no step raises the likelihood");
}

logit_status_t lg_descent_settle(lg_descent_t *descent, double goal)
{
    const lg_sums_t *sums = &descent->search->passer.sums;
    double least = INFINITY, share;
    for (int steps = 0, stalls = 0; steps < MAX_STEPS; steps++) {
        lg_descent_aim(descent);
        if (!isfinite(descent->decrement)) return lg_fail_too_flat();
        stalls += descent->decrement > least / 2 && least < 1e-13 + 1e-20 * sums->curvature;
        least = fmin(least, descent->decrement);
        if (descent->decrement <= goal || stalls >= MAX_STALLS) return LOGIT_OK;
        /* The log determinant is good to about 1e-10, at the weakest pivot that is allowed. */
        const double slack = 100 * lg_descent_noise(descent) + (descent->firth ? 1e-9 : 0);
        LG_CHECK(lg_descent_move(descent, descent->value + slack, &share));
        if (share < 0.1) keep_latest_pairs(descent, 1);
    }
    return lg_fail(LOGIT_ERR_NOT_CONVERGED, "the fit did not converge in %d iterations", MAX_STEPS);
}

logit_status_t lg_descent_zero_held(lg_descent_t *descent)
{
    lg_search_t *search = descent->search;
    const int64_t k = search->basis.k, width = search->basis.width;
    lg_descent_aim(descent);
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        double rise = 0, share;
        for (int64_t at = 0; at < descent->n_held * width; at += width) {
            const double distance = lg_dot(k, descent->normals + at, search->beta);
            lg_add_scaled(k, -distance, descent->tangents + at, search->step);
            rise += distance * distance +
                    fabs(distance * lg_dot(k, descent->tangents + at, descent->score));
        }
        /* Far above what was foreseen, rows have been thrown where Newton's steps are poor. */
        LG_CHECK(lg_descent_move(descent, descent->value + 2 * rise + 10, &share));
        if (share == 1) return LOGIT_OK;
        LG_CHECK(lg_descent_settle(descent, 0.1));
    }
    return lg_fail_too_flat();
}
