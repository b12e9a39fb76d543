/* Complete cases: a formula's columns in a frame, and the rows that have them all. */
#ifndef LG_DATA_FORMULA_COMPLETE_CASES_H
#define LG_DATA_FORMULA_COMPLETE_CASES_H

#include "data/formula/design.h"
#include "kernel/column.h"

typedef struct lg_complete_cases {
    lg_scope_t scope;
    int64_t n;
    /* Both NULL if no row is dropped. */
    int64_t *index;       /* each kept row's place in the frame */
    bool *used;           /* for each row of the frame */
    const bool *eligible; /* NULL, or the only rows that may be kept or counted as missing */

    /* The columns that a row must have. */
    int64_t n_required;
    const lg_series_t **required;
    int64_t *n_missing;
    bool *may_miss; /* NULL, or for each of them, whether it will be imputed instead */
    /* Columns that only ifelse() and is.na() read are excused, for each of the frame's series. A
     * row misses one just if that leaves one of these expressions without a value. */
    bool *excused;
    int64_t n_conditional;
    const lg_node_t **conditional;
    bool finds_ranges; /* of those that are numbers, in the same pass as their missing values */
    lg_range_t *ranges;

    lg_arena_t arena;
} lg_complete_cases_t;

/* Finds and requires the columns of the predictors and, for training, of the outcome. Release
 * `cases->arena` even after a failure. */
logit_status_t lg_cases_start(const lg_design_t *design, const logit_frame_t *frame, bool training,
                              lg_complete_cases_t *cases);

/* Requires a further column. A NULL name gives NULL. */
logit_status_t lg_cases_require(lg_complete_cases_t *cases, const char *name,
                                const lg_series_t **out);

/* Drops the rows that miss a required column. */
logit_status_t lg_cases_select(lg_complete_cases_t *cases, lg_thread_pool_t *pool);

static inline int64_t lg_frame_row(const lg_complete_cases_t *cases, int64_t row)
{
    return cases->index ? cases->index[row] : row;
}

/* The kept rows' values: `values` itself if none is dropped, or else a copy in `arena`. */
logit_status_t lg_cases_gather(const lg_complete_cases_t *cases, const double *values,
                               lg_arena_t *arena, const double **out);

/* Evaluates an expression on the frame's rows, and refuses a kept row where it is not finite. */
logit_status_t lg_cases_evaluate(const lg_complete_cases_t *cases, const lg_node_t *node,
                                 lg_arena_t *arena, const double **out);

/* The failure of an expression that has no usable value in a row of the frame. */
logit_status_t lg_cases_refuse(const lg_complete_cases_t *cases, const lg_node_t *node,
                               int64_t frame_row, double value);

#endif
