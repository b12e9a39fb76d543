/* The optimism bootstrap (Efron 1983; Harrell, Lee and Mark 1996). */
#ifndef LG_RESAMPLE_BOOTSTRAP_H
#define LG_RESAMPLE_BOOTSTRAP_H

#include "base/hash_map.h"
#include "resample/metrics.h"
#include "resample/procedure.h"
#include "resample/replicates.h"

/* What is kept of a replicate. If it failed, `test` and what follows are NaN. */
typedef struct lg_bootstrap_estimates {
    double *training, *test; /* its model's metrics on it, and on the subjects themselves */
    /* Of the whole model's terms, without any thresholds; NaN where not estimated, or infinite. */
    double *coefficients;
    double lambda;
    double *selected;    /* 1 or 0 for each of the formula's terms, under selection */
    double *probe_risks; /* its model's */
    double mean_shift;   /* of everyone's risks, from the whole model's */
} lg_bootstrap_estimates_t;

/* One bootstrap validation. It points into itself, so do not copy it. */
typedef struct lg_validation {
    const logit_options_t *options;
    lg_thread_pool_t *pool;
    lg_procedure_t procedure;
    lg_cell_predictions_t predictions;
    lg_metrics_t metrics;
    double *apparent;
    lg_hash_map_t terms;
    int64_t n_probes, *probes; /* cells whose risks are followed, by rising risk */

    lg_replicates_t loop;
    lg_bootstrap_estimates_t *estimates; /* of each replicate */
    lg_arena_t arena;
} lg_validation_t;

/* Over the replicates in which a measure is defined on both sides. `mc_error` is the standard error
 * that comes from there being only so many. */
typedef struct lg_optimism {
    double apparent, training, test, optimism, corrected, mc_error, replicates;
} lg_optimism_t;

lg_optimism_t lg_optimism(const lg_validation_t *validation, int64_t measure);

/* Of the performance that this model has in the population. NaN limits for all but the AUC, Brier
 * score and slope of a model with one risk. */
lg_interval_t lg_corrected_interval(const lg_validation_t *validation, int64_t measure);

/* What normal limits are stretched by, if few clusters or whole rows are drawn. */
double lg_widening_for_units(const lg_validation_t *validation);

/* Parts of the result: how the coefficients vary, and how often each term is selected. */
logit_status_t lg_add_spreads(const lg_validation_t *validation, logit_result_t *result);

/* Fits the whole procedure to a replicate's view, with any choice of terms or penalty. */
logit_status_t lg_repeat_procedure(const lg_validation_t *validation, lg_replicate_t *replicate);

/* Internal-external validation, if the option "centres" asks for it. */
logit_status_t lg_add_centres(const lg_validation_t *validation, logit_result_t *result);

/* Instability (Riley and Collins 2023), if the option "curves" asks for it: choosing the probes,
 * keeping a replicate's risks for them, and the result. */
logit_status_t lg_choose_probes(lg_validation_t *validation);
void lg_keep_probes(const lg_validation_t *validation, const double *risks,
                    lg_bootstrap_estimates_t *kept);
logit_status_t lg_add_instability(const lg_validation_t *validation, logit_result_t *result);

/* The result of logit_validate(), without the model's summary. */
logit_status_t lg_describe_validation(const lg_validation_t *validation, logit_result_t *result);

#endif
