/* Adjusted risks, by standardisation: set a variable in every row, and average the rows' risks. */
#include "infer/analyses.h"
#include "infer/effect_profile.h"
#include "infer/effect_table.h"
#include "infer/grid.h"
#include "infer/pooled.h"
#include "infer/settings.h"
#include "infer/terms.h"
#include "math/distributions.h"
#include "model/mixed.h"

static logit_status_t prepare(lg_infer_context_t *context, lg_option_t option, const char *text,
                              lg_arena_t *arena, lg_setting_pair_t *pair,
                              lg_changed_columns_t *changed)
{
    char what[64];
    lg_format(what, sizeof what, "option '%s'", lg_option_name(option));
    LG_CHECK(lg_need_averages(context, what));
    LG_CHECK(lg_read_pair(context, option, text, pair));
    LG_CHECK(lg_find_changed_columns(context, pair->count, pair->to, arena, changed));
    return lg_find_unchanged_eta(context, arena, changed);
}

static void say_conditions(const lg_infer_context_t *context, logit_result_t *result)
{
    const char *const *texts;
    const int64_t count = lg_option_names(context->options, LG_OPT_at, &texts);
    char list[LG_LIST_SIZE];
    lg_say_effect_intervals(context, result);
    if (!count) return;
    lg_list_names(count, texts, NULL, list);
    lg_result_say(result, "These risks are at %s.", list);
}

/* The subgroups of the option "within"; or else one, of everyone. */
typedef struct {
    int64_t name; /* -1 for everyone */
    lg_levels_t levels;
} subgroups_t;

static logit_status_t read_subgroups(const lg_infer_context_t *context, subgroups_t *out)
{
    static const char *indicator[] = {"0", "1"};
    const char *text = lg_option_text(context->options, LG_OPT_within);
    *out = (subgroups_t){-1, {1}};
    if (!text) return LOGIT_OK;
    LG_CHECK(lg_find_predictor(context->design, text, "within", &out->name));
    const lg_levels_t *levels = lg_levels_of_name(context->design, out->name);
    out->levels = levels ? *levels : (lg_levels_t){2, indicator};
    return LOGIT_OK;
}

/* Makes averages run over one subgroup. The shares live in `arena`. */
static logit_status_t enter_subgroup(lg_infer_context_t *context, const subgroups_t *subgroups,
                                     int64_t level, lg_arena_t *arena)
{
    const lg_rows_t *rows = &context->rows;
    LG_SCOPED_COUNTERFACTUAL(counterfactual);
    logit_frame_t frame;
    const lg_series_t *series;
    lg_factor_t factor;
    double *shares, total = 0;
    LG_CHECK(lg_counterfactual_start(context, rows->n, 0, NULL, &counterfactual));
    LG_CHECK(lg_observed_series(&counterfactual, subgroups->name, &frame, &series));
    LG_CHECK(lg_series_factor(&frame, series, arena, &factor));
    for (int64_t k = 0; series->numbers && k < factor.n_levels; k++)
        if (lg_find_level(&subgroups->levels, factor.levels[k]) < 0)
            return lg_fail(LOGIT_ERR_BAD_OPTION,
                           "option 'within' takes a factor of the model, or a variable of 0 and 1");
    const int64_t code =
        lg_level_find(factor.n_levels, factor.levels, subgroups->levels.names[level]);
    LG_CHECK(LG_TAKE(arena, shares, rows->n));
    for (int64_t i = 0; i < rows->n; i++)
        total += shares[i] = factor.codes[i] == code ? lg_rows_size(rows, i) : 0;
    for (int64_t i = 0; i < rows->n; i++) shares[i] /= total;
    context->shares = shares;
    return LOGIT_OK;
}

static logit_status_t measure_differences(lg_infer_context_t *context, const void *arg,
                                          lg_comparison_t *out)
{
    const subgroups_t *subgroups = arg;
    const char *const *texts;
    const int64_t count = lg_option_names(context->options, LG_OPT_risk_difference, &texts);
    const int64_t n_levels = subgroups->levels.count;
    for (int64_t row = 0; row < count * n_levels; row++) {
        LG_SCOPED_ARENA(arena);
        lg_setting_pair_t pair;
        lg_changed_columns_t changed;
        lg_effect_t reference;
        LG_CHECK(prepare(context, LG_OPT_risk_difference, texts[row / n_levels], &arena, &pair,
                         &changed));
        if (subgroups->name >= 0)
            LG_CHECK(enter_subgroup(context, subgroups, row % n_levels, &arena));
        const lg_scenario_t to = {pair.count, pair.to, -1}, from = {pair.count, pair.from, -1};
        LG_CHECK(lg_average_risk(context, &from, &changed, &arena, &reference));
        LG_CHECK(lg_compare_scenarios(context, &changed, &to, &from, &reference, &out[row]));
        context->shares = NULL;
    }
    return LOGIT_OK;
}

