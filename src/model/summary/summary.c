/* A model's summary: what summary(glm(...)) gives in R, and odds ratios. */
#include "model/summary/summary.h"

#include "base/result.h"
#include "base/text.h"
#include "math/distributions.h"
#include "model/limit.h"
#include "model/limit_interval.h"
#include "model/rubin.h"
#include "model/summary/sections.h"
#include "model/wald.h"

#include <math.h>

enum {
    TERM,
    ESTIMATE,
    STD_ERROR,
    Z,
    P_VALUE,
    CI_LOW,
    CI_HIGH,
    ODDS_RATIO,
    RISK_RATIO = ODDS_RATIO + 3,
    N_COLUMNS = RISK_RATIO + 3
};

/* How each family's coefficients are shown to people. */
static const struct {
    int ratio; /* the first of the three columns for exp(estimate) and its limits, or 0 */
    const char *title, *columns, *bare_columns, *reading;
} presentations[LG_N_FAMILIES] = {
    [LG_LOGIT] = {ODDS_RATIO, "Odds ratios:", "term odds_ratio or_low or_high",
                  "term estimate odds_ratio"},
    [LG_PROBIT] = {0, "Confidence intervals:", "term estimate ci_low ci_high", "term estimate",
                   "A coefficient is the change in the risk's normal quantile (z score), not a log "
                   "odds ratio."},
    [LG_CLOGLOG] = {0, "Confidence intervals:", "term estimate ci_low ci_high", "term estimate",
                    "A coefficient is the change in log(-log(1 - risk)): a log hazard ratio, not a "
                    "log odds ratio."},
    [LG_POISSON] =
        {RISK_RATIO, "Risk ratios:", "term risk_ratio rr_low rr_high", "term estimate risk_ratio",
         "A coefficient is a log risk ratio. The model does not keep predicted risks below 1."},
};

static void show_coefficients(const logit_model_t *model, bool wald, logit_result_t *result)
{
    const lg_family_id_t id = model->family->id;
    const int64_t first = lg_thresholds_not_shown(model);
    const bool with_ratios = !lg_is_polytomous(model) || lg_has_ratio(model, model->k - 1);
    if (!lg_has_covariance(model)) {
        lg_result_show_from(result, "Coefficients:",
                            with_ratios ? presentations[id].bare_columns : "term estimate", first);
    } else {
        lg_result_show_from(result, "Coefficients:",
                            lg_is_pooled(model) ? "term estimate std_error z df fmi p_value"
                            : wald              ? "term estimate std_error z p_value"
                                                : "term estimate std_error p_value",
                            first);
        lg_result_say(result, "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1");
        if (with_ratios)
            lg_result_show_from(result, presentations[id].title, presentations[id].columns,
                                model->n_thresholds);
    }
    if (lg_is_polytomous(model))
        lg_say_level_reading(model, result);
    else if (presentations[id].reading)
        lg_result_say(result, "%s", presentations[id].reading);
    else
        return;
    lg_result_say(result, "%s", "");
}

static lg_inference_t infer(const logit_model_t *model, int64_t j, double df, double critical)
{
    const double beta = model->coefficients[j], se = model->std_errors[j];
    lg_inference_t own = {beta, se, lg_t_p_value(beta / se, df), beta - critical * se,
                          beta + critical * se};
    if (model->limit && !isfinite(beta)) {
        const lg_profile_t interval =
            lg_limit_interval((lg_limit_estimate_t){beta, model->limit->bounds[j]});
        own.low = interval.low, own.high = interval.high;
    } else if (lg_is_profiled(model, j)) {
        own.low = model->profiles[j].low, own.high = model->profiles[j].high;
        if (model->method.firth) own.p_value = lg_chi_square_p_value(model->profiles[j].chi2, 1);
    }
    return own;
}

lg_inference_t lg_infer_coefficient(const logit_model_t *model, int64_t j)
{
    const double df = lg_coefficient_error(model, j).df;
    return infer(model, j, df, lg_t_critical(model->level, df));
}

