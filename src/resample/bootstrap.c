#include "resample/bootstrap.h"

#include "base/options.h"
#include "data/formula/design.h"
#include "infer/recalibrate.h"
#include "model/limit.h"
#include "resample/sample_size.h"

#include <liblogit/validate.h>

#include <math.h>

static const double MAX_NUMBERS = 1e8; /* kept from all the replicates together */

/* Repeats the choice of a penalty, on folds of the replicate. */
static logit_status_t tune_again(const lg_validation_t *validation, lg_replicate_t *replicate)
{
    lg_view_t *view = &replicate->view;
    const lg_subjects_t *subjects = &validation->procedure.subjects;
    logit_status_t status = LOGIT_OK;
    lg_tuning_t tuning = {subjects, view, &validation->procedure.spec, validation->options,
                          validation->pool};
    LG_TRY(lg_folds_new(subjects, validation->options, &replicate->random, &view->arena,
                        &tuning.folds));
    LG_TRY(lg_folds_resample(subjects, view->weights, &replicate->random, &view->arena,
                             &tuning.folds));
    LG_TRY(lg_tune(&tuning));
    int64_t point = tuning.chosen;
    const logit_path_t *path = lg_tuning_path(&tuning, &point);
    LG_TRY(logit_path_model(path, point, &replicate->fit.model));
done:
    lg_tuning_free(&tuning);
    return status;
}

/* Of a replicate's coefficient among the whole model's, or -1. By name, if ties have changed the
 * number of knots, or the outcome has lost a level. */
static int64_t place_of(const lg_validation_t *validation, const logit_model_t *model, int64_t j)
{
    const bool named = validation->procedure.subjects.data->design || model->outcome_kind;
    return named ? lg_hash_map_find_text(&validation->terms, model->names[j]) : j;
}

/* If a replicate alone aliases a column, as when it lacks the reference level, the coefficients in
 * that column's relation are of other contrasts than the whole model's. */
static void forget_relation(const lg_validation_t *validation, const logit_model_t *model,
                            int64_t equation, const lg_relation_t *relation, double *kept)
{
    const logit_model_t *whole = validation->procedure.model;
    const int64_t aliased =
        place_of(validation, model, lg_coefficient_at(model, equation, relation->slot));
    if (aliased < 0 || !isnan(kept[aliased]) ||
        isnan(whole->coefficients[whole->n_thresholds + aliased]))
        return;
    for (int64_t m = 0; m < relation->count; m++) {
        const int64_t slot = relation->slots[m];
        if (!slot && !model->intercept) continue; /* an ordinal model's thresholds */
        const int64_t place = place_of(validation, model, lg_coefficient_at(model, equation, slot));
        if (place >= 0) kept[place] = NAN;
    }
}

static void keep_coefficients(const lg_validation_t *validation, const lg_replicate_t *replicate,
                              lg_bootstrap_estimates_t *kept)
{
    const logit_model_t *model = replicate->fit.model;
    const lg_kept_levels_t *levels = &replicate->view.kept;
    kept->lambda = model->penalty.lambda;
    /* Classes are measured against the first, or with a penalty against them all. */
    if (model->outcome_kind == LG_MULTINOMIAL && levels->n_lost &&
        (model->penalty.present || levels->sizes[0] == 0))
        return;
    if (replicate->view.selected.kept) {
        const logit_model_t *whole = validation->procedure.model;
        for (int64_t j = 0; j < whole->k - whole->n_thresholds; j++) kept->coefficients[j] = 0;
    }
    for (int64_t j = model->n_thresholds; j < model->k; j++) {
        const int64_t place = place_of(validation, model, j);
        if (place >= 0) kept->coefficients[place] = model->coefficients[j];
    }
    for (int64_t e = 0; e < model->n_equations; e++)
        for (int64_t r = 0; r < model->relations.count; r++)
            forget_relation(validation, model, e, &model->relations.each[r], kept->coefficients);
}

static logit_status_t draw_replicate(void *context, lg_replicate_t *replicate)
{
    const lg_validation_t *validation = context;
    const lg_subjects_t *subjects = &validation->procedure.subjects;
    double *weights;
    LG_CHECK(lg_subjects_resample(subjects, &replicate->random, &replicate->view.arena, &weights));
    return lg_view_new(subjects, weights, validation->pool, &replicate->view);
}

logit_status_t lg_repeat_procedure(const lg_validation_t *validation, lg_replicate_t *replicate)
{
    const lg_procedure_t *procedure = &validation->procedure;
    return procedure->spec.tuned ? tune_again(validation, replicate)
                                 : lg_refit(&replicate->view, &procedure->spec, procedure->model,
                                            validation->pool, &replicate->fit);
}

