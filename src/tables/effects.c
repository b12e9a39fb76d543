/* The entry points of the tables of effects, and the counts and tests that they share. */
#include "tables/effects.h"

#include "data/submodel.h"
#include "infer/contrast.h"
#include "infer/terms.h"
#include "model/spec.h"
#include "model/summary/summary.h"
#include "tables/terms.h"

#include <liblogit/infer.h>
#include <liblogit/tables.h>

#define STEPS "design fit effects label"
#define WHAT "a table of effects"

logit_status_t lg_count_events(const lg_counted_rows_t *rows, double min_count, lg_factor_t levels,
                               lg_arena_t *arena, lg_events_t **out)
{
    const int64_t n = levels.n_levels;
    const bool binary = !rows->data->levels.count;
    lg_headcount_t *counts;
    lg_events_t *smallest = NULL;
    int64_t n_withheld = 0;
    LG_CHECK(LG_TAKE(arena, *out, n));
    LG_CHECK(LG_TAKE_ZEROED(arena, counts, 3 * n));
    for (lg_outcome_class_t class = binary ? LG_NON_EVENTS : LG_EVERYONE; class <= LG_EVERYONE;
         class ++)
        LG_CHECK(lg_count_heads(rows, class, levels.codes, n, counts + class * n));
    for (int64_t k = 0; k < n; k++) {
        lg_events_t *own = *out + k;
        bool few = false;
        for (lg_outcome_class_t class = 0; class <= LG_EVERYONE; class ++)
            few |= lg_is_under(min_count, counts[class * n + k]);
        *own = (lg_events_t){binary && !few ? counts[LG_EVENTS * n + k].people : NAN,
                             few ? NAN : counts[LG_EVERYONE * n + k].people};
        n_withheld += few;
        if (own->n > 0 && (!smallest || own->n < smallest->n)) smallest = own;
    }
    if (n_withheld == 1 && smallest) *smallest = (lg_events_t){NAN, NAN};
    return LOGIT_OK;
}

const char *lg_events_text(lg_effects_t *job, lg_events_t count)
{
    if (isnan(count.events) || !count.n)
        return lg_effects_phrase(job, "%s", lg_count(count.n).text);
    const char *both =
        lg_effects_phrase(job, "%s/%s", lg_count(count.events).text, lg_count(count.n).text);
    /* That share would estimate nothing. */
    if (job->rows.weight_kind == LG_SAMPLING || job->model->conditional) return both;
    return lg_effects_phrase(job, "%s (%s)", both, lg_percent(count.events / count.n).text);
}

static logit_status_t test_by_likelihood(const lg_effects_t *job, const logit_model_t *model,
                                         const logit_dataset_t *data, const bool *terms,
                                         double *out)
{
    logit_status_t status = LOGIT_OK;
    lg_submodel_t smaller = {0};
    logit_options_t *options = NULL;
    logit_result_t *result = NULL;
    bool *kept;
    LG_CHECK(LG_NEW(kept, data->design->formula.n_terms));
    for (int64_t t = 0; t < data->design->formula.n_terms; t++) kept[t] = !terms[t];
    LG_TRY(lg_submodel_new(data, kept, job->pool, &smaller));
    LG_TRY(lg_options_view(job->options, "", &options));
    LG_TRY(logit_nested_test(model, data, &smaller.data, options, &result));
    *out = lg_result_number(result, "nested", "p_value");
done:
    logit_result_free(result);
    logit_options_free(options);
    logit_dataset_free(smaller.columns);
    lg_free(kept);
    return lg_stops_all(status) ? status : LOGIT_OK;
}

logit_status_t lg_test_of_terms(const lg_effects_t *job, const logit_model_t *model,
                                const logit_dataset_t *data, const bool *terms, double *out)
{
    LG_SCOPED_ARENA(arena);
    lg_role_t *roles;
    lg_test_t test;
    int64_t count = 0, last = 0;
    *out = NAN;
    if (model->method.profile || model->limit)
        return test_by_likelihood(job, model, data, terms, out);
    LG_CHECK(LG_TAKE_ZEROED(&arena, roles, model->p + 1));
    for (int64_t j = 0; j < model->p; j++) {
        const int64_t at = lg_coefficient_at(model, 0, j + 1);
        if (!terms[data->design->term_of[j]]) continue;
        roles[j + 1] = LG_TESTED;
        if (!isnan(model->coefficients[at])) count++, last = at;
    }
    if (count == 1) *out = lg_infer_coefficient(model, last).p_value;
    if (count < 2) return LOGIT_OK;
    LG_CHECK(lg_wald_test(model, roles, &test));
    *out = lg_test_p_value(model, test);
    return LOGIT_OK;
}

