/* The public lookups by name, which say what is nearest to a name that is not there. Given no
 * handle, they keep the message of the lookup that gave none. */
#include "base/nearest.h"
#include "base/result.h"

#include <math.h>

static void offer_columns(const logit_table_t *table, lg_nearest_t *nearest)
{
    for (int64_t c = 0; c < table->n_columns; c++)
        lg_nearest_offer(nearest, table->columns[c].name);
}

static void offer_rows(const logit_table_t *table, lg_nearest_t *nearest)
{
    enum { MOST_COMPARED = 10000 };
    if (logit_table_type(table, 0) != LOGIT_TEXT) return;
    for (int64_t row = 0; row < LG_MIN(table->n_rows, MOST_COMPARED); row++)
        if (lg_table_texts(table, 0)[row]) lg_nearest_offer(nearest, lg_table_texts(table, 0)[row]);
}

static lg_nearest_t nearest_to(const char *name)
{
    return (lg_nearest_t){name ? name : ""};
}

static const void *cells_of(const logit_table_t *table, const char *name, logit_type_t type)
{
    static const char *const types[] = {"", "doubles", "integers", "texts"};
    if (!table) return NULL;
    const int64_t column = lg_table_find_column(table, name);
    if (column < 0) {
        lg_nearest_t nearest = nearest_to(name);
        offer_columns(table, &nearest);
        lg_say_not_found(&nearest, "column");
        return NULL;
    }
    if (table->columns[column].type == type) return table->cells[column];
    lg_set_error("column '%.100s' holds %s, not %s", name, types[table->columns[column].type],
                 types[type]);
    return NULL;
}

const double *logit_table_doubles(const logit_table_t *table, const char *column)
{
    return cells_of(table, column, LOGIT_DOUBLE);
}

const int64_t *logit_table_integers(const logit_table_t *table, const char *column)
{
    return cells_of(table, column, LOGIT_INTEGER);
}

const char *const *logit_table_texts(const logit_table_t *table, const char *column)
{
    return cells_of(table, column, LOGIT_TEXT);
}

double logit_table_number(const logit_table_t *table, const char *key, const char *column)
{
    const double number = lg_table_number(table, key, column);
    if (!table || !isnan(number)) return number;
    if (key ? lg_table_find_row(table, key) < 0 : !table->n_rows) {
        lg_nearest_t nearest = nearest_to(key);
        offer_rows(table, &nearest);
        lg_say_not_found(&nearest, "row");
    } else if (cells_of(table, column, LOGIT_DOUBLE)) {
        lg_clear_error();
    }
    return number;
}

static void say_no_part(const logit_result_t *result, const char *name, bool is_child)
{
    lg_nearest_t nearest = nearest_to(name);
    for (int64_t k = 0; k < result->n_parts; k++)
        if (is_child == (result->parts[k].shape == LOGIT_CHILD))
            lg_nearest_offer(&nearest, result->parts[k].name);
    lg_say_not_found(&nearest, is_child ? "further result" : "table");
}

const logit_table_t *logit_result_table(const logit_result_t *result, const char *name)
{
    const logit_table_t *table = lg_result_table(result, name);
    if (result && !table) say_no_part(result, name, false);
    return table;
}

const logit_result_t *logit_result_child(const logit_result_t *result, const char *name)
{
    const logit_result_t *child = lg_result_child(result, name);
    if (result && !child) say_no_part(result, name, true);
    return child;
}

static void say_no_member(const logit_result_t *result, const char *member)
{
    lg_nearest_t nearest = nearest_to(member);
    for (int64_t k = 0; k < result->n_parts; k++) {
        const lg_part_t *part = &result->parts[k];
        if (part->shape == LOGIT_FIELDS)
            offer_columns(part->table, &nearest);
        else if (part->shape == LOGIT_MEMBERS)
            offer_rows(part->table, &nearest);
        else
            lg_nearest_offer(&nearest, part->name);
    }
    if (nearest.best && !nearest.distance)
        lg_set_error("'%.100s' is a table, or a number with no fields", member);
    else
        lg_say_not_found(&nearest, "member");
}

double logit_result_number(const logit_result_t *result, const char *member, const char *field)
{
    const lg_cell_address_t cell = lg_result_find(result, member, field);
    if (result && !cell.table) {
        const logit_result_t *child = lg_result_child(result, member);
        say_no_member(child ? child : result, child ? field : member);
    }
    return logit_table_number(cell.table, cell.key, cell.column);
}
