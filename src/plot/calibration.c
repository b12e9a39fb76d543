/* Observed against predicted risk, over the distribution of the risks. */
#include "plot/plots.h"

#define MOST_LEFT_OUT 0.005

/* Whether the risks from `low` to just below `high` come from enough clusters. */
static bool has_clusters(const lg_plot_t *plot, double low, double high)
{
    return low <= lg_cluster_floor(plot, plot->result, "", high);
}

/* Joins neighbouring bars until each has `min_count` people. Any left over join the last. */
static logit_status_t read_strip(const lg_plot_t *plot, lg_histogram_pair_t *out)
{
    const logit_table_t *table = lg_result_table(plot->result, "risk_distribution");
    const lg_curve_t edges = lg_curve_of(table, "risk_low", "risk_high");
    const lg_curve_t counts = lg_curve_of(table, "events", "non_events");
    double *low;
    LG_CHECK(LG_TAKE_ZEROED(&plot->canvas->arena, low, 4 * edges.n));
    double *high = low + edges.n, *events = high + edges.n, *others = events + edges.n, left = 0;
    for (int64_t k = 0; k < edges.n; k++) left += counts.x[k] + counts.y[k];
    int64_t bar = -1;
    for (int64_t k = 0; k < edges.n; k++) {
        const double people = counts.x[k] + counts.y[k];
        if (!people) continue;
        if (bar < 0 ||
            (fmin(events[bar] + others[bar], fmax(left, 0)) >= plot->min_count &&
             has_clusters(plot, low[bar], edges.x[k]) && has_clusters(plot, edges.x[k], INFINITY)))
            low[++bar] = edges.x[k];
        high[bar] = edges.y[k];
        events[bar] += counts.x[k];
        others[bar] += counts.y[k];
        left -= people;
    }
    if (plot->min_count && bar >= 0) {
        /* Otherwise a bar's end would place the one person who is nearest to it. */
        for (int64_t k = 0; k <= bar; k++) low[k] = k ? high[k - 1] : 0;
        high[bar] = edges.y[edges.n - 1];
    }
    *out = (lg_histogram_pair_t){bar + 1, low, high, {events, others}, {"Event", "No event"}};
    return LOGIT_OK;
}

/* A few high risks should not squeeze everyone else into a corner. Returns the share left out. */
static double cut_tail(lg_chart_t *chart, const lg_plot_t *plot)
{
    lg_histogram_pair_t *strip = &chart->strip;
    const double people = lg_result_number(plot->result, "prevalence", "total");
    double beyond = 0;
    int64_t n = strip->n;
    for (; n > 1 && strip->low[n - 1] >= chart->x.high; n--) {
        const double more = strip->counts[0][n - 1] + strip->counts[1][n - 1];
        if (beyond + more > MOST_LEFT_OUT * people) break;
        beyond += more;
    }
    if (n == strip->n || strip->high[n - 1] > strip->high[strip->n - 1] / 2) return 0;
    strip->n = n;
    return beyond / people;
}

static logit_status_t read_groups(const lg_plot_t *plot, lg_curve_t *out)
{
    const logit_table_t *table = lg_result_table(plot->result, "calibration_table");
    const double *people = lg_column_doubles(table, "total");
    const double *clusters = lg_column_doubles(table, "clusters");
    *out = lg_curve_of(table, "predicted", "observed");
    lg_curve_add_interval(out, table, "ci_low", "ci_high");
    int64_t *rows, n = 0;
    LG_CHECK(LG_TAKE(&plot->canvas->arena, rows, out->n));
    for (int64_t k = 0; k < out->n; k++)
        if (fmin(people[k], clusters ? clusters[k] : INFINITY) >= plot->min_count) rows[n++] = k;
    return lg_curve_select(plot->canvas, n, rows, out);
}

/* The whole curve runs from one person's risk to another's. This keeps the part that has a group or
 * a bar beyond it. */
static logit_status_t trim(const lg_plot_t *plot, const lg_curve_t *groups,
                           const lg_histogram_pair_t *strip, lg_curve_t *curve)
{
    lg_axis_t range = {LG_EMPTY_RANGE};
    lg_axis_include(&range, groups->n, groups->x);
    lg_axis_include(&range, strip->n - 1, strip->high);
    int64_t *rows, n = 0;
    LG_CHECK(LG_TAKE(&plot->canvas->arena, rows, curve->n));
    for (int64_t k = 0; k < curve->n; k++)
        if (curve->x[k] >= range.low && curve->x[k] <= range.high) rows[n++] = k;
    return lg_curve_select(plot->canvas, n, rows, curve);
}

