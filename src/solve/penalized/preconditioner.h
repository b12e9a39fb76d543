/*
 * What the preconditioner of conjugate gradients adds to the inverse of the Hessian's diagonal.
 * It links the equations of a slot, if there are several, or else neighbouring columns.
 */
#ifndef LG_SOLVE_PENALIZED_PRECONDITIONER_H
#define LG_SOLVE_PENALIZED_PRECONDITIONER_H

#include "kernel/conjugate.h"
#include "rows/sweep.h"

/* Start from {0}, which adds nothing. */
typedef struct lg_preconditioner {
    int64_t equations;
    double *coupling, *coupled; /* u, of a term u u' in each slot's equations; and u'residual */
    double *correlations;       /* of each slot with the one before it */
    double *subdiagonal;
} lg_preconditioner_t;

/* Each run of `equations` entries must be a slot of a multinomial model. */
logit_status_t lg_precondition_equations(int64_t width, int64_t equations, lg_arena_t *arena,
                                         lg_preconditioner_t *out);

/* For a ridge on dense rows. Columns often lie in order along a genome, a spectrum or time. */
logit_status_t lg_precondition_neighbours(const lg_sweeper_t *sweeper, lg_arena_t *arena,
                                          lg_preconditioner_t *out);

/* For a new face. `inverse` is 1 over `diagonal` plus l2, or 0 off the face, and may be changed. */
void lg_preconditioner_start(const lg_preconditioner_t *self, const lg_quadratic_t *problem,
                             const double *diagonal, double *inverse);

/* The terms off the diagonal: of the residual's square, and then of its product. */
double lg_preconditioner_square(const lg_preconditioner_t *self, int64_t k, const double *residual);
void lg_preconditioner_add(const lg_preconditioner_t *self, int64_t k, const double *residual,
                           double *product);

#endif