/* Such as "smoke=1:0 within sex=male". */
static logit_status_t label_difference(lg_infer_context_t *context, const char *change,
                                       const subgroups_t *subgroups, int64_t level,
                                       const char **out)
{
    lg_text_t text = {0};
    lg_text_add(&text, change);
    if (subgroups->name >= 0)
        lg_text_printf(&text, " within %s=%s", context->design->formula.names[subgroups->name].text,
                       subgroups->levels.names[level]);
    return lg_text_keep(&text, &context->arena, out);
}

logit_status_t lg_add_risk_differences(lg_infer_context_t *context, logit_result_t *result)
{
    const char *const *texts;
    subgroups_t subgroups;
    lg_comparison_t *effects;
    LG_CHECK(read_subgroups(context, &subgroups));
    const int64_t n_levels = subgroups.levels.count;
    const int64_t count =
        n_levels * lg_option_names(context->options, LG_OPT_risk_difference, &texts);
    LG_CHECK(lg_measure_effects(context, "option 'risk_difference'", measure_differences,
                                &subgroups, count, &effects));
    logit_table_t *table =
        lg_new_effects(context, result, "risk_differences", "contrast",
                       LG_WITH_TEST | LG_WITH_RISKS | LG_WITH_OUTCOME, count * context->n_risks);
    LG_CHECK(LG_GOT(table));
    for (int64_t m = 0; m < count; m++) {
        const char *label;
        LG_CHECK(label_difference(context, texts[m / n_levels], &subgroups, m % n_levels, &label));
        LG_CHECK(lg_set_effects(context, table, m * context->n_risks, label, effects + m, count));
    }
    lg_result_show(
        result, "Adjusted risk differences:", "contrast estimate std_error p_value ci_low ci_high");
    lg_result_show(result, NULL, "contrast risk reference_risk risk_ratio rr_low rr_high");
    say_conditions(context, result);
    lg_note_risks_above_one(table, result);
    lg_note_undefined(table, "it rests on an aliased term", result);
    return LOGIT_OK;
}

enum { VALUE, RISK, N_CURVE_COLUMNS = RISK + 4 };

typedef struct {
    lg_infer_context_t *context;
    const lg_grid_t *points;
    lg_comparison_t *risks; /* each is a `difference` from 0 */
    lg_setting_pair_t pair;
    lg_changed_columns_t changed;
} curve_t;

static logit_status_t measure_point(void *arg, int64_t row, int worker)
{
    (void)worker;
    const curve_t *curve = arg;
    const lg_infer_context_t *context = curve->context;
    lg_comparison_t *risk = &curve->risks[row];
    LG_SCOPED_ARENA(arena);
    lg_setting_t *settings;
    lg_effect_t effect;
    LG_CHECK(LG_TAKE_COPY(&arena, settings, curve->pair.to, curve->pair.count));
    if (curve->points->numbers)
        LG_CHECK(lg_level_of_number(curve->points->numbers[row], &arena, &settings->text));
    else
        settings->text = curve->points->texts[row];
    const lg_scenario_t scenario = {curve->pair.count, settings, -1};

    LG_CHECK(lg_average_risk(context, &scenario, &curve->changed, &arena, &effect));
    risk->difference = lg_delta_method(context, &curve->changed, &effect);
    risk->profiled = lg_profiles_effects(context->model);
    if (!risk->profiled) return LOGIT_OK;
    return lg_profile_risk(context, &curve->changed, &scenario, risk->difference, &risk->profile);
}

static logit_status_t measure_curve(lg_infer_context_t *context, const void *arg,
                                    lg_comparison_t *out)
{
    const lg_grid_t *points = arg;
    curve_t curve = {context, points, out};
    LG_SCOPED_ARENA(arena);
    LG_CHECK(
        prepare(context, LG_OPT_risk_curve, points->name, &arena, &curve.pair, &curve.changed));
    const int workers =
        lg_pool_workers(context->pool, (double)points->count * lg_average_risk_cost(context));
    return lg_parallel_for(context->pool, workers, points->count, measure_point, &curve);
}

