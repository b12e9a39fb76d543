/* Summing a schema over parts. schema_design.c makes a design of it. */
#include "data/schema.h"

#include "data/build.h"
#include "data/dataset.h"
#include "data/given_copies.h"

#include <math.h>

/* How many rounds must be over before the expression can be evaluated. */
static int depth_of(const lg_node_t *node)
{
    int depth = 0;
    for (const lg_node_t *child = node->first; child; child = child->next) {
        const int inner = depth_of(child);
        depth = LG_MAX(depth, inner);
    }
    lg_transform_t given;
    return depth + (lg_is_call(node, LG_CALL_SCALE) && !lg_transform_is_given(node, &given));
}

static int count_rounds(const lg_formula_t *formula)
{
    int count = 1;
    for (int64_t v = 0; v < formula->n_variables + formula->n_offsets; v++) {
        const lg_node_t *node = v < formula->n_variables
                                    ? formula->variables[v].node
                                    : formula->offsets[v - formula->n_variables].node;
        const int needed = depth_of(node) + (node->type == LG_TYPE_FACTOR);
        count = LG_MAX(count, needed);
    }
    return count;
}

logit_status_t lg_schema_learn_scalings(const lg_schema_t *schema, lg_design_t *design)
{
    for (int64_t k = 0; k < design->formula.n_transforms; k++) {
        const lg_node_t *call = design->formula.transforms[k].node;
        lg_transform_t *out = &design->transforms[k];
        if (lg_transform_is_given(call, out) || depth_of(call) > schema->round) continue;
        const logit_status_t status = lg_learn_scaling(schema->moments[k], out);
        if (status != LOGIT_OK) return lg_blame_node(call), status;
    }
    return LOGIT_OK;
}

static unsigned way_of_reading(unsigned clues)
{
    const char mark = lg_decimal_mark(clues, &(lg_notation_t){0});
    return mark == '.' ? LG_COUNTS_BY_POINT : mark ? LG_COUNTS_BY_COMMA : LG_COUNTS_BY_NEITHER;
}

static bool was_read_alike(const lg_schema_t *schema)
{
    const unsigned ways = LG_COUNTS_BY_POINT | LG_COUNTS_BY_COMMA | LG_COUNTS_BY_NEITHER;
    for (int64_t c = 0; c < lg_schema_n_columns(schema); c++) {
        const unsigned flags = lg_schema_columns(schema)[c].flags;
        if (flags & ways & ~way_of_reading(flags)) return false;
    }
    return true;
}

bool lg_schema_is_final(const lg_schema_t *schema)
{
    return was_read_alike(schema) &&
           (schema->round >= schema->n_rounds || schema->error || !schema->n_used);
}

static logit_status_t check_is_summable(lg_design_t *design, const logit_options_t *options)
{
    static const lg_option_t by_row[] = {LG_OPT_cluster,
                                         LG_OPT_time,
                                         LG_OPT_fold_column,
                                         LG_OPT_impute,
                                         LG_OPT_imputation,
                                         LG_OPT_auxiliary,
                                         LG_OPT_impute_iterations,
                                         LG_OPT_strata,
                                         LG_OPT_fpc,
                                         LG_OPT_domain,
                                         LG_OPT_subset};
    for (int k = 0; k < LG_COUNT(by_row); k++)
        if (lg_option_is_set(options, by_row[k]))
            return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s'" LG_NEEDS_ALL_ROWS,
                           lg_option_name(by_row[k]));
    if (design->formula.grouping.node) return lg_fail_remote("a grouping in the formula");
    for (int64_t k = 0; k < design->formula.n_transforms; k++) {
        const lg_node_t *call = design->formula.transforms[k].node;
        if (!lg_transform_is_given(call, &design->transforms[k]) && lg_is_call(call, LG_CALL_CURVE))
            return lg_fail_in(
                call, LOGIT_ERR_BAD_FORMULA,
                "learning a curve needs all the rows at once; for data that is streamed "
                "or in partitions, give its knots, as in rcs(age, c(30, 50, 70)), or use poly(age, "
                "2, raw = TRUE)");
    }
    return LOGIT_OK;
}

logit_status_t lg_schema_start(lg_schema_t *schema, lg_design_t *design,
                               const logit_options_t *options, const lg_schema_t *earlier)
{
    LG_CHECK(check_is_summable(design, options));
    LG_CHECK(lg_design_name_columns(design, options));
    schema->n_rounds = count_rounds(&design->formula);
    schema->round = 1;
    if (!earlier || !was_read_alike(earlier)) return LOGIT_OK;
    schema->round += earlier->round;
    return lg_schema_learn_scalings(earlier, design);
}

