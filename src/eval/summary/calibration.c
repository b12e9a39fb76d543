/* Calibration: the line, the curve, bins of risk and the Hosmer-Lemeshow test. */
#include "eval/calibration_curve.h"
#include "eval/calibration_line.h"
#include "eval/order.h"
#include "eval/summary/summary.h"
#include "math/distributions.h"

enum { CURVE_POINTS = 101, HISTOGRAM_BINS = 50 };

static void add_scores(logit_result_t *result, lg_risk_scores_t scores, lg_interval_t brier)
{
    const lg_field_t fields[] = {{{"brier", LOGIT_DOUBLE}, scores.brier},
                                 {{"brier_low", LOGIT_DOUBLE}, brier.low},
                                 {{"brier_high", LOGIT_DOUBLE}, brier.high},
                                 {{"scaled_brier", LOGIT_DOUBLE}, scores.scaled_brier},
                                 {{"log_loss", LOGIT_DOUBLE}, scores.log_loss}};
    lg_result_add_fields(result, "scores", LOGIT_FIELDS, LG_COUNT(fields), fields);
}

/* A mean of squared errors, with limits on its log odds since those are skewed. */
static logit_status_t find_brier(lg_eval_summary_t *summary, lg_risk_scores_t scores,
                                 lg_interval_t *out)
{
    const lg_scored_t *rows = &summary->data->rows;
    lg_statistic_t brier = {scores.brier, .df = scores.total - 1, LG_LOGIT_WALD, scores.total};
    double *errors = NULL, squares = 0;
    if (summary->units) LG_CHECK(LG_TAKE(&summary->arena, errors, rows->n));
    for (int64_t i = 0; i < rows->n; i++) {
        const double error = (rows->y[i] - rows->score[i]) * (rows->y[i] - rows->score[i]);
        squares += lg_weight_of(rows, i) * (error - scores.brier) * (error - scores.brier);
        if (errors) errors[i] = error;
    }
    brier.std_error = sqrt(squares / (scores.total * (scores.total - 1)));
    if (errors)
        LG_CHECK(lg_jackknife_ratio(summary->units, rows, errors, NULL, &summary->arena, &brier));
    *out = lg_summary_interval(summary, brier);
    return LOGIT_OK;
}

/* For independent rows, the variance of log O/E is that of the log of a binomial count (Debray and
 * others 2017). */
static logit_status_t find_observed_to_expected(lg_eval_summary_t *summary, lg_risk_scores_t scores,
                                                lg_statistic_t *out)
{
    const lg_scored_t *rows = &summary->data->rows;
    const double variance = (1 - scores.observed / scores.total) / scores.observed;
    lg_statistic_t ratio = lg_normal_statistic(scores.observed / scores.expected, NAN, LG_LOG_WALD);
    if (variance > 0) ratio.std_error = ratio.value * sqrt(variance);
    if (summary->units && variance > 0)
        LG_CHECK(lg_jackknife_ratio(summary->units, rows, rows->y, rows->score, &summary->arena,
                                    &ratio));
    ratio.limits = LG_LOG_WALD;
    *out = ratio;
    return LOGIT_OK;
}

/* Sampling weights give shares of events, but no numbers of them. */
static const char *show_expected(const lg_eval_summary_t *summary, lg_risk_scores_t scores,
                                 char buffer[LG_PHRASE_SIZE])
{
    char observed[LG_NUMBER_SIZE], expected[LG_NUMBER_SIZE];
    if (lg_is_weighted_sample(summary))
        lg_format(buffer, LG_PHRASE_SIZE, "%s observed, %s expected",
                  lg_show_number(scores.observed / scores.total, LG_PERCENT, observed),
                  lg_show_number(scores.expected / scores.total, LG_PERCENT, expected));
    else
        lg_format(buffer, LG_PHRASE_SIZE, "%.9g observed, %.1f expected", scores.observed,
                  scores.expected);
    return buffer;
}

