#include "resample/holdout.h"

#include "base/options.h"
#include "data/build.h"
#include "data/domain.h"
#include "data/frame/reread.h"
#include "data/value_checks.h"
#include "eval/calibration.h"
#include "eval/summary/evaluate.h"
#include "infer/recalibrate.h"
#include "model/polytomous.h"
#include "model/predict/frame_gaps.h"
#include "resample/counts.h"

#include <math.h>
#include <string.h>

/* The formula's left side, which may be an expression such as status == 1. */
static logit_status_t find_own_outcome(lg_frame_predictor_t *application, lg_eval_source_t *source)
{
    const lg_design_t *design = application->design;
    const lg_node_t *node = lg_node_unordered(design->formula.outcome.node);
    logit_status_t status = LOGIT_OK;
    lg_complete_cases_t cases;
    lg_series_t *made;
    LG_TRY(lg_cases_start(design, source->frame, true, &cases));
    cases.scope.training = false;
    if ((source->outcome_series = lg_node_series(&cases.scope, node))) goto done;
    LG_TRY(LG_TAKE(&application->arena, made, 1));
    *made = (lg_series_t){design->formula.outcome.label};
    LG_TRY(lg_evaluate_numbers(&cases.scope, node, &application->arena, &made->numbers));
    source->outcome_series = made;
    if (node->type == LG_TYPE_TRUTH && !source->level_risks)
        source->event = lg_design_event_option(design);
done:
    lg_arena_free(&cases.arena);
    return status;
}

/* Weights from the model's own column are of its kind. But whole numbers are frequencies by
 * default, as were all weights in format 1, so after those the new rows' weights speak for
 * themselves. */
static logit_status_t inherit_weight_kind(lg_holdout_t *holdout)
{
    const logit_model_t *model = holdout->application.model;
    const lg_design_t *design = holdout->application.design;
    const lg_fit_statistics_t *fit = &model->statistics;
    const lg_weight_kind_t kind = fit->weight_kind ? fit->weight_kind : design->weight_kind;
    const char *column = lg_option_text(holdout->options, LG_OPT_weights);
    const bool is_own = column && design->weights && !strcmp(column, design->weights);
    if (!kind || !is_own || lg_option_is_set(holdout->given, LG_OPT_weight_kind)) return LOGIT_OK;
    if (kind == LG_FREQUENCY && !fit->fractional_frequencies) return LOGIT_OK;
    return logit_options_set(holdout->options, "weight_kind", lg_weight_kind_names[kind]);
}

static logit_status_t plan_named_counts(lg_holdout_t *holdout)
{
    lg_text_t text = {0};
    const char *formula;
    lg_text_add_name(&text, holdout->outcome);
    lg_text_add(&text, " ~ 1");
    LG_CHECK(lg_text_keep(&text, &holdout->application.arena, &formula));
    LG_CHECK(lg_design_new(formula, &holdout->named_counts));
    return lg_design_expand(holdout->named_counts, 0, NULL);
}

/* The counts become frequency weights. */
static logit_status_t split_counts(lg_holdout_t *holdout, lg_eval_source_t *source)
{
    const char *column = holdout->weights;
    const lg_series_t *series;
    const double *weights = NULL;
    lg_arena_t *arena = &holdout->application.arena;
    if (column) LG_CHECK(lg_frame_find(source->frame, column, &series));
    if (column) LG_CHECK(lg_series_values(source->frame, series, arena, &weights));
    holdout->sampled_counts =
        lg_weight_kind(holdout->options, source->rows.n, weights) == LG_SAMPLING;
    if (holdout->outcome) LG_CHECK(plan_named_counts(holdout));
    LG_CHECK(lg_split_counts(holdout->outcome ? holdout->named_counts : holdout->application.design,
                             holdout->trials, holdout->options, &holdout->application.pool, source,
                             &holdout->split));
    LG_CHECK(logit_options_set(holdout->options, "weights", LG_COUNTS_COLUMN));
    return logit_options_set(holdout->options, "weight_kind", "frequency");
}

/* The model of a matrix does not know how many rows its caller dropped, so the complete ones are
 * counted. */
