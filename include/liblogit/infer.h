/*
 * What a fitted model's coefficients mean. A model holds no rows, so these take the dataset that it
 * was fitted to, and refuse any other with LOGIT_ERR_ARGUMENT. docs/inference.md explains each.
 *
 * Firth's method, profile intervals and robust covariances are options of logit_fit().
 */
#ifndef LIBLOGIT_INFER_H
#define LIBLOGIT_INFER_H

#include <liblogit/model.h>

/**
 * Answers the questions that the options ask. Each adds parts to the result:
 *
 * - "anova": `anova` and, with splines, `nonlinearity` (term, chi2, df, p_value)
 * - "against": `nested` (chi2, df, p_value); the options of step "design" must be the fit's
 * - "wald": `wald` and `wald_nonlinearity`, as for anova
 * - "joint": `joint` (coefficients, chi2, df, p_value)
 * - "proportional_odds": `cut_effects` (term, cut, estimate, std_error, ci_low ... or_high), where
 *   the cut "common" is the model's own; and, unless the covariance is robust, `proportional_odds`,
 *   as for anova, with a last row for all the terms
 * - "contrast": `contrasts` (contrast, estimate, std_error, z, p_value, ci_low, ci_high,
 *   odds_ratio, or_low, or_high). The last three are NaN unless the link is the logit; a Poisson
 *   model adds risk_ratio, rr_low and rr_high
 * - "risk_difference": `risk_differences` (contrast, estimate ... ci_high, risk, reference_risk,
 *   risk_ratio, rr_low, rr_high)
 * - "risk_curve": `risk_curve` (value or level, risk, std_error, ci_low, ci_high)
 * - "margins": `margins` (term, estimate ... ci_high) and, with factors, `risk_ratios` (term, risk,
 *   reference_risk, risk_ratio, rr_low, rr_high)
 * - "vif": `collinearity` (term, vif, df, inflation); `vif`, a record of that column by term; and
 *   `condition_number`
 * - "importance": `importance` (variable, auc_drop, auc_drop_sd, log_loss_rise, log_loss_rise_sd,
 *   brier_rise, brier_rise_sd)
 *
 * Standard errors come from the model's covariance, robust or not. Intervals are at the option
 * "level" or else at the model's. They are Wald's, or profiles if the coefficients' are.
 * What aliased terms leave undetermined is NaN.
 *
 * After imputation, effects are pooled over the dataset's copies and add df, fmi and mc_error;
 * ratios of adjusted risks add rr_df, rr_fmi and rr_mc_error; and tests add df_residual and f.
 *
 * @param data     May be NULL for wald, joint, vif (unless the covariance is robust) and contrast
 *                 (unless it meets an aliased term whose relation the model lacks). A contrast's
 *                 profile limits are then NaN, unless it is a multiple of one coefficient.
 * @param options  Step "infer".
 * @param out      Release with logit_result_free().
 * @return LOGIT_ERR_BAD_OPTION if nothing is asked, or if a question does not suit the model.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_infer(const logit_model_t *model,
                                                   const logit_dataset_t *data,
                                                   const logit_options_t *options,
                                                   logit_result_t **out);

/** One result with logit_model_summary(), followed by whatever the options ask of logit_infer(),
 * which may be nothing. Release it with logit_result_free(). */
LOGIT_API LOGIT_CHECKED logit_status_t logit_infer_summary(const logit_model_t *model,
                                                           const logit_dataset_t *data,
                                                           const logit_options_t *options,
                                                           logit_result_t **out);

/**
 * The likelihood-ratio test of a model against the smaller one that has the columns of `smaller`.
 * With Firth's method, both take the larger model's penalty. With option "impute", both take
 * the imputed values of `data`.
 *
 * @param smaller  The same rows, outcomes, weights and offset as `data`. Each of its columns must
 *                 be a linear combination of the model's.
 * @param options  Reads "threads" and the progress callback.
 * @param out      The record `nested` (chi2, df, p_value). Release with logit_result_free().
 * @return LOGIT_ERR_BAD_OPTION if the rows differ, or the models are not nested.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_nested_test(const logit_model_t *model,
                                                         const logit_dataset_t *data,
                                                         const logit_dataset_t *smaller,
                                                         const logit_options_t *options,
                                                         logit_result_t **out);

/**
 * Residuals and influence, for each row that was fitted. A row with a frequency above 1 is
 * described as one of its copies.
 *
 * @param options  Step "influence".
 * @param out      The columns `row` (from 1, counting rows that were dropped), `risk`, `pearson`,
 *                 `deviance`, `leverage`, `cooks_distance`, and `dfbeta_NAME` for each coefficient.
 *                 A model with no covariance, such as a penalised one, has only the first
 *                 four, and so has GEE. Release with logit_table_free().
 * @note O(n p^2) time, and O(n p) memory unless the option "dfbetas" is false.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_diagnostics(const logit_model_t *model,
                                                         const logit_dataset_t *data,
                                                         const logit_options_t *options,
                                                         logit_table_t **out);

#endif
