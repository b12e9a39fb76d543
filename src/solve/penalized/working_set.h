/*
 * The working-set (active-set) method for one lambda. The problem is solved on a few columns; any
 * other that then violates its KKT condition, by a score above its l1 penalty, joins them; and so
 * on until none does. Screening chooses the candidates, as the strong rules do (Tibshirani and
 * others 2012), so that most columns are seldom read.
 */
#ifndef LG_SOLVE_PENALIZED_WORKING_SET_H
#define LG_SOLVE_PENALIZED_WORKING_SET_H

#include "solve/penalized/proximal_newton.h"

/* Start from {0}. It points into itself, so do not copy it. Vectors are in the whole basis. */
typedef struct lg_working_set {
    lg_column_selector_t selector;
    lg_penalty_weights_t weights;
    lg_shape_t shape;
    double *beta; /* with any several equations interleaved, as `earlier` has them */
    /* At beta, for the columns that were last looked at. A column joins in all its equations at
     * once, so of several this is the largest size. */
    double *score;
    double *score_before; /* when the working set was last chosen ahead */
    double *residuals;    /* of the rows at beta, unless every column is being worked on */
    /* The columns that may join the model: the whole, or `distinct` if that has duplicates. */
    const lg_column_subset_t *eligible;
    bool sought_duplicates;
    lg_column_subset_t distinct, working;
    lg_proximal_t fit;                       /* on `working`, or on the whole */
    double lambda, *earlier, earlier_lambda; /* the latest lambda, and the optimum before it */
    bool *chosen;                            /* scratch */
    double *entry_lambdas, *sums;
} lg_working_set_t;

/* Once `selector`, `weights`, `shape` and `beta` are set. With `everything`, no column is screened
 * out, and beta may first move toward the optimum for `distant_lambda`, unless that is 0. */
logit_status_t lg_working_set_start(lg_working_set_t *set, bool everything, double distant_lambda,
                                    lg_arena_t *arena);
void lg_working_set_free(lg_working_set_t *set);

static inline bool lg_working_set_is_whole(const lg_working_set_t *set)
{
    return set->fit.subset == &set->selector.whole;
}

/* The lambda below which a column with this score enters the model. It is 0 for a column that has
 * no l1 penalty. */
static inline double lg_entry_lambda(const lg_working_set_t *set, int64_t slot, double score)
{
    return set->weights.l1[slot] > 0 ? fabs(score) / set->weights.l1[slot] : 0;
}

/* As lg_crossprod() of `count` sets of residuals, but with scores as the working set has them. */
logit_status_t lg_score_columns(const lg_working_set_t *set, const lg_column_subset_t *columns,
                                int64_t count, const double *residuals, double *out);

/* Once the working set is large, or if it `will_grow` so, leaves duplicate_columns.h's out of
 * `eligible`. */
logit_status_t lg_drop_duplicate_columns(lg_working_set_t *set, bool will_grow);

/* Selects the working set, and the columns that are likeliest to join it on the way to `lambda`.
 * `out` is then `storage`, the working set itself, or `eligible` if they are many. */
logit_status_t lg_screen_candidates(lg_working_set_t *set, double lambda,
                                    lg_column_subset_t *storage, const lg_column_subset_t **out);

/* Call this after setting beta and the score to those of `lambda`, and `earlier` likewise. */
logit_status_t lg_working_set_restart(lg_working_set_t *set, double lambda, double earlier_lambda);

/* Finds the optimum over the candidates, which must include the working set. */
logit_status_t lg_working_set_solve(lg_working_set_t *set, const lg_column_subset_t *candidates,
                                    double lambda, double tolerance);

/* A rough fit, on the way to a smaller lambda. */
logit_status_t lg_working_set_solve_roughly(lg_working_set_t *set, double lambda);

/* As lg_proximal_polish(). */
logit_status_t lg_working_set_polish(lg_working_set_t *set);

#endif
