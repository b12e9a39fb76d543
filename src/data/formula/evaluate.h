/* Evaluating a formula's expressions on every row of a frame. A missing value gives a missing one,
 * except in ifelse() and is.na(). */
#ifndef LG_DATA_FORMULA_EVALUATE_H
#define LG_DATA_FORMULA_EVALUATE_H

#include "data/formula/curve.h"
#include "data/frame/frame.h"

/* A value for each row; or, with a step of 0, one for them all. */
typedef struct lg_values {
    const double *at;
    int64_t step;
} lg_values_t;

/* What nodes' slots refer to. */
typedef struct lg_scope {
    const logit_frame_t *frame;
    const lg_series_t **series;
    const lg_transform_t *transforms; /* if NULL, scale() changes nothing */
    bool training;                    /* so a test for text that never occurs is a mistake */
    bool *finite; /* NULL, or for each of the frame's series, whether it has been found so */
} lg_scope_t;

/* The node within any I() and parentheses. */
const lg_node_t *lg_node_unwrapped(const lg_node_t *node);

/* The column that the node is, within any I() and parentheses; otherwise NULL. */
const lg_series_t *lg_node_series(const lg_scope_t *scope, const lg_node_t *node);

/* The node within any factor() and relevel(), which only order its values. */
const lg_node_t *lg_node_unordered(const lg_node_t *node);

/* Whether it makes texts of its own, as cut() does, and ifelse() may. */
static inline bool lg_node_is_labelled(const lg_node_t *node)
{
    return lg_node_unordered(node)->type == LG_TYPE_FACTOR;
}

/* Whether it subtracts or compares two dates, of which one at least is a bare column. */
bool lg_joins_dates(const lg_scope_t *scope, const lg_node_t *node);

/* Whether it is a column of text, rather than numbers or truth values. */
bool lg_node_is_text(const lg_scope_t *scope, const lg_node_t *node);

static inline bool lg_node_is_factor(const lg_scope_t *scope, const lg_node_t *node)
{
    return node->type == LG_TYPE_FACTOR || lg_node_is_text(scope, node);
}

/* The node must use a column. The values are the frame's own, or are made in `arena`. TRUE is 1,
 * and a curve is its x. */
logit_status_t lg_evaluate_numbers(const lg_scope_t *scope, const lg_node_t *node,
                                   lg_arena_t *arena, const double **out);
logit_status_t lg_evaluate_factor(const lg_scope_t *scope, const lg_node_t *node, lg_arena_t *arena,
                                  lg_factor_t *out);

/* As whichever of the two it is. */
logit_status_t lg_evaluate_series(const lg_scope_t *scope, const lg_node_t *node, lg_arena_t *arena,
                                  lg_series_t *out);

#endif
