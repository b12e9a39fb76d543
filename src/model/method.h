/* Maximum likelihood and Firth's method, with any profiles. */
#ifndef LG_MODEL_METHOD_H
#define LG_MODEL_METHOD_H

#include "model/spec.h"
#include "solve/mle/firth.h"

/* Unless a covariance is stated, sampling weights are linearised and clusters get the jackknife. */
lg_method_t lg_choose_method(const lg_fit_spec_t *spec, bool sampled, bool clustered);

/* As lg_newton_irls(), by the model's method. It sets the model's profile limits and tests, if any.
 */
logit_status_t lg_estimate(const lg_rows_t *rows, const lg_null_fit_t *null, const double *start,
                           lg_newton_hints_t hints, lg_thread_pool_t *pool, lg_arena_t *arena,
                           lg_newton_state_t *newton, logit_model_t *model);

/* Sets the model's profile limits, from a state at the maximum of the likelihood. */
logit_status_t lg_take_profile_limits(lg_newton_state_t *newton, logit_model_t *model);

#endif
