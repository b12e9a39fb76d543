/* The vector work of conjugate gradients on a face; see solve/penalized/qp_cg.c. */
#ifndef LG_KERNEL_CONJUGATE_H
#define LG_KERNEL_CONJUGATE_H

#include "kernel/coordinate.h"

#include <stdbool.h>

/* Each has the problem's width, and is padded with zeros. */
typedef struct lg_cg_vectors {
    double *inverse; /* the preconditioner; 0 for a slot that is fixed at 0 */
    double *signs;   /* that each slot must keep; 0 if it has no l1 penalty */
    double *residual, *direction;
    double *product; /* of the direction and the Hessian of the loss */
    double *step;
    double *change; /* the same for the step */
} lg_cg_vectors_t;

/* Squares are weighted by the preconditioner. */
typedef struct lg_cg_sums {
    double square; /* of the residual */
    /* Over the slots that have lost their signs, of how far they are beyond 0. */
    double overrun, overrun_square;
    bool violated; /* a free slot's residual exceeds its tolerance */
} lg_cg_sums_t;

typedef struct lg_conjugate_kernels {
    /* Of the whole objective, along the direction. */
    double (*curvature)(const lg_quadratic_t *problem, const lg_cg_vectors_t *vectors);

    /* Adds this multiple of the direction to the step. */
    lg_cg_sums_t (*advance)(const lg_quadratic_t *problem, const lg_cg_vectors_t *vectors,
                            double length);

    /* Frees the fixed slots that have become violators, given the Hessian's diagonal. Returns what
     * they add to the square of the residual. */
    double (*free_violators)(const lg_quadratic_t *problem, const lg_cg_vectors_t *vectors,
                             const double *diagonal);

    /* The next direction: the preconditioned residual, plus this share of the last. */
    void (*turn)(int64_t k, const lg_cg_vectors_t *vectors, double kept);
} lg_conjugate_kernels_t;

LG_DECLARE_KERNELS(lg_conjugate_kernels_t, lg_conjugate)

#endif
