/* What is to be fitted. Each public call reads it from the options and checks it once, and then
 * hands it to its fits, paths, folds and replicates. */
#ifndef LG_MODEL_SPEC_H
#define LG_MODEL_SPEC_H

#include "base/options.h"
#include "model/compatibility.h"
#include "model/model.h"
#include "rows/rows.h"

/* It decides which options are read. Options that are shared with other steps are ignored. */
typedef enum {
    LG_TASK_FIT,
    LG_TASK_MONITORED_FIT,
    LG_TASK_PATH,
    LG_TASK_GIVEN_SPLITS,
    LG_TASK_CV,
    LG_TASK_BOOTSTRAP,
} lg_fit_task_t;

typedef enum { LG_MAXIMUM_LIKELIHOOD, LG_FIRTH, LG_FLIC, LG_PENALIZED } lg_estimator_t;

typedef enum { LG_NEWTON, LG_GD, LG_SGD } lg_solver_t;

typedef struct lg_penalty_spec {
    double lambda, c; /* the strength of a single fit: NaN, or both of them if none is given */
    double alpha;
    bool standardize;
    double tolerance; /* NaN for the default */
    int64_t n_factors, n_unpenalized;
    const double *factors;
    const char *const *unpenalized;
} lg_penalty_spec_t;

/* The strengths of a path. */
typedef struct lg_grid_spec {
    int64_t count;
    const double *values; /* NULL for an automatic grid */
    bool of_c;            /* they are values of C, not of lambda */
    double ratio;         /* of an automatic grid's last lambda to its first; NaN for the default */
} lg_grid_spec_t;

/* It borrows lists from the options. */
typedef struct lg_fit_spec {
    const lg_family_t *family; /* for a polytomous outcome, it gives the link */
    lg_outcome_kind_t outcome_kind;
    lg_levels_t levels; /* of a polytomous outcome, in all the rows; see lg_dataset_levels() */
    lg_estimator_t estimator;
    lg_solver_t solver;
    bool intercept;  /* unless the dataset has none: see lg_spec_intercept() */
    bool tuned;      /* resampling chooses the penalty's strength from the grid */
    bool to_limit;   /* separated levels get infinite estimates */
    bool whole_rows; /* resampling keeps a row's subjects together */
                     /* As stated, or else LG_UNWEIGHTED: see lg_spec_check_rows(). */
    lg_weight_kind_t weight_kind;

    /* No profiles, tests or sandwich; and no diagnosis of separation. */
    bool coefficients_only;
    bool no_covariance;         /* not even Fisher's */
    bool start_is_close;        /* see lg_newton_from() */
    lg_covariance_t covariance; /* as stated, or else LG_FISHER */
    lg_correlation_t working;
    bool profile;
    double level;

    bool selects; /* its terms, which lg_fit() leaves to its caller: see selection.h */
    int64_t n_forced;
    const char *const *forced;

    lg_penalty_spec_t penalty;
    lg_grid_spec_t grid;
    lg_schedule_t schedule;
    lg_choices_t choices;
} lg_fit_spec_t;

/* Fails if the options do not go with each other, or with the dataset. */
logit_status_t lg_fit_spec_read(const logit_dataset_t *data, const logit_options_t *options,
                                lg_fit_task_t task, lg_fit_spec_t *out);

/* What no options give: the logit, by maximum likelihood. */
lg_fit_spec_t lg_default_spec(void);

/* The dataset's rows, with the likelihood of the outcome's kind. */
logit_status_t lg_spec_rows(const lg_fit_spec_t *spec, const logit_dataset_t *data,
                            lg_thread_pool_t *pool, lg_arena_t *arena, lg_rows_t *out);

/* The rest of the check, once the rows are tallied. `kind` becomes what their weights are: as
 * stated, or else as the design says, or else as they look. */
logit_status_t lg_spec_check_rows(const lg_fit_spec_t *spec, const logit_dataset_t *data,
                                  const lg_rows_t *rows, lg_weight_kind_t *kind);

/* A model of the dataset's terms, with no numbers yet. */
logit_status_t lg_spec_new_model(const lg_fit_spec_t *spec, const logit_dataset_t *data,
                                 const lg_rows_t *rows, logit_model_t **out);

/* Fails unless the fit gives valid intervals. `what` starts the refusal. */
logit_status_t lg_need_inference(const lg_fit_spec_t *spec, const char *what);

static inline bool lg_spec_intercept(const lg_fit_spec_t *spec, const logit_dataset_t *data)
{
    return spec->intercept && !data->no_intercept && data->groups.kind != LOGIT_MATCHED_SETS;
}

static inline bool lg_spec_is_pooled(const lg_fit_spec_t *spec)
{
    return spec->choices.option[LG_USES_IMPUTE] || spec->choices.option[LG_USES_GIVEN_COPIES];
}

static inline bool lg_spec_is_firth(const lg_fit_spec_t *spec)
{
    return spec->estimator == LG_FIRTH || spec->estimator == LG_FLIC;
}

#endif
