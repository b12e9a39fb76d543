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
