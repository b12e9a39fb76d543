#include "infer/effect_table.h"

#include "math/distributions.h"

void lg_record_level(const lg_infer_context_t *context, logit_result_t *result)
{
    const lg_field_t level = {{"level", LOGIT_DOUBLE}, context->level};
    if (isnan(lg_result_number(result, "level", NULL)))
        lg_result_add_fields(result, "confidence", LOGIT_FIELDS, 1, &level);
}

logit_table_t *lg_new_effects(const lg_infer_context_t *context, logit_result_t *result,
                              const char *name, const char *key, int groups, int64_t n_rows)
{
    char low[LG_NUMBER_SIZE], high[LG_NUMBER_SIZE];
    lg_limit_labels(context->level, low, high);
    const bool normal = !lg_has_t_limits(context->model);
    const lg_method_t *method = &context->model->method;
    const char *p_label = method->firth && method->profile ? "p-value"
                          : normal                         ? "Pr(>|z|)"
                                                           : "Pr(>|t|)";
    const struct {
        int group;
        lg_column_t column;
    } all[] = {
        {LG_WITH_TEST, {"estimate", LOGIT_DOUBLE, "Estimate"}},
        {LG_WITH_TEST, {"std_error", LOGIT_DOUBLE, "Std. Error"}},
        {LG_WITH_TEST, {"z", LOGIT_DOUBLE, normal ? "z value" : "t value"}},
        {LG_WITH_TEST, {"p_value", LOGIT_DOUBLE, p_label, LG_P_VALUE}},
        {LG_WITH_TEST, {"ci_low", LOGIT_DOUBLE, low}},
        {LG_WITH_TEST, {"ci_high", LOGIT_DOUBLE, high}},
        {LG_WITH_ODDS_RATIO, {"odds_ratio", LOGIT_DOUBLE, "Odds ratio"}},
        {LG_WITH_ODDS_RATIO, {"or_low", LOGIT_DOUBLE, low}},
        {LG_WITH_ODDS_RATIO, {"or_high", LOGIT_DOUBLE, high}},
        {LG_WITH_RISKS, {"risk", LOGIT_DOUBLE, "Risk"}},
        {LG_WITH_RISKS, {"reference_risk", LOGIT_DOUBLE, "Reference"}},
        {LG_WITH_RISKS | LG_WITH_RISK_RATIO, {"risk_ratio", LOGIT_DOUBLE, "Risk ratio"}},
        {LG_WITH_RISKS | LG_WITH_RISK_RATIO, {"rr_low", LOGIT_DOUBLE, low}},
        {LG_WITH_RISKS | LG_WITH_RISK_RATIO, {"rr_high", LOGIT_DOUBLE, high}},
    };
    lg_column_t columns[2 + LG_COUNT(all) + 2L * LG_N_POOLED_COLUMNS] = {{key, LOGIT_TEXT, ""}};
    int64_t count = 1;
    for (int64_t c = 0; c < LG_COUNT(all); c++)
        if (groups & all[c].group) columns[count++] = all[c].column;
    if ((groups & LG_WITH_RISKS) && lg_is_pooled(context->model)) {
        columns[count++] = (lg_column_t){"rr_df", LOGIT_DOUBLE, "Df"};
        columns[count++] = (lg_column_t){"rr_fmi", LOGIT_DOUBLE, "FMI"};
        columns[count++] = (lg_column_t){"rr_mc_error", LOGIT_DOUBLE, "MC error"};
    }
    if (groups & LG_WITH_TEST) count += lg_pooled_columns(context->model, columns + count);
    if ((groups & LG_WITH_OUTCOME) && lg_is_polytomous(context->model))
        columns[count++] = (lg_column_t){"outcome", LOGIT_TEXT, "Outcome"};
    return lg_result_new_table(result, name, LOGIT_KEYED, count, columns, n_rows);
}

logit_status_t lg_name_effect(logit_table_t *table, int64_t row, const char *outcome,
                              const char *label)
{
    if (!outcome) return lg_table_set_text(table, 0, row, label);
    lg_text_t text = {0};
    lg_text_printf(&text, "%s:%s", outcome, label);
    LG_CHECK(lg_text_keep(&text, &table->arena, &lg_table_texts(table, 0)[row]));
    return lg_table_set_text(table, table->n_columns - 1, row, outcome);
}

