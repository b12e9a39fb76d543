/* Tables and results for programs. logit_shape_t describes the layout. */
#include "io/json.h"
#include "io/write.h"

static json_t *cell_value(const logit_table_t *table, int64_t column, int64_t row)
{
    switch (table->columns[column].type) {
    case LOGIT_TEXT: return lg_json_text(lg_table_texts(table, column)[row]);
    case LOGIT_INTEGER: return json_integer(lg_table_integers(table, column)[row]);
    default: return lg_json_number(lg_table_doubles(table, column)[row]);
    }
}

static json_t *with_fields(json_t *object, const logit_table_t *table, int64_t row,
                           int64_t first_column)
{
    for (int64_t c = first_column; c < table->n_columns; c++)
        object = lg_json_set(object, table->columns[c].name, cell_value(table, c, row));
    return object;
}

static json_t *with_keyed_rows(json_t *object, const logit_table_t *table)
{
    for (int64_t row = 0; row < table->n_rows; row++)
        object = lg_json_set(object, lg_table_texts(table, 0)[row],
                             with_fields(json_object(), table, row, 1));
    return object;
}

static json_t *row_list(const logit_table_t *table)
{
    json_t *list = json_array();
    for (int64_t row = 0; row < table->n_rows; row++)
        list = lg_json_append(list, with_fields(json_object(), table, row, 0));
    return list;
}

static json_t *result_object(const logit_result_t *result);

static json_t *with_part(json_t *object, const lg_part_t *part)
{
    switch (part->shape) {
    case LOGIT_FIELDS: return with_fields(object, part->table, 0, 0);
    case LOGIT_MEMBERS: return with_keyed_rows(object, part->table);
    case LOGIT_RECORD:
        return lg_json_set(object, part->name, with_fields(json_object(), part->table, 0, 0));
    case LOGIT_KEYED:
        return lg_json_set(object, part->name, with_keyed_rows(json_object(), part->table));
    case LOGIT_CHILD: return lg_json_set(object, part->name, result_object(part->child));
    default: return lg_json_set(object, part->name, row_list(part->table));
    }
}

static json_t *result_object(const logit_result_t *result)
{
    json_t *object = json_object();
    for (int64_t k = 0; k < result->n_parts; k++) object = with_part(object, &result->parts[k]);
    if (!logit_result_note(result, 0)) return object;
    json_t *notes = json_array();
    for (int64_t k = 0; logit_result_note(result, k); k++)
        notes = lg_json_append(notes, json_string(logit_result_note(result, k)));
    return lg_json_set(object, "notes", notes);
}

void lg_write_table_json(const logit_table_t *table, lg_text_t *text)
{
    lg_json_write(row_list(table), text);
}

void lg_write_result_json(const logit_result_t *result, lg_text_t *text)
{
    lg_json_write(result_object(result), text);
}
