/*
 * A level with no rows is taken to be the average level. One with no events, where the average
 * level would expect E, has those odds divided by 1 + 2 E: the posterior mean of its ratio of
 * observed to expected events, under a gamma prior of mean 1 that is worth half an event. Likewise
 * for one with only events. In a Poisson model it is the risks that are divided.
 * Neither uses a held-out outcome, or depends on which level is the reference. For an outcome with
 * several levels, levels/pseudo_rows.h does the second.
 */
#include "resample/refit.h"

#include "model/fit.h"
#include "model/predict/levels.h"
#include "model/predict/mixed.h"
#include "model/predict/predict.h"
#include "resample/levels/pseudo_rows.h"

#include <math.h>

typedef struct {
    const lg_separated_t *separated;
    double unit; /* the weight of one subject */
    lg_arena_t *arena;
    lg_refit_t *out;
} job_t;

static logit_status_t average_in_equation(const job_t *job, const lg_category_t *category,
                                          const double *sizes, int64_t equation)
{
    const logit_model_t *model = job->out->model;
    const lg_matrix_t *x = &job->separated->rows.x;
    const int64_t width = lg_fitted_width(model);
    const double *slots = model->slots + equation * lg_basis_width(model->p);
    double *eta = job->out->eta + width - model->n_equations + equation, *effects, mean = 0;
    LG_CHECK(LG_TAKE_ZEROED(job->arena, effects, category->n_levels));
    for (int64_t l = 0; l < category->n_levels; l++) {
        for (const int64_t *j = category->columns; j < category->columns + category->n_columns; j++)
            effects[l] += slots[*j + 1] * lg_matrix_at(x, category->first_row[l], *j);
        mean += effects[l] * sizes[l] / lg_rows_total(&job->separated->remaining);
    }
    for (int64_t i = 0; i < x->n; i++) {
        const int64_t l = category->level_of[i];
        if (sizes[l] == 0 && l != category->immobile) eta[i * width] += mean - effects[l];
    }
    return LOGIT_OK;
}

/* Moves the levels that the remaining rows lack to the mean effect of those that they have. */
static logit_status_t average_lost_levels(const job_t *job, const lg_category_t *category)
{
    const lg_rows_t *rows = &job->separated->rows;
    double *sizes;
    bool *present, any = false;
    LG_CHECK(LG_TAKE_ZEROED(job->arena, sizes, category->n_levels));
    LG_CHECK(LG_TAKE_ZEROED(job->arena, present, category->n_levels));
    for (int64_t i = 0; i < rows->n; i++) {
        const int64_t l = category->level_of[lg_rows_place(rows, i)];
        present[l] = true;
        if (!job->separated->count || job->separated->set_aside_by[i] < 0)
            sizes[l] += lg_rows_size(rows, i);
    }
    for (int64_t l = 0; l < category->n_levels; l++) {
        any |= sizes[l] == 0;
        job->out->absent |= !present[l];
    }
    if (!any) return LOGIT_OK;

    for (int64_t e = 0; e < job->out->model->n_equations; e++)
        LG_CHECK(average_in_equation(job, category, sizes, e));
    return LOGIT_OK;
}

/* An interaction's category includes its main effects' columns, so those are not averaged again.
 * A term's own columns are the last of its category's. */
static logit_status_t average_each_category(const job_t *job)
{
    const lg_categories_t *categories = &job->separated->categories;
    bool *covered;
    LG_CHECK(LG_TAKE_ZEROED(job->arena, covered, job->out->model->p));
    for (int64_t c = categories->count - 1; c >= 0; c--) {
        const lg_category_t *category = &categories->each[c];
        if (covered[category->columns[category->n_columns - 1]]) continue;
        for (int64_t m = 0; m < category->n_columns; m++) covered[category->columns[m]] = true;
        LG_CHECK(average_lost_levels(job, category));
    }
    return LOGIT_OK;
}

/* Adds the shifts to the rows of the separated levels from `first` on that share its category, and
 * says how many levels those are. */
static logit_status_t shift_levels(const job_t *job, const double *shifts, int64_t first,
                                   double *of_row, int64_t *count)
{
    const lg_separated_t *separated = job->separated;
    const lg_separated_level_t *levels = separated->levels + first;
    const lg_category_t *category = levels->category;
    double *by_level;
    *count = 1;
    if (!category) {
        for (int64_t i = 0; i < separated->rows.x.n; i++)
            of_row[i] += levels->members[i] * shifts[first];
        return LOGIT_OK;
    }
    while (first + *count < separated->count && levels[*count].category == category) ++*count;
    LG_CHECK(LG_TAKE_ZEROED(job->arena, by_level, category->n_levels));
    for (int64_t s = 0; s < *count; s++) by_level[levels[s].level] = shifts[first + s];
    for (int64_t i = 0; i < separated->rows.x.n; i++) of_row[i] += by_level[category->level_of[i]];
    return LOGIT_OK;
}

