#include "resample/procedure.h"

#include "base/options.h"
#include "model/fit.h"
#include "model/mixed.h"

#include <math.h>

/* Firth's method has no cluster-robust covariance, and its usual one would ignore the clusters. */
static logit_status_t fit_without_covariance(lg_procedure_t *procedure, lg_thread_pool_t *pool)
{
    LG_CHECK(lg_fit_coefficients(&procedure->view.data, &procedure->spec, NULL, pool,
                                 &procedure->model));
    lg_drop_covariance(procedure->model);
    return LOGIT_OK;
}

/* Clusters also make a covariance robust, where the method has such a thing. */
static logit_status_t fit_once(lg_procedure_t *procedure, lg_thread_pool_t *pool)
{
    const lg_fit_spec_t *spec = &procedure->spec;
    const logit_dataset_t *data = procedure->subjects.data;
    if (spec->selects) {
        LG_CHECK(lg_view_select(&procedure->view, spec, pool));
        return lg_fit_selected(&procedure->view.selected, spec, pool, &procedure->model);
    }
    if (lg_spec_is_firth(spec) && data->clusters) return fit_without_covariance(procedure, pool);
    return lg_fit(data, spec, NULL, pool, &procedure->model);
}

/* To a single fit's tolerance, which is tighter than a path's. */
static logit_status_t fit_chosen(lg_procedure_t *procedure)
{
    const lg_tuning_t *tuning = &procedure->tuning;
    int64_t point = tuning->chosen;
    const logit_path_t *path = lg_tuning_path(tuning, &point);
    logit_model_t *start;
    LG_CHECK(logit_path_model(path, point, &start));
    lg_fit_spec_t chosen = *tuning->spec;
    chosen.estimator = LG_PENALIZED;
    chosen.penalty.lambda = path->lambdas[point];
    const logit_status_t status =
        lg_fit(&tuning->view->data, &chosen, start, tuning->pool, &procedure->model);
    logit_model_free(start);
    return status;
}

logit_status_t lg_procedure_run(const logit_dataset_t *data, const logit_options_t *options,
                                lg_fit_task_t task, lg_thread_pool_t *pool, lg_procedure_t *out)
{
    lg_random_t random = lg_random_new((uint64_t)lg_option_integer(options, LG_OPT_seed), 0);
    const lg_fit_spec_t *spec = &out->spec;
    const bool cross_validate = task == LG_TASK_CV;
    LG_CHECK(lg_fit_spec_read(data, options, task, &out->spec));
    LG_CHECK(lg_subjects_new(data, spec, &out->arena, &out->subjects));
    LG_CHECK(lg_view_new(&out->subjects, NULL, pool, &out->view));
    if (!spec->tuned) LG_CHECK(fit_once(out, pool));
    if (!spec->tuned && !cross_validate) return LOGIT_OK;

    out->tuning = (lg_tuning_t){&out->subjects, &out->view, spec, options, pool, out->model};
    LG_CHECK(lg_folds_new(&out->subjects, options, &random, &out->arena, &out->tuning.folds));
    const bool idle_seed =
        lg_option_is_set(options, LG_OPT_seed) && spec->solver != LG_SGD && !data->imputation.count;
    const lg_option_t chance = idle_seed ? LG_OPT_seed : LG_OPT_whole_rows;
    if (cross_validate && !out->tuning.folds.random && lg_option_is_set(options, chance))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s' has no effect when the folds are given",
                       lg_option_name(chance));

    LG_CHECK(lg_tune(&out->tuning));
    return spec->tuned ? fit_chosen(out) : LOGIT_OK;
}

void lg_procedure_free(lg_procedure_t *procedure)
{
    lg_tuning_free(&procedure->tuning);
    lg_view_free(&procedure->view);
    logit_model_free(procedure->model);
    lg_arena_free(&procedure->arena);
}

void lg_say_imputation(const lg_procedure_t *procedure, const char *kind, logit_result_t *result)
{
    const lg_imputation_t *imputation = &procedure->subjects.data->imputation;
    if (!imputation->count) return;
    const lg_field_t fields[] = {
        {{"copies", LOGIT_DOUBLE}, (double)imputation->count},
        {{"n_filled", LOGIT_DOUBLE}, (double)imputation->n_incomplete_rows}};
    lg_result_add_fields(result, "imputation", LOGIT_FIELDS, LG_COUNT(fields), fields);
    lg_result_say(result,
                  "In each %s, %lld copies were imputed from the training rows alone, and pooled.",
                  kind, (long long)imputation->count);
    lg_result_say(result,
                  "Rows that miss a predictor (%lld) are scored as new patients would be, "
                  "without their outcomes.",
                  (long long)imputation->n_incomplete_rows);
}

logit_status_t lg_add_summary(const logit_model_t *model, const char *name, const char *title,
                              logit_result_t *result)
{
    logit_result_t *summary;
    /* A group may be one patient, and resampling makes no use of their effects. */
    logit_model_t shown = *model;
    lg_mixed_t mixed;
    if (model->mixed) {
        mixed = *model->mixed;
        mixed.n_effects = 0;
        shown.mixed = &mixed;
    }
    LG_CHECK(logit_model_summary(&shown, &summary));
    lg_result_add_child(result, name, summary);
    lg_result_show(result, title, NULL);
    return LOGIT_OK;
}
