#include "model/method.h"

#include "math/distributions.h"
#include "model/combination.h"
#include "solve/mle/profile.h"

#include <math.h>

static lg_covariance_t choose_covariance(const lg_fit_spec_t *spec, bool sampled, bool clustered)
{
    if (spec->coefficients_only) return LG_FISHER;
    if (sampled && spec->covariance <= LG_HC0) return LG_LINEARIZED;
    if (spec->covariance != LG_FISHER) return spec->covariance;
    return clustered ? LG_JACKKNIFE : spec->family->binomial ? LG_FISHER : LG_HC0;
}

lg_method_t lg_choose_method(const lg_fit_spec_t *spec, bool sampled, bool clustered)
{
    return (lg_method_t){
        .firth = lg_spec_is_firth(spec),
        .flic = spec->estimator == LG_FLIC,
        .profile = spec->profile && !spec->coefficients_only,
        .tested = lg_spec_is_firth(spec) && !spec->coefficients_only,
        .covariance = choose_covariance(spec, sampled, clustered),
        .n_clusters = NAN,
        .chi2 = NAN,
        .working = spec->working,
    };
}

static logit_status_t take_profiles(lg_constrained_t *constrained, lg_optima_t *optima,
                                    logit_model_t *model)
{
    lg_profiles_t profiles;
    LG_CHECK(lg_profile(constrained, optima, lg_normal_critical(model->level), &profiles));
    LG_CHECK(LG_TAKE(&model->arena, model->profiles, model->k));
    for (int64_t j = 0; j < model->n_thresholds; j++)
        model->profiles[j] = (lg_profile_t){NAN, NAN, NAN};
    for (int64_t j = model->n_thresholds; j < model->k; j++) {
        const int64_t at = lg_parameter_of(model, j);
        model->profiles[j] = (lg_profile_t){profiles.low[at], profiles.high[at], profiles.chi2[at]};
    }
    return LOGIT_OK;
}

logit_status_t lg_take_profile_limits(lg_newton_state_t *newton, logit_model_t *model)
{
    lg_constrained_t constrained;
    LG_CHECK(lg_newton_evaluate(newton, LG_EXACT_HESSIAN, 0));
    LG_CHECK(lg_constrained_new(newton, false, &constrained));
    return take_profiles(&constrained, &(lg_optima_t){0}, model);
}

logit_status_t lg_estimate(const lg_rows_t *rows, const lg_null_fit_t *null, const double *start,
                           lg_newton_hints_t hints, lg_thread_pool_t *pool, lg_arena_t *arena,
                           lg_newton_state_t *newton, logit_model_t *model)
{
    lg_method_t *method = &model->method;
    lg_constrained_t constrained;
    lg_optima_t optima = {0};
    if (!method->firth) {
        const bool intercept = model->intercept || model->n_thresholds;
        LG_CHECK(lg_newton_from(rows, intercept, null, start, hints, pool, arena, newton));
        return method->profile && !model->mixed ? lg_take_profile_limits(newton, model) : LOGIT_OK;
    }
    const logit_status_t status =
        lg_firth(rows, model->intercept, null, start, pool, arena, newton, &constrained, &optima);
    const double total = rows->tally.events + rows->tally.non_events;
    if (status == LOGIT_ERR_NOT_CONVERGED && total < (double)model->k && rows->outcomes.weights)
        return lg_fail(status,
                       "the fit did not converge: weights count as rows, and these add up to only "
                       "%g, so Firth's penalty swamps them; rescale them",
                       total);
    LG_CHECK(status);
    if (method->profile) LG_CHECK(take_profiles(&constrained, &optima, model));
    if (method->tested) LG_CHECK(lg_test_all_slopes(&constrained, null, &method->chi2));
    method->several_maxima = constrained.multimodal;
    return method->flic ? lg_refit_intercept(&constrained) : LOGIT_OK;
}
