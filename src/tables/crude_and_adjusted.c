/* Each variable's effect alone and in the whole model, on the same rows and imputations. */
#include "data/submodel.h"
#include "model/summary/summary.h"
#include "tables/effects.h"

#include <liblogit/infer.h>

#define phrase(...) lg_effects_phrase(table->job, __VA_ARGS__)

enum { CRUDE, ADJUSTED, N_MODELS };

typedef struct {
    double ratio, low, high, p_value;
} effect_t;

static const effect_t UNKNOWN = {NAN, NAN, NAN, NAN}, REFERENCE = {1, NAN, NAN, NAN};

typedef struct {
    lg_effects_t *job;
    logit_table_t *numbers, *shown;
    bool withheld, has_interaction, has_alias;
    /* Of the variable in hand. A model is NULL if it gives no one effect. */
    lg_shown_variable_t variable;
    const logit_model_t *models[N_MODELS];
    const logit_dataset_t *data[N_MODELS];
} table_t;

typedef struct {
    const char *name, *level; /* the second may be NULL */
    lg_events_t count;
    effect_t effects[N_MODELS];
    bool is_heading, is_counted;
} row_t;

static logit_status_t add_row(table_t *table, const row_t *row)
{
    const char *cells[2 + 2 * N_MODELS] = {
        row->name, row->is_counted ? lg_events_text(table->job, row->count) : ""};
    double numbers[2 + 4 * N_MODELS] = {row->is_counted ? row->count.events : NAN,
                                        row->is_counted ? row->count.n : NAN};
    for (int64_t m = 0; m < N_MODELS; m++) {
        const effect_t *own = &row->effects[m];
        memcpy(numbers + 2 + 4 * m, own, sizeof *own);
        cells[2 + 2 * m] = row->is_heading ? ""
                           : own->ratio == 1 && isnan(own->low)
                               ? "1 (reference)"
                               : phrase("%s", lg_ratio(own->ratio, own->low, own->high).text);
        cells[3 + 2 * m] =
            isnan(own->p_value) ? "" : phrase("%s", lg_p_value_text(own->p_value).text);
    }
    LG_CHECK(lg_table_append(table->numbers, (const char *[]){table->variable.key, row->level},
                             numbers));
    return lg_table_append(table->shown, cells, NULL);
}

/* An aliased column's effect is in the coefficients of those that make it up. */
static bool stands_for_alias(const logit_model_t *model, int64_t slot)
{
    for (const lg_relation_t *r = model->relations.each;
         r < model->relations.each + model->relations.count; r++)
        for (int64_t m = 0; m < r->count; m++)
            if (r->slots[m] == slot && r->weights[m] != 0) return true;
    return false;
}

/* Of the variable's kth column. */
static effect_t effect_of(table_t *table, int m, int64_t k)
{
    const logit_model_t *model = table->models[m];
    const lg_design_t *design = table->data[m]->design;
    int64_t t = 0;
    if (!model) return UNKNOWN;
    while (m == ADJUSTED && !table->variable.terms[t]) t++;
    const int64_t slot = 1 + design->spans[t].first + k;
    const lg_inference_t own = lg_infer_coefficient(model, lg_coefficient_at(model, 0, slot));
    const double change = table->variable.change;
    if (!isnan(own.estimate) && (model->limit || !stands_for_alias(model, slot)))
        return (effect_t){exp(change * own.estimate), exp(change * own.low), exp(change * own.high),
                          NAN};
    table->has_alias = true;
    return UNKNOWN;
}

static logit_status_t add_levels(table_t *table)
{
    lg_effects_t *job = table->job;
    const lg_shown_variable_t *variable = &table->variable;
    const lg_node_t *column =
        lg_column_of(job->data->design->formula.variables[variable->variable].node);
    lg_events_t *counts;
    LG_CHECK(lg_count_events(&job->rows, job->min_count, variable->levels, &job->arena, &counts));
    for (int64_t k = 0; k < variable->levels.n_levels; k++) {
        const char *level = variable->levels.levels[k];
        row_t row = {
            phrase("  %s", column ? lg_level_label(job->codebook, column->text, level) : level),
            level, counts[k], .is_counted = true};
        for (int m = 0; m < N_MODELS; m++)
            row.effects[m] = k                  ? effect_of(table, m, k - 1)
                             : table->models[m] ? REFERENCE
                                                : UNKNOWN;
        /* A crude ratio and its interval would give the counts away. */
        if (k && isnan(counts[k].n + counts->n))
            row.effects[CRUDE] = UNKNOWN, table->withheld = true;
        LG_CHECK(add_row(table, &row));
    }
    return LOGIT_OK;
}

