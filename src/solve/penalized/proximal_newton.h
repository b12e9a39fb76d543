/*
 * The proximal Newton method (Lee, Sun and Saunders 2014), or penalised IRLS: minimises the loss
 * plus lambda * sum(l1 |beta| + l2 beta^2 / 2) over some columns. Each iteration solves the
 * penalised quadratic model (quadratic.h), makes a line search toward its solution, and ends with
 * the KKT check (kkt.h).
 */
#ifndef LG_SOLVE_PENALIZED_PROXIMAL_NEWTON_H
#define LG_SOLVE_PENALIZED_PROXIMAL_NEWTON_H

#include "likelihood/rough_pass.h"
#include "rows/column_subset.h"
#include "solve/penalized/penalty.h"
#include "solve/penalized/quadratic.h"

/* What a solution must get right. All but the first are only starts for another. */
typedef enum { LG_OPTIMUM, LG_SUPPORT, LG_PREDICTIONS } lg_goal_t;

/* Start from {0}. It points into itself, so do not copy it. Vectors are in the subset's basis,
 * with any several equations interleaved. */
typedef struct lg_proximal {
    const lg_column_subset_t *subset;
    lg_penalty_weights_t weights;
    lg_shape_t shape;
    lg_objective_t objective;
    lg_quadratic_model_t model;
    double *beta, *score, loss, curvature; /* the last three at beta */
    lg_equation_sums_t *by_equation;       /* at beta */
    double *residuals;                     /* of the rows at beta, if they are wanted */
    double *l1, *l2;                       /* the weights times lambda */
    double *limits, *roundings;            /* from lg_kkt_check() */
    double *tolerances, *target;           /* of the quadratic model, and its solution */
    double *trial, *step;
    double wasted_passes; /* through keeping an old Hessian */
    bool exact;           /* floats have not been good enough */
    bool on_path;         /* many lambdas are to come; the caller sets it */
    lg_rough_rows_t rough;
    bool rough_sums; /* the latest pass was rough */
    double peak;     /* the largest KKT violation since an exact one */
    lg_goal_t goal;
    bool extrapolated;           /* so the next step will be short */
    bool stalled;                /* the latest solution stopped short of its tolerance */
    double checked_lambda;       /* where the conditioning was last checked */
    int64_t iterations, n_steps; /* since the caller cleared it; in this solution */
    lg_arena_t arena;
} lg_proximal_t;

/* Starts afresh at the selected slots of `beta`, which is in the whole basis, and must then be
 * evaluated. `residuals` is NULL or has room for each row in each equation. */
logit_status_t lg_proximal_new(lg_proximal_t *fit, const lg_column_subset_t *subset,
                               lg_penalty_weights_t weights, const double *beta, double *residuals,
                               lg_thread_pool_t *pool);

/* An exact pass at beta; with `refresh`, as the first must be, for a new quadratic model. Here and
 * below, LOGIT_ERR_BAD_VALUE comes without a message. */
logit_status_t lg_proximal_evaluate(lg_proximal_t *fit, bool refresh);

/* Iterates until the KKT conditions hold to `tolerance` (see kkt.h), or sets `stalled`. */
logit_status_t lg_proximal_solve(lg_proximal_t *fit, double lambda, double tolerance,
                                 lg_goal_t goal);

/* After that, a few more steps that aim for typical rounding error in the score, not its bound. */
logit_status_t lg_proximal_polish(lg_proximal_t *fit);

/* Moves to beta + length * (beta - earlier), if that lowers the objective for this lambda.
 * `earlier` is in the whole basis. */
logit_status_t lg_proximal_extrapolate(lg_proximal_t *fit, double lambda, const double *earlier,
                                       double length);

/* Where entry j of the fit's vectors is in one of the whole basis. */
static inline int64_t lg_place_in_whole(const lg_proximal_t *fit, int64_t j)
{
    const int64_t equations = fit->shape.equations;
    if (equations == 1) return fit->subset->slots[j];
    return fit->subset->slots[j / equations] * equations + j % equations;
}

/* Whether the slot of entry j is in the model. */
static inline bool lg_proximal_has(const lg_proximal_t *fit, int64_t j)
{
    const int64_t equations = fit->shape.equations;
    return lg_basis_has(&fit->subset->basis, equations == 1 ? j : j / equations);
}

void lg_proximal_free(lg_proximal_t *fit);

#endif
