/* Average marginal effects: a number's mean slope, and a level's risk against the reference's. */
#include "data/build.h"
#include "infer/analyses.h"
#include "infer/effect_profile.h"
#include "infer/effect_table.h"
#include "infer/offset.h"
#include "infer/pooled.h"
#include "math/linalg.h"

/* A numeric name, or else a factor, and where its rows of the two tables start. */
typedef struct {
    int64_t name, factor;
    int64_t row, ratio_row;
} variable_t;

typedef struct {
    lg_infer_context_t *context;
    int64_t count, n_effects;
    variable_t *variables;
    lg_comparison_t *effects;
    lg_row_risks_t risks; /* as shares of their mean */
    /* NULL, or for each equation the mean slope of a name that moves its linear predictors by 1. */
    lg_effect_t *units;
} margins_t;

static logit_status_t add_variable(margins_t *margins, variable_t variable)
{
    LG_CHECK(LG_GROW(&margins->context->arena, margins->variables, margins->count));
    margins->variables[margins->count++] = variable;
    return LOGIT_OK;
}

static logit_status_t add_names(margins_t *margins, const lg_node_t *node, bool *seen,
                                variable_t *next)
{
    if (node->type == LG_TYPE_TRUTH && node->kind != LG_NODE_NAME) return LOGIT_OK;
    for (const lg_node_t *child = node->first; child; child = child->next)
        LG_CHECK(add_names(margins, child, seen, next));
    if (node->kind != LG_NODE_NAME || seen[node->slot]) return LOGIT_OK;
    seen[node->slot] = true;
    return add_variable(margins, (variable_t){node->slot, -1, next->row++});
}

/* As is.na(x) does beside ifelse(is.na(x), 0, x). Its effect would depend on that arbitrary 0. */
static bool marks_gaps_of_another(const lg_formula_t *formula, int64_t v)
{
    const lg_node_t *node = formula->variables[v].node;
    if (!lg_has_call(node, LG_CALL_IS_NA)) return false;
    const int64_t name = lg_first_name(node)->slot;
    for (int64_t other = 0; other < formula->n_variables; other++)
        if (other != v && lg_mentions(formula->variables[other].node, name)) return true;
    return false;
}

/* `next` ends with the two tables' sizes. */
static logit_status_t list_variables(margins_t *margins, variable_t *next, logit_result_t *result)
{
    const lg_design_t *design = margins->context->design;
    bool *seen;
    LG_CHECK(LG_TAKE_ZEROED(&margins->context->arena, seen, design->formula.n_names));
    for (int64_t v = 0; v < design->formula.n_variables; v++) {
        const lg_node_t *node = design->formula.variables[v].node;
        const int64_t n_levels = design->levels[v].count;
        if (!n_levels) {
            LG_CHECK(lg_refuse_dates_in(design, NULL, node, "option 'margins'"));
            LG_CHECK(add_names(margins, node, seen, next));
            continue;
        }
        if (marks_gaps_of_another(&design->formula, v)) {
            lg_result_note(
                result,
                "%.200s has no marginal effect: it would depend on the value that fills the gaps.",
                design->formula.variables[v].label);
            continue;
        }
        LG_CHECK(add_variable(
            margins, (variable_t){lg_first_name(node)->slot, v, next->row, next->ratio_row}));
        next->row += n_levels - 1;
        next->ratio_row += n_levels - 1;
    }
    return LOGIT_OK;
}

static logit_status_t set_rows(const margins_t *margins, const variable_t *variable,
                               logit_table_t *effects, logit_table_t *ratios)
{
    const lg_infer_context_t *context = margins->context;
    const lg_design_t *design = context->design;
    const int64_t n_risks = context->n_risks, stride = margins->n_effects;
    if (variable->factor < 0)
        return lg_set_effects(context, effects, variable->row * n_risks,
                              design->formula.names[variable->name].text,
                              margins->effects + variable->row, stride);
    const lg_levels_t *levels = &design->levels[variable->factor];
    for (int64_t k = 1; k < levels->count; k++) {
        const int64_t row = variable->row + k - 1, ratio_row = variable->ratio_row + k - 1;
        const lg_comparison_t *own = margins->effects + row;
        const char *label;
        lg_text_t text = {0};
        lg_text_printf(&text, "%s%s", design->formula.variables[variable->factor].label,
                       levels->names[k]);
        LG_CHECK(lg_text_keep(&text, &effects->arena, &label));
        LG_CHECK(lg_set_effects(context, effects, row * n_risks, label, own, stride));
        LG_CHECK(lg_set_effects(context, ratios, ratio_row * n_risks, label, own, stride));
    }
    return LOGIT_OK;
}

