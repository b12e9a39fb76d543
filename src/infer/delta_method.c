#include "infer/delta_method.h"

#include "data/sampling_design.h"
#include "infer/limit.h"
#include "infer/terms.h"
#include "math/linalg.h"
#include "model/mixed.h"

#include <string.h>

logit_status_t lg_find_changed_columns(const lg_infer_context_t *context, int64_t n_settings,
                                       const lg_setting_t *settings, lg_arena_t *arena,
                                       lg_changed_columns_t *out)
{
    const lg_design_t *design = context->design;
    *out = (lg_changed_columns_t){0};
    LG_CHECK(LG_TAKE(arena, out->columns, design->p));
    for (int64_t t = 0; t < design->formula.n_terms; t++) {
        bool changes = false;
        for (int64_t m = 0; m < n_settings; m++)
            changes |= lg_term_mentions(design, t, settings[m].name);
        for (int64_t j = 0; changes && j < design->spans[t].count; j++)
            out->columns[out->count++] = design->spans[t].first + j;
    }
    LG_CHECK(LG_TAKE(arena, out->places, design->p + 1));
    for (int64_t slot = 0; slot <= design->p; slot++) out->places[slot] = -1;
    for (int64_t m = 0; m < out->count; m++) out->places[out->columns[m] + 1] = m;
    return LOGIT_OK;
}

/* The fitted rows keep every relation, so only a change to one of its columns can break it. */
static bool may_break(const lg_changed_columns_t *changed, const lg_relation_t *relation)
{
    if (!changed->count) return false;
    bool changes = changed->places[relation->slot] >= 0;
    for (int64_t m = 0; m < relation->count; m++)
        changes |= changed->places[relation->slots[m]] >= 0;
    return changes;
}

typedef struct {
    const lg_rows_t *rows;
    const lg_changed_columns_t *changed;
    const lg_values_t *columns;
    int64_t i;
} changed_row_t;

static double changed_value(const void *vector, int64_t slot)
{
    const changed_row_t *row = vector;
    const int64_t m = row->changed->places[slot];
    if (m >= 0) return row->columns[m].at[row->i * row->columns[m].step];
    return slot ? lg_rows_value(row->rows, row->i, slot - 1) : 1;
}

static void mark_undetermined(const lg_counterfactual_t *counterfactual,
                              const lg_changed_columns_t *changed, const lg_values_t *columns,
                              double *eta)
{
    const lg_relations_t *relations = &counterfactual->context->estimability;
    changed_row_t row = {&counterfactual->context->rows, changed, columns};
    for (int64_t r = 0; r < relations->count; r++) {
        if (!may_break(changed, &relations->each[r])) continue;
        for (row.i = 0; row.i < counterfactual->n; row.i++)
            if (!isnan(eta[row.i]) &&
                !lg_relation_holds(&relations->each[r], changed_value, &row, 1))
                eta[row.i] = NAN;
    }
}

/* Summed afresh: subtracting would leave rounding that breaks ties, and so sways an AUC. */
logit_status_t lg_find_unchanged_eta(const lg_infer_context_t *context, lg_arena_t *arena,
                                     lg_changed_columns_t *changed)
{
    double *slots;
    LG_CHECK(LG_TAKE_COPY(arena, slots, context->slots, context->n_slots));
    for (int64_t e = 0; e < context->model->n_equations; e++)
        for (int64_t m = 0; m < changed->count; m++)
            slots[e * context->width + changed->columns[m] + 1] = 0;
    return lg_eta_under(context, slots, arena, &changed->rest);
}

