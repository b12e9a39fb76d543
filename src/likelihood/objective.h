/*
 * The objective: minus a log-likelihood, as a function of coefficients in a basis. Newton's method,
 * penalised fits, profiles, tests and sandwiches all evaluate one, and need not know its kind.
 */
#ifndef LG_LIKELIHOOD_OBJECTIVE_H
#define LG_LIKELIHOOD_OBJECTIVE_H

#include "kernel/gram.h"
#include "rows/sweep.h"

typedef enum {
    LG_NO_HESSIAN,
    LG_SAMPLED_HESSIAN, /* rough, and from rows chosen by their influence on it */
    LG_EXACT_HESSIAN
} lg_hessian_t;

/* In place of the Hessian, a pass can sum the squares of the rows' scores, for a sandwich. */
typedef enum {
    LG_NO_MEAT,
    LG_MEAT_OF_COPIES, /* a weight repeats the row */
    LG_MEAT_OF_TRIALS, /* so too, and each of its trials is an observation; for a canonical link */
    LG_NON_EVENT_INFORMATION, /* no meat, but the Hessian of the rows that have a non-event */
    LG_MEAT_OF_ROWS           /* a weight multiplies its score */
} lg_meat_t;

/* Vectors are in the sweeper's basis. */
typedef struct lg_request {
    const double *beta;
    const double *step; /* the one that led to beta, if its moves are wanted */
    lg_hessian_t hessian;
    /* With a Hessian: rows are measured by sum(metric * z^2). Best is 1 over its diagonal. */
    const double *metric;
    double sample_size;             /* rows to aim for, given that metric; infinite for all */
    double *residuals, *curvatures; /* each NULL, or room to keep one for every row */
    /* For rough_pass.h: room to keep each eta before its offset, and the copy; or all that was
     * kept. */
    double *eta;
    lg_bfloat_pair_t *bfloat;
    const struct lg_rough_rows *since;
    /* For deciding rank: each curvature is 1, but less for a row that is huge by the metric. */
    bool for_rank;
    lg_meat_t meat;
    const double *inflation; /* NULL, or a factor for each row's part of the meat */
    bool classify;           /* to sum `correct` */
    /* The sums only steer Newton's next step, so while that is long they may be approximate. */
    bool rough;
    lg_precision_t precision; /* of a GLM's exact Hessian */
} lg_request_t;

static inline lg_precision_t lg_precision_of(const lg_request_t *request)
{
    return request->hessian == LG_SAMPLED_HESSIAN ? LG_ROUGHLY : request->precision;
}

typedef struct lg_sums {
    double loss;      /* minus the log-likelihood, without its constant terms */
    double curvature; /* of a shift in every row's eta */
    double *score;    /* minus its gradient */
    double *hessian; /* lower triangle; rows are `width` apart. Untouched unless it is asked for. */
    lg_moves_t moves;
    double largest_norm; /* of a row, by the metric; only with an exact Hessian */
    double correct;      /* the weight of the trials that eta >= 0 rightly calls events or not */
} lg_sums_t;

typedef struct lg_objective {
    const struct lg_likelihood *likelihood;
    lg_sweeper_t sweeper; /* the rows, the basis and the threads */
    lg_per_worker_t partials;
    bool expected;  /* Hessians are the expected information, not the observed */
    lg_sums_t sums; /* of the latest evaluation */
    int64_t n_passes;
    void *own; /* what the likelihood keeps between evaluations, if anything */
} lg_objective_t;

typedef logit_status_t lg_column_statistic_t(const lg_rows_t *rows, const lg_basis_t *basis,
                                             lg_thread_pool_t *pool, double *out);

/* A kind of objective. There is one for a family's rows in memory (glm.c), one for rows that
 * lie elsewhere (distributed/coordinator.c), one for matched sets (conditional.c), one for
 * random intercepts (random_intercepts.c), and one for several classes (multinomial.c). */