static int64_t n_selectable(const lg_procedure_t *procedure)
{
    return procedure->spec.selects ? procedure->subjects.data->design->formula.n_terms : 0;
}

static logit_status_t fit_replicate(void *context, lg_replicate_t *replicate)
{
    const lg_validation_t *validation = context;
    const lg_procedure_t *procedure = &validation->procedure;
    const lg_metrics_t *metrics = &validation->metrics;
    lg_bootstrap_estimates_t *kept = &validation->estimates[replicate->index];
    lg_thread_pool_t *pool = validation->pool;
    lg_view_t *view = &replicate->view;
    lg_cell_predictions_t predictions;
    LG_CHECK(lg_repeat_procedure(validation, replicate));
    LG_CHECK(lg_predict_cells(&procedure->subjects, &replicate->fit, view, validation->options,
                              pool, &view->arena, &predictions));
    LG_CHECK(lg_compute_metrics(metrics, &predictions, view->weights, pool, &view->arena,
                                kept->training));
    LG_CHECK(lg_compute_metrics(metrics, &predictions, NULL, pool, &view->arena, kept->test));
    keep_coefficients(validation, replicate, kept);
    for (int64_t t = 0; t < n_selectable(procedure); t++)
        kept->selected[t] = view->selected.kept[t];
    if (validation->n_probes) lg_keep_probes(validation, predictions.risks, kept);
    return LOGIT_OK;
}

static logit_status_t make_estimates(lg_validation_t *validation)
{
    const logit_model_t *model = validation->procedure.model;
    const int64_t count = validation->loop.count;
    const int64_t n_kept = model->k - model->n_thresholds;
    const int64_t length = validation->metrics.length,
                  n_terms = n_selectable(&validation->procedure);
    const int64_t each = 2 * length + n_kept + n_terms + validation->n_probes;
    if ((double)count * (double)each > MAX_NUMBERS)
        return lg_fail(LOGIT_ERR_LIMIT,
                       "with this many terms and thresholds, the limit is %.0f replicates",
                       floor(MAX_NUMBERS / (double)each));
    double *numbers;
    LG_CHECK(LG_TAKE(&validation->arena, numbers, count * each));
    LG_CHECK(LG_TAKE(&validation->arena, validation->estimates, count));
    for (int64_t k = 0; k < count * each; k++) numbers[k] = NAN;
    for (int64_t b = 0; b < count; b++, numbers += each)
        validation->estimates[b] = (lg_bootstrap_estimates_t){numbers,
                                                              numbers + length,
                                                              numbers + 2 * length,
                                                              NAN,
                                                              numbers + 2 * length + n_kept,
                                                              numbers + each - validation->n_probes,
                                                              NAN};

    return validation->procedure.subjects.data->design || model->outcome_kind
               ? lg_hash_map_fill(&validation->terms, n_kept, model->names + model->n_thresholds)
               : LOGIT_OK;
}

/* glibc hands freed memory back to the system, and each replicate would fault it in again, unless
 * it has once seen a block of that size freed: see M_MMAP_THRESHOLD in mallopt(3). */
static logit_status_t warm_allocator(int64_t n_cells)
{
    enum { BYTES_PER_CELL = 256, MOST_BYTES = 24 << 20 };
    char *untouched;
    LG_CHECK(LG_NEW(untouched, LG_MIN(BYTES_PER_CELL * n_cells, MOST_BYTES)));
    lg_free(untouched);
    return LOGIT_OK;
}

static logit_status_t run_replicates(lg_validation_t *validation)
{
    const logit_options_t *options = validation->options;
    const lg_subjects_t *subjects = &validation->procedure.subjects;
    const int64_t count = lg_option_integer(options, LG_OPT_replicates);
    lg_replicates_t *loop = &validation->loop;
    *loop = (lg_replicates_t){
        "bootstrapping",
        count,
        draw_replicate,
        fit_replicate,
        validation,
        lg_refit_cost(subjects->data),
        .seed = (uint64_t)lg_option_integer(options, LG_OPT_seed),
        .most_failures =
            (int64_t)(lg_option_number(options, LG_OPT_max_failures) * (double)count + 1e-9)};
    LG_CHECK(lg_choose_probes(validation));
    LG_CHECK(make_estimates(validation));
    LG_CHECK(warm_allocator(subjects->n_cells));
    const logit_status_t status = lg_replicates_run(loop, validation->pool);
    if (loop->blamed < 0) return status;
    return lg_fail(status,
                   "more than %lld of the %lld replicates failed, and the rest would flatter the "
                   "model; simplify it, or see option 'max_failures'. In replicate %lld, %s",
                   (long long)loop->most_failures, (long long)count, (long long)loop->blamed + 1,
                   logit_last_error());
}

