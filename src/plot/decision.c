/* Net benefit against the risk threshold (Vickers and Elkin 2006). */
#include "plot/plots.h"

/* How far below 0 the chart goes, as a share of its height above. Treating all falls without end.
 */
#define DEPTH 0.2

/* Keeps the thresholds that have `min_count` people above them, and either that many or nobody
 * between them and the one before. */
static int64_t combine(const lg_plot_t *plot, const char *suffix, const double *thresholds,
                       int64_t n, int64_t *rows)
{
    const logit_table_t *roc =
        lg_result_table(plot->result, lg_words(plot->canvas, "roc%s", suffix));
    if (!roc) return 0;
    const double *scores = lg_column_doubles(roc, "threshold");
    const double *tp = lg_column_doubles(roc, "tp"), *fp = lg_column_doubles(roc, "fp");
    int64_t step = roc->n_rows - 1, kept = 0;
    double before = tp[step] + fp[step], last = -INFINITY;
    const double highest = lg_cluster_floor(plot, plot->result, suffix, INFINITY);
    for (int64_t k = 0; k < n; k++) {
        const double threshold = thresholds[rows[k]];
        while (scores[step] < threshold) step--;
        const double above = tp[step] + fp[step];
        if (above < plot->min_count || !(threshold <= highest)) break;
        if (before > above && (before - above < plot->min_count ||
                               !(last <= lg_cluster_floor(plot, plot->result, suffix, threshold))))
            continue;
        rows[kept++] = rows[k];
        before = above;
        last = threshold;
    }
    return kept;
}

/* A column by rising threshold. `suffix` is that of a score's columns; NULL for treating all. */
static logit_status_t read_curve(const lg_plot_t *plot, const char *suffix, lg_curve_t *out)
{
    lg_canvas_t *canvas = plot->canvas;
    *out = lg_curve_of(plot->table, "threshold",
                       suffix ? lg_words(canvas, "model%s", suffix) : "treat_all");
    if (suffix)
        lg_curve_add_interval(out, plot->table, lg_words(canvas, "ci_low%s", suffix),
                              lg_words(canvas, "ci_high%s", suffix));
    int64_t *rows, n = out->n;
    LG_CHECK(LG_GOT(out->y));
    LG_CHECK(lg_curve_order(canvas, out, &rows));
    if (suffix && plot->min_count) n = combine(plot, suffix, out->x, n, rows);
    return lg_curve_select(canvas, n, rows, out);
}

/* Shows the curve up to the threshold past which nobody is treated. */
static void include_active(lg_axis_t *axis, const lg_curve_t *curve)
{
    int64_t n = curve->n;
    while (n > 2 && curve->y[n - 1] == 0 && curve->y[n - 2] == 0) n--;
    lg_axis_include(axis, n, curve->x);
}

lg_chart_t lg_decision_chart(lg_canvas_t *canvas)
{
    return (lg_chart_t){canvas,
                        {"Risk threshold", .percent = true, LG_EMPTY_RANGE},
                        {"Net benefit", .tight = true},
                        .square = true};
}

void lg_draw_decision_chart(lg_chart_t *chart, double prevalence)
{
    lg_chart_add(chart, (lg_mark_t){LG_HORIZONTAL_LINE, LG_PEN_DOTTED, "Treat none", .at = 0});
    lg_chart_fit_y(chart);
    chart->y.high = 1.08 * fmax(chart->y.high, prevalence);
    chart->y.low = -DEPTH * chart->y.high;
    lg_chart_draw(chart);
}

logit_status_t lg_plot_decision(const lg_plot_t *plot)
{
    lg_canvas_t *canvas = plot->canvas;
    lg_chart_t chart = lg_decision_chart(canvas);
    lg_mark_t all = {LG_CURVE, LG_PEN_GUIDE, "Treat all"};
    LG_CHECK(read_curve(plot, NULL, &all.curve));
    lg_chart_add(&chart, all);
    lg_axis_include(&chart.x, 1, all.curve.x);
    for (int k = 0;; k++) {
        const char *suffix = k ? lg_words(canvas, "_%d", k + 1) : "";
        const int64_t column =
            lg_table_find_column(plot->table, lg_words(canvas, "model%s", suffix));
        if (column < 0) break;
        if (k == LG_N_DATA_PENS) {
            chart.note = lg_words(canvas, "The first %d scores are shown.", k);
            break;
        }
        lg_mark_t mark = {LG_CURVE, (lg_pen_t)k, plot->table->columns[column].label};
        LG_CHECK(read_curve(plot, suffix, &mark.curve));
        if (mark.curve.low)
            mark.label =
                lg_captioned(canvas, mark.label, lg_words(canvas, ", %s", lg_interval_name(plot)));
        include_active(&chart.x, &mark.curve);
        lg_chart_add(&chart, mark);
    }
    bool given;
    const double prevalence = lg_plot_prevalence(plot->result, &given);
    if (given)
        chart.note = lg_words(canvas, "At a prevalence of %s. %s", lg_percent(prevalence).text,
                              chart.note ? chart.note : "");
    lg_draw_decision_chart(&chart, prevalence);
    return LOGIT_OK;
}
