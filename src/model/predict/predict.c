#include "model/predict/predict.h"

#include "base/options.h"
#include "math/linalg.h"
#include "model/limit.h"
#include "model/predict/filled.h"
#include "model/predict/levels.h"
#include "model/predict/mixed.h"

#include <math.h>
#include <string.h>

typedef struct {
    const lg_rows_t *rows;
    const logit_model_t *model;
    lg_predictions_t out;
} prediction_t;

void lg_complement_risks(const lg_family_t *family, int64_t n, const double *eta, double *scratch,
                         double *out)
{
    if (lg_is_logit(family)) {
        for (int64_t i = 0; i < n; i++) out[i] = -eta[i];
        family->risks(n, out, out);
    } else if (family->binomial) {
        family->unit_losses(n, eta, scratch, out);
        for (int64_t i = 0; i < n; i++) out[i] = exp(-out[i]);
    } else {
        for (int64_t i = 0; i < n; i++) out[i] = -expm1(eta[i]);
    }
}

/* Overwrites `eta`, and n values of `scratch`. */
static void write_both_risks(const lg_family_t *family, int64_t n, double *eta, double *scratch,
                             double *out)
{
    lg_complement_risks(family, n, eta, out, scratch);
    family->risks(n, eta, eta);
    for (int64_t i = 0; i < n; i++) {
        out[2 * i] = scratch[i];
        out[2 * i + 1] = eta[i];
    }
}

/* Writes every scale but eta, for n rows from `first`. Overwrites `eta`, and n of `scratch`. */
static void write_scales(const lg_family_t *family, int64_t first, int64_t n, double *eta,
                         double *scratch, const lg_predictions_t *out)
{
    double *risks = out->risks ? out->risks + first : scratch;
    if (out->risks || out->classes) family->risks(n, eta, risks);
    for (int64_t i = 0; out->classes && i < n; i++)
        out->classes[first + i] = risks[i] >= out->threshold;
    if (out->both_risks) write_both_risks(family, n, eta, scratch, out->both_risks + 2 * first);
}

void lg_predict_from_eta(const lg_family_t *family, int64_t row, double eta, lg_predictions_t out)
{
    double scratch;
    if (out.eta) out.eta[row] = eta;
    if (isfinite(eta)) {
        write_scales(family, row, 1, &eta, &scratch, &out);
        return;
    }
    const double risk = isnan(eta) ? NAN : eta > 0;
    if (out.risks) out.risks[row] = risk;
    if (out.classes) out.classes[row] = isnan(risk) ? NAN : risk >= out.threshold;
    if (out.both_risks) out.both_risks[2 * row] = 1 - risk, out.both_risks[2 * row + 1] = risk;
}

static logit_status_t predict_block(void *context, const lg_visit_t *visit)
{
    const prediction_t *prediction = context;
    const int64_t n = visit->block.n_rows;
    const double *offset = prediction->rows->outcomes.offset;
    const lg_predictions_t *out = &prediction->out;
    double *eta = visit->per_row[0];
    lg_visit_products(visit, prediction->model->slots, NULL, NULL, eta, NULL, NULL);
    if (offset) lg_add_scaled(n, 1, offset + visit->first, eta);
    lg_apply_groups(prediction->model, out->known ? out->known + visit->first : NULL, n, eta);
    if (out->eta) memcpy(out->eta + visit->first, eta, (size_t)n * sizeof *eta);
    if (!lg_all_finite(n, eta)) return LOGIT_ERR_BAD_VALUE;
    write_scales(prediction->model->family, visit->first, n, eta, visit->per_row[1], out);
    return LOGIT_OK;
}

