#include "model/path.h"
#include "likelihood/conditional.h"

#include "data/formula/design.h"
#include "impute/moments.h"
#include "model/penalty.h"
#include "model/polytomous.h"

#include <stdlib.h>
#include <string.h>

/* With a dense Hessian, two more digits cost about one pass. */
static const double DENSE_FIT_TOLERANCE = 1e-10, FIT_TOLERANCE = 1e-8, PATH_TOLERANCE = 1e-4;

/* Start from {0}. */
typedef struct {
    lg_rows_t rows;
    lg_weight_kind_t weight_kind;
    lg_path_solver_t solver;
    lg_arena_t arena;
} fitter_t;

/* A single fit's lambda of NaN is set from the spec's C. */
static logit_status_t start_fitter(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                                   lg_single_fit_t *single, lg_thread_pool_t *pool,
                                   fitter_t *fitter)
{
    lg_penalty_t penalty;
    LG_CHECK(lg_spec_rows(spec, data, pool, &fitter->arena, &fitter->rows));
    LG_CHECK(lg_spec_check_rows(spec, data, &fitter->rows, &fitter->weight_kind));
    if (lg_dataset_is_matched(data))
        LG_CHECK(lg_condition_on_sets(data, pool, &fitter->arena, &fitter->rows));
    LG_CHECK(lg_penalty_for(spec, data, &fitter->arena, &penalty));
    const bool dense = lg_prefers_dense_hessian(&fitter->rows, data->x.p + 1);
    if (isnan(penalty.tolerance))
        penalty.tolerance = !single ? PATH_TOLERANCE : dense ? DENSE_FIT_TOLERANCE : FIT_TOLERANCE;
    if (single && isnan(single->lambda))
        single->lambda = lg_lambda_of_c(spec->penalty.c, &fitter->rows);
    return lg_path_solver_start(&fitter->rows, &penalty, single, pool, &fitter->solver);
}

static void stop_fitter(fitter_t *fitter)
{
    lg_path_solver_free(&fitter->solver);
    lg_arena_free(&fitter->arena);
}

static logit_status_t automatic_grid(const fitter_t *fitter, const lg_grid_spec_t *grid,
                                     double *lambdas)
{
    const double largest = lg_lambda_max(&fitter->solver);
    double ratio = grid->ratio;
    if (isnan(ratio)) ratio = fitter->rows.n < fitter->rows.x.p ? 1e-2 : 1e-4;
    if (!(largest > 0 && largest < 1e100))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "no penalised column bears on the outcome, so there is no automatic grid; "
                       "give option 'lambdas'");
    for (int64_t m = 0; m < grid->count; m++)
        lambdas[m] = largest * pow(ratio, (double)m / (double)(grid->count - 1));
    return LOGIT_OK;
}

static logit_status_t set_grid(const fitter_t *fitter, const lg_grid_spec_t *grid, double *lambdas)
{
    if (!grid->values) return automatic_grid(fitter, grid, lambdas);
    for (int64_t m = 0; m < grid->count; m++)
        lambdas[m] = grid->of_c ? lg_lambda_of_c(grid->values[m], &fitter->rows) : grid->values[m];
    return LOGIT_OK;
}

logit_status_t lg_path_grid(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                            lg_thread_pool_t *pool, double *lambdas)
{
    fitter_t fitter = {0};
    logit_status_t status = start_fitter(data, spec, NULL, pool, &fitter);
    if (status == LOGIT_OK) status = set_grid(&fitter, &spec->grid, lambdas);
    stop_fitter(&fitter);
    return status;
}

static logit_status_t copy_factors(const double *factors, logit_model_t *model)
{
    model->penalty.factors = NULL;
    return factors ? LG_TAKE_COPY(&model->arena, model->penalty.factors, factors, model->p)
                   : LOGIT_OK;
}