static logit_status_t check_options(const logit_options_t *options)
{
    if (lg_option_is_set(options, LG_OPT_threshold) &&
        !lg_option_is(options, LG_OPT_measure, "error"))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option 'threshold' is for the measure 'error'");
    const bool has_knots = lg_option_is_set(options, LG_OPT_calibration_knots);
    if ((has_knots || lg_option_is_set(options, LG_OPT_smoother)) &&
        !lg_option_flag(options, LG_OPT_curves))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s' needs option 'curves'",
                       has_knots ? "calibration_knots" : "smoother");
    if (has_knots && lg_option_is(options, LG_OPT_smoother, "lowess"))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option 'calibration_knots' is not for lowess");
    return lg_check_expected_performance(options);
}

/* `out` starts from {0}, and needs free_validation() even after a failure. */
static logit_status_t validate(const logit_dataset_t *data, const logit_options_t *options,
                               lg_thread_pool_t *pool, lg_validation_t *out)
{
    const lg_subjects_t *subjects = &out->procedure.subjects;
    out->options = options;
    out->pool = pool;
    LG_CHECK(check_options(options));
    LG_CHECK(lg_procedure_run(data, options, LG_TASK_BOOTSTRAP, pool, &out->procedure));
    LG_CHECK(lg_subjects_check_countable(subjects));
    LG_CHECK(lg_predict_cells(subjects, &(lg_refit_t){out->procedure.model}, &out->procedure.view,
                              options, pool, &out->arena, &out->predictions));
    LG_CHECK(lg_metrics_new(subjects, options, &out->predictions, &out->arena, &out->metrics));
    LG_CHECK(LG_TAKE(&out->arena, out->apparent, out->metrics.length));
    LG_CHECK(lg_compute_metrics(&out->metrics, &out->predictions, NULL, pool, &out->arena,
                                out->apparent));
    /* As in an evaluation, a risk of 1 that was wrong leaves no calibration line. */
    for (int64_t c = 0; out->predictions.n_capped && c < subjects->n_cells; c++)
        if (out->predictions.risks[c] == 1 && subjects->y[c] == 0 && subjects->weights[c] > 0)
            out->apparent[LG_BOOT_INTERCEPT] = out->apparent[LG_BOOT_SLOPE] =
                out->apparent[LG_BOOT_JOINT_INTERCEPT] = NAN;
    return run_replicates(out);
}

static void free_validation(lg_validation_t *validation)
{
    lg_replicates_free(&validation->loop);
    lg_procedure_free(&validation->procedure);
    lg_hash_map_free(&validation->terms);
    lg_arena_free(&validation->arena);
}

/* Uniform shrinkage (van Houwelingen and le Cessie 1990), with the intercept refitted. */
static logit_status_t shrink(lg_validation_t *validation, logit_model_t **out)
{
    const logit_model_t *model = validation->procedure.model;
    const logit_dataset_t *data = &validation->procedure.view.data;
    const double factor = lg_optimism(validation, validation->metrics.shrinkage).corrected;
    LG_CHECK(lg_refuse_limit(model, "option 'shrink'"));
    if (!(factor > 0))
        return lg_fail(
            LOGIT_ERR_BAD_VALUE,
            "the corrected calibration slope is %s, so the model has no signal to shrink",
            isnan(factor) ? "undefined" : "not positive");
    return lg_shrink(model, factor, data, validation->predictions.eta, validation->pool, out);
}

logit_status_t logit_validate(const logit_dataset_t *data, const logit_options_t *options,
                              logit_result_t **out, logit_model_t **model)
{
    if (model) *model = NULL;
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(data);
    LG_CHECK(lg_options_check(options, "fit path folds tuning validate size"));
    logit_status_t status = LOGIT_OK;
    logit_result_t *result = NULL;
    logit_model_t *shrunk = NULL;
    lg_validation_t validation = {0};
    LG_SCOPED_POOL(pool, options);
    LG_TRY(validate(data, options, &pool, &validation));
    if (lg_option_flag(options, LG_OPT_shrink)) LG_TRY(shrink(&validation, &shrunk));
    LG_TRY(lg_result_new(&result));
    LG_TRY(lg_add_summary(validation.procedure.model, "model", NULL, result));
    LG_TRY(lg_describe_validation(&validation, result));
    if (shrunk) LG_TRY(lg_add_summary(shrunk, "shrunk", "The model after shrinkage:", result));
done:
    status = lg_result_finish(status, result, out);
    logit_model_t **final = shrunk ? &shrunk : &validation.procedure.model;
    if (status == LOGIT_OK && model) {
        *model = *final;
        *final = NULL;
    }
    logit_model_free(shrunk);
    free_validation(&validation);
    return status;
}
