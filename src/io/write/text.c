/* Tables and results for people. */
#include "io/write/write.h"

#include <math.h>
#include <string.h>

enum { CELL_SIZE = 256, GAP = 2, DIGITS = 4 };

/* Such a number gets an exponent, and does not affect how the rest of its column is written. */
static bool is_extreme(double value)
{
    return value != 0 &&
           (fabs(value) < 1e-5 || fabs(value) >= (value == floor(value) ? 1e15 : 1e7));
}

/* Decimals that give the numbers in a column their significant digits, so that the points line up
 * as they do in R. */
static int common_decimals(const double *values, int64_t count)
{
    double smallest = INFINITY, largest = 0;
    bool whole = true;
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(values[i]) || values[i] == 0 || is_extreme(values[i])) continue;
        smallest = fmin(smallest, fabs(values[i]));
        largest = fmax(largest, fabs(values[i]));
        whole &= values[i] == floor(values[i]);
    }
    if (whole) return 0;
    const int for_smallest = DIGITS - 1 - (int)floor(log10(smallest));
    const int for_largest = DIGITS - 1 - (int)floor(log10(largest));
    /* One value near 0 should not lengthen all the others, so it may have a digit or two fewer. */
    return LG_MAX(1, LG_MAX(for_smallest - 2, LG_MIN(for_smallest, for_largest + 2)));
}

static void format_p_value(double p, char cell[CELL_SIZE])
{
    const char *stars = p < 0.001 ? "***" : p < 0.01 ? "**" : p < 0.05 ? "*" : p < 0.1 ? "." : "";
    if (isnan(p))
        lg_format(cell, CELL_SIZE, "NA    ");
    else if (p < 1e-300)
        lg_format(cell, CELL_SIZE, "<1e-300 %-3s", stars);
    else
        lg_format(cell, CELL_SIZE, p < 0.001 ? "%.2e %-3s" : "%.5f %-3s", p, stars);
}

static void format_double(double value, int decimals, char cell[CELL_SIZE])
{
    if (!isfinite(value))
        lg_format(cell, CELL_SIZE, "%s", isnan(value) ? "NA" : value > 0 ? "Inf" : "-Inf");
    else if (is_extreme(value))
        lg_format(cell, CELL_SIZE, "%.*e", DIGITS - 1, value);
    else
        lg_format(cell, CELL_SIZE, "%.*f", decimals, value);
}

typedef struct {
    int64_t column, width;
    int decimals;
} layout_t;

/* Row -1 is the heading. */
static void format_cell(const logit_table_t *table, const layout_t *layout, int64_t row,
                        char cell[CELL_SIZE])
{
    const int64_t c = layout->column;
    const lg_column_t *column = &table->columns[c];
    if (row < 0) {
        lg_printable(column->label, cell, CELL_SIZE - 4);
        if (column->style == LG_P_VALUE) memcpy(cell + strlen(cell), "    ", 5);
    } else if (column->type == LOGIT_TEXT) {
        const char *text = lg_table_texts(table, c)[row];
        lg_printable(text ? text : "NA", cell, CELL_SIZE);
    } else if (column->type == LOGIT_INTEGER) {
        lg_format(cell, CELL_SIZE, "%lld", (long long)lg_table_integers(table, c)[row]);
    } else if (column->style == LG_P_VALUE) {
        format_p_value(lg_table_doubles(table, c)[row], cell);
    } else {
        format_double(lg_table_doubles(table, c)[row], layout->decimals, cell);
    }
}

static layout_t lay_out(const logit_table_t *table, int64_t column)
{
    layout_t layout = {column};
    if (table->columns[column].type == LOGIT_DOUBLE)
        layout.decimals = common_decimals(lg_table_doubles(table, column), table->n_rows);
    for (int64_t row = -1; row < table->n_rows; row++) {
        char cell[CELL_SIZE];
        format_cell(table, &layout, row, cell);
        const int64_t width = lg_display_width(cell);
        layout.width = LG_MAX(layout.width, width);
    }
    return layout;
}

static void end_line(lg_text_t *text)
{
    while (text->length && text->bytes[text->length - 1] == ' ') text->length--;
    lg_text_add(text, "\n");
}

static void write_rows(const logit_table_t *table, int64_t n_shown, const layout_t *shown,
                       lg_text_t *text)
{
    for (int64_t row = -1; row < table->n_rows; row++) {
        if (row >= 0 && lg_is_left_out(table, row)) continue;
        for (const layout_t *layout = shown; layout < shown + n_shown; layout++) {
            char cell[CELL_SIZE];
            format_cell(table, layout, row, cell);
            const int64_t padding = layout->width - lg_display_width(cell);
            const bool left = lg_is_set_left(&table->columns[layout->column]);
            lg_text_repeat(text, ' ', left ? 0 : padding);
            lg_text_add(text, cell);
            lg_text_repeat(text, ' ', GAP + (left ? padding : 0));
        }
        end_line(text);
    }
}

/* A line for each field: its label, then its value. */
static void write_record(const logit_table_t *table, int64_t n_shown, const layout_t *shown,
                         lg_text_t *text)
{
    char cell[CELL_SIZE];
    int64_t widest = 0;
    for (int64_t k = 0; k < n_shown; k++) {
        format_cell(table, &shown[k], -1, cell);
        const int64_t width = lg_display_width(cell);
        widest = LG_MAX(widest, width);
    }
    for (int64_t k = 0; k < n_shown; k++) {
        format_cell(table, &shown[k], -1, cell);
        lg_text_add(text, cell);
        lg_text_repeat(text, ' ', widest - lg_display_width(cell) + GAP);
        format_cell(table, &shown[k], 0, cell);
        lg_text_add(text, cell);
        end_line(text);
    }
}

static void write_table(const logit_table_t *table, bool is_record, lg_text_t *text)
{
    layout_t *shown;
    if (LG_NEW(shown, table->n_columns) != LOGIT_OK) {
        text->failed = true;
        return;
    }
    for (int64_t c = 0; c < table->n_columns; c++) shown[c] = lay_out(table, c);
    (is_record ? write_record : write_rows)(table, table->n_columns, shown, text);
    lg_free(shown);
}

void lg_write_table_text(const logit_table_t *table, lg_text_t *text)
{
    write_table(table, false, text);
}

static void write_part(const logit_result_t *result, const lg_passage_t *passage, lg_text_t *text)
{
    LG_SCOPED_ARENA(arena);
    logit_table_t shown;
    if (lg_shown_table(result, passage, &arena, &shown) != LOGIT_OK)
        text->failed = true;
    else
        write_table(&shown, lg_is_one_row(&result->parts[passage->part]), text);
}

static void end_paragraph(lg_text_t *text)
{
    if (text->length >= 2 && text->bytes[text->length - 2] != '\n') lg_text_add(text, "\n");
}

void lg_write_result_text(const logit_result_t *result, lg_text_t *text)
{
    for (int64_t k = 0; k < result->n_passages; k++) {
        const lg_passage_t *passage = &result->passages[k];
        const bool follows_part = k > 0 && passage[-1].part >= 0;
        const bool has_text = passage->text && *passage->text;
        if (!has_text && passage->part < 0 && k == result->n_passages - 1) break;
        if (passage->part >= 0 || follows_part || !has_text) end_paragraph(text);
        if (has_text) lg_text_printf(text, "%s\n", passage->text);
        if (passage->part < 0) continue;
        const lg_part_t *part = &result->parts[passage->part];
        if (part->child)
            lg_write_result_text(part->child, text);
        else
            write_part(result, passage, text);
    }
}
