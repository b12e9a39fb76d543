/* From a formula and named columns to a dataset that is ready to fit. */
#ifndef LG_DATA_TRAINING_H
#define LG_DATA_TRAINING_H

#include "base/options.h"
#include "data/design.h"

#include <liblogit/formula.h>

/* The options that name a column. It is read, and '.' leaves it out. */
extern const lg_option_t lg_column_options[];
extern const int lg_n_column_options;

/* Works out a formula's terms from the names of the columns that there are, and what it needs of
 * each. The design has learnt nothing yet. */
logit_status_t lg_design_plan(const char *formula, const logit_options_t *options,
                              int64_t n_columns, const char *const *columns, logit_need_t *needs,
                              lg_design_t **out);

/* Finishes a planned design on a frame, and builds its dataset. */
logit_status_t lg_design_train(lg_design_t *design, const logit_frame_t *frame,
                               const logit_options_t *options, lg_team_t *team,
                               logit_dataset_t **out);

/* The dataset that a finished design makes of other rows, with their outcomes and weights. */
logit_status_t lg_design_recode(const lg_design_t *design, const logit_frame_t *frame,
                                lg_team_t *team, logit_dataset_t **out);

#endif
