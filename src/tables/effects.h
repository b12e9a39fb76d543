/* The tables of an exposure study: crude and adjusted effects, and effects within subgroups. */
#ifndef LG_TABLES_EFFECTS_H
#define LG_TABLES_EFFECTS_H

#include "base/markup.h"
#include "base/result.h"
#include "base/thread_pool.h"
#include "model/model.h"
#include "tables/headcount.h"
#include "tables/variables.h"

#define LG_DASH "–"

typedef struct lg_effects {
    const logit_options_t *options;
    const lg_codebook_t *codebook;
    double min_count;
    const logit_frame_t *frame; /* with any columns of subgroups */
    const logit_dataset_t *data;
    const logit_model_t *model;
    lg_counted_rows_t rows;
    lg_thread_pool_t *pool;

    int64_t exposure; /* among the formula's names, or -1 */
    logit_result_t *result;
    lg_text_t failure; /* of a phrase */
    lg_arena_t arena;
} lg_effects_t;

#define lg_effects_phrase(job, ...) lg_phrase(&(job)->failure, &(job)->arena, __VA_ARGS__)

/* A phrase that could not be made is empty, which may have caused another failure. */
static inline logit_status_t lg_effects_status(const lg_effects_t *job, logit_status_t status)
{
    return job->failure.failed ? lg_fail(LOGIT_ERR_MEMORY, "out of memory") : status;
}

/* By the options of step "fit", among others. It refuses a fit that has no intervals. */
logit_status_t lg_fit_for_effects(const logit_dataset_t *data, const logit_options_t *options,
                                  logit_model_t **out);

/* Checks the options and the model, and finds the exposure. Release the arena even after a failure.
 */
logit_status_t lg_effects_start(lg_effects_t *job);
logit_status_t lg_add_crude_and_adjusted(lg_effects_t *job);
logit_status_t lg_add_subgroups(lg_effects_t *job);

/* What a plot needs to know of the model. */
void lg_add_ratio_fields(const lg_effects_t *job);

/* What one or more of a formula's main effects are shown as. */
typedef struct lg_shown_variable {
    const char *key, *label;
    int64_t variable; /* the first, if it is a curve */
    int64_t name;     /* the column that it reads, or -1 if there are several */
    bool *terms;      /* which of the formula's are its own */
    bool curved, interacts;
    lg_factor_t levels;             /* for each of the frame's rows; none if it is a number */
    double change;                  /* in a number, or between its only two values */
    const char *step;               /* words for that */
    lg_round_quantiles_t quantiles; /* of a curve's column */
} lg_shown_variable_t;

/* Of a main effect. */
logit_status_t lg_show_term(lg_effects_t *job, int64_t term, lg_shown_variable_t *out);

/* The same for the option "exposure". */
logit_status_t lg_show_exposure(lg_effects_t *job, lg_shown_variable_t *out);

/* One of the design's factors: a level for each of the frame's rows, in the design's order. */
logit_status_t lg_levels_in_frame(const logit_dataset_t *data, int64_t variable, lg_arena_t *arena,
                                  lg_factor_t *out);

typedef struct lg_events {
    double events, n; /* NaN if they are withheld */
} lg_events_t;

/* At each of some levels. If one count is withheld, another goes with it. */
logit_status_t lg_count_events(const lg_counted_rows_t *rows, double min_count, lg_factor_t levels,
                               lg_arena_t *arena, lg_events_t **out);
const char *lg_events_text(lg_effects_t *job, lg_events_t count);

/* The p-value of some terms: Wald's, or the likelihood ratio's where the intervals are profiles. */
logit_status_t lg_test_of_terms(const lg_effects_t *job, const logit_model_t *model,
                                const logit_dataset_t *data, const bool *terms, double *out);

/* One question to logit_infer(), with the option "at" and perhaps a further setting for it. Release
 * the options even after a failure. */
logit_status_t lg_ask(lg_effects_t *job, const char *option, const char *question, const char *at,
                      logit_options_t **out);

/* Such as "odds ratio". */
static inline const char *lg_ratio_name(const logit_model_t *model)
{
    return model->family->binomial ? "odds ratio" : "risk ratio";
}

#endif