logit_status_t lg_prediction_sweeper(const lg_rows_t *rows, double n_outputs,
                                     lg_thread_pool_t *pool, lg_arena_t *arena, lg_sweeper_t *out)
{
    lg_basis_t *basis;
    /* Sparse rows are read where they lie, so their cost need not grow with the columns. */
    const bool sparse = lg_matrix_is_sparse(&rows->x);
    const double work = n_outputs * (sparse ? 1 + lg_matrix_row_size(&rows->x) / 4 : 1);
    LG_CHECK(LG_TAKE(arena, basis, 1));
    LG_CHECK(lg_basis_new_raw(sparse ? 0 : rows->x.p, arena, basis));
    LG_CHECK(lg_sweeper_new(rows, basis, work, "predicting", pool, arena, out));
    out->in_place = n_outputs <= 4; /* more would read each block too often */
    return LOGIT_OK;
}

static logit_status_t predict(prediction_t *prediction, lg_thread_pool_t *pool)
{
    LG_SCOPED_ARENA(arena);
    lg_sweeper_t sweeper;
    LG_CHECK(lg_prediction_sweeper(prediction->rows, 1, pool, &arena, &sweeper));
    const logit_status_t status = lg_sweep_sparse(&sweeper, 0, predict_block, NULL, prediction);
    return status == LOGIT_ERR_BAD_VALUE ? lg_rows_explain_nonfinite(prediction->rows) : status;
}

/* The sweep counts an aliased term as 0. That is arbitrary, unless the row keeps its relation. If
 * not, its linear predictor is undefined, or in a separated level infinite. */
static logit_status_t mark_undetermined(const logit_model_t *model, const lg_matrix_t *x,
                                        lg_predictions_t out)
{
    logit_status_t status = LOGIT_OK;
    double *marks;
    LG_CHECK(LG_NEW_ZEROED(marks, x->n));
    lg_mark_undetermined(&model->relations, x, marks);
    if (model->limit) LG_TRY(lg_predict_limits(model->limit, x, marks));
    for (int64_t i = 0; i < x->n; i++)
        if (marks[i] != 0) lg_predict_from_eta(model->family, i, marks[i], out);
done:
    lg_free(marks);
    return status;
}

static logit_status_t predict_complete(const lg_filled_models_t *models,
                                       const logit_dataset_t *rows, lg_thread_pool_t *pool,
                                       double *eta)
{
    return models->strict ? lg_predict(models->model, rows, pool, (lg_predictions_t){.eta = eta})
                          : lg_predict_rows(models->model, rows, rows->x.n, NULL, pool, eta);
}

static logit_status_t predict_with_gaps(const logit_model_t *model, const logit_dataset_t *data,
                                        lg_thread_pool_t *pool, lg_predictions_t out)
{
    LG_SCOPED_ARENA(arena);
    double *eta;
    LG_CHECK(LG_TAKE(&arena, eta, data->x.n));
    LG_CHECK(lg_predict_with_gaps(lg_filled_model(model, true), predict_complete, data, data->x.n,
                                  NULL, pool, eta));
    for (int64_t i = 0; i < data->x.n; i++) lg_predict_from_eta(model->family, i, eta[i], out);
    return LOGIT_OK;
}

logit_status_t lg_predict(const logit_model_t *model, const logit_dataset_t *data,
                          lg_thread_pool_t *pool, lg_predictions_t out)
{
    LG_CHECK(lg_need_binary(model, "one risk for each row"));
    LG_CHECK(lg_check_predictable(model, data));
    if (data->imputation.given) return lg_fail_imputed("prediction");
    if (lg_dataset_has_gaps(data)) return predict_with_gaps(model, data, pool, out);
    const lg_rows_t rows = {data->x, model->predictors, data->x.n,
                            .outcomes = {.offset = data->offset}};
    LG_SCOPED_ARENA(arena);
    if (!out.known) LG_CHECK(lg_known_groups(model, data, &arena, &out.known));
    LG_CHECK(predict(&(prediction_t){&rows, model, out}, pool));
    return model->relations.count ? mark_undetermined(model, &data->x, out) : LOGIT_OK;
}

