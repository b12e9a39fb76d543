/* Residuals, and each row's influence by one Newton step without it (Pregibon 1981). */
#include "base/parallel_ranges.h"
#include "infer/analyses.h"
#include "math/linalg.h"

#include <string.h>

enum { ROW, RISK, PEARSON, DEVIANCE, LEVERAGE, COOKS_DISTANCE, DFBETA };

static logit_status_t new_table(lg_infer_context_t *context, int64_t n_columns, logit_table_t **out)
{
    static const char *const names[] = {"row",      "risk",     "pearson",
                                        "deviance", "leverage", "cooks_distance"};
    const logit_model_t *model = context->model;
    lg_column_t *columns;
    LG_CHECK(LG_TAKE(&context->arena, columns, n_columns));
    for (int64_t c = 0; c < n_columns; c++) {
        lg_text_t text = {0};
        lg_text_printf(&text, c < DFBETA ? "%s" : "dfbeta_%s",
                       c < DFBETA ? names[c] : model->names[c - DFBETA]);
        columns[c] = (lg_column_t){.type = c == ROW ? LOGIT_INTEGER : LOGIT_DOUBLE};
        LG_CHECK(lg_text_keep(&text, &context->arena, &columns[c].name));
    }
    return lg_table_new(n_columns, columns, context->rows.n, out);
}

/* Sets each dfbeta to the row's part of H^-1 Z', on the scale of the caller's columns. */
static logit_status_t start_dfbetas(lg_infer_context_t *context, logit_table_t *table)
{
    const lg_newton_state_t *search = &context->search;
    const int64_t k = search->basis.k, width = context->width, first = !context->model->intercept;
    double *inverse, *column, **out;
    LG_CHECK(LG_TAKE_ZEROED(&context->arena, inverse, k * width));
    LG_CHECK(LG_TAKE(&context->arena, column, width));
    LG_CHECK(LG_TAKE(&context->arena, out, k));
    for (int64_t m = 0; m < k; m++) {
        for (int64_t j = 0; j < k; j++) column[j] = j == m;
        lg_solve_cholesky(k, search->factor, width, column);
        lg_basis_to_original(&search->basis, column);
        for (int64_t j = 0; j < k; j++) inverse[j * width + m] = column[j];
    }
    for (int64_t j = first; j < k; j++) out[j] = lg_table_doubles(table, DFBETA + j - first);
    return lg_row_products(&search->objective.sweeper, k - first, inverse + first * width,
                           out + first);
}

/* For GEE, or a model without a covariance, which have residuals but no leverages. */
static logit_status_t residuals_from_eta(lg_infer_context_t *context, lg_row_diagnostics_t *out)
{
    enum { BLOCK = 256 };
    const int64_t n = context->rows.n;
    lg_outcomes_t outcomes = context->rows.outcomes;
    outcomes.offset = NULL;
    LG_CHECK(LG_TAKE_ZEROED(&context->arena, out->log_odds, n + BLOCK));
    LG_CHECK(LG_TAKE(&context->arena, out->residuals, n + BLOCK));
    LG_CHECK(LG_TAKE(&context->arena, out->curvatures, n + BLOCK));
    memcpy(out->log_odds, context->eta, (size_t)n * sizeof(double));
    for (int64_t i = 0; i < n; i += BLOCK)
        context->rows.family->fisher_loss(&outcomes, i, LG_MIN(BLOCK, n - i), out->log_odds + i,
                                          out->residuals + i, out->curvatures + i);
    return LOGIT_OK;
}

typedef struct {
    const lg_infer_context_t *context;
    lg_row_diagnostics_t facts;
    logit_table_t *table;
    double rank;
} diagnosis_t;

/* Of a row's events, or its non-events: their loss, less that at the row's own share of them. */
static double excess_loss(double count, double trials, double unit_loss)
{
    if (count == 0) return 0;
    return count * (unit_loss + (count == trials ? 0 : log(count / trials)));
}

