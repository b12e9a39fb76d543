#include "base/result.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

logit_status_t lg_result_new(logit_result_t **out)
{
    return LG_NEW_ZEROED(*out, 1);
}

void logit_result_free(logit_result_t *result)
{
    if (!result) return;
    for (int64_t k = 0; k < result->n_parts; k++) {
        logit_table_free(result->parts[k].table);
        logit_result_free(result->parts[k].child);
    }
    lg_arena_free(&result->arena);
    lg_free(result);
}

logit_status_t lg_result_finish(logit_status_t status, logit_result_t *result, logit_result_t **out)
{
    if (status == LOGIT_OK) status = result->status;
    *out = status == LOGIT_OK ? result : NULL;
    if (status != LOGIT_OK) logit_result_free(result);
    return status;
}

/* Notes whether an allocation failed, and says whether the result is still whole. */
static bool got(logit_result_t *result, const void *allocation)
{
    if (!allocation) result->status = LOGIT_ERR_MEMORY;
    return result->status == LOGIT_OK;
}

static void add_part(logit_result_t *result, lg_part_t part)
{
    lg_part_t *parts = lg_arena_grow(&result->arena, result->parts, result->n_parts, sizeof part);
    part.name = lg_arena_copy(&result->arena, part.name);
    if (got(result, parts) && got(result, part.name)) {
        result->parts = parts;
        parts[result->n_parts++] = part;
    } else {
        logit_table_free(part.table);
        logit_result_free(part.child);
    }
}

static void add_table(logit_result_t *result, const char *name, logit_shape_t shape,
                      logit_table_t *table)
{
    got(result, table);
    add_part(result, (lg_part_t){name, shape, .table = table});
}

logit_table_t *lg_result_new_table(logit_result_t *result, const char *name, logit_shape_t shape,
                                   int64_t n_columns, const lg_column_t *columns, int64_t n_rows)
{
    logit_table_t *table;
    lg_table_new(n_columns, columns, n_rows, &table);
    add_table(result, name, shape, table);
    return result->status == LOGIT_OK ? table : NULL;
}

void lg_result_add_fields(logit_result_t *result, const char *name, logit_shape_t shape,
                          int64_t n_fields, const lg_field_t *fields)
{
    logit_table_t *table;
    lg_table_from_fields(n_fields, fields, &table);
    add_table(result, name, shape, table);
}

void lg_result_add_child(logit_result_t *result, const char *name, logit_result_t *child)
{
    got(result, child);
    add_part(result, (lg_part_t){name, LOGIT_CHILD, .child = child});
}

static void add_passage(logit_result_t *result, lg_passage_t passage)
{
    lg_arena_t *arena = &result->arena;
    if (passage.text) {
        lg_text_t shown = {0};
        lg_text_add_printable(&shown, passage.text);
        lg_text_keep(&shown, arena, &passage.text);
        got(result, passage.text);
    }
    if (passage.columns) got(result, passage.columns = lg_arena_copy(arena, passage.columns));
    lg_passage_t *passages =
        lg_arena_grow(arena, result->passages, result->n_passages, sizeof passage);
    if (!got(result, passages)) return;
    result->passages = passages;
    passages[result->n_passages++] = passage;
}

static void add_line(logit_result_t *result, bool is_note, const char *format, va_list arguments)
{
    lg_text_t text = {0};
    char *line = NULL;
    lg_text_vprintf(&text, format, arguments);
    lg_text_finish(&text, &line);
    if (got(result, line)) add_passage(result, (lg_passage_t){line, -1, .is_note = is_note});
    lg_free(line);
}

void lg_result_say(logit_result_t *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_line(result, false, format, arguments);
    va_end(arguments);
}

void lg_result_heading(logit_result_t *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lg_result_say(result, "%s", "");
    add_line(result, false, format, arguments);
    va_end(arguments);
}

void lg_result_note(logit_result_t *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_line(result, true, format, arguments);
    va_end(arguments);
}

void lg_result_show(logit_result_t *result, const char *title, const char *columns)
{
    lg_result_show_from(result, title, columns, 0);
}

void lg_result_show_from(logit_result_t *result, const char *title, const char *columns,
                         int64_t first_row)
{
    add_passage(result, (lg_passage_t){title, result->n_parts - 1, columns, false, first_row});
}

int64_t logit_result_n_parts(const logit_result_t *result)
{
    return result ? result->n_parts : 0;
}

logit_shape_t logit_result_shape(const logit_result_t *result, int64_t part)
{
    const bool exists = result && part >= 0 && part < result->n_parts;
    return exists ? result->parts[part].shape : LOGIT_NO_PART;
}

const char *logit_result_name(const logit_result_t *result, int64_t part)
{
    return logit_result_shape(result, part) ? result->parts[part].name : NULL;
}

static lg_part_t find_part(const logit_result_t *result, const char *name)
{
    for (int64_t k = 0; name && k < logit_result_n_parts(result); k++)
        if (!strcmp(result->parts[k].name, name)) return result->parts[k];
    return (lg_part_t){0};
}

const logit_table_t *lg_result_table(const logit_result_t *result, const char *name)
{
    return find_part(result, name).table;
}

const logit_result_t *lg_result_child(const logit_result_t *result, const char *name)
{
    return find_part(result, name).child;
}

lg_cell_address_t lg_result_find(const logit_result_t *result, const char *member,
                                 const char *field)
{
    for (int64_t k = 0; member && k < logit_result_n_parts(result); k++) {
        const lg_part_t *part = &result->parts[k];
        if (part->shape == LOGIT_FIELDS && !field && lg_table_find_column(part->table, member) >= 0)
            return (lg_cell_address_t){part->table, NULL, member};
        if (part->shape == LOGIT_MEMBERS && lg_table_find_row(part->table, member) >= 0)
            return (lg_cell_address_t){part->table, member, field};
        if (strcmp(part->name, member) != 0) continue;
        if (part->shape == LOGIT_RECORD) return (lg_cell_address_t){part->table, NULL, field};
        if (part->shape == LOGIT_CHILD) return lg_result_find(part->child, field, NULL);
    }
    return (lg_cell_address_t){0};
}

double lg_result_number(const logit_result_t *result, const char *member, const char *field)
{
    const lg_cell_address_t cell = lg_result_find(result, member, field);
    return lg_table_number(cell.table, cell.key, cell.column);
}

const char *logit_result_note(const logit_result_t *result, int64_t index)
{
    for (int64_t k = 0; result && k < result->n_passages; k++)
        if (result->passages[k].is_note && index-- == 0) return result->passages[k].text;
    return NULL;
}