static logit_status_t read_predicted(lg_holdout_t *holdout, const double **scores)
{
    const lg_series_t *predicted, *outcome;
    int64_t n_complete = 0;
    LG_CHECK(lg_frame_find(holdout->frame, holdout->predicted, &predicted));
    LG_CHECK(lg_series_numbers(holdout->frame, predicted, scores));
    if (!holdout->lacks_weights || !holdout->outcome) return LOGIT_OK;
    LG_CHECK(lg_frame_find(holdout->frame, holdout->outcome, &outcome));
    for (int64_t i = 0; i < holdout->frame->n_rows; i++)
        n_complete += !isnan((*scores)[i]) && !lg_series_is_missing(outcome, i);
    return lg_check_unweighted(holdout->application.model, n_complete);
}

static logit_status_t predict(lg_holdout_t *holdout)
{
    lg_frame_predictor_t *application = &holdout->application;
    LG_CHECK(lg_check_new_codes(application->design, holdout->frame, !holdout->outcome));
    /* Outside a domain there may be levels that the model has not seen. */
    LG_CHECK(lg_find_domain(holdout->frame, holdout->options, &application->arena,
                            &application->eligible));
    /* An ordinal model may have thousands of levels, but one number gives all their risks. */
    application->linear_only =
        application->model->outcome_kind == LG_ORDINAL && !application->fills;
    return lg_frame_predictor_run(application, holdout->frame, NULL, &holdout->predictions);
}

/* A binary model's linear predictors, unless the caller gave risks to evaluate. */
static logit_status_t find_predictions(lg_holdout_t *holdout, const double **out)
{
    const logit_model_t *model = holdout->application.model;
    if (!holdout->has_predictions) LG_CHECK(predict(holdout));
    if (lg_is_polytomous(model)) return lg_holdout_find_levels(holdout);
    if (holdout->predicted) return read_predicted(holdout, out);
    *out = lg_column_doubles(holdout->predictions, lg_eta_name(model));
    return LOGIT_OK;
}

/* Turns scores that are linear predictors into risks. */
static logit_status_t score_as_risks(lg_holdout_t *holdout, lg_scored_t *rows)
{
    const lg_family_t *family = holdout->application.model->family;
    const double *eta = rows->score;
    double *risks;
    LG_CHECK(LG_TAKE(&holdout->application.arena, risks, rows->n));
    family->risks(rows->n, eta, risks);
    for (int64_t i = 0; i < rows->n; i++)
        if (!isfinite(eta[i])) risks[i] = isnan(eta[i]) ? eta[i] : (double)(eta[i] > 0);
    holdout->n_capped = lg_cap(rows->n, risks, 1);
    rows->score = risks;
    return lg_add_log_odds(family, eta, &holdout->application.arena, rows);
}

logit_status_t lg_holdout_score(lg_holdout_t *holdout, const logit_frame_t *frame, bool as_risks,
                                lg_scored_t *out)
{
    lg_frame_predictor_t *application = &holdout->application;
    const lg_design_t *design = application->design;
    LG_CHECK(
        lg_frame_reread(frame, &application->dialect, holdout->options, true, &holdout->frame));
    const int64_t n_present = holdout->frame->n_series;
    if (application->fills) LG_CHECK(lg_add_absent_columns(design, &holdout->frame));
    holdout->n_absent = holdout->frame->n_series - n_present;
    frame = holdout->frame;
    const char *weights = lg_option_text(holdout->options, LG_OPT_weights);
    LG_CHECK(LG_GOT(!weights || (holdout->weights = lg_arena_copy(&application->arena, weights))));
    if (holdout->lacks_weights) LG_CHECK(lg_check_unweighted(application->model, frame->n_rows));
    LG_CHECK(inherit_weight_kind(holdout));
    *out = (lg_scored_t){frame->n_rows};
    LG_CHECK(find_predictions(holdout, &out->score));
    const bool linear =
        !holdout->predicted || lg_option_flag(holdout->given, LG_OPT_predicted_linear);
    return as_risks && linear && out->score ? score_as_risks(holdout, out) : LOGIT_OK;
}

