#include "model/pooled.h"

#include "data/formula/design.h"
#include "impute/copies.h"
#include "impute/moments.h"
#include "model/combination.h"
#include "model/pooled_mixed.h"
#include "model/rubin.h"

#include <string.h>

typedef struct {
    lg_copy_fitter_t fitter;
    const lg_fit_spec_t *spec;
    int64_t count;
    logit_model_t *fits[LG_MAX_THREADS]; /* each worker's latest */
    logit_model_t *pooled;               /* the first copy's fit, which takes in the others */
    double *root;                        /* of the sum of their covariances */
    double *mixed_squares;               /* see pooled_mixed.h */
} job_t;

static logit_status_t fit_copy(void *context, int64_t m, const logit_dataset_t *copy, int worker)
{
    (void)m;
    job_t *job = context;
    logit_model_free(job->fits[worker]);
    job->fits[worker] = NULL;
    return job->fitter.fit(job->fitter.context, copy, worker, &job->fits[worker]);
}

static bool has_relation(const lg_relations_t *relations, const lg_relation_t *wanted)
{
    for (int64_t r = 0; r < relations->count; r++) {
        const lg_relation_t *own = &relations->each[r];
        bool same = own->slot == wanted->slot && own->count == wanted->count;
        for (int64_t m = 0; same && m < own->count; m++)
            same = own->slots[m] == wanted->slots[m] &&
                   fabs(own->weights[m] - wanted->weights[m]) <= 1e-6 * fabs(own->weights[m]);
        if (same) return true;
    }
    return false;
}

static const lg_relation_t *find_unshared(const lg_relations_t *own, const lg_relations_t *others)
{
    for (int64_t r = 0; r < own->count; r++)
        if (!has_relation(others, &own->each[r])) return &own->each[r];
    return NULL;
}

/* Where copies are aliased differently, their coefficients mean different things. */
static logit_status_t check_aliasing(const logit_model_t *pooled, const logit_model_t *copy)
{
    const lg_relation_t *odd = find_unshared(&copy->relations, &pooled->relations);
    if (!odd) odd = find_unshared(&pooled->relations, &copy->relations);
    if (!odd) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_VALUE,
                   "%.200s is aliased with other terms in some imputed copies, and not in the same "
                   "way in others, so it rests on imputed values alone; merge rare levels, or "
                   "drop the term",
                   odd->slot ? pooled->predictors[odd->slot - 1] : "(Intercept)");
}

/* A resample only has to predict, so there a term counts as 0 in the copies that alias it. */
static void drop_relations_of_estimated(logit_model_t *model)
{
    lg_relations_t *relations = &model->relations;
    int64_t count = 0;
    for (int64_t r = 0; r < relations->count; r++)
        if (isnan(model->coefficients[lg_coefficient_at(model, 0, relations->each[r].slot)]))
            relations->each[count++] = relations->each[r];
    relations->count = count;
}

static logit_status_t merge_covariance(job_t *job, logit_model_t *copy)
{
    logit_model_t *pooled = job->pooled;
    LG_CHECK(lg_add_to_covariance(copy, lg_root_columns(copy), copy->covariance_root, job->root));
    pooled->df = fmin(pooled->df, copy->df);
    if (!copy->unknown_variance) return LOGIT_OK;
    if (!pooled->unknown_variance)
        LG_CHECK(LG_TAKE_ZEROED(&pooled->arena, pooled->unknown_variance, copy->k));
    for (int64_t j = 0; j < copy->k; j++) pooled->unknown_variance[j] |= copy->unknown_variance[j];
    return LOGIT_OK;
}

/* Copies made elsewhere may differ even in their outcomes and weights. */
void lg_average_statistics(lg_fit_statistics_t *mean, const lg_fit_statistics_t *own, int64_t m)
{
    lg_running_mean(&mean->observations, own->observations, m);
    lg_running_mean(&mean->events, own->events, m);
    lg_running_mean(&mean->non_events, own->non_events, m);
    lg_running_mean(&mean->log_likelihood, own->log_likelihood, m);
    lg_running_mean(&mean->deviance, own->deviance, m);
    lg_running_mean(&mean->null_deviance, own->null_deviance, m);
    lg_running_mean(&mean->null_loss, own->null_loss, m);
    lg_running_mean(&mean->sample_events, own->sample_events, m);
    lg_running_mean(&mean->sample_size, own->sample_size, m);
    mean->iterations = fmax(mean->iterations, own->iterations);
}

static void merge_statistics(logit_model_t *pooled, const logit_model_t *copy, int64_t m)
{
    lg_average_statistics(&pooled->statistics, &copy->statistics, m);
    for (int64_t level = 0; level < pooled->levels.count; level++) {
        lg_running_mean(&pooled->level_rows[level], copy->level_rows[level], m);
        lg_running_mean(&pooled->level_weights[level], copy->level_weights[level], m);
    }
    lg_running_mean(&pooled->penalty.lambda, copy->penalty.lambda, m);
    lg_running_mean(&pooled->penalty.objective, copy->penalty.objective, m);
    lg_running_mean(&pooled->method.correlation, copy->method.correlation, m);
    pooled->method.several_maxima |= copy->method.several_maxima;
    pooled->method.chi2 = NAN;
}

