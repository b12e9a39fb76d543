/* The fit, the bootstrap and the evaluations that the page reports. */
#include "eval/calibration.h"
#include "eval/summary/evaluate.h"
#include "math/distributions.h"
#include "report/page.h"
#include "resample/procedure.h"
#include "tables/effects.h"
#include "tables/terms.h"

#include <liblogit/validate.h>

enum { MOST_RISK_GROUPS = 10 };

/* The test rows have sampling weights if the development rows do, whatever their values. */
logit_status_t lg_count_people(lg_page_t *page, lg_sample_t *sample)
{
    logit_dataset_t *data = sample->data;
    if (data->groups.kind == LOGIT_RANDOM_INTERCEPTS && !data->clusters)
        data->clusters = data->groups.of;
    const lg_weight_kind_t kind = lg_weight_kind_of(data, page->options);
    LG_CHECK(lg_counted_rows_start(data, kind, &page->arena, &sample->rows));
    LG_CHECK(lg_count_heads(&sample->rows, LG_EVERYONE, NULL, 1, &sample->everyone));
    if (page->design->outcome_kind) return LOGIT_OK;
    LG_CHECK(lg_count_heads(&sample->rows, LG_EVENTS, NULL, 1, &sample->events));
    return lg_count_heads(&sample->rows, LG_NON_EVENTS, NULL, 1, &sample->non_events);
}

/* The decision curve's thresholds, and then the table's. They reach a round risk of at least five
 * times the prevalence, so that a rare event's are not all too high to matter. */
static logit_status_t choose_thresholds(lg_page_t *page, double **out)
{
    static const double usual[] = {5, 10, 20, 30, 50, 70, 90};
    const double prevalence = lg_prevalence(page->samples), *given;
    const double wanted = fmin(fmax(5 * prevalence, 1e-9), 1),
                 decades = pow(10, floor(-log10(wanted)));
    const double steps = 100 * decades * (wanted * decades > 0.2 ? 1 : 5);
    const int64_t n_given = lg_option_numbers(page->options, LG_OPT_net_benefit, &given);
    page->n_thresholds = n_given ? n_given : LG_COUNT(usual) - (prevalence < 0.4 ? 2 : 0);
    LG_CHECK(LG_TAKE(&page->arena, *out, LG_CURVE_POINTS + page->n_thresholds));
    for (int k = 0; k < LG_CURVE_POINTS; k++) (*out)[k] = (k + 1) / steps;
    for (int64_t k = 0; k < page->n_thresholds; k++)
        (*out)[LG_CURVE_POINTS + k] = n_given ? given[k] : usual[k] / steps;
    page->thresholds = *out + LG_CURVE_POINTS;
    return LOGIT_OK;
}

/* Release them even after a failure. */
static logit_status_t fitting_options(const lg_page_t *page, logit_options_t **out)
{
    LG_CHECK(lg_options_view(page->options, "fit path folds tuning validate size", out));
    if (!page->design->outcome_kind && !lg_option_is(*out, LG_OPT_measure, "error"))
        lg_options_unset(*out, LG_OPT_threshold);
    if (!page->n_thresholds) return LOGIT_OK;
    LG_CHECK(logit_options_set(*out, "curves", "true"));
    return logit_options_set_numbers(*out, "net_benefit", page->n_thresholds, page->thresholds);
}

logit_status_t lg_fit_alone(const lg_page_t *page, const logit_dataset_t *data, logit_model_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    lg_procedure_t procedure = {0};
    const logit_dataset_t fitted = lg_as_fitted(data);
    LG_SCOPED_POOL(pool, page->options);
    LG_TRY(fitting_options(page, &options));
    LG_TRY(lg_procedure_run(&fitted, options, LG_TASK_BOOTSTRAP, &pool, &procedure));
    *out = procedure.model;
    procedure.model = NULL;
done:
    lg_procedure_free(&procedure);
    logit_options_free(options);
    return status;
}

/* If it was the model that failed, and not its replicates, it fails again on its own. */
static logit_status_t fit_and_validate(lg_page_t *page)
{
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    const logit_dataset_t fitted = lg_as_fitted(page->samples->data);
    LG_TRY(fitting_options(page, &options));
    status = logit_validate(&fitted, options, &page->validation, &page->model);
    if (lg_option_flag(options, LG_OPT_shrink)) {
        LG_TRY(status);
        page->shrunk = page->model, page->model = NULL;
        status = lg_fit_alone(page, page->samples->data, &page->model);
    } else if (status == LOGIT_ERR_SEPARATION || status == LOGIT_ERR_NOT_CONVERGED ||
               status == LOGIT_ERR_SINGLE_CLASS) {
        page->no_validation = page->shown.banded /* the message may name a value */
                                  ? "too many replicates could not be fitted."
                                  : lg_plain(page, "%s", logit_last_error());
        status = lg_fit_alone(page, page->samples->data, &page->model);
    }
    if (status == LOGIT_OK) status = logit_model_summary(page->model, &page->summary);
done:
    logit_options_free(options);
    return status;
}

