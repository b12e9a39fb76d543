/* The state of Newton's method, which IRLS, its warm start and constrained fits share. */
#ifndef LG_SOLVE_MLE_NEWTON_STATE_H
#define LG_SOLVE_MLE_NEWTON_STATE_H

#include "likelihood/objective.h"
#include "solve/mle/aliasing.h"

/* A Cholesky pivot whose square is below this share of its diagonal has lost too many digits. */
#define LG_WEAK_PIVOT 1e-5

/* Converged: a Newton step moves no linear predictor by more than this, times 1 + its size. */
#define LG_TOLERANCE 1e-8

typedef struct lg_null_fit {
    double intercept; /* if there is one equation */
    double loss;
} lg_null_fit_t;

/* It points into itself, so do not copy it. */
typedef struct lg_newton_state {
    lg_basis_t basis;
    lg_relations_t relations; /* of the columns that the basis has left out */
    lg_objective_t objective; /* its sums are those at beta */
    lg_arena_t *arena;
    double *beta, *step, *trial;
    double *metric; /* weights of a row's squared norm: 1 over a recent Hessian's diagonal */
    double *factor; /* the Cholesky factor of one, once it is `factored` */
    bool factored;
    /* The furthest that the latest step, before backtracking, moved a row toward its outcome. */
    double toward_outcome;
    bool skip_moves; /* passes do not measure how rows move, which saves a tenth */
    int64_t iterations;
    const struct lg_working *working; /* NULL unless beta and the factor are GEE's */
} lg_newton_state_t;

/* Starts at beta = 0. */
logit_status_t lg_newton_state_new(const lg_rows_t *rows, bool intercept, lg_thread_pool_t *pool,
                                   lg_arena_t *arena, lg_newton_state_t *state);

/* The same in a given basis, whose arrays it shares. */
logit_status_t lg_newton_state_in_basis(const lg_rows_t *rows, const lg_basis_t *basis,
                                        lg_thread_pool_t *pool, lg_arena_t *arena,
                                        lg_newton_state_t *state);

void lg_newton_move_to_null(lg_newton_state_t *state, const lg_null_fit_t *null);

/* A pass at beta. If the sums are not finite, the error names the value that is the cause. */
logit_status_t lg_newton_evaluate(lg_newton_state_t *state, lg_hessian_t hessian,
                                  double sample_size);

/* Factors the latest Hessian, and returns how many slots of the model have a weak pivot. */
int64_t lg_newton_factor(lg_newton_state_t *state, double tolerance);

/* From the latest Hessian. */
void lg_newton_update_metric(lg_newton_state_t *state);

/* A pass at beta + step, which leaves beta as it is. */
logit_status_t lg_newton_try_step(lg_newton_state_t *state, lg_hessian_t hessian,
                                  double sample_size);

/* Moves beta by as much of `step` as line_search.h accepts. Leaves that in `step`, and the sums
 * there. */
logit_status_t lg_newton_line_search(lg_newton_state_t *state, lg_hessian_t hessian,
                                     double sample_size);

#endif
