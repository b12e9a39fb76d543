/*
 * Coordinate descent finds the support quickly, but converges slowly when columns are correlated.
 * Conjugate gradients then take over. Once they have cost as much as a factorisation, the problem
 * is solved exactly on the support with its signs fixed, as in the active-set method of Osborne,
 * Presnell and Turlach (2000).
 */
#include "solve/penalized/qp_dense.h"

#include "math/linalg.h"

enum { MAX_ROUNDS = 30, FIRST_CYCLES = 8, SLOTS_PER_PRODUCT = 8, SMALL_SUPPORT = 48 };

static logit_status_t multiply(void *context, const double *vector, double *product)
{
    const lg_qp_dense_t *solver = context;
    lg_coordinate()->multiply(solver->k, solver->width, solver->hessian, vector, product);
    return lg_report_progress(solver->pool, "fitting", NAN);
}

logit_status_t lg_qp_dense_new(int64_t k, int64_t width, const double *diagonal,
                               lg_thread_pool_t *pool, lg_arena_t *arena, lg_qp_dense_t *out)
{
    *out = (lg_qp_dense_t){k, width, pool};
    LG_CHECK(lg_qp_cg_new(width, multiply, out, diagonal, arena, &out->cg));
    LG_CHECK(LG_TAKE(arena, out->hessian, k * width));
    LG_CHECK(LG_TAKE(arena, out->factor, k * width));
    LG_CHECK(LG_TAKE(arena, out->support, k));
    LG_CHECK(LG_TAKE(arena, out->step, k));
    LG_CHECK(LG_TAKE(arena, out->cosines, k));
    return LG_TAKE(arena, out->sines, k);
}

static int64_t list_support(const lg_qp_dense_t *solver, const lg_quadratic_t *problem)
{
    int64_t size = 0;
    for (int64_t j = 0; j < problem->k; j++)
        if (problem->beta[j] != 0 || problem->l1[j] == 0) solver->support[size++] = j;
    return size;
}

static logit_status_t factor_support(const lg_qp_dense_t *solver, const lg_quadratic_t *problem,
                                     int64_t size)
{
    double *copy;
    LG_CHECK(LG_NEW(copy, size * size));
    for (int64_t a = 0; a < size; a++) {
        const double *row = solver->hessian + solver->support[a] * problem->width;
        for (int64_t b = 0; b <= a; b++) copy[a * size + b] = row[solver->support[b]];
        copy[a * size + a] += problem->l2[solver->support[a]];
    }
    lg_cholesky(size, copy, size, 0, solver->factor);
    lg_free(copy);
    return LOGIT_OK;
}

logit_status_t lg_qp_dense_check_conditioning(lg_qp_dense_t *solver, const lg_quadratic_t *problem)
{
    const int64_t size = list_support(solver, problem);
    LG_CHECK(factor_support(solver, problem, size));
    for (int64_t a = 0; a < size; a++) {
        const int64_t j = solver->support[a];
        const double pivot = solver->factor[a * size + a];
        solver->ill_conditioned |=
            pivot * pivot < LG_COLLINEAR_SHARE * solver->hessian[j * problem->width + j];
    }
    return LOGIT_OK;
}

/* Leaves one slot out of the factor, by rotating its column into the later ones (Golub and Van
 * Loan 2013, section 6.5.4). */
static void downdate_cholesky(const lg_qp_dense_t *solver, int64_t size, int64_t gone)
{
    double *cosines = solver->cosines, *sines = solver->sines;
    solver->factor[gone * size + gone] = 0;
    for (int64_t a = gone + 1; a < size; a++) {
        double *row = solver->factor + a * size, rest = row[gone];
        row[gone] = 0;
        for (int64_t b = gone + 1; b < a; b++) {
            const double entry = row[b];
            row[b] = cosines[b] * entry + sines[b] * rest;
            rest = cosines[b] * rest - sines[b] * entry;
        }
        const double pivot = row[a] != 0 ? hypot(row[a], rest) : 0;
        cosines[a] = pivot != 0 ? row[a] / pivot : 1;
        sines[a] = pivot != 0 ? rest / pivot : 0;
        row[a] = pivot;
    }
}

/* Moves toward the optimum for the present signs. Returns the first of the support to reach 0 on
 * the way, where it stops, or -1. */
static int64_t step_on_support(const lg_qp_dense_t *solver, const lg_quadratic_t *problem,
                               int64_t size)
{
    const double *beta = problem->beta;
    double *step = solver->step, share = 1;
    for (int64_t a = 0; a < size; a++) {
        const int64_t j = solver->support[a];
        step[a] =
            lg_kkt_violation(beta[j], problem->neg_gradient[j], problem->l1[j], problem->l2[j]);
    }
    lg_solve_cholesky(size, solver->factor, size, step);
    int64_t blocker = -1;
    for (int64_t a = 0; a < size; a++) {
        const int64_t j = solver->support[a];
        if (problem->l1[j] == 0 || step[a] == 0 || (beta[j] > 0) == (step[a] > 0)) continue;
        if (fabs(beta[j]) > share * fabs(step[a])) continue;
        share = fabs(beta[j] / step[a]);
        blocker = a;
    }
    for (int64_t a = 0; a < size; a++) {
        const int64_t j = solver->support[a];
        lg_coordinate()->move(problem, solver->hessian, j,
                              a == blocker ? 0 : beta[j] + share * step[a]);
    }
    return blocker;
}

static logit_status_t active_set_solve(const lg_qp_dense_t *solver, const lg_quadratic_t *problem)
{
    const int64_t size = list_support(solver, problem);
    LG_CHECK(factor_support(solver, problem, size));
    for (int64_t blocker; (blocker = step_on_support(solver, problem, size)) >= 0;) {
        downdate_cholesky(solver, size, blocker);
        LG_CHECK(lg_report_progress(solver->pool, "fitting", NAN));
    }
    return LOGIT_OK;
}

/* Whether coordinate descent finished within about so many moves. */
static bool coordinate_descent(const lg_qp_dense_t *solver, const lg_quadratic_t *problem,
                               int64_t budget)
{
    int64_t n_moved;
    do n_moved = lg_coordinate()->cycle(problem, solver->hessian);
    while (n_moved && (budget -= n_moved) > 0);
    return !n_moved;
}

logit_status_t lg_qp_dense_solve(lg_qp_dense_t *solver, const lg_quadratic_t *problem)
{
    if (!solver->ill_conditioned) {
        if (coordinate_descent(solver, problem, FIRST_CYCLES * problem->k)) return LOGIT_OK;
        const int64_t size = list_support(solver, problem);
        if (size > SMALL_SUPPORT)
            LG_CHECK(lg_qp_cg_solve(&solver->cg, problem, size / SLOTS_PER_PRODUCT));
    }
    for (int round = 0; round < MAX_ROUNDS; round++) {
        if (coordinate_descent(solver, problem, 2 * problem->k) &&
            (round || !solver->ill_conditioned))
            break;
        LG_CHECK(lg_report_progress(solver->pool, "fitting", NAN));
        LG_CHECK(active_set_solve(solver, problem));
    }
    return LOGIT_OK;
}
