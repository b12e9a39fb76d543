/* The part of a summary that says how columns became terms. */
#include "data/formula/design.h"
#include "data/dropped.h"
#include "model/summary/sections.h"

#include <math.h>

/* A line for people names this many items; the tables have them all. */
enum { MAX_LISTED = 12 };

static void say_formula(const lg_design_t *design, logit_result_t *result)
{
    const lg_variable_t *outcome = &design->formula.outcome;
    const lg_field_t fields[] = {{{"formula", LOGIT_TEXT}, .text = design->formula.text},
                                 {{"outcome", LOGIT_TEXT}, .text = outcome->label},
                                 {{"event", LOGIT_TEXT}, .text = design->event}};
    lg_result_add_fields(result, "origin", LOGIT_FIELDS, LG_COUNT(fields), fields);
    lg_result_say(result, "Formula: %s", design->formula.text);
    if (!outcome->node) return;
    char events[LG_BRIEF_SIZE];
    if (design->event && design->non_event)
        lg_result_say(result, "Event: %s is %s (not %s)", outcome->label, design->event,
                      design->non_event);
    else if (design->event)
        lg_result_say(result, "Event: %s is %s", outcome->label, design->event);
    else if (design->trials)
        lg_result_say(result, "Event: counted by %s, out of %s", outcome->label, design->trials);
    else if (lg_is_call(outcome->node, LG_CALL_COUNTS))
        lg_result_say(result, "Event: counted by %s",
                      lg_node_brief(outcome->node->arguments[0], events));
    if (design->offset) lg_result_say(result, "Offset: %s", design->offset);
}

bool lg_start_item(lg_text_t *line, int64_t k)
{
    if (k && k <= MAX_LISTED) lg_text_add(line, k < MAX_LISTED ? ", " : ", ...");
    return k < MAX_LISTED;
}

logit_status_t lg_say_line(logit_status_t status, lg_text_t *line, logit_result_t *result)
{
    char *text = NULL;
    if (status == LOGIT_OK) status = lg_text_finish(line, &text);
    if (text) lg_result_say(result, "%s", text);
    lg_text_free(line);
    lg_free(text);
    return status;
}

/* Rows that stand for several people cannot be. */
static bool could_be_imputed(const logit_model_t *model)
{
    const lg_fit_statistics_t *fit = &model->statistics;
    return !lg_is_pooled(model) && fit->weight_kind != LG_FREQUENCY && fit->sample_size <= fit->n &&
           lg_imputing_keeps_rows(model->design);
}

static logit_status_t say_dropped(const logit_model_t *model, logit_result_t *result)
{
    const lg_design_t *design = model->design;
    static const lg_column_t columns[] = {{"column", LOGIT_TEXT}, {"n_missing", LOGIT_INTEGER}};
    const lg_field_t count = {{"n_dropped", LOGIT_DOUBLE}, (double)design->n_dropped};
    lg_result_add_fields(result, "rows", LOGIT_FIELDS, 1, &count);
    if (design->subset)
        lg_result_say(result, "Subset: %s; %lld other rows are left out", design->subset,
                      (long long)design->n_outside);
    logit_table_t *table = lg_result_new_table(result, "dropped", LOGIT_KEYED, LG_COUNT(columns),
                                               columns, design->n_gaps);
    LG_CHECK(LG_GOT(table));
    logit_status_t status = LOGIT_OK;
    lg_text_t line = {0};
    lg_text_printf(&line, "Rows dropped for missing values: %lld%s", (long long)design->n_dropped,
                   design->n_gaps ? " (" : "");
    for (int64_t k = 0; k < design->n_gaps; k++) {
        const lg_missing_count_t *gap = &design->gaps[k];
        LG_TRY(lg_table_set_text(table, 0, k, gap->column));
        lg_table_integers(table, 1)[k] = gap->n_missing;
        if (lg_start_item(&line, k))
            lg_text_printf(&line, "%s: %lld", gap->column, (long long)gap->n_missing);
    }
    if (design->n_gaps) lg_text_add(&line, ")");
    if (could_be_imputed(model)) lg_text_add(&line, "; option 'impute' would fill in predictors");
done:
    return lg_say_line(status, &line, result);
}

static logit_status_t say_codes(lg_codes_t codes, logit_result_t *result)
{
    lg_text_t line = {0};
    int64_t count = 0;
    for (int64_t k = 0; k < codes.count; k++) {
        const lg_code_t *code = &codes.items[k];
        if (!code->is_missing) continue;
        if (!count) lg_text_add(&line, "Missing codes: ");
        if (lg_start_item(&line, count++))
            lg_text_printf(&line, "%s%s%s", code->column ? code->column : "",
                           code->column ? "=" : "", code->text);
    }
    return count ? lg_say_line(LOGIT_OK, &line, result) : LOGIT_OK;
}

static logit_status_t say_left_out(const lg_design_t *design, logit_result_t *result)
{
    static const lg_column_t column = {"column", LOGIT_TEXT};
    if (!design->n_left_out) return LOGIT_OK;
    logit_table_t *table =
        lg_result_new_table(result, "left_out", LOGIT_ROWS, 1, &column, design->n_left_out);
    LG_CHECK(LG_GOT(table));
    logit_status_t status = LOGIT_OK;
    lg_text_t line = {0};
    lg_text_add(&line, "Left out of '.' as row names: ");
    for (int64_t k = 0; k < design->n_left_out && status == LOGIT_OK; k++) {
        status = lg_table_set_text(table, 0, k, design->left_out[k]);
        if (lg_start_item(&line, k)) lg_text_add(&line, design->left_out[k]);
    }
    return lg_say_line(status, &line, result);
}

