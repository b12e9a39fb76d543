/*
 * Maximum likelihood by Newton's method, or iteratively reweighted least squares (IRLS). IRLS
 * regresses the working response eta + (y - p) / w on X with weights w. That is beta + (X'WX)^-1
 * X'(y - p), which is computed here as the Hessian's inverse times the score: the working response
 * would overflow where w underflows. With the logit link it is also Fisher scoring.
 */
#ifndef LG_SOLVE_MLE_NEWTON_IRLS_H
#define LG_SOLVE_MLE_NEWTON_IRLS_H

#include "solve/mle/quick_hessian.h"

/* Without a penalty there is a Hessian for each thread; at this size each takes 800 MB. */
enum { LG_MAX_NEWTON_COLUMNS = 10000 };

/* The model with no predictors: the offset, and the intercept if there is one. */
logit_status_t lg_fit_null(const lg_rows_t *rows, bool intercept, lg_thread_pool_t *pool,
                           lg_null_fit_t *out);

/*
 * Finds the optimum and proves it, or says why it cannot. Afterwards `state` holds the estimate in
 * `beta`, the Cholesky factor of the Hessian there in `factor`, and the loss in its sums.
 *
 * `start` is NULL or a guess: p + 1 coefficients of the caller's columns, the intercept in slot 0.
 * Each equation's are lg_basis_width(p) apart.
 */
logit_status_t lg_newton_irls(const lg_rows_t *rows, bool intercept, const lg_null_fit_t *null,
                              const double *start, lg_thread_pool_t *pool, lg_arena_t *arena,
                              lg_newton_state_t *state);

/* The same from where the state is, if its rank is decided and its optimum known to be finite. */
logit_status_t lg_newton_resume(lg_newton_state_t *state);

/* A new state at that guess, or else at the null model. */
logit_status_t lg_newton_start(const lg_rows_t *rows, bool intercept, const lg_null_fit_t *null,
                               const double *start, lg_thread_pool_t *pool, lg_arena_t *arena,
                               lg_newton_state_t *state);

typedef struct lg_newton_hints {
    bool start_is_close; /* to the optimum, so it goes straight to exact steps */
    lg_hessian_use_t use;
} lg_newton_hints_t;

/* As lg_newton_irls(). */
logit_status_t lg_newton_from(const lg_rows_t *rows, bool intercept, const lg_null_fit_t *null,
                              const double *start, lg_newton_hints_t hints, lg_thread_pool_t *pool,
                              lg_arena_t *arena, lg_newton_state_t *state);

#endif