static logit_status_t add_measures(lg_eval_summary_t *summary, lg_risk_scores_t scores,
                                   const lg_calibration_curve_t *curve)
{
    logit_result_t *result = summary->result;
    const lg_interval_t intercept =
        lg_summary_interval(summary, summary->measures[LG_CALIBRATION_INTERCEPT]);
    const lg_interval_t slope =
        lg_summary_interval(summary, summary->measures[LG_CALIBRATION_SLOPE]);
    lg_statistic_t observed_to_expected;
    lg_interval_t brier;
    LG_CHECK(find_observed_to_expected(summary, scores, &observed_to_expected));
    LG_CHECK(find_brier(summary, scores, &brier));
    const lg_interval_t ratio = lg_summary_interval(summary, observed_to_expected);
    const lg_field_t fields[] = {
        {{"intercept", LOGIT_DOUBLE}, intercept.estimate},
        {{"intercept_low", LOGIT_DOUBLE}, intercept.low},
        {{"intercept_high", LOGIT_DOUBLE}, intercept.high},
        {{"slope", LOGIT_DOUBLE}, slope.estimate},
        {{"slope_low", LOGIT_DOUBLE}, slope.low},
        {{"slope_high", LOGIT_DOUBLE}, slope.high},
        {{"slope_std_error", LOGIT_DOUBLE}, summary->measures[LG_CALIBRATION_SLOPE].std_error},
        {{"oe_ratio", LOGIT_DOUBLE}, ratio.estimate},
        {{"oe_low", LOGIT_DOUBLE}, ratio.low},
        {{"oe_high", LOGIT_DOUBLE}, ratio.high},
        {{"oe_std_error", LOGIT_DOUBLE}, observed_to_expected.std_error},
        {{"expected", LOGIT_DOUBLE}, lg_is_weighted_sample(summary) ? NAN : scores.expected},
        {{"ici", LOGIT_DOUBLE}, curve->ici},
        {{"e_max", LOGIT_DOUBLE}, curve->e_max},
        {{"knots", LOGIT_DOUBLE}, curve->model ? (double)curve->knots.count : NAN},
    };
    lg_result_add_fields(result, "calibration", LOGIT_RECORD, LG_COUNT(fields), fields);
    add_scores(result, scores, brier);

    char counts[LG_PHRASE_SIZE];
    lg_say_estimate(result, "Observed / expected", ratio, LG_DECIMAL,
                    show_expected(summary, scores, counts));
    lg_say_estimate(result, "Intercept", intercept, LG_DECIMAL,
                    lg_measure_words[LG_CALIBRATION_INTERCEPT].meaning);
    lg_say_estimate(result, "Slope", slope, LG_DECIMAL,
                    lg_measure_words[LG_CALIBRATION_SLOPE].meaning);
    lg_say_estimate(result, "Mean error (ICI)", lg_point(curve->ici), LG_PERCENT,
                    "of risks, against a smooth curve");
    lg_say_estimate(result, "Largest error (Emax)", lg_point(curve->e_max), LG_PERCENT, "");
    lg_say_estimate(result, "Brier score", brier, LG_DECIMAL, "mean squared error");
    lg_say_estimate(result, "Scaled Brier score", lg_point(scores.scaled_brier), LG_DECIMAL,
                    "0 is no better than the prevalence");
    lg_say_estimate(result, "Log loss", lg_point(scores.log_loss), LG_DECIMAL, "");
    return LOGIT_OK;
}

/* Its statistic is a chi-square only for independent rows. */
static void add_test(const lg_eval_summary_t *summary, int64_t n, const lg_risk_bin_t *bins)
{
    logit_result_t *result = summary->result;
    const double chi2 = summary->units ? NAN : lg_hosmer_lemeshow(n, bins);
    const double df_new = summary->units ? NAN : (double)n, df = n > 2 ? df_new - 2 : NAN;
    const double p = lg_chi_square_p_value(chi2, df), p_new = lg_chi_square_p_value(chi2, df_new);
    const lg_field_t fields[] = {{{"chi2", LOGIT_DOUBLE}, chi2},
                                 {{"df", LOGIT_DOUBLE}, df},
                                 {{"p_value", LOGIT_DOUBLE}, p},
                                 {{"df_external", LOGIT_DOUBLE}, df_new},
                                 {{"p_value_external", LOGIT_DOUBLE}, p_new}};
    lg_result_add_fields(result, "hosmer_lemeshow", LOGIT_RECORD, LG_COUNT(fields), fields);
    if (summary->units) return;
    char text[LG_NUMBER_SIZE], remark[3 * LG_NUMBER_SIZE];
    lg_format(remark, sizeof remark, "%s (%lld df) for new rows", lg_show_p_value(p_new, text),
              (long long)n);
    lg_say_estimate(result, "Hosmer-Lemeshow", lg_point(chi2), LG_DECIMAL, remark);
    if (n > 2)
        lg_result_say(result, "%*s%s (%.0f df) for training rows", LG_REMARK_COLUMN, "",
                      lg_show_p_value(p, text), df);
}