static logit_status_t merge_copy(void *context, int64_t m, int worker)
{
    job_t *job = context;
    logit_model_t *copy = job->fits[worker];
    const int64_t k = copy->k;
    if (job->fitter.merge) LG_CHECK(job->fitter.merge(job->fitter.context, m, worker));
    if (!m) {
        job->pooled = copy, job->fits[worker] = NULL;
        LG_CHECK(LG_TAKE(&copy->arena, copy->pooling.estimates, job->count * k));
        /* Rubin's Wald limits would cover too seldom just where Firth's method is needed. */
        if (copy->method.firth) lg_drop_covariance(copy);
        if (copy->covariance_root) LG_CHECK(LG_NEW_ZEROED(job->root, k * lg_root_columns(copy)));
    }
    logit_model_t *pooled = job->pooled;
    memcpy(pooled->pooling.estimates + m * k, copy->coefficients, (size_t)k * sizeof(double));
    for (int64_t j = 0; j < k; j++) {
        const int64_t slot = lg_slot_of(copy, j);
        lg_running_mean(&pooled->slots[slot], copy->slots[slot], m);
        if (!isnan(pooled->coefficients[j]) || !isnan(copy->coefficients[j]))
            pooled->coefficients[j] = pooled->slots[slot];
    }
    merge_statistics(pooled, copy, m);
    if (m && pooled->mixed) LG_CHECK(lg_merge_mixed(pooled, copy, m, &job->mixed_squares));
    if (!job->spec->coefficients_only) LG_CHECK(check_aliasing(pooled, copy));
    return job->root ? merge_covariance(job, copy) : LOGIT_OK;
}

/* The total is the mean covariance within copies, plus 1 + 1 / M times that between them. */
static logit_status_t take_total_covariance(const job_t *job)
{
    logit_model_t *model = job->pooled;
    const int64_t k = model->k, count = job->count, width = lg_root_columns(model);
    const double within = 1 / sqrt((double)count);
    const double between = sqrt(lg_between_factor(count) / (double)(count - 1));
    double *deviations;
    LG_CHECK(LG_NEW(deviations, k * count));
    for (int64_t j = 0; j < k; j++) {
        const bool known = !lg_has_unknown_variance(model, j);
        for (int64_t m = 0; m < width; m++)
            lg_root_row(model, j)[m] = known ? within * job->root[j * width + m] : 0;
        for (int64_t m = 0; m < count; m++) {
            const double gap = model->pooling.estimates[m * k + j] - model->coefficients[j];
            deviations[j * count + m] = known && !isnan(gap) ? between * gap : 0;
        }
    }
    const logit_status_t status =
        lg_add_to_covariance(model, count, deviations, model->covariance_root);
    lg_free(deviations);
    return status;
}

static logit_status_t describe_imputation(const lg_imputation_t *imputation, logit_model_t *model)
{
    lg_pooling_t *pooling = &model->pooling;
    pooling->count = imputation->count;
    pooling->given = imputation->given;
    if (imputation->copy_column)
        LG_CHECK(
            LG_GOT(pooling->copy_column = lg_arena_copy(&model->arena, imputation->copy_column)));
    if (imputation->given) return LOGIT_OK;
    pooling->iterations = imputation->iterations;
    pooling->seed = imputation->seed;
    pooling->n_incomplete_rows = imputation->n_incomplete_rows;
    LG_CHECK(LG_TAKE(&model->arena, pooling->columns, imputation->n_columns));
    for (int auxiliary = 0; auxiliary < 2; auxiliary++)
        for (int64_t c = 0; c < imputation->n_columns; c++) {
            const lg_source_column_t *column = &imputation->columns[c];
            if (column->is_auxiliary != auxiliary || !(column->n_missing || auxiliary)) continue;
            const char *name = lg_arena_copy(&model->arena, column->series->name);
            LG_CHECK(LG_GOT(name));
            pooling->columns[pooling->n_columns++] =
                (lg_imputed_column_t){name, column->n_missing, auxiliary};
        }
    return LOGIT_OK;
}

logit_status_t lg_pool_fits(lg_copy_fitter_t fitter, const logit_dataset_t *data,
                            const lg_fit_spec_t *spec, lg_thread_pool_t *pool, logit_model_t **out)
{
    logit_status_t status = LOGIT_OK;
    job_t job = {fitter, spec, data->imputation.count};
    LG_TRY(lg_visit_copies(data, pool, fit_copy, merge_copy, &job));
    LG_TRY(describe_imputation(&data->imputation, job.pooled));
    drop_relations_of_estimated(job.pooled);
    if (job.mixed_squares) lg_finish_pooling_mixed(job.pooled, job.mixed_squares);
    if (job.root) LG_TRY(take_total_covariance(&job));
    LG_TRY(lg_model_finish(job.pooled));
    lg_count_complete_df(job.pooled);
    LG_TRY(lg_learn_moments(data, pool, &job.pooled->filling.moments));
    *out = job.pooled;
    job.pooled = NULL;
done:
    for (int worker = 0; worker < LG_MAX_THREADS; worker++) logit_model_free(job.fits[worker]);
    logit_model_free(job.pooled);
    lg_free(job.root);
    return status;
}

typedef struct {
    lg_fitter_t *fit;
    const lg_fit_spec_t *spec;
    const logit_model_t *start;
    lg_thread_pool_t *pool;
} call_t;

static logit_status_t call_fitter(void *context, const logit_dataset_t *copy, int worker,
                                  logit_model_t **out)
{
    (void)worker;
    const call_t *call = context;
    return call->fit(copy, call->spec, call->start, call->pool, out);
}

logit_status_t lg_fit_pooled(lg_fitter_t *fit, const logit_dataset_t *data,
                             const lg_fit_spec_t *spec, const logit_model_t *start,
                             lg_thread_pool_t *pool, logit_model_t **out)
{
    call_t call = {fit, spec, start, pool};
    return lg_pool_fits((lg_copy_fitter_t){call_fitter, NULL, &call}, data, spec, pool, out);
}
