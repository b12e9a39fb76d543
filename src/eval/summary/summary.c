#include "eval/summary/summary.h"

#include "eval/order.h"
#include "eval/threshold_rule.h"

#include <string.h>

const lg_measure_words_t lg_measure_words[LG_N_MEASURES] = {
    [LG_SENSITIVITY] = {"sensitivity", "Sensitivity", "P(positive | event)"},
    [LG_SPECIFICITY] = {"specificity", "Specificity", "P(negative | no event)"},
    [LG_PPV] = {"ppv", "PPV", "P(event | positive)"},
    [LG_NPV] = {"npv", "NPV", "P(no event | negative)"},
    [LG_FPR] = {"fpr", "False-positive rate", "P(positive | no event)"},
    [LG_FNR] = {"fnr", "False-negative rate", "P(negative | event)"},
    [LG_ACCURACY] = {"accuracy", "Accuracy", "P(correct)"},
    [LG_PREVALENCE] = {"prevalence", "Prevalence", "P(event)"},
    [LG_POSITIVE_RATE] = {"positive_rate", "Called positive", "P(positive)"},
    [LG_AUC] = {"auc", "AUC", "P(an event outscores a non-event)"},
    [LG_CALIBRATION_INTERCEPT] = {"calibration_intercept", "Calibration intercept",
                                  "ideally 0; above it, risks are low"},
    [LG_CALIBRATION_SLOPE] = {"calibration_slope", "Calibration slope",
                              "ideally 1; below it, too extreme"},
};

static logit_status_t rank_score(lg_eval_summary_t *summary, int64_t k)
{
    const lg_evaluation_t *evaluation = summary->evaluation;
    /* The ROC table takes three of its columns straight from a ranking. */
    lg_arena_t *home = lg_option_flag(evaluation->options, LG_OPT_curves) ? &summary->result->arena
                                                                          : &summary->arena;
    lg_scored_t rows = summary->data->rows;
    if (k > 0) rows.score = summary->data->others[k - 1];
    if (summary->data->n_others || evaluation->sampling)
        LG_CHECK(LG_TAKE(&summary->arena, summary->steps[k], rows.n));
    LG_CHECK(lg_rank(&rows, evaluation->pool, home, summary->steps[k], &summary->rankings[k]));
    summary->people[k] = summary->rankings[k];
    if (!lg_is_weighted_sample(summary)) return LOGIT_OK;
    rows.weights = NULL;
    return lg_reweight_ranking(&summary->rankings[k], &rows, summary->steps[k], home,
                               &summary->people[k]);
}

logit_status_t lg_eval_summary_start(const lg_evaluation_t *evaluation, const lg_eval_rows_t *data,
                                     const char *group, lg_eval_summary_t *out)
{
    *out = (lg_eval_summary_t){evaluation, data, group,
                               evaluation->input->source.rows.n - evaluation->input->n_outside,
                               .threshold = NAN};
    for (int m = 0; m < LG_N_MEASURES; m++)
        out->measures[m] = lg_normal_statistic(NAN, NAN, LG_WALD);
    LG_CHECK(lg_result_new(&out->result));
    LG_CHECK(LG_TAKE(&out->arena, out->rankings, 1 + data->n_others));
    LG_CHECK(LG_TAKE(&out->arena, out->people, 1 + data->n_others));
    LG_CHECK(LG_TAKE_ZEROED(&out->arena, out->steps, 1 + data->n_others));
    for (int64_t k = 0; data->rows.score && k <= data->n_others; k++) LG_CHECK(rank_score(out, k));
    if (data->rows.score)
        LG_CHECK(lg_check_totals(lg_events(out->rankings), lg_non_events(out->rankings)));
    if (!evaluation->sampling) return LOGIT_OK;
    lg_domain_t *units;
    LG_CHECK(LG_TAKE(&out->arena, units, 1));
    out->units = units;
    return lg_domain_of(evaluation->sampling, &data->rows, data->rows.n, NULL, &out->arena, units);
}

logit_status_t lg_eval_summary_classify(lg_eval_summary_t *summary)
{
    const lg_evaluation_t *evaluation = summary->evaluation;
    if (lg_level_risks_of(evaluation)) return LOGIT_OK;
    LG_CHECK(
        lg_rule_apply(evaluation->options, summary->rankings, summary->group, &summary->threshold));
    summary->weighted = lg_confusion_at(summary->rankings, summary->threshold);
    summary->counts = lg_confusion_at(summary->people, summary->threshold);
    const lg_scored_t *rows = &summary->data->rows;
    for (int64_t i = 0; evaluation->kinds && !isnan(summary->threshold) && i < rows->n; i++)
        evaluation->kinds[lg_origin(summary->data, i)] =
            (uint8_t)(2 * (rows->y[i] == 0) + (rows->score[i] < summary->threshold));
    return LOGIT_OK;
}