logit_status_t lg_counterfactual_eta(lg_counterfactual_t *counterfactual,
                                     const lg_changed_columns_t *changed, lg_values_t *columns,
                                     double *out)
{
    const lg_infer_context_t *context = counterfactual->context;
    const int64_t n = counterfactual->n;
    for (int64_t m = 0; m < changed->count; m++)
        LG_CHECK(lg_counterfactual_column(counterfactual, changed->columns[m], -1, &columns[m]));
    for (int64_t e = 0; e < context->model->n_equations; e++) {
        const double *slopes = context->slots + e * context->width + 1;
        double constant = 0;
        for (int64_t m = 0; m < changed->count; m++)
            if (!columns[m].step) constant += slopes[changed->columns[m]] * *columns[m].at;
        for (int64_t i = e * n; i < (e + 1) * n; i++) out[i] = changed->rest[i] + constant;
        for (int64_t m = 0; m < changed->count; m++)
            if (columns[m].step)
                lg_add_scaled(n, slopes[changed->columns[m]], columns[m].at, out + e * n);
    }
    if (context->model->limit)
        return lg_take_counterfactual_limits(counterfactual, changed, columns, out);
    mark_undetermined(counterfactual, changed, columns, out);
    return LOGIT_OK;
}

logit_status_t lg_effect_new(const lg_infer_context_t *context, lg_arena_t *arena, lg_effect_t *out)
{
    *out = (lg_effect_t){0};
    for (int64_t i = 0; lg_is_sampled(context->model) && i < context->rows.n; i++)
        out->n_units =
            LG_MAX(out->n_units, lg_rows_unit(&context->rows, context->data->clusters, i) + 1);
    if (out->n_units && context->data->survey) {
        const logit_dataset_t *data = context->data;
        LG_CHECK(lg_strata_of_units(&context->rows, data->clusters, data->strata, arena,
                                    &out->n_units, &out->strata));
        LG_CHECK(LG_TAKE(arena, out->room, out->n_units + lg_centering_room(data->survey, 1)));
    }
    if (out->n_units) LG_CHECK(LG_TAKE_ZEROED(arena, out->influence, out->n_units));
    LG_CHECK(LG_TAKE(arena, out->scratch, lg_root_columns(context->model)));
    return LG_TAKE_ZEROED(arena, out->gradient, context->n_slots);
}

/* Of a mean, from each row's part of it: the linearisation of a ratio of two totals, as in
 * survey::svymean. Nothing without sampling weights, where the rows are taken as fixed. */
static logit_status_t set_influence(const lg_infer_context_t *context, const double *parts,
                                    lg_effect_t *effect)
{
    const lg_rows_t *rows = &context->rows;
    if (!effect->n_units) return LOGIT_OK;
    if (!context->data->clusters != !!isnan(context->model->method.n_clusters))
        return lg_fail(LOGIT_ERR_ARGUMENT, "the data must have the fit's own clusters");
    if (!context->data->survey == (context->model->method.n_strata > 0))
        return lg_fail(LOGIT_ERR_ARGUMENT, "the data must have the fit's own survey design");
    memset(effect->influence, 0, (size_t)effect->n_units * sizeof(double));
    for (int64_t i = 0; i < rows->n; i++) {
        const int64_t unit = lg_rows_unit(rows, context->data->clusters, i);
        effect->influence[unit] += parts[i] - lg_row_share(context, i) * effect->value;
    }
    return LOGIT_OK;
}

static double sum_of(int64_t n, const double *values)
{
    double sum = 0;
    for (int64_t i = 0; i < n; i++) sum += values[i];
    return sum;
}

/* A mean, from each row's part of it and the derivatives of that by the linear predictors. */
static logit_status_t take_mean(const lg_infer_context_t *context, const double *parts,
                                const double *derivatives, lg_arena_t *arena, lg_effect_t *out)
{
    const int64_t count = context->model->n_equations;
    lg_sweeper_t sweeper;
    out->value = sum_of(context->rows.n, parts);
    LG_CHECK(set_influence(context, parts, out));
    LG_CHECK(lg_sweeper_new(&context->rows, &context->raw, (double)count, "averaging",
                            context->pool, arena, &sweeper));
    return lg_sum_rows_times_each(&sweeper, count, derivatives, out->gradient);
}

