/*
 * Passes that read a copy of the rows in bfloat16, and measure only the change since the latest
 * exact pass. If that was at b, with linear predictors e, residuals r and score U, the copy Z gives
 *
 *     eta = e + Z (beta - b)      score = U + Z'(residuals - r),
 *
 * and the loss gets the term (Z'r - U)'(beta - b), which makes that its score. So their error is a
 * small share of that change, however near the optimum it is. This is the control variate of SVRG
 * (Johnson and Zhang 2013). They steer a solver, and prove nothing.
 */
#ifndef LG_LIKELIHOOD_ROUGH_PASS_H
#define LG_LIKELIHOOD_ROUGH_PASS_H

#include "likelihood/objective.h"

/* About the share of the change in the score that a rough pass gets wrong. */
#define LG_ROUGH_PASS_ERROR 1e-3

typedef struct lg_rough_rows {
    lg_bfloat_pair_t *copy; /* NULL if there is none */
    bool copied;
    bool anchored; /* the latest exact pass was finite, and these are from it: */
    double *beta, *score, *eta, *residuals;
    double *shift; /* scratch */
} lg_rough_rows_t;

/* Whether such passes are possible, and much faster. */
bool lg_rough_passes_pay(const lg_rows_t *rows);

/* `residuals` is NULL, or where exact passes must leave theirs. */
logit_status_t lg_rough_rows_new(const lg_objective_t *objective, double *residuals,
                                 lg_arena_t *arena, lg_rough_rows_t *out);

/* As lg_evaluate_objective(), which is all that it does if there is no copy. The first makes it. */
logit_status_t lg_exact_pass(lg_objective_t *objective, lg_rough_rows_t *rough,
                             lg_request_t request);

/* It must be `anchored`. There is no Hessian, and the residuals are not kept. */
logit_status_t lg_rough_pass(lg_objective_t *objective, const lg_rough_rows_t *rough,
                             lg_request_t request);

#endif
