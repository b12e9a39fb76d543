/* A formula's main effect as a table shows it: by level, by a step, or along a curve. */
#include "infer/terms.h"
#include "tables/effects.h"

static logit_status_t evaluate(const logit_dataset_t *data, int64_t variable, lg_arena_t *arena,
                               lg_factor_t *out)
{
    const lg_formula_t *formula = &data->design->formula;
    lg_scope_t scope = {data->frame, .training = true, .transforms = data->design->transforms};
    LG_CHECK(LG_TAKE_ZEROED(arena, scope.series, formula->n_names));
    for (int64_t k = 0; k < formula->n_names; k++)
        if (formula->names[k].in_predictors)
            LG_CHECK(lg_frame_find(data->frame, formula->names[k].text, &scope.series[k]));
    return lg_evaluate_factor(&scope, formula->variables[variable].node, arena, out);
}

logit_status_t lg_levels_in_frame(const logit_dataset_t *data, int64_t variable, lg_arena_t *arena,
                                  lg_factor_t *out)
{
    const lg_levels_t *levels = &data->design->levels[variable];
    lg_factor_t found;
    int32_t *places, *codes;
    LG_CHECK(evaluate(data, variable, arena, &found));
    LG_CHECK(LG_TAKE(arena, places, found.n_levels));
    LG_CHECK(LG_TAKE(arena, codes, data->frame->n_rows));
    for (int64_t k = 0; k < found.n_levels; k++)
        places[k] = (int32_t)lg_find_level(levels, found.levels[k]);
    for (int64_t row = 0; row < data->frame->n_rows; row++)
        codes[row] = found.codes[row] < 0 ? -1 : places[found.codes[row]];
    *out = (lg_factor_t){codes, levels->count, levels->names};
    return LOGIT_OK;
}

/* A number with only two values is shown by them. */
static logit_status_t find_two_values(lg_effects_t *job, const double *numbers,
                                      lg_shown_variable_t *out)
{
    const logit_dataset_t *data = job->data;
    double low = INFINITY, high = -INFINITY;
    const char **names;
    int32_t *codes;
    for (int64_t i = 0; i < data->x.n; i++)
        low = fmin(low, numbers[lg_row_in_frame(data, i)]),
        high = fmax(high, numbers[lg_row_in_frame(data, i)]);
    LG_CHECK(LG_TAKE(&job->arena, codes, data->frame->n_rows));
    for (int64_t i = 0; i < data->x.n; i++) {
        const double value = numbers[lg_row_in_frame(data, i)];
        if (value > low && value < high) return LOGIT_OK;
        codes[lg_row_in_frame(data, i)] = isnan(value) ? -1 : value > low;
    }
    if (!(low < high)) return LOGIT_OK;
    LG_CHECK(LG_TAKE(&job->arena, names, 2));
    LG_CHECK(lg_level_of_number(low, &job->arena, names));
    LG_CHECK(lg_level_of_number(high, &job->arena, names + 1));
    out->levels = (lg_factor_t){codes, 2, names}, out->change = high - low;
    return LOGIT_OK;
}

static int64_t only_name(const lg_design_t *design, int64_t term)
{
    int64_t found = -1;
    for (int64_t k = 0; k < design->formula.n_names; k++) {
        if (!lg_term_mentions(design, term, k)) continue;
        if (found >= 0) return -1;
        found = k;
    }
    return found;
}

static void find_terms(const lg_design_t *design, int64_t term, lg_shown_variable_t *out)
{
    const lg_formula_t *formula = &design->formula;
    for (int64_t t = 0; t < formula->n_terms; t++) {
        const bool shares_column = out->name >= 0 && lg_term_mentions(design, t, out->name);
        out->terms[t] = t == term || (out->curved && formula->terms[t].order == 1 &&
                                      only_name(design, t) == out->name);
        out->interacts |=
            !out->terms[t] &&
            (lg_term_contains(&formula->terms[t], &formula->terms[term]) ||
             (shares_column && (formula->terms[t].order > 1 || only_name(design, t) < 0)));
    }
}

logit_status_t lg_show_term(lg_effects_t *job, int64_t term, lg_shown_variable_t *out)
{
    const lg_design_t *design = job->data->design;
    const int64_t v = *design->formula.terms[term].variables;
    const lg_variable_t *variable = &design->formula.variables[v];
    const lg_series_t *series = NULL;
    *out = (lg_shown_variable_t){variable->label, lg_variable_label(job->codebook, variable), v,
                                 only_name(design, term), .change = 1};
    if (out->name >= 0)
        LG_CHECK(lg_frame_find(job->data->frame, design->formula.names[out->name].text, &series));
    out->curved = series && series->numbers && lg_is_curved(design, out->name);
    LG_CHECK(LG_TAKE(&job->arena, out->terms, design->formula.n_terms));
    find_terms(design, term, out);
    if (series && out->curved) {
        out->key = design->formula.names[out->name].text,
        out->label = lg_label_of(job->codebook, out->key);
        return lg_round_quantiles(&job->rows, fmax(job->min_count, 1), series->numbers,
                                  &out->quantiles);
    }
    if (design->levels[v].count) return lg_levels_in_frame(job->data, v, &job->arena, &out->levels);
    if (variable->node->kind == LG_NODE_NAME && series && series->numbers &&
        isnan(lg_given_step(job->codebook, variable->node->text)))
        LG_CHECK(find_two_values(job, series->numbers, out));
    if (out->levels.n_levels) return LOGIT_OK;
    const lg_step_t step = lg_step_of(job->codebook, design, v);
    out->change = step.change, out->step = lg_effects_phrase(job, "per %s", step.words);
    return LOGIT_OK;
}

logit_status_t lg_show_exposure(lg_effects_t *job, lg_shown_variable_t *out)
{
    const lg_design_t *design = job->data->design;
    for (int64_t t = 0; t < design->formula.n_terms; t++)
        if (design->formula.terms[t].order == 1 && only_name(design, t) == job->exposure)
            return lg_show_term(job, t, out);
    return lg_fail(LOGIT_ERR_BAD_OPTION,
                   "the exposure, %.100s, needs a term of its own in the formula",
                   design->formula.names[job->exposure].text);
}
