/* Curves that come with a fit: its descent, its adjusted risks and its ratios. */
#include "plot/plots.h"

#include <string.h>

logit_status_t lg_plot_training(const lg_plot_t *plot)
{
    static const char *const curves[][2] = {{"loss", "Training"},
                                            {"validation_loss", "Validation"}};
    const int64_t n = plot->table->n_rows, *numbers = lg_column_integers(plot->table, "epoch");
    double *epochs;
    LG_CHECK(LG_TAKE(&plot->canvas->arena, epochs, n));
    for (int64_t i = 0; i < n; i++) epochs[i] = (double)numbers[i];
    lg_chart_t chart = {plot->canvas, {"Epoch", .whole = true}, {"Mean log loss", LG_EMPTY_RANGE}};
    for (int k = 0; k < 2; k++) {
        const double *losses = lg_column_doubles(plot->table, curves[k][0]);
        if (losses)
            lg_chart_add(&chart,
                         (lg_mark_t){LG_CURVE, (lg_pen_t)k, curves[k][1], {n, epochs, losses}});
    }
    lg_chart_fit_x(&chart);
    lg_chart_fit_y(&chart);
    lg_chart_draw(&chart);
    return LOGIT_OK;
}

static logit_status_t add_risk_curve(const logit_table_t *table, lg_mark_t mark, lg_chart_t *chart)
{
    mark.curve = lg_curve_of(table, "value", "risk");
    lg_curve_add_interval(&mark.curve, table, "ci_low", "ci_high");
    if (!mark.curve.low && !lg_column_texts(table, "outcome")) mark.label = NULL;
    LG_CHECK(lg_curve_sort(chart->canvas, &mark.curve));
    lg_chart_add(chart, mark);
    return LOGIT_OK;
}

/* A curve for each level; or for each cut, if the table has no levels. */
static logit_status_t add_outcomes(const lg_plot_t *plot, lg_chart_t *chart)
{
    const logit_table_t *table = plot->table;
    const char *const *outcomes = lg_column_texts(table, "outcome");
    const int64_t *cumulative = lg_column_integers(table, "cumulative");
    int64_t n_points = 1, n_curves = 0;
    while (n_points < table->n_rows && !strcmp(outcomes[n_points], outcomes[0])) n_points++;
    for (int64_t first = 0; first + n_points <= table->n_rows; first += n_points, n_curves++) {
        if (cumulative && cumulative[first] != cumulative[0]) break;
        if (n_curves >= LG_N_DATA_PENS) continue;
        logit_table_t own;
        const lg_mark_t mark = {LG_CURVE, (lg_pen_t)n_curves, outcomes[first]};
        LG_CHECK(lg_table_slice(table, first, n_points, &plot->canvas->arena, &own));
        LG_CHECK(add_risk_curve(&own, mark, chart));
    }
    chart->note = lg_words(plot->canvas, "Bands: %s.", lg_interval_name(plot));
    if (n_curves > LG_N_DATA_PENS)
        chart->note = lg_words(plot->canvas,
                               "%s The first %d of %s levels are shown; option 'risk_levels' "
                               "chooses others.",
                               chart->note, LG_N_DATA_PENS, lg_count((double)n_curves).text);
    return LOGIT_OK;
}

logit_status_t lg_plot_risk(const lg_plot_t *plot)
{
    if (!lg_column_doubles(plot->table, "value")) return lg_plot_level_risks(plot);
    lg_canvas_t *canvas = plot->canvas;
    lg_chart_t chart = {canvas,
                        {plot->table->columns[0].label, .tight = true, LG_EMPTY_RANGE},
                        {"Adjusted risk", .percent = true}};
    const char *label = lg_words(canvas, "Adjusted risk, %s", lg_interval_name(plot));
    LG_CHECK(lg_column_texts(plot->table, "outcome")
                 ? add_outcomes(plot, &chart)
                 : add_risk_curve(plot->table, (lg_mark_t){LG_CURVE, 0, label}, &chart));
    lg_chart_fit_x(&chart);
    lg_chart_fit_y(&chart);
    lg_chart_draw(&chart);
    return LOGIT_OK;
}

logit_status_t lg_plot_ratio_curve(const lg_plot_t *plot)
{
    lg_canvas_t *canvas = plot->canvas;
    const logit_table_t *table = plot->table;
    const char *const *at = lg_column_texts(table, "at"), *ratio = table->columns[1].label;
    lg_chart_t chart = {
        canvas,
        {table->columns[0].label, .tight = true, LG_EMPTY_RANGE},
        {lg_words(canvas, "%s (log scale)", ratio), .log = true, .low = 1, .high = 1}};
    int64_t n_points = 1;
    while (n_points < table->n_rows && !strcmp(at[n_points], at[0])) n_points++;
    lg_chart_add(&chart, (lg_mark_t){LG_HORIZONTAL_LINE, LG_PEN_GUIDE, .at = 1});
    for (int k = 0; k < LG_MIN(table->n_rows / n_points, LG_N_DATA_PENS); k++) {
        logit_table_t own;
        LG_CHECK(lg_table_slice(table, k * n_points, n_points, &canvas->arena, &own));
        lg_mark_t mark = {LG_CURVE, (lg_pen_t)k, **at ? at[k * n_points] : NULL,
                          lg_curve_of(&own, "value", "ratio")};
        lg_curve_add_interval(&mark.curve, &own, "ci_low", "ci_high");
        LG_CHECK(lg_curve_sort(canvas, &mark.curve));
        lg_chart_add(&chart, mark);
    }
    canvas->title = lg_words(canvas, "%s along a variable", ratio);
    chart.note =
        lg_words(canvas, "Against a value of %.6g. Shaded: %s.%s",
                 *lg_column_doubles(table, "reference"), lg_interval_name(plot),
                 table->n_rows / n_points > LG_N_DATA_PENS ? " Some curves are left out." : "");
    lg_chart_fit_x(&chart);
    lg_chart_fit_y(&chart);
    lg_chart_draw(&chart);
    return LOGIT_OK;
}