static bool is_kept(const lg_design_t *whole, int64_t term, const logit_model_t *model)
{
    for (int64_t j = 0; j < model->p; j++)
        if (!strcmp(model->predictors[j],
                    whole->names[whole->spans[term].first + whole->spans[term].count - 1]))
            return true;
    return false;
}

static logit_status_t take_selected_columns(lg_page_t *page)
{
    bool *kept;
    LG_SCOPED_POOL(pool, page->options);
    LG_CHECK(LG_TAKE(&page->arena, kept, page->design->formula.n_terms));
    for (int64_t t = 0; t < page->design->formula.n_terms; t++)
        kept[t] = is_kept(page->design, t, page->model);
    for (lg_sample_t *sample = page->samples; sample < page->samples + page->n_samples; sample++)
        LG_CHECK(lg_submodel_new(sample->data, kept, &pool, &sample->selected));
    return LOGIT_OK;
}

/* The two halves of a row of counts have one risk, and stay one sampled unit. */
static logit_status_t split_counts(lg_page_t *page, const lg_sample_t *sample, double *risks,
                                   lg_scored_t *out)
{
    const logit_dataset_t *data = sample->data;
    const int64_t n = data->x.n;
    int32_t *units;
    LG_CHECK(lg_split_trials(n, (lg_outcomes_t){data->y, data->weights, data->trials}, &page->arena,
                             out));
    LG_CHECK(LG_TAKE(&page->arena, units, 2 * n));
    for (int64_t i = 0; i < n; i++) {
        risks[n + i] = risks[i];
        units[n + i] = units[i] = data->clusters ? data->clusters[i] : (int32_t)i;
    }
    out->score = risks;
    if (data->clusters || lg_has_sampling_weights(sample)) out->clusters = units;
    if (!(out->survey = data->survey)) return LOGIT_OK;
    int32_t *strata;
    LG_CHECK(LG_TAKE(&page->arena, strata, 2 * n));
    for (int64_t i = 0; i < n; i++) strata[n + i] = strata[i] = data->strata[i];
    out->strata = strata;
    return LOGIT_OK;
}

logit_status_t lg_require_defined_risks(const logit_dataset_t *data, int64_t width, double *risks)
{
    char place[LG_PLACE_SIZE];
    for (int64_t i = 0; i < data->x.n; i++) {
        if (!isnan(risks[i * width])) continue;
        /* For a row that counts for nothing. */
        for (int64_t k = 0; k < width; k++) risks[i * width + k] = 1 / fmax((double)width, 2);
        if ((data->weights && !data->weights[i]) || (data->trials && !data->trials[i])) continue;
        return lg_fail(
            LOGIT_ERR_BAD_VALUE,
            "the test rows have no risk at %s, as it rests on an aliased term; leave out "
            "such rows, or simplify the model",
            lg_frame_place(data->frame, lg_row_in_frame(data, i), place));
    }
    return LOGIT_OK;
}

static logit_status_t predict(lg_page_t *page, const lg_sample_t *sample, lg_scored_t *out)
{
    const logit_dataset_t *data = sample->data;
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    const logit_model_t *model = lg_is_apparent(page, sample) ? page->model : lg_final_model(page);
    const int64_t n = data->x.n, n_split = data->trials ? 2 * n : n;
    double *risks, *eta;
    LG_TRY(LG_TAKE(&page->arena, risks, n_split));
    LG_TRY(LG_TAKE(&page->arena, eta, n_split));
    LG_TRY(lg_options_view(page->options, "", &options));
    for (int64_t i = 0; page->given_risks && i < n; i++)
        eta[i] = lg_logit(risks[i] = page->given_risks[lg_row_in_frame(data, i)]);
    if (!page->given_risks) {
        LG_TRY(logit_predict(model, lg_model_rows(sample), LOGIT_RISK, options, risks));
        LG_TRY(logit_predict(model, lg_model_rows(sample), LOGIT_LINEAR_PREDICTOR, options, eta));
    }
    for (int64_t i = n; i < n_split; i++) eta[i] = eta[i - n];
    LG_TRY(lg_require_defined_risks(data, 1, risks));
    if (lg_cap(data->x.n, risks, 1))
        lg_caution(page,
                   "<b>The model gives some people in the %s data a risk above 1</b>, which is "
                   "taken as 1. For predicting risks, the logit link is safer.",
                   sample->name);
    *out = (lg_scored_t){data->x.n, data->y, risks, data->weights, data->clusters};
    out->survey = data->survey, out->strata = data->strata;
    if (data->trials) LG_TRY(split_counts(page, sample, risks, out));
    LG_TRY(lg_add_log_odds(page->model->family, eta, &page->arena, out));
done:
    logit_options_free(options);
    return status;
}

