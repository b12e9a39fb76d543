/* The parts of a model's or a path's summary, each in a file of its own. */
#ifndef LG_MODEL_SUMMARY_SECTIONS_H
#define LG_MODEL_SUMMARY_SECTIONS_H

#include "base/result.h"
#include "base/text.h"
#include "data/term_map.h"
#include "model/polytomous.h"

/* Adds the fields `formula`, `outcome`, `event`, `n_dropped`, `family` and `link`, and the tables
 * `dropped`, `references` and `knots`, as far as the model has them. */
logit_status_t lg_say_design(const logit_model_t *model, logit_result_t *result);

/* Starts item k of a list for people, and says whether there is room to write it. */
bool lg_start_item(lg_text_t *line, int64_t k);

/* Says a line unless `status` is a failure, and frees it. */
logit_status_t lg_say_line(logit_status_t status, lg_text_t *line, logit_result_t *result);

/* Adds the record `imputation` and the table `imputed`. */
logit_status_t lg_say_pooling(const logit_model_t *model, logit_result_t *result);

/* Adds the field `reference_level` and the table `levels`. */
logit_status_t lg_say_levels(const logit_model_t *model, logit_result_t *result);

/* All of them or none: many would bury the slopes. */
int64_t lg_thresholds_not_shown(const logit_model_t *model);

/* Says how to read the coefficients of a multinomial or ordinal model. */
void lg_say_level_reading(const logit_model_t *model, logit_result_t *result);

/* Adds the record `matched_sets`. */
void lg_say_matched_sets(const logit_model_t *model, logit_result_t *result);

/* These add the tables `random` and, if the model has them, `group_effects`. */
logit_status_t lg_say_random_intercepts(const logit_model_t *model, logit_result_t *result);
logit_status_t lg_tabulate_group_effects(const logit_model_t *model, logit_result_t *result);

/* Adds the record `method` to a summary, and says what is not the default. */
void lg_say_method(const logit_model_t *model, logit_result_t *result);

/* Whether a coefficient's limits come from its profile. FLIC's intercept has none. */
static inline bool lg_is_profiled(const logit_model_t *model, int64_t j)
{
    return model->method.profile && j >= model->n_thresholds && !(model->method.flic && j == 0);
}

/* Adds the table `separated` to a summary. */
logit_status_t lg_say_limit(const logit_model_t *model, logit_result_t *result);

/* Says, for people, which kind of penalty a model has and what it applies to. */
logit_status_t lg_say_penalty(const logit_model_t *model, logit_result_t *result);

/* The statistics of a penalised model's summary. */
logit_status_t lg_add_penalized_statistics(const logit_model_t *model, logit_result_t *result);

/* Adds the record `descent`, the table `history`, and the note that this is not the optimum. */
logit_status_t lg_say_descent(const logit_model_t *model, logit_result_t *result);

/* Whether coefficient j belongs to a term that has a spline. */
bool lg_is_spline_piece(const logit_model_t *model, const lg_term_map_t *map, int64_t j);

/* If there are splines, adds the table `splines`: for each, the Wald test of every term that has
 * it, as rms::anova gives. The tests are undefined without a covariance. */
logit_status_t lg_add_spline_tests(const logit_model_t *model, const lg_term_map_t *map,
                                   logit_result_t *result);

logit_status_t lg_say_selection(const logit_model_t *model, logit_result_t *result);

#endif