static logit_status_t describe_null(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                                    const fitter_t *fitter, logit_model_t **out)
{
    const lg_penalty_t *penalty = &fitter->solver.penalty;
    const double loss = fitter->solver.null.loss;
    LG_CHECK(lg_spec_new_model(spec, data, &fitter->rows, out));
    logit_model_t *model = *out;
    model->statistics = lg_fit_statistics(&fitter->rows, fitter->weight_kind, loss, loss);
    model->penalty = (lg_model_penalty_t){true, .alpha = penalty->alpha, penalty->standardize};
    return copy_factors(penalty->factors, model);
}

static int by_falling_value(const void *a, const void *b)
{
    const double *left = *(const double *const *)a, *right = *(const double *const *)b;
    if (*left != *right) return *left > *right ? -1 : 1;
    return left < right ? -1 : 1;
}

/* Once the path has its lambdas. They are fitted from the largest down. */
static logit_status_t fit_points(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                                 fitter_t *fitter, logit_path_t *path)
{
    const int64_t count = path->n_points;
    const double **order;
    lg_path_point_t *sorted;
    LG_CHECK(LG_TAKE(&fitter->arena, order, count));
    LG_CHECK(LG_TAKE(&fitter->arena, sorted, count));
    LG_CHECK(LG_TAKE(&path->arena, path->points, count));
    for (int64_t m = 0; m < count; m++) order[m] = &path->lambdas[m];
    qsort(order, (size_t)count, sizeof *order, by_falling_value);
    for (int64_t m = 0; m < count; m++) sorted[m] = (lg_path_point_t){*order[m]};
    LG_CHECK(lg_solve_path(&fitter->solver, count, sorted, &path->arena));
    for (int64_t m = 0; m < count; m++) path->points[order[m] - path->lambdas] = sorted[m];
    return describe_null(data, spec, fitter, &path->null);
}

logit_status_t lg_path_fit(const logit_dataset_t *data, const lg_fit_spec_t *spec, int64_t count,
                           const double *lambdas, lg_thread_pool_t *pool, logit_path_t **out)
{
    if (data->imputation.count) return lg_path_fit_pooled(data, spec, count, lambdas, pool, out);
    const lg_grid_spec_t grid = lambdas ? (lg_grid_spec_t){count, lambdas} : spec->grid;
    logit_status_t status = LOGIT_OK;
    fitter_t fitter = {0};
    logit_path_t *path;
    LG_CHECK(LG_NEW_ZEROED(path, 1));
    LG_TRY(start_fitter(data, spec, NULL, pool, &fitter));
    LG_TRY(LG_TAKE(&path->arena, path->lambdas, path->n_points = grid.count));
    LG_TRY(set_grid(&fitter, &grid, path->lambdas));
    LG_TRY(fit_points(data, spec, &fitter, path));
    *out = path;
    path = NULL;
done:
    logit_path_free(path);
    stop_fitter(&fitter);
    return status;
}

void lg_path_describe(const logit_path_t *path, int64_t point, lg_fit_statistics_t *statistics,
                      lg_model_penalty_t *penalty)
{
    const lg_path_point_t *at = &path->points[point];
    lg_fit_statistics_t fit = path->null->statistics;
    const double saturated_loss = fit.null_loss - fit.null_deviance / 2;
    fit.log_likelihood = (fit.log_likelihood + fit.null_loss) - at->loss;
    fit.deviance = fmax(2 * (at->loss - saturated_loss), 0);
    fit.iterations = (double)at->iterations;
    *statistics = fit;
    *penalty = path->null->penalty;
    penalty->lambda = at->lambda;
    penalty->objective = (at->loss + at->penalty) / (fit.events + fit.non_events);
}

static void expand_point(const logit_path_t *path, int64_t point, double *coefficients)
{
    const lg_path_point_t *at = &path->points[point];
    memset(coefficients, 0, (size_t)path->null->k * sizeof *coefficients);
    for (int64_t m = 0; m < at->count; m++) {
        const int64_t j = lg_path_coefficient_at(path, at->slots[m]);
        if (j >= 0) coefficients[j] = at->values[m];
    }
}

int64_t lg_point_nonzero(const logit_path_t *path, int64_t point)
{
    const lg_path_point_t *at = &path->points[point];
    int64_t count = 0;
    for (int64_t m = 0; m < at->count; m++)
        count += at->slots[m] % (path->null->p + 1) && fabs(at->values[m]) > 0;
    return count;
}