/* A frame of the one column of subgroups; NULL if the sample lacks it. */
static logit_status_t gather_groups(lg_page_t *page, const lg_sample_t *sample, int64_t n,
                                    logit_frame_t **out)
{
    const char *by = lg_option_text(page->options, LG_OPT_by);
    const lg_series_t *series;
    lg_factor_t groups;
    int32_t *codes;
    if (!by) return LOGIT_OK;
    const logit_status_t found = lg_frame_find(sample->frame, by, &series);
    if (found != LOGIT_OK) return lg_stops_all(found) ? found : LOGIT_OK;
    LG_CHECK(lg_series_factor(sample->frame, series, &page->arena, &groups));
    LG_CHECK(LG_TAKE(&page->arena, codes, n));
    for (int64_t i = 0; i < n; i++)
        codes[i] = groups.codes[lg_row_in_frame(sample->data, i % sample->data->x.n)];
    LG_CHECK(logit_frame_new(n, out));
    return logit_frame_add_factor(*out, by, codes, groups.n_levels, groups.levels);
}

static logit_status_t predict_levels(lg_page_t *page, lg_sample_t *sample, lg_scored_t *out)
{
    const logit_dataset_t *data = sample->data;
    *out = (lg_scored_t){data->x.n, sample->shown, NULL, data->weights, data->clusters};
    out->survey = data->survey, out->strata = data->strata;
    return lg_predict_shown_levels(page, sample);
}

static bool has_one_outcome(const lg_page_t *page, const lg_sample_t *sample)
{
    int64_t count = (sample->events.people > 0) + (sample->non_events.people > 0);
    for (int64_t k = 0; k < page->shown.levels.count; k++) count += sample->at_level[k].people > 0;
    return count < 2;
}

/* Release them even after a failure. */
static logit_status_t evaluation_options(const lg_page_t *page, const lg_sample_t *sample,
                                         bool weighted, logit_options_t **out)
{
    static const lg_option_t elsewhere[] = {
        LG_OPT_weights, LG_OPT_event,  LG_OPT_seed,    LG_OPT_by,         LG_OPT_cluster,
        LG_OPT_strata,  LG_OPT_fpc,    LG_OPT_domain,  LG_OPT_lonely_psu, LG_OPT_family,
        LG_OPT_levels,  LG_OPT_subset, LG_OPT_compare, LG_OPT_net_benefit};
    /* Groups of twice `min_count` people, since ties make them uneven. */
    const double n_groups = floor(sample->everyone.people / (2 * page->min_count));
    LG_CHECK(lg_options_view(page->options, "eval", out));
    for (int k = 0; k < LG_COUNT(elsewhere); k++) lg_options_unset(*out, elsewhere[k]);
    lg_forget_missing_codes(*out);
    if (weighted || lg_has_sampling_weights(sample))
        LG_CHECK(logit_options_set(*out, "weight_kind",
                                   lg_has_sampling_weights(sample) ? "sampling" : "frequency"));
    LG_CHECK(logit_options_set(*out, "curves", "true"));
    return logit_options_set_number(*out, "calibration_bins",
                                    fmin(fmax(n_groups, 2), MOST_RISK_GROUPS));
}

/* The frame, which may be NULL, has the one column that `option` is to name. */
static logit_status_t evaluate_rows(const lg_page_t *page, const lg_sample_t *sample,
                                    const lg_scored_t *rows, const char *option,
                                    const logit_frame_t *frame, int64_t n_thresholds,
                                    const double *thresholds, logit_result_t **out)
{
    const lg_eval_source_t source = {frame, .event = sample->shown ? NULL : "1", .rows = *rows,
                                     .score_name = "Model",
                                     .level_risks = sample->shown ? &sample->risks : NULL};
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    LG_SCOPED_POOL(pool, page->options);
    LG_TRY(evaluation_options(page, sample, rows->weights, &options));
    if (n_thresholds)
        LG_TRY(logit_options_set_numbers(options, "net_benefit", n_thresholds, thresholds));
    if (frame)
        LG_TRY(strcmp(option, "by")
                   ? logit_options_set_names(options, option, 1, &frame->series->name)
                   : logit_options_set(options, option, frame->series->name));
    LG_TRY(lg_evaluate(&source, options, &pool, out));
done:
    logit_options_free(options);
    return status;
}