static const char *show_own_prevalence(const lg_eval_summary_t *summary,
                                       char buffer[LG_NUMBER_SIZE])
{
    const lg_ranking_t *ranking = summary->rankings;
    return lg_show_number(lg_events(ranking) / lg_weight_through(ranking, ranking->n), LG_PERCENT,
                          buffer);
}

const char *lg_own_prevalence(const lg_eval_summary_t *summary, char buffer[LG_PHRASE_SIZE])
{
    char share[LG_NUMBER_SIZE];
    if (isnan(summary->evaluation->prevalence)) return "";
    lg_format(buffer, LG_PHRASE_SIZE, " in these rows, whose prevalence is %s",
              show_own_prevalence(summary, share));
    return buffer;
}

/* A subgroup's text need not repeat it. */
static void say_survey(const lg_eval_summary_t *summary)
{
    const logit_options_t *options = summary->evaluation->options;
    const char *strata = lg_option_text(options, LG_OPT_strata);
    const char *fpc = lg_option_text(options, LG_OPT_fpc);
    const char *domain = lg_option_text(options, LG_OPT_domain);
    logit_result_t *result = summary->result;
    if (strata)
        lg_result_say(result, "Strata of %s: %lld", strata, (long long)summary->units->n_strata);
    if (fpc) lg_result_say(result, "Finite-population correction: %s", fpc);
    if (domain) lg_result_say(result, "Domain: %s", domain);
    lg_result_say(result, "Intervals and tests: design-based (linearised), with t limits");
}

void lg_say_sampling(const lg_eval_summary_t *summary)
{
    const char *subset = lg_option_text(summary->evaluation->options, LG_OPT_subset);
    if (subset && !summary->group) lg_result_say(summary->result, "Subset: %s", subset);
    const lg_evaluation_t *evaluation = summary->evaluation;
    logit_result_t *result = summary->result;
    if (summary->group) {
        const lg_field_t kind = {{"weight_kind", LOGIT_TEXT},
                                 .text = lg_weight_kind_names[evaluation->input->weight_kind]};
        lg_result_add_fields(result, "weighting", LOGIT_FIELDS, 1, &kind);
        return;
    }
    lg_say_weights(evaluation->input->weight_kind,
                   lg_option_text(evaluation->options, LG_OPT_weights), result);
    if (summary->units && summary->units->strata)
        say_survey(summary);
    else if (summary->units)
        lg_result_say(result, "Intervals and tests: the jackknife over %s, with t limits",
                      summary->units->clusters ? "clusters" : "rows");
}

static void add_clusters(const lg_eval_summary_t *summary)
{
    const lg_domain_t *units = summary->units;
    const lg_scored_t *rows = &summary->data->rows;
    const char *name = summary->evaluation->input->cluster;
    const lg_field_t fields[] = {
        {{"n_clusters", LOGIT_DOUBLE}, (double)units->n},
        {{"event_clusters", LOGIT_DOUBLE}, (double)lg_units_with(units, rows, 1)},
        {{"non_event_clusters", LOGIT_DOUBLE}, (double)lg_units_with(units, rows, 0)},
    };
    lg_result_add_fields(summary->result, "clusters", LOGIT_FIELDS, LG_COUNT(fields), fields);
    lg_result_say(summary->result, "Clusters%s%s: %lld, of which %.0f have an event",
                  name ? " of " : "", name ? name : "", (long long)units->n, fields[1].number);
    if (units->n == 1)
        lg_result_note(summary->result,
                       "The rows are all in one cluster, so there are no intervals.");
}

