/* The member "reading" of a model file: how new rows are to be read. */
#include "io/model/model_file.h"

static const char *const code_lists[] = {"not_missing", "missing"};
enum { NUMBERS, TEXT, FLOATS, DATES };
static const char *const type_lists[] = {"numbers", "text", "floats", "dates"};

static int list_of(const lg_column_type_t *type)
{
    return type->is_date ? DATES : type->is_single ? FLOATS : type->is_text ? TEXT : NUMBERS;
}

static void write_codes(lg_json_t *json, lg_codes_t codes, bool is_missing)
{
    int64_t n_written = 0;
    for (int64_t k = 0; k < codes.count; k++) {
        const lg_code_t *code = &codes.items[k];
        if (code->is_missing != is_missing) continue;
        if (!n_written++) lg_json_open(json, code_lists[is_missing], '[');
        lg_json_open(json, NULL, '{');
        if (code->column) lg_json_text(json, "column", code->column);
        lg_json_text(json, "value", code->text);
        lg_json_close(json, '}');
    }
    if (n_written) lg_json_close(json, ']');
}

static void write_types(lg_json_t *json, const lg_dialect_t *dialect, int list)
{
    int64_t n_written = 0;
    for (int64_t k = 0; k < dialect->n_types; k++) {
        if (list_of(&dialect->types[k]) != list) continue;
        if (!n_written++) lg_json_open(json, type_lists[list], '[');
        lg_json_text(json, NULL, dialect->types[k].column);
    }
    if (n_written) lg_json_close(json, ']');
}

static void write_values(lg_json_t *json, const lg_dialect_t *dialect)
{
    int64_t n_written = 0;
    for (int64_t k = 0; k < dialect->n_types; k++) {
        const lg_column_type_t *type = &dialect->types[k];
        if (!type->n_values) continue;
        if (!n_written++) lg_json_open(json, "values", '{');
        lg_json_texts(json, type->column, type->n_values, type->values);
    }
    if (n_written) lg_json_close(json, '}');
}

void lg_write_dialect(lg_json_t *json, const lg_design_t *design)
{
    const lg_dialect_t *dialect = &design->dialect;
    const char mark = lg_dialect_mark(dialect);
    if (!dialect->codes.count && !dialect->n_types && !mark && !dialect->n_unnamed &&
        !dialect->lacks_mark && !design->n_left_out)
        return;
    lg_json_open(json, "reading", '{');
    for (int k = 1; k >= 0; k--) write_codes(json, dialect->codes, k);
    for (int k = LG_COUNT(type_lists) - 1; k >= 0; k--) write_types(json, dialect, k);
    write_values(json, dialect);
    if (dialect->lacks_mark) lg_json_text(json, "decimal", "unknown");
    if (mark) lg_json_text(json, "decimal", mark == '.' ? "point" : "comma");
    if (mark && dialect->separator)
        lg_json_text(json, "separator", (char[]){dialect->separator, 0});
    if (dialect->n_unnamed) lg_json_integer(json, "unnamed_columns", dialect->n_unnamed);
    if (design->n_left_out) lg_json_texts(json, "row_names", design->n_left_out, design->left_out);
    lg_json_close(json, '}');
}

static logit_status_t read_codes(const json_t *record, bool is_missing, lg_dialect_t *dialect,
                                 lg_arena_t *arena)
{
    const json_t *list = NULL;
    LG_CHECK(lg_member(record, code_lists[is_missing], JSON_ARRAY, &list));
    for (size_t k = 0; k < json_array_size(list); k++) {
        const json_t *code = json_array_get(list, k), *column = NULL, *value = NULL;
        LG_CHECK(lg_member(code, "column", JSON_STRING, &column));
        LG_CHECK(lg_member(code, "value", JSON_STRING, &value));
        if (!value)
            return lg_damaged("\"%s\" must list objects of a \"value\" and any \"column\"",
                              code_lists[is_missing]);
        LG_CHECK(lg_check_members(code, "column value"));
        LG_CHECK(lg_dialect_add_code(dialect, json_string_value(column), json_string_value(value),
                                     is_missing, arena));
    }
    return LOGIT_OK;
}