static double *derivative_by(const lg_other_derivatives_t *other, lg_effect_t *effect)
{
    return other->slot < 0 ? &effect->by_sd : &effect->gradient[other->slot];
}

logit_status_t lg_average_slope(const lg_infer_context_t *context, const lg_row_risks_t *risks,
                                double *direction, lg_arena_t *arena, lg_effect_t *out)
{
    LG_SCOPED_ARENA(scratch);
    double *slopes;
    LG_CHECK(lg_effect_new(context, arena, out));
    LG_CHECK(LG_TAKE(&scratch, slopes, context->rows.n));
    for (int m = 0; m < risks->n_others; m++)
        *derivative_by(&risks->others[m], out) =
            lg_dot(context->rows.n, risks->others[m].cross, direction);
    lg_row_slopes(context, risks, direction, slopes);
    return take_mean(context, slopes, direction, &scratch, out);
}

void lg_add_effect(const lg_infer_context_t *context, double factor, const lg_effect_t *effect,
                   lg_effect_t *out)
{
    out->value += factor * effect->value;
    out->by_sd += factor * effect->by_sd;
    lg_add_scaled(context->n_slots, factor, effect->gradient, out->gradient);
    lg_add_scaled(out->n_units, factor, effect->influence, out->influence);
}

double lg_average_risk_cost(const lg_infer_context_t *context)
{
    const double once = 2000 + (double)(context->rows.n * context->model->n_equations) *
                                   (10 + (double)context->width / 2);
    return context->optimum ? 10 * once + 30 * lg_constrained_step_cost(context->optimum) : once;
}

static logit_status_t average_rows(lg_counterfactual_t *counterfactual,
                                   const lg_changed_columns_t *changed, lg_effect_t *out)
{
    const lg_infer_context_t *context = counterfactual->context;
    const int64_t n = context->rows.n, n_equations = context->model->n_equations;
    lg_arena_t *arena = &counterfactual->arena;
    lg_values_t *columns;
    lg_row_risks_t risks;
    double *eta;
    LG_CHECK(LG_TAKE(arena, columns, changed->count));
    LG_CHECK(LG_TAKE(arena, eta, n_equations * n));
    LG_CHECK(lg_counterfactual_eta(counterfactual, changed, columns, eta));
    LG_CHECK(lg_row_risks(context, eta, arena, &risks));
    lg_share_row_risks(context, &risks);
    LG_CHECK(take_mean(context, risks.risks, risks.first, arena, out));
    for (int m = 0; m < risks.n_others; m++)
        *derivative_by(&risks.others[m], out) = sum_of(n, risks.others[m].first);
    for (int64_t e = 0; e < n_equations; e++) {
        double *gradient = out->gradient + e * context->width;
        for (int64_t m = 0; m < changed->count; m++)
            gradient[changed->columns[m] + 1] = columns[m].step
                                                    ? lg_dot(n, risks.first + e * n, columns[m].at)
                                                    : gradient[0] * *columns[m].at;
    }
    /* The delta method would take a separated level's risk as certain. */
    for (int64_t j = 0; counterfactual->moves_to_limit && j < context->width; j++)
        out->gradient[j] = NAN;
    return LOGIT_OK;
}

logit_status_t lg_average_risk(const lg_infer_context_t *context, const lg_scenario_t *scenario,
                               const lg_changed_columns_t *changed, lg_arena_t *arena,
                               lg_effect_t *out)
{
    LG_SCOPED_COUNTERFACTUAL(counterfactual);
    LG_CHECK(lg_effect_new(context, arena, out));
    LG_CHECK(lg_counterfactual_start(context, context->rows.n, scenario->n_settings,
                                     scenario->settings, &counterfactual));
    if (scenario->factor >= 0)
        LG_CHECK(lg_counterfactual_set_level(&counterfactual, scenario->factor, scenario->level));
    return average_rows(&counterfactual, changed, out);
}

