/*
 * From a schema to a design. The rules are those of build.c, which are applied to a frame of
 * distinct values, which has each distinct text once, in a row that stands for the place where it
 * first occurs.
 */
#include "data/build.h"
#include "data/schema.h"

#include <math.h>
#include <stdlib.h>

static int by_place(const void *a, const void *b)
{
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(((const lg_value_count_t *)a)->text, ((const lg_value_count_t *)b)->text);
}

static int by_number(const void *a, const void *b)
{
    const double x = lg_level_number(((const lg_value_count_t *)a)->text);
    const double y = lg_level_number(((const lg_value_count_t *)b)->text);
    return x == y || isnan(x - y) ? by_text(a, b) : (x > y) - (x < y);
}

typedef int order_t(const void *, const void *);

static logit_status_t sorted_entries(const lg_value_counts_t *table, order_t *order,
                                     lg_arena_t *arena, lg_value_count_t **out)
{
    LG_CHECK(LG_TAKE_COPY(arena, *out, table->entries, table->n_entries));
    if (order) qsort(*out, (size_t)table->n_entries, sizeof **out, order);
    return LOGIT_OK;
}

/* A frame with a row for each first place in some tables of counts. Release it even after a
 * failure. */
static logit_status_t new_distinct_frame(const lg_schema_t *schema, int64_t n_tables,
                                         const lg_value_counts_t *tables, logit_frame_t **out)
{
    LG_CHECK(logit_frame_new(0, out));
    logit_frame_t *distinct = *out;
    int64_t n = 0, *places;
    for (int64_t t = 0; t < n_tables; t++) n += tables[t].n_entries;
    LG_CHECK(LG_TAKE(&distinct->arena, places, n));
    n = 0;
    for (int64_t t = 0; t < n_tables; t++)
        for (int64_t k = 0; k < tables[t].n_entries; k++)
            if (tables[t].entries[k].count) places[n++] = tables[t].entries[k].place;
    qsort(places, (size_t)n, sizeof *places, by_place);
    for (int64_t i = 0; i < n; i++)
        if (!i || places[i] != places[i - 1]) places[distinct->n_rows++] = places[i];
    distinct->places = places;
    return schema->by_line ? LG_NEW_ZEROED(distinct->lines, distinct->n_lines = 1) : LOGIT_OK;
}

static int64_t row_of(const logit_frame_t *distinct, const lg_value_count_t *entry)
{
    const int64_t *found =
        bsearch(&entry->place, distinct->places, (size_t)distinct->n_rows, sizeof *found, by_place);
    return found - distinct->places;
}

/* A caller's order of levels stands if every part has it. */
static order_t *order_of(const lg_value_counts_t *table)
{
    if (!(table->flags & LG_COUNTS_DECLARED)) return by_text;
    if (!(table->flags & LG_COUNTS_ORDER_DIFFERS)) return NULL;
    for (int64_t k = 0; k < table->n_entries; k++)
        if (isnan(lg_level_number(table->entries[k].text))) return by_text;
    return by_number;
}

/* With no table of counts, they are all missing. */
static logit_status_t distinct_numbers(const lg_value_counts_t *table, logit_frame_t *distinct,
                                       const double **out)
{
    double *numbers;
    LG_CHECK(LG_TAKE(&distinct->arena, numbers, distinct->n_rows));
    for (int64_t i = 0; i < distinct->n_rows; i++) numbers[i] = NAN;
    for (int64_t k = 0; table && k < table->n_entries; k++)
        if (table->entries[k].count)
            numbers[row_of(distinct, &table->entries[k])] = table->entries[k].value;
    *out = numbers;
    return LOGIT_OK;
}

static logit_status_t distinct_texts(const lg_value_counts_t *table, logit_frame_t *distinct,
                                     lg_series_t *series)
{
    const int64_t n = table->n_entries;
    lg_value_count_t *entries;
    const char **levels;
    int64_t *counts;
    int32_t *codes;
    LG_CHECK(sorted_entries(table, order_of(table), &distinct->arena, &entries));
    if (order_of(table) && n == 2 &&
        lg_is_checkbox(n, (const char *[]){entries[0].text, entries[1].text})) {
        const lg_value_count_t checked = entries[0];
        entries[0] = entries[1], entries[1] = checked;
    }
    LG_CHECK(LG_TAKE(&distinct->arena, levels, n));
    LG_CHECK(LG_TAKE(&distinct->arena, counts, n));
    LG_CHECK(LG_TAKE(&distinct->arena, codes, distinct->n_rows));
    memset(codes, -1, (size_t)distinct->n_rows * sizeof *codes);
    for (int32_t k = 0; k < n; k++) {
        levels[k] = entries[k].text;
        if ((counts[k] = entries[k].count)) codes[row_of(distinct, &entries[k])] = k;
    }
    *series = (lg_series_t){series->name, .factor = {codes, n, levels},
                            .declared = table->flags & LG_COUNTS_DECLARED, .counts = counts};
    if (!(table->flags & LG_COUNTS_SPELT) || table->flags & LG_CLUE_WORD) return LOGIT_OK;
    series->spellings = series->factor;
    return distinct_numbers(table, distinct, &series->numbers);
}

