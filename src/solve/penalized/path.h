/*
 * The regularisation path: the lasso, ridge or elastic-net optimum as lambda falls. Each point is
 * the warm start of the next. The layers below are working_set.h, proximal_newton.h and
 * quadratic.h. Rows with levels get the multinomial model of likelihood/symmetric.h.
 */
#ifndef LG_SOLVE_PENALIZED_PATH_H
#define LG_SOLVE_PENALIZED_PATH_H

#include "solve/mle/newton_irls.h"
#include "solve/penalized/point.h"

/* It points into itself, so do not copy it. */
typedef struct lg_path_solver {
    const lg_rows_t *rows;
    lg_penalty_t penalty;
    lg_null_fit_t null;
    lg_working_set_t working_set;
    bool *aliased, any_aliased;
    lg_relations_t relations;
    double lambda; /* that beta belongs to; infinite at first */
    lg_arena_t arena;
} lg_path_solver_t;

typedef struct lg_single_fit {
    double lambda;
    /* NULL, or where to start: coefficients of the caller's columns, the intercept first. Each
     * equation's are lg_basis_width(p) apart. */
    const double *guess;
} lg_single_fit_t;

/*
 * Starts at the fit of the columns that have no penalty, and refuses them if they separate the
 * outcome. `single` is NULL unless only one lambda is to come. Call lg_path_solver_free() even
 * after a failure.
 */
logit_status_t lg_path_solver_start(const lg_rows_t *rows, const lg_penalty_t *penalty,
                                    const lg_single_fit_t *single, lg_thread_pool_t *pool,
                                    lg_path_solver_t *out);
void lg_path_solver_free(lg_path_solver_t *solver);

/* At the start: the least lambda at which every penalised coefficient is 0. A ridge has none, so
 * alpha is taken to be at least 0.001, as in glmnet. */
double lg_lambda_max(const lg_path_solver_t *solver);

/* Fills in points that have only their lambdas, which must not rise. Their arrays are in `arena`.
 */
logit_status_t lg_solve_path(lg_path_solver_t *solver, int64_t count, lg_path_point_t *points,
                             lg_arena_t *arena);

#endif
