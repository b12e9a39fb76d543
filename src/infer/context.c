#include "infer/context.h"

#include "eval/calibration.h"
#include "infer/limit.h"
#include "infer/refit.h"
#include "infer/risks.h"
#include "likelihood/conditional.h"
#include "likelihood/random_intercepts.h"
#include "math/distributions.h"
#include "math/linalg.h"
#include "model/mixed.h"
#include "model/predict/frame.h"
#include "rows/polytomous_rows.h"
#include "solve/mle/newton_irls.h"
#include "solve/mle/rank.h"

#include <float.h>
#include <string.h>

logit_status_t lg_infer_context_start(const logit_model_t *model, const logit_dataset_t *data,
                                      const logit_options_t *options, lg_infer_context_t *out)
{
    *out = (lg_infer_context_t){model,
                                data,
                                options,
                                .pool = &out->own_team,
                                .width = lg_basis_width(model->p),
                                .n_slots = lg_n_slots(model)};
    lg_pool_start(out->pool, options);
    out->level = lg_option_is_set(options, LG_OPT_level) ? lg_option_number(options, LG_OPT_level)
                                                         : model->level;
    out->critical = lg_t_critical(out->level, model->df);
    out->slots = model->slots;
    if (lg_is_selected(model))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "the model's terms were selected, so it has no valid tests, intervals or "
                       "diagnostics; use a model that was stated beforehand");
    out->estimability = model->relations;
    if (!data || !data->coder.code) return lg_model_design(model, &out->design);
    out->design = lg_design_retain(data->coder.design);
    out->pool->size = 1;
    if (!model->design && model->p == data->x.p) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_ARGUMENT, "the dataset's coder is of another model's columns");
}

void lg_infer_context_stop(lg_infer_context_t *context)
{
    lg_pool_stop(&context->own_team);
    lg_design_release(context->design);
    lg_arena_free(&context->arena);
}

logit_status_t lg_need_covariance(const lg_infer_context_t *context, const char *what)
{
    if (lg_has_covariance(context->model)) return LOGIT_OK;
    if (lg_is_pooled(context->model) && context->model->method.firth)
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "%s needs a covariance, and Firth's method has none after imputation", what);
    return lg_fail(
        LOGIT_ERR_BAD_OPTION,
        "%s needs a model with a covariance, and one from a penalty, gd, sgd, cov none or "
        "given coefficients has none",
        what);
}

logit_status_t lg_eta_under(const lg_infer_context_t *context, const double *slots,
                            lg_arena_t *arena, double **out)
{
    const lg_rows_t *rows = &context->rows;
    const int64_t count = context->model->n_equations;
    lg_sweeper_t sweeper;
    double **each;
    LG_CHECK(lg_sweeper_new(rows, &context->raw, (double)count, "predicting", context->pool, arena,
                            &sweeper));
    LG_CHECK(LG_TAKE(arena, *out, count * rows->n));
    LG_CHECK(LG_TAKE(arena, each, count));
    for (int64_t e = 0; e < count; e++) each[e] = *out + e * rows->n;
    LG_CHECK(lg_row_products(&sweeper, count, slots, each));
    if (rows->outcomes.offset) lg_add_scaled(rows->n, 1, rows->outcomes.offset, *out);
    return LOGIT_OK;
}

static logit_status_t check_shape(const logit_model_t *model, const logit_dataset_t *data)
{
    if (data->imputation.count != model->pooling.count)
        return LG_NOT_FITTED(
            "it has %lld imputed copies (option 'impute' or 'imputation'), not %lld",
            (long long)data->imputation.count, (long long)model->pooling.count);
    if (!data->design != !model->design ||
        (data->design && !lg_designs_agree(data->design, model->design)))
        return LG_NOT_FITTED("%s", "its terms, levels, knots or scaling differ");
    if (model->conditional != (data->groups.kind == LOGIT_MATCHED_SETS))
        return LG_NOT_FITTED("%s", "one has matched sets, and the other has none");
    if (!model->mixed != (data->groups.kind != LOGIT_RANDOM_INTERCEPTS))
        return LG_NOT_FITTED("%s", "one has random intercepts, and the other has none");
    if (data->x.p != model->p || (double)data->x.n != model->statistics.n)
        return LG_NOT_FITTED("it has %lld rows and %lld columns, not %.0f and %lld",
                             (long long)data->x.n, (long long)data->x.p, model->statistics.n,
                             (long long)model->p);
    return LOGIT_OK;
}

