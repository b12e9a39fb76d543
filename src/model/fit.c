#include "model/fit.h"

#include "data/formula/design.h"
#include "likelihood/conditional.h"
#include "math/linalg.h"
#include "model/combination.h"
#include "model/descent.h"
#include "model/limit.h"
#include "model/method.h"
#include "model/mixed.h"
#include "model/ordinal.h"
#include "model/path.h"
#include "model/penalty.h"
#include "model/pooled.h"
#include "model/selection.h"
#include "model/separation.h"
#include "solve/mle/gee.h"

#include <string.h>

static logit_status_t take_estimate(lg_newton_state_t *newton, logit_model_t *model)
{
    const lg_basis_t *basis = &newton->basis;
    double *slots = newton->trial;
    memcpy(slots, newton->beta, (size_t)basis->k * sizeof *slots);
    lg_basis_to_original(basis, slots);
    for (int64_t j = model->n_thresholds; j < model->k; j++) {
        const int64_t at = lg_parameter_of(model, j);
        if (lg_basis_has(basis, at)) model->coefficients[j] = slots[at];
        LG_CHECK(lg_check_overflow(lg_model_given_names(model), at % (model->p + 1), slots[at]));
    }
    if (model->n_thresholds) LG_CHECK(lg_take_thresholds(&newton->objective, newton->beta, model));
    return lg_relations_copy(&newton->relations, NULL, &model->arena, &model->relations);
}

/* Rows that miss a value, or have a weight of 0, were still sampled. */
static lg_units_t units_of(const logit_dataset_t *data, const lg_rows_t *rows,
                           lg_weight_kind_t kind)
{
    const lg_design_t *design = data->design;
    const int64_t n_rows = rows->x.n - rows->n + (design ? design->n_dropped : data->n_dropped);
    const int64_t n_clusters = design ? design->n_absent_clusters : data->n_absent_clusters;
    return (lg_units_t){data->clusters, kind == LG_SAMPLING, data->clusters ? n_clusters : n_rows,
                        data->survey, data->strata};
}

/* Where a coefficient is in the vectors of a covariance's root. */
static int64_t place_in_root(const logit_model_t *model, int64_t j)
{
    return j < model->n_thresholds ? model->p + 1 + j : lg_parameter_of(model, j);
}

/* An ordinal model's root has more vectors than the model keeps columns. */
static logit_status_t take_root(const lg_covariance_root_t *root, lg_arena_t *arena,
                                logit_model_t *model)
{
    const int64_t k = model->k, n = model->n_thresholds ? root->count : k;
    LG_CHECK(LG_TAKE_ZEROED(&model->arena, model->covariance_root, k * lg_root_columns(model)));
    double *rows = model->covariance_root;
    if (model->n_thresholds) LG_CHECK(LG_TAKE(arena, rows, k * n));
    for (int64_t m = 0; m < n; m++) {
        const double *vector =
            root->vectors + (model->n_thresholds ? m : lg_parameter_of(model, m)) * root->width;
        for (int64_t j = 0; j < k; j++)
            rows[j * n + m] =
                lg_has_unknown_variance(model, j) ? 0 : vector[place_in_root(model, j)];
    }
    return model->n_thresholds ? lg_add_to_covariance(model, n, rows, model->covariance_root)
                               : LOGIT_OK;
}

/* It uses up Newton's factor. */
static logit_status_t take_covariance(lg_newton_state_t *newton, lg_units_t units,
                                      logit_model_t *model)
{
    lg_covariance_root_t root;
    if (model->n_thresholds && model->method.covariance == LG_FISHER)
        return lg_take_ordinal_covariance(newton, model);
    LG_CHECK(lg_covariance_root(newton, model->method.covariance, units, &root));
    model->method.n_clusters = root.n_clusters;
    model->method.n_strata = root.n_strata;
    model->df = root.df;
    if (root.unknown) LG_CHECK(LG_TAKE(&model->arena, model->unknown_variance, model->k));
    for (int64_t j = 0; root.unknown && j < model->k; j++)
        model->unknown_variance[j] = root.unknown[place_in_root(model, j)];
    return take_root(&root, newton->arena, model);
}

static lg_newton_hints_t hints_for(const lg_fit_spec_t *spec, const logit_model_t *model)
{
    const lg_method_t *method = &model->method;
    lg_newton_hints_t hints = {spec->start_is_close};
    if (model->mixed || method->working || method->profile) return hints;
    if (method->covariance == LG_FISHER) hints.use = LG_FOR_STANDARD_ERRORS;
    if (spec->no_covariance) hints.use = LG_FOR_NOTHING;
    return hints;
}

/* Maximum likelihood or Firth's. Unless `separated` is NULL, levels may have infinite estimates.
 */