static logit_status_t read_types(const json_t *record, int kind, lg_design_t *design)
{
    const json_t *list = NULL, *values = NULL;
    const char **columns;
    int64_t count, n_listed = 0;
    LG_CHECK(lg_member(record, type_lists[kind], JSON_ARRAY, &list));
    LG_CHECK(lg_read_names(list, type_lists[kind], &design->arena, &count, &columns));
    if (kind == TEXT) LG_CHECK(lg_member(record, "values", JSON_OBJECT, &values));
    for (int64_t k = 0; k < count; k++) {
        lg_column_type_t type = {columns[k], kind == TEXT, kind == FLOATS,
                                 .is_date = kind == DATES};
        const json_t *own = NULL;
        LG_CHECK(lg_member(values, type.column, JSON_ARRAY, &own));
        LG_CHECK(lg_read_names(own, "values", &design->arena, &type.n_values, &type.values));
        LG_CHECK(lg_dialect_add_type(&design->dialect, type, &design->arena));
        n_listed += own != NULL;
    }
    if (n_listed == (int64_t)json_object_size(values)) return LOGIT_OK;
    return lg_damaged("\"values\" has a column that \"text\" does not list");
}

static logit_status_t read_layout(const json_t *record, lg_design_t *design)
{
    lg_dialect_t *dialect = &design->dialect;
    const char *decimal = NULL, *separator = "";
    LG_CHECK(lg_member_text(record, "decimal", &design->arena, &decimal));
    LG_CHECK(lg_member_text(record, "separator", &design->arena, &separator));
    LG_CHECK(lg_member_count(record, "unnamed_columns", LG_MAX_COLUMNS, &dialect->n_unnamed));
    if (decimal) dialect->lacks_mark = !strcmp(decimal, "unknown");
    if (dialect->lacks_mark) decimal = NULL;
    if (decimal && strcmp(decimal, "point") != 0 && strcmp(decimal, "comma") != 0)
        return lg_damaged("\"decimal\" must be \"point\", \"comma\" or \"unknown\"");
    if (!strstr(",;\t|", separator) || strlen(separator) > 1)
        return lg_damaged("\"separator\" must be a comma, a semicolon, a tab or a bar");
    if (decimal) dialect->marks = *decimal == 'p' ? LG_TELLING_POINTS : LG_COMMAS;
    dialect->separator = *separator;
    return LOGIT_OK;
}

logit_status_t lg_read_dialect(const json_t *file, lg_design_t *design)
{
    const json_t *record = NULL, *row_names = NULL;
    LG_CHECK(lg_member(file, "reading", JSON_OBJECT, &record));
    design->dialect.lacks_mark = json_real_value(json_object_get(file, "format")) == 1;
    if (!record) return LOGIT_OK;
    LG_CHECK(lg_check_members(
        record, "missing not_missing text numbers floats dates values decimal separator "
                "unnamed_columns row_names"));
    for (int k = 1; k >= 0; k--) LG_CHECK(read_codes(record, k, &design->dialect, &design->arena));
    for (int k = LG_COUNT(type_lists) - 1; k >= 0; k--) LG_CHECK(read_types(record, k, design));
    LG_CHECK(lg_member(record, "row_names", JSON_ARRAY, &row_names));
    LG_CHECK(lg_read_names(row_names, "row_names", &design->arena, &design->n_left_out,
                           &design->left_out));
    return read_layout(record, design);
}

logit_status_t lg_read_model_codes(const json_t *file, logit_model_t *model)
{
    const json_t *record = NULL;
    LG_CHECK(lg_member(file, "reading", JSON_OBJECT, &record));
    if (record) LG_CHECK(lg_check_members(record, "missing not_missing"));
    for (int k = 1; k >= 0; k--) LG_CHECK(read_codes(record, k, &model->dialect, &model->arena));
    return LOGIT_OK;
}
