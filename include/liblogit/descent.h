/*
 * Gradient descent. With the option "solver" at "gd" or "sgd", logit_fit() takes a fixed number of
 * gradient steps from 0 and keeps their history; docs/descent.md gives the updates. Such a model is
 * not the optimum, has no covariance, and says so in its summary. Divergence is
 * LOGIT_ERR_NOT_CONVERGED.
 */
#ifndef LIBLOGIT_DESCENT_H
#define LIBLOGIT_DESCENT_H

#include <liblogit/frame.h>
#include <liblogit/model.h>

/**
 * As logit_fit(), and after each epoch it also scores some other rows, which never affect the fit.
 *
 * @param validation  NULL, or the same columns as `data`, with outcomes of both classes, and with
 *                    an offset just if `data` has one. It needs the solver "gd" or "sgd".
 */
LOGIT_API logit_status_t logit_fit_monitored(const logit_dataset_t *data,
                                             const logit_dataset_t *validation,
                                             const logit_options_t *options, logit_model_t **out);

/**
 * A row for the start (epoch 0) and for each epoch: `epoch`, `loss`, `accuracy`, `objective`,
 * `gradient_norm` and, if there were validation rows, `validation_loss` and `validation_accuracy`.
 *
 * @return Owned by the model; NULL unless it was fitted by gradient descent.
 */
LOGIT_API const logit_table_t *logit_model_history(const logit_model_t *model);

/**
 * Codes other rows as those of `training` were coded: by its formula, levels, knots, scaling and
 * event, and with its columns of weights, offsets and trials. Rows that miss a value are dropped.
 *
 * @param training  Must have come from a formula.
 * @param frame     May be freed at once, but the arrays that it borrows must outlive the dataset.
 * @param options   Only "threads" is read; those of step "design" are tolerated.
 * @param out       Release with logit_dataset_free().
 * @return LOGIT_ERR_BAD_VALUE for a level or an outcome that `training` does not have.
 */
LOGIT_API logit_status_t logit_dataset_like_frame(const logit_dataset_t *training,
                                                  const logit_frame_t *frame,
                                                  const logit_options_t *options,
                                                  logit_dataset_t **out);

/** The same from a CSV file, or standard input if `path` is "-". Reads step "read" as well. */
LOGIT_API logit_status_t logit_dataset_like_csv(const logit_dataset_t *training, const char *path,
                                                const logit_options_t *options,
                                                logit_dataset_t **out);

/**
 * The columns that those two read, as the text column `name`. A wrapper need convert no others.
 * Release the table with logit_table_free().
 */
LOGIT_API logit_status_t logit_dataset_like_needs(const logit_dataset_t *training,
                                                  logit_table_t **out);

#endif