static void say_bins(logit_result_t *result, const logit_table_t *table)
{
    lg_result_heading(result, "  %-18s %10s %10s %10s %9s", "Risks", "Rows", "Events", "Predicted",
                      "Observed");
    for (int64_t k = 0; k < table->n_rows; k++) {
        static const char *const names[] = {"risk_low", "risk_high", "predicted",
                                            "observed", "ci_low",    "ci_high"};
        char buffers[LG_COUNT(names)][LG_NUMBER_SIZE];
        const char *cell[LG_COUNT(names)];
        for (int c = 0; c < LG_COUNT(names); c++)
            cell[c] = lg_show_number(lg_column_doubles(table, names[c])[k], LG_PERCENT, buffers[c]);
        lg_result_say(result, "  %7s to %-7s %10.9g %10.9g %10s %9s  (%s to %s)", cell[0], cell[1],
                      lg_column_doubles(table, "total")[k], lg_column_doubles(table, "events")[k],
                      cell[2], cell[3], cell[4], cell[5]);
    }
}

/* A bin's rows are a domain of the design, as a subgroup's are. */
static logit_status_t find_observed(lg_eval_summary_t *summary, lg_groups_t order,
                                    lg_risk_bin_t bin, lg_statistic_t *out)
{
    *out = lg_binomial_statistic(bin.events, bin.events + bin.non_events);
    if (!summary->units) return LOGIT_OK;
    const lg_scored_t *rows = &summary->data->rows;
    const int32_t first = order.starts[bin.top];
    lg_domain_t units;
    LG_CHECK(lg_domain_of(summary->units->sampling, rows, order.starts[bin.bottom + 1] - first,
                          order.items + first, &summary->arena, &units));
    return lg_jackknife_ratio(&units, rows, rows->y, NULL, &summary->arena, out);
}

static logit_status_t add_bins(lg_eval_summary_t *summary)
{
    static const lg_column_t columns[] = {
        {"risk_low", LOGIT_DOUBLE}, {"risk_high", LOGIT_DOUBLE}, {"total", LOGIT_DOUBLE},
        {"events", LOGIT_DOUBLE},   {"expected", LOGIT_DOUBLE},  {"predicted", LOGIT_DOUBLE},
        {"observed", LOGIT_DOUBLE}, {"ci_low", LOGIT_DOUBLE},    {"ci_high", LOGIT_DOUBLE},
        {"clusters", LOGIT_DOUBLE},
    };
    const int64_t most = lg_option_integer(summary->evaluation->options, LG_OPT_calibration_bins);
    lg_risk_bin_t *bins;
    LG_CHECK(LG_TAKE(&summary->arena, bins, most));
    const lg_scored_t *rows = &summary->data->rows;
    const lg_ranking_t *people = summary->people;
    const int64_t n = lg_risk_bins(summary->rankings, people, most, bins);
    lg_groups_t order = {0};
    if (summary->units)
        LG_CHECK(lg_order_rows(people, rows->n, summary->steps[0], &summary->arena, &order));
    add_test(summary, n, bins);
    logit_table_t *table = lg_result_new_table(summary->result, "calibration_table", LOGIT_ROWS,
                                               LG_COUNT(columns) - !rows->clusters, columns, n);
    LG_CHECK(LG_GOT(table));
    for (int64_t k = 0; k < n; k++) {
        const lg_risk_bin_t bin = bins[k];
        const double events = people->tp[bin.bottom] - people->tp[bin.top - 1];
        lg_statistic_t observed;
        LG_CHECK(find_observed(summary, order, bin, &observed));
        const lg_interval_t seen = lg_summary_interval(summary, observed);
        const double row[] = {bin.low,
                              bin.high,
                              events + (people->fp[bin.bottom] - people->fp[bin.top - 1]),
                              events,
                              lg_is_weighted_sample(summary) ? NAN : bin.expected_events,
                              bin.expected_events / (bin.events + bin.non_events),
                              seen.estimate,
                              seen.low,
                              seen.high,
                              (double)observed.n_units};
        lg_set_cells(table, k, 0, table->n_columns, row);
    }
    say_bins(summary->result, table);
    return LOGIT_OK;
}

