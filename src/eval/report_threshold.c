/* What happens at the threshold. */
#include "eval/report.h"
#include "eval/rule.h"

static void say_threshold(const lg_report_t *report)
{
    const lg_evaluation_t *evaluation = report->evaluation;
    char number[LG_NUMBER_SIZE], buffer[LG_RULE_SIZE];
    const char *rule = lg_rule_describe(evaluation->options, buffer);
    lg_result_say(report->result, "%s", "");
    if (isnan(report->counts.tp)) {
        lg_result_say(report->result, "There is no threshold that is %s.", rule);
    } else if (isnan(report->threshold)) {
        lg_result_say(report->result, "At each subgroup's own threshold, %s", rule);
    } else {
        /* In full, since a rounded threshold may put a row on the other side. */
        lg_format_exact(report->threshold, number);
        lg_result_say(report->result, "At the threshold %s (positive: %s >= threshold)%s", number,
                      evaluation->study->source.score_name, *rule ? "," : "");
        if (*rule) lg_result_say(report->result, "%s", rule);
    }
}

static void add_confusion(const lg_report_t *report)
{
    const lg_confusion_t c = report->counts;
    const lg_field_t threshold = {{"threshold", LOGIT_DOUBLE}, report->threshold};
    const lg_field_t fields[] = {{{"tp", LOGIT_DOUBLE}, c.tp},
                                 {{"fp", LOGIT_DOUBLE}, c.fp},
                                 {{"fn", LOGIT_DOUBLE}, c.fn},
                                 {{"tn", LOGIT_DOUBLE}, c.tn}};
    lg_result_add_fields(report->result, "cut", LOGIT_FIELDS, 1, &threshold);
    lg_result_add_fields(report->result, "confusion", LOGIT_RECORD, LG_COUNT(fields), fields);
    if (isnan(c.tp)) return;
    lg_result_say(report->result, "  %-8s %14s %14s", "", "Event", "No event");
    lg_result_say(report->result, "  Positive %11.9g TP %11.9g FP", c.tp, c.fp);
    lg_result_say(report->result, "  Negative %11.9g FN %11.9g TN", c.fn, c.tn);
    lg_result_say(report->result, "%s", "");
}

static logit_status_t add_proportions(lg_report_t *report)
{
    static const lg_column_t columns[] = {
        {"measure", LOGIT_TEXT},  {"meaning", LOGIT_TEXT},   {"estimate", LOGIT_DOUBLE},
        {"ci_low", LOGIT_DOUBLE}, {"ci_high", LOGIT_DOUBLE}, {"count", LOGIT_DOUBLE},
        {"total", LOGIT_DOUBLE},
    };
    const lg_confusion_t c = report->counts;
    /* Those that count, and the rest of their denominator. */
    const double parts[LG_N_PROPORTIONS][2] = {
        [LG_SENSITIVITY] = {c.tp, c.fn},
        [LG_SPECIFICITY] = {c.tn, c.fp},
        [LG_PPV] = {c.tp, c.fp},
        [LG_NPV] = {c.tn, c.fn},
        [LG_FPR] = {c.fp, c.tn},
        [LG_FNR] = {c.fn, c.tp},
        [LG_ACCURACY] = {c.tp + c.tn, c.fp + c.fn},
        [LG_PREVALENCE] = {lg_events(report->rankings), lg_non_events(report->rankings)},
        [LG_POSITIVE_RATE] = {c.tp + c.fp, c.fn + c.tn},
    };
    logit_table_t *table = lg_result_new_table(report->result, "proportions", LOGIT_MEMBERS,
                                               LG_COUNT(columns), columns, LG_N_PROPORTIONS);
    LG_CHECK(LG_GOT(table));
    const int width = lg_format(NULL, 0, "%.9g", c.tp + c.fp + c.fn + c.tn);
    for (int m = 0; m < LG_N_PROPORTIONS; m++) {
        const lg_measure_words_t *words = &lg_measure_words[m];
        const double count = parts[m][0], total = count + parts[m][1];
        const lg_interval_t share = lg_wilson(count, total, report->evaluation->critical);
        const double row[] = {share.estimate, share.low, share.high, count, total};
        report->measures[m] = share;
        lg_table_texts(table, 0)[m] = words->name;
        lg_table_texts(table, 1)[m] = words->meaning;
        lg_set_cells(table, m, 2, LG_COUNT(row), row);
        char remark[3 * LG_NUMBER_SIZE];
        lg_format(remark, sizeof remark, "%*.9g/%-*.9g  %s", width, count, width, total,
                  words->meaning);
        if (!isnan(c.tp)) lg_say_estimate(report->result, words->label, share, LG_PERCENT, remark);
    }
    return LOGIT_OK;
}