logit_status_t lg_predict_rows(const logit_model_t *model, const logit_dataset_t *data, int64_t n,
                               const int64_t *index, lg_thread_pool_t *pool, double *out)
{
    if (model->outcome_kind == LG_ORDINAL)
        return lg_predict_level_rows(model, data, n, index, pool,
                                     (lg_level_predictions_t){.eta = out});
    LG_CHECK(lg_need_binary(model, "one linear predictor for each row"));
    if (lg_dataset_has_gaps(data))
        return lg_predict_with_gaps(lg_filled_model(model, false), predict_complete, data, n, index,
                                    pool, out);
    lg_rows_t rows = {data->x, model->predictors, n, index, {.offset = data->offset}};
    LG_SCOPED_ARENA(arena);
    if (index) LG_CHECK(lg_gather_numbers(n, index, &arena, &rows.outcomes.offset));
    return predict(&(prediction_t){&rows, model, {.eta = out}}, pool);
}

static logit_status_t check_level_scale(const logit_model_t *model, logit_scale_t scale)
{
    const bool ordinal = model->outcome_kind == LG_ORDINAL;
    if (scale == LOGIT_CLASS || scale == LOGIT_LEVEL_RISKS) return LOGIT_OK;
    if (ordinal ? scale == LOGIT_CUMULATIVE_RISKS || scale == LOGIT_LINEAR_PREDICTOR
                : scale == LOGIT_LEVEL_PREDICTORS)
        return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_OPTION,
                   "%s model predicts the class, the risk of each level, %s; it has no other scale",
                   ordinal ? "an ordinal" : "a multinomial",
                   ordinal ? "that of each level or higher, and the linear predictor"
                           : "and each level's linear predictor");
}

logit_status_t lg_check_scale(const logit_model_t *model, logit_scale_t scale)
{
    if ((unsigned)scale > LOGIT_LEVEL_PREDICTORS)
        return lg_fail(LOGIT_ERR_ARGUMENT, "the scale must be a logit_scale_t, such as LOGIT_RISK");
    if (lg_is_polytomous(model)) return check_level_scale(model, scale);
    if (scale >= LOGIT_LEVEL_RISKS)
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "only a multinomial or ordinal model predicts for each level");
    if (scale != LOGIT_LOG_ODDS || lg_is_logit(model->family)) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_OPTION,
                   "a model with the %s link does not predict log odds; ask for its linear "
                   "predictor, or its risks",
                   model->family->link_name);
}

logit_status_t lg_risk_threshold(const logit_options_t *options, double *out)
{
    const double threshold = *out = lg_option_number(options, LG_OPT_threshold);
    if (threshold < 0 || threshold > 1)
        return lg_fail(LOGIT_ERR_BAD_OPTION, "the threshold is a risk, from 0 to 1, not %g",
                       threshold);
    return LOGIT_OK;
}

logit_status_t logit_predict(const logit_model_t *model, const logit_dataset_t *data,
                             logit_scale_t scale, const logit_options_t *options, double *out)
{
    LG_REQUIRE(model);
    LG_REQUIRE(data);
    if (data->x.n) LG_REQUIRE(out);
    LG_CHECK(lg_options_check(options, "predict"));
    double threshold;
    LG_CHECK(lg_risk_threshold(options, &threshold));
    LG_CHECK(lg_check_scale(model, scale));
    LG_SCOPED_POOL(pool, options);
    if (lg_is_polytomous(model)) {
        LG_CHECK(lg_option_needs(options, LG_OPT_threshold, false, "a binary outcome"));
        return lg_predict_levels(model, data, &pool, lg_level_scale(scale, out));
    }
    return lg_predict(model, data, &pool, lg_binary_scale(scale, threshold, out));
}

logit_status_t logit_predict_rows(const logit_model_t *model, int64_t n, int64_t p, const double *x,
                                  logit_scale_t scale, double *out)
{
    logit_dataset_t *data;
    LG_CHECK(logit_dataset_from_dense(n, p, x, LOGIT_ROW_MAJOR, NULL, &data));
    const logit_status_t status = logit_predict(model, data, scale, NULL, out);
    logit_dataset_free(data);
    return status;
}
