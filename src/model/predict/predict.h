#ifndef LG_MODEL_PREDICT_PREDICT_H
#define LG_MODEL_PREDICT_PREDICT_H

#include "base/thread_pool.h"
#include "model/check_columns.h"
#include "rows/sparse_sweep.h"

/* Room for each scale of logit_predict() that is wanted; the others are NULL. */
typedef struct lg_predictions {
    double *risks, *eta, *classes, *both_risks;
    double threshold;     /* of the classes */
    const int32_t *known; /* see predict/mixed.h; if NULL, it is found from the dataset's groups */
} lg_predictions_t;

/* Room for just one of them. */
static inline lg_predictions_t lg_binary_scale(logit_scale_t scale, double threshold, double *out)
{
    return (lg_predictions_t){
        .risks = scale == LOGIT_RISK ? out : NULL,
        .eta = scale == LOGIT_LOG_ODDS || scale == LOGIT_LINEAR_PREDICTOR ? out : NULL,
        .classes = scale == LOGIT_CLASS ? out : NULL,
        .both_risks = scale == LOGIT_BOTH_RISKS ? out : NULL,
        .threshold = threshold,
    };
}

/* As logit_predict() for a binary outcome, on the caller's pool. After LOGIT_ERR_BAD_VALUE, `eta`
 * is written up to the first that is not finite. */
logit_status_t lg_predict(const logit_model_t *model, const logit_dataset_t *data,
                          lg_thread_pool_t *pool, lg_predictions_t out);

/* The linear predictors of the n rows in `index`, or of the first n if it is NULL. The dataset has
 * the model's columns. An aliased term counts as 0, even in a row that breaks its relation. Every
 * group counts as new. A multinomial model is refused: see levels.h. */
logit_status_t lg_predict_rows(const logit_model_t *model, const logit_dataset_t *data, int64_t n,
                               const int64_t *index, lg_thread_pool_t *pool, double *out);

/* Writes one row on each scale, from a linear predictor that need not be finite. */
void lg_predict_from_eta(const lg_family_t *family, int64_t row, double eta, lg_predictions_t out);

/* 1 - risk, without the cancellation. `scratch` has room for n. */
void lg_complement_risks(const lg_family_t *family, int64_t n, const double *eta, double *scratch,
                         double *out);

/* For one sweep, by lg_sweep_sparse(), that gives each raw row `n_outputs` values. */
logit_status_t lg_prediction_sweeper(const lg_rows_t *rows, double n_outputs,
                                     lg_thread_pool_t *pool, lg_arena_t *arena, lg_sweeper_t *out);

/* Fails unless it is one of logit_scale_t's, and the model has it. */
logit_status_t lg_check_scale(const logit_model_t *model, logit_scale_t scale);

/* The option "threshold", which here is a risk. */
logit_status_t lg_risk_threshold(const logit_options_t *options, double *out);

#endif