/* Units save a sweep for each plain column, at the cost of one for each equation. */
static logit_status_t take_derivatives(margins_t *margins, lg_arena_t *arena)
{
    const lg_infer_context_t *context = margins->context;
    const int64_t n = context->rows.n, count = context->model->n_equations;
    double *eta, *direction;
    LG_CHECK(LG_TAKE_COPY(arena, eta, context->eta, count * n));
    LG_CHECK(lg_row_risks(context, eta, arena, &margins->risks));
    lg_share_row_risks(context, &margins->risks);
    if (count > margins->count) return LOGIT_OK;
    LG_CHECK(LG_TAKE(arena, margins->units, count));
    LG_CHECK(LG_TAKE(arena, direction, count * n));
    for (int64_t e = 0; e < count; e++) {
        for (int64_t i = 0; i < count * n; i++) direction[i] = i >= e * n && i < (e + 1) * n;
        LG_CHECK(lg_average_slope(context, &margins->risks, direction, arena, &margins->units[e]));
    }
    return LOGIT_OK;
}

static bool is_plain_column(const lg_design_t *design, const lg_changed_columns_t *changed)
{
    const lg_term_t *term = &design->formula.terms[design->term_of[changed->columns[0]]];
    return changed->count == 1 && term->order == 1 &&
           design->formula.variables[term->variables[0]].node->kind == LG_NODE_NAME;
}

static logit_status_t mean_slope(const margins_t *margins, const lg_changed_columns_t *changed,
                                 int64_t name, lg_arena_t *arena, lg_effect_t *out)
{
    const lg_infer_context_t *context = margins->context;
    const int64_t n = context->rows.n, count = context->model->n_equations;
    if (margins->units && is_plain_column(context->design, changed)) {
        LG_CHECK(lg_effect_new(context, arena, out));
        for (int64_t e = 0; e < count; e++) {
            const int64_t slot = e * context->width + changed->columns[0] + 1;
            lg_add_effect(context, context->slots[slot], &margins->units[e], out);
            out->gradient[slot] += margins->units[e].value;
        }
        return LOGIT_OK;
    }
    LG_SCOPED_COUNTERFACTUAL(counterfactual);
    LG_CHECK(lg_counterfactual_start(context, n, 0, NULL, &counterfactual));
    double *direction, *direct; /* the slopes of eta; and the gradient through those */
    LG_CHECK(LG_TAKE_ZEROED(&counterfactual.arena, direction, count * n));
    LG_CHECK(LG_TAKE_ZEROED(&counterfactual.arena, direct, context->n_slots));
    for (const int64_t *j = changed->columns; j < changed->columns + changed->count; j++) {
        lg_values_t slope;
        LG_CHECK(lg_counterfactual_derivative(&counterfactual, *j, name, &slope));
        for (int64_t e = 0; slope.at && e < count; e++) {
            const int64_t slot = e * context->width + *j + 1;
            lg_add_scaled(n, context->slots[slot], slope.at, direction + e * n);
            direct[slot] = lg_dot(n, margins->risks.first + e * n, slope.at);
        }
    }
    LG_CHECK(lg_average_slope(context, &margins->risks, direction, arena, out));
    lg_add_scaled(context->n_slots, 1, direct, out->gradient);
    return LOGIT_OK;
}

typedef struct {
    const lg_changed_columns_t *changed;
    int64_t name;
} slope_t;

static logit_status_t measure_moved_slope(const void *arg, lg_infer_context_t *moved,
                                          lg_effect_t *out)
{
    const slope_t *slope = arg;
    margins_t margins = {moved, .count = 1};
    LG_CHECK(lg_eta_under(moved, moved->slots, &moved->arena, &moved->eta));
    LG_CHECK(take_derivatives(&margins, &moved->arena));
    return mean_slope(&margins, slope->changed, slope->name, &moved->arena, out);
}

static logit_status_t measure_number(const margins_t *margins, const variable_t *variable,
                                     const lg_changed_columns_t *changed, lg_arena_t *arena)
{
    const lg_infer_context_t *context = margins->context;
    lg_effect_t slope;

    LG_CHECK(mean_slope(margins, changed, variable->name, arena, &slope));
    if (context->in_offset[variable->name]) slope.value = NAN;
    lg_comparison_t effect = {.difference = lg_delta_method(context, changed, &slope),
                              .profiled = lg_profiles_effects(context->model)};
    const lg_effect_function_t function = {measure_moved_slope, &(slope_t){changed, variable->name},
                                           changed, .tested = true, .peaks = true};
    if (effect.profiled)
        LG_CHECK(lg_profile_effect(context, &function, effect.difference, &effect.profile));
    margins->effects[variable->row] = effect;
    return LOGIT_OK;
}

