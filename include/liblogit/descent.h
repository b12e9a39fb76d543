/*
 * Gradient descent. With the option "solver" at "gd" or "sgd", logit_fit() takes a fixed number of
 * gradient steps from 0 and keeps their history; docs/methods.md gives the updates. Such a model is
 * not the optimum, has no covariance, and says so in its summary. Divergence is
 * LOGIT_ERR_NOT_CONVERGED.
 */
#ifndef LIBLOGIT_DESCENT_H
#define LIBLOGIT_DESCENT_H

#include <liblogit/model.h>

/**
 * As logit_fit(), and after each epoch it also scores some other rows, which never affect the fit.
 *
 * @param validation  NULL, or the same columns as `data`, with outcomes of both classes, and with
 *                    an offset if and only if `data` has one. It needs the solver "gd" or "sgd".
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_fit_monitored(const logit_dataset_t *data,
                                                           const logit_dataset_t *validation,
                                                           const logit_options_t *options,
                                                           logit_model_t **out);

/**
 * A row for the start (epoch 0) and for each epoch: `epoch`, `loss`, `accuracy`, `objective`,
 * `gradient_norm` and, if there were validation rows, `validation_loss` and `validation_accuracy`.
 *
 * @return Owned by the model; NULL unless it was fitted by gradient descent.
 */
LOGIT_API const logit_table_t *logit_model_history(const logit_model_t *model);

#endif