static logit_status_t add_coefficients(const logit_model_t *model, const lg_term_map_t *map,
                                       logit_result_t *result)
{
    char low[LG_NUMBER_SIZE], high[LG_NUMBER_SIZE];
    lg_limit_labels(model->level, low, high);
    const bool wald = !(model->method.firth && model->method.profile);
    const bool normal = !lg_has_t_limits(model);
    lg_column_t columns[N_COLUMNS + LG_N_POOLED_COLUMNS] = {
        {"term", LOGIT_TEXT, ""},
        {"estimate", LOGIT_DOUBLE, "Estimate"},
        {"std_error", LOGIT_DOUBLE, "Std. Error"},
        {"z", LOGIT_DOUBLE, normal ? "z value" : "t value"},
        {"p_value", LOGIT_DOUBLE,
         !wald    ? "p-value"
         : normal ? "Pr(>|z|)"
                  : "Pr(>|t|)",
         LG_P_VALUE},
        {"ci_low", LOGIT_DOUBLE, low},
        {"ci_high", LOGIT_DOUBLE, high},
        {"odds_ratio", LOGIT_DOUBLE, "Odds ratio", LG_IF_DEFINED},
        {"or_low", LOGIT_DOUBLE, low, LG_IF_DEFINED},
        {"or_high", LOGIT_DOUBLE, high, LG_IF_DEFINED},
        {"risk_ratio", LOGIT_DOUBLE, "Risk ratio", LG_IF_DEFINED},
        {"rr_low", LOGIT_DOUBLE, low, LG_IF_DEFINED},
        {"rr_high", LOGIT_DOUBLE, high, LG_IF_DEFINED},
    };
    const int ratio = presentations[model->family->id].ratio;
    const int n_columns = ratio == RISK_RATIO ? N_COLUMNS : RISK_RATIO;
    const int n_pooled = lg_pooled_columns(model, columns + n_columns);
    logit_table_t *table = lg_result_new_table(result, "coefficients", LOGIT_KEYED,
                                               n_columns + n_pooled, columns, model->k);
    LG_CHECK(LG_GOT(table));
    double critical = lg_t_critical(model->level, model->df);
    for (int64_t j = 0; j < model->k; j++) {
        const lg_pooled_error_t error = lg_coefficient_error(model, j);
        if (n_pooled) critical = lg_t_critical(model->level, error.df);
        const lg_inference_t own = infer(model, j, error.df, critical);
        const double beta = own.estimate;
        double row[N_COLUMNS] = {[ESTIMATE] = beta, own.std_error, beta / own.std_error,
                                 own.p_value,       own.low,       own.high};
        for (int c = ODDS_RATIO; c < N_COLUMNS; c++) row[c] = NAN;
        if (ratio && lg_has_ratio(model, j) && !lg_is_spline_piece(model, map, j)) {
            row[ratio] = exp(beta);
            row[ratio + 1] = exp(row[CI_LOW]);
            row[ratio + 2] = exp(row[CI_HIGH]);
        }
        LG_CHECK(lg_table_set_text(table, TERM, j, model->names[j]));
        lg_set_cells(table, j, ESTIMATE, n_columns - ESTIMATE, row + ESTIMATE);
        lg_set_pooled_cells(table, j, error);
    }
    show_coefficients(model, wald, result);
    return LOGIT_OK;
}

static logit_status_t note_aliased(const logit_model_t *model, logit_result_t *result)
{
    bool *aliased, any = false;
    char list[LG_LIST_SIZE];
    LG_CHECK(LG_NEW(aliased, model->k));
    for (int64_t j = 0; j < model->k; j++) any |= aliased[j] = isnan(model->coefficients[j]);
    lg_list_names(model->k, model->names, aliased, list);
    lg_free(aliased);
    if (!any) return LOGIT_OK;
    if (model->limit) {
        lg_result_note(result, "Aliased, or undetermined as levels have one outcome: %s.", list);
        return LOGIT_OK;
    }
    if (model->conditional) {
        lg_result_note(result,
                       "Constant within the sets that have both outcomes, or aliased there with "
                       "earlier terms, and so not estimated: %s.",
                       list);
        return LOGIT_OK;
    }
    lg_result_note(result, "Aliased with earlier terms, and so not estimated: %s.%s", list,
                   model->relations.count
                       ? " A row that does not keep that relation, such as one in "
                         "an empty cell, gets no prediction."
                       : "");
    return LOGIT_OK;
}

static void add_test(const logit_model_t *model, const char *name, lg_test_t test,
                     logit_result_t *result)
{
    const lg_field_t fields[] = {
        {{"chi2", LOGIT_DOUBLE}, test.chi2},
        {{"df", LOGIT_DOUBLE}, test.df},
        {{"p_value", LOGIT_DOUBLE}, lg_test_p_value(model, test)},
        {{"df_residual", LOGIT_DOUBLE}, isnan(test.chi2) ? NAN : test.df_residual}};
    lg_result_add_fields(result, name, LOGIT_RECORD, LG_COUNT(fields) - !lg_is_pooled(model),
                         fields);
}

