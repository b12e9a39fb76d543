/*
 * Why columns are aliased. In the fitted rows each is a linear combination of others, so the rows
 * cannot tell its coefficient from theirs. A linear function of the coefficients is estimable just
 * if it keeps every such relation (Searle 1971, section 5.4).
 */
#ifndef LG_SOLVE_MLE_ALIASING_H
#define LG_SOLVE_MLE_ALIASING_H

#include "rows/basis.h"

#include <math.h>

/* x[slot] = sum(weights * x[slots]), in the caller's own columns, with x[0] = 1. */
typedef struct lg_relation {
    int64_t slot;
    int64_t count, *slots;
    double *weights;
    double tolerance; /* how far apart the two sides may be in a row */
} lg_relation_t;

/* Start from {0}. */
typedef struct lg_relations {
    int64_t count;
    lg_relation_t *each;
} lg_relations_t;

/* Adds one that has room for `room` weights, and none yet. */
logit_status_t lg_relations_add(lg_relations_t *relations, int64_t slot, int64_t room,
                                lg_arena_t *arena, lg_relation_t **out);

/* Adds one for each column that a new basis has left out, as they are constant. */
logit_status_t lg_relate_constants(const lg_basis_t *basis, lg_arena_t *arena,
                                   lg_relations_t *relations);

/* Adds one for a slot that is still in the basis. `mix` has the weights on the unmixed slots, its
 * own being 1, that leave no more than `residual` in any row. */
logit_status_t lg_relate_slot(const lg_basis_t *basis, int64_t slot, const double *mix,
                              double residual, lg_arena_t *arena, lg_relations_t *relations);

/* Unless `places` is NULL, slot j of the original is slot places[j] of the copy. */
logit_status_t lg_relations_copy(const lg_relations_t *relations, const int64_t *places,
                                 lg_arena_t *arena, lg_relations_t *out);

/* As a share of the sizes of its terms. */
#define LG_RELATION_ROUNDING 1e-12

typedef double lg_slot_value_t(const void *vector, int64_t slot);

/* Whether a vector keeps the relation. `size` is 1 for a row, or the weight of a sum of rows. */
static inline bool lg_relation_holds(const lg_relation_t *relation, lg_slot_value_t *value,
                                     const void *vector, double size)
{
    double gap = value(vector, relation->slot), magnitude = fabs(gap);
    for (int64_t m = 0; m < relation->count; m++) {
        const double part = relation->weights[m] * value(vector, relation->slots[m]);
        gap -= part;
        magnitude += fabs(part);
    }
    return fabs(gap) <= size * relation->tolerance + LG_RELATION_ROUNDING * magnitude;
}

/* Sets to NaN the value of each row that breaks a relation. */
void lg_mark_undetermined(const lg_relations_t *relations, const lg_matrix_t *x, double *values);

#endif