/* Taken on the scale of the link, so that they stay among the risks that the model can give. For a
 * polytomous outcome that is the logit. */
static lg_profile_t wald_limits(const lg_infer_context_t *context, const lg_comparison_t *risk)
{
    const lg_family_t *family =
        lg_is_polytomous(context->model) ? lg_family(LG_LOGIT) : context->model->family;
    const double eta = lg_eta_of_risk(family, risk->difference.value);
    double slope, unused;
    family->risk_derivatives(1, &eta, &slope, &unused);
    const double df = lg_is_pooled(context->model) ? risk->error.df : context->model->df;
    const double critical = lg_t_critical(context->level, lg_averaged_risk_df(context->model, df));
    const double margin = critical * risk->difference.std_error / slope;
    return (lg_profile_t){lg_risk_of_eta(family, eta - margin),
                          lg_risk_of_eta(family, eta + margin)};
}

static logit_table_t *new_curve(const lg_infer_context_t *context, const lg_grid_t *points,
                                logit_result_t *result)
{
    char low[LG_NUMBER_SIZE], high[LG_NUMBER_SIZE];
    lg_limit_labels(context->level, low, high);
    lg_column_t columns[N_CURVE_COLUMNS + LG_N_POOLED_COLUMNS + 2] = {
        {points->numbers ? "value" : "level", points->numbers ? LOGIT_DOUBLE : LOGIT_TEXT,
         points->name},
        {"risk", LOGIT_DOUBLE, "Risk"},
        {"std_error", LOGIT_DOUBLE, "Std. Error"},
        {"ci_low", LOGIT_DOUBLE, low},
        {"ci_high", LOGIT_DOUBLE, high}};
    int count = N_CURVE_COLUMNS + lg_pooled_columns(context->model, columns + N_CURVE_COLUMNS);
    if (lg_is_polytomous(context->model))
        columns[count++] = (lg_column_t){"outcome", LOGIT_TEXT, "Outcome"};
    if (context->model->n_thresholds) columns[count++] = (lg_column_t){"cumulative", LOGIT_INTEGER};
    lg_record_level(context, result);
    return lg_result_new_table(result, "risk_curve", LOGIT_ROWS, count, columns,
                               points->count * context->n_risks);
}

static logit_status_t name_outcome(logit_table_t *table, int64_t row, const lg_risk_t *risk)
{
    if (!risk->label) return LOGIT_OK;
    const int64_t cumulative = lg_table_find_column(table, "cumulative");
    if (cumulative >= 0) lg_table_integers(table, cumulative)[row] = risk->cumulative;
    return lg_table_set_text(table, lg_table_find_column(table, "outcome"), row, risk->label);
}

logit_status_t lg_add_risk_curve(lg_infer_context_t *context, logit_result_t *result)
{
    const char *const what = "option 'risk_curve'";
    lg_grid_t points;
    lg_comparison_t *risks;
    LG_CHECK(lg_choose_grid(context, LG_OPT_risk_curve, &points));
    LG_CHECK(lg_measure_effects(context, what, measure_curve, &points, points.count, &risks));
    logit_table_t *table = new_curve(context, &points, result);
    LG_CHECK(LG_GOT(table));
    for (int64_t row = 0; row < table->n_rows; row++) {
        const int64_t point = row % points.count;
        const lg_comparison_t *risk = &risks[row];
        const lg_profile_t limits = risk->profiled ? risk->profile : wald_limits(context, risk);
        const double cells[] = {risk->difference.value, risk->difference.std_error, limits.low,
                                limits.high};
        lg_set_cells(table, row, RISK, LG_COUNT(cells), cells);
        lg_set_pooled_cells(table, row, risk->error);
        if (points.numbers)
            lg_table_doubles(table, VALUE)[row] = points.numbers[point];
        else
            LG_CHECK(lg_table_set_text(table, VALUE, row, points.texts[point]));
        LG_CHECK(name_outcome(table, row, &context->risks[row / points.count]));
    }
    char shown[100];
    lg_format(shown, sizeof shown, "%s risk std_error ci_low ci_high outcome",
              table->columns[VALUE].name);
    lg_result_show(result, "Adjusted risks:", lg_is_polytomous(context->model) ? shown : NULL);
    lg_note_risks_above_one(table, result);
    say_conditions(context, result);
    return LOGIT_OK;
}