logit_status_t lg_evaluate_risks(const lg_page_t *page, const lg_sample_t *sample,
                                 const lg_scored_t *rows, const logit_frame_t *compared,
                                 int64_t n_thresholds, const double *thresholds,
                                 logit_result_t **out)
{
    return evaluate_rows(page, sample, rows, "compare", compared, n_thresholds, thresholds, out);
}

static logit_status_t evaluate(lg_page_t *page, lg_sample_t *sample, const double *thresholds)
{
    const int64_t n_thresholds = thresholds ? LG_CURVE_POINTS + page->n_thresholds : 0;
    lg_scored_t *rows = &sample->scored;
    logit_frame_t *groups = NULL;
    if (has_one_outcome(page, sample)) return LOGIT_OK;
    LG_CHECK(sample->shown ? predict_levels(page, sample, rows) : predict(page, sample, rows));
    LG_CHECK(
        lg_evaluate_risks(page, sample, rows, NULL, n_thresholds, thresholds, &sample->evaluation));
    if (sample->shown)
        LG_CHECK(lg_level_discrimination(page, sample, sample->evaluation, rows->weights,
                                         &sample->discrimination));

    /* Apart from the above, which must not lose the rows that have no subgroup. */
    logit_status_t status = gather_groups(page, sample, rows->n, &groups);
    if (status == LOGIT_OK && groups)
        status = evaluate_rows(page, sample, rows, "by", groups, n_thresholds, thresholds,
                               &sample->subgroups);
    logit_frame_free(groups);
    return status == LOGIT_ERR_SINGLE_CLASS || status == LOGIT_ERR_NO_ROWS ? LOGIT_OK : status;
}

static const char *name_event(lg_page_t *page)
{
    const lg_variable_t *outcome = &page->design->formula.outcome;
    const char *event = page->design->event, *label = lg_label_of(&page->codebook, outcome->label);
    char counted[LG_BRIEF_SIZE];
    if (lg_is_call(outcome->node, LG_CALL_COUNTS))
        return lg_plain(page, "%s", lg_node_brief(outcome->node->arguments[0], counted));
    if (!event || (outcome->node->type == LG_TYPE_TRUTH && !strcmp(event, "TRUE"))) return label;
    const char *level = lg_level_label(&page->codebook, outcome->label, event);
    /* A label such as "Death" names the event already. */
    return label != outcome->label && level == event && !strcmp(event, "1")
               ? label
               : lg_plain(page, "%s = %s", label, level);
}

static logit_status_t find_model(lg_page_t *page)
{
    const logit_dataset_t fitted = lg_as_fitted(page->samples->data);
    if (page->purpose == LG_EXTERNAL_VALIDATION)
        return has_one_outcome(page, page->samples)
                   ? lg_fail(LOGIT_ERR_SINGLE_CLASS,
                             "these rows have only one outcome, so they cannot validate a model")
                   : lg_model_new(0, true, NULL, &page->model);
    if (page->purpose == LG_EXPOSURE_STUDY) {
        LG_CHECK(lg_fit_for_effects(&fitted, page->options, &page->model));
        return logit_model_summary(page->model, &page->summary);
    }
    LG_CHECK(fit_and_validate(page));
    return lg_is_selected(page->model) ? take_selected_columns(page) : LOGIT_OK;
}

logit_status_t lg_analyse(lg_page_t *page)
{
    const char *by = lg_option_text(page->options, LG_OPT_by);
    const double threshold = lg_option_number(page->options, LG_OPT_threshold);
    const lg_series_t *grouping;
    double *thresholds = NULL;
    if (by) LG_CHECK(lg_frame_find(page->samples->frame, by, &grouping));
    if (!(threshold > 0 && threshold < 1))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option 'threshold' is a risk, between 0 and 1");
    for (int s = 0; s < page->n_samples; s++) LG_CHECK(lg_count_people(page, &page->samples[s]));
    LG_CHECK(lg_refuse_identifying_levels(page));
    page->event = name_event(page);
    page->interval =
        lg_plain(page, "%.6g%% CI", 100 * lg_option_number(page->options, LG_OPT_level));
    const bool matched = lg_dataset_is_matched(page->samples->data);
    if (matched) LG_CHECK(lg_check_matched_options(page));
    if (page->design->outcome_kind) LG_CHECK(lg_choose_shown_levels(page));
    if (!matched && !page->design->outcome_kind) LG_CHECK(choose_thresholds(page, &thresholds));
    LG_CHECK(find_model(page));
    if (!matched && page->purpose != LG_EXTERNAL_VALIDATION)
        LG_CHECK(lg_check_separated_levels(page, page->samples));
    if (matched || page->purpose == LG_EXPOSURE_STUDY) return LOGIT_OK;
    for (int s = 0; s < page->n_samples; s++)
        LG_CHECK(evaluate(page, &page->samples[s], thresholds));
    return LOGIT_OK;
}
