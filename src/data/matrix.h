/* A design's columns on the rows of a frame. */
#ifndef LG_DATA_MATRIX_H
#define LG_DATA_MATRIX_H

#include "data/cases.h"
#include "data/dataset.h"

/* A dataset with the predictors and offset of the kept rows, and no outcome yet. It shares the
 * design and the frame, whose columns it borrows where it can. `offset` is a further column to add
 * to the formula's offsets, or NULL. */
logit_status_t lg_design_matrix(const lg_design_t *design, const lg_cases_t *cases,
                                const lg_series_t *offset, lg_team_t *team, logit_dataset_t **out);

#endif
