/*
 * Predictions as tables. Each has one row for each row of the input, and these columns:
 *
 * - from a frame or a file, those that the option "keep" names;
 * - `risk`, `log_odds`, and `class`, which is 1 where the risk is at least the option "threshold";
 * - with the option "interval", `log_odds_se`, and `risk_low` and `risk_high` at "level";
 * - for a model that was fitted with the option "group_effects", the `group_effect` that was used.
 *   Where that is NaN, or absent, the risk is averaged over any random intercept;
 * - from a frame or a file, the text `outside`: NULL, or the variables whose values lie far outside
 *   the ranges that the model keeps. A model that keeps none has no such column.
 *
 * Unless the link is the logit, `linear_predictor` and `linear_predictor_se` take the place of
 * `log_odds` and `log_odds_se`. Intervals are Wald's on that scale, so the model needs a
 * covariance. A row that aliasing leaves undetermined, such as one in an empty cell, gets NaN.
 *
 * A multinomial or ordinal model has these instead:
 *
 * - `risk:LEVEL` for each level, and the text `class`, which is the likeliest one;
 * - if multinomial, `linear_predictor:LEVEL` for each level;
 * - if ordinal, `at_least:LEVEL` for each level but the first, the text `median`, the `mean` if the
 *   levels are numbers, and `linear_predictor`. The option "at_least" chooses those levels, or any
 *   values between them, and drops the risks of single levels;
 * - with "interval", `risk_low:LEVEL`, `risk_high:LEVEL`, `at_least_low:LEVEL` and so on.
 *
 * Release a table with logit_table_free().
 */
#ifndef LIBLOGIT_PREDICT_H
#define LIBLOGIT_PREDICT_H

#include <liblogit/frame.h>
#include <liblogit/model.h>

/**
 * Predicts from named columns, through the model's formula, levels, knots and scaling. A model with
 * no formula takes the columns that have its predictors' names. A row that misses a value in one of
 * them gets NaN.
 *
 * @param options  Steps "predict", "tabulate" and "apply". "offset" names the column of offsets, if
 *                 that is not the one the model was fitted with.
 * @return LOGIT_ERR_BAD_VALUE, naming it and its row, for a level that the model has not seen.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_predict_frame(const logit_model_t *model,
                                                           const logit_frame_t *frame,
                                                           const logit_options_t *options,
                                                           logit_table_t **out);

/**
 * The same from a CSV or TSV file, or from standard input if `path` is "-". Kept columns are text,
 * as written.
 *
 * @param options  Steps "read", "predict", "tabulate" and "apply".
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_predict_csv(const logit_model_t *model,
                                                         const char *path,
                                                         const logit_options_t *options,
                                                         logit_table_t **out);

/**
 * As logit_predict_csv(), but the table goes to a file, and memory does not grow with the rows.
 * Nothing is written unless every row can be predicted: until then, output past 16 MiB waits in a
 * temporary file in TMPDIR.
 *
 * @param output  Written as by logit_write_file(); "-" is standard output.
 * @param format  Any but LOGIT_FORMAT_TEXT.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_predict_file(const logit_model_t *model,
                                                          const char *path, const char *output,
                                                          logit_format_t format,
                                                          const logit_options_t *options);

/**
 * Predicts from a dataset, as logit_predict() does.
 *
 * @param options  Steps "predict" and "tabulate".
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_predict_table(const logit_model_t *model,
                                                           const logit_dataset_t *data,
                                                           const logit_options_t *options,
                                                           logit_table_t **out);

/**
 * The columns that logit_predict_frame() would read with these options, as the text column `name`.
 * A wrapper need convert no others. Release the table with logit_table_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_predict_needs(const logit_model_t *model,
                                                           const logit_options_t *options,
                                                           logit_table_t **out);

/**
 * What iteratively reweighted least squares takes from the model's family, at n linear predictors.
 * A wrapper makes glm's working weights and residuals of them, and standard errors of risks.
 *
 * @param slopes   The derivative of the risk by the linear predictor.
 * @param weights  The expected information of one trial: that slope squared, over the variance.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_working_values(const logit_model_t *model,
                                                                  int64_t n,
                                                                  const double *linear_predictors,
                                                                  double *slopes, double *weights);

#endif