static logit_status_t contrast(table_t *table, int m, double value, effect_t *out)
{
    const char *question =
        phrase("%s=%.12g:%.12g", table->variable.key, value, table->variable.quantiles.median);
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    logit_result_t *result = NULL;
    LG_TRY(lg_options_view(table->job->options, "", &options));
    LG_TRY(logit_options_set_names(options, "contrast", 1, &question));
    LG_TRY(logit_infer(table->models[m], table->data[m], options, &result));
    const logit_table_t *found = lg_result_table(result, "contrasts");
    *out = (effect_t){exp(*lg_column_doubles(found, "estimate")),
                      exp(*lg_column_doubles(found, "ci_low")),
                      exp(*lg_column_doubles(found, "ci_high")), NAN};
done:
    logit_result_free(result);
    logit_options_free(options);
    return lg_stops_all(status) ? status : LOGIT_OK;
}

static logit_status_t add_curve(table_t *table)
{
    const lg_round_quantiles_t *q = &table->variable.quantiles;
    const double values[] = {q->first_quartile, q->median, q->third_quartile};
    for (int k = 0; k < LG_COUNT(values); k++) {
        if (isnan(values[k]) || (k != 1 && values[k] == q->median)) continue;
        const char *level = phrase("%.12g", values[k]);
        row_t row = {phrase("  %s", level), level, .effects = {UNKNOWN, UNKNOWN}};
        for (int m = 0; m < N_MODELS; m++) {
            if (table->models[m] && k == 1) row.effects[m] = REFERENCE;
            if (table->models[m] && k != 1)
                LG_CHECK(contrast(table, m, values[k], &row.effects[m]));
        }
        LG_CHECK(add_row(table, &row));
    }
    return LOGIT_OK;
}

static const char *name_of(table_t *table)
{
    const lg_shown_variable_t *variable = &table->variable;
    const char *unit = lg_unit_of(table->job->codebook, variable->key);
    if (variable->step) return phrase("%s, %s", variable->label, variable->step);
    return variable->curved && unit ? phrase("%s (%s)", variable->label, unit) : variable->label;
}

static logit_status_t add_rows(table_t *table)
{
    lg_effects_t *job = table->job;
    const lg_shown_variable_t *variable = &table->variable;
    row_t row = {name_of(table), variable->step, .is_heading = !variable->step,
                 !variable->levels.n_levels};
    lg_events_t *all;
    bool *every;
    LG_CHECK(LG_TAKE(&job->arena, every, job->data->design->formula.n_terms));
    memset(every, true, (size_t)job->data->design->formula.n_terms);
    LG_CHECK(
        lg_count_events(&job->rows, job->min_count, (lg_factor_t){NULL, 1}, &job->arena, &all));
    row.count = *all;
    for (int m = 0; m < N_MODELS; m++) {
        row.effects[m] = variable->step ? effect_of(table, m, 0) : UNKNOWN;
        if (table->models[m] && !(variable->step && isnan(row.effects[m].ratio)))
            LG_CHECK(lg_test_of_terms(job, table->models[m], table->data[m],
                                      m == CRUDE ? every : variable->terms,
                                      &row.effects[m].p_value));
    }
    LG_CHECK(add_row(table, &row));
    if (variable->step) return LOGIT_OK;
    return variable->curved ? add_curve(table) : add_levels(table);
}

static logit_status_t add_variable(table_t *table)
{
    lg_effects_t *job = table->job;
    logit_status_t status = LOGIT_OK;
    lg_submodel_t alone = {0};
    logit_model_t *crude = NULL;
    LG_TRY(lg_submodel_new(job->data, table->variable.terms, job->pool, &alone));
    status = lg_fit_for_effects(&alone.data, job->options, &crude);
    if (lg_stops_all(status)) goto done;
    if (!crude)
        lg_result_note(job->result, "There is no crude effect of %.100s: %s.",
                       table->variable.label, logit_last_error());
    table->models[CRUDE] = crude, table->data[CRUDE] = &alone.data;
    table->models[ADJUSTED] = table->variable.interacts ? NULL : job->model,
    table->data[ADJUSTED] = job->data;
    if (table->variable.step && lg_has_level_labels(job->codebook, table->variable.key))
        lg_result_note(job->result,
                       "%.100s has labelled values, but enters as a number; if they are "
                       "categories, write factor(%.100s).",
                       table->variable.label, table->variable.key);
    table->has_interaction |= table->variable.interacts;
    status = add_rows(table);
done:
    table->models[CRUDE] = NULL, table->data[CRUDE] = NULL;
    logit_model_free(crude);
    logit_dataset_free(alone.columns);
    return status;
}

