/* A point of a path, which lists only the coefficients that are not 0. */
#ifndef LG_SOLVE_PENALIZED_POINT_H
#define LG_SOLVE_PENALIZED_POINT_H

#include "solve/mle/aliasing.h"
#include "solve/penalized/working_set.h"

typedef struct lg_path_point {
    double lambda;
    double loss;    /* summed, as in lg_sums_t */
    double penalty; /* on the same scale */
    int64_t iterations;
    /* The caller's coefficients, by rising slot; slot j of equation e is e * (p + 1) + j. Each
     * equation starts with its slot 0, whatever its value. A column with no penalty is NaN if it is
     * aliased. */
    int64_t count, *slots;
    double *values;
    lg_relations_t relations; /* of those columns */
} lg_path_point_t;

/* Lists `beta`, which is laid out as the working set's, and sums its penalty at the point's lambda.
 * Only the columns `among` may be aliased or not 0. The values are still in the basis. */
logit_status_t lg_point_list(const lg_working_set_t *set, const lg_column_subset_t *among,
                             const bool *aliased, const double *beta, lg_arena_t *arena,
                             lg_path_point_t *point);

/* The reverse. */
void lg_point_scatter(const lg_working_set_t *set, const lg_path_point_t *point, double *beta);

/* Takes the values from the basis to the caller's columns. */
void lg_point_to_original(const lg_working_set_t *set, const bool *aliased,
                          const lg_path_point_t *point);

/* Once they are there, makes several equations' intercepts sum to 0. */
void lg_point_centre_intercepts(const lg_path_point_t *point, int64_t equations, int64_t p);

#endif
