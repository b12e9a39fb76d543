/* Permutation importance (Breiman 2001): shuffle one variable, in every term that reads it, and see
 * how much worse the model's risks become. */
#include "base/random.h"
#include "data/build.h"
#include "eval/auc.h"
#include "eval/calibration.h"
#include "infer/analyses.h"
#include "infer/effect_table.h"
#include "infer/offset.h"
#include "math/linalg.h"
#include "model/predict/mixed.h"
#include "rows/polytomous_rows.h"

#include <string.h>

enum { AUC, LOG_LOSS, BRIER, N_METRICS };

typedef struct {
    lg_infer_context_t *context;
    int64_t n_shuffles, *names;
    lg_scored_t scored; /* from lg_split_trials() */
    double baseline[N_METRICS];
    logit_table_t *table;
} importance_t;

/* Rows that a shuffle makes alike must tie, though sparse sums round them differently. */
static void round_eta(int64_t n, double *eta)
{
    for (int64_t i = 0; i < n; i++) eta[i] = rint(eta[i] * 0x1p36) * 0x1p-36;
}

/* Adds one risk's AUC and Brier score, against whether the outcome is among its levels. */
static logit_status_t add_scores(const importance_t *job, lg_risk_t risk, const double *eta,
                                 double out[N_METRICS])
{
    lg_infer_context_t context = *job->context;
    const int64_t n = context.rows.n;
    LG_SCOPED_ARENA(arena);
    lg_row_risks_t risks;
    lg_auc_t auc;
    double *spare;
    context.risk = risk;
    LG_CHECK(LG_TAKE_COPY(&arena, spare, eta, context.model->n_equations * n));
    LG_CHECK(lg_row_risks(&context, spare, &arena, &risks));
    for (int64_t i = 0; i < n; i++) {
        const int64_t level = lg_rows_level(&context.rows, i);
        spare[i] = level >= risk.low && level <= risk.high;
    }
    const lg_scored_t scored = {n, spare, risks.risks, context.rows.outcomes.weights};
    LG_CHECK(lg_auc(&scored, context.pool, &auc));
    out[AUC] -= auc.estimate;
    out[BRIER] += lg_risk_scores(&scored).brier;
    return LOGIT_OK;
}

/* The means over a multinomial outcome's classes, or an ordinal one's cuts. */
static logit_status_t score_levels(const importance_t *job, double *eta, double out[N_METRICS])
{
    const lg_infer_context_t *context = job->context;
    double count = 0;
    round_eta(context->model->n_equations * context->rows.n, eta);
    out[LOG_LOSS] = lg_levels_loss(context, context->slots, eta) / lg_rows_total(&context->rows);
    out[AUC] = out[BRIER] = 0;
    for (const lg_risk_t *risk = context->risks; risk < context->risks + context->n_risks; risk++) {
        if (context->model->n_thresholds && !risk->cumulative) continue;
        LG_CHECK(add_scores(job, *risk, eta, out));
        count++;
    }
    out[AUC] /= count, out[BRIER] /= count;
    return LOGIT_OK;
}

/* Lower is better, so the AUC is negated. Overwrites `eta`, which has room for `scored`. */
static logit_status_t score(const importance_t *job, double *eta, double out[N_METRICS])
{
    const lg_rows_t *rows = &job->context->rows;
    if (rows->levels) return score_levels(job, eta, out);
    const double total = lg_rows_total(rows);
    lg_scored_t scored = job->scored;
    lg_auc_t auc;
    scored.score = eta;
    lg_apply_groups(job->context->model, NULL, rows->n, eta);
    round_eta(rows->n, eta);
    if (scored.n > rows->n) memcpy(eta + rows->n, eta, (size_t)rows->n * sizeof(double));
    out[LOG_LOSS] = lg_loss_at(rows->family, rows->outcomes, rows->n, eta) / total;
    if (!rows->family->binomial) lg_cap(scored.n, eta, 0);
    LG_CHECK(lg_auc(&scored, job->context->pool, &auc));
    out[AUC] = -auc.estimate;
    rows->family->risks(scored.n, eta, eta);
    out[BRIER] = lg_risk_scores(&scored).brier;
    return LOGIT_OK;
}

/* Each row gives its value about as often as its weight says (systematic sampling), and so exactly
 * once if all weigh the same. Then Fisher and Yates shuffle. */
static void draw_donors(const lg_rows_t *rows, lg_random_t *random, int64_t *donors)
{
    const bool equal = !rows->outcomes.weights && !rows->outcomes.trials;
    const double rate = (double)rows->n / lg_rows_total(rows);
    double credit = lg_random_uniform(random);
    for (int64_t i = 0, donor = -1; i < rows->n; i++) {
        for (; !equal && credit < (double)(i + 1) && donor + 1 < rows->n; donor++)
            credit += rate * lg_rows_size(rows, donor + 1);
        const int64_t other = lg_random_below(random, i + 1);
        donors[i] = i;
        donors[i] = donors[other];
        donors[other] = equal ? i : donor;
    }
}

static logit_status_t score_shuffled(const importance_t *job, const lg_setting_t *setting,
                                     const lg_changed_columns_t *changed, double *eta,
                                     double out[N_METRICS])
{
    LG_SCOPED_COUNTERFACTUAL(counterfactual);
    lg_values_t *columns;
    for (int m = 0; m < N_METRICS; m++) out[m] = NAN;
    if (job->context->in_offset[setting->name]) return LOGIT_OK;
    LG_CHECK(
        lg_counterfactual_start(job->context, job->context->rows.n, 1, setting, &counterfactual));
    LG_CHECK(LG_TAKE(&counterfactual.arena, columns, changed->count));
    const logit_status_t status = lg_counterfactual_eta(&counterfactual, changed, columns, eta);
    /* A term may have no value, as when log(a - b) meets a smaller a. */
    if (status != LOGIT_OK) return status == LOGIT_ERR_BAD_OPTION ? LOGIT_OK : status;
    return lg_all_finite(counterfactual.n, eta) ? score(job, eta, out) : LOGIT_OK;
}

