/* Tables of predictions, with their intervals. */
#ifndef LG_MODEL_TABULATE_H
#define LG_MODEL_TABULATE_H

#include "base/table.h"
#include "model/predict.h"

/* Fails unless the options of the steps "predict" and "tabulate" suit the model. */
logit_status_t lg_check_tabulation(const logit_model_t *model, const logit_options_t *options);

/* The table of liblogit/predict.h for the dataset's rows, which fill the start of its `n_rows`. The
 * `leading` columns come first, and are the caller's to fill. */
logit_status_t lg_tabulate(const logit_model_t *model, const logit_dataset_t *data,
                           const logit_options_t *options, int64_t n_leading,
                           const lg_column_t *leading, int64_t n_rows, lg_team_t *team,
                           logit_table_t **out);

#endif
