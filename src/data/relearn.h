/* A formula's dataset over again: with other weights for its rows, or with more rows. */
#ifndef LG_DATA_RELEARN_H
#define LG_DATA_RELEARN_H

#include "data/dataset.h"
#include "data/design.h"

/* Whether the columns depend on the rows, through knots or scaling. */
bool lg_dataset_learns(const logit_dataset_t *data);

/*
 * Learns knots and scaling from the rows as `weights` repeat them, and makes the predictors and
 * offset of all the rows with those. Levels stay as they are; knots may be fewer. The new dataset
 * has no outcome, and `data` must outlive it and any model of it.
 */
logit_status_t lg_dataset_relearn(const logit_dataset_t *data, const double *weights,
                                  lg_team_t *team, logit_dataset_t **out);

/* The series of the dataset's frame that its formula and the options of step "design" read. */
logit_status_t lg_dataset_sources(const logit_dataset_t *data, const logit_options_t *options,
                                  lg_arena_t *arena, int64_t *count, const lg_series_t ***out);

/* Adds to `stack` a series that is `first`, followed by the frame's column of the same name. */
logit_status_t lg_stack_series(const lg_series_t *first, const logit_frame_t *frame,
                               logit_frame_t *stack);

/* As logit_dataset_stack_frame(), on the caller's team. */
logit_status_t lg_dataset_stack(const logit_dataset_t *data, const logit_frame_t *frame,
                                const logit_options_t *options, lg_team_t *team,
                                logit_dataset_t **out);

#endif
