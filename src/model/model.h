#ifndef LG_MODEL_MODEL_H
#define LG_MODEL_MODEL_H

#include "base/memory.h"
#include "data/frame/dialect.h"
#include "data/frame/levels.h"
#include "data/frame/weights.h"
#include "math/banded_root.h"
#include "rows/matched_sets.h"
#include "solve/covariance/sandwich.h"
#include "solve/mle/aliasing.h"
#include "solve/sgd/schedule.h"

#include <liblogit/model.h>

#include <math.h>

/* Of the rows that a model was fitted to. All NaN for a model from given coefficients. */
typedef struct lg_fit_statistics {
    double n;            /* rows */
    double observations; /* rows, counting each as often as its weight */
    double events, non_events;
    double log_likelihood, deviance, null_deviance;
    double null_loss; /* minus the null log-likelihood, without binomial coefficients */
    double iterations;
    /* The events and people that were observed, which leaves out sampling weights. */
    double sample_events, sample_size;
    lg_weight_kind_t weight_kind;
    bool fractional_frequencies; /* which only the user can have called frequencies */
} lg_fit_statistics_t;

/* From the losses of the model and of the null model. The iterations are left at 0. */
lg_fit_statistics_t lg_fit_statistics(const lg_rows_t *rows, lg_weight_kind_t kind, double loss,
                                      double null_loss);

/* GEE's working correlation, and how the option "correlation" and model files spell it. */
typedef enum { LG_INDEPENDENCE, LG_EXCHANGEABLE, LG_AR1 } lg_correlation_t;
extern const char *const lg_correlation_names[LG_AR1 + 1];

/* How a model was estimated, and where its uncertainty comes from. */
typedef struct lg_method {
    bool firth, flic, profile;
    bool tested;         /* `chi2` is wanted */
    bool several_maxima; /* of the penalised likelihood */
    lg_covariance_t covariance;
    double n_clusters; /* or NaN */
    double n_strata;   /* 0 without a survey design */
    double chi2;       /* the penalised likelihood ratio of all the slopes, or NaN */
    lg_correlation_t working;
    double correlation, lag; /* unless that is independence; see solve/mle/gee.h */
} lg_method_t;

/* As the option "cov" and model files spell each lg_covariance_t. */
extern const char *const lg_covariance_names[LG_LINEARIZED + 1];

/* A coefficient's profile limits and, with Firth's method, its likelihood ratio against 0. */
typedef struct lg_profile {
    double low, high, chi2;
} lg_profile_t;

/* See lg_penalty_t. All 0 for a model with no penalty. */
typedef struct lg_model_penalty {
    bool present;
    double lambda, alpha;
    bool standardize;
    const double *factors; /* of the p predictors, or NULL */
    double objective;
} lg_model_penalty_t;

/* The log odds are intercept + slope times those of an earlier model. */
typedef struct lg_recalibration {
    bool present;
    double intercept, slope;
    bool shrunk;      /* the slope is a shrinkage factor, from the bootstrap */
    const char *rows; /* says which rows it was fitted to, and how they were weighed; or NULL */
} lg_recalibration_t;

typedef struct lg_imputed_column {
    const char *name;
    int64_t n_missing;
    bool auxiliary;
} lg_imputed_column_t;

/* All 0 unless the model pools imputed copies. Its coefficients, and its statistics, are then the
 * means of theirs; its covariance is Rubin's total; and its `df` is one copy's. See rubin.h. */
typedef struct lg_pooling {
    int64_t count;
    double *estimates;  /* each copy's k coefficients */
    double df_complete; /* one copy's residual degrees of freedom, even if its limits are normal */
    bool given;         /* the copies were made elsewhere */
    const char *copy_column; /* which told those apart; NULL for a matrix */

    /* Of copies that were made here. */
    int64_t iterations, n_incomplete_rows;
    uint64_t seed;
    int64_t n_columns;
    lg_imputed_column_t *columns; /* the incomplete predictors, then the auxiliary columns */
} lg_pooling_t;

/* What predicts a row that misses a predictor: see predict/filled.h. */
typedef struct lg_filling {
    const struct lg_moments *moments; /* shared; NULL unless imputed copies were fitted */
    /* The linear predictor is shift + slope times that of the model which they were fitted with. */
    double shift, slope;
} lg_filling_t;

/* All 0 unless backward selection chose the terms, which leaves the model no covariance. */
typedef struct lg_selection {
    int64_t n_candidates; /* the columns that it started from */
    int64_t n_dropped;
    const char **dropped; /* the terms, in turn */
    double *aic;          /* at the start, and after each of them */
} lg_selection_t;

struct logit_model {
    int64_t p; /* predictors */
    int64_t k; /* coefficients: the thresholds, and p + intercept for each equation */
    bool intercept, has_offset;
    bool named; /* or else the predictors are called x1, x2, ... by their places */
    double level;
    const lg_family_t *family;     /* of a polytomous model, it gives the link */
    const char *const *predictors; /* their p names */

    /* See polytomous.h. A binary model has no levels or thresholds, and one equation. */
    lg_outcome_kind_t outcome_kind;
    lg_levels_t levels;
    int64_t n_thresholds, n_equations;
    /* Each level's fitted rows that have a weight, and their total weight; or NaN. */
    double *level_rows, *level_weights;

    /* k of each. A term is aliased if its coefficient is NaN. */
    const char **names;
    double *coefficients, *odds_ratios, *std_errors;
    /* Of the aliased terms. One that has none, as in a file of format 1, counts as 0 in any row. */
    lg_relations_t relations;
    /* NULL unless levels separate. Then coefficients may be infinite, or NaN as undetermined; and
     * the relations, slots and covariance root are of the fit to the remaining rows. */
    const struct lg_limit *limit;

