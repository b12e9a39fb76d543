/* A row for each estimate and its interval: a model's effects, or the adjusted risks of some
 * levels. */
#include "plot/forest_rows.h"

#include <string.h>

typedef struct {
    const char *columns[4]; /* of a row's name, estimate and limits */
    const char *names_heading, *numbers_heading;
    lg_axis_t axis;
    const logit_table_t *splines; /* their tests take the place of their pieces; may be NULL */
    const int64_t *order;         /* of the rows; NULL for the table's */
    const char *const *outcomes;  /* whose risk each row is; may be NULL */
    int64_t equation_size;        /* if several equations each start with an intercept; or else 0 */
    const char *const *cuts;      /* where each row's effect is; may be NULL */
} forest_t;

static lg_forest_row_t read_row(const lg_plot_t *plot, const forest_t *forest, int64_t j)
{
    const char *const *columns = forest->columns;
    const char *name = lg_column_texts(plot->table, columns[0])[j];
    if (forest->outcomes) name = lg_words(plot->canvas, "%s: %s", forest->outcomes[j], name);
    const bool is_part = forest->cuts && strcmp(forest->cuts[j], "common") != 0;
    if (is_part) name = forest->cuts[j];
    lg_forest_row_t row = {lg_label_wrap(name, LG_FOREST_NAME_WIDTH),
                           "not estimated",
                           lg_column_doubles(plot->table, columns[1])[j],
                           lg_column_doubles(plot->table, columns[2])[j],
                           lg_column_doubles(plot->table, columns[3])[j],
                           is_part};
    if (isnan(row.estimate)) return row;
    row.numbers = forest->axis.percent
                      ? lg_words(plot->canvas, "%s (%s to %s)", lg_percent(row.estimate).text,
                                 lg_percent(row.low).text, lg_percent(row.high).text)
                      : lg_words(plot->canvas, "%s",
                                 (forest->axis.log ? lg_ratio : lg_estimate_text)(row.estimate,
                                                                                  row.low, row.high)
                                     .text);
    return row;
}

/* It is estimated, but has no ratio. Where no column has one, it goes by its name. */
static bool is_spline_column(const lg_plot_t *plot, const forest_t *forest, int64_t j)
{
    if (!forest->splines || isnan(lg_column_doubles(plot->table, "estimate")[j])) return false;
    if (forest->axis.log) return isnan(lg_column_doubles(plot->table, forest->columns[1])[j]);
    const char *name = lg_column_texts(plot->table, "term")[j];
    for (int64_t s = 0; s < forest->splines->n_rows; s++)
        if (strstr(name, lg_column_texts(forest->splines, "term")[s])) return true;
    return false;
}

static lg_forest_row_t read_spline(const lg_plot_t *plot, const logit_table_t *splines, int64_t s)
{
    const double p = lg_column_doubles(splines, "p_value")[s];
    const char *test = isnan(p)    ? "a curve"
                       : p < 0.001 ? "a curve; p < 0.001"
                                   : lg_words(plot->canvas, "a curve; p = %s", lg_fixed(p, 3).text);
    return (lg_forest_row_t){
        lg_label_wrap(lg_column_texts(splines, "term")[s], LG_FOREST_NAME_WIDTH), test, NAN, NAN,
        NAN};
}

static logit_status_t draw_forest(const lg_plot_t *plot, const forest_t *forest, int64_t first)
{
    lg_canvas_t *canvas = plot->canvas;
    int64_t n_all = 0;
    lg_forest_row_t *rows;
    LG_CHECK(LG_TAKE(&canvas->arena, rows, LG_MOST_FOREST_ROWS));
    for (int64_t j = first; j < plot->table->n_rows; j++)
        if (!(forest->equation_size && j % forest->equation_size == 0) &&
            !is_spline_column(plot, forest, j) && n_all++ < LG_MOST_FOREST_ROWS)
            rows[n_all - 1] = read_row(plot, forest, forest->order ? forest->order[j] : j);
    for (int64_t s = 0; s < logit_table_n_rows(forest->splines); s++)
        if (n_all++ < LG_MOST_FOREST_ROWS) rows[n_all - 1] = read_spline(plot, forest->splines, s);
    const lg_forest_style_t style = {forest->names_heading, forest->numbers_heading, forest->axis,
                                     forest->axis.percent ? NAN : forest->axis.log, forest->cuts};
    lg_draw_forest(plot, &style, n_all, rows);
    return LOGIT_OK;
}

