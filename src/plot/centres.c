/* Internal-external validation: a forest of the centres for each measure. */
#include "plot/forest_rows.h"

typedef struct {
    const char *columns[3], *heading;
    lg_axis_t axis;
    double ideal;
} measure_t;

static lg_forest_row_t make_row(lg_canvas_t *canvas, const char *name, double estimate, double low,
                                double high)
{
    const char *range = lg_words(canvas, "%s to %s", lg_fixed(low, 2).text, lg_fixed(high, 2).text);
    const char *numbers = isnan(estimate) ? (isnan(low) ? "not estimated" : range)
                          : isnan(low)
                              ? lg_words(canvas, "%s", lg_fixed(estimate, 2).text)
                              : lg_words(canvas, "%s (%s)", lg_fixed(estimate, 2).text, range);
    return (lg_forest_row_t){lg_label_wrap(name, LG_FOREST_NAME_WIDTH), numbers, estimate, low,
                             high};
}

static logit_status_t draw_measure(const lg_plot_t *plot, const measure_t *measure)
{
    lg_canvas_t *canvas = plot->canvas;
    const logit_table_t *table = plot->table, *pooled = lg_result_table(plot->result, "pooled");
    const char *const *columns = measure->columns, *key = *columns;
    lg_forest_style_t style = {"Centre", measure->heading, measure->axis, measure->ideal,
                               .remarks_heading = "Events/people"};
    lg_forest_row_t *rows;
    int64_t n = 0;
    LG_CHECK(LG_TAKE(&canvas->arena, rows, LG_MOST_FOREST_ROWS));
    for (int64_t k = 0; k < table->n_rows && n < LG_MOST_FOREST_ROWS - 2; k++) {
        if (lg_column_doubles(table, "fewest")[k] < plot->min_count) continue;
        rows[n] = make_row(canvas, lg_table_texts(table, 0)[k], lg_column_doubles(table, key)[k],
                           lg_column_doubles(table, columns[1])[k],
                           lg_column_doubles(table, columns[2])[k]);
        rows[n++].remark =
            lg_words(canvas, "%s/%s", lg_count(lg_column_doubles(table, "events")[k]).text,
                     lg_count(lg_column_doubles(table, "n")[k]).text);
    }
    /* The total less the others would give the counts of the only one that is left out. */
    for (int64_t k = 0; plot->min_count && n == table->n_rows - 1 && k < n; k++)
        rows[k].remark = NULL, style.remarks_heading = NULL;
    if (n < table->n_rows)
        style.note = lg_words(canvas, "Not shown: %lld of the %lld centres.",
                              (long long)(table->n_rows - n), (long long)table->n_rows);
    rows[n] =
        make_row(canvas, "Pooled", lg_table_number(pooled, key, "estimate"),
                 lg_table_number(pooled, key, "ci_low"), lg_table_number(pooled, key, "ci_high"));
    rows[n++].is_summary = true;
    rows[n++] = make_row(canvas, "Prediction for a new centre", NAN,
                         lg_table_number(pooled, key, "prediction_low"),
                         lg_table_number(pooled, key, "prediction_high"));
    lg_draw_forest(plot, &style, n, rows);
    return LOGIT_OK;
}

logit_status_t lg_plot_centre_auc(const lg_plot_t *plot)
{
    return draw_measure(
        plot, &(measure_t){{"auc", "auc_low", "auc_high"}, "AUC", {"AUC", LG_EMPTY_RANGE}, NAN});
}

logit_status_t lg_plot_centre_slope(const lg_plot_t *plot)
{
    return draw_measure(plot, &(measure_t){{"slope", "slope_low", "slope_high"},
                                           "Slope",
                                           {"Calibration slope", .low = 1, .high = 1},
                                           1});
}

logit_status_t lg_plot_centre_ratio(const lg_plot_t *plot)
{
    return draw_measure(
        plot, &(measure_t){{"oe_ratio", "oe_low", "oe_high"},
                           "O/E",
                           {"Observed / expected (log scale)", .log = true, .low = 1, .high = 1},
                           1});
}