/* Adds `shift` to the log odds of a row's risk; or in a Poisson model, to its logarithm. */
static double shifted(const lg_family_t *family, double eta, double shift)
{
    if (shift == 0 || lg_is_logit(family) || !family->binomial) return eta + shift;
    double of_event, of_non_event;
    family->unit_losses(1, &eta, &of_event, &of_non_event);
    const double moved = family->link(exp(shift - of_event), exp(-of_non_event));
    return isfinite(moved) ? moved : eta; /* the risk is 0 or 1 to rounding */
}

static logit_status_t shift_separated_levels(const job_t *job)
{
    const lg_separated_t *separated = job->separated;
    const lg_rows_t *rows = &separated->rows;
    const lg_family_t *family = rows->family;
    double *expected, *shifts, *of_row;
    LG_CHECK(LG_TAKE_ZEROED(job->arena, of_row, rows->x.n));
    LG_CHECK(LG_TAKE_ZEROED(job->arena, expected, separated->count));
    LG_CHECK(LG_TAKE(job->arena, shifts, separated->count));
    for (int64_t i = 0; i < rows->n; i++) {
        const int32_t s = separated->set_aside_by[i];
        if (s < 0) continue;
        const double risk = lg_risk_of_eta(family, job->out->eta[lg_rows_place(rows, i)]);
        expected[s] +=
            lg_rows_size(rows, i) / job->unit * (separated->levels[s].all_events ? 1 - risk : risk);
    }
    for (int64_t s = 0; s < separated->count; s++)
        shifts[s] = (separated->levels[s].all_events ? 1 : -1) * log1p(2 * expected[s]);
    for (int64_t s = 0, count; s < separated->count; s += count)
        LG_CHECK(shift_levels(job, shifts, s, of_row, &count));
    for (int64_t i = 0; i < rows->x.n; i++)
        job->out->eta[i] = shifted(family, job->out->eta[i], of_row[i]);
    return LOGIT_OK;
}

logit_status_t lg_refit(lg_view_t *view, const lg_fit_spec_t *spec, const logit_model_t *whole,
                        lg_thread_pool_t *pool, lg_refit_t *out)
{
    const logit_dataset_t *data = &view->data;
    const lg_fit_spec_t own = lg_view_spec(view, spec);
    if (spec->selects) LG_CHECK(lg_view_select(view, spec, pool));
    if (data->imputation.count) return lg_refit_copies(data, &own, whole, pool, &view->arena, out);
    /* Knots may be fewer. */
    const bool alike = whole->p == data->x.p && !view->kept.n_lost && !spec->selects;
    return lg_refit_from(data, &own, whole, alike ? whole : NULL, pool, &view->arena, out);
}

static logit_status_t fit_with_pseudo_rows(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                                           const logit_model_t *start, lg_thread_pool_t *pool,
                                           const job_t *job)
{
    logit_dataset_t filled;
    LG_CHECK(lg_add_pseudo_rows(data, spec, job->unit, job->arena, &filled));
    if (filled.x.n == data->x.n) return LOGIT_ERR_SEPARATION;
    job->out->separated = true;
    return lg_fit_coefficients(&filled, spec, start, pool, &job->out->model);
}

logit_status_t lg_refit_from(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                             const logit_model_t *whole, const logit_model_t *start,
                             lg_thread_pool_t *pool, lg_arena_t *arena, lg_refit_t *out)
{
    /* Whether a rare level needs the care above. Within matched sets, it has no average risk. */
    const bool has_estimate = !whole->penalty.present && !whole->history && !whole->conditional;
    const lg_fit_statistics_t *fit = &whole->statistics;
    lg_separated_t separated = {0};
    const job_t job = {&separated, (fit->events + fit->non_events) / fit->sample_size, arena, out};
    /* Counting levels first is cheap for large factors, and a fit that fails is not. */
    const bool count_first = has_estimate && !whole->method.firth && !spec->outcome_kind &&
                             (whole->limit || lg_matrix_is_sparse(&data->x));
    logit_status_t status = count_first ? LOGIT_ERR_SEPARATION
                                        : lg_fit_coefficients(data, spec, start, pool, &out->model);
    if (status == LOGIT_ERR_SEPARATION && has_estimate)
        status = spec->outcome_kind
                     ? fit_with_pseudo_rows(data, spec, start, pool, &job)
                     : lg_fit_to_limit(data, spec, start, pool, arena, &separated, &out->model);
    if (status != LOGIT_OK || !has_estimate || !out->model->relations.count) return status;

    if (!separated.rows.n) {
        LG_CHECK(lg_spec_rows(spec, data, pool, arena, &separated.rows));
        LG_CHECK(
            lg_find_categories(data, lg_spec_intercept(spec, data), arena, &separated.categories));
        separated.remaining = separated.rows;
    }
    LG_CHECK(LG_TAKE(arena, out->eta, data->x.n * lg_fitted_width(out->model)));
    logit_model_t fixed_part = *out->model;
    fixed_part.mixed = NULL;
    LG_CHECK(lg_fitted_eta(&fixed_part, data, data->x.n, NULL, pool, out->eta));
    LG_CHECK(average_each_category(&job));
    lg_apply_groups(out->model, NULL, data->x.n, out->eta);
    out->separated |= separated.count > 0;
    return separated.count ? shift_separated_levels(&job) : LOGIT_OK;
}

