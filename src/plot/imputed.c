/* Checks of an imputation, with one chart below another for each column: observed against imputed
 * values, and the chains' traces. */
#include "plot/plots.h"

#include <string.h>

#define CHART_HEIGHT 130.0
#define NAME_WIDTH 150.0 /* of a level, at most */
#define BAR_HEIGHT 8.0
#define GAP 8.0

enum { MOST_COLUMNS = 12, MOST_LEVELS = 20, MOST_CHAINS = 20 };
enum { OBSERVED, IMPUTED };

/* The rows of the plot's table that are about one column. */
typedef struct {
    const lg_plot_t *plot;
    const char *name, *level; /* the first row's level may be NULL */
    int64_t first, n;
} block_t;

static const double *cells(const block_t *block, const char *column)
{
    return lg_column_doubles(block->plot->table, column) + block->first;
}

static logit_status_t draw_blocks(const lg_plot_t *plot, logit_status_t (*draw)(const block_t *))
{
    lg_canvas_t *canvas = plot->canvas;
    const char *const *names = lg_column_texts(plot->table, "column");
    const char *const *levels = lg_column_texts(plot->table, "level");
    int64_t count = 0;
    canvas->width = LG_PANEL_WIDTH;
    for (int64_t first = 0, end = 0; first < plot->table->n_rows; first = end) {
        while (end < plot->table->n_rows && !strcmp(names[end], names[first])) end++;
        if (++count > MOST_COLUMNS) continue;
        const double width = canvas->width;
        canvas->height += LG_MARGIN;
        lg_add_paragraph(canvas, LG_START, LG_MARGIN, LG_PANEL_WIDTH - LG_MARGIN, names[first]);
        LG_CHECK(draw(&(block_t){plot, names[first], levels[first], first, end - first}));
        canvas->width = fmax(canvas->width, width);
    }
    if (count && count <= MOST_COLUMNS) return LOGIT_OK;
    lg_add_paragraph(canvas, LG_START, LG_MARGIN, LG_PANEL_WIDTH - LG_MARGIN,
                     count ? lg_words(canvas, "The first %d of %s columns are shown.", MOST_COLUMNS,
                                      lg_count((double)count).text)
                           : "No value was imputed.");
    canvas->height += LG_MARGIN;
    return LOGIT_OK;
}

/* The outline of a histogram, whose areas are the shares. An open end is drawn one bin wide. */
static logit_status_t outline(const block_t *block, const char *column, lg_curve_t *out)
{
    const double *low = cells(block, "low"), *high = cells(block, "high");
    const int64_t n = block->n;
    double *x, *y, step = n > 2 ? INFINITY : fmax(fabs(*high) / 2, 1);
    LG_CHECK(LG_TAKE(&block->plot->canvas->arena, x, 2 * n + 2));
    LG_CHECK(LG_TAKE_ZEROED(&block->plot->canvas->arena, y, 2 * n + 2));
    for (int64_t k = 1; k < n - 1; k++) step = fmin(step, high[k] - low[k]);
    for (int64_t k = 0; k < n; k++) {
        const double left = k ? low[k] : high[k] - step, right = k < n - 1 ? high[k] : left + step;
        x[2 * k] = x[2 * k + 1] = left;
        x[2 * k + 2] = x[2 * k + 3] = right;
        y[2 * k + 1] = y[2 * k + 2] = cells(block, column)[k] * step / (right - left);
    }
    *out = (lg_curve_t){2 * n + 2, x, y};
    return LOGIT_OK;
}

static logit_status_t draw_histograms(const block_t *block)
{
    lg_canvas_t *canvas = block->plot->canvas;
    lg_chart_t chart = {canvas,
                        {.tight = true, LG_EMPTY_RANGE},
                        {"Share", .percent = true},
                        .height = CHART_HEIGHT,
                        .note = "The end bars hold all values beyond them."};
    if (block->n < 2) {
        lg_add_paragraph(canvas, LG_START, LG_MARGIN, LG_PANEL_WIDTH, "Too few values to draw.");
        return LOGIT_OK;
    }
    for (int pen = OBSERVED; pen <= IMPUTED; pen++) {
        lg_mark_t mark = {LG_CURVE, (lg_pen_t)pen, pen ? "Imputed" : "Observed"};
        LG_CHECK(outline(block, pen ? "imputed" : "observed", &mark.curve));
        lg_chart_add(&chart, mark);
    }
    lg_chart_fit_x(&chart);
    lg_chart_fit_y(&chart);
    lg_chart_draw(&chart);
    return LOGIT_OK;
}

/* The two differ in depth as well as colour, for greyscale. */
static void draw_bar(lg_canvas_t *canvas, int pen, double x, double y, double width)
{
    lg_draw_box(canvas, lg_pen_colour((lg_pen_t)pen), pen ? 0.6 : 1, x, y, width, BAR_HEIGHT);
}

