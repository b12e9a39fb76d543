/* What the analyses of one model and its rows share. Each part is made when first needed. */
#ifndef LG_INFER_CONTEXT_H
#define LG_INFER_CONTEXT_H

#include "base/options.h"
#include "base/result.h"
#include "data/term_map.h"
#include "model/combination.h"
#include "model/limit.h"
#include "model/limit_interval.h"
#include "model/polytomous.h"
#include "solve/mle/firth.h"
#include "solve/mle/influence.h"

#include <math.h>

/* The risk that a polytomous outcome is among the levels from `low` to `high`. All 0 for an
 * event's.
 */
typedef struct lg_risk {
    int64_t low, high;
    const char *label;
    bool cumulative; /* it is that of a level or any higher */
} lg_risk_t;

/* Vectors of coefficients are in slots, as the model's own are. It points into itself. */
typedef struct lg_infer_context {
    const logit_model_t *model;
    const logit_dataset_t *data; /* may be NULL */
    const logit_options_t *options;
    const lg_design_t *design; /* the model's, or one with a term for each predictor */
    lg_thread_pool_t *pool,
        own_team; /* a pointer, so that tasks can use it through a const context */
    double level, critical;
    int64_t width, n_slots; /* of one equation, and of the model */
    const double *slots;
    int64_t copy; /* which imputed copy the data is, if it is one */

    lg_term_map_t term_map; /* from lg_need_terms() */

    /* From lg_need_rows(). */
    lg_rows_t rows;
    lg_basis_t raw;
    double *eta;                  /* each equation's in turn */
    lg_limit_profiler_t profiler; /* if the model has infinite estimates */

    /* From lg_need_search(): at the model's coefficients, with a well-conditioned Cholesky factor.
     */
    lg_newton_state_t search;
    lg_constrained_t minimiser;

    /* From the first lg_regress(): a factor, and the rows' weights in it. */
    const lg_newton_state_t *regression;
    double *curvatures;

    /* From lg_need_optimum(): at the maximum of the likelihood, or of Firth's. */
    lg_constrained_t *optimum;
    lg_optima_t optima;
    lg_newton_state_t firth_search;
    lg_constrained_t firth_minimiser;

    /* From lg_need_relations(). For each aliased slot, its column in terms of the search's unmixed
     * slots; NULL for the others. */
    double **relations;

    /* The model's; or, from lg_need_estimability(), those that its file lacks. */
    lg_relations_t estimability;

    /* From lg_need_risk_list(); and the one that is being measured. */
    int64_t n_risks;
    lg_risk_t *risks, risk;

    const double *shares; /* of the rows in an average; NULL unless that is of a subgroup */

    bool *in_offset; /* for each of the formula's names, from lg_need_offset_variables() */

    lg_arena_t arena;
} lg_infer_context_t;

#define LG_SCOPED_CONTEXT(name)                                                                    \
    __attribute__((cleanup(lg_infer_context_stop))) lg_infer_context_t name

/* Call it straight after LG_SCOPED_CONTEXT. */
logit_status_t lg_infer_context_start(const logit_model_t *model, const logit_dataset_t *data,
                                      const logit_options_t *options, lg_infer_context_t *out);
void lg_infer_context_stop(lg_infer_context_t *context);

#define LG_NOT_FITTED(format, ...)                                                                 \
    lg_fail(LOGIT_ERR_ARGUMENT,                                                                    \
            "this is not the data that the model was fitted to: " format                           \
            "; give the same rows, event, weights, trials and offset",                             \
            __VA_ARGS__)

/* `what` starts a refusal, as "option 'vif'" would. Call these before starting tasks. */
logit_status_t lg_need_covariance(const lg_infer_context_t *context, const char *what);
logit_status_t lg_need_data(const lg_infer_context_t *context, const char *what);
logit_status_t lg_need_rows(lg_infer_context_t *context, const char *what);
logit_status_t lg_need_search(lg_infer_context_t *context, const char *what);
logit_status_t lg_need_optimum(lg_infer_context_t *context, const char *what);
logit_status_t lg_need_estimability(lg_infer_context_t *context, const char *what);
logit_status_t lg_need_relations(lg_infer_context_t *context, const char *what);

/* A dataset's rows, with its outcome read as the model's was. */
logit_status_t lg_rows_as_fitted(lg_infer_context_t *context, const logit_dataset_t *data,
                                 lg_rows_t *out);

/* Gives rows like the fitted ones the model's own likelihood, if that groups them. */
logit_status_t lg_group_as_fitted(lg_infer_context_t *context, lg_rows_t *rows);

/* The terms that the dataset was given, or else the design's. */
logit_status_t lg_need_terms(lg_infer_context_t *context);

/* Writes a column of the rows in terms of the search's unmixed slots, and says if that is exact.
 * A negative column is one of ones. */
logit_status_t lg_regress(lg_infer_context_t *context, const lg_rows_t *rows, int64_t column,
                          double *coefficients, bool *exact);

/* Each row's linear predictor, with the offset, under these coefficients: n for each equation. */
logit_status_t lg_eta_under(const lg_infer_context_t *context, const double *slots,
                            lg_arena_t *arena, double **out);

/* The rows' loss under the same, given those linear predictors. */
logit_status_t lg_loss_under(const lg_infer_context_t *context, const double *slots,
                             const double *eta, double *out);

/* Whether the model can add a constant to every row, by an intercept or by its thresholds. */
static inline bool lg_has_constant(const logit_model_t *model)
{
    return model->intercept || model->n_thresholds;
}

static inline bool lg_is_aliased(const lg_infer_context_t *context, int64_t column)
{
    return isnan(context->model->coefficients[lg_coefficient_at(context->model, 0, column + 1)]);
}

static inline const char *lg_coefficient_name(const lg_infer_context_t *context, int64_t column)
{
    return context->model->predictors[column];
}

static inline double lg_row_share(const lg_infer_context_t *context, int64_t i)
{
    const lg_rows_t *rows = &context->rows;
    return context->shares ? context->shares[i] : lg_rows_size(rows, i) / lg_rows_total(rows);
}

/* Where a row is among those that the user gave, from 0. */
static inline int64_t lg_given_row(const lg_infer_context_t *context, int64_t i)
{
    return lg_row_in_frame(context->data, lg_rows_place(lg_rows_as_given(&context->rows), i));
}

#endif
