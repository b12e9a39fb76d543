/* The bootstrap's curves, before and after the correction for optimism. */
#include "plot/plots.h"

static logit_status_t add_column(const lg_plot_t *plot, lg_chart_t *chart, const char *x,
                                 const char *y, lg_pen_t pen, const char *label)
{
    lg_mark_t mark = {LG_CURVE, pen, label, lg_curve_of(plot->table, x, y)};
    LG_CHECK(lg_curve_sort(plot->canvas, &mark.curve));
    lg_chart_add(chart, mark);
    return LOGIT_OK;
}

static logit_status_t add_both(const lg_plot_t *plot, lg_chart_t *chart, const char *x)
{
    LG_CHECK(add_column(plot, chart, x, "corrected", 0, "Corrected"));
    return add_column(plot, chart, x, "apparent", 1, "Apparent");
}

logit_status_t lg_plot_corrected_calibration(const lg_plot_t *plot)
{
    static const double corners[] = {0, 1};
    lg_chart_t chart = {plot->canvas, {"Predicted risk", .percent = true}, .square = true};
    LG_CHECK(add_both(plot, &chart, "predicted"));
    lg_chart_fit_x(&chart);
    lg_chart_fit_y(&chart);
    chart.x.high = fmin(fmax(chart.x.high, chart.y.high), 1);
    chart.y = chart.x;
    chart.y.label = "Observed risk";
    lg_chart_add(&chart, (lg_mark_t){LG_CURVE, LG_PEN_GUIDE, "Ideal", {2, corners, corners}});
    lg_chart_draw(&chart);
    return LOGIT_OK;
}

logit_status_t lg_plot_corrected_decision(const lg_plot_t *plot)
{
    lg_chart_t chart = lg_decision_chart(plot->canvas);
    LG_CHECK(add_column(plot, &chart, "threshold", "treat_all", LG_PEN_GUIDE, "Treat all"));
    LG_CHECK(add_both(plot, &chart, "threshold"));
    lg_chart_fit_x(&chart);
    lg_draw_decision_chart(&chart, 0);
    return LOGIT_OK;
}

/* Each run of `size` people becomes its mean. Any left over join the last run. */
static logit_status_t average_runs(lg_canvas_t *canvas, int64_t size, lg_curve_t *curve)
{
    const double **columns[] = {&curve->x, &curve->y, &curve->low, &curve->high};
    const int64_t n_runs = curve->n / size;
    for (int c = 0; c < LG_COUNT(columns); c++) {
        double *means;
        LG_CHECK(LG_TAKE_ZEROED(&canvas->arena, means, n_runs));
        for (int64_t i = 0; n_runs && i < curve->n; i++) {
            const int64_t run = LG_MIN(i / size, n_runs - 1);
            means[run] +=
                (*columns[c])[i] / (double)(run < n_runs - 1 ? size : curve->n - run * size);
        }
        *columns[c] = means;
    }
    curve->n = n_runs;
    return LOGIT_OK;
}

logit_status_t lg_plot_instability(const lg_plot_t *plot)
{
    lg_canvas_t *canvas = plot->canvas;
    lg_chart_t chart = {canvas, {"Risk from the model", .percent = true}, .square = true};
    lg_mark_t mark = {LG_DOTS, .curve = lg_curve_of(plot->table, "predicted", "predicted")};
    mark.curve.low = lg_column_doubles(plot->table, "low");
    mark.curve.high = lg_column_doubles(plot->table, "high");
    if (plot->min_count) LG_CHECK(average_runs(canvas, (int64_t)plot->min_count, &mark.curve));
    mark.label = lg_words(
        canvas, "%s: %.6g%% of the replicates' risks",
        plot->min_count ? lg_words(canvas, "Means of %.0f people", plot->min_count) : "One person",
        100 * lg_result_number(plot->result, "level", NULL));
    lg_chart_add(&chart, mark);
    lg_axis_include(&chart.x, mark.curve.n, mark.curve.high);
    chart.y = chart.x;
    chart.y.label = "Risks from the replicates' models";
    chart.note =
        lg_words(canvas, "A risk moves by %s percentage points on average.",
                 lg_fixed(100 * lg_result_number(plot->result, "mean_risk_shift", NULL), 1).text);
    lg_chart_draw(&chart);
    return LOGIT_OK;
}