    /* The coefficients as kernels take them: the intercept in slot 0, 0 where aliased, and padded.
     * Each equation's follow the last one's, lg_basis_width(p) apart. */
    double *slots;

    /* k by k and row-major, or both NULL. The covariance is root * root', with NaN for an aliased
     * term where the root has 0. Take a variance x'Vx as |root' x|^2, which cancels only half as
     * many digits when columns are nearly collinear. But see lg_is_banded(). */
    double *covariance, *covariance_root;
    /* NULL, or k. Such a coefficient has an estimate, but a covariance like an aliased one's. */
    bool *unknown_variance;
    double df; /* of the t distribution of its Wald limits and tests; infinite for the normal */

    lg_method_t method;
    lg_profile_t *profiles; /* k, if the method has them */

    lg_fit_statistics_t statistics;
    bool conditional; /* on matched sets, whose own intercepts it does not know */
    lg_set_counts_t sets;
    struct lg_mixed *mixed; /* NULL unless groups have random intercepts */
    lg_pooling_t pooling;
    lg_filling_t filling;
    lg_model_penalty_t penalty;
    lg_selection_t selection;
    lg_recalibration_t recalibration;
    /* Only a model from gradient descent has these, and it is not the optimum. */
    lg_schedule_t schedule;
    logit_table_t *history;
    const char *event;    /* what y = 1 stood for, if there is no design to say; or NULL */
    lg_dialect_t dialect; /* only codes, and only if there is no design */
    const struct lg_design *design; /* shared; NULL unless the terms came from a formula */
    lg_arena_t arena;
};

/* A logit model with names, and every number NaN. `names` are those of the p predictors, or NULL.
 */
logit_status_t lg_model_new(int64_t p, bool intercept, const char *const *names,
                            logit_model_t **out);

/* Gives it k coefficients in place of its own, with every number NaN and no names yet. */
logit_status_t lg_model_take_room(logit_model_t *model, int64_t k);

/* Where the coefficient in a slot of an equation is among the k. Slot 0 needs an intercept. */
static inline int64_t lg_coefficient_at(const logit_model_t *model, int64_t equation, int64_t slot)
{
    return model->n_thresholds + equation * (model->p + model->intercept) + slot -
           !model->intercept;
}

/* In all its equations. */
int64_t lg_count_nonzero_slopes(const logit_model_t *model);

static inline bool lg_has_covariance(const logit_model_t *model)
{
    return model->covariance_root;
}

/* An ordinal model with very many levels has no `covariance`, and its root has only p + 2
 * columns. |root' x|^2 is still the variance of any combination of the slopes and of one threshold
 * or two adjacent ones, which is all that a risk needs. It is wrong for thresholds further apart.
 */
static inline bool lg_is_banded(const logit_model_t *model)
{
    return model->n_thresholds >= LG_MAX_UNBANDED_LEVELS;
}

static inline int64_t lg_root_columns(const logit_model_t *model)
{
    return lg_is_banded(model) ? model->p + 2 : model->k;
}

/* Coefficient j's row of the covariance root. */
static inline double *lg_root_row(const logit_model_t *model, int64_t j)
{
    return model->covariance_root + j * lg_root_columns(model);
}

/* The names of the p predictors as lg_model_new() took them, so perhaps NULL. */
static inline const char *const *lg_model_given_names(const logit_model_t *model)
{
    return model->named ? model->predictors : NULL;
}

static inline double lg_odds_ratio(const logit_model_t *model, double coefficient)
{
    return lg_is_logit(model->family) ? exp(coefficient) : NAN;
}

/* What tables call the linear predictor. */
static inline const char *lg_eta_name(const logit_model_t *model)
{
    return lg_is_logit(model->family) ? "log_odds" : "linear_predictor";
}

static inline bool lg_is_sampled(const logit_model_t *model)
{
    return model->statistics.weight_kind == LG_SAMPLING;
}

/* Sampling weights and GEE leave none, and a binary outcome is not Poisson. */
static inline bool lg_has_likelihood(const logit_model_t *model)
{
    return !lg_is_sampled(model) && !model->method.working && model->family->binomial;
}

static inline bool lg_is_pooled(const logit_model_t *model)
{
    return model->pooling.count;
}

static inline bool lg_is_selected(const logit_model_t *model)
{
    return model->selection.aic;
}

/* Each imputed copy has its own, and the pooled model has none. */
static inline bool lg_has_deviance(const logit_model_t *model)
{
    return lg_has_likelihood(model) && !lg_is_pooled(model);
}

/* And so F tests; or else normal limits, and chi-square tests. */
static inline bool lg_has_t_limits(const logit_model_t *model)
{
    return isfinite(model->df) || lg_is_pooled(model);
}

static inline bool lg_has_unknown_variance(const logit_model_t *model, int64_t j)
{
    return model->unknown_variance && model->unknown_variance[j];
}

/* Fails unless the model gives risks. `what` starts the refusal, as "option 'margins'" would. */
logit_status_t lg_need_risks(const logit_model_t *model, const char *what);

/* Whether a combination of the coefficients, given by slot, has one whose variance is unknown. */
bool lg_needs_unknown_variance(const logit_model_t *model, const double *slots);

/* For a model with the same terms, whose coefficients are set and differ by constants. */
logit_status_t lg_model_copy_covariance(const logit_model_t *from, logit_model_t *to);

void lg_drop_covariance(logit_model_t *model);

/* Once the coefficients and any covariance root are set, derives the other arrays from them. */
logit_status_t lg_model_finish(logit_model_t *model);

#endif