typedef struct lg_likelihood {
    /* Solvers may read single rows, to subsample them or keep their residuals and curvatures. */
    bool by_row;

    /* Takes any scratch space that evaluations need. May be NULL. */
    logit_status_t (*prepare)(lg_objective_t *objective, bool hessian, lg_arena_t *arena);

    /* Fills in the sums. */
    logit_status_t (*evaluate)(lg_objective_t *objective, const lg_request_t *request);

    /* Leaves in the score the product of `vector` and the Hessian that these rows' curvatures make.
     * NULL if the Hessian must be formed. */
    logit_status_t (*hessian_times)(lg_objective_t *objective, const double *curvatures,
                                    const double *vector);

    lg_totals_t (*totals)(const lg_rows_t *rows);

    /* For standardising a penalty; as in rows/crossprod.h. */
    lg_column_statistic_t *column_moments;

    /* For deciding whether the estimate exists; as in signed_rows.h. */
    lg_column_statistic_t *class_extremes, *signed_row_sum;
    logit_status_t (*find_violators)(const lg_rows_t *rows, const lg_basis_t *basis,
                                     const double *direction, int64_t count, lg_thread_pool_t *pool,
                                     double *out);

    /* Each may be NULL for the family's: the loss with no predictors and no offset, and what stands
     * for `max_curvature_ratio` in the proof that an estimate is finite. */
    double (*null_loss)(const lg_rows_t *rows);
    double (*curvature_ratio)(const lg_objective_t *objective);

    /* NULL for one equation. Otherwise the basis is stacked, and the rows have levels. */
    int64_t (*n_equations)(const lg_rows_t *rows);
} lg_likelihood_t;

const lg_likelihood_t *lg_likelihood_of(const lg_rows_t *rows);

static inline int64_t lg_rows_n_equations(const lg_rows_t *rows)
{
    return rows->likelihood && rows->likelihood->n_equations ? rows->likelihood->n_equations(rows)
                                                             : 1;
}

static inline lg_totals_t lg_rows_totals(const lg_rows_t *rows)
{
    return lg_likelihood_of(rows)->totals(rows);
}

logit_status_t lg_objective_new(const lg_rows_t *rows, const lg_basis_t *basis,
                                lg_thread_pool_t *pool, lg_arena_t *arena, lg_objective_t *out);

/* For any number of columns: it has no room for a Hessian. */
logit_status_t lg_objective_new_without_hessian(const lg_rows_t *rows, const lg_basis_t *basis,
                                                lg_thread_pool_t *pool, lg_arena_t *arena,
                                                lg_objective_t *out);

/* One pass over the rows. The sums may not be finite: see lg_rows_explain_nonfinite(). */
logit_status_t lg_evaluate_objective(lg_objective_t *objective, const lg_request_t *request);

/* For a likelihood's own use. A part's Hessian is added times `hessian_unit`, which is 0 if the
 * pass has none. */
void lg_clear_sums(lg_sums_t *sums, int64_t width, bool hessian);
void lg_merge_sums(lg_objective_t *objective, const lg_sums_t *part, double hessian_unit);

/* A Gram matrix of rows in the basis, whose sum is not yet cleared. */
logit_status_t lg_gram_new(const lg_basis_t *basis, lg_arena_t *arena, lg_gram_t *out);

/* Flushes `part`, and takes it from `sum`, which is flushed already. */
void lg_subtract_gram(lg_gram_t *part, lg_gram_t *sum);

/* The curvatures of a request `for_rank`. Rank does not depend on the scale of a row, but one huge
 * row would hide all the others. */
void lg_equalise_rows(const lg_block_t *block, const double *norms, double *curvatures);

/* What summing every dense row into a rough Hessian of k slots adds to a pass, in passes. */
static inline double lg_hessian_cost(double k)
{
    return 0.3 + k / 110;
}

/* Covers the loss and the score, and with `hessian` its diagonal, which bounds the rest. */
bool lg_objective_is_finite(const lg_objective_t *objective, bool hessian);

static inline lg_loss_kernel_t *lg_loss_kernel(const lg_objective_t *objective)
{
    const lg_family_t *family = objective->sweeper.rows->family;
    return objective->expected ? family->fisher_loss : family->loss;
}

/* That kernel on some of the objective's rows. */
static inline lg_loss_t lg_row_losses(const lg_objective_t *objective, int64_t first, int64_t n,
                                      double *eta, double *residuals, double *curvatures)
{
    return lg_loss_kernel(objective)(&objective->sweeper.rows->outcomes, first, n, eta, residuals,
                                     curvatures);
}

#endif