static logit_status_t fit_by_newton(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                                    const logit_model_t *start, lg_thread_pool_t *pool,
                                    lg_arena_t *arena, lg_separated_t *separated,
                                    logit_model_t **out)
{
    const bool intercept = lg_spec_intercept(spec, data), with_inference = !spec->coefficients_only;
    const double *slots = start ? start->slots : NULL;
    logit_status_t status = LOGIT_OK;
    logit_model_t *model = NULL;
    lg_rows_t rows;
    lg_weight_kind_t kind;
    lg_null_fit_t null;
    lg_newton_state_t newton;

    /* At a lambda of 0 the penalty's details change nothing, but they must still be valid. */
    LG_TRY(lg_penalty_for(spec, data, arena, &(lg_penalty_t){0}));
    LG_TRY(lg_spec_rows(spec, data, pool, arena, &rows));
    LG_TRY(lg_spec_check_rows(spec, data, &rows, &kind));
    if (lg_dataset_is_matched(data)) LG_TRY(lg_condition_on_sets(data, pool, arena, &rows));
    LG_TRY(lg_fit_null(&rows, intercept, pool, &null));
    LG_TRY(lg_spec_new_model(spec, data, &rows, &model));
    model->method = lg_choose_method(spec, kind == LG_SAMPLING, data->clusters);
    if (data->groups.kind == LOGIT_RANDOM_INTERCEPTS) LG_TRY(lg_mixed_new(model));
    status =
        separated
            ? lg_estimate_remaining(data, &rows, slots, pool, arena, separated, &newton, model)
            : lg_estimate(&rows, &null, slots, hints_for(spec, model), pool, arena, &newton, model);
    if (status == LOGIT_ERR_SEPARATION && (with_inference || rows.sets))
        status = lg_explain_separation(data, spec, &rows, kind == LG_SAMPLING, pool);
    LG_TRY(status);
    if (model->mixed) LG_TRY(lg_estimate_mixed(data, spec, &null, &newton, model));
    if (spec->working)
        LG_TRY(lg_solve_gee(data, spec->coefficients_only, &newton, &model->method.correlation,
                            &model->method.lag));
    model->statistics = lg_fit_statistics(&rows, kind, newton.objective.sums.loss, null.loss);
    model->statistics.iterations = (double)newton.iterations;
    LG_TRY(take_estimate(&newton, model));
    const lg_units_t units = units_of(data, separated ? &separated->remaining : &rows, kind);
    if (!spec->no_covariance) LG_TRY(take_covariance(&newton, units, model));
    LG_TRY(lg_model_finish(model));
    for (int64_t j = model->n_thresholds; j < model->k; j++)
        LG_TRY(lg_check_overflow(data->names, lg_parameter_of(model, j) % (model->p + 1),
                                 model->std_errors[j]));
    if (separated && separated->count)
        LG_TRY(lg_take_limit(data, separated, with_inference, pool, model));
    *out = model;
    model = NULL;
done:
    logit_model_free(model);
    return status;
}

logit_status_t lg_fit(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                      const logit_model_t *start, lg_thread_pool_t *pool, logit_model_t **out)
{
    if (data->imputation.count) return lg_fit_pooled(lg_fit, data, spec, start, pool, out);
    if (spec->outcome_kind == LG_ORDINAL && spec->estimator == LG_PENALIZED)
        return lg_fail(LOGIT_ERR_BAD_OPTION, "that model cannot be fitted");
    if (spec->solver != LG_NEWTON) return lg_fit_by_descent(data, NULL, spec, pool, out);
    if (spec->estimator == LG_PENALIZED)
        return lg_fit_penalized(data, spec, spec->penalty.lambda, start, pool, out);
    LG_SCOPED_ARENA(arena);
    lg_separated_t separated;
    return fit_by_newton(data, spec, start, pool, &arena, spec->to_limit ? &separated : NULL, out);
}

static lg_fit_spec_t coefficients_only(const lg_fit_spec_t *spec)
{
    lg_fit_spec_t bare = spec ? *spec : lg_default_spec();
    bare.coefficients_only = true;
    bare.to_limit = false;
    return bare;
}

logit_status_t lg_fit_coefficients(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                                   const logit_model_t *start, lg_thread_pool_t *pool,
                                   logit_model_t **out)
{
    const lg_fit_spec_t bare = coefficients_only(spec);
    return lg_fit(data, &bare, start, pool, out);
}

logit_status_t lg_fit_to_limit(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                               const logit_model_t *start, lg_thread_pool_t *pool,
                               lg_arena_t *arena, lg_separated_t *separated, logit_model_t **out)
{
    const lg_fit_spec_t bare = coefficients_only(spec);
    return fit_by_newton(data, &bare, start, pool, arena, separated, out);
}

static logit_status_t select_and_fit(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                                     lg_thread_pool_t *pool, logit_model_t **out)
{
    lg_selected_t selected = {0};
    logit_status_t status = lg_select_terms(data, spec, pool, &selected);
    if (status == LOGIT_OK) status = lg_fit_selected(&selected, spec, pool, out);
    lg_selected_free(&selected);
    return status;
}

logit_status_t logit_fit_monitored(const logit_dataset_t *data, const logit_dataset_t *validation,
                                   const logit_options_t *options, logit_model_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(data);
    LG_CHECK(lg_options_check(options, "fit"));
    lg_fit_spec_t spec;
    LG_CHECK(
        lg_fit_spec_read(data, options, validation ? LG_TASK_MONITORED_FIT : LG_TASK_FIT, &spec));
    LG_SCOPED_POOL(pool, options);
    if (spec.selects) return select_and_fit(data, &spec, &pool, out);
    return validation ? lg_fit_by_descent(data, validation, &spec, &pool, out)
                      : lg_fit(data, &spec, NULL, &pool, out);
}

logit_status_t logit_fit(const logit_dataset_t *data, const logit_options_t *options,
                         logit_model_t **out)
{
    return logit_fit_monitored(data, NULL, options, out);
}
