/* Tables as CSV (RFC 4180, with Unix line ends). */
#include "io/write.h"

#include <math.h>
#include <string.h>

/* A spreadsheet would run text that starts like a formula. A signed number is harmless. */
static bool looks_like_formula(const char *field)
{
    if (*field == '+' || *field == '-') return field[strspn(field + 1, "0123456789.eE+-") + 1];
    return *field && strchr("=@\t\r", *field);
}

static void write_field(const char *field, lg_text_t *text)
{
    const bool quoted = strpbrk(field, ",\"\n\r");
    if (quoted) lg_text_add(text, "\"");
    if (looks_like_formula(field)) lg_text_add(text, "'");
    for (const char *quote; (quote = strchr(field, '"')); field = quote + 1) {
        lg_text_append(text, field, quote - field + 1);
        lg_text_add(text, "\"");
    }
    lg_text_add(text, field);
    if (quoted) lg_text_add(text, "\"");
}

static void write_cell(const logit_table_t *table, int64_t column, int64_t row, lg_text_t *text)
{
    if (table->columns[column].type == LOGIT_TEXT) {
        const char *field = lg_table_texts(table, column)[row];
        if (field) write_field(field, text);
    } else if (table->columns[column].type == LOGIT_INTEGER) {
        lg_text_printf(text, "%lld", (long long)lg_table_integers(table, column)[row]);
    } else if (!isnan(lg_table_doubles(table, column)[row])) {
        char number[LG_NUMBER_SIZE];
        lg_text_append(text, number, lg_format_exact(lg_table_doubles(table, column)[row], number));
    }
}

void lg_write_table_csv(const logit_table_t *table, lg_text_t *text)
{
    for (int64_t row = -1; row < table->n_rows; row++) {
        const int64_t start = text->length;
        for (int64_t c = 0; c < table->n_columns; c++) {
            if (c) lg_text_add(text, ",");
            if (row < 0)
                write_field(table->columns[c].name, text);
            else
                write_cell(table, c, row, text);
        }
        /* Readers skip a blank line, which would shift every later row. */
        lg_text_add(text, text->length == start ? "\"\"\n" : "\n");
    }
}