/* Returns what the row's dfbetas are to be multiplied by. */
static double describe_row(const diagnosis_t *diagnosis, int64_t i)
{
    const lg_rows_t *rows = &diagnosis->context->rows;
    const lg_row_diagnostics_t *facts = &diagnosis->facts;
    const logit_table_t *table = diagnosis->table;
    /* As in svyglm, a sampling weight is taken relative to their mean, and repeats no row. */
    const bool sampled = lg_is_sampled(diagnosis->context->model);
    const double weight = lg_rows_weight(rows, i);
    const double copies = sampled ? rows->tally.observations / (double)rows->n : fmax(weight, 1);
    const double y = rows->outcomes.y[i], trials = lg_rows_trials(rows, i);
    /* describe_rows() left the losses of an event and of a non-event in these two columns. */
    const double of_event = lg_table_doubles(table, PEARSON)[i],
                 of_non_event = lg_table_doubles(table, DEVIANCE)[i];
    const double residual = facts->residuals[i] / copies, curvature = facts->curvatures[i] / copies;
    const double half_deviance =
        excess_loss(y, trials, of_event) + (rows->family->binomial
                                                ? excess_loss(trials - y, trials, of_non_event)
                                                : (trials - y) * of_non_event - y);
    lg_table_integers(table, ROW)[i] = lg_given_row(diagnosis->context, i) + 1;

    lg_table_doubles(table, PEARSON)[i] = residual == 0 ? 0 : residual / sqrt(curvature);
    lg_table_doubles(table, DEVIANCE)[i] =
        copysign(sqrt(fmax(2 * half_deviance * weight / copies, 0)), residual);
    if (!facts->variances) return NAN;

    const double unit = sampled ? copies : 1, variance = facts->variances[i] * unit;
    const double leverage = fmin(curvature * variance, 1);
    const double change = leverage < 1 - 1e-10 ? residual / (1 - leverage) : NAN;
    lg_table_doubles(table, LEVERAGE)[i] = leverage;
    lg_table_doubles(table, COOKS_DISTANCE)[i] = change * change * variance / diagnosis->rank;
    return change * unit;
}

static void describe_rows(void *arg, int64_t first, int64_t end)
{
    const diagnosis_t *diagnosis = arg;
    const logit_model_t *model = diagnosis->context->model;
    const logit_table_t *table = diagnosis->table;
    const double *eta = diagnosis->facts.log_odds + first;
    double *changes = diagnosis->facts.residuals;
    model->family->risks(end - first, eta, lg_table_doubles(table, RISK) + first);
    model->family->unit_losses(end - first, eta, lg_table_doubles(table, PEARSON) + first,
                               lg_table_doubles(table, DEVIANCE) + first);
    for (int64_t i = first; i < end; i++) changes[i] = describe_row(diagnosis, i);
    for (int64_t j = 0; j < table->n_columns - DFBETA; j++) {
        double *dfbeta = lg_table_doubles(table, DFBETA + j);
        const double defined = isnan(model->coefficients[j]) ? NAN : 1;
        for (int64_t i = first; i < end; i++) dfbeta[i] *= defined * changes[i];
    }
}

static logit_status_t start_residuals(lg_infer_context_t *context, diagnosis_t *diagnosis)
{
    if (lg_option_is_set(context->options, LG_OPT_dfbetas) &&
        lg_option_flag(context->options, LG_OPT_dfbetas)) {
        LG_CHECK(lg_need_covariance(context, "option 'dfbetas'"));
        LG_CHECK(lg_refuse_limit(context->model, "option 'dfbetas'"));
        if (context->model->method.working)
            return lg_fail(LOGIT_ERR_BAD_OPTION,
                           "option 'dfbetas' is of single rows, and GEE ties a cluster's together");
    }
    LG_CHECK(lg_need_rows(context, "a table of diagnostics"));
    LG_CHECK(residuals_from_eta(context, &diagnosis->facts));
    return new_table(context, LEVERAGE, &diagnosis->table);
}

static logit_status_t start_influence(lg_infer_context_t *context, diagnosis_t *diagnosis)
{
    LG_CHECK(lg_need_search(context, "a table of diagnostics"));
    LG_CHECK(lg_row_diagnostics(&context->search, true, &diagnosis->facts));
    diagnosis->rank = (double)lg_basis_size(&context->search.basis);
    const bool has_dfbetas = lg_option_flag(context->options, LG_OPT_dfbetas);
    LG_CHECK(new_table(context, DFBETA + (has_dfbetas ? context->model->k : 0), &diagnosis->table));
    return has_dfbetas ? start_dfbetas(context, diagnosis->table) : LOGIT_OK;
}

logit_status_t lg_diagnose(lg_infer_context_t *context, logit_table_t **out)
{
    logit_status_t status = LOGIT_OK;
    diagnosis_t diagnosis = {context};
    const bool has_influence = context->model->covariance_root && !context->model->limit &&
                               !context->model->method.working;
    LG_TRY(has_influence ? start_influence(context, &diagnosis)
                         : start_residuals(context, &diagnosis));
    LG_TRY(lg_parallel_ranges(context->pool, "diagnosing", context->rows.n, 60, describe_rows,
                              &diagnosis));
    *out = diagnosis.table;
    diagnosis.table = NULL;
done:
    logit_table_free(diagnosis.table);
    return status;
}
