#include "base/table.h"

#include <math.h>
#include <string.h>

enum { LONG_COLUMN = 4096 };

/* `cells` is room for them, or NULL to take some. */
static logit_status_t add_column(logit_table_t *table, const lg_column_t *column, void *cells)
{
    lg_arena_t *arena = &table->arena;
    lg_column_t *copy = &table->columns[table->n_columns];
    *copy = *column;
    LG_CHECK(LG_GOT(copy->name = lg_arena_copy(arena, column->name)));
    LG_CHECK(
        LG_GOT(copy->label = column->label ? lg_arena_copy(arena, column->label) : copy->name));
    if (!cells)
        cells = column->type == LOGIT_TEXT
                    ? lg_arena_take_zeroed(arena, table->n_rows, sizeof(char *))
                    : lg_arena_take(arena, table->n_rows, sizeof(double));
    table->cells[table->n_columns++] = cells;
    return LG_GOT(cells);
}

/* On failure too, *out is the caller's to release. */
static logit_status_t start_table(int64_t n_columns, int64_t n_rows, logit_table_t **out)
{
    LG_CHECK(LG_NEW_ZEROED(*out, 1));
    logit_table_t *table = *out;
    table->n_rows = n_rows;
    LG_CHECK(LG_TAKE(&table->arena, table->columns, n_columns));
    return LG_TAKE(&table->arena, table->cells, n_columns);
}

static logit_status_t hand_over(logit_status_t status, logit_table_t *table, logit_table_t **out)
{
    *out = status == LOGIT_OK ? table : NULL;
    if (status != LOGIT_OK) logit_table_free(table);
    return status;
}

logit_status_t lg_table_new(int64_t n_columns, const lg_column_t *columns, int64_t n_rows,
                            logit_table_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_table_t *table = NULL;
    LG_TRY(start_table(n_columns, n_rows, &table));
    /* Long columns of numbers share one block, which can have huge pages. */
    const int64_t stride = lg_column_stride(n_rows);
    int64_t n_shared = 0;
    for (int64_t c = 0; n_rows >= LONG_COLUMN && c < n_columns; c++)
        n_shared += columns[c].type != LOGIT_TEXT;
    double *block = NULL;
    if (n_shared)
        LG_TRY(
            LG_GOT(block = lg_arena_take(&table->arena, stride, (size_t)n_shared * sizeof *block)));
    for (int64_t c = 0; c < n_columns; c++)
        LG_TRY(add_column(table, &columns[c],
                          block && columns[c].type != LOGIT_TEXT ? block + --n_shared * stride
                                                                 : NULL));
done:
    return hand_over(status, table, out);
}

logit_status_t lg_table_from_fields(int64_t n_fields, const lg_field_t *fields, logit_table_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_table_t *table = NULL;
    LG_TRY(start_table(n_fields, 1, &table));
    for (int64_t c = 0; c < n_fields; c++) {
        LG_TRY(add_column(table, &fields[c].column, NULL));
        switch (fields[c].column.type) {
        case LOGIT_TEXT: LG_TRY(lg_table_set_text(table, c, 0, fields[c].text)); break;
        case LOGIT_INTEGER: *lg_table_integers(table, c) = (int64_t)fields[c].number; break;
        default: *lg_table_doubles(table, c) = fields[c].number;
        }
    }
done:
    return hand_over(status, table, out);
}

logit_status_t lg_table_set_text(logit_table_t *table, int64_t column, int64_t row,
                                 const char *text)
{
    const char *copy = text ? lg_arena_copy(&table->arena, text) : NULL;
    lg_table_texts(table, column)[row] = copy;
    return LG_GOT(copy || !text);
}

void logit_table_free(logit_table_t *table)
{
    if (!table) return;
    lg_arena_free(&table->arena);
    lg_free(table);
}

