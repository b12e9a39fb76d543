/* What a design learns about how its rows are written. */
#include "data/build.h"

#include <math.h>
#include <string.h>

typedef logit_status_t visitor_t(void *context, const lg_node_t *column, const char *text);

/* Visits each text in quotes that the formula gives as a value of a column: in a test, or as a
 * level in factor() or relevel(). */
static logit_status_t visit_texts(const lg_node_t *node, bool only_tests, visitor_t *visit,
                                  void *context)
{
    const bool is_test = node->kind == LG_NODE_CHAIN && node->arguments[0];
    const lg_node_t *list = node->arguments[1];
    if (list && (is_test || (!only_tests && (lg_is_call(node, LG_CALL_FACTOR) ||
                                             lg_is_call(node, LG_CALL_RELEVEL))))) {
        const lg_node_t *column = lg_node_unordered(node->arguments[0]);
        for (const lg_node_t *item = lg_first_item(list); item; item = lg_next_item(list, item))
            if (column->kind == LG_NODE_NAME &&
                (item->kind == LG_NODE_STRING ||
                 (only_tests && node->arguments[0]->type == LG_TYPE_FACTOR)))
                LG_CHECK(visit(context, column, item->text));
    }
    for (node = node->first; node; node = node->next)
        LG_CHECK(visit_texts(node, only_tests, visit, context));
    return LOGIT_OK;
}

static logit_status_t visit_formula(const lg_formula_t *formula, bool only_tests, visitor_t *visit,
                                    void *context)
{
    for (int64_t v = 0; v < formula->n_variables; v++)
        LG_CHECK(visit_texts(formula->variables[v].node, only_tests, visit, context));
    return LOGIT_OK;
}

/* A level such as NA is data in its column, unless an option says otherwise. */
static logit_status_t keep_level(void *context, const lg_node_t *column, const char *level)
{
    lg_design_t *design = context;
    lg_codes_t codes;
    if (!*level || !lg_cell_is_missing(lg_cell_of(level))) return LOGIT_OK;
    LG_CHECK(lg_dialect_codes(&design->dialect, column->text, &design->arena, &codes));
    if (lg_codes_find(codes, lg_cell_of(level), NAN)) return LOGIT_OK;
    return lg_dialect_add_code(&design->dialect, column->text, level, false, &design->arena);
}

logit_status_t lg_design_keep_named_levels(lg_design_t *design)
{
    return visit_formula(&design->formula, false, keep_level, design);
}

typedef struct {
    lg_design_t *design;
    const lg_scope_t *scope;
    lg_arena_t scratch;
} training_t;

/* The values of a column of categories. Ids, notes and long lists of codes get none: new rows bring
 * new ones, and a list of them in the model's file would point to patients. */
static logit_status_t list_categories(training_t *training, const lg_series_t *series,
                                      lg_column_type_t *type)
{
    enum { MOST_CATEGORIES = 50, FEWEST_ROWS_EACH = 5 };
    const logit_frame_t *frame = training->scope->frame;
    const lg_factor_t *factor = &series->factor;
    const lg_series_t *cluster = NULL;
    int64_t n_rows = 0;
    bool *occurs;
    if (training->design->cluster &&
        lg_frame_find(frame, training->design->cluster, &cluster) == LOGIT_OK && cluster == series)
        return LOGIT_OK;
    LG_CHECK(LG_TAKE_ZEROED(&training->scratch, occurs, factor->n_levels));
    LG_CHECK(LG_TAKE(&training->scratch, type->values, factor->n_levels));
    for (int64_t i = 0; i < frame->n_rows; i++) {
        const int32_t code = factor->codes[i];
        if (code < 0) continue;
        occurs[code] = true;
        n_rows += series->counts ? series->counts[code] : 1;
    }
    for (int64_t k = 0; k < factor->n_levels; k++)
        if (occurs[k]) type->values[type->n_values++] = factor->levels[k];
    if (type->n_values > MOST_CATEGORIES || n_rows < FEWEST_ROWS_EACH * type->n_values)
        type->n_values = 0;
    return LOGIT_OK;
}

static logit_status_t keep_type(void *context, const lg_node_t *column, const char *text)
{
    (void)text;
    training_t *training = context;
    const lg_series_t *series = training->scope->series[column->slot];
    lg_column_type_t type = {column->text, !series->numbers, series->single};
    if (type.is_text) {
        if (lg_levels_are_logical(series->factor.n_levels, series->factor.levels)) return LOGIT_OK;
        LG_CHECK(list_categories(training, series, &type));
    }
    return lg_dialect_add_type(&training->design->dialect, type, &training->design->arena);
}