static logit_status_t measure(void *arg, int64_t row, int worker)
{
    (void)worker;
    const importance_t *job = arg;
    const lg_infer_context_t *context = job->context;
    lg_random_t random =
        lg_random_new((uint64_t)lg_option_integer(context->options, LG_OPT_seed), (uint64_t)row);
    LG_SCOPED_ARENA(arena);
    lg_changed_columns_t changed;
    int64_t *donors;
    double *eta, metrics[N_METRICS], means[N_METRICS] = {0}, squares[N_METRICS] = {0};
    LG_CHECK(LG_TAKE(&arena, donors, context->rows.n));
    LG_CHECK(LG_TAKE(&arena, eta, context->model->n_equations * job->scored.n));
    const lg_setting_t setting = {job->names[row], .donors = donors};
    LG_CHECK(lg_find_changed_columns(context, 1, &setting, &arena, &changed));
    LG_CHECK(lg_find_unchanged_eta(context, &arena, &changed));
    for (int64_t done = 1; done <= job->n_shuffles; done++) {
        draw_donors(&context->rows, &random, donors);
        LG_CHECK(score_shuffled(job, &setting, &changed, eta, metrics));
        for (int m = 0; m < N_METRICS; m++) { /* Welford (1962) */
            const double rise = metrics[m] - job->baseline[m], before = means[m];
            means[m] += (rise - before) / (double)done;
            squares[m] += (rise - before) * (rise - means[m]);
        }
        LG_CHECK(lg_report_progress(context->pool, "shuffling",
                                    (double)row / (double)job->table->n_rows));
    }
    for (int64_t m = 0; m < N_METRICS; m++) {
        lg_table_doubles(job->table, 1 + 2 * m)[row] = means[m];
        lg_table_doubles(job->table, 2 + 2 * m)[row] =
            sqrt(squares[m] / (double)(job->n_shuffles - 1));
    }
    return LOGIT_OK;
}

static logit_status_t list_names(importance_t *job, int64_t *count)
{
    const lg_formula_t *formula = &job->context->design->formula;
    LG_CHECK(LG_TAKE(&job->context->arena, job->names, formula->n_names));
    *count = 0;
    for (int64_t name = 0; name < formula->n_names; name++) {
        int64_t v = 0;
        while (v < formula->n_variables && !lg_mentions(formula->variables[v].node, name)) v++;
        if (v < formula->n_variables) job->names[(*count)++] = name;
    }
    return LOGIT_OK;
}

logit_status_t lg_add_importance(lg_infer_context_t *context, logit_result_t *result)
{
    static const lg_column_t columns[] = {{"variable", LOGIT_TEXT, ""},
                                          {"auc_drop", LOGIT_DOUBLE, "AUC drop"},
                                          {"auc_drop_sd", LOGIT_DOUBLE, "SD"},
                                          {"log_loss_rise", LOGIT_DOUBLE, "Log loss rise"},
                                          {"log_loss_rise_sd", LOGIT_DOUBLE, "SD"},
                                          {"brier_rise", LOGIT_DOUBLE, "Brier rise"},
                                          {"brier_rise_sd", LOGIT_DOUBLE, "SD"}};
    LG_CHECK(lg_refuse_dates(context->design, NULL, "option 'importance'"));
    importance_t job = {context, lg_option_integer(context->options, LG_OPT_permutations)};
    const int64_t n_equations = context->model->n_equations;
    int64_t count;
    double *eta;
    LG_CHECK(lg_refuse_limit(context->model, "option 'importance'"));
    LG_CHECK(lg_need_rows(context, "option 'importance'"));
    LG_CHECK(lg_need_estimability(context, "option 'importance'"));
    LG_CHECK(lg_need_offset_variables(context));
    LG_CHECK(lg_need_risk_list(context, "option 'importance'"));
    LG_CHECK(list_names(&job, &count));
    LG_CHECK(
        lg_split_trials(context->rows.n, context->rows.outcomes, &context->arena, &job.scored));
    LG_CHECK(LG_TAKE(&context->arena, eta, n_equations * job.scored.n));
    memcpy(eta, context->eta, (size_t)(n_equations * context->rows.n) * sizeof *eta);
    LG_CHECK(score(&job, eta, job.baseline));
    job.table =
        lg_result_new_table(result, "importance", LOGIT_KEYED, LG_COUNT(columns), columns, count);
    LG_CHECK(LG_GOT(job.table));
    for (int64_t row = 0; row < count; row++)
        LG_CHECK(lg_table_set_text(job.table, 0, row,
                                   context->design->formula.names[job.names[row]].text));
    const double cost =
        30 * (double)(job.scored.n * context->n_risks) * (double)job.n_shuffles * (double)count;
    LG_CHECK(
        lg_parallel_for(context->pool, lg_pool_workers(context->pool, cost), count, measure, &job));
    lg_result_show(result, "Permutation importance, on the rows that were fitted:", NULL);
    if (lg_is_polytomous(context->model))
        lg_result_say(result, "The AUC and Brier score are means over the %s.",
                      context->model->n_thresholds ? "cuts" : "classes, each against the rest");
    lg_say_risk_list(context, result);
    if (!context->model->family->binomial)
        lg_result_say(
            result, "The log loss is Poisson's. The AUC and Brier score take a risk above 1 as 1.");
    lg_note_undefined(job.table,
                      "it is also in the offset, or some shuffled rows have no prediction", result);
    return LOGIT_OK;
}