logit_status_t lg_need_terms(lg_infer_context_t *context)
{
    const logit_model_t *model = context->model;
    const lg_term_map_t *given = context->data ? context->data->term_map : NULL;
    if (context->term_map.labels) return LOGIT_OK;
    if (given) {
        if (model->design || given->p != model->p) return LG_NOT_FITTED("%s", "its terms differ");
        context->term_map = *given;
        return LOGIT_OK;
    }
    if (context->data && context->data->coder.code)
        return lg_fail(LOGIT_ERR_ARGUMENT, "a dataset with a coder needs its terms too");
    LG_CHECK(lg_term_map_of_design(context->design, &context->arena, &context->term_map));
    /* A matrix's names are not formula text, and so need no backticks. */
    for (int64_t j = 0; !model->design && j < model->p; j++)
        context->term_map.labels[j] = lg_coefficient_name(context, j);
    return LOGIT_OK;
}

/* The mean size of the products that add up to a linear predictor, from a few rows. */
static double cancellation_size(const lg_infer_context_t *context)
{
    enum { PROBES = 32 };
    const lg_rows_t *rows = &context->rows;
    double sum = 0;
    for (int64_t e = 0; e < context->model->n_equations; e++) {
        const double *slots = context->slots + e * context->width;
        sum += PROBES * fabs(slots[0]);
        for (int64_t m = 0; m < PROBES; m++)
            for (int64_t j = 0; j < rows->x.p; j++)
                sum += fabs(slots[j + 1] * lg_rows_value(rows, rows->n * m / PROBES, j));
    }
    /* A level's risk is a difference of two that are nearer, the more levels there are. */
    return sum / PROBES * (double)LG_MAX(context->model->n_thresholds, 1);
}

logit_status_t lg_loss_under(const lg_infer_context_t *context, const double *slots,
                             const double *eta, double *out)
{
    const lg_rows_t *rows = &context->rows;
    if (lg_is_polytomous(context->model)) {
        *out = lg_levels_loss(context, slots, eta);
        return LOGIT_OK;
    }
    if (lg_likelihood_of(rows)->by_row) {
        *out = lg_loss_at(rows->family, rows->outcomes, rows->n, eta);
        return LOGIT_OK;
    }
    LG_SCOPED_ARENA(arena);
    lg_objective_t objective;
    LG_CHECK(
        lg_objective_new_without_hessian(rows, &context->raw, context->pool, &arena, &objective));
    LG_CHECK(lg_evaluate_objective(&objective, &(lg_request_t){slots}));
    *out = objective.sums.loss;
    return LOGIT_OK;
}

/* The log-likelihood serves as a checksum of the rows, which the model need not store. */
static logit_status_t check_likelihood(const lg_infer_context_t *context)
{
    const lg_rows_t *rows = &context->rows;
    const lg_fit_statistics_t *fitted = &context->model->statistics;
    double loss;
    LG_CHECK(lg_loss_under(context, context->slots, context->eta, &loss));
    const lg_fit_statistics_t found = lg_fit_statistics(rows, fitted->weight_kind, loss, 0);
    const double rounding = (1e-11 + 16 * DBL_EPSILON * cancellation_size(context)) * loss +
                            (rows->random ? 1e-10 * rows->random->total : 0);
    if (!(fabs(found.events - fitted->events) <= 1e-11 * found.events))
        return LG_NOT_FITTED("it has %.12g %s, not %.12g", found.events,
                             rows->levels ? "outcomes beyond the first level" : "events",
                             fitted->events);
    if (!(fabs(found.log_likelihood - fitted->log_likelihood) <= rounding))
        return LG_NOT_FITTED("the log-likelihood on it is %.14g, not %.14g", found.log_likelihood,
                             fitted->log_likelihood);
    return LOGIT_OK;
}

logit_status_t lg_need_data(const lg_infer_context_t *context, const char *what)
{
    if (isnan(context->model->statistics.n))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "%s needs a model that was fitted to rows", what);
    if (!context->data)
        return lg_fail(LOGIT_ERR_BAD_OPTION, "%s needs the data that the model was fitted to",
                       what);
    if (lg_dataset_is_remote(context->data)) return lg_fail_remote(what);
    return check_shape(context->model, context->data);
}

logit_status_t lg_rows_as_fitted(lg_infer_context_t *context, const logit_dataset_t *data,
                                 lg_rows_t *out)
{
    const logit_model_t *model = context->model;
    return lg_is_polytomous(model)
               ? lg_polytomous_rows(data, model->levels, model->family, &context->arena, out)
               : lg_rows_from_dataset(data, model->family, &context->arena, out);
}

