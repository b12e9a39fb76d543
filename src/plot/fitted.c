/* Curves that come with a fit: its descent, and its adjusted risks. */
#include "plot/plots.h"

logit_status_t lg_plot_training(const lg_plot_t *plot)
{
    static const char *const curves[][2] = {{"loss", "Training"},
                                            {"validation_loss", "Validation"}};
    const int64_t n = plot->table->n_rows, *numbers = logit_table_integers(plot->table, "epoch");
    double *epochs;
    LG_CHECK(LG_TAKE(&plot->canvas->arena, epochs, n));
    for (int64_t i = 0; i < n; i++) epochs[i] = (double)numbers[i];
    lg_chart_t chart = {plot->canvas, {"Epoch", .whole = true}, {"Mean log loss", LG_EMPTY_RANGE}};
    for (int k = 0; k < 2; k++) {
        const double *losses = logit_table_doubles(plot->table, curves[k][0]);
        if (losses)
            lg_chart_add(&chart,
                         (lg_mark_t){LG_CURVE, (lg_pen_t)k, curves[k][1], {n, epochs, losses}});
    }
    lg_chart_fit_x(&chart);
    lg_chart_fit_y(&chart);
    lg_chart_draw(&chart);
    return LOGIT_OK;
}

logit_status_t lg_plot_risk(const lg_plot_t *plot)
{
    if (!logit_table_doubles(plot->table, "value")) return lg_plot_level_risks(plot);
    lg_canvas_t *canvas = plot->canvas;
    lg_chart_t chart = {canvas,
                        {plot->table->columns[0].label, .tight = true, LG_EMPTY_RANGE},
                        {"Adjusted risk", .percent = true}};
    lg_mark_t mark = {LG_CURVE, 0, NULL, lg_curve_of(plot->table, "value", "risk")};
    lg_curve_add_interval(&mark.curve, plot->table, "ci_low", "ci_high");
    if (mark.curve.low) mark.label = lg_words(canvas, "Adjusted risk, %s", lg_interval_name(plot));
    LG_CHECK(lg_curve_sort(canvas, &mark.curve));
    lg_chart_add(&chart, mark);
    lg_chart_fit_x(&chart);
    lg_chart_fit_y(&chart);
    lg_chart_draw(&chart);
    return LOGIT_OK;
}