logit_status_t lg_schema_check_shape(lg_schema_t *schema, int64_t n_tables, int64_t n_moments)
{
    if (!schema->tables) {
        LG_CHECK(LG_TAKE_ZEROED(&schema->arena, schema->moments, n_moments));
        LG_CHECK(LG_TAKE_ZEROED(&schema->arena, schema->tables, n_tables));
        schema->n_tables = n_tables, schema->n_moments = n_moments;
    }
    if (schema->n_tables == n_tables && schema->n_moments == n_moments) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_ARGUMENT, "the partitions do not have the same columns");
}

logit_status_t lg_schema_add_summary(lg_schema_t *schema, int64_t column,
                                     const lg_column_summary_t *summary, int64_t first)
{
    if (column == schema->n_summaries) {
        LG_CHECK(LG_GROW(&schema->arena, schema->summaries, schema->n_summaries));
        schema->summaries[schema->n_summaries++] = LG_EMPTY_COLUMN_SUMMARY;
    }
    return lg_column_summary_add(&schema->summaries[column], summary, first, &schema->arena);
}

logit_status_t lg_schema_defer_error(lg_schema_t *schema, logit_status_t error, const char *message)
{
    if (error == LOGIT_OK || error == LOGIT_ERR_MEMORY) return error;
    if (schema->error) return LOGIT_OK;
    schema->error = error;
    return LG_GOT(schema->message = lg_arena_copy(&schema->arena, message));
}

void lg_schema_free(lg_schema_t *schema)
{
    for (int64_t k = 0; k < schema->n_tables; k++) lg_hash_map_free(&schema->tables[k].map);
    lg_arena_free(&schema->arena);
    *schema = (lg_schema_t){schema->by_line};
}

/* Lists the levels as they first occur in the `used` rows; or, if declared, all in their order. */
static logit_status_t count_levels(lg_schema_t *schema, lg_value_counts_t *table,
                                   lg_complete_cases_t *cases, const lg_series_t *series,
                                   const bool *used)
{
    const logit_frame_t *frame = cases->scope.frame;
    const lg_factor_t factor = *lg_series_texts(series);
    lg_value_count_t *entries;
    int32_t *order, n_listed = 0;
    LG_CHECK(LG_TAKE_ZEROED(&cases->arena, entries, factor.n_levels));
    LG_CHECK(LG_TAKE(&cases->arena, order, factor.n_levels));
    for (int64_t i = 0; i < frame->n_rows; i++) {
        const int32_t code = factor.codes[i];
        if (code < 0 || (used && !used[i]) || entries[code].count++) continue;
        entries[code].place = schema->by_line ? lg_frame_line(frame, i) : schema->n_rows + i + 1;
        entries[code].value =
            series->numbers ? series->numbers[i] : lg_level_number(factor.levels[code]);
        order[n_listed++] = code;
    }
    for (int32_t k = 0; k < (series->declared ? factor.n_levels : n_listed); k++) {
        const int32_t code = series->declared ? k : order[k];
        entries[code].text = factor.levels[code];
        LG_CHECK(lg_value_counts_add(table, k, entries[code], &schema->arena));
    }
    return LOGIT_OK;
}

static unsigned flags_of(const logit_frame_t *frame, const lg_series_t *series)
{
    if (series->from_texts)
        return series->clues || series->texts.codes ? series->clues | way_of_reading(series->clues)
                                                    : 0;
    if (series->spellings.codes) return 0;
    if (series->numbers) return lg_series_has_numbers(frame, series) ? LG_COUNTS_NUMBERS : 0;
    if (!series->factor.n_levels) return 0;
    return LG_CLUE_WORD | (series->declared ? LG_COUNTS_DECLARED : 0);
}

/* Whether it is numbers whose spellings decide the levels of a factor. */
static bool is_spelt(const lg_model_frame_t *part, const lg_series_t *series)
{
    const lg_formula_t *formula = &part->design->formula;
    for (int64_t v = 0; series->spellings.n_levels && v < formula->n_variables; v++) {
        const lg_node_t *node = formula->variables[v].node;
        if (node->type == LG_TYPE_FACTOR &&
            lg_node_series(&part->cases.scope, lg_node_unordered(node)) == series)
            return true;
    }
    return false;
}

static logit_status_t count_columns(lg_schema_t *schema, lg_model_frame_t *part)
{
    lg_complete_cases_t *cases = &part->cases;
    lg_value_counts_t *columns = schema->tables + schema->n_tables - cases->n_required;
    lg_column_summary_t *summary;
    LG_CHECK(lg_summarize_columns(part->design, cases, &summary));
    for (int64_t c = 0; c < cases->n_required; c++) {
        LG_CHECK(
            lg_schema_add_summary(schema, c, &summary[c], schema->by_line ? 0 : schema->n_rows));
        const lg_series_t *series = cases->required[c];
        const bool spelt = is_spelt(part, series);
        LG_CHECK(lg_value_counts_add(&schema->tables[LG_MISSING_TABLE], c,
                                     (lg_value_count_t){series->name, cases->n_missing[c]},
                                     &schema->arena));
        columns[c].flags |= flags_of(part->frame, series) | (spelt ? LG_COUNTS_SPELT : 0);
        if (spelt || !series->numbers)
            LG_CHECK(count_levels(schema, &columns[c], cases, series, NULL));
    }
    return LOGIT_OK;
}

