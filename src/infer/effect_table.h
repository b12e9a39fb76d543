/* Tables of effects, with their limits and tests. */
#ifndef LG_INFER_EFFECT_TABLE_H
#define LG_INFER_EFFECT_TABLE_H

#include "infer/delta_method.h"

/* The multiple of a standard error that gives limits at the context's level. */
double lg_critical_value(const lg_infer_context_t *context, lg_pooled_error_t error);

/* Of its `difference`. */
lg_profile_t lg_effect_limits(const lg_infer_context_t *context, const lg_comparison_t *effect);

/* Adds the field `level`, unless the result has it. */
void lg_record_level(const lg_infer_context_t *context, logit_result_t *result);

/* The groups of columns that a table of effects may have, in this order after its key. */
enum {
    LG_WITH_TEST = 1,
    LG_WITH_ODDS_RATIO = 2,
    LG_WITH_RISKS = 4,
    LG_WITH_RISK_RATIO = 8,
    LG_WITH_OUTCOME = 16 /* only for a polytomous model */
};

logit_table_t *lg_new_effects(const lg_infer_context_t *context, logit_result_t *result,
                              const char *name, const char *key, int groups, int64_t n_rows);

/* The key is "OUTCOME:LABEL", as a multinomial coefficient's is, unless `outcome` is NULL. */
logit_status_t lg_name_effect(logit_table_t *table, int64_t row, const char *outcome,
                              const char *label);

/* Names and sets a row for each of the context's risks, from `first`. Their effects are `stride`
 * apart. */
logit_status_t lg_set_effects(const lg_infer_context_t *context, logit_table_t *table,
                              int64_t first, const char *label, const lg_comparison_t *effects,
                              int64_t stride);

/* Sets the groups that the table has. A test and an odds ratio are of `difference`. */
void lg_set_effect(const lg_infer_context_t *context, logit_table_t *table, int64_t row,
                   lg_comparison_t effect);

/* Says so if a table's adjusted risks pass 1, as a Poisson model's may. It may be NULL. */
void lg_note_risks_above_one(const logit_table_t *table, logit_result_t *result);

/* Explains the rows whose first number is undefined. */
void lg_note_undefined(const logit_table_t *table, const char *reason, logit_result_t *result);

#endif
