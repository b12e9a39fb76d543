/* Forest plots of the tables of effects. They take their words from the tables for readers. */
#include "plot/forest_rows.h"

#include <string.h>

static lg_forest_style_t style_for(const lg_plot_t *plot, const char *names_heading)
{
    const char *measure = lg_result_text(plot->result, "measure", "ratio");
    return (lg_forest_style_t){
        names_heading,
        lg_words(plot->canvas, "Adjusted %s", measure),
        {lg_words(plot->canvas, "%c%s (log scale)", *measure - 'a' + 'A', measure + 1), .log = true,
         .low = 1, .high = 1},
        1};
}

static logit_status_t read_rows(const lg_plot_t *plot, const logit_table_t *shown, int64_t column,
                                const char *const ratios[3], lg_forest_row_t **out)
{
    LG_CHECK(LG_TAKE(&plot->canvas->arena, *out, LG_MOST_FOREST_ROWS));
    for (int64_t k = 0; k < LG_MIN(shown->n_rows, LG_MOST_FOREST_ROWS); k++) {
        const char *name = lg_table_texts(shown, 0)[k];
        (*out)[k] = (lg_forest_row_t){lg_label_wrap(name + strspn(name, " "), LG_FOREST_NAME_WIDTH),
                                      lg_table_texts(shown, column)[k],
                                      lg_column_doubles(plot->table, ratios[0])[k],
                                      lg_column_doubles(plot->table, ratios[1])[k],
                                      lg_column_doubles(plot->table, ratios[2])[k],
                                      *name == ' '};
    }
    return LOGIT_OK;
}

logit_status_t lg_plot_effects(const lg_plot_t *plot)
{
    static const char *const crude[] = {"crude", "crude_low", "crude_high"};
    const logit_table_t *shown = lg_result_table(plot->result, "table2");
    lg_forest_style_t style = style_for(plot, "Variable");
    lg_forest_row_t *rows;
    double *others;
    LG_CHECK(read_rows(plot, shown, 4,
                       (const char *[]){"adjusted", "adjusted_low", "adjusted_high"}, &rows));
    LG_CHECK(LG_TAKE(&plot->canvas->arena, others, (int64_t)3 * LG_MOST_FOREST_ROWS));
    for (int64_t k = 0; k < LG_MIN(shown->n_rows, LG_MOST_FOREST_ROWS); k++) {
        for (int c = 0; c < 3; c++) others[3 * k + c] = lg_column_doubles(plot->table, crude[c])[k];
        if (!isnan(others[3 * k + 1])) rows[k].other = others + 3 * k;
    }
    style.note = "Squares are adjusted, and the dots below them are crude.";
    lg_draw_forest(plot, &style, shown->n_rows, rows);
    return LOGIT_OK;
}

logit_status_t lg_plot_subgroups(const lg_plot_t *plot)
{
    const logit_table_t *shown = lg_result_table(plot->result, "subgroup_table");
    lg_forest_style_t style = style_for(plot, "Subgroup");
    lg_forest_row_t *rows;
    int64_t column = 1;
    while (strncmp(shown->columns[column].name, "Adjusted", strlen("Adjusted")) != 0) column++;
    LG_CHECK(read_rows(plot, shown, column, (const char *[]){"ratio", "ci_low", "ci_high"}, &rows));
    for (int64_t k = 0; k < LG_MIN(shown->n_rows, LG_MOST_FOREST_ROWS); k++)
        rows[k].remark = lg_table_texts(shown, shown->n_columns - 1)[k];
    style.remarks_heading = "p for interaction";
    lg_draw_forest(plot, &style, shown->n_rows, rows);
    return LOGIT_OK;
}