static logit_status_t say_references(const lg_design_t *design, logit_result_t *result)
{
    static const lg_column_t columns[] = {{"variable", LOGIT_TEXT}, {"level", LOGIT_TEXT}};
    const lg_formula_t *formula = &design->formula;
    logit_table_t *table = lg_result_new_table(result, "references", LOGIT_KEYED, LG_COUNT(columns),
                                               columns, formula->n_variables);
    LG_CHECK(LG_GOT(table));
    bool *has_reference;
    LG_CHECK(LG_TAKE_ZEROED(&table->arena, has_reference, formula->n_variables));
    for (int64_t t = 0; t < formula->n_terms; t++)
        for (int k = 0; k < formula->terms[t].order; k++)
            has_reference[formula->terms[t].variables[k]] |=
                design->spans[t].omits_reference >> k & 1;
    logit_status_t status = LOGIT_OK;
    lg_text_t line = {0};
    table->n_rows = 0;
    for (int64_t v = 0; v < formula->n_variables; v++) {
        if (!has_reference[v]) continue;
        const char *label = formula->variables[v].label, *level = design->levels[v].names[0];
        const int64_t row = table->n_rows++;
        LG_TRY(lg_table_set_text(table, 0, row, label));
        LG_TRY(lg_table_set_text(table, 1, row, level));
        if (!row) lg_text_add(&line, "Reference levels: ");
        if (lg_start_item(&line, row)) lg_text_printf(&line, "%s = %s", label, level);
    }
done:
    return table->n_rows ? lg_say_line(status, &line, result) : status;
}

static logit_status_t say_knots(const lg_design_t *design, logit_result_t *result)
{
    static const lg_column_t columns[] = {{"variable", LOGIT_TEXT}, {"knot", LOGIT_DOUBLE}};
    const lg_formula_t *formula = &design->formula;
    int64_t count = 0, row = 0;
    for (int64_t s = 0; s < formula->n_transforms; s++) count += design->transforms[s].knots.count;
    logit_table_t *table =
        lg_result_new_table(result, "knots", LOGIT_ROWS, LG_COUNT(columns), columns, count);
    LG_CHECK(LG_GOT(table));
    for (int64_t s = 0; s < formula->n_transforms; s++) {
        const lg_knots_t *knots = &design->transforms[s].knots;
        if (!knots->count) continue;
        logit_status_t status = LOGIT_OK;
        lg_text_t line = {0};
        lg_text_printf(&line, "Knots of %s:", formula->transforms[s].label);
        for (int k = 0; k < knots->count && status == LOGIT_OK; k++, row++) {
            status = lg_table_set_text(table, 0, row, formula->transforms[s].label);
            lg_table_doubles(table, 1)[row] = knots->at[k];
            lg_text_printf(&line, "%s %.6g", k ? "," : "", knots->at[k]);
        }
        LG_CHECK(lg_say_line(status, &line, result));
    }
    return LOGIT_OK;
}

static void say_family(const logit_model_t *model, logit_result_t *result)
{
    const lg_family_t *family = model->family;
    const char *name = logit_model_family(model);
    const lg_field_t fields[] = {{{"family", LOGIT_TEXT}, .text = name},
                                 {{"link", LOGIT_TEXT}, .text = family->link_name}};
    lg_result_add_fields(result, "model_family", LOGIT_FIELDS, LG_COUNT(fields), fields);
    if (!lg_is_logit(family) || lg_is_polytomous(model))
        lg_result_say(result, "Family: %s, with the %s link",
                      family->binomial ? name : "modified Poisson", family->link_name);
}

static void say_rows(const logit_model_t *model, logit_result_t *result)
{
    const lg_fit_statistics_t *fit = &model->statistics;
    const char *column = model->design ? model->design->weights : NULL;
    lg_say_weights(fit->weight_kind, column, result);
    if (lg_is_polytomous(model)) {
        char people[LG_NUMBER_SIZE + 16] = "";
        if (fit->sample_size != fit->n)
            lg_format(people, sizeof people, "   People: %.10g", fit->sample_size);
        lg_result_say(result, "Rows: %.0f%s   Levels: %lld", fit->n, people,
                      (long long)model->levels.count);
        return;
    }
    lg_result_say(result, "Rows: %.0f   Events: %.10g of %.10g (%.3g%%%s)", fit->n,
                  fit->sample_events, fit->sample_size,
                  100 * fit->events / (fit->events + fit->non_events),
                  lg_is_sampled(model) ? ", weighted" : "");
}

logit_status_t lg_say_design(const logit_model_t *model, logit_result_t *result)
{
    const bool fitted = !isnan(model->statistics.n);
    if (model->design) say_formula(model->design, result);
    say_family(model, result);
    if (fitted) say_rows(model, result);
    if (lg_is_polytomous(model)) LG_CHECK(lg_say_levels(model, result));
    if (model->design && fitted) LG_CHECK(say_dropped(model, result));
    if (model->conditional) lg_say_matched_sets(model, result);
    if (lg_is_pooled(model)) LG_CHECK(lg_say_pooling(model, result));
    if (!model->design) return LOGIT_OK;
    LG_CHECK(say_codes(model->design->dialect.codes, result));
    LG_CHECK(say_left_out(model->design, result));
    LG_CHECK(say_references(model->design, result));
    return say_knots(model->design, result);
}
