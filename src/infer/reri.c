/*
 * The relative excess risk due to interaction (Rothman 1986): with ratios against neither change,
 * RERI = both - first - second + 1. It is 0 if the two changes' effects on the risk add up.
 */
#include "infer/analyses.h"
#include "infer/contrast.h"
#include "infer/effect_table.h"
#include "math/linalg.h"

enum { FIRST, SECOND, BOTH, N_RATIOS };

static logit_status_t add_ratios(lg_contrasts_t *job, const char *text)
{
    static const char *const names[N_RATIOS] = {"the first change", "the second change",
                                                "both changes"};
    lg_infer_context_t *context = job->context;
    for (int k = 0; k < N_RATIOS; k++) {
        lg_setting_pair_t pair;
        LG_CHECK(lg_read_pair(context, LG_OPT_reri, text, &pair));
        if (pair.n_changed != 2 || !pair.from[0].text || !pair.from[1].text)
            return lg_fail(LOGIT_ERR_BAD_OPTION,
                           "option 'reri' takes two changes with both values of each, as in "
                           "smoke=1:0&age=70:50, not '%.100s'",
                           text);
        if (k != BOTH) pair.to[1 - k] = pair.from[1 - k];
        LG_CHECK(lg_contrasts_add(job, names[k], pair));
    }
    if (job->count == N_RATIOS) return LG_GOT(job->contrasts);
    return lg_fail(LOGIT_ERR_BAD_OPTION,
                   "the RERI of %.100s depends on another factor; give that a value in option 'at'",
                   text);
}

/* Each ratio's own limits, combined by their correlations (Zou 2008). */
static logit_status_t measure(const lg_contrasts_t *job, double row[N_RATIOS + 3])
{
    static const double signs[N_RATIOS] = {-1, -1, 1};
    const lg_infer_context_t *context = job->context;
    const int64_t width = lg_root_columns(context->model);
    LG_SCOPED_ARENA(arena);
    double *root, *sums, reri = 1; /* the sums are of the reaches down, and up */
    LG_CHECK(LG_TAKE(&arena, root, width));
    LG_CHECK(LG_TAKE_ZEROED(&arena, sums, 2 * width));
    for (int k = 0; k < N_RATIOS; k++) {
        const lg_contrast_t *own = &job->contrasts[k];
        const lg_profile_t limits = lg_effect_limits(context, &own->effect);
        row[k] = exp(own->effect.difference.value);
        reri += signs[k] * row[k];
        const double reaches[] = {row[k] - exp(limits.low), exp(limits.high) - row[k]};
        lg_root_times(context->model, own->weights, root);
        const double length = lg_length(width, root);
        for (int up = 0; length != 0 && up < 2; up++)
            lg_add_scaled(width, signs[k] * reaches[k == BOTH ? up : !up] / length, root,
                          sums + up * width);
    }
    row[N_RATIOS] = reri;
    row[N_RATIOS + 1] = reri - sqrt(lg_dot(width, sums, sums));
    row[N_RATIOS + 2] = reri + sqrt(lg_dot(width, sums + width, sums + width));
    return LOGIT_OK;
}

static logit_status_t fill_row(lg_infer_context_t *context, const char *text, logit_table_t *table,
                               int64_t row, logit_result_t *result)
{
    logit_status_t status = LOGIT_OK;
    lg_contrasts_t job = {context};
    double cells[N_RATIOS + 3];
    LG_TRY(add_ratios(&job, text));
    LG_TRY(lg_contrasts_profile(&job, result));
    LG_TRY(measure(&job, cells));
    lg_set_cells(table, row, 1, LG_COUNT(cells), cells);
    LG_TRY(lg_table_set_text(table, 0, row, text));
done:
    lg_hash_map_free(&job.labels);
    return status;
}

logit_status_t lg_add_reri(lg_infer_context_t *context, logit_result_t *result)
{
    const char *const what = "option 'reri'", *const * texts;
    const int64_t count = lg_option_names(context->options, LG_OPT_reri, &texts);
    char low[LG_NUMBER_SIZE], high[LG_NUMBER_SIZE];
    lg_limit_labels(context->level, low, high);
    const lg_column_t columns[] = {
        {"contrast", LOGIT_TEXT, ""},       {"first", LOGIT_DOUBLE, "First"},
        {"second", LOGIT_DOUBLE, "Second"}, {"both", LOGIT_DOUBLE, "Both"},
        {"reri", LOGIT_DOUBLE, "RERI"},     {"ci_low", LOGIT_DOUBLE, low},
        {"ci_high", LOGIT_DOUBLE, high}};
    LG_CHECK(lg_need_binary(context->model, what));
    LG_CHECK(lg_need_ratios(context->model, what));
    LG_CHECK(lg_refuse_limit(context->model, what));
    LG_CHECK(lg_need_covariance(context, what));
    logit_table_t *table =
        lg_result_new_table(result, "reri", LOGIT_KEYED, LG_COUNT(columns), columns, count);
    LG_CHECK(LG_GOT(table));
    for (int64_t row = 0; row < count; row++)
        LG_CHECK(fill_row(context, texts[row], table, row, result));
    lg_result_show(result,
                   "Ratios against neither change, and the excess due to interaction:", NULL);
    if (context->model->family->binomial)
        lg_result_note(result,
                       "This RERI is of odds ratios, which stand for risk ratios only if the "
                       "outcome is rare; otherwise use the family poisson.");
    return LOGIT_OK;
}