logit_status_t lg_group_as_fitted(lg_infer_context_t *context, lg_rows_t *rows)
{
    const logit_model_t *model = context->model;
    if (model->conditional)
        return lg_condition_on_sets(context->data, context->pool, &context->arena, rows);
    if (!model->mixed) return LOGIT_OK;
    return lg_integrate_over_groups(context->data, model->mixed->sd, &context->arena, rows);
}

logit_status_t lg_need_rows(lg_infer_context_t *context, const char *what)
{
    if (context->eta) return LOGIT_OK;
    if (lg_is_pooled(context->model)) return lg_fail_imputed(what);
    LG_CHECK(lg_need_data(context, what));
    LG_CHECK(lg_rows_as_fitted(context, context->data, &context->rows));
    LG_CHECK(lg_group_as_fitted(context, &context->rows));
    LG_CHECK(lg_basis_new_raw(context->model->p, &context->arena, &context->raw));
    LG_CHECK(lg_eta_under(context, context->slots, &context->arena, &context->eta));
    if (context->model->limit) LG_CHECK(lg_take_separated_rows(context));
    return check_likelihood(context);
}

/* A search and a minimiser at the model's coefficients. */
static logit_status_t resume(lg_infer_context_t *context, bool firth, lg_newton_state_t *search,
                             lg_constrained_t *minimiser)
{
    const logit_model_t *model = context->model;
    LG_CHECK(lg_newton_state_new(&context->rows, model->intercept, context->pool, &context->arena,
                                 search));
    search->objective.sweeper.stage = "testing";
    search->objective.expected = true; /* for leverages; a profile has an objective of its own */
    for (int64_t j = 0; j < model->p; j++)
        if (lg_is_aliased(context, j)) search->basis.scale[j + 1] = 0;
    memcpy(search->beta, context->slots, (size_t)context->width * sizeof(double));
    lg_basis_from_original(&search->basis, search->beta);
    LG_CHECK(lg_newton_evaluate(search, LG_EXACT_HESSIAN, 0));
    return lg_constrained_new(search, firth, minimiser);
}

/* The same for a polytomous model, whose solver keeps rows and thresholds of its own. */
static logit_status_t solve_again(lg_infer_context_t *context)
{
    const lg_fit_spec_t spec = lg_spec_of(context->model);
    lg_rows_t *rows;
    lg_null_fit_t null;
    LG_CHECK(LG_TAKE(&context->arena, rows, 1));
    LG_CHECK(lg_spec_rows(&spec, context->data, context->pool, &context->arena, rows));
    LG_CHECK(lg_fit_null(rows, spec.intercept, context->pool, &null));
    LG_CHECK(lg_newton_irls(rows, spec.intercept, &null, context->slots, context->pool,
                            &context->arena, &context->search));
    LG_CHECK(lg_newton_evaluate(&context->search, LG_EXACT_HESSIAN, 0));
    return lg_constrained_new(&context->search, false, &context->minimiser);
}

logit_status_t lg_need_search(lg_infer_context_t *context, const char *what)
{
    if (context->minimiser.state) return LOGIT_OK;
    LG_CHECK(lg_refuse_limit(context->model, what));
    LG_CHECK(lg_need_covariance(context, what));
    LG_CHECK(lg_need_rows(context, what));
    if (lg_is_polytomous(context->model)) return solve_again(context);
    return resume(context, false, &context->search, &context->minimiser);
}

logit_status_t lg_need_optimum(lg_infer_context_t *context, const char *what)
{
    if (context->optimum) return LOGIT_OK;
    const lg_method_t *method = &context->model->method;
    lg_constrained_t *minimiser = &context->firth_minimiser;
    LG_CHECK(lg_need_search(context, what));
    context->optimum = method->firth ? minimiser : &context->minimiser;
    if (!method->firth) return LOGIT_OK;
    LG_CHECK(resume(context, true, &context->firth_search, minimiser));
    LG_CHECK(lg_constrained_minimise(minimiser, 1e-14)); /* FLIC has moved the intercept */
    if (!method->several_maxima) return LOGIT_OK;
    LG_CHECK(LG_TAKE(&context->arena, context->optima.points, LG_MAX_OPTIMA * context->width));
    minimiser->multimodal = true;
    return lg_firth_finish(minimiser, &context->optima);
}