static logit_status_t make_source(lg_holdout_t *holdout, const logit_frame_t *frame, bool as_risks,
                                  lg_eval_source_t *out)
{
    lg_frame_predictor_t *application = &holdout->application;
    const lg_design_t *design = application->design;
    lg_scored_t rows;
    LG_CHECK(lg_holdout_score(holdout, frame, as_risks, &rows));
    *out = (lg_eval_source_t){
        .frame = holdout->frame,
        .outcome = holdout->outcome ? holdout->outcome : design->formula.outcome.label,
        /* A model of 0/1 can then be tested on no/yes. */
        .event = lg_is_polytomous(application->model) ||
                         lg_event_is_implied(design->event, design->non_event)
                     ? NULL
                     : design->event,
        .rows = rows,
        .score_name = as_risks ? "risk" : lg_eta_name(application->model),
        .predictors = application->columns,
        .n_predictors = application->n_columns,
        .level_risks = lg_is_polytomous(application->model) ? &holdout->level_risks : NULL,
    };
    if (holdout->counts) return split_counts(holdout, out);
    return holdout->outcome ? LOGIT_OK : find_own_outcome(application, out);
}

static void note_reading(const lg_holdout_t *holdout, logit_result_t *result)
{
    const int64_t n_undetermined = holdout->application.n_undetermined;
    const int64_t n_incomplete = holdout->application.n_incomplete;
    lg_result_say(result, "%s", "");
    if (holdout->counts)
        lg_result_note(result,
                       "The outcome counts events, so each row was split into one of its events "
                       "and one of its non-events, weighted by their counts%s%s.",
                       holdout->weights ? " times " : "", holdout->weights ? holdout->weights : "");
    if (holdout->n_capped)
        lg_result_note(result, "The model gives %lld rows a risk above 1, which is taken as 1.",
                       (long long)holdout->n_capped);
    if (holdout->lacks_weights)
        lg_result_note(result, "These rows lack the model's weights, so each counts once.");
    if (holdout->lacks_clusters)
        lg_result_note(result,
                       "These rows lack the model's clusters, so they count as independent.");
    if (holdout->lacks_survey)
        lg_result_note(result, "These rows lack a column of the model's strata, population "
                               "correction or domain, which is therefore not applied.");
    if (n_incomplete)
        lg_result_note(
            result,
            holdout->application.fills
                ? "%lld rows miss a predictor. Their risks are averaged over its likely values."
                : "%lld rows miss a predictor; option 'fill_missing' gives them a risk too.",
            (long long)n_incomplete);
    /* Or a misspelt name would pass for a model that performs badly. */
    for (int64_t k = holdout->n_absent; k > 0; k--)
        lg_result_note(result, "There is no column '%.100s', so every row misses it.",
                       holdout->frame->series[holdout->frame->n_series - k].name);
    if (n_undetermined)
        lg_result_note(result,
                       "Of the rows that were dropped, %lld have no risk because it rests on an "
                       "aliased term.",
                       (long long)n_undetermined);
}

logit_status_t lg_holdout_evaluate(lg_holdout_t *holdout, const logit_frame_t *frame,
                                   logit_result_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_result_t *result = NULL;
    lg_eval_source_t source;
    LG_TRY(make_source(holdout, frame, true, &source));
    if (holdout->sampled_counts)
        LG_FAIL(LOGIT_ERR_BAD_OPTION,
                "with sampling weights, an evaluation needs one outcome for each row, and "
                "the model's counts events");
    LG_TRY(lg_evaluate(&source, holdout->options, &holdout->application.pool, &result));
    note_reading(holdout, result);
done:
    return lg_result_finish(status, result, out);
}