static logit_status_t distinct_columns(const lg_schema_t *schema, logit_frame_t **out)
{
    const lg_value_counts_t *columns = lg_schema_columns(schema);
    const double *blanks;
    LG_CHECK(new_distinct_frame(schema, lg_schema_n_columns(schema), columns, out));
    LG_CHECK(distinct_numbers(NULL, *out, &blanks));
    for (int64_t c = 0; c < lg_schema_n_columns(schema); c++) {
        lg_series_t series = {schema->tables[LG_MISSING_TABLE].entries[c].text, blanks};
        if (columns[c].n_entries && columns[c].flags & LG_COUNTS_NUMBERS)
            return lg_fail(LOGIT_ERR_BAD_VALUE,
                           "column '%.100s' is numbers in some partitions and text, such as "
                           "'%.60s', in others; give it one type",
                           series.name, columns[c].entries->text);
        if (columns[c].n_entries) LG_CHECK(distinct_texts(&columns[c], *out, &series));
        LG_CHECK(lg_frame_append(*out, series));
    }
    return LOGIT_OK;
}

static logit_status_t refuse_too_many_values(const char *name)
{
    return lg_fail(LOGIT_ERR_LIMIT,
                   "%.200s has over %d different values, which is the limit for text and levels "
                   "in data that is streamed or in partitions; if they are ids, leave them out",
                   name, LG_MOST_COUNTED);
}

logit_status_t lg_schema_check_size(const lg_schema_t *schema)
{
    for (int64_t c = 0; c < lg_schema_n_columns(schema); c++)
        if (lg_schema_columns(schema)[c].n_entries >= LG_MOST_WORDS)
            return refuse_too_many_values(schema->tables[LG_MISSING_TABLE].entries[c].text);
    return LOGIT_OK;
}

static logit_status_t check_variable(lg_complete_cases_t *cases, const lg_node_t *node)
{
    const double *numbers;
    lg_factor_t factor;
    if (!lg_node_is_factor(&cases->scope, node))
        return lg_evaluate_numbers(&cases->scope, node, &cases->arena, &numbers);
    const lg_series_t *bare = lg_node_series(&cases->scope, node);
    if (bare) LG_CHECK(lg_series_check_levels(cases->scope.frame, bare));
    return lg_evaluate_factor(&cases->scope, node, &cases->arena, &factor);
}

/* Uses each column as lg_build_dataset() would, for the refusals that take the whole column to
 * explain. */
static logit_status_t check_texts(lg_model_frame_t *t)
{
    const lg_formula_t *formula = &t->design->formula;
    const lg_node_t *outcome = formula->outcome.node;
    const lg_series_t *const amounts[] = {t->weights, t->offset, t->trials};
    lg_complete_cases_t *cases = &t->cases;
    const double *numbers;
    cases->scope.training = true;
    for (int k = 0; k < LG_COUNT(amounts); k++)
        if (amounts[k]) LG_CHECK(lg_series_values(t->frame, amounts[k], &cases->arena, &numbers));
    for (int64_t v = 0; v < formula->n_variables; v++)
        LG_CHECK(check_variable(cases, formula->variables[v].node));
    for (int64_t k = 0; k < formula->n_offsets; k++)
        LG_CHECK(check_variable(cases, formula->offsets[k].node));
    if (lg_is_call(outcome, LG_CALL_COUNTS)) {
        LG_CHECK(
            lg_evaluate_numbers(&cases->scope, outcome->arguments[0], &cases->arena, &numbers));
        outcome = outcome->arguments[1];
    } else if (!t->trials && lg_node_is_text(&cases->scope, outcome)) {
        return LOGIT_OK;
    }
    return lg_evaluate_numbers(&cases->scope, lg_node_unordered(outcome), &cases->arena, &numbers);
}

static logit_status_t check_schema(const lg_schema_t *schema, lg_model_frame_t *t)
{
    const lg_value_counts_t *columns = lg_schema_columns(schema);
    const lg_value_count_t *names = schema->tables[LG_MISSING_TABLE].entries;
    LG_CHECK(lg_schema_check_size(schema));
    LG_CHECK(check_texts(t));
    LG_CHECK(lg_check_ids(t->design, &t->cases, schema->summaries));
    LG_CHECK(lg_check_codes(t->design, &t->cases, schema->summaries));
    if (schema->error) return lg_fail(schema->error, "%s", schema->message);
    for (int64_t c = 0; c < lg_schema_n_columns(schema); c++)
        if (columns[c].flags & LG_COUNTS_TRUNCATED) return refuse_too_many_values(names[c].text);
    return LOGIT_OK;
}

/* The frame has all the column's levels in order; the table of counts says which are in the rows
 * used. */
