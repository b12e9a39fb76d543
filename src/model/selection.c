#include "model/selection.h"

#include "data/term_map.h"
#include "impute/copies.h"
#include "math/linalg.h"
#include "model/fit.h"
#include "model/limit.h"
#include "rows/column_subset.h"

/* AICs that are nearer than this are tied, as in step(). */
static const double TIE = 1e-7;

typedef struct {
    const lg_fit_spec_t *spec;
    lg_thread_pool_t *pool;
    lg_term_map_t map;
    bool *kept, *forced;
    /* The terms to try without, of which -1 is none; and the AIC of each try, copy by copy. */
    int64_t n_tries, *tries;
    double *aic;
} job_t;

/* The deviance has a limit even if a rare level has one outcome, as it may in a resample. */
static logit_status_t find_aic(const job_t *job, const logit_dataset_t *data, double *out)
{
    LG_SCOPED_ARENA(arena);
    lg_separated_t separated;
    logit_model_t *model = NULL;
    logit_status_t status = lg_fit_coefficients(data, job->spec, NULL, job->pool, &model);
    if (status == LOGIT_ERR_SEPARATION && !job->spec->outcome_kind && !data->groups.of)
        status = lg_fit_to_limit(data, job->spec, NULL, job->pool, &arena, &separated, &model);
    if (status == LOGIT_OK) *out = 2 * (lg_model_rank(model) - model->statistics.log_likelihood);
    logit_model_free(model);
    return status;
}

static logit_status_t try_terms(void *context, int64_t m, const logit_dataset_t *copy, int worker)
{
    (void)worker;
    const job_t *job = context;
    const lg_rows_t rows = {copy->x, .n = copy->x.n};
    logit_status_t status = LOGIT_OK;
    LG_SCOPED_ARENA(arena);
    logit_dataset_t data = *copy;
    lg_basis_t raw;
    lg_column_selector_t selector = {0};
    lg_column_subset_t subset = {0};
    bool *chosen;
    data.design = NULL, data.names = NULL;
    LG_TRY(LG_TAKE(&arena, chosen, rows.x.p + 1));
    LG_TRY(lg_basis_new_raw(rows.x.p, &arena, &raw));
    LG_TRY(lg_column_selector_start(&rows, &raw, job->pool, &selector));
    for (int64_t k = 0; k < job->n_tries; k++) {
        for (int64_t j = 0; j < rows.x.p; j++)
            chosen[j + 1] = job->kept[job->map.term_of[j]] && job->map.term_of[j] != job->tries[k];
        LG_TRY(lg_select_columns(&selector, &selector.whole, chosen, &subset));
        data.x = subset.rows.x;
        LG_TRY(find_aic(job, &data, &job->aic[m * job->n_tries + k]));
    }
done:
    lg_column_subset_free(&subset);
    lg_column_subset_free(&selector.whole);
    return status;
}

/* Leaves each try's mean AIC at the start of `aic`. */
static logit_status_t run_tries(job_t *job, const logit_dataset_t *data)
{
    const int64_t count = data->imputation.count;
    if (!count) return try_terms(job, 0, data, 0);
    LG_CHECK(lg_visit_copies(data, job->pool, try_terms, NULL, job));
    for (int64_t m = 1; m < count; m++)
        lg_add_scaled(job->n_tries, 1, job->aic + m * job->n_tries, job->aic);
    for (int64_t k = 0; k < job->n_tries; k++) job->aic[k] /= (double)count;
    return LOGIT_OK;
}

static bool may_drop(const job_t *job, int64_t term)
{
    bool may = job->kept[term] && !job->forced[term];
    for (int64_t t = 0; may && t < job->map.n_terms; t++)
        may = t == term || !job->kept[t] ||
              !lg_term_contains(&job->map.terms[t], &job->map.terms[term]);
    return may;
}