/* Evenly spaced over the risks that the curve was fitted to. */
static logit_status_t add_curve(const lg_eval_summary_t *summary,
                                const lg_calibration_curve_t *curve)
{
    static const lg_column_t columns[] = {{"predicted", LOGIT_DOUBLE},
                                          {"observed", LOGIT_DOUBLE},
                                          {"ci_low", LOGIT_DOUBLE},
                                          {"ci_high", LOGIT_DOUBLE}};
    const double *top = summary->rankings->score + 1, *bottom = top + summary->rankings->n - 1;
    top += *top == 1;
    bottom -= *bottom == 0;
    const int64_t n = !curve->model ? 0 : top == bottom ? 1 : CURVE_POINTS;
    logit_table_t *table = lg_result_new_table(summary->result, "calibration_curve", LOGIT_ROWS,
                                               LG_COUNT(columns), columns, n);
    LG_CHECK(LG_GOT(table));
    const double critical = lg_t_critical(summary->evaluation->level, curve->df);
    for (int64_t k = 0; k < n; k++) {
        const double risk = fmin(*bottom + (*top - *bottom) * (double)k / (CURVE_POINTS - 1), *top);
        const lg_interval_t seen = lg_calibration_curve_at(curve, risk, critical);
        lg_set_cells(table, k, 0, 4, (double[]){risk, seen.estimate, seen.low, seen.high});
    }
    return LOGIT_OK;
}

/* Equal bins from 0 to a round risk, so that those of a rare event do not all fall in one. */
static logit_status_t add_distribution(const lg_eval_summary_t *summary)
{
    static const lg_column_t columns[] = {{"risk_low", LOGIT_DOUBLE},
                                          {"risk_high", LOGIT_DOUBLE},
                                          {"events", LOGIT_DOUBLE},
                                          {"non_events", LOGIT_DOUBLE}};
    const lg_ranking_t *ranking = summary->people;
    const double highest = fmax(ranking->score[1], 1e-9);
    const double decades = pow(10, floor(-log10(highest))), scaled = highest * decades;
    const double per_unit = HISTOGRAM_BINS * decades * (scaled > 0.5 ? 1 : scaled > 0.2 ? 2 : 5);
    logit_table_t *table = lg_result_new_table(summary->result, "risk_distribution", LOGIT_ROWS,
                                               LG_COUNT(columns), columns, HISTOGRAM_BINS);
    LG_CHECK(LG_GOT(table));
    lg_confusion_t above = {0};
    for (int k = HISTOGRAM_BINS; k-- > 0;) {
        const lg_confusion_t from = lg_confusion_at(ranking, k / per_unit);
        const double row[] = {k / per_unit, (k + 1) / per_unit, from.tp - above.tp,
                              from.fp - above.fp};
        lg_set_cells(table, k, 0, LG_COUNT(row), row);
        above = from;
    }
    return LOGIT_OK;
}

static logit_status_t fit_lines(lg_eval_summary_t *summary, const lg_log_odds_t *log_odds)
{
    const lg_evaluation_t *evaluation = summary->evaluation;
    lg_calibration_line_t line;
    if (log_odds->contradicted) return LOGIT_OK;
    LG_CHECK(lg_calibration_line(&log_odds->rows, true, evaluation->pool, &line));
    lg_statistic_t *intercept = &summary->measures[LG_CALIBRATION_INTERCEPT];
    lg_statistic_t *slope = &summary->measures[LG_CALIBRATION_SLOPE], both[2];
    *intercept = lg_normal_statistic(line.intercept.value, line.intercept.std_error, LG_WALD);
    *slope = lg_normal_statistic(line.slope.value, line.slope.std_error, LG_WALD);
    if (!summary->units) return LOGIT_OK;

    const lg_scored_t *rows = &log_odds->rows;
    const lg_fitted_t level = {1, &line.intercept.value, .offset = rows->score};
    const lg_fitted_t sloped = {2, (double[]){line.joint_intercept, slope->value}, &rows->score};
    if (!isnan(intercept->value))
        LG_CHECK(lg_jackknife_fit(summary->units, rows, level, &summary->arena, intercept));
    if (isnan(slope->value)) return LOGIT_OK;
    LG_CHECK(lg_jackknife_fit(summary->units, rows, sloped, &summary->arena, both));
    *slope = both[1];
    return LOGIT_OK;
}