/* Of each of a multinomial model's equations, or 0 if they have no intercept. */
static int64_t size_with_intercept(const lg_plot_t *plot, int64_t n_equations)
{
    const int64_t n = plot->table->n_rows;
    const char *term = n ? strrchr(*lg_column_texts(plot->table, "term"), ':') : NULL;
    return term && !strcmp(term, ":(Intercept)") ? n / n_equations : 0;
}
static const forest_t odds_ratios = {{"term", "odds_ratio", "or_low", "or_high"},
                                     "Term",
                                     "Odds ratio",
                                     {"Odds ratio (log scale)", .log = true, .low = 1, .high = 1}};
static const forest_t risk_ratios = {{"term", "risk_ratio", "rr_low", "rr_high"},
                                     "Term",
                                     "Risk ratio",
                                     {"Risk ratio (log scale)", .log = true, .low = 1, .high = 1}};
static const forest_t coefficients = {
    {"term", "estimate", "ci_low", "ci_high"}, "Term", "Coefficient"};

logit_status_t lg_plot_forest(const lg_plot_t *plot)
{
    const char *link = lg_result_text(plot->result, "link", "logit");
    const char *family = lg_result_text(plot->result, "family", "binomial");
    const char *reference = lg_result_text(plot->result, "reference_level", NULL);
    const bool ordinal = !strcmp(family, "ordinal"), multinomial = !strcmp(family, "multinomial");
    const int64_t n_levels = logit_table_n_rows(lg_result_table(plot->result, "levels"));
    forest_t forest = multinomial && !reference ? coefficients
                      : !strcmp(link, "logit")  ? odds_ratios
                      : !strcmp(link, "log")    ? risk_ratios
                                                : coefficients;
    if (!forest.axis.log)
        forest.axis.label = lg_words(plot->canvas, "Coefficient (%s scale)", link);
    else if (ordinal)
        forest.axis.label = "Odds ratio for a higher level (log scale)";
    else if (multinomial)
        forest.axis.label = lg_words(plot->canvas, "Odds ratio against %s (log scale)", reference);
    forest.splines = lg_result_table(plot->result, "splines");
    plot->canvas->title = lg_words(plot->canvas, "%ss", forest.numbers_heading);
    /* Intercepts and thresholds compare nobody. */
    if (multinomial) forest.equation_size = size_with_intercept(plot, n_levels - !!reference);
    const int64_t first =
        ordinal ? n_levels - 1 : lg_table_find_row(plot->table, "(Intercept)") == 0;
    if (first == plot->table->n_rows || forest.equation_size == 1)
        return lg_fail(LOGIT_ERR_BAD_OPTION, "a model with no predictor has no effects to plot");
    return draw_forest(plot, &forest, first);
}

logit_status_t lg_plot_named_groups(const lg_plot_t *plot, const char *heading,
                                    const int64_t *order)
{
    const forest_t forest = {{"group", "odds_ratio", "or_low", "or_high"},
                             heading,
                             "Odds ratio",
                             {"Odds ratio (log scale)", .log = true, .low = 1, .high = 1},
                             .order = order};
    return draw_forest(plot, &forest, 0);
}

logit_status_t lg_plot_level_risks(const lg_plot_t *plot)
{
    const forest_t forest = {{"level", "risk", "ci_low", "ci_high"},
                             plot->table->columns[0].label,
                             "Risk",
                             {"Adjusted risk", .percent = true},
                             .outcomes = lg_column_texts(plot->table, "outcome")};
    return draw_forest(plot, &forest, 0);
}

logit_status_t lg_plot_cuts(const lg_plot_t *plot)
{
    const bool logit = !isnan(lg_column_doubles(plot->table, "odds_ratio")[0]);
    forest_t forest = logit ? odds_ratios : coefficients;
    forest.names_heading = "Term, and each cut";
    forest.cuts = lg_column_texts(plot->table, "cut");
    if (!logit) forest.axis.label = "Coefficient", plot->canvas->title = "Coefficients at each cut";
    return draw_forest(plot, &forest, 0);
}
