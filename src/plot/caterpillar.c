/* Each group's random intercept and its interval, in order of size. */
#include "plot/plots.h"

enum { MOST_NAMED = 40, MOST_DRAWN = 300 };

/* The table's n rows of evenly spaced rank, as a curve of odds ratios by rank. */
static logit_status_t rank_groups(const lg_plot_t *plot, int64_t n, int64_t **rows, lg_curve_t *out)
{
    const int64_t count = plot->table->n_rows;
    double *ranks;
    *out = lg_curve_of(plot->table, "estimate", "odds_ratio");
    lg_curve_add_interval(out, plot->table, "or_low", "or_high");
    LG_CHECK(lg_curve_order(plot->canvas, out, rows));
    LG_CHECK(LG_TAKE(&plot->canvas->arena, ranks, n));
    for (int64_t k = 0; k < n; k++) {
        const int64_t rank = k ? k * (count - 1) / (n - 1) : 0;
        (*rows)[k] = (*rows)[rank];
        ranks[k] = (double)rank + 1;
    }
    LG_CHECK(lg_curve_select(plot->canvas, n, *rows, out));
    out->x = ranks;
    return LOGIT_OK;
}

logit_status_t lg_plot_caterpillar(const lg_plot_t *plot)
{
    lg_canvas_t *canvas = plot->canvas;
    const int64_t count = plot->table->n_rows, n = LG_MIN(count, MOST_DRAWN);
    const char *const *names = lg_column_texts(lg_result_table(plot->result, "random"), "grouping");
    const char *name = names ? *names : "group";
    lg_mark_t mark = {LG_DOTS};
    int64_t *rows;
    LG_CHECK(rank_groups(plot, n, &rows, &mark.curve));
    if (count <= MOST_NAMED) return lg_plot_named_groups(plot, name, rows);

    lg_chart_t chart = {canvas,
                        {lg_captioned(canvas, name, ", by rank"), .tight = true},
                        {"Odds ratio (log scale)", .log = true, .low = 1, .high = 1}};
    mark.label = mark.curve.low ? lg_words(canvas, "Each group, %s", lg_interval_name(plot)) : NULL;
    if (n < count)
        chart.note = lg_words(canvas, "%d of the %s groups, at evenly spaced ranks.", MOST_DRAWN,
                              lg_count((double)count).text);
    lg_chart_add(&chart, mark);
    lg_chart_add(&chart, (lg_mark_t){LG_HORIZONTAL_LINE, LG_PEN_GUIDE, .at = 1});
    lg_chart_fit_x(&chart);
    lg_chart_fit_y(&chart);
    lg_chart_draw(&chart);
    return LOGIT_OK;
}