/* With a robust covariance or imputed copies, this takes the place of the likelihood ratio. */
static logit_status_t add_overall_wald(const logit_model_t *model, logit_result_t *result)
{
    lg_role_t *roles;
    lg_test_t test;
    LG_CHECK(LG_NEW(roles, model->p + 1));
    for (int64_t j = 0; j <= model->p; j++) roles[j] = j ? LG_TESTED : LG_KEPT;
    const logit_status_t status = lg_wald_test(model, roles, &test);
    lg_free(roles);
    LG_CHECK(status);
    add_test(model, "overall_wald", test, result);
    if (!isnan(lg_test_p_value(model, test)))
        lg_say_test(model, lg_is_pooled(model) ? "Pooled Wald test (D1)" : "Robust Wald test", test,
                    result);
    return LOGIT_OK;
}

/* A measurement's thresholds can use up every row. */
static double at_least_0(double df)
{
    return df < 0 ? 0 : df;
}

static logit_status_t add_statistics(const logit_model_t *model, logit_result_t *result)
{
    const lg_fit_statistics_t *fit = &model->statistics;
    const bool sampled = lg_is_sampled(model),
               by_wald = model->method.covariance != LG_FISHER || lg_is_pooled(model);
    /* A penalty, selection or an early stop leaves no count of parameters. */
    const double rank = model->penalty.present || lg_is_selected(model) || model->history
                            ? NAN
                            : lg_model_rank(model);
    const double n_intercepts =
                     (double)(model->n_thresholds + model->n_equations * model->intercept),
                 df_model = rank - n_intercepts;
    const int n_variances = model->mixed != NULL;
    const double n_parameters = rank + n_variances;
    /* Within matched sets, rows are not independent observations. As in R's survival, their BIC
     * counts the cases. */
    const double observations = model->conditional ? NAN : fit->observations;
    const double df_residual = !sampled      ? at_least_0(observations - n_parameters)
                               : isnan(rank) ? NAN
                                             : model->df;
    const double df_null = sampled ? NAN : observations - n_intercepts - n_variances;
    const double log_likelihood = logit_model_log_likelihood(model);
    const double aic = 2 * n_parameters - 2 * log_likelihood;
    const double bic =
        n_parameters * log(model->conditional ? fit->events : observations) - 2 * log_likelihood;
    /* Descent may stop short of the null model. */
    const double gain = fit->null_deviance - fit->deviance;
    const double chi2 = !model->family->binomial || model->method.working ? NAN
                        : model->history                                  ? gain
                        : df_model                                        ? fmax(gain, 0)
                                                                          : 0;
    /* The ratio is not chi-square in the designs that have t limits. */
    const lg_test_t ratio = {isnan(rank) || lg_has_t_limits(model) ? NAN
                             : model->method.firth                 ? model->method.chi2
                                                                   : chi2,
                             df_model};

    /* McFadden (1974) and Nagelkerke (1991). Both take each trial as one observation, so they do
     * not depend on how rows are grouped, nor on the unit of sampling weights. */
    const double trials = model->conditional || model->mixed ? NAN : fit->events + fit->non_events;
    const double mcfadden = model->mixed ? NAN : chi2 / (2 * fit->null_loss);
    const double nagelkerke = expm1(-chi2 / trials) / expm1(-2 * fit->null_loss / trials);

    const lg_field_t fields[] = {
        {{"n", LOGIT_DOUBLE}, fit->n},
        {{"events", LOGIT_DOUBLE}, lg_is_polytomous(model) ? NAN : fit->sample_events},
        {{"log_likelihood", LOGIT_DOUBLE}, log_likelihood},
        {{"deviance", LOGIT_DOUBLE}, logit_model_deviance(model)},
        {{"null_deviance", LOGIT_DOUBLE}, lg_has_likelihood(model) ? fit->null_deviance : NAN},
        {{"df_residual", LOGIT_DOUBLE}, df_residual},
        {{"df_null", LOGIT_DOUBLE}, df_null},
        {{"aic", LOGIT_DOUBLE}, aic},
        {{"bic", LOGIT_DOUBLE}, bic},
        {{"r2_mcfadden", LOGIT_DOUBLE}, mcfadden},
        {{"r2_nagelkerke", LOGIT_DOUBLE}, nagelkerke},
        {{"level", LOGIT_DOUBLE}, model->level},
        {{"iterations", LOGIT_DOUBLE}, fit->iterations},
    };
    lg_result_add_fields(result, "statistics", LOGIT_FIELDS, LG_COUNT(fields), fields);
    add_test(model, "likelihood_ratio", ratio, result);
    if (isnan(rank)) return LOGIT_OK;

    if (lg_has_deviance(model) && lg_is_polytomous(model)) {
        lg_result_say(result, "Null deviance: %.2f   Residual deviance: %.2f   Parameters: %.0f",
                      fit->null_deviance, fit->deviance, n_parameters);
    } else if (lg_has_deviance(model) && !model->conditional && !model->mixed) {
        lg_result_say(result, "    Null deviance: %.2f on %.10g degrees of freedom",
                      fit->null_deviance, df_null);
        lg_result_say(result, "Residual deviance: %.2f on %.10g degrees of freedom", fit->deviance,
                      df_residual);
    }
    if (lg_has_deviance(model))
        lg_result_say(result, "AIC: %.2f   BIC: %.2f   Log-likelihood: %.2f", aic, bic,
                      log_likelihood);
    if (!df_model) return LOGIT_OK;
    if (by_wald && lg_has_covariance(model)) LG_CHECK(add_overall_wald(model, result));
    if (!by_wald && !isnan(ratio.chi2))
        lg_say_test(model,
                    model->method.firth ? "Likelihood-ratio test (penalised)"
                                        : "Likelihood-ratio test",
                    ratio, result);
    if (!isnan(nagelkerke))
        lg_result_say(result, "R-squared: McFadden %.4f, Nagelkerke %.4f%s", mcfadden, nagelkerke,
                      lg_is_pooled(model) ? ", at the copies' mean deviance" : "");
    return LOGIT_OK;
}

