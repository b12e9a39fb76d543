/* A held-out loss against the penalty. */
#include "plot/plots.h"

#include <string.h>

static const char *measure_label(const char *measure)
{
    if (!strcmp(measure, "auc")) return "Held-out AUC";
    if (!strcmp(measure, "brier")) return "Held-out Brier score";
    return !strcmp(measure, "error") ? "Held-out error rate" : "Held-out deviance per person";
}

static logit_status_t add_errors(lg_canvas_t *canvas, const double *errors, lg_curve_t *curve)
{
    double *low;
    LG_CHECK(LG_TAKE(&canvas->arena, low, 2 * curve->n));
    double *high = low + curve->n;
    for (int64_t k = 0; k < curve->n; k++) {
        low[k] = curve->y[k] - errors[k];
        high[k] = curve->y[k] + errors[k];
    }
    curve->low = low;
    curve->high = high;
    return LOGIT_OK;
}

static void mark_choice(const lg_plot_t *plot, lg_chart_t *chart, lg_pen_t pen, const char *name,
                        const char *field)
{
    const double lambda = lg_result_number(plot->result, field, NULL);
    if (isnan(lambda)) return;
    const char *label = lg_words(plot->canvas, "%s: λ = %s", name, lg_significant(lambda, 3).text);
    lg_chart_add(chart, (lg_mark_t){LG_VERTICAL_LINE, pen, label, .at = lambda});
}

logit_status_t lg_plot_cv(const lg_plot_t *plot)
{
    lg_canvas_t *canvas = plot->canvas;
    const char *measure = lg_result_text(plot->result, "measure", "deviance");
    const logit_table_t *table = lg_result_table(plot->result, "curve");
    const double *errors = lg_column_doubles(table, lg_words(canvas, "%s_se", measure));
    lg_chart_t chart = {canvas, LG_PENALTY_AXIS, {measure_label(measure), LG_EMPTY_RANGE}};
    lg_mark_t mark = {LG_CURVE, 0, NULL, lg_curve_of(table, "lambda", measure)};
    LG_CHECK(LG_GOT(errors));
    if (!isnan(*errors)) {
        mark.label = "Mean ± one standard error";
        LG_CHECK(add_errors(canvas, errors, &mark.curve));
    }
    LG_CHECK(lg_curve_sort(canvas, &mark.curve));
    lg_chart_add(&chart, mark);
    mark_choice(plot, &chart, 1, "Best", "lambda_best");
    mark_choice(plot, &chart, LG_PEN_DOTTED, "Within one standard error", "lambda_1se");
    lg_chart_fit_x(&chart);
    lg_chart_fit_y(&chart);
    lg_chart_draw(&chart);
    return LOGIT_OK;
}