/* It has only a test, and not even that if another interaction contains it. */
static logit_status_t add_interaction(table_t *table, int64_t t)
{
    lg_effects_t *job = table->job;
    const lg_formula_t *formula = &job->data->design->formula;
    const lg_term_t *term = &formula->terms[t];
    row_t row = {"", .effects = {UNKNOWN, UNKNOWN}, true};
    const char *key = "";
    bool *terms;
    for (int64_t other = t + 1; other < formula->n_terms; other++)
        if (lg_term_contains(&formula->terms[other], term)) return LOGIT_OK;
    for (int k = 0; k < term->order; k++) {
        const lg_variable_t *variable = &formula->variables[term->variables[k]];
        row.name =
            phrase("%s%s%s", row.name, k ? " × " : "", lg_variable_label(job->codebook, variable));
        key = phrase("%s%s%s", key, k ? ":" : "", variable->label);
    }
    table->variable.key = key;
    LG_CHECK(LG_TAKE_ZEROED(&job->arena, terms, formula->n_terms));
    terms[t] = true;
    LG_CHECK(lg_test_of_terms(job, job->model, job->data, terms, &row.effects[ADJUSTED].p_value));
    return add_row(table, &row);
}

static logit_status_t add_every_term(table_t *table)
{
    lg_effects_t *job = table->job;
    const lg_formula_t *formula = &job->data->design->formula;
    bool *done;
    LG_CHECK(LG_TAKE_ZEROED(&job->arena, done, formula->n_terms));
    for (int64_t t = 0; t < formula->n_terms; t++) {
        if (formula->terms[t].order > 1) LG_CHECK(add_interaction(table, t));
        if (formula->terms[t].order > 1 || done[t]) continue;
        LG_CHECK(lg_show_term(job, t, &table->variable));
        for (int64_t u = t; u < formula->n_terms; u++) done[u] |= table->variable.terms[u];
        LG_CHECK(add_variable(table));
    }
    return LOGIT_OK;
}

static void say_adjustment(table_t *table)
{
    const lg_effects_t *job = table->job;
    const lg_formula_t *formula = &job->data->design->formula;
    const char *list = "";
    for (int64_t k = 0; job->exposure >= 0 && k < formula->n_names; k++)
        if (formula->names[k].in_predictors && k != job->exposure)
            list = phrase("%s%s%s", list, *list ? "; " : "",
                          lg_label_of(job->codebook, formula->names[k].text));
    if (job->exposure < 0)
        lg_result_say(job->result, "Each adjusted ratio is for all the other variables together.");
    else
        lg_result_say(job->result, "Adjusted for: %.600s.", *list ? list : "nothing");
}

static void add_footnotes(table_t *table)
{
    const lg_effects_t *job = table->job;
    const logit_model_t *model = job->model;
    logit_result_t *result = job->result;
    say_adjustment(table);
    lg_result_say(result,
                  "Crude and adjusted ratios are of the same %s rows. p is from a %s test of the "
                  "whole variable.",
                  lg_count((double)job->data->x.n).text,
                  model->method.profile || model->limit ? "likelihood-ratio" : "Wald");
    if (job->data->design->subset)
        lg_result_say(result, "Only the rows where %.300s are used.", job->data->design->subset);
    if (job->data->design->n_dropped)
        lg_result_note(result, "Rows that are left out for a missing value: %lld.",
                       (long long)job->data->design->n_dropped);
    if (job->data->imputation.given)
        lg_result_say(result,
                      "Ratios are pooled over %lld imputed copies. Counts are of the first.",
                      (long long)job->data->imputation.count);
    else if (job->data->imputation.n_incomplete_rows)
        lg_result_say(
            result,
            "Ratios are pooled over %lld imputed copies. A level's counts are of observed values.",
            (long long)job->data->imputation.count);
    if (job->rows.weight_kind == LG_SAMPLING)
        lg_result_say(result, "Counts are of the sample, and ratios are weighted.");
    if (model->conditional || model->mixed)
        lg_result_say(result, "The crude ratios too compare people of one %s.",
                      lg_dependent_rows_name(job->data));
    if (model->n_thresholds)
        lg_result_say(result, "A ratio above 1 favours higher levels of the outcome.");
    if (table->has_interaction)
        lg_result_note(result, "A variable in an interaction has no one adjusted effect; option "
                               "'modifiers' gives those within subgroups.");
    if (table->has_alias)
        lg_result_note(result,
                       "An effect that the data cannot tell apart from others is left out.");
    if (table->withheld)
        lg_result_note(result, "A dash withholds what would tell of fewer than %s %s.",
                       lg_count(job->min_count).text,
                       job->rows.data->clusters ? "clusters" : "people");
}