/* The same measures with the non-events reweighted to the population's prevalence. */
static logit_status_t add_at_prevalence(lg_eval_summary_t *summary)
{
    const lg_evaluation_t *evaluation = summary->evaluation;
    const double scale = lg_non_event_scale(summary->rankings, evaluation->prevalence);
    if (isnan(evaluation->prevalence) || isnan(scale)) return LOGIT_OK;
    lg_scored_t rows = summary->data->rows;
    double *weights;
    LG_CHECK(LG_TAKE(&summary->arena, weights, rows.n));
    for (int64_t i = 0; i < rows.n; i++)
        weights[i] = lg_weight_of(&rows, i) * (rows.y[i] ? 1 : scale);
    rows.weights = weights;
    lg_log_odds_t log_odds;
    lg_calibration_line_t line = {{NAN}, {NAN}};
    LG_CHECK(lg_log_odds_of(&rows, &summary->arena, &log_odds));
    if (!log_odds.contradicted)
        LG_CHECK(lg_calibration_line(&log_odds.rows, true, evaluation->pool, &line));
    const lg_risk_scores_t scores = lg_risk_scores(&rows);
    const lg_field_t fields[] = {
        {{"oe_ratio", LOGIT_DOUBLE, "Observed / expected"}, scores.observed / scores.expected},
        {{"intercept", LOGIT_DOUBLE, "Intercept"}, line.intercept.value},
        {{"slope", LOGIT_DOUBLE, "Slope"}, line.slope.value},
        {{"brier", LOGIT_DOUBLE, "Brier score"}, scores.brier},
        {{"scaled_brier", LOGIT_DOUBLE, "Scaled Brier score"}, scores.scaled_brier},
        {{"log_loss", LOGIT_DOUBLE, "Log loss"}, scores.log_loss},
    };
    logit_result_t *result = summary->result;
    lg_result_add_fields(result, "calibration_at_prevalence", LOGIT_RECORD, LG_COUNT(fields),
                         fields);
    lg_result_heading(result, "Calibration if the prevalence were %.6g%%",
                      100 * evaluation->prevalence);
    for (const lg_field_t *field = fields; field < fields + LG_COUNT(fields); field++)
        lg_say_estimate(result, field->column.label, lg_point(field->number), LG_DECIMAL, "");
    return LOGIT_OK;
}

static void note_limits(const lg_eval_summary_t *summary, const lg_log_odds_t *log_odds)
{
    const bool both_classes = !isnan(summary->measures[LG_AUC].value);
    if (log_odds->contradicted)
        lg_result_note(summary->result, "A risk of exactly 0 or 1 was wrong, so the log loss is "
                                        "infinite and there is no calibration intercept or slope.");
    else if (both_classes && isnan(summary->measures[LG_CALIBRATION_SLOPE].value))
        lg_result_note(summary->result, "There is no calibration slope: the risks do not vary, or "
                                        "they separate the events from the rest.");
}

logit_status_t lg_summarise_calibration(lg_eval_summary_t *summary)
{
    const lg_evaluation_t *evaluation = summary->evaluation;
    const lg_scored_t *rows = &summary->data->rows;
    if (!evaluation->are_risks) {
        const lg_field_t none = {{"calibration", LOGIT_DOUBLE}, NAN};
        lg_result_add_fields(summary->result, "no_calibration", LOGIT_FIELDS, 1, &none);
        add_scores(summary->result, (lg_risk_scores_t){NAN, NAN, NAN}, lg_point(NAN));
        if (summary->group) return LOGIT_OK;
        lg_result_say(summary->result, "%s", "");
        lg_result_note(summary->result, "The scores are not all from 0 to 1, so they are not risks "
                                        "and have no calibration or net benefit.");
        return LOGIT_OK;
    }
    logit_status_t status = LOGIT_OK;
    lg_log_odds_t log_odds;
    lg_calibration_curve_t curve = {0};
    const int knots = (int)lg_option_integer(evaluation->options, LG_OPT_calibration_knots);
    LG_TRY(lg_log_odds_of(rows, &summary->arena, &log_odds));
    LG_TRY(fit_lines(summary, &log_odds));
    LG_TRY(lg_calibration_curve_fit(rows, summary->people, &log_odds, knots, evaluation->pool,
                                    &curve));
    LG_TRY(add_at_prevalence(summary));
    char own[LG_PHRASE_SIZE];
    lg_result_heading(summary->result, "Calibration%s", lg_own_prevalence(summary, own));
    note_limits(summary, &log_odds);
    LG_TRY(add_measures(summary, lg_risk_scores(rows), &curve));
    LG_TRY(add_bins(summary));
    if (lg_option_flag(evaluation->options, LG_OPT_curves)) {
        if (summary->units && curve.model)
            LG_TRY(lg_calibration_curve_jackknife(summary->units, &log_odds, evaluation->pool,
                                                  &curve));
        LG_TRY(add_curve(summary, &curve));
        LG_TRY(add_distribution(summary));
    }
done:
    logit_model_free(curve.model);
    return status;
}