logit_status_t lg_plot_calibration(const lg_plot_t *plot)
{
    static const double corners[] = {0, 1};
    lg_canvas_t *canvas = plot->canvas;
    lg_chart_t chart = {canvas, {"Predicted risk", .percent = true}, .square = true};
    lg_curve_t groups, smooth = lg_curve_of(plot->table, "predicted", "observed");
    lg_curve_add_interval(&smooth, plot->table, "ci_low", "ci_high");
    LG_CHECK(read_strip(plot, &chart.strip));
    LG_CHECK(read_groups(plot, &groups));
    if (plot->min_count) LG_CHECK(trim(plot, &groups, &chart.strip, &smooth));

    /* Both axes have one range, so that the ideal is the diagonal. */
    lg_axis_include(&chart.x, groups.n, groups.high);
    lg_axis_include(&chart.x, groups.n, groups.x);
    const double left_out = cut_tail(&chart, plot);
    lg_axis_include(&chart.x, chart.strip.n, chart.strip.high);
    chart.y = chart.x;
    chart.y.label = "Observed risk";
    const char *interval = lg_interval_name(plot);
    lg_chart_add(&chart, (lg_mark_t){LG_CURVE, LG_PEN_GUIDE, "Ideal", {2, corners, corners}});
    if (smooth.n)
        lg_chart_add(&chart,
                     (lg_mark_t){LG_CURVE, 0, lg_words(canvas, "Smooth, %s", interval), smooth});
    if (groups.n)
        lg_chart_add(&chart,
                     (lg_mark_t){LG_DOTS, 3, lg_words(canvas, "Groups, %s", interval), groups});
    chart.note =
        lg_words(canvas, "Calibration intercept %s, slope %s",
                 lg_fixed(lg_result_number(plot->result, "calibration", "intercept"), 2).text,
                 lg_fixed(lg_result_number(plot->result, "calibration", "slope"), 2).text);
    if (lg_result_table(plot->result, "at_prevalence"))
        chart.note =
            lg_words(canvas, "%s, in the sample, whose prevalence is %s", chart.note,
                     lg_percent(lg_result_number(plot->result, "prevalence", "estimate")).text);
    if (left_out > 0)
        chart.note = lg_words(canvas, "%s. The bars leave out the highest %s of risks.", chart.note,
                              lg_percent(left_out).text);
    lg_chart_draw(&chart);
    return LOGIT_OK;
}

/* Many bands would hide each other, and the curves. */
enum { MOST_BANDS = 3 };

static logit_status_t add_dichotomy(const lg_plot_t *own, const char *name, lg_pen_t pen,
                                    bool with_band, lg_chart_t *chart)
{
    lg_curve_t groups, smooth = lg_curve_of(own->table, "predicted", "observed");
    lg_histogram_pair_t strip;
    if (with_band) lg_curve_add_interval(&smooth, own->table, "ci_low", "ci_high");
    LG_CHECK(read_strip(own, &strip));
    LG_CHECK(read_groups(own, &groups));
    if (own->min_count) LG_CHECK(trim(own, &groups, &strip, &smooth));
    groups.low = groups.high = NULL;
    lg_axis_include(&chart->x, smooth.n, smooth.x);
    lg_axis_include(&chart->x, groups.n, groups.y);
    const char *caption =
        lg_words(own->canvas, ": intercept %s, slope %s",
                 lg_fixed(lg_result_number(own->result, "calibration", "intercept"), 2).text,
                 lg_fixed(lg_result_number(own->result, "calibration", "slope"), 2).text);
    lg_chart_add(chart,
                 (lg_mark_t){LG_CURVE, pen, lg_captioned(own->canvas, name, caption), smooth});
    lg_chart_add(chart, (lg_mark_t){LG_DOTS, pen, NULL, groups});
    return LOGIT_OK;
}

logit_status_t lg_plot_level_calibration(const lg_plot_t *plot)
{
    static const double corners[] = {0, 1};
    const lg_dichotomies_t list = lg_list_dichotomies(plot);
    const bool with_bands = list.n <= MOST_BANDS;
    lg_chart_t chart = {plot->canvas, {"Predicted risk", .percent = true}, .square = true};
    lg_chart_add(&chart, (lg_mark_t){LG_CURVE, LG_PEN_GUIDE, "Ideal", {2, corners, corners}});
    for (int k = 0; k < list.n; k++) {
        const lg_plot_t own = {list.results[k],
                               lg_result_table(list.results[k], "calibration_curve"),
                               plot->min_count, plot->canvas};
        LG_CHECK(add_dichotomy(&own, list.names[k], (lg_pen_t)k, with_bands, &chart));
    }
    chart.y = chart.x;
    chart.y.label = "Observed risk";
    chart.note = lg_words(plot->canvas, "%s Smooth curves%s%s; dots are groups of rows.", list.note,
                          with_bands ? " with " : "", with_bands ? lg_interval_name(plot) : "");
    lg_chart_draw(&chart);
    return LOGIT_OK;
}