logit_status_t lg_fitted_eta(const logit_model_t *model, const logit_dataset_t *data, int64_t n,
                             const int64_t *index, lg_thread_pool_t *pool, double *out)
{
    if (model->outcome_kind != LG_MULTINOMIAL)
        return lg_predict_rows(model, data, n, index, pool, out);
    return lg_predict_level_rows(model, data, n, index, pool,
                                 (lg_level_predictions_t){.predictors = out});
}

logit_status_t lg_refit_predict(const lg_subjects_t *subjects, const lg_view_t *view,
                                const lg_refit_t *refit, int64_t n, const int64_t *index,
                                lg_thread_pool_t *pool, double *out)
{
    const logit_model_t *model = refit->model;
    const int64_t width = lg_fitted_width(model);
    if (!refit->eta) LG_CHECK(lg_fitted_eta(model, &view->data, n, index, pool, out));
    for (int64_t i = 0; refit->eta && i < n; i++)
        for (int64_t k = 0; k < width; k++)
            out[i * width + k] = refit->eta[(index ? index[i] : i) * width + k];
    if (model->outcome_kind == LG_MULTINOMIAL) return lg_restore_classes(&view->kept, n, out);
    if (model->outcome_kind == LG_BINARY) return LOGIT_OK;
    lg_restore_thresholds(&view->kept, model->family, model->coefficients, out + n);
    const double origin = out[n + subjects->middle];
    for (int64_t i = 0; i < lg_eta_size(subjects, n); i++) out[i] -= origin;
    return LOGIT_OK;
}

logit_status_t lg_refit_path_predict(const lg_view_t *view, const logit_path_t *path, int64_t n,
                                     const int64_t *index, lg_thread_pool_t *pool, double *out)
{
    LG_CHECK(lg_path_predict(path, &view->data, n, index, pool, out));
    if (path->null->outcome_kind != LG_MULTINOMIAL) return LOGIT_OK;
    return lg_restore_classes(&view->kept, path->n_points * n, out);
}

void lg_add_rare_levels(const lg_subjects_t *subjects, lg_rare_levels_t counts, int64_t total,
                        const char *kind, logit_result_t *result)
{
    const int64_t n_separated = counts.n_separated, n_absent = counts.n_absent;
    const int64_t n_lost = counts.n_lost;
    const lg_field_t fields[] = {{{"n_separated", LOGIT_DOUBLE}, (double)n_separated},
                                 {{"n_absent", LOGIT_DOUBLE}, (double)n_absent},
                                 {{"n_lost_outcome", LOGIT_DOUBLE}, (double)n_lost}};
    lg_result_add_fields(result, "rare_levels", LOGIT_FIELDS,
                         LG_COUNT(fields) - !subjects->outcome_kind, fields);
    if (n_separated)
        lg_result_note(result,
                       "In %lld of the %lld %s, a rare level had %s to train on. They are kept.",
                       (long long)n_separated, (long long)total, kind,
                       subjects->outcome_kind == LG_MULTINOMIAL ? "no row of some class"
                       : subjects->outcome_kind ? "only the lowest or the highest outcomes"
                                                : "only one outcome");
    if (n_absent)
        lg_result_note(result,
                       "In %lld of the %lld %s, a level had no row to train on. They are kept, and "
                       "score it as the average level.",
                       (long long)n_absent, (long long)total, kind);
    if (n_lost)
        lg_result_note(
            result,
            "In %lld of the %lld %s, a level of the outcome had no row to train on%s. They "
            "are kept, and give it the risk of half a subject.",
            (long long)n_lost, (long long)total, kind,
            lg_is_continuous(subjects) ? ", as is usual with so many" : "");
}