/* A variable forces its main effects, however they transform it. */
static logit_status_t force(job_t *job, const lg_formula_t *formula, const char *text)
{
    const int64_t name = lg_hash_map_find_text(&formula->name_numbers, text);
    bool found = false;
    for (int64_t t = 0; t < formula->n_terms; t++) {
        const lg_term_t *term = &formula->terms[t];
        if (!strcmp(job->map.labels[t], text) ||
            (term->order == 1 && name >= 0 &&
             lg_mentions(formula->variables[*term->variables].node, name)))
            found = job->forced[t] = true;
    }
    return found ? LOGIT_OK
                 : lg_fail(LOGIT_ERR_BAD_OPTION,
                           "option 'force' takes the formula's terms or variables, not '%.200s'",
                           text);
}

static logit_status_t start(const logit_dataset_t *data, job_t *job, lg_selected_t *out)
{
    const int64_t n_terms = data->design->formula.n_terms;
    lg_arena_t *arena = &out->arena;
    LG_CHECK(lg_term_map_of_design(data->design, arena, &job->map));
    LG_CHECK(LG_TAKE(arena, out->kept, n_terms));
    LG_CHECK(LG_TAKE(arena, out->steps.dropped, n_terms));
    LG_CHECK(LG_TAKE(arena, out->steps.aic, n_terms + 1));
    LG_CHECK(LG_TAKE_ZEROED(arena, job->forced, n_terms));
    LG_CHECK(LG_TAKE(arena, job->tries, n_terms + 1));
    LG_CHECK(LG_TAKE(arena, job->aic, (n_terms + 1) * LG_MAX(data->imputation.count, 1)));
    job->kept = out->kept;
    out->steps.n_candidates = data->x.p;
    for (int64_t t = 0; t < n_terms; t++) job->kept[t] = true;
    for (int64_t k = 0; k < job->spec->n_forced; k++)
        LG_CHECK(force(job, &data->design->formula, job->spec->forced[k]));
    job->tries[job->n_tries++] = -1;
    LG_CHECK(run_tries(job, data));
    *out->steps.aic = *job->aic;
    return LOGIT_OK;
}

logit_status_t lg_select_terms(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                               lg_thread_pool_t *pool, lg_selected_t *out)
{
    job_t job = {spec, pool};
    lg_selection_t *steps = &out->steps;
    LG_CHECK(start(data, &job, out));
    for (;;) {
        job.n_tries = 0;
        for (int64_t t = 0; t < job.map.n_terms; t++)
            if (may_drop(&job, t)) job.tries[job.n_tries++] = t;
        if (!job.n_tries) break;
        LG_CHECK(run_tries(&job, data));
        int64_t best = 0; /* of tied terms the last, which is the aliased one */
        for (int64_t k = 1; k < job.n_tries; k++)
            if (job.aic[k] < job.aic[best] + TIE) best = k;
        if (job.aic[best] > steps->aic[steps->n_dropped] + TIE) break;
        job.kept[job.tries[best]] = false;
        steps->dropped[steps->n_dropped++] = job.map.labels[job.tries[best]];
        steps->aic[steps->n_dropped] = job.aic[best];
    }
    return lg_submodel_new(data, out->kept, pool, &out->submodel);
}

void lg_selected_free(lg_selected_t *selected)
{
    logit_dataset_free(selected->submodel.columns);
    lg_arena_free(&selected->arena);
}

logit_status_t lg_fit_selected(const lg_selected_t *selected, const lg_fit_spec_t *spec,
                               lg_thread_pool_t *pool, logit_model_t **out)
{
    const lg_selection_t *steps = &selected->steps;
    logit_status_t status = LOGIT_OK;
    logit_dataset_t data = selected->submodel.data;
    logit_model_t *model = NULL;
    lg_forget_units(&data);
    LG_TRY(lg_fit(&data, spec, NULL, pool, &model));
    lg_drop_covariance(model);
    model->selection = *steps;
    LG_TRY(LG_TAKE_COPY(&model->arena, model->selection.aic, steps->aic, steps->n_dropped + 1));
    LG_TRY(LG_TAKE(&model->arena, model->selection.dropped, steps->n_dropped));
    for (int64_t k = 0; k < steps->n_dropped; k++)
        LG_TRY(
            LG_GOT(model->selection.dropped[k] = lg_arena_copy(&model->arena, steps->dropped[k])));
    *out = model;
    model = NULL;
done:
    logit_model_free(model);
    return status;
}
