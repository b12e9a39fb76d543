/* The AUC, its relatives, and comparisons with other scores. */
#include "eval/auc.h"
#include "eval/report.h"
#include "math/distributions.h"

static void add_auc(lg_report_t *report)
{
    const double critical = report->evaluation->critical;
    const lg_auc_t auc = lg_ranking_auc(report->rankings);
    const lg_interval_t interval = lg_auc_interval(auc, critical);
    report->measures[LG_AUC] = lg_wald(auc.estimate, auc.std_error, critical);
    const lg_field_t fields[] = {{{"estimate", LOGIT_DOUBLE}, auc.estimate},
                                 {{"std_error", LOGIT_DOUBLE}, auc.std_error},
                                 {{"ci_low", LOGIT_DOUBLE}, interval.low},
                                 {{"ci_high", LOGIT_DOUBLE}, interval.high}};
    lg_result_add_fields(report->result, "auc", LOGIT_RECORD, LG_COUNT(fields), fields);
    lg_say_estimate(report->result, "AUC", interval, LG_DECIMAL, lg_measure_words[LG_AUC].meaning);

    const lg_field_t precision = {{"average_precision", LOGIT_DOUBLE},
                                  lg_average_precision(report->rankings)};
    lg_result_add_fields(report->result, "precision", LOGIT_FIELDS, 1, &precision);
    lg_say_estimate(report->result, "Average precision", lg_point(precision.number), LG_DECIMAL,
                    "chance gives the prevalence");
}

static void add_partial_auc(const lg_report_t *report)
{
    const logit_options_t *options = report->evaluation->options;
    const double *bounds;
    if (!lg_option_numbers(options, LG_OPT_partial_auc, &bounds)) return;
    const double low = fmin(bounds[0], bounds[1]), high = fmax(bounds[0], bounds[1]);
    const double area = lg_partial_auc(
        report->rankings, lg_option_is(options, LG_OPT_partial_focus, "sensitivity"), low, high);
    /* McClish (1989) maps chance to 0.5 and perfection to 1, and is not defined below chance. */
    const double best = high - low, chance = best * (1 - (low + high) / 2);
    const double standardized = area >= chance ? (1 + (area - chance) / (best - chance)) / 2 : NAN;
    const char *focus = lg_option_text(options, LG_OPT_partial_focus);
    const lg_field_t fields[] = {{{"estimate", LOGIT_DOUBLE}, area},
                                 {{"standardized", LOGIT_DOUBLE}, standardized},
                                 {{"focus", LOGIT_TEXT}, .text = focus},
                                 {{"low", LOGIT_DOUBLE}, low},
                                 {{"high", LOGIT_DOUBLE}, high}};
    lg_result_add_fields(report->result, "partial_auc", LOGIT_RECORD, LG_COUNT(fields), fields);
    char remark[3 * LG_NUMBER_SIZE];
    lg_format(remark, sizeof remark, "%s from %.6g%% to %.6g%%", focus, 100 * low, 100 * high);
    lg_say_estimate(report->result, "Partial AUC", lg_point(area), LG_DECIMAL, remark);
    lg_say_estimate(report->result, "  standardised", lg_point(standardized), LG_DECIMAL,
                    "0.5 is chance, 1 is perfect");
}

static const lg_column_t comparison_columns[] = {
    {"score", LOGIT_TEXT},       {"auc", LOGIT_DOUBLE},     {"auc_difference", LOGIT_DOUBLE},
    {"std_error", LOGIT_DOUBLE}, {"ci_low", LOGIT_DOUBLE},  {"ci_high", LOGIT_DOUBLE},
    {"z", LOGIT_DOUBLE},         {"p_value", LOGIT_DOUBLE},
};

/* The paired DeLong test. The first comparison is also a record of its own. */
static logit_status_t add_comparison(const lg_report_t *report, logit_table_t *table, int64_t k)
{
    logit_result_t *result = report->result;
    const char *name = report->evaluation->study->other_names[k];
    const lg_ranking_t *other = &report->rankings[1 + k];
    const lg_auc_t auc = lg_ranking_auc(other);
    const double error = lg_paired_auc_error(&report->cohort->rows, report->rankings,
                                             report->steps[0], other, report->steps[1 + k]);
    const lg_interval_t gap = lg_wald(report->measures[LG_AUC].estimate - auc.estimate, error,
                                      report->evaluation->critical);
    const double z = error > 0 ? gap.estimate / error : NAN, p = lg_normal_p_value(z);
    const double row[] = {auc.estimate, gap.estimate, error, gap.low, gap.high, z, p};
    logit_table_t *tables[] = {table, table};
    if (k == 0)
        tables[1] = lg_result_new_table(result, "comparison", LOGIT_RECORD,
                                        LG_COUNT(comparison_columns), comparison_columns, 1);
    for (int t = 0; t < 2; t++) {
        LG_CHECK(LG_GOT(tables[t]));
        LG_CHECK(lg_table_set_text(tables[t], 0, k, name));
        lg_set_cells(tables[t], k, 1, LG_COUNT(row), row);
    }

    char shown[LG_NUMBER_SIZE], test[2 * LG_NUMBER_SIZE];
    lg_format(test, sizeof test, "paired DeLong test: %s", lg_show_p_value(p, shown));
    lg_result_say(result, "  Compared with %s:", name);
    lg_say_estimate(result, "  its AUC", lg_auc_interval(auc, report->evaluation->critical),
                    LG_DECIMAL, "");
    lg_say_estimate(result, "  advantage over it", gap, LG_DECIMAL, test);
    return LOGIT_OK;
}

logit_status_t lg_report_discrimination(lg_report_t *report)
{
    lg_say_heading(report->result, "Discrimination");
    add_auc(report);
    add_partial_auc(report);
    const int64_t n_others = report->cohort->n_others;
    if (n_others) {
        logit_table_t *table =
            lg_result_new_table(report->result, "comparisons", LOGIT_KEYED,
                                LG_COUNT(comparison_columns), comparison_columns, n_others);
        for (int64_t k = 0; k < n_others; k++) LG_CHECK(add_comparison(report, table, k));
    }
    return LOGIT_OK;
}