/* The search's factor serves if its Hessian is a sum over single rows. Otherwise the same rows are
 * taken as independent, in a basis whose unmixed slots are the same. */
static logit_status_t start_regression(lg_infer_context_t *context)
{
    lg_newton_state_t *state = &context->search;
    lg_row_diagnostics_t facts;
    if (!state->objective.likelihood->by_row) {
        lg_rows_t *rows;
        lg_basis_t basis = state->basis;
        basis.mixes = NULL;
        LG_CHECK(LG_TAKE_COPY(&context->arena, rows, &context->rows, 1));
        LG_CHECK(LG_TAKE(&context->arena, state, 1));
        rows->likelihood = NULL, rows->outcomes.offset = NULL;
        LG_CHECK(lg_newton_state_in_basis(rows, &basis, context->pool, &context->arena, state));
        LG_CHECK(lg_recondition(state, state->trial));
    }
    LG_CHECK(lg_row_diagnostics(state, false, &facts));
    context->regression = state, context->curvatures = facts.curvatures;
    return LOGIT_OK;
}

/* Weighted least squares by the factor that there is, with two rounds of refinement. */
logit_status_t lg_regress(lg_infer_context_t *context, const lg_rows_t *rows, int64_t column,
                          double *coefficients, bool *exact)
{
    if (!context->regression) LG_CHECK(start_regression(context));
    const lg_newton_state_t *search = context->regression;
    const int64_t n = rows->n, k = search->basis.k, width = context->width;
    LG_SCOPED_ARENA(arena);
    double *rest, *spare, *step, spread = 0, worst = 0;
    LG_CHECK(LG_TAKE(&arena, rest, n));
    LG_CHECK(LG_TAKE(&arena, spare, n));
    LG_CHECK(LG_TAKE(&arena, step, width));
    for (int64_t i = 0; i < n; i++) rest[i] = column < 0 ? 1 : lg_rows_value(rows, i, column);
    const double centre = lg_has_constant(context->model) ? rest[n / 2] : 0;
    for (int64_t i = 0; i < n; i++) spread = fmax(spread, fabs(rest[i] -= centre));
    memset(coefficients, 0, (size_t)width * sizeof *coefficients);
    for (int round = 0; round < 3; round++) {
        for (int64_t i = 0; i < n; i++) spare[i] = context->curvatures[i] * rest[i];
        LG_CHECK(lg_sum_rows_times(&search->objective.sweeper, spare, step));
        lg_solve_cholesky(k, search->factor, width, step);
        lg_add_scaled(k, 1, step, coefficients);
        LG_CHECK(lg_row_products(&search->objective.sweeper, 1, step, &spare));
        lg_add_scaled(n, -1, spare, rest);
    }
    for (int64_t i = 0; i < n; i++) worst = fmax(worst, fabs(rest[i]));
    *exact = lg_all_finite(n, rest) && worst <= 1e-7 * spread + 1e-13 * fabs(centre);
    lg_basis_unmix(&search->basis, coefficients);
    coefficients[0] += centre;
    return LOGIT_OK;
}

logit_status_t lg_need_estimability(lg_infer_context_t *context, const char *what)
{
    bool aliased = false;
    for (int64_t j = 0; j < context->model->p; j++) aliased |= lg_is_aliased(context, j);
    /* Only a binary model can come from a file that is too old to hold its relations. */
    if (!aliased || context->estimability.count || lg_is_polytomous(context->model))
        return LOGIT_OK;
    lg_newton_state_t search;
    LG_CHECK(lg_need_rows(context, what));
    LG_CHECK(lg_newton_state_new(&context->rows, context->model->intercept, context->pool,
                                 &context->arena, &search));
    LG_CHECK(lg_decide_rank(&search));
    context->estimability = search.relations;
    return LOGIT_OK;
}

logit_status_t lg_need_relations(lg_infer_context_t *context, const char *what)
{
    if (context->relations) return LOGIT_OK;
    LG_CHECK(LG_TAKE_ZEROED(&context->arena, context->relations, context->model->p + 1));
    for (int64_t j = 0; j < context->model->p; j++) {
        bool exact;
        if (!lg_is_aliased(context, j)) continue;
        LG_CHECK(lg_need_search(context, what));
        LG_CHECK(LG_TAKE(&context->arena, context->relations[j + 1], context->width));
        LG_CHECK(lg_regress(context, &context->rows, j, context->relations[j + 1], &exact));
    }
    return LOGIT_OK;
}
