/* Evaluating the expressions that make texts: cut(), and ifelse() with a text in a branch. */
#ifndef LG_DATA_FORMULA_LABELS_H
#define LG_DATA_FORMULA_LABELS_H

#include "data/formula/evaluate.h"

/* The levels of cut() rise. Those of ifelse() sort by code point, as a column's do. */
logit_status_t lg_evaluate_labels(const lg_scope_t *scope, const lg_node_t *node, lg_arena_t *arena,
                                  lg_factor_t *out);

#endif
