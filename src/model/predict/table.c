#include "model/predict/table.h"

#include "base/options.h"
#include "kernel/leverage.h"
#include "math/distributions.h"
#include "math/linalg.h"
#include "model/predict/filled.h"
#include "model/predict/mixed.h"
#include "model/rubin.h"
#include "rows/sweep.h"

#include <liblogit/predict.h>

#include <math.h>
#include <string.h>

enum { RISK, ETA, CLASS, RISK_LOW, RISK_HIGH, ETA_SE, N_OUTPUTS };

typedef struct intervals {
    int64_t n_slots;
    double *root; /* of the covariance, with a row of the block's width for each slot */
    bool upper;   /* it is triangular, as a fit's own is */
    double level, *const *outputs;
    double critical[2]; /* for most rows, and for one of a known group */
    const logit_model_t *model;
    const int32_t *known;
    const double *offset;
} intervals_t;

/* A pooled model gives each row its own degrees of freedom. */
static double critical_value(const intervals_t *job, int64_t row, const double *slots,
                             double std_error)
{
    if (!lg_is_pooled(job->model)) return job->critical[job->known && job->known[row] >= 0];
    const double df = lg_combination_error(job->model, slots, std_error).df;
    return lg_t_critical(job->level, lg_averaged_risk_df(job->model, df));
}

/* The variance of eta is |root' x|^2. */
static logit_status_t bound_block(void *context, const lg_visit_t *visit)
{
    const intervals_t *job = context;
    const int64_t n = visit->block.n_rows;
    double *a = visit->per_row[0], *b = visit->per_row[1],
           *se = job->outputs[ETA_SE] + visit->first;
    if (job->model->mixed)
        lg_prediction_gradients(job->model, job->known ? job->known + visit->first : NULL,
                                job->offset ? job->offset + visit->first : NULL, &visit->block, b);
    lg_leverage()->variances(&visit->block, job->n_slots, job->root, job->upper, a);
    if (job->model->mixed) lg_add_scaled(n, 1, b, a);
    for (int64_t i = 0; i < n; i++) {
        const double *slots = visit->block.z + i * visit->block.width;
        const double eta = job->outputs[ETA][visit->first + i];
        se[i] = !isfinite(eta) || lg_needs_unknown_variance(job->model, slots) ? NAN : sqrt(a[i]);
        const double margin = critical_value(job, visit->first + i, slots, se[i]) * se[i];
        a[i] = eta - margin;
        b[i] = eta + margin;
    }
    job->model->family->risks(n, a, job->outputs[RISK_LOW] + visit->first);
    job->model->family->risks(n, b, job->outputs[RISK_HIGH] + visit->first);
    return LOGIT_OK;
}

static logit_status_t add_intervals(const logit_model_t *model, const logit_dataset_t *data,
                                    const int32_t *known, double level, lg_thread_pool_t *pool,
                                    double *const *outputs)
{
    const int64_t k = model->k, first = !model->intercept;
    const lg_rows_t rows = {data->x, .n = data->x.n};
    LG_SCOPED_ARENA(arena);
    lg_basis_t basis;
    lg_sweeper_t sweeper;
    intervals_t job = {model->p + 1, NULL,           true,  level,
                       outputs,      .model = model, known, data->offset};
    job.critical[0] = lg_t_critical(level, lg_averaged_risk_df(model, model->df));
    job.critical[1] = lg_t_critical(level, model->df);
    LG_CHECK(lg_basis_new_raw(model->p, &arena, &basis));
    LG_CHECK(LG_TAKE_ZEROED(&arena, job.root, job.n_slots * basis.width));
    for (int64_t j = 0; j < k; j++) {
        const double *row = model->covariance_root + j * k;
        memcpy(job.root + (first + j) * basis.width + first, row, (size_t)k * sizeof *row);
        for (int64_t m = 0; m < j; m++) job.upper &= row[m] == 0;
    }
    LG_CHECK(lg_sweeper_new(&rows, &basis, (double)k, "predicting", pool, &arena, &sweeper));
    return lg_sweep(&sweeper, bound_block, NULL, &job);
}

logit_status_t lg_check_prediction_options(const logit_model_t *model,
                                           const logit_options_t *options)
{
    LG_CHECK(lg_need_risks(model, "prediction"));
    const bool interval = lg_option_flag(options, LG_OPT_interval);
    if (interval && !model->covariance_root)
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "the model has no covariance, so it gives no intervals");
    if (!interval && lg_option_is_set(options, LG_OPT_level))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option 'level' needs option 'interval'");
    if (lg_option_flag(options, LG_OPT_fill_missing)) LG_CHECK(lg_check_fillable(model));
    LG_CHECK(lg_option_needs(options, LG_OPT_at_least, model->outcome_kind == LG_ORDINAL,
                             "an ordinal outcome"));
    LG_CHECK(
        lg_option_needs(options, LG_OPT_threshold, !lg_is_polytomous(model), "a binary outcome"));
    double threshold;
    return lg_risk_threshold(options, &threshold);
}

