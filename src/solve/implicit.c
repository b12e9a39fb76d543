/*
 * Preconditioned conjugate gradients on the slots that are free to move, with their signs held,
 * then a search along the step's projection on those signs (More and Toraldo 1991). A ridge has no
 * signs to hold, and needs one round.
 */
#include "solve/implicit.h"

#include "math/linalg.h"

#include <string.h>

enum { MAX_SHORTENINGS = 30, STEPS_AFTER_CROSSING = 6 };

logit_status_t lg_implicit_new(int64_t width, lg_multiply_t *multiply, void *context,
                               const double *diagonal, lg_arena_t *arena, lg_implicit_t *out)
{
    *out = (lg_implicit_t){multiply, context, diagonal};
    double **vectors[] = {&out->inverse, &out->signs, &out->residual, &out->direction,
                          &out->product, &out->step,  &out->change};
    for (int64_t v = 0; v < LG_COUNT(vectors); v++)
        LG_CHECK(LG_TAKE_ZEROED(arena, *vectors[v], width));
    return LOGIT_OK;
}

static logit_status_t multiply(lg_implicit_t *solver, const double *vector, double *product)
{
    solver->n_products++;
    return solver->multiply(solver->context, vector, product);
}

/* Frees the support, and with `admit` the slots that would leave 0. False if nothing need move. */
static bool choose_face(const lg_implicit_t *solver, const lg_quadratic_t *problem, bool admit)
{
    bool breached = false;
    for (int64_t j = 0; j < problem->k; j++) {
        const double beta = problem->beta[j], curvature = solver->diagonal[j] + problem->l2[j];
        const double breach = lg_breach(beta, problem->pull[j], problem->l1[j], problem->l2[j]);
        const bool too_large = fabs(breach) > problem->allowed[j];
        const bool free =
            curvature > 0 && (beta != 0 || problem->l1[j] == 0 || (admit && too_large));
        solver->inverse[j] = free ? 1 / curvature : 0;
        solver->residual[j] = free ? breach : 0;
        solver->signs[j] = problem->l1[j] == 0 ? 0 : copysign(1, beta != 0 ? beta : breach);
        breached |= free && too_large;
    }
    return breached;
}

/* Leaves the `step`, and its product with the Hessian in `change`. Once a sign is lost it soon
 * stops, since the face is wrong. */
static logit_status_t descend_on_face(lg_implicit_t *solver, const lg_quadratic_t *problem,
                                      int64_t last_product, bool *crossed)
{
    const int64_t k = problem->k;
    const double *inverse = solver->inverse;
    double *residual = solver->residual, *direction = solver->direction, *step = solver->step;
    double *product = solver->product, square = 0;
    for (int64_t j = 0; j < k; j++) {
        step[j] = solver->change[j] = 0;
        direction[j] = inverse[j] * residual[j];
        square += direction[j] * residual[j];
    }
    for (int64_t crossings = 0; solver->n_products < last_product;) {
        LG_CHECK(multiply(solver, direction, product));
        double bend = 0, next_square = 0;
        for (int64_t j = 0; j < k; j++)
            bend += direction[j] * (product[j] + problem->l2[j] * direction[j]);
        if (!(bend > 0)) break;
        const double length = square / bend;
        bool breached = false;
        *crossed = false;
        for (int64_t j = 0; j < k; j++) {
            step[j] += length * direction[j];
            solver->change[j] += length * product[j];
            if (inverse[j] == 0) continue;
            residual[j] -= length * (product[j] + problem->l2[j] * direction[j]);
            next_square += inverse[j] * residual[j] * residual[j];
            breached |= fabs(residual[j]) > problem->allowed[j];
            *crossed |= solver->signs[j] * (problem->beta[j] + step[j]) < 0;
        }
        if (!breached || (crossings += *crossed) > STEPS_AFTER_CROSSING) break;
        const double kept = next_square / square;
        for (int64_t j = 0; j < k; j++)
            direction[j] = inverse[j] * residual[j] + kept * direction[j];
        square = next_square;
    }
    return LOGIT_OK;
}

/* Shortens the step until it lowers the objective with the slots that would cross held at 0. */
static logit_status_t project(lg_implicit_t *solver, const lg_quadratic_t *problem, bool *lowered)
{
    double *trial = solver->direction, share = 1;
    *lowered = false;
    for (int tries = 0; tries < MAX_SHORTENINGS && !*lowered; tries++, share /= 3) {
        for (int64_t j = 0; j < problem->k; j++) {
            const double beta = problem->beta[j], move = share * solver->step[j];
            trial[j] = solver->signs[j] * (beta + move) < 0 ? -beta : move;
        }
        LG_CHECK(multiply(solver, trial, solver->change));
        double gain = 0;
        for (int64_t j = 0; j < problem->k; j++)
            gain += trial[j] *
                    (problem->pull[j] - solver->change[j] / 2 - problem->l1[j] * solver->signs[j] -
                     problem->l2[j] * (problem->beta[j] + trial[j] / 2));
        *lowered = gain > 0;
    }
    memcpy(solver->step, trial, (size_t)problem->k * sizeof *trial);
    return LOGIT_OK;
}

logit_status_t lg_implicit_solve(lg_implicit_t *solver, const lg_quadratic_t *problem,
                                 int64_t budget)
{
    const int64_t last_product = solver->n_products + budget;
    /* No slot is admitted until the face that was left has been settled, or they would zigzag. */
    for (bool crossed = false, lowered = true; solver->n_products < last_product;) {
        if (!(crossed && choose_face(solver, problem, false)) &&
            !choose_face(solver, problem, true))
            break;
        crossed = false;
        LG_CHECK(descend_on_face(solver, problem, last_product, &crossed));
        if (crossed) LG_CHECK(project(solver, problem, &lowered));
        if (!lowered) break;
        lg_add_scaled(problem->k, 1, solver->step, problem->beta);
        lg_add_scaled(problem->k, -1, solver->change, problem->pull);
    }
    return LOGIT_OK;
}
