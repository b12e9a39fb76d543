/* The part of a summary that says how columns became terms. */
#ifndef LG_MODEL_ORIGIN_H
#define LG_MODEL_ORIGIN_H

#include "base/result.h"
#include "data/design.h"
#include "model/model.h"

/* Adds the fields `formula`, `outcome` and `event`. */
void lg_say_formula(const lg_design_t *design, logit_result_t *result);

/* Adds the field `n_dropped` and the table `dropped`. */
logit_status_t lg_say_dropped(const lg_design_t *design, logit_result_t *result);

/* Adds the tables `references` and `knots`. */
logit_status_t lg_say_coding(const lg_design_t *design, logit_result_t *result);

/* All of these, and the counts of rows and events, as far as the model has them. */
logit_status_t lg_say_origin(const logit_model_t *model, logit_result_t *result);

#endif