logit_status_t lg_set_effects(const lg_infer_context_t *context, logit_table_t *table,
                              int64_t first, const char *label, const lg_comparison_t *effects,
                              int64_t stride)
{
    for (int64_t r = 0; r < context->n_risks; r++) {
        LG_CHECK(lg_name_effect(table, first + r, context->risks[r].label, label));
        lg_set_effect(context, table, first + r, effects[r * stride]);
    }
    return LOGIT_OK;
}

static void set_group(logit_table_t *table, int64_t row, const char *first, int count,
                      const double *values)
{
    const int64_t start = lg_table_find_column(table, first);
    if (start >= 0) lg_set_cells(table, row, start, count, values);
}

double lg_critical_value(const lg_infer_context_t *context, lg_pooled_error_t error)
{
    return lg_is_pooled(context->model) ? lg_t_critical(context->level, error.df)
                                        : context->critical;
}

static lg_profile_t wald_limits(const lg_infer_context_t *context, lg_estimate_t estimate,
                                lg_pooled_error_t error)
{
    const double margin = lg_critical_value(context, error) * estimate.std_error;
    return (lg_profile_t){estimate.value - margin, estimate.value + margin};
}

lg_profile_t lg_effect_limits(const lg_infer_context_t *context, const lg_comparison_t *effect)
{
    return effect->profiled ? effect->profile
                            : wald_limits(context, effect->difference, effect->error);
}

void lg_set_effect(const lg_infer_context_t *context, logit_table_t *table, int64_t row,
                   lg_comparison_t effect)
{
    const double value = effect.difference.value, error = effect.difference.std_error;
    const lg_profile_t limits = lg_effect_limits(context, &effect);
    const lg_profile_t ratio = effect.profiled
                                   ? effect.ratio_profile
                                   : wald_limits(context, effect.log_ratio, effect.ratio_error);
    const double df = lg_is_pooled(context->model) ? effect.error.df : context->model->df;
    const double p_value = effect.profiled && context->model->method.firth
                               ? lg_chi_square_p_value(limits.chi2, 1)
                               : lg_t_p_value(value / error, df);
    set_group(table, row, "estimate", 6,
              (double[]){value, error, value / error, p_value, limits.low, limits.high});
    set_group(table, row, "odds_ratio", 3,
              (double[]){lg_odds_ratio(context->model, value),
                         lg_odds_ratio(context->model, limits.low),
                         lg_odds_ratio(context->model, limits.high)});
    set_group(table, row, "risk", 2, (double[]){effect.risk, effect.reference_risk});
    set_group(table, row, "risk_ratio", 3,
              (double[]){exp(effect.log_ratio.value), exp(ratio.low), exp(ratio.high)});
    set_group(table, row, "rr_df", 3,
              (double[]){effect.ratio_error.df, effect.ratio_error.fmi,
                         exp(effect.log_ratio.value) * effect.ratio_error.mc_error});
    lg_set_pooled_cells(table, row, effect.error);
}

void lg_note_risks_above_one(const logit_table_t *table, logit_result_t *result)
{
    const double *risks = lg_column_doubles(table, "risk"),
                 *references = lg_column_doubles(table, "reference_risk");
    bool any = false;
    for (int64_t row = 0; risks && row < table->n_rows; row++)
        any |= risks[row] > 1 + 1e-9 || (references && references[row] > 1 + 1e-9);
    if (any)
        lg_result_note(result, "An adjusted risk is above 1, so the Poisson model does not hold "
                               "there; the logit link keeps risks below 1.");
}

void lg_note_undefined(const logit_table_t *table, const char *reason, logit_result_t *result)
{
    for (int64_t row = 0; row < table->n_rows; row++)
        if (isnan(lg_table_doubles(table, 1)[row]))
            lg_result_note(result, "The effect of %s is undefined: %s.",
                           lg_table_texts(table, 0)[row], reason);
}