/* A value that the formula names is expected, even if no row had it. */
static logit_status_t keep_named_value(void *context, const lg_node_t *column, const char *text)
{
    training_t *training = context;
    lg_dialect_t *dialect = &training->design->dialect;
    const lg_column_type_t *old = lg_dialect_type(dialect, column->text);
    if (!old || !old->n_values || !text || lg_level_find(old->n_values, old->values, text) >= 0)
        return LOGIT_OK;
    lg_column_type_t type = *old;
    LG_CHECK(LG_TAKE(&training->scratch, type.values, old->n_values + 1));
    memcpy(type.values, old->values, (size_t)old->n_values * sizeof *type.values);
    type.values[type.n_values++] = text;
    return lg_dialect_add_type(dialect, type, &training->design->arena);
}

/* The columns of floats whose precision can matter: in a test or a factor, or against a code. */
static logit_status_t keep_floats(training_t *training, const lg_node_t *node, bool matters)
{
    matters |= node->type == LG_TYPE_TRUTH || node->type == LG_TYPE_FACTOR;
    if (node->kind == LG_NODE_NAME && matters && training->scope->series[node->slot]->single)
        LG_CHECK(keep_type(training, node, NULL));
    for (node = node->first; node; node = node->next)
        LG_CHECK(keep_floats(training, node, matters));
    return LOGIT_OK;
}

/* Of a column whose type no level or test records. */
static logit_status_t keep_plain_type(training_t *training, const lg_node_t *node, bool is_date)
{
    const lg_series_t *series = lg_node_series(training->scope, node = lg_node_unordered(node));
    lg_design_t *design = training->design;
    if (!series || series->numbers ||
        lg_levels_are_logical(series->factor.n_levels, series->factor.levels) ||
        (!is_date && lg_dialect_type(&design->dialect, node->text)))
        return LOGIT_OK;
    const lg_column_type_t type = {node->text, !is_date, .is_date = is_date};
    return lg_dialect_add_type(&design->dialect, type, &design->arena);
}

static logit_status_t keep_other_types(training_t *training, const lg_node_t *node)
{
    const bool has_dates = lg_joins_dates(training->scope, node);
    const bool takes_text = lg_is_call(node, LG_CALL_IS_NA) || lg_is_call(node, LG_CALL_IF_ELSE);
    for (const lg_node_t *child = node->first; child; child = child->next) {
        if (has_dates || takes_text) LG_CHECK(keep_plain_type(training, child, has_dates));
        LG_CHECK(keep_other_types(training, child));
    }
    return LOGIT_OK;
}

static logit_status_t keep_types(training_t *training)
{
    const lg_formula_t *formula = &training->design->formula;
    const bool has_codes = training->design->dialect.codes.count;
    for (int64_t v = 0; v < formula->n_variables; v++)
        LG_CHECK(keep_floats(training, formula->variables[v].node, has_codes));
    LG_CHECK(visit_formula(formula, true, keep_type, training));
    for (int64_t v = 0; v < formula->n_variables; v++)
        LG_CHECK(keep_other_types(training, formula->variables[v].node));
    for (int64_t k = 0; k < formula->n_offsets; k++)
        LG_CHECK(keep_other_types(training, formula->offsets[k].node));
    return visit_formula(formula, true, keep_named_value, training);
}

logit_status_t lg_design_learn_dialect(lg_design_t *design, const lg_scope_t *scope)
{
    const lg_formula_t *formula = &design->formula;
    for (int64_t v = 0; v < formula->n_variables; v++) {
        const lg_node_t *column = lg_node_unordered(formula->variables[v].node);
        for (int64_t k = 0; column->kind == LG_NODE_NAME && k < design->levels[v].count; k++)
            LG_CHECK(keep_level(design, column, design->levels[v].names[k]));
    }
    training_t training = {design, scope};
    const logit_status_t status = keep_types(&training);
    lg_arena_free(&training.scratch);
    return status;
}

static bool reads_dates(const lg_design_t *design, const lg_scope_t *scope, const lg_node_t *node)
{
    const lg_column_type_t *type =
        node->kind == LG_NODE_NAME ? lg_dialect_type(&design->dialect, node->text) : NULL;
    bool found = lg_is_call(node, LG_CALL_DATE) || lg_is_call(node, LG_CALL_DIFFTIME) ||
                 (type && type->is_date) || (scope && lg_joins_dates(scope, node));
    for (node = node->first; node && !found; node = node->next)
        found = reads_dates(design, scope, node);
    return found;
}

logit_status_t lg_refuse_dates_in(const lg_design_t *design, const lg_scope_t *scope,
                                  const lg_node_t *variable, const char *what)
{
    if (!reads_dates(design, scope, variable)) return LOGIT_OK;
    return lg_fail_in(variable, LOGIT_ERR_BAD_FORMULA,
                      "%s cannot use dates; give this term's values as a column of the data", what);
}

logit_status_t lg_refuse_dates(const lg_design_t *design, const lg_scope_t *scope, const char *what)
{
    for (int64_t v = 0; design && v < design->formula.n_variables; v++)
        LG_CHECK(lg_refuse_dates_in(design, scope, design->formula.variables[v].node, what));
    return LOGIT_OK;
}
