/* Each class against the rest, or each cut of an ordinal outcome, is a binary outcome with a risk.
 * So it gets a binary evaluation of its own, and one table sets their calibration side by side. */
#include "eval/summary/summary.h"

/* Each column of that table, and the record of a binary result that it comes from. */
static const struct {
    lg_column_t column;
    const char *record, *field;
} sources[] = {
    {{"level", LOGIT_TEXT, "Level"}},
    {{"events", LOGIT_DOUBLE, "Events"}, "events"},
    {{"auc", LOGIT_DOUBLE, "AUC"}, "auc", "estimate"},
    {{"auc_low", LOGIT_DOUBLE, "from"}, "auc", "logit_low"},
    {{"auc_high", LOGIT_DOUBLE, "to"}, "auc", "logit_high"},
    {{"brier", LOGIT_DOUBLE, "Brier score"}, "brier"},
    {{"oe_ratio", LOGIT_DOUBLE, "O / E"}, "calibration", "oe_ratio"},
    {{"oe_low", LOGIT_DOUBLE, "from"}, "calibration", "oe_low"},
    {{"oe_high", LOGIT_DOUBLE, "to"}, "calibration", "oe_high"},
    {{"intercept", LOGIT_DOUBLE, "Intercept"}, "calibration", "intercept"},
    {{"intercept_low", LOGIT_DOUBLE, "from"}, "calibration", "intercept_low"},
    {{"intercept_high", LOGIT_DOUBLE, "to"}, "calibration", "intercept_high"},
    {{"slope", LOGIT_DOUBLE, "Slope"}, "calibration", "slope"},
    {{"slope_low", LOGIT_DOUBLE, "from"}, "calibration", "slope_low"},
    {{"slope_high", LOGIT_DOUBLE, "to"}, "calibration", "slope_high"},
    {{"ici", LOGIT_DOUBLE, "ICI"}, "calibration", "ici"},
};

static logit_status_t find_rows(const lg_eval_summary_t *whole, const lg_level_scores_t *scores,
                                const lg_level_scores_t *others, int64_t dichotomy,
                                lg_arena_t *arena, lg_eval_rows_t *out)
{
    const int64_t n_others = whole->evaluation->input->n_other_risks;
    const double **risks;
    LG_CHECK(LG_TAKE(arena, risks, n_others));
    *out = (lg_eval_rows_t){.n_others = n_others, risks, whole->data->origins};
    for (int64_t k = 0; k < n_others; k++) {
        LG_CHECK(lg_dichotomy(&others[k], dichotomy, arena, &out->rows));
        risks[k] = out->rows.score;
    }
    return lg_dichotomy(scores, dichotomy, arena, &out->rows);
}

static logit_status_t evaluate(const lg_eval_summary_t *whole, const lg_eval_rows_t *data,
                               const char *level, logit_result_t **out)
{
    logit_status_t status = LOGIT_OK;
    lg_eval_input_t input = *whole->evaluation->input;
    lg_evaluation_t evaluation = *whole->evaluation;
    lg_eval_summary_t summary = {0};
    char event[LG_MESSAGE_SIZE];
    lg_format(event, sizeof event, "%.200s%s", level,
              input.source.level_risks->kind == LG_ORDINAL ? " or higher" : "");
    input.source.level_risks = NULL, input.source.event = event, input.source.score_name = "risk";
    evaluation.input = &input, evaluation.are_risks = true;
    evaluation.n_other_risks = data->n_others;
    LG_TRY(lg_eval_summary_start(&evaluation, data, NULL, &summary));
    summary.n_offered = whole->n_offered;
    LG_TRY(lg_eval_summary_classify(&summary));
    LG_TRY(lg_eval_summary_write(&summary));
done:
    lg_arena_free(&summary.arena);
    return lg_result_finish(status, summary.result, out);
}

static logit_status_t add_dichotomy(const lg_eval_summary_t *whole, const lg_level_scores_t *scores,
                                    const lg_level_scores_t *others, int64_t dichotomy,
                                    logit_table_t *table, logit_result_t *reports)
{
    LG_SCOPED_ARENA(arena);
    char buffer[LG_LEVEL_NAME_SIZE];
    const char *level =
        lg_level_name(&scores->risks->levels, lg_level_of_dichotomy(scores, dichotomy), buffer);
    lg_eval_rows_t data;
    logit_result_t *own;
    LG_CHECK(lg_table_set_text(table, 0, dichotomy, level));
    LG_CHECK(find_rows(whole, scores, others, dichotomy, &arena, &data));
    LG_CHECK(evaluate(whole, &data, level, &own));
    for (int c = 1; c < LG_COUNT(sources); c++)
        lg_table_doubles(table, c)[dichotomy] =
            lg_result_number(own, sources[c].record, sources[c].field);
    lg_result_heading(reports, "-------- %s%s --------", level,
                      scores->ranked ? " or higher" : " against the rest");
    lg_result_add_child(reports, level, own);
    lg_result_show(reports, NULL, NULL);
    return reports->status;
}

/* Whether an option asks for what only the binary evaluations have. */
static bool shows_each(const logit_options_t *options)
{
    static const lg_option_t asking[] = {
        LG_OPT_threshold,   LG_OPT_target_sensitivity, LG_OPT_target_specificity,
        LG_OPT_youden,      LG_OPT_cost_ratio,         LG_OPT_thresholds,
        LG_OPT_partial_auc, LG_OPT_net_benefit,        LG_OPT_calibration_bins};
    for (int k = 0; k < LG_COUNT(asking); k++)
        if (lg_option_is_set(options, asking[k])) return true;
    return false;
}

logit_status_t lg_summarise_dichotomies(lg_eval_summary_t *summary, const lg_level_scores_t *scores,
                                        const lg_level_scores_t *others)
{
    logit_result_t *result = summary->result, *reports;
    lg_column_t columns[LG_COUNT(sources)];
    for (int c = 0; c < LG_COUNT(sources); c++) columns[c] = sources[c].column;
    logit_table_t *table =
        lg_result_new_table(result, "level_calibration", LOGIT_KEYED, LG_COUNT(columns), columns,
                            lg_n_dichotomies(scores));
    LG_CHECK(LG_GOT(table));
    if (scores->ranked)
        lg_result_show(result, "Each cut: the level or a higher one",
                       "level events auc auc_low auc_high brier");
    lg_result_show(result, scores->ranked ? "Calibration at each cut" : "Calibration of each level",
                   "level oe_ratio oe_low oe_high intercept slope slope_low slope_high ici");
    LG_CHECK(lg_result_new(&reports));
    lg_result_add_child(result, "dichotomies", reports);
    LG_CHECK(result->status);
    if (shows_each(summary->evaluation->options)) lg_result_show(result, NULL, NULL);
    for (int64_t d = 0; d < table->n_rows; d++)
        LG_CHECK(add_dichotomy(summary, scores, others, d, table, reports));
    return LOGIT_OK;
}