static void say_risks(table_t *table, const logit_table_t *found, int64_t k)
{
    static const char *const columns[] = {"risk", "reference_risk", "estimate", "ci_low",
                                          "ci_high"};
    const lg_effects_t *job = table->job;
    const char *name = job->data->design->formula.names[job->exposure].text;
    lg_formatted_t cells[LG_COUNT(columns)];
    for (int c = 0; c < LG_COUNT(columns); c++)
        cells[c] = lg_fixed(100 * *lg_column_doubles(found, columns[c]), 1);
    lg_result_say(
        job->result,
        "In a cohort, the adjusted risk is %s%% for %.100s against %s%% for %.100s: a difference "
        "of %s per 100 (%s to %s).",
        cells[0].text, lg_level_label(job->codebook, name, table->variable.levels.levels[k]),
        cells[1].text, lg_level_label(job->codebook, name, *table->variable.levels.levels),
        cells[2].text, cells[3].text, cells[4].text);
}

/* For an exposure with a few levels, in a model that gives risks. */
static logit_status_t add_risk_differences(table_t *table)
{
    enum { MOST_LEVELS = 5 };
    lg_effects_t *job = table->job;
    const lg_factor_t *levels = &table->variable.levels;
    logit_status_t status = LOGIT_OK;
    if (job->model->outcome_kind || table->withheld || levels->n_levels > MOST_LEVELS ||
        !lg_column_of(job->data->design->formula.variables[table->variable.variable].node))
        return LOGIT_OK;
    for (int64_t k = 1; k < levels->n_levels && !lg_stops_all(status); k++) {
        logit_options_t *options = NULL;
        logit_result_t *result = NULL;
        status = lg_ask(job, "risk_difference",
                        phrase("%s=%s:%s", job->data->design->formula.names[job->exposure].text,
                               levels->levels[k], *levels->levels),
                        NULL, &options);
        if (status == LOGIT_OK) lg_options_unset(options, LG_OPT_at);
        if (status == LOGIT_OK) status = logit_infer(job->model, job->data, options, &result);
        if (status == LOGIT_OK) say_risks(table, lg_result_table(result, "risk_differences"), k);
        logit_result_free(result);
        logit_options_free(options);
    }
    return lg_stops_all(status) ? status : LOGIT_OK;
}

logit_status_t lg_add_crude_and_adjusted(lg_effects_t *job)
{
    static const lg_column_t numbers[] = {
        {"variable", LOGIT_TEXT},        {"level", LOGIT_TEXT},
        {"events", LOGIT_DOUBLE},        {"n", LOGIT_DOUBLE},
        {"crude", LOGIT_DOUBLE},         {"crude_low", LOGIT_DOUBLE},
        {"crude_high", LOGIT_DOUBLE},    {"crude_p", LOGIT_DOUBLE},
        {"adjusted", LOGIT_DOUBLE},      {"adjusted_low", LOGIT_DOUBLE},
        {"adjusted_high", LOGIT_DOUBLE}, {"adjusted_p", LOGIT_DOUBLE}};
    table_t own = {job}, *table = &own;
    const char *ratio = phrase("%s (%.6g%% CI)", job->model->family->binomial ? "OR" : "RR",
                               100 * job->model->level);
    const lg_column_t shown[] = {{"Variable", LOGIT_TEXT},
                                 {job->model->n_thresholds  ? "n"
                                  : job->model->conditional ? "Cases/n"
                                                            : "Events/n",
                                  LOGIT_TEXT, .style = LG_FIGURES},
                                 {phrase("Crude %s", ratio), LOGIT_TEXT, .style = LG_FIGURES},
                                 {"Crude p", LOGIT_TEXT, "p", LG_FIGURES},
                                 {phrase("Adjusted %s", ratio), LOGIT_TEXT, .style = LG_FIGURES},
                                 {"Adjusted p", LOGIT_TEXT, "p", LG_FIGURES}};
    lg_add_ratio_fields(job);
    table->numbers =
        lg_result_new_table(job->result, "effects", LOGIT_ROWS, LG_COUNT(numbers), numbers, 0);
    table->shown =
        lg_result_new_table(job->result, "table2", LOGIT_ROWS, LG_COUNT(shown), shown, 0);
    LG_CHECK(job->result->status);
    lg_result_show(job->result, NULL, NULL);
    if (job->exposure >= 0) LG_CHECK(lg_show_exposure(job, &table->variable));
    LG_CHECK(job->exposure < 0 ? add_every_term(table) : add_variable(table));
    add_footnotes(table);
    if (job->exposure >= 0) LG_CHECK(add_risk_differences(table));
    return LOGIT_OK;
}
