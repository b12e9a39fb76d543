/*
 * The tables that a paper has beside its model. docs/tables.md explains each. Release the results
 * with logit_result_free().
 */
#ifndef LIBLOGIT_TABLES_H
#define LIBLOGIT_TABLES_H

#include <liblogit/frame.h>
#include <liblogit/model.h>

/**
 * Table 1: the variables' observed values, overall and by group.
 *
 * @param formula  "group ~ a + b", or "~ a + b"; NULL for every column. The option "by" overrides
 *                 the group.
 * @param options  Steps "describe" and "label".
 * @param out      `table1`, as text for readers; `statistics` (variable, level, group, n, count,
 *                 share, mean, sd, q1, median, q3); and `differences` (variable, smd).
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_describe_frame(const logit_frame_t *frame,
                                                            const char *formula,
                                                            const logit_options_t *options,
                                                            logit_result_t **out);

/** The same from a file, or standard input if `path` is "-". Reads step "read" as well. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_describe_csv(const char *path, const char *formula,
                                                          const logit_options_t *options,
                                                          logit_result_t **out);

/**
 * Crude and adjusted odds ratios, or risk ratios, all from the same rows.
 *
 * @param options  Steps "design", "fit", "effects" and "label".
 * @param out      `table2`, as text for readers, and `effects`, the same rows as numbers (variable,
 *                 level, events, n, crude, crude_low, crude_high, crude_p, and those four for
 *                 adjusted). The option "modifiers" adds `subgroup_table` and `subgroups`
 * (modifier, level, contrast, events, n, reference_events, reference_n, ratio, ci_low, ci_high,
 *                 risk_difference, rd_low, rd_high, reri, reri_low, reri_high, p_interaction).
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_effects_frame(const logit_frame_t *frame,
                                                           const char *formula,
                                                           const logit_options_t *options,
                                                           logit_result_t **out);

/** The same from a file, or standard input if `path` is "-". Reads step "read" as well. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_effects_csv(const char *path, const char *formula,
                                                         const logit_options_t *options,
                                                         logit_result_t **out);

/**
 * One model for each candidate, which is added to the formula's terms and keeps all the rows that
 * it can. A candidate that cannot be estimated has NaN, and is not an error.
 *
 * @param options  Steps "design", "fit" and "screen".
 * @param out      `coefficients` (term, estimate, std_error, p_value, ci_low, ci_high, odds_ratio,
 *                 or_low, or_high, n, q_value) and `candidates` (candidate, n, df, p_value,
 * q_value, status, reason), both in the candidates' order. Past 50 candidates, `top` has the 20
 * with the smallest p-values.
 * @note Beyond the frame, each thread holds one model's rows.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_screen_frame(const logit_frame_t *frame,
                                                          const char *formula,
                                                          const logit_options_t *options,
                                                          logit_result_t **out);

/** The same from a file, or standard input if `path` is "-". Reads step "read" as well. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_screen_csv(const char *path, const char *formula,
                                                        const logit_options_t *options,
                                                        logit_result_t **out);

/**
 * The scales of a nomogram, which logit_plot() draws.
 *
 * @param model    Of a binary outcome, from a formula.
 * @param options  Steps "nomogram" and "label".
 * @param out      `points` (scale, value, points, kind) and `risks` (points, risk). The linear
 *                 predictor is `intercept` + `per_point` times the total.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_nomogram(const logit_model_t *model,
                                                      const logit_options_t *options,
                                                      logit_result_t **out);

#endif