static void add_sizes(const lg_eval_summary_t *summary)
{
    const lg_eval_input_t *input = summary->evaluation->input;
    logit_result_t *result = summary->result;
    const double n = (double)summary->data->rows.n, events = lg_events(summary->people);
    const double total = events + lg_non_events(summary->people);
    const double dropped = (double)summary->n_offered - n;
    const lg_field_t fields[] = {
        {{"n", LOGIT_DOUBLE}, n},
        {{"n_dropped", LOGIT_DOUBLE}, dropped},
        {{"events", LOGIT_DOUBLE}, events},
        {{"event", LOGIT_TEXT}, .text = input->source.event},
        {{"level", LOGIT_DOUBLE}, summary->evaluation->level},
        {{"score", LOGIT_TEXT}, .text = input->source.score_name},
    };
    lg_result_add_fields(result, "sizes", LOGIT_FIELDS, LG_COUNT(fields), fields);

    char share[LG_NUMBER_SIZE];
    if (!summary->group)
        lg_result_say(result, "Score: %s   Event: %s = %s   Intervals: %.6g%%",
                      input->source.score_name, input->source.outcome ? input->source.outcome : "y",
                      input->source.event, 100 * summary->evaluation->level);
    lg_say_sampling(summary);
    lg_result_say(result, "Rows: %.0f   Events: %.10g of %.10g (%s%s)", n, events, total,
                  show_own_prevalence(summary, share),
                  lg_is_weighted_sample(summary) ? " when weighted" : "");
    if (summary->data->rows.clusters) add_clusters(summary);
    if (dropped) lg_result_say(result, "Rows dropped for a missing value: %.0f", dropped);
    if (!summary->group && !isnan(summary->evaluation->prevalence))
        lg_result_note(
            result,
            "The decision curve, a threshold of least cost and what is named "
            "\"at_prevalence\" are for a prevalence of %.6g%%. All else is for these rows.",
            100 * summary->evaluation->prevalence);
    if (events == 0 || events == total)
        lg_result_note(result, "%s row is an event, so much is undefined.",
                       events ? "Every" : "No");
}

logit_status_t lg_eval_summary_write(lg_eval_summary_t *summary)
{
    if (lg_level_risks_of(summary->evaluation)) return lg_summarise_levels(summary);
    add_sizes(summary);
    LG_CHECK(lg_summarise_discrimination(summary));
    LG_CHECK(lg_report_progress(summary->evaluation->pool, "evaluating", NAN));
    LG_CHECK(lg_summarise_classification(summary));
    LG_CHECK(lg_summarise_curves(summary));
    /* Now, since a calibration fit that has no estimate overwrites the message. */
    LG_CHECK(summary->result->status);
    LG_CHECK(lg_summarise_calibration(summary));
    LG_CHECK(lg_report_progress(summary->evaluation->pool, "evaluating", NAN));
    LG_CHECK(lg_summarise_decision_curve(summary));
    if (lg_option_flag(summary->evaluation->options, LG_OPT_errors))
        LG_CHECK(lg_summarise_errors(summary));
    return summary->result->status;
}

const char *lg_show_number(double value, lg_number_style_t style, char buffer[LG_NUMBER_SIZE])
{
    if (!isfinite(value)) return isnan(value) ? "NA" : value > 0 ? "Inf" : "-Inf";
    const double gap = style == LG_PERCENT ? fmin(fabs(value), fabs(1 - value)) : fabs(value);
    const int decimals = gap > 1e-9 && gap < 0.01 ? 1 - (int)floor(log10(gap)) : 3;
    if (style == LG_PERCENT)
        lg_format(buffer, LG_NUMBER_SIZE, "%.*f%%", decimals - 2, 100 * value);
    else
        lg_format(buffer, LG_NUMBER_SIZE, gap < 1e6 ? "%.*f" : "%.*g", decimals,
                  gap > 1e-9 ? value : 0);
    return buffer;
}

const char *lg_show_p_value(double p, char buffer[LG_NUMBER_SIZE])
{
    if (isnan(p)) return "no p-value";
    if (p < 1e-4) return "p < 0.0001";
    lg_format(buffer, LG_NUMBER_SIZE, "p = %#.2g", p);
    return buffer;
}

void lg_add_interval(logit_result_t *result, const char *name, lg_interval_t value)
{
    const lg_field_t fields[] = {{{"estimate", LOGIT_DOUBLE}, value.estimate},
                                 {{"ci_low", LOGIT_DOUBLE}, value.low},
                                 {{"ci_high", LOGIT_DOUBLE}, value.high}};
    lg_result_add_fields(result, name, LOGIT_RECORD, LG_COUNT(fields), fields);
}

void lg_say_estimate(logit_result_t *result, const char *label, lg_interval_t value,
                     lg_number_style_t style, const char *remark)
{
    char estimate[LG_NUMBER_SIZE], low[LG_NUMBER_SIZE], high[LG_NUMBER_SIZE];
    char interval[3 * LG_NUMBER_SIZE] = "", line[LG_MESSAGE_SIZE];
    if (!isnan(value.low))
        lg_format(interval, sizeof interval, "(%s to %s)", lg_show_number(value.low, style, low),
                  lg_show_number(value.high, style, high));
    lg_format(line, sizeof line, "  %-21s %7s  %-19s %s", label,
              lg_show_number(value.estimate, style, estimate), interval, remark);
    int length = (int)strlen(line);
    while (line[length - 1] == ' ') length--;
    lg_result_say(result, "%.*s", length, line);
}
