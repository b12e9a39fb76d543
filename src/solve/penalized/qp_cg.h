/* Solves the penalised quadratic programme (QP) of a proximal Newton step by conjugate gradients
 * (CG), which need only Hessian-vector products. */
#ifndef LG_SOLVE_PENALIZED_QP_CG_H
#define LG_SOLVE_PENALIZED_QP_CG_H

#include "solve/penalized/preconditioner.h"

typedef logit_status_t lg_multiply_t(void *context, const double *vector, double *product);

typedef struct lg_qp_cg {
    lg_multiply_t *multiply; /* by a positive definite Hessian */
    void *context;
    const double *diagonal; /* of that, roughly */
    lg_cg_vectors_t v;
    bool has_signs;
    lg_preconditioner_t preconditioner; /* the caller may set it */
    int64_t n_products;
    /* Truncated CG: it may stop early, and leave the gradient inexact. That pays when a product
     * costs as much as the pass that will give the true gradient. */
    bool truncated;
} lg_qp_cg_t;

logit_status_t lg_qp_cg_new(int64_t width, lg_multiply_t *multiply, void *context,
                            const double *diagonal, lg_arena_t *arena, lg_qp_cg_t *out);

/* Iterates until each KKT violation is within its tolerance, or for about `budget` products. */
logit_status_t lg_qp_cg_solve(lg_qp_cg_t *solver, const lg_quadratic_t *problem, int64_t budget);

#endif