logit_status_t lg_table_of_names(int64_t n, const char *const *names, logit_table_t **out)
{
    logit_table_t *table;
    logit_status_t status = lg_table_new(1, &(lg_column_t){"name", LOGIT_TEXT}, n, &table);
    for (int64_t k = 0; k < n && status == LOGIT_OK; k++)
        status = lg_table_set_text(table, 0, k, names[k]);
    return hand_over(status, table, out);
}

logit_status_t lg_table_append(logit_table_t *table, const char *const *texts,
                               const double *numbers)
{
    const int64_t row = table->n_rows;
    for (int64_t c = 0; c < table->n_columns; c++) {
        LG_CHECK(LG_GOT(table->cells[c] =
                            lg_arena_grow(&table->arena, table->cells[c], row, sizeof(double))));
        if (table->columns[c].type == LOGIT_TEXT)
            LG_CHECK(lg_table_set_text(table, c, row, *texts++));
        else
            lg_table_doubles(table, c)[row] = numbers ? *numbers++ : NAN;
    }
    table->n_rows++;
    return LOGIT_OK;
}

logit_status_t lg_table_slice(const logit_table_t *table, int64_t first, int64_t n,
                              lg_arena_t *arena, logit_table_t *out)
{
    *out = (logit_table_t){n, table->n_columns, table->columns};
    LG_CHECK(LG_TAKE(arena, out->cells, table->n_columns));
    for (int64_t c = 0; c < table->n_columns; c++)
        out->cells[c] = table->columns[c].type == LOGIT_TEXT
                            ? (void *)(lg_table_texts(table, c) + first)
                            : lg_table_doubles(table, c) + first; /* integers are as wide */
    return LOGIT_OK;
}

int64_t lg_table_find_column(const logit_table_t *table, const char *name)
{
    for (int64_t c = 0; table && name && c < table->n_columns; c++)
        if (!strcmp(table->columns[c].name, name)) return c;
    return -1;
}

int64_t lg_table_find_row(const logit_table_t *table, const char *key)
{
    if (logit_table_type(table, 0) != LOGIT_TEXT) return -1;
    const char **keys = lg_table_texts(table, 0);
    for (int64_t row = 0; row < table->n_rows; row++)
        if (keys[row] && !strcmp(keys[row], key)) return row;
    return -1;
}

int64_t logit_table_n_rows(const logit_table_t *table)
{
    return table ? table->n_rows : 0;
}

int64_t logit_table_n_columns(const logit_table_t *table)
{
    return table ? table->n_columns : 0;
}

const char *logit_table_name(const logit_table_t *table, int64_t column)
{
    return logit_table_type(table, column) ? table->columns[column].name : NULL;
}

logit_type_t logit_table_type(const logit_table_t *table, int64_t column)
{
    const bool exists = table && column >= 0 && column < table->n_columns;
    return exists ? table->columns[column].type : LOGIT_NO_COLUMN;
}

static const void *cells_of(const logit_table_t *table, const char *name, logit_type_t type)
{
    const int64_t column = lg_table_find_column(table, name);
    return logit_table_type(table, column) == type ? table->cells[column] : NULL;
}

const double *lg_column_doubles(const logit_table_t *table, const char *column)
{
    return cells_of(table, column, LOGIT_DOUBLE);
}

const int64_t *lg_column_integers(const logit_table_t *table, const char *column)
{
    return cells_of(table, column, LOGIT_INTEGER);
}

const char *const *lg_column_texts(const logit_table_t *table, const char *column)
{
    return cells_of(table, column, LOGIT_TEXT);
}

double lg_table_number(const logit_table_t *table, const char *key, const char *column)
{
    const int64_t row = key ? lg_table_find_row(table, key) : 0;
    if (row < 0 || row >= logit_table_n_rows(table)) return NAN;
    const double *doubles = lg_column_doubles(table, column);
    const int64_t *integers = lg_column_integers(table, column);
    return doubles ? doubles[row] : integers ? (double)integers[row] : NAN;
}
