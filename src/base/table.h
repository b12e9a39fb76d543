/* Building tables. */
#ifndef LG_BASE_TABLE_H
#define LG_BASE_TABLE_H

#include "base/memory.h"

#include <liblogit/result.h>

/* How people see a column. Programs always get every digit. */
typedef enum {
    LG_SIGNIFICANT, /* about four significant digits; whole numbers in full */
    LG_P_VALUE,     /* three, and significance stars as in R */
    LG_IF_DEFINED,  /* as the first; a row that would show only such values, all NaN, is left out */
    LG_FIGURES      /* text that is numbers already rounded, and so is set to the right */
} lg_style_t;

typedef struct lg_column {
    const char *name;
    logit_type_t type;
    const char *label; /* the heading for people; NULL for the name */
    lg_style_t style;
} lg_column_t;

struct logit_table {
    int64_t n_rows, n_columns; /* a builder may lower n_rows */
    lg_column_t *columns;
    void **cells;
    lg_arena_t arena;
};

/* Names and labels are copied. Numbers start uninitialised, and texts NULL. */
logit_status_t lg_table_new(int64_t n_columns, const lg_column_t *columns, int64_t n_rows,
                            logit_table_t **out);

/* One field of a record: the member that matches the column's type is read. */
typedef struct lg_field {
    lg_column_t column;
    double number;
    const char *text;
} lg_field_t;

/* A table of one row. */
logit_status_t lg_table_from_fields(int64_t n_fields, const lg_field_t *fields,
                                    logit_table_t **out);

/* A table of the one text column `name`. */
logit_status_t lg_table_of_names(int64_t n, const char *const *names, logit_table_t **out);

static inline double *lg_table_doubles(const logit_table_t *table, int64_t column)
{
    return table->cells[column];
}

static inline int64_t *lg_table_integers(const logit_table_t *table, int64_t column)
{
    return table->cells[column];
}

/* What is stored here must be a literal or live in the table's arena. */
static inline const char **lg_table_texts(const logit_table_t *table, int64_t column)
{
    return table->cells[column];
}

/* Stores `values` in n adjacent columns of doubles. */
static inline void lg_set_cells(logit_table_t *table, int64_t row, int64_t first_column, int64_t n,
                                const double *values)
{
    for (int64_t c = 0; c < n; c++) lg_table_doubles(table, first_column + c)[row] = values[c];
}

/* Stores a copy. */
logit_status_t lg_table_set_text(logit_table_t *table, int64_t column, int64_t row,
                                 const char *text);

/* Adds a row to a table that was made with none. Its texts, which are copied, and its doubles each
 * come in the order of their columns. NULL `numbers` are all NaN. */
logit_status_t lg_table_append(logit_table_t *table, const char *const *texts,
                               const double *numbers);

/* A view of n rows, which is never freed. */
logit_status_t lg_table_slice(const logit_table_t *table, int64_t first, int64_t n,
                              lg_arena_t *arena, logit_table_t *out);

/* These give -1 if there is none. A row's key is the text in its first column. */
int64_t lg_table_find_column(const logit_table_t *table, const char *name);
int64_t lg_table_find_row(const logit_table_t *table, const char *key);

/* As logit_table_doubles() and its kin, but a name that is not there leaves no message. */
const double *lg_column_doubles(const logit_table_t *table, const char *column);
const int64_t *lg_column_integers(const logit_table_t *table, const char *column);
const char *const *lg_column_texts(const logit_table_t *table, const char *column);
double lg_table_number(const logit_table_t *table, const char *key, const char *column);

#endif