static void add_bar_legend(lg_canvas_t *canvas, int64_t n_levels)
{
    canvas->height += GAP / 2;
    for (int pen = OBSERVED; pen <= IMPUTED; pen++) {
        const double x = 2 * LG_MARGIN + 120 * pen, y = canvas->height + LG_LINE_HEIGHT / 2;
        draw_bar(canvas, pen, x, y - BAR_HEIGHT / 2, 34);
        lg_draw_text(canvas, LG_START, x + 34 + GAP, y, pen ? "Imputed" : "Observed");
    }
    canvas->height += LG_LINE_HEIGHT;
    if (n_levels > MOST_LEVELS)
        lg_add_paragraph(canvas, LG_START, 2 * LG_MARGIN, LG_PANEL_WIDTH,
                         lg_words(canvas, "The first %d of %lld levels are shown.", MOST_LEVELS,
                                  (long long)n_levels));
    canvas->height += LG_MARGIN;
}

static logit_status_t draw_levels(const block_t *block)
{
    lg_canvas_t *canvas = block->plot->canvas;
    const char *const *levels = lg_column_texts(block->plot->table, "level") + block->first;
    const double *shares[] = {cells(block, "observed"), cells(block, "imputed")};
    const int64_t n = LG_MIN(block->n, MOST_LEVELS);
    const double top = canvas->height += GAP / 2, right = LG_PANEL_WIDTH - 3 * LG_MARGIN;
    lg_lines_t names[MOST_LEVELS];
    lg_axis_t axis = {.percent = true};
    double left = 5 * LG_MARGIN;
    for (int64_t k = 0; k < n; k++) {
        names[k] = lg_label_wrap(levels[k], NAME_WIDTH);
        left = fmax(left, 2 * LG_MARGIN + names[k].width + GAP);
        canvas->height += fmax(names[k].height, LG_LINE_HEIGHT) + GAP;
    }
    for (int pen = OBSERVED; pen <= IMPUTED; pen++) lg_axis_include(&axis, n, shares[pen]);
    lg_axis_lay_out(&axis, right - left, true);
    lg_axis_place(&axis, left, right);
    lg_draw_x_grid(canvas, &axis, top, canvas->height);
    double y = top;
    for (int64_t k = 0; k < n; k++) {
        const double half = (fmax(names[k].height, LG_LINE_HEIGHT) + GAP) / 2;
        lg_draw_lines(canvas, LG_END, left - GAP, y + GAP / 2, &names[k]);
        for (int pen = OBSERVED; pen <= IMPUTED; pen++)
            draw_bar(canvas, pen, left, y + half + (pen - 1) * BAR_HEIGHT,
                     lg_axis_pixel(&axis, shares[pen][k]) - left);
        y += 2 * half;
    }
    lg_add_x_axis(canvas, &axis);
    add_bar_legend(canvas, block->n);
    return LOGIT_OK;
}

static logit_status_t draw_distributions(const block_t *block)
{
    return block->level ? draw_levels(block) : draw_histograms(block);
}

logit_status_t lg_plot_imputed(const lg_plot_t *plot)
{
    return draw_blocks(plot, draw_distributions);
}

/* A line for each copy; or, if there was only one round, a dot. */
static logit_status_t draw_trace(const block_t *block, const char *column, lg_axis_t y,
                                 const char *note)
{
    lg_canvas_t *canvas = block->plot->canvas;
    const int64_t length = (int64_t)lg_result_number(block->plot->result, "n_rounds", NULL);
    const int64_t n = length > 1 ? length : block->n, n_chains = block->n / n;
    lg_chart_t chart = {
        canvas,
        {length > 1 ? "Round" : "Copy", .whole = true, .tight = true, .low = 1, .high = (double)n},
        y,
        .height = CHART_HEIGHT,
        .note = note};
    double *x;
    LG_CHECK(LG_TAKE(&canvas->arena, x, n));
    for (int64_t k = 0; k < n; k++) x[k] = (double)k + 1;
    for (int64_t m = LG_MIN(n_chains, MOST_CHAINS) - 1; m >= 0; m--)
        lg_chart_add(&chart, (lg_mark_t){length > 1 ? LG_CURVE : LG_DOTS,
                                         m < 3 ? (lg_pen_t)m : LG_PEN_UNNAMED,
                                         .curve = {n, x, cells(block, column) + m * n}});
    lg_chart_fit_y(&chart);
    lg_chart_draw(&chart);
    return LOGIT_OK;
}

static logit_status_t draw_traces(const block_t *block)
{
    lg_canvas_t *canvas = block->plot->canvas;
    const double rhat =
        lg_table_number(lg_result_table(block->plot->result, "imputed"), block->name, "rhat");
    const char *note = isnan(rhat) ? NULL : lg_words(canvas, "R-hat %s", lg_fixed(rhat, 2).text);
    if (block->level) {
        lg_add_paragraph(canvas, LG_START, LG_MARGIN, LG_PANEL_WIDTH - LG_MARGIN,
                         lg_words(canvas, "Level: %s", block->level));
        return draw_trace(block, "mean", (lg_axis_t){"Share", .percent = true, LG_EMPTY_RANGE},
                          note);
    }
    const bool has_sd = !isnan(*cells(block, "sd"));
    LG_CHECK(draw_trace(block, "mean", (lg_axis_t){"Mean", LG_EMPTY_RANGE}, has_sd ? NULL : note));
    return has_sd ? draw_trace(block, "sd", (lg_axis_t){"SD", LG_EMPTY_RANGE}, note) : LOGIT_OK;
}

logit_status_t lg_plot_traces(const lg_plot_t *plot)
{
    return draw_blocks(plot, draw_traces);
}
