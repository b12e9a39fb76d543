/* A model whose separated levels have infinite estimates: the option "separation" set to limit. */
#ifndef LG_MODEL_LIMIT_H
#define LG_MODEL_LIMIT_H

#include "model/model.h"
#include "model/recession_cone.h"
#include "solve/separation/separated_levels.h"

/* Stands for infinity in sums: the risk there is exactly 0 or 1. */
enum { LG_FAR_LOG_ODDS = 10000 };

typedef struct lg_limit_level {
    const char *label;
    double events, size;
} lg_limit_level_t;

typedef struct lg_limit {
    /* The fit to the remaining rows, with the statistics of all of them. It owns nothing. The model
     * shares its slots, covariance root and relations. */
    logit_model_t finite;
    lg_recession_t recession;
    int64_t n_levels;
    lg_limit_level_t *levels;
    double rank;    /* of all the rows */
    double *bounds; /* k: an infinite coefficient's finite profile limit, or NaN */
} lg_limit_t;

static inline const logit_model_t *lg_finite_model(const logit_model_t *model)
{
    return model->limit ? &model->limit->finite : model;
}

/* How many parameters the rows can tell apart, finite or not. */
double lg_model_rank(const logit_model_t *model);

/* Those that are no intercept, for a rule about sample size. Selection's candidates all count. */
static inline double lg_candidate_parameters(const logit_model_t *model)
{
    return lg_is_selected(model) ? (double)model->selection.n_candidates
                                 : lg_model_rank(model) - model->intercept;
}

/* Turns the finished fit to the remaining rows into the limit. Only `with_inference` does it label
 * the levels and profile. */
logit_status_t lg_take_limit(const logit_dataset_t *data, const lg_separated_t *separated,
                             bool with_inference, lg_thread_pool_t *pool, logit_model_t *model);

/* Its last step, given all of the limit but `finite`. It keeps the k coefficients. */
logit_status_t lg_model_set_limit(logit_model_t *model, lg_limit_t *limit, double *coefficients);

/* Of a separated level, in `arena`. With sampling weights it counts rows. */
logit_status_t lg_describe_level(const logit_dataset_t *data, const lg_separated_level_t *level,
                                 bool sampled, lg_arena_t *arena, lg_limit_level_t *out);

/* Makes infinite those log odds of a matrix's rows that are NaN, where the limit has them so. */
logit_status_t lg_predict_limits(const lg_limit_t *limit, const lg_matrix_t *x, double *log_odds);

/* Fails if the model has infinite estimates. `what` starts the message. */
logit_status_t lg_refuse_limit(const logit_model_t *model, const char *what);

#endif
