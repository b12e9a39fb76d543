/* Tables of predictions, with their intervals. */
#ifndef LG_MODEL_PREDICT_TABLE_H
#define LG_MODEL_PREDICT_TABLE_H

#include "model/predict/level_table.h"
#include "model/predict/predict.h"

/* Fails unless the options of the steps "predict" and "tabulate" suit the model. */
logit_status_t lg_check_prediction_options(const logit_model_t *model,
                                           const logit_options_t *options);

typedef struct lg_prediction_table {
    const logit_model_t *model;
    const logit_options_t *options;
    lg_thread_pool_t *pool;
    logit_table_t *table; /* the caller's to release, even after a failure */
    int64_t n_leading;
    bool with_filled, with_outside; /* columns of text, which are the caller's to fill */
    const int32_t *known;           /* of each row, as in lg_predictions_t */
    lg_level_table_t
        levels;  /* of a multinomial or ordinal model; the caller may set `linear_only` */
    int64_t eta; /* the first column of linear predictors */
    int64_t end; /* of the predictions; `outside` and `filled` follow */
} lg_prediction_table_t;

/* Makes the table of liblogit/predict.h. The `leading` columns come first, and are the caller's to
 * fill. The arena must last while it is filled. */
logit_status_t lg_prediction_table_start(lg_prediction_table_t *job, const lg_column_t *leading,
                                         int64_t n_rows, lg_arena_t *arena);

/* Sets one row from a binary model's linear predictor, and leaves any interval as it is. */
void lg_prediction_table_set(const lg_prediction_table_t *job, int64_t row, double eta);

/* Fills the rows from `first` with a dataset's predictions. Threads may fill others. */
logit_status_t lg_prediction_table_fill(const lg_prediction_table_t *job, int64_t first,
                                        const logit_dataset_t *data);

#endif
