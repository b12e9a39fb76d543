/* A model on rows that it has not seen, with their outcomes. */
#ifndef LG_RESAMPLE_HOLDOUT_H
#define LG_RESAMPLE_HOLDOUT_H

#include "eval/level_risks.h"
#include "eval/scored.h"
#include "model/predict/frame.h"

#include <liblogit/holdout.h>

typedef struct lg_holdout {
    lg_frame_predictor_t application;
    logit_options_t *predicting; /* those of the options that are about predicting */
    /* The caller's; and the same with the model's weights and clusters, where they say nothing. */
    const logit_options_t *given;
    logit_options_t *options;
    const char *outcome;          /* NULL for the formula's */
    const char *predicted;        /* the column that has the predictions, or NULL */
    bool has_predictions;         /* in that column, or in those of the option "risks" */
    bool counts;                  /* the outcome counts events */
    bool sampled_counts;          /* and has sampling weights */
    const char *weights, *trials; /* the columns that are read for them, or NULL */
    bool lacks_weights, lacks_clusters, lacks_survey; /* that the model was fitted with */
    bool lacks_domain;                                /* which is part of a survey */

    /* The columns to read, and how a file should read them. The model's predictors are first. */
    int64_t n_columns;
    const char **columns;
    lg_reading_t *readings;

    int64_t n_absent;             /* predictors that were filled whole: the frame's last columns */
    int64_t n_capped;             /* rows whose risk was above 1 */
    logit_frame_t *frame;         /* the rows, as the model reads them */
    lg_design_t *named_counts;    /* "outcome ~ 1", if a named outcome counts events */
    logit_frame_t *split;         /* with counts, from lg_split_counts() */
    logit_table_t *predictions;   /* NULL if the caller gave them */
    lg_level_risks_t level_risks; /* of a polytomous model */
} lg_holdout_t;

/* Checks that the options belong to `steps`. Always pair it with stop. */
logit_status_t lg_holdout_start(const logit_model_t *model, const char *outcome,
                                const logit_options_t *options, const char *steps,
                                lg_holdout_t *out);
void lg_holdout_stop(lg_holdout_t *holdout);

/* The next step, once the rows' columns are known. With NULL it lists all that it could use. */
logit_status_t lg_holdout_choose_columns(lg_holdout_t *holdout, const lg_names_t *present);

/* Refuses options that do not suit the kind of the model's outcome. */
logit_status_t lg_holdout_check_levels(const lg_holdout_t *holdout, const logit_model_t *model,
                                       const char *steps);
/* Sets `level_risks` from `predictions`, or else from the caller's columns. */
logit_status_t lg_holdout_find_levels(lg_holdout_t *holdout);

/* Sets `frame`, and gives its rows the model's risks, or else its linear predictors. */
logit_status_t lg_holdout_score(lg_holdout_t *holdout, const logit_frame_t *frame, bool as_risks,
                                lg_scored_t *out);

logit_status_t lg_holdout_evaluate(lg_holdout_t *holdout, const logit_frame_t *frame,
                                   logit_result_t **out);
logit_status_t lg_holdout_recalibrate(lg_holdout_t *holdout, const logit_frame_t *frame,
                                      logit_model_t **out);

#endif