static void add_recalibration(const logit_model_t *model, logit_result_t *result)
{
    const lg_recalibration_t *line = &model->recalibration;
    const lg_field_t fields[] = {{{"intercept", LOGIT_DOUBLE}, line->intercept},
                                 {{"slope", LOGIT_DOUBLE}, line->slope}};
    lg_result_add_fields(result, "recalibration", LOGIT_RECORD, LG_COUNT(fields), fields);
    if (line->shrunk)
        lg_result_say(result, "Shrunk: each slope times %.4f, and the intercept refitted",
                      line->slope);
    else
        lg_result_say(result, "Recalibrated: intercept %.4f and slope %.4f on the earlier %s",
                      line->intercept, line->slope,
                      lg_is_logit(model->family) ? "log odds" : "linear predictor");
    if (line->rows) lg_result_say(result, "%s", line->rows);
}

logit_status_t lg_model_summary(const logit_model_t *model, const lg_term_map_t *map,
                                logit_result_t **out)
{
    const bool fitted = !isnan(model->statistics.n);
    logit_status_t status = LOGIT_OK;
    logit_result_t *result = NULL;
    LG_TRY(lg_result_new(&result));
    LG_TRY(lg_say_design(model, result));
    if (fitted && (lg_has_covariance(model) || model->method.firth)) lg_say_method(model, result);
    if (model->recalibration.present) add_recalibration(model, result);
    if (model->limit) LG_TRY(lg_say_limit(model, result));
    LG_TRY(note_aliased(model, result));
    LG_TRY(add_coefficients(model, map, result));
    LG_TRY(lg_add_spline_tests(model, map, result));
    if (model->mixed) LG_TRY(lg_tabulate_group_effects(model, result));
    if (model->mixed) LG_TRY(lg_say_random_intercepts(model, result));
    if (fitted) LG_TRY(add_statistics(model, result));
    if (model->penalty.present) LG_TRY(lg_add_penalized_statistics(model, result));
    if (lg_is_selected(model)) LG_TRY(lg_say_selection(model, result));
    if (model->history) LG_TRY(lg_say_descent(model, result));
done:
    return lg_result_finish(status, result, out);
}

logit_status_t logit_model_summary(const logit_model_t *model, logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_SCOPED_ARENA(arena);
    lg_term_map_t map = {0};
    if (model->design) LG_CHECK(lg_term_map_of_design(model->design, &arena, &map));
    return lg_model_summary(model, &map, out);
}