static logit_status_t describe_rows(const lg_holdout_t *holdout, const lg_eval_input_t *input,
                                    logit_model_t *model)
{
    const int64_t n_dropped = input->source.rows.n - input->n_outside - input->complete.rows.n;
    const int64_t n_undetermined = holdout->application.n_undetermined;
    lg_text_t text = {0};
    lg_text_printf(&text, "Recalibrated to %lld rows",
                   (long long)(holdout->frame->n_rows - input->n_outside - n_dropped));
    if (input->in_domain) lg_text_printf(&text, " with %s", lg_row_test(holdout->options));
    if (holdout->lacks_domain)
        lg_text_add(&text, " (not only the model's domain, as they lack a column that it tests)");
    if (holdout->counts) lg_text_add(&text, " of counts");
    if (holdout->weights) lg_text_printf(&text, ", weighted by %s", holdout->weights);
    if (holdout->lacks_weights) lg_text_add(&text, ", unweighted as they lack the model's weights");
    if (n_dropped) lg_text_printf(&text, "; %lld dropped", (long long)n_dropped);
    if (n_undetermined)
        lg_text_printf(&text, ", %lld for an aliased term", (long long)n_undetermined);
    return lg_text_keep(&text, &model->arena, &model->recalibration.rows);
}

/* The new model was last fitted to these rows, so it reads others as they were read. */
static logit_status_t adopt_reading(const lg_holdout_t *holdout, const lg_eval_input_t *input,
                                    logit_model_t *model)
{
    const lg_design_t *old = model->design;
    lg_design_t *design = NULL;
    const logit_status_t status = lg_design_with_dialect(old, &holdout->frame->dialect, &design);
    model->design = design;
    lg_design_release(old);
    LG_CHECK(status);
    if (holdout->trials)
        LG_CHECK(LG_GOT(design->trials = lg_arena_copy(&design->arena, holdout->trials)));
    design->weights = NULL;
    design->weight_kind = LG_UNWEIGHTED;
    if (!holdout->weights) return LOGIT_OK;
    design->weight_kind = holdout->sampled_counts ? LG_SAMPLING : input->weight_kind;
    return LG_GOT(design->weights = lg_arena_copy(&design->arena, holdout->weights));
}

logit_status_t lg_holdout_recalibrate(lg_holdout_t *holdout, const logit_frame_t *frame,
                                      logit_model_t **out)
{
    lg_frame_predictor_t *application = &holdout->application;
    logit_status_t status = LOGIT_OK;
    lg_eval_source_t source;
    lg_eval_input_t input;
    logit_model_t *model = NULL;
    LG_TRY(make_source(holdout, frame, false, &source));
    LG_TRY(lg_eval_input_read(&source, holdout->options, &application->arena, &input));
    const lg_scored_t *rows = &input.complete.rows;
    const logit_dataset_t outcomes = {.x = {rows->n}, .y = rows->y, .weights = rows->weights};
    LG_TRY(lg_recalibrate(application->model, &outcomes, rows->score, holdout->options,
                          &application->pool, &model));
    LG_TRY(describe_rows(holdout, &input, model));
    if (model->design) LG_TRY(adopt_reading(holdout, &input, model));
    *out = model;
    model = NULL;
done:
    logit_model_free(model);
    return status;
}

logit_status_t logit_model_evaluate_frame(const logit_model_t *model, const logit_frame_t *frame,
                                          const char *outcome, const logit_options_t *options,
                                          logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_REQUIRE(frame);
    lg_holdout_t holdout;
    logit_status_t status =
        lg_holdout_start(model, outcome, options, "coded holdout eval", &holdout);
    if (status == LOGIT_OK) status = lg_holdout_choose_columns(&holdout, &frame->names);
    if (status == LOGIT_OK) status = lg_holdout_evaluate(&holdout, frame, out);
    lg_holdout_stop(&holdout);
    return status;
}

logit_status_t logit_model_recalibrate_frame(const logit_model_t *model, const logit_frame_t *frame,
                                             const char *outcome, const logit_options_t *options,
                                             logit_model_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_REQUIRE(frame);
    lg_holdout_t holdout;
    logit_status_t status =
        lg_holdout_start(model, outcome, options, "coded holdout recalibrate", &holdout);
    if (status == LOGIT_OK) status = lg_holdout_choose_columns(&holdout, &frame->names);
    if (status == LOGIT_OK) status = lg_holdout_recalibrate(&holdout, frame, out);
    lg_holdout_stop(&holdout);
    return status;
}
