/* The page's tables, any one of which can be had as CSV instead. */
#include "report/page.h"

static void start_chosen(lg_page_t *page, int n_headings, const char *const *headings)
{
    lg_column_t *columns;
    int count = 0;
    if (LG_TAKE(&page->arena, columns, n_headings) == LOGIT_OK) {
        for (int k = 0; k < n_headings; k++)
            if (headings[k])
                columns[count++] = (lg_column_t){headings[k], LOGIT_TEXT, .style = LG_FIGURES};
        page->tables.in_chosen = lg_table_new(count, columns, 0, &page->tables.chosen) == LOGIT_OK;
    }
    page->body.failed |= !page->tables.in_chosen;
}

static logit_status_t add_to_chosen(lg_page_t *page, const char *name, int n_cells,
                                    const char *const *cells)
{
    const char **texts;
    int count = 0;
    LG_CHECK(LG_TAKE_ZEROED(&page->arena, texts, page->tables.chosen->n_columns + n_cells));
    texts[count++] = name;
    for (int k = 0; k < n_cells; k++)
        if (cells[k]) texts[count++] = cells[k];
    return lg_table_append(page->tables.chosen, texts, NULL);
}

void lg_start_table(lg_page_t *page, int n_headings, const char *const *headings)
{
    lg_page_tables_t *tables = &page->tables;
    const char *name =
        tables->count++ ? lg_plain(page, "%s-%d", tables->section, tables->count) : tables->section;
    lg_text_printf(&tables->names, "%s%s", tables->names.length ? ", " : "", name);
    if (lg_option_is_set(page->options, LG_OPT_table) &&
        lg_option_is(page->options, LG_OPT_table, name))
        start_chosen(page, n_headings, headings);
    lg_html(page, "<div class=\"table\" id=\"table-%s\"><table>\n<thead><tr>", name);
    for (int k = 0; k < n_headings; k++)
        if (headings[k]) lg_html(page, "<th scope=\"col\">%s</th>", headings[k]);
    lg_html(page, "</tr></thead>\n");
}

void lg_add_row(lg_page_t *page, const char *name, int n_cells, const char *const *cells)
{
    if (page->tables.in_chosen && !page->body.failed)
        page->body.failed = add_to_chosen(page, name, n_cells, cells) != LOGIT_OK;
    if (*name == ' ')
        lg_html(page, "<tr><th scope=\"row\" class=\"part\">%s</th>", name + strspn(name, " "));
    else
        lg_html(page, "<tbody><tr><th scope=\"row\">%s</th>", name);
    for (int k = 0; k < n_cells; k++) {
        if (!cells[k]) continue;
        /* A narrow table may break a cell before its interval, and nowhere else. */
        const char *rest = strstr(cells[k], " (");
        lg_html(page, "<td><span>%.*s</span>", rest ? (int)(rest - cells[k]) : -1, cells[k]);
        if (rest) lg_html(page, " <span>%s</span>", rest + 1);
        lg_html(page, "</td>");
    }
    lg_html(page, "</tr>\n");
}

void lg_end_table(lg_page_t *page)
{
    page->tables.in_chosen = false;
    lg_html(page, "</table></div>\n");
}

void lg_add_table(lg_page_t *page, const logit_table_t *table)
{
    const int width = (int)table->n_columns;
    const char **cells;
    if (LG_TAKE(&page->arena, cells, width) != LOGIT_OK) {
        page->body.failed = true;
        return;
    }
    for (int c = 0; c < width; c++) cells[c] = table->columns[c].name;
    lg_start_table(page, width, cells);
    for (int64_t row = 0; row < table->n_rows; row++) {
        for (int c = 0; c < width; c++) cells[c] = lg_table_texts(table, c)[row];
        lg_add_row(page, *cells, width - 1, cells + 1);
    }
    lg_end_table(page);
}

void lg_add_footnote(lg_page_t *page, const logit_result_t *result)
{
    lg_html(page, "<p class=\"note\">");
    for (const lg_passage_t *line = result->passages; line < result->passages + result->n_passages;
         line++)
        if (line->part < 0 && line->text && *line->text) lg_html(page, "%s ", line->text);
    lg_html(page, "</p>\n");
}

void lg_say_unlisted(lg_page_t *page, int64_t n, const char *things)
{
    if (n > LG_MOST_LISTED)
        lg_html(page, "<p class=\"note\">The first %d of %s %s are shown.</p>\n", LG_MOST_LISTED,
                lg_count((double)n).text, things);
}

logit_status_t lg_write_chosen_table(lg_page_t *page, char **out)
{
    const char *names;
    LG_CHECK(LG_GOT(!page->body.failed));
    if (page->tables.chosen) return logit_table_format(page->tables.chosen, LOGIT_FORMAT_CSV, out);
    LG_CHECK(lg_text_keep(&page->tables.names, &page->arena, &names));
    return lg_fail(LOGIT_ERR_BAD_OPTION, "this page has no table '%.100s'; it has %s",
                   lg_option_text(page->options, LG_OPT_table), names);
}