logit_status_t lg_ask(lg_effects_t *job, const char *option, const char *question, const char *at,
                      logit_options_t **out)
{
    const char *const *given, **settings;
    const int64_t n = lg_option_names(job->options, LG_OPT_at, &given);
    int64_t count = 0;
    LG_CHECK(LG_TAKE(&job->arena, settings, n + 1));
    for (; count < n; count++) settings[count] = given[count];
    if (at) settings[count++] = at;
    LG_CHECK(lg_options_view(job->options, "", out));
    LG_CHECK(logit_options_set_names(*out, option, 1, &question));
    return count ? logit_options_set_names(*out, "at", count, settings) : LOGIT_OK;
}

void lg_add_ratio_fields(const lg_effects_t *job)
{
    const lg_field_t fields[] = {{{"level", LOGIT_DOUBLE}, job->model->level},
                                 {{"measure", LOGIT_TEXT}, .text = lg_ratio_name(job->model)},
                                 {{"n", LOGIT_DOUBLE}, (double)job->data->x.n}};
    if (!lg_result_table(job->result, "statistics"))
        lg_result_add_fields(job->result, "statistics", LOGIT_FIELDS, LG_COUNT(fields), fields);
}

logit_status_t lg_effects_start(lg_effects_t *job)
{
    const char *exposure = lg_option_text(job->options, LG_OPT_exposure);
    const lg_design_t *design = job->data->design;
    LG_CHECK(lg_option_needs(job->options, LG_OPT_modifiers, exposure, "option 'exposure'"));
    LG_CHECK(lg_option_needs(job->options, LG_OPT_at,
                             lg_option_is_set(job->options, LG_OPT_modifiers),
                             "option 'modifiers'"));
    LG_CHECK(lg_check_entries(job->options, LG_OPT_step, &design->formula));
    LG_CHECK(lg_need_ratios(job->model, WHAT));
    if (!design->p) return lg_fail(LOGIT_ERR_BAD_FORMULA, WHAT " needs a predictor");
    if (!job->model->intercept && !job->model->conditional && !job->model->n_thresholds)
        return lg_fail(LOGIT_ERR_BAD_FORMULA,
                       WHAT " compares levels with a reference, and so needs the intercept");
    job->exposure = -1;
    return exposure ? lg_find_predictor(design, exposure, "exposure", &job->exposure) : LOGIT_OK;
}

static logit_status_t tabulate(lg_effects_t *job)
{
    LG_CHECK(lg_counted_rows_start(job->data, lg_weight_kind_of(job->data, job->options),
                                   &job->arena, &job->rows));
    LG_CHECK(lg_effects_start(job));
    LG_CHECK(lg_add_crude_and_adjusted(job));
    return lg_option_is_set(job->options, LG_OPT_modifiers) ? lg_add_subgroups(job) : LOGIT_OK;
}

logit_status_t lg_fit_for_effects(const logit_dataset_t *data, const logit_options_t *options,
                                  logit_model_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_options_t *own = NULL;
    lg_fit_spec_t spec;
    LG_TRY(lg_options_view(options, "fit", &own));
    if (!lg_option_is(own, LG_OPT_solver, "sgd")) lg_options_unset(own, LG_OPT_seed);
    LG_TRY(lg_fit_spec_read(data, own, LG_TASK_FIT, &spec));
    LG_TRY(lg_need_inference(&spec, WHAT));
    LG_TRY(logit_fit(data, own, out));
done:
    logit_options_free(own);
    return status;
}

logit_status_t logit_effects_frame(const logit_frame_t *frame, const char *formula,
                                   const logit_options_t *options, logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(frame);
    LG_REQUIRE(formula);
    LG_CHECK(lg_options_check(options, STEPS));
    LG_SCOPED_POOL(pool, options);
    logit_status_t status = LOGIT_OK;
    logit_options_t *of_design = NULL;
    logit_dataset_t *data = NULL;
    logit_model_t *model = NULL;
    lg_codebook_t codebook;
    lg_effects_t job = {options, &codebook, lg_option_number(options, LG_OPT_min_count),
                        .pool = &pool};
    LG_TRY(lg_codebook_read(options, &job.arena, &codebook));
    LG_TRY(lg_options_view(options, "design fit", &of_design));
    LG_TRY(logit_options_share(of_design, "design fit"));
    LG_TRY(logit_dataset_from_frame(frame, formula, of_design, &data));
    LG_TRY(lg_fit_for_effects(data, options, &model));
    job.frame = data->frame, job.data = data, job.model = model;
    LG_TRY(lg_result_new(&job.result));
    status = tabulate(&job);
done:
    status = lg_result_finish(lg_effects_status(&job, status), job.result, out);
    lg_arena_free(&job.arena);
    logit_model_free(model);
    logit_dataset_free(data);
    logit_options_free(of_design);
    return status;
}

logit_status_t logit_effects_csv(const char *path, const char *formula,
                                 const logit_options_t *options, logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(path);
    LG_REQUIRE(formula);
    return lg_tabulate_csv(logit_effects_frame, STEPS, path, formula, false, options, out);
}