/* A factor that is a column changes in every term that reads it; one such as I(x > 5), alone. */
static lg_scenario_t scenario_at(const lg_design_t *design, const variable_t *variable,
                                 int64_t level, lg_setting_t *setting)
{
    const bool is_column = lg_factor_name(design, variable->factor) >= 0;
    *setting = (lg_setting_t){variable->name, design->levels[variable->factor].names[level]};
    return (lg_scenario_t){is_column, setting, variable->factor, level};
}

static logit_status_t measure_factor(const margins_t *margins, const variable_t *variable,
                                     lg_changed_columns_t *changed, lg_arena_t *arena)
{
    const lg_infer_context_t *context = margins->context;
    lg_effect_t reference;
    lg_setting_t settings[2];

    LG_CHECK(lg_find_unchanged_eta(context, arena, changed));
    const lg_scenario_t from = scenario_at(context->design, variable, 0, &settings[0]);
    LG_CHECK(lg_average_risk(context, &from, changed, arena, &reference));
    const bool moves_offset = from.n_settings && context->in_offset[variable->name];
    if (moves_offset) reference.value = NAN;
    for (int64_t k = 1; k < context->design->levels[variable->factor].count; k++) {
        const lg_scenario_t to = scenario_at(context->design, variable, k, &settings[1]);
        lg_comparison_t effect;

        LG_CHECK(lg_compare_scenarios(context, changed, &to, &from, &reference, &effect));
        if (moves_offset) effect.risk = NAN;
        margins->effects[variable->row + k - 1] = effect;
    }
    return LOGIT_OK;
}

static logit_status_t measure(void *arg, int64_t task, int worker)
{
    (void)worker;
    const margins_t *margins = arg;
    const variable_t *variable = &margins->variables[task];
    LG_SCOPED_ARENA(arena);
    lg_changed_columns_t changed;
    LG_CHECK(lg_find_changed_columns(margins->context, 1, &(lg_setting_t){variable->name}, &arena,
                                     &changed));
    return variable->factor < 0 ? measure_number(margins, variable, &changed, &arena)
                                : measure_factor(margins, variable, &changed, &arena);
}

static logit_status_t measure_margins(lg_infer_context_t *context, const void *arg,
                                      lg_comparison_t *out)
{
    margins_t margins = *(const margins_t *)arg;
    margins.context = context;
    margins.effects = out;
    LG_CHECK(lg_need_averages(context, "option 'margins'"));
    LG_CHECK(lg_need_offset_variables(context));
    LG_SCOPED_ARENA(arena);
    LG_CHECK(take_derivatives(&margins, &arena));
    const int workers = lg_pool_workers(
        context->pool,
        context->model->design ? (double)margins.n_effects * lg_average_risk_cost(context) : 0);
    return lg_parallel_for(context->pool, workers, margins.count, measure, &margins);
}

logit_status_t lg_add_margins(lg_infer_context_t *context, logit_result_t *result)
{
    margins_t margins = {context};
    variable_t sizes = {0};
    logit_table_t *effects, *ratios = NULL;
    LG_CHECK(list_variables(&margins, &sizes, result));
    margins.n_effects = sizes.row;
    LG_CHECK(lg_measure_effects(context, "option 'margins'", measure_margins, &margins, sizes.row,
                                &margins.effects));
    effects = lg_new_effects(context, result, "margins", "term", LG_WITH_TEST | LG_WITH_OUTCOME,
                             sizes.row * context->n_risks);
    lg_result_show(result, "Average marginal effects on the risk:",
                   "term estimate std_error p_value ci_low ci_high");
    if (sizes.ratio_row) {
        ratios =
            lg_new_effects(context, result, "risk_ratios", "term", LG_WITH_RISKS | LG_WITH_OUTCOME,
                           sizes.ratio_row * context->n_risks);
        lg_result_show(result, "Adjusted risks and risk ratios:",
                       "term risk reference_risk risk_ratio rr_low rr_high");
    }
    lg_say_effect_intervals(context, result);
    LG_CHECK(result->status);
    for (int64_t s = 0; s < margins.count; s++)
        LG_CHECK(set_rows(&margins, &margins.variables[s], effects, ratios));
    lg_note_risks_above_one(ratios, result);
    lg_note_undefined(
        effects, "it rests on an aliased term, moves an offset, or has an infinite slope", result);
    return LOGIT_OK;
}