/* `model` has the path's terms, and may be its null model. */
static logit_status_t take_point(const logit_path_t *path, int64_t point, logit_model_t *model)
{
    expand_point(path, point, model->coefficients);
    lg_path_describe(path, point, &model->statistics, &model->penalty);
    LG_CHECK(
        lg_relations_copy(&path->points[point].relations, NULL, &model->arena, &model->relations));
    return lg_model_finish(model);
}

logit_status_t lg_fit_penalized(const logit_dataset_t *data, const lg_fit_spec_t *spec,
                                double lambda, const logit_model_t *start, lg_thread_pool_t *pool,
                                logit_model_t **out)
{
    logit_status_t status = LOGIT_OK;
    fitter_t fitter = {0};
    /* A start with a reference level has one equation too few. */
    lg_single_fit_t single = {lambda, start && (start->penalty.present || !lg_is_polytomous(start))
                                          ? start->slots
                                          : NULL};
    logit_path_t path = {1, .lambdas = &single.lambda};
    LG_TRY(start_fitter(data, spec, &single, pool, &fitter));
    LG_TRY(fit_points(data, spec, &fitter, &path));
    LG_TRY(take_point(&path, 0, path.null));
    *out = path.null;
    path.null = NULL;
done:
    logit_model_free(path.null);
    lg_arena_free(&path.arena);
    stop_fitter(&fitter);
    return status;
}

logit_status_t logit_path(const logit_dataset_t *data, const logit_options_t *options,
                          logit_path_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(data);
    LG_CHECK(lg_options_check(options, "path"));
    lg_fit_spec_t spec;
    LG_CHECK(lg_fit_spec_read(data, options, LG_TASK_PATH, &spec));
    LG_SCOPED_POOL(pool, options);
    return lg_path_fit(data, &spec, 0, NULL, &pool, out);
}

logit_status_t logit_path_model(const logit_path_t *path, int64_t point, logit_model_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(path);
    if (point < 0 || point >= path->n_points)
        return lg_fail(LOGIT_ERR_ARGUMENT, "the path has points 0 to %lld, not %lld",
                       (long long)path->n_points - 1, (long long)point);
    const logit_model_t *null = path->null;
    logit_status_t status = LOGIT_OK;
    logit_model_t *model;
    LG_CHECK(lg_model_new(null->p, null->intercept, lg_model_given_names(null), &model));
    model->family = null->family;
    model->has_offset = null->has_offset;
    model->conditional = null->conditional, model->sets = null->sets;
    model->design = lg_design_retain(null->design);
    model->filling.moments = lg_moments_retain(null->filling.moments);
    if (lg_is_polytomous(null)) {
        LG_TRY(lg_model_set_levels(model, null->outcome_kind, &null->levels, true));
        lg_model_count_levels(model, null->level_rows, null->level_weights);
    }
    LG_TRY(take_point(path, point, model));
    LG_TRY(copy_factors(null->penalty.factors, model));
    *out = model;
    model = NULL;
done:
    logit_model_free(model);
    return status;
}

logit_status_t logit_path_coefficients(const logit_path_t *path, double *out)
{
    LG_REQUIRE(path);
    LG_REQUIRE(out);
    for (int64_t m = 0; m < path->n_points; m++) expand_point(path, m, out + m * path->null->k);
    return LOGIT_OK;
}

void logit_path_free(logit_path_t *path)
{
    if (!path) return;
    logit_model_free(path->null);
    lg_arena_free(&path->arena);
    lg_free(path);
}

int64_t logit_path_n_points(const logit_path_t *path)
{
    return path ? path->n_points : 0;
}

const double *logit_path_lambdas(const logit_path_t *path)
{
    return path ? path->lambdas : NULL;
}

int64_t logit_path_n_coefficients(const logit_path_t *path)
{
    return path ? path->null->k : 0;
}

const char *const *logit_path_names(const logit_path_t *path)
{
    return path ? path->null->names : NULL;
}
