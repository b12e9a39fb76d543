/* Marking the rows whose values lie far outside those that a model was fitted to. */
#ifndef LG_MODEL_PREDICT_OUTSIDE_H
#define LG_MODEL_PREDICT_OUTSIDE_H

#include "base/table.h"
#include "data/formula/complete_cases.h"

bool lg_has_ranges(const lg_design_t *design);

/* Lists such variables in a text column. The cases have found their columns' ranges. */
logit_status_t lg_mark_outside(const lg_design_t *design, const lg_complete_cases_t *cases,
                               logit_table_t *table, int64_t column);

#endif