static logit_status_t levels_of_column(const lg_value_counts_t *table, const lg_series_t *column,
                                       lg_complete_cases_t *cases, lg_levels_t *levels)
{
    const lg_factor_t *texts = lg_series_texts(column);
    lg_factor_t all;
    bool *occurs;
    LG_CHECK(lg_series_factor(cases->scope.frame, column, &cases->arena, &all));
    LG_CHECK(LG_TAKE_ZEROED(&cases->arena, occurs, all.n_levels));
    for (int64_t i = 0; i < cases->n; i++)
        if (all.codes[i] >= 0)
            occurs[all.codes[i]] |=
                lg_hash_map_find_text(&table->map, texts->levels[texts->codes[i]]) >= 0;
    for (int64_t k = 0; k < all.n_levels; k++)
        if (occurs[k]) levels->names[levels->count++] = all.levels[k];
    return LOGIT_OK;
}

static logit_status_t learn_levels(const lg_value_counts_t *table, lg_design_t *design, int64_t v,
                                   lg_complete_cases_t *cases)
{
    const lg_variable_t *variable = &design->formula.variables[v];
    if (!lg_node_is_factor(&cases->scope, variable->node)) return lg_take_given_levels(design, v);
    if (table->flags & LG_COUNTS_TRUNCATED) return refuse_too_many_values(variable->label);
    lg_levels_t levels = {0};
    LG_CHECK(LG_TAKE(&cases->arena, levels.names, table->n_entries));
    const lg_series_t *column = lg_node_series(&cases->scope, lg_node_unordered(variable->node));
    if (column && lg_series_texts(column)->codes) {
        LG_CHECK(levels_of_column(table, column, cases, &levels));
    } else {
        lg_value_count_t *entries;
        const bool is_text = lg_is_call(lg_node_unordered(variable->node), LG_CALL_IF_ELSE) &&
                             lg_node_is_labelled(variable->node);
        LG_CHECK(sorted_entries(table, is_text ? by_text : by_number, &cases->arena, &entries));
        for (; levels.count < table->n_entries; levels.count++)
            levels.names[levels.count] = entries[levels.count].text;
    }
    LG_CHECK(lg_order_levels(variable, &levels));
    return lg_keep_levels(design, v, &levels);
}

static logit_status_t learn_event(const lg_schema_t *schema, lg_design_t *design,
                                  const lg_scope_t *scope, const logit_options_t *options)
{
    const lg_value_counts_t *table = &schema->tables[LG_OUTCOME_TABLE];
    const lg_node_t *node = lg_node_unordered(design->formula.outcome.node);
    const lg_series_t *column = lg_node_series(scope, node);
    logit_status_t status = LOGIT_OK;
    lg_series_t series = {column ? column->name : design->formula.outcome.label};
    logit_frame_t *distinct = NULL;
    lg_outcome_t outcome;
    LG_TRY(new_distinct_frame(schema, 1, table, &distinct));
    LG_TRY(lg_node_is_text(scope, node) ? distinct_texts(table, distinct, &series)
                                        : distinct_numbers(table, distinct, &series.numbers));
    LG_TRY(lg_series_outcome(distinct, &series, lg_option_text(options, LG_OPT_event), NULL,
                             &distinct->arena, &outcome));
    LG_TRY(lg_design_keep_event(design, outcome));
done:
    logit_frame_free(distinct);
    return status;
}

static logit_status_t record_missing_counts(const lg_schema_t *schema, lg_design_t *design)
{
    const lg_value_counts_t *gaps = &schema->tables[LG_MISSING_TABLE];
    for (int64_t c = 0; c < gaps->n_entries; c++)
        LG_CHECK(
            lg_design_add_missing_count(design, gaps->entries[c].text, gaps->entries[c].count));
    return lg_design_count_rows(design, schema->n_rows, schema->n_used);
}

logit_status_t lg_schema_finish_design(const lg_schema_t *schema, lg_design_t *design,
                                       const logit_options_t *options)
{
    logit_status_t status = LOGIT_OK;
    logit_frame_t *distinct = NULL;
    lg_model_frame_t t = {0};
    LG_TRY(lg_design_name_columns(design, options));
    LG_TRY(record_missing_counts(schema, design));
    LG_TRY(distinct_columns(schema, &distinct));
    LG_TRY(lg_model_frame_start(design, distinct, &t));
    LG_TRY(lg_check_outcome(design, &t.cases.scope, options));
    LG_TRY(check_schema(schema, &t));
    LG_TRY(lg_schema_learn_scalings(schema, design));
    for (int64_t v = 0; v < design->formula.n_variables; v++)
        LG_TRY(learn_levels(&schema->tables[LG_FIRST_VARIABLE_TABLE + v], design, v, &t.cases));
    LG_TRY(lg_choose_references(design, options));
    LG_TRY(lg_design_learn_dialect(design, &t.cases.scope));
    LG_TRY(lg_design_lay_out(design));
    if (!lg_design_counts(design)) LG_TRY(learn_event(schema, design, &t.cases.scope, options));
done:
    lg_arena_free(&t.cases.arena);
    logit_frame_free(distinct);
    return status;
}