static logit_status_t count_factor(lg_schema_t *schema, int64_t table, lg_complete_cases_t *cases,
                                   const lg_node_t *node)
{
    const lg_series_t *column = lg_node_series(&cases->scope, lg_node_unordered(node));
    lg_series_t series = {0};
    if (column && column->spellings.codes)
        series = *column;
    else
        LG_CHECK(lg_evaluate_factor(&cases->scope, node, &cases->arena, &series.factor));
    return count_levels(schema, &schema->tables[table], cases, &series, cases->used);
}

/* A scaling that is not yet known makes NaN, which counts for nothing. */
static logit_status_t count_expressions(lg_schema_t *schema, lg_model_frame_t *part)
{
    const lg_formula_t *formula = &part->design->formula;
    lg_complete_cases_t *cases = &part->cases;
    const double *weights = NULL, *x;
    if (part->weights)
        LG_CHECK(lg_series_values(part->frame, part->weights, &cases->arena, &weights));
    for (int64_t k = 0; k < formula->n_transforms; k++) {
        const lg_node_t *call = formula->transforms[k].node;
        lg_transform_t given;
        if (lg_transform_is_given(call, &given)) continue;
        LG_CHECK(lg_evaluate_numbers(&cases->scope, call->arguments[0], &cases->arena, &x));
        lg_scale_sums_add(&schema->moments[k], lg_scale_sums_of(part->frame->n_rows, x, weights));
    }
    for (int64_t v = 0; v < formula->n_variables; v++)
        if (lg_node_is_factor(&cases->scope, formula->variables[v].node))
            LG_CHECK(count_factor(schema, LG_FIRST_VARIABLE_TABLE + v, cases,
                                  formula->variables[v].node));
    if (lg_design_counts(part->design)) return LOGIT_OK;
    return count_factor(schema, LG_OUTCOME_TABLE, cases, formula->outcome.node);
}

logit_status_t lg_schema_add_part(lg_schema_t *schema, const lg_design_t *design,
                                  const logit_frame_t *part, lg_thread_pool_t *pool)
{
    const lg_formula_t *formula = &design->formula;
    logit_status_t status = LOGIT_OK;
    lg_model_frame_t t;
    LG_TRY(lg_model_frame_start(design, part, &t));
    LG_TRY(lg_refuse_stacked_copies(design, part));
    t.cases.finds_ranges = true;
    LG_TRY(lg_cases_select(&t.cases, pool));
    LG_TRY(lg_schema_check_shape(
        schema, LG_FIRST_VARIABLE_TABLE + formula->n_variables + t.cases.n_required,
        formula->n_transforms));
    LG_TRY(count_columns(schema, &t));
    LG_TRY(lg_schema_check_size(schema));
    status = count_expressions(schema, &t);
    LG_TRY(lg_schema_defer_error(schema, status, logit_last_error()));
    schema->n_rows += part->n_rows;
    schema->n_used += t.cases.n;
done:
    lg_arena_free(&t.cases.arena);
    return status;
}

static logit_status_t reread_series(const lg_schema_t *schema, lg_series_t series,
                                    logit_frame_t *frame)
{
    const int64_t c = lg_hash_map_find_text(&schema->tables[LG_MISSING_TABLE].map, series.name);
    const unsigned clues = c < 0 ? series.clues : lg_schema_columns(schema)[c].flags & LG_ALL_CLUES;
    if (!series.from_texts || way_of_reading(clues) == way_of_reading(series.clues))
        return lg_frame_append(frame, series);
    lg_notation_t notation = {0};
    series.clues = clues;
    LG_CHECK(lg_dialect_codes(&frame->base->dialect, series.name, &frame->arena, &notation.codes));
    LG_CHECK(lg_series_reread(frame, LG_AS_GIVEN, &notation, &series));
    return lg_frame_append(frame, series);
}

logit_status_t lg_schema_reread(const lg_schema_t *schema, const logit_frame_t *part,
                                logit_frame_t **out)
{
    bool has_texts = false;
    for (int64_t j = 0; j < part->n_series; j++) has_texts |= part->series[j].from_texts;
    if (!schema || !has_texts) {
        *out = lg_frame_retain(part);
        return LOGIT_OK;
    }
    logit_status_t status = LOGIT_OK;
    logit_frame_t *frame;
    LG_CHECK(logit_frame_new(part->n_rows, &frame));
    frame->base = lg_frame_retain(part);
    for (int64_t j = 0; j < part->n_series; j++)
        LG_TRY(reread_series(schema, part->series[j], frame));
    *out = frame;
    frame = NULL;
done:
    logit_frame_free(frame);
    return status;
}