/* Of a finding seen in some of the events and of the non-events (Simel, Samsa and Matchar 1991). */
static lg_interval_t likelihood_ratio(double seen_in_events, double other_events,
                                      double seen_in_rest, double other_rest, double critical)
{
    const double events = seen_in_events + other_events, rest = seen_in_rest + other_rest;
    const double variance =
        other_events / (seen_in_events * events) + other_rest / (seen_in_rest * rest);
    return lg_log_wald((seen_in_events / events) / (seen_in_rest / rest), sqrt(variance), critical);
}

static void add_ratio(const lg_report_t *report, const char *name, lg_interval_t ratio)
{
    const lg_field_t fields[] = {{{"estimate", LOGIT_DOUBLE}, ratio.estimate},
                                 {{"ci_low", LOGIT_DOUBLE}, ratio.low},
                                 {{"ci_high", LOGIT_DOUBLE}, ratio.high}};
    lg_result_add_fields(report->result, name, LOGIT_RECORD, LG_COUNT(fields), fields);
}

/* Bayes' rule, with the intervals of Mercaldo, Lau and Zhou (2007). */
static void add_predictive_values(const lg_report_t *report, lg_interval_t positive,
                                  lg_interval_t negative)
{
    const double prevalence = lg_option_number(report->evaluation->options, LG_OPT_prevalence);
    if (isnan(prevalence)) return;
    const double odds = prevalence / (1 - prevalence);
    const lg_interval_t ppv = {1 / (1 + 1 / (odds * positive.estimate)),
                               1 / (1 + 1 / (odds * positive.low)),
                               1 / (1 + 1 / (odds * positive.high))};
    const lg_interval_t npv = {1 / (1 + odds * negative.estimate), 1 / (1 + odds * negative.high),
                               1 / (1 + odds * negative.low)};
    const lg_field_t fields[] = {
        {{"prevalence", LOGIT_DOUBLE}, prevalence}, {{"ppv", LOGIT_DOUBLE}, ppv.estimate},
        {{"ppv_low", LOGIT_DOUBLE}, ppv.low},       {{"ppv_high", LOGIT_DOUBLE}, ppv.high},
        {{"npv", LOGIT_DOUBLE}, npv.estimate},      {{"npv_low", LOGIT_DOUBLE}, npv.low},
        {{"npv_high", LOGIT_DOUBLE}, npv.high},
    };
    lg_result_add_fields(report->result, "at_prevalence", LOGIT_RECORD, LG_COUNT(fields), fields);
    if (isnan(report->counts.tp)) return;
    lg_result_say(report->result, "  If the prevalence were %.6g%%:", 100 * prevalence);
    lg_say_estimate(report->result, "  PPV", ppv, LG_PERCENT, lg_measure_words[LG_PPV].meaning);
    lg_say_estimate(report->result, "  NPV", npv, LG_PERCENT, lg_measure_words[LG_NPV].meaning);
}

static void add_summaries(const lg_report_t *report)
{
    const lg_confusion_t c = report->counts;
    const double critical = report->evaluation->critical;
    const lg_interval_t positive = likelihood_ratio(c.tp, c.fn, c.fp, c.tn, critical);
    const lg_interval_t negative = likelihood_ratio(c.fn, c.tp, c.tn, c.fp, critical);
    const double f1 = 2 * c.tp / (2 * c.tp + c.fp + c.fn);
    const double mcc = (c.tp * c.tn - c.fp * c.fn) /
                       sqrt((c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn));
    const double youden =
        report->measures[LG_SENSITIVITY].estimate - report->measures[LG_FPR].estimate;
    const lg_field_t fields[] = {{{"f1", LOGIT_DOUBLE}, f1},
                                 {{"mcc", LOGIT_DOUBLE}, mcc},
                                 {{"youden_index", LOGIT_DOUBLE}, youden}};
    logit_result_t *result = report->result;
    add_ratio(report, "lr_positive", positive);
    add_ratio(report, "lr_negative", negative);
    lg_result_add_fields(result, "summaries", LOGIT_FIELDS, LG_COUNT(fields), fields);
    if (!isnan(c.tp)) {
        lg_say_estimate(result, "Likelihood ratio +", positive, LG_DECIMAL,
                        "a positive multiplies odds by this");
        lg_say_estimate(result, "Likelihood ratio -", negative, LG_DECIMAL,
                        "a negative multiplies odds by this");
        lg_say_estimate(result, "Youden's index", lg_point(youden), LG_DECIMAL, "");
        lg_say_estimate(result, "F1", lg_point(f1), LG_DECIMAL, "");
        lg_say_estimate(result, "Matthews correlation", lg_point(mcc), LG_DECIMAL, "");
    }
    add_predictive_values(report, positive, negative);
}

logit_status_t lg_report_threshold(lg_report_t *report)
{
    say_threshold(report);
    add_confusion(report);
    LG_CHECK(add_proportions(report));
    add_summaries(report);
    return LOGIT_OK;
}
