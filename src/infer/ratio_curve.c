/* The odds ratio, or risk ratio, along a variable and against one value of it. */
#include "infer/analyses.h"
#include "infer/contrast.h"
#include "infer/effect_table.h"
#include "infer/grid.h"

static logit_status_t find_reference(lg_infer_context_t *context, lg_grid_t *grid, const char **out)
{
    lg_grid_t observed = *grid;
    if (*out) return LOGIT_OK;
    if (isnan(grid->median)) LG_CHECK(lg_observe_grid(context, LG_OPT_ratio_curve, &observed));
    return lg_level_of_number(observed.median, &context->arena, out);
}

static logit_status_t add_table(const lg_contrasts_t *job, const lg_grid_t *grid,
                                const char *reference, logit_result_t *result)
{
    const lg_infer_context_t *context = job->context;
    const char *ratio = context->model->family->binomial ? "Odds ratio" : "Risk ratio";
    char low[LG_NUMBER_SIZE], high[LG_NUMBER_SIZE], title[200];
    lg_limit_labels(context->level, low, high);
    const lg_column_t columns[] = {
        {"value", LOGIT_DOUBLE, grid->name}, {"ratio", LOGIT_DOUBLE, ratio},
        {"ci_low", LOGIT_DOUBLE, low},       {"ci_high", LOGIT_DOUBLE, high},
        {"reference", LOGIT_DOUBLE},         {"at", LOGIT_TEXT, ""}};
    const int64_t n_curves = job->count / grid->count;
    lg_record_level(context, result);
    logit_table_t *table = lg_result_new_table(result, "ratio_curve", LOGIT_ROWS, LG_COUNT(columns),
                                               columns, job->count);
    LG_CHECK(LG_GOT(table));
    for (int64_t row = 0; row < job->count; row++) {
        const int64_t point = row % grid->count;
        const lg_contrast_t *own = &job->contrasts[point * n_curves + row / grid->count];
        const lg_profile_t limits = lg_effect_limits(context, &own->effect);
        const double cells[] = {grid->numbers[point], exp(own->effect.difference.value),
                                exp(limits.low), exp(limits.high), lg_level_number(reference)};
        lg_set_cells(table, row, 0, LG_COUNT(cells), cells);
        LG_CHECK(lg_table_set_text(table, 5, row, own->where + (*own->where ? strlen(" at ") : 0)));
    }
    lg_format(title, sizeof title, "%ss against %.100s = %.30s:", ratio, grid->name, reference);
    lg_result_show(result, title, "value ratio ci_low ci_high at");
    return LOGIT_OK;
}

logit_status_t lg_add_ratio_curve(lg_infer_context_t *context, logit_result_t *result)
{
    const char *const what = "option 'ratio_curve'";
    logit_status_t status = LOGIT_OK;
    lg_contrasts_t job = {context};
    lg_grid_t grid;
    lg_setting_pair_t pair;
    LG_TRY(lg_need_ratios(context->model, what));
    LG_TRY(lg_need_covariance(context, what));
    LG_TRY(lg_choose_grid(context, LG_OPT_ratio_curve, &grid));
    LG_TRY(lg_read_pair(context, LG_OPT_ratio_curve, grid.name, &pair));
    if (!grid.numbers || lg_levels_of_name(context->design, pair.to->name))
        LG_FAIL(LOGIT_ERR_BAD_OPTION, "%s takes a numeric variable, and %.100s is a factor", what,
                grid.name);
    LG_TRY(find_reference(context, &grid, &pair.from->text));
    for (int64_t k = 0; k < grid.count; k++) {
        char text[200]; /* numbered, as a value may come twice */
        lg_format(text, sizeof text, "point %lld of %.100s", (long long)k + 1, grid.name);
        LG_TRY(lg_level_of_number(grid.numbers[k], &context->arena, &pair.to->text));
        LG_TRY(lg_contrasts_add(&job, text, pair));
    }
    LG_TRY(lg_contrasts_profile(&job, result));
    LG_TRY(add_table(&job, &grid, pair.from->text, result));
done:
    lg_hash_map_free(&job.labels);
    return status;
}
