/*
 * The quadratic model of the loss that proximal Newton minimises at each step. A small Hessian is
 * kept as a dense matrix, with BFGS updates between refreshes (qp_dense.h). A large one is applied
 * to vectors by passes over the rows (qp_cg.h).
 *
 * Inside, each slot is centred at its mean under the rows' curvatures, which makes it orthogonal to
 * the intercept. Several equations are interleaved, as in symmetric.h, and share each slot's mean.
 */
#ifndef LG_SOLVE_PENALIZED_QUADRATIC_H
#define LG_SOLVE_PENALIZED_QUADRATIC_H

#include "likelihood/symmetric.h"
#include "solve/penalized/qp_cg.h"
#include "solve/penalized/qp_dense.h"

enum { LG_MAX_DENSE_HESSIAN = 4000 }; /* coefficients */
enum { LG_USUAL_PRODUCTS = 250 };     /* for one step */

/* It points into itself, so do not copy it. */
typedef struct lg_quadratic_model {
    lg_objective_t *objective;
    bool dense;
    lg_shape_t shape;
    const double *l1;               /* only whether each is 0 matters */
    bool rough;                     /* products may be in floats */
    const lg_bfloat_pair_t *bfloat; /* NULL, or a copy of the rows for those; the caller sets it */
    double *means, *diagonal;
    double *sizes, *spreads; /* root mean squares under the curvatures: of each slot, and centred */
    int64_t *most_curved; /* of several equations: for each slot, its entry of largest diagonal */
    lg_qp_dense_t qp_dense;
    lg_qp_cg_t qp_cg;
    double *row_curvatures;            /* unless `dense`, each pass must store them here */
    double *neg_gradient, *scratch[2]; /* of the model, at its latest solution */
} lg_quadratic_model_t;

/* Whether a dense Hessian is likely to be faster. For remote rows it is the only way. */
bool lg_prefers_dense_hessian(const lg_rows_t *rows, int64_t n_slots);

/* With `dense`, the passes must have room for Hessians. */
logit_status_t lg_quadratic_model_new(lg_objective_t *objective, bool dense, const double *l1,
                                      lg_arena_t *arena, lg_quadratic_model_t *out);

/* From the latest pass, which summed this kind of Hessian if the model is dense. */
logit_status_t lg_quadratic_model_refresh(lg_quadratic_model_t *model, lg_hessian_t kind);

/* A slot's scores sum to 0 over several equations, but for rounding, which a faint penalty would
 * magnify. The most curved has the most of it, so it is replaced by minus the sum of the others. */
void lg_balance_scores(const lg_quadratic_model_t *model, double *scores);

/* Moves `problem.beta` toward the model's optimum, given the score there. Ignores
 * `problem.neg_gradient`. Without a dense Hessian, it stops after about `budget` products. */
logit_status_t lg_quadratic_model_solve(lg_quadratic_model_t *model, lg_quadratic_t problem,
                                        const double *score, int64_t budget);

/* Updates a dense Hessian by the change in the score over this share of the latest step. */
void lg_quadratic_model_bfgs_update(lg_quadratic_model_t *model, double share, const double *step,
                                    const double *score_before, const double *score_after);

#endif
