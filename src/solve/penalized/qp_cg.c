/*
 * Preconditioned conjugate gradients on a face: the slots that are free to move, with their signs
 * fixed. A projected line search then restores any sign that was lost (More and Toraldo 1991). A
 * ridge has no signs to keep, and needs one round.
 */
#include "solve/penalized/qp_cg.h"

#include "math/linalg.h"

#include <string.h>

enum { MAX_BACKTRACKS = 30, STEPS_AFTER_CROSSING = 6 };

logit_status_t lg_qp_cg_new(int64_t width, lg_multiply_t *multiply, void *context,
                            const double *diagonal, lg_arena_t *arena, lg_qp_cg_t *out)
{
    *out = (lg_qp_cg_t){multiply, context, diagonal};
    double **vectors[] = {&out->v.inverse, &out->v.signs, &out->v.residual, &out->v.direction,
                          &out->v.product, &out->v.step,  &out->v.change};
    for (int64_t v = 0; v < LG_COUNT(vectors); v++)
        LG_CHECK(LG_TAKE_ZEROED(arena, *vectors[v], width));
    return LOGIT_OK;
}

static logit_status_t multiply(lg_qp_cg_t *solver, const double *vector, double *product)
{
    solver->n_products++;
    return solver->multiply(solver->context, vector, product);
}

/* Frees the support, and with `admit` the KKT violators at 0. False if no free slot is a
 * violator. */
static bool choose_face(const lg_qp_cg_t *solver, const lg_quadratic_t *problem, bool admit)
{
    bool violated = false;
    for (int64_t j = 0; j < problem->k; j++) {
        const double beta = problem->beta[j], curvature = solver->diagonal[j] + problem->l2[j];
        const double violation =
            lg_kkt_violation(beta, problem->neg_gradient[j], problem->l1[j], problem->l2[j]);
        const bool too_large = fabs(violation) > problem->tolerances[j];
        const bool free =
            curvature > 0 && (beta != 0 || problem->l1[j] == 0 || (admit && too_large));
        solver->v.inverse[j] = free ? 1 / curvature : 0;
        solver->v.residual[j] = free ? violation : 0;
        solver->v.signs[j] = problem->l1[j] == 0 ? 0 : copysign(1, beta != 0 ? beta : violation);
        violated |= free && too_large;
    }
    return violated;
}

typedef struct {
    lg_cg_sums_t sums;
    double gain; /* the fall in the objective, if signs could be lost freely */
} cg_state_t;

/* Leaves the `step`, and its product with the Hessian in `change`. Once signs are lost it soon
 * stops, since the face is wrong; but a long run, which a restart would waste, goes on for longer.
 */
static logit_status_t conjugate_gradients(lg_qp_cg_t *solver, const lg_quadratic_t *problem,
                                          int64_t last_product, cg_state_t *now)
{
    const int64_t k = problem->k;
    const lg_cg_vectors_t *v = &solver->v;
    lg_cg_sums_t *sums = &now->sums;
    const lg_preconditioner_t *preconditioner = &solver->preconditioner;
    *now = (cg_state_t){0};
    lg_preconditioner_start(preconditioner, problem, solver->diagonal, v->inverse);
    for (int64_t j = 0; j < k; j++) {
        v->step[j] = v->change[j] = 0;
        v->direction[j] = v->inverse[j] * v->residual[j];
    }
    sums->square = lg_dot(k, v->direction, v->residual) +
                   lg_preconditioner_square(preconditioner, k, v->residual);
    for (int64_t steps = 0, crossings = 0; solver->n_products < last_product; steps++) {
        lg_preconditioner_add(preconditioner, k, v->residual, v->direction);
        LG_CHECK(multiply(solver, v->direction, v->product));
        const double curvature = lg_conjugate()->curvature(problem, v), before = sums->square;
        if (!(curvature > 0)) break;
        now->gain += before / curvature * before / 2;
        *sums = lg_conjugate()->advance(problem, v, before / curvature);
        sums->square += lg_preconditioner_square(preconditioner, k, v->residual);
        crossings += sums->overrun > 0;
        if (!sums->violated || crossings > STEPS_AFTER_CROSSING + steps / 4) break;
        if (solver->truncated && sums->overrun_square > sums->square / 10) break;
        const double kept = sums->square / before;
        if (solver->truncated && solver->has_signs)
            sums->square += lg_conjugate()->free_violators(problem, v, solver->diagonal);
        lg_conjugate()->turn(k, v, kept);
    }
    return LOGIT_OK;
}

/* Stops at 0 the slots that would cross it. */
static void clip(const lg_qp_cg_t *solver, const lg_quadratic_t *problem, double share, double *out)
{
    for (int64_t j = 0; j < problem->k; j++) {
        const double beta = problem->beta[j], move = share * solver->v.step[j];
        out[j] = solver->v.signs[j] * (beta + move) < 0 ? -beta : move;
    }
}

/* Shortens the step until it lowers the objective with the slots that would cross fixed at 0. */
static logit_status_t projected_line_search(lg_qp_cg_t *solver, const lg_quadratic_t *problem,
                                            bool *lowered)
{
    double *trial = solver->v.direction, share = 1;
    *lowered = false;
    for (int tries = 0; tries < MAX_BACKTRACKS && !*lowered; tries++, share /= 3) {
        clip(solver, problem, share, trial);
        LG_CHECK(multiply(solver, trial, solver->v.change));
        double gain = 0;
        for (int64_t j = 0; j < problem->k; j++)
            gain += trial[j] * (problem->neg_gradient[j] - solver->v.change[j] / 2 -
                                problem->l1[j] * solver->v.signs[j] -
                                problem->l2[j] * (problem->beta[j] + trial[j] / 2));
        *lowered = gain > 0;
    }
    memcpy(solver->v.step, trial, (size_t)problem->k * sizeof *trial);
    return LOGIT_OK;
}

logit_status_t lg_qp_cg_solve(lg_qp_cg_t *solver, const lg_quadratic_t *problem, int64_t budget)
{
    const int64_t last_product = solver->n_products + budget;
    solver->has_signs = false;
    for (int64_t j = 0; j < problem->k && !solver->has_signs; j++)
        solver->has_signs = problem->l1[j] > 0;
    /* After a sign is lost, the smaller face is solved before any slot is freed, or they zigzag. */
    for (bool crossed = false, lowered = true; solver->n_products < last_product;) {
        if (!(crossed && choose_face(solver, problem, false)) &&
            !choose_face(solver, problem, true))
            break;
        cg_state_t state;
        LG_CHECK(conjugate_gradients(solver, problem, last_product, &state));
        crossed = state.sums.overrun > 0;
        /* By Cauchy and Schwarz, clipping then forfeits little of the gain, and needs no check. */
        const bool last = crossed && solver->truncated &&
                          4 * state.sums.overrun * state.sums.overrun < state.gain;
        if (last) clip(solver, problem, 1, solver->v.step);
        if (crossed && !last) LG_CHECK(projected_line_search(solver, problem, &lowered));
        if (!lowered) break;
        lg_add_scaled(problem->k, 1, solver->v.step, problem->beta);
        lg_add_scaled(problem->k, -1, solver->v.change, problem->neg_gradient);
        if (last) break;
    }
    return LOGIT_OK;
}
