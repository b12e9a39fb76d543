/* The least sample on which to develop a model (Riley and others 2019, Stat Med 38:1276). */
#ifndef LG_RESAMPLE_SAMPLE_SIZE_H
#define LG_RESAMPLE_SAMPLE_SIZE_H

#include "base/result.h"

#include <liblogit/options.h>

/* Refuses more than one of the options that say how good the model should be. */
logit_status_t lg_check_expected_performance(const logit_options_t *options);

/* As logit_sample_size(). Unless an option says how good the model should be, it goes by
 * `observed_auc`, if that is between 1/2 and 1. */
logit_status_t lg_sample_size(const logit_options_t *options, double parameters, double prevalence,
                              double observed_auc, logit_result_t **out);

/* The result of logit_sample_size() with the option "external". */
logit_status_t lg_validation_size(const logit_options_t *options, double prevalence, double auc,
                                  logit_result_t **out);

#endif