static int64_t list_binary_columns(const lg_prediction_table_t *job, lg_column_t out[N_OUTPUTS + 1])
{
    const logit_model_t *model = job->model;
    const char *const names[] = {
        "risk",      lg_eta_name(model),
        "class",     "risk_low",
        "risk_high", lg_is_logit(model->family) ? "log_odds_se" : "linear_predictor_se"};
    const int count = lg_option_flag(job->options, LG_OPT_interval) ? N_OUTPUTS : CLASS + 1;
    for (int c = 0; c < count; c++) out[c] = (lg_column_t){names[c], LOGIT_DOUBLE};
    out[count] = (lg_column_t){"group_effect", LOGIT_DOUBLE};
    return count + lg_uses_group_effects(model);
}

logit_status_t lg_prediction_table_start(lg_prediction_table_t *job, const lg_column_t *leading,
                                         int64_t n_rows, lg_arena_t *arena)
{
    const int64_t n_leading = job->n_leading;
    const bool polytomous = lg_is_polytomous(job->model);
    lg_column_t binary[N_OUTPUTS + 1], *columns;
    job->levels.model = job->model;
    if (polytomous) LG_CHECK(lg_level_table_lay_out(job->options, n_leading, arena, &job->levels));
    job->eta = polytomous ? job->levels.eta : n_leading + ETA;
    const int64_t n_own = polytomous ? job->levels.n_columns : list_binary_columns(job, binary);
    const int64_t n_columns = n_leading + n_own + job->with_outside + job->with_filled;
    job->end = n_leading + n_own;
    LG_CHECK(LG_TAKE(arena, columns, n_columns));
    for (int64_t c = 0; c < n_leading; c++) columns[c] = leading[c];
    memcpy(columns + n_leading, polytomous ? job->levels.columns : binary,
           (size_t)n_own * sizeof *columns);
    if (job->with_outside) columns[job->end] = (lg_column_t){"outside", LOGIT_TEXT};
    if (job->with_filled) columns[n_columns - 1] = (lg_column_t){"filled", LOGIT_TEXT};
    for (int64_t kept = 0; kept < n_leading; kept++)
        for (int64_t c = kept + 1; c < n_columns; c++)
            if (!strcmp(columns[kept].name, columns[c].name))
                return lg_fail(LOGIT_ERR_BAD_OPTION,
                               "keeping '%.100s' would make two columns of that name",
                               columns[c].name);
    LG_CHECK(lg_table_new(n_columns, columns, n_rows, &job->table));
    return polytomous ? lg_level_table_attach(&job->levels, job->table) : LOGIT_OK;
}

static lg_predictions_t scales_from(const lg_prediction_table_t *job, int64_t first)
{
    return (lg_predictions_t){lg_table_doubles(job->table, job->n_leading + RISK) + first,
                              lg_table_doubles(job->table, job->n_leading + ETA) + first,
                              lg_table_doubles(job->table, job->n_leading + CLASS) + first,
                              .threshold = lg_option_number(job->options, LG_OPT_threshold)};
}

void lg_prediction_table_set(const lg_prediction_table_t *job, int64_t row, double eta)
{
    lg_predict_from_eta(job->model->family, row, eta, scales_from(job, 0));
}

logit_status_t lg_prediction_table_fill(const lg_prediction_table_t *job, int64_t first,
                                        const logit_dataset_t *data)
{
    const bool interval = lg_option_flag(job->options, LG_OPT_interval);
    if (interval && lg_dataset_has_gaps(data))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "a dataset that was built with option 'impute' has no "
                                             "intervals; predict from its frame or file");
    if (lg_is_polytomous(job->model)) {
        LG_CHECK(lg_level_table_fill(&job->levels, first, data, job->pool));
        return interval ? lg_add_level_intervals(&job->levels, first, data, job->pool) : LOGIT_OK;
    }
    lg_predictions_t scales = scales_from(job, first);
    if (job->known) scales.known = job->known + first;
    LG_CHECK(lg_predict(job->model, data, job->pool, scales));
    for (int64_t i = 0; job->known && i < data->x.n; i++)
        lg_table_doubles(job->table, job->end - 1)[first + i] =
            scales.known[i] < 0 ? NAN : job->model->mixed->effects[scales.known[i]].estimate;
    if (!interval) return LOGIT_OK;
    double *outputs[N_OUTPUTS];
    for (int c = 0; c < N_OUTPUTS; c++)
        outputs[c] = lg_table_doubles(job->table, job->n_leading + c) + first;
    return add_intervals(job->model, data, scales.known,
                         lg_option_number(job->options, LG_OPT_level), job->pool, outputs);
}

logit_status_t logit_predict_table(const logit_model_t *model, const logit_dataset_t *data,
                                   const logit_options_t *options, logit_table_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_REQUIRE_ROWS(data, "prediction");
    LG_CHECK(lg_options_check(options, "predict tabulate"));
    LG_CHECK(lg_check_prediction_options(model, options));
    logit_status_t status = LOGIT_OK;
    LG_SCOPED_POOL(pool, options);
    LG_SCOPED_ARENA(arena);
    const int32_t *known;
    LG_CHECK(lg_known_groups(model, data, &arena, &known));
    lg_prediction_table_t job = {model, options, &pool, .known = known};
    LG_TRY(lg_prediction_table_start(&job, NULL, data->x.n, &arena));
    LG_TRY(lg_prediction_table_fill(&job, 0, data));
    *out = job.table;
    job.table = NULL;
done:
    logit_table_free(job.table);
    return status;
}
