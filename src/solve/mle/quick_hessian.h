/*
 * The last Hessian of a large fit takes most of its time. Where the columns are far from collinear
 * it is summed in lower precision, and then checked. The score stays exact, so the estimate does.
 */
#ifndef LG_SOLVE_MLE_QUICK_HESSIAN_H
#define LG_SOLVE_MLE_QUICK_HESSIAN_H

#include "solve/mle/newton_state.h"

/* What the Hessian at the estimate is for, beyond proving it. */
typedef enum { LG_FOR_ANYTHING, LG_FOR_STANDARD_ERRORS, LG_FOR_NOTHING } lg_hessian_use_t;

/* As lg_newton_evaluate() of an exact Hessian. It tries a lower precision if the state has a recent
 * factor, from its warm start. For standard errors, each must then be right to 1e-6. */
logit_status_t lg_evaluate_quickly(lg_newton_state_t *state, lg_hessian_use_t use, bool *is_rough);

#endif
