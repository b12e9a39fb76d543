/* Tables and results as a page. Styles are inline, as a word processor keeps no others. */
#include "base/markup.h"
#include "io/write/write.h"

#include <math.h>
#include <string.h>

#define PAGE_START                                                                                 \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>Results</title>\n"
#define TABLE_START                                                                                \
    "<table style=\"border-collapse:collapse;border-top:1pt solid;border-bottom:1pt solid;"        \
    "margin:6pt 0\">\n"
#define TABLE_END "</table>\n"

enum { DIGITS = 4, POINTS_PER_SPACE = 6 };

/* Leading spaces indent a row's name. */
static void write_cell(const char *tag, bool is_left, const char *content, lg_text_t *text)
{
    const int spaces = (int)strspn(content, " ");
    lg_markup(text, "<%s style=\"padding:2pt 6pt 2pt %dpt;text-align:%s%s\">%s</%s>", tag,
              POINTS_PER_SPACE * (1 + spaces), is_left ? "left" : "right",
              strcmp(tag, "th") ? "" : ";border-bottom:0.5pt solid", content + spaces, tag);
}

static lg_formatted_t rounded(const logit_table_t *table, int64_t column, int64_t row)
{
    if (table->columns[column].type == LOGIT_INTEGER)
        return lg_fixed((double)lg_table_integers(table, column)[row], 0);
    const double value = lg_table_doubles(table, column)[row];
    const bool is_p = table->columns[column].style == LG_P_VALUE ||
                      !strcmp(table->columns[column].name, "p_value");
    return is_p                    ? lg_p_value_text(value)
           : value == floor(value) ? lg_fixed(value, 0)
                                   : lg_significant(value, DIGITS);
}

static void write_value(const logit_table_t *table, int64_t column, int64_t row, lg_text_t *text)
{
    const bool is_left = lg_is_set_left(&table->columns[column]);
    if (table->columns[column].type != LOGIT_TEXT) {
        write_cell("td", is_left, rounded(table, column, row).text, text);
        return;
    }
    const char *content = lg_table_texts(table, column)[row];
    write_cell("td", is_left, content ? content : "", text);
}

static void write_heading(const logit_table_t *table, lg_text_t *text)
{
    lg_text_add(text, TABLE_START "<tr>");
    for (const lg_column_t *c = table->columns; c < table->columns + table->n_columns; c++)
        write_cell("th", lg_is_set_left(c), c->label, text);
    lg_text_add(text, "</tr>\n");
}

static void write_row(const logit_table_t *table, int64_t row, bool is_first, lg_text_t *text)
{
    (void)is_first;
    if (lg_is_left_out(table, row)) return;
    lg_text_add(text, "<tr>");
    for (int64_t c = 0; c < table->n_columns; c++) write_value(table, c, row, text);
    lg_text_add(text, "</tr>\n");
}

static void start_page(const logit_table_t *table, lg_text_t *text)
{
    lg_text_add(text, PAGE_START);
    write_heading(table, text);
}

const lg_row_format_t lg_html_rows = {start_page, write_row, TABLE_END, TABLE_END};

static void write_part(const logit_result_t *result, const lg_passage_t *passage, lg_text_t *text)
{
    LG_SCOPED_ARENA(arena);
    logit_table_t shown;
    text->failed |= lg_shown_table(result, passage, &arena, &shown) != LOGIT_OK;
    if (text->failed) return;
    if (lg_is_one_row(&result->parts[passage->part])) {
        lg_text_add(text, TABLE_START);
        for (int64_t c = 0; c < shown.n_columns; c++) {
            lg_text_add(text, "<tr>");
            write_cell("td", true, shown.columns[c].label, text);
            write_value(&shown, c, 0, text);
            lg_text_add(text, "</tr>\n");
        }
    } else {
        write_heading(&shown, text);
        for (int64_t row = 0; row < shown.n_rows; row++) write_row(&shown, row, !row, text);
    }
    lg_text_add(text, TABLE_END);
}

static void write_passages(const logit_result_t *result, lg_text_t *text)
{
    for (const lg_passage_t *p = result->passages; p < result->passages + result->n_passages; p++) {
        /* A line that is aligned by spaces needs them kept. */
        if (p->text)
            lg_markup(text, "<p style=\"margin:0;min-height:1em%s\">%s</p>\n",
                      strstr(p->text, "  ") ? ";white-space:pre;font-family:monospace" : "",
                      p->text);
        if (p->part < 0) continue;
        if (result->parts[p->part].child)
            write_passages(result->parts[p->part].child, text);
        else
            write_part(result, p, text);
    }
}

void lg_write_result_html(const logit_result_t *result, lg_text_t *text)
{
    lg_text_add(text, PAGE_START);
    write_passages(result, text);
}