void lg_combine_risks(const lg_infer_context_t *context, const lg_effect_t *risk,
                      const lg_effect_t *reference, bool ratio, lg_effect_t *out)
{
    const double a = risk->value, b = reference->value;
    const double per_a = ratio ? a : 1, per_b = ratio ? b : 1;
    out->value = ratio ? log(a / b) : a - b;
    out->by_sd = risk->by_sd / per_a - reference->by_sd / per_b;
    for (int64_t j = 0; j < context->n_slots; j++)
        out->gradient[j] = risk->gradient[j] / per_a - reference->gradient[j] / per_b;
    for (int64_t u = 0; u < out->n_units; u++)
        out->influence[u] = risk->influence[u] / per_a - reference->influence[u] / per_b;
}

/* Of a mean over the rows, from drawing them. */
static double sampling_error_of(const lg_infer_context_t *context, const lg_effect_t *effect)
{
    const double n_clusters = context->model->method.n_clusters;
    const double count = isnan(n_clusters) ? (double)effect->n_units : n_clusters;
    if (!effect->n_units) return 0;
    if (effect->strata) {
        const lg_unit_totals_t totals = {effect->n_units, 1, effect->strata, effect->room};
        memcpy(totals.values, effect->influence, (size_t)totals.count * sizeof(double));
        lg_center_totals(context->data->survey, totals, effect->room + totals.count);
        return sqrt(lg_dot(totals.count, totals.values, totals.values));
    }
    return sqrt(count / (count - 1) *
                lg_dot(effect->n_units, effect->influence, effect->influence));
}

static double model_error_of(const logit_model_t *model, const lg_effect_t *effect)
{
    if (model->mixed) return lg_mixed_error(model, effect->gradient, effect->by_sd, 0);
    if (lg_needs_unknown_variance(model, effect->gradient)) return NAN;
    lg_root_times(model, effect->gradient, effect->scratch);
    return lg_length(lg_root_columns(model), effect->scratch);
}

static double gradient_value(const void *gradient, int64_t slot)
{
    return ((const double *)gradient)[slot];
}

/* Of one equation's gradient. */
static bool keeps_relations(const lg_infer_context_t *context, const lg_changed_columns_t *changed,
                            const double *gradient)
{
    /* The intercept's share is the weight of the rows that were summed. In a contrast it cancels.
     */
    const double size = gradient[0] != 0 ? fabs(gradient[0]) : 1;
    for (int64_t r = 0; r < context->estimability.count; r++) {
        const lg_relation_t *relation = &context->estimability.each[r];
        if (may_break(changed, relation) &&
            !lg_relation_holds(relation, gradient_value, gradient, size))
            return false;
    }
    return true;
}

lg_estimate_t lg_delta_method(const lg_infer_context_t *context,
                              const lg_changed_columns_t *changed, const lg_effect_t *effect)
{
    bool defined = isfinite(effect->value);
    if (defined && isnan(effect->gradient[0])) return (lg_estimate_t){effect->value, NAN};
    for (int64_t e = 0; e < context->model->n_equations; e++)
        defined &= keeps_relations(context, changed, effect->gradient + e * context->width);
    if (!defined) return (lg_estimate_t){NAN, NAN};
    return (lg_estimate_t){effect->value, hypot(model_error_of(context->model, effect),
                                                sampling_error_of(context, effect))};
}

const lg_profile_t *lg_sole_profile(const lg_infer_context_t *context,
                                    const lg_changed_columns_t *changed, const double *weights,
                                    double *weight)
{
    const logit_model_t *model = context->model;
    const lg_profile_t *sole = NULL;
    for (int64_t e = 0; e < model->n_equations; e++, weights += context->width)
        for (const int64_t *j = changed->columns; j < changed->columns + changed->count; j++) {
            if (weights[*j + 1] == 0 || lg_is_aliased(context, *j)) continue;
            if (sole) return NULL;
            sole = &model->profiles[lg_coefficient_at(model, e, *j + 1)];
            if (weight) *weight = weights[*j + 1];
        }
    return sole;
}
