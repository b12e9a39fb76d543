/*
 * A model on new rows: evaluating it, and recalibrating it.
 *
 * Frames and files go through the model's formula, as in logit_predict_frame(). `outcome` is NULL
 * for the formula's own outcome, or else names a column. Rows that miss a value in use are dropped.
 * So are those whose risk aliasing leaves undetermined.
 *
 * The options of step "holdout" are "weights", "trials", "event" and "offset". They and "cluster"
 * are by default the model's. Rows that lack its column of weights or clusters go without, which
 * the result says; an empty name asks for that. With "trials", a named outcome counts events.
 *
 * The functions for frames also read step "coded": given the column "predicted", they read no
 * predictor or offset. To evaluate, it holds risks; or with "predicted_linear", linear predictors,
 * which keep the log loss and calibration right where a risk rounds to 1. A multinomial or ordinal
 * model takes "risks" instead, with a column for each of its levels in turn; an ordinal one also
 * takes its linear predictors. Neither can be recalibrated.
 */
#ifndef LIBLOGIT_HOLDOUT_H
#define LIBLOGIT_HOLDOUT_H

#include <liblogit/frame.h>
#include <liblogit/model.h>

/**
 * As logit_evaluate_frame(), with the model's risks as the scores.
 * @param options  Steps "holdout" and "eval".
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_evaluate_frame(const logit_model_t *model,
                                                                  const logit_frame_t *frame,
                                                                  const char *outcome,
                                                                  const logit_options_t *options,
                                                                  logit_result_t **out);

/** The same for a CSV file, or standard input if `path` is "-". Reads step "read" as well. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_evaluate_csv(const logit_model_t *model,
                                                                const char *path,
                                                                const char *outcome,
                                                                const logit_options_t *options,
                                                                logit_result_t **out);

/**
 * Makes a model whose linear predictor is a + b times that of `model`, in one of three ways:
 *
 * - With `data`, a is fitted to it and b is 1.
 * - With `data` and the option "slope", both are fitted. The model must have no offset.
 * - Without `data`, a moves the risks from the training rows' share of events to the option
 *   "prevalence" (Prentice and Pyke 1979). If the model has no record of that share, give it as
 *   "training_prevalence". Only this way keeps the covariance. It needs the logit link.
 *
 * @param model    Must have an intercept.
 * @param data     NULL, or the model's columns with outcomes.
 * @param options  Step "recalibrate".
 * @param out      Has the model's formula, but no statistics of a fit. Its summary has a and b in
 *                 the record `recalibration`: intercept, slope. Release it with
 *                 logit_model_free().
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_recalibrate(const logit_model_t *model,
                                                               const logit_dataset_t *data,
                                                               const logit_options_t *options,
                                                               logit_model_t **out);

/**
 * The same, fitted to named columns.
 * @param options  Steps "holdout" and "recalibrate".
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_recalibrate_frame(const logit_model_t *model,
                                                                     const logit_frame_t *frame,
                                                                     const char *outcome,
                                                                     const logit_options_t *options,
                                                                     logit_model_t **out);

/** The same for a CSV file, or standard input if `path` is "-". Reads step "read" as well. */
LOGIT_API LOGIT_CHECKED logit_status_t logit_model_recalibrate_csv(const logit_model_t *model,
                                                                   const char *path,
                                                                   const char *outcome,
                                                                   const logit_options_t *options,
                                                                   logit_model_t **out);

/**
 * The columns that these functions would read from a frame, as the text column `name`. A wrapper
 * need convert no others, and skips any that the data lacks. Release the table with
 * logit_table_free().
 *
 * @param options  Steps "holdout", "eval" and "recalibrate".
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_holdout_needs(const logit_model_t *model,
                                                           const char *outcome,
                                                           const logit_options_t *options,
                                                           logit_table_t **out);

#endif
