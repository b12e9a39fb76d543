/* Odds ratios and their intervals, on a logarithmic axis. */
#include "plot/plots.h"

#define NAME_WIDTH 220.0 /* at most */
#define AXIS_WIDTH 250.0
#define GAP 16.0
#define ROW_PADDING 8.0
#define WIDEST_RATIO 1e9 /* beyond this and its reciprocal, an arrow points off the axis */

enum { MOST_ROWS = 200 };

typedef struct {
    lg_lines_t name;
    const char *numbers;
    double ratio, low, high;
} row_t;

static row_t read_row(const lg_plot_t *plot, int64_t j)
{
    row_t row = {lg_label_wrap(logit_table_texts(plot->table, "term")[j], NAME_WIDTH),
                 "not estimated", logit_table_doubles(plot->table, "odds_ratio")[j],
                 logit_table_doubles(plot->table, "or_low")[j],
                 logit_table_doubles(plot->table, "or_high")[j]};
    if (!isnan(row.ratio))
        row.numbers = lg_words(plot->canvas, "%s", lg_ratio(row.ratio, row.low, row.high).text);
    return row;
}

static double row_height(const row_t *row)
{
    return fmax(row->name.height, LG_LINE_HEIGHT) + ROW_PADDING;
}

static void draw_arrow(lg_canvas_t *canvas, double x, double y, double direction)
{
    lg_start_fill(canvas, lg_pen_colour(0), 1);
    lg_markup(&canvas->svg, "M%.1f %.1fl%g -4v8z\"/>\n", x + 2 * direction, y, -8 * direction);
}

static void draw_estimate(lg_canvas_t *canvas, const lg_axis_t *axis, const row_t *row, double y)
{
    if (isnan(row->ratio)) return;
    const double low = isnan(row->low) ? row->ratio : row->low;
    const double high = isnan(row->high) ? row->ratio : row->high;
    lg_draw_whisker(canvas, 0, lg_axis_clamped(axis, low), y, lg_axis_clamped(axis, high), y);
    if (low < axis->low) draw_arrow(canvas, axis->from, y, -1);
    if (high > axis->high) draw_arrow(canvas, axis->to, y, 1);
    if (row->ratio >= axis->low && row->ratio <= axis->high)
        lg_draw_box(canvas, lg_pen_colour(0), 1, lg_axis_pixel(axis, row->ratio) - 3.5, y - 3.5, 7,
                    7);
}

static void draw_rows(const lg_plot_t *plot, int64_t n, const row_t *rows)
{
    lg_canvas_t *canvas = plot->canvas;
    lg_axis_t axis = {"Odds ratio (log scale)", .log = true, .low = 1, .high = 1};
    double names_width = lg_label_width("Term"), numbers_width = 0, height = 0;
    bool intervals = false;
    for (const row_t *row = rows; row < rows + n; row++) {
        const double values[] = {row->ratio, row->low, row->high};
        lg_axis_include(&axis, LG_COUNT(values), values);
        names_width = fmax(names_width, row->name.width);
        numbers_width = fmax(numbers_width, lg_label_width(row->numbers));
        height += row_height(row);
        intervals |= !isnan(row->low) || !isnan(row->high);
    }
    const char *heading =
        intervals ? lg_words(canvas, "Odds ratio (%s)", lg_interval_name(plot)) : "Odds ratio";
    axis.low = fmax(axis.low, 1 / WIDEST_RATIO);
    axis.high = fmin(axis.high, WIDEST_RATIO);
    lg_axis_lay_out(&axis, AXIS_WIDTH, true);
    const double left = LG_MARGIN + names_width + GAP, numbers_at = left + AXIS_WIDTH + GAP;
    lg_axis_place(&axis, left, left + AXIS_WIDTH);
    canvas->width = numbers_at + fmax(numbers_width, lg_label_width(heading)) + LG_MARGIN;

    double y = LG_MARGIN + LG_LINE_HEIGHT + 4;
    lg_draw_text(canvas, LG_START, LG_MARGIN, LG_MARGIN + LG_LINE_HEIGHT / 2, "Term");
    lg_draw_text(canvas, LG_START, numbers_at, LG_MARGIN + LG_LINE_HEIGHT / 2, heading);
    lg_draw_segment(canvas, LG_PEN_AXIS, LG_MARGIN, y, canvas->width - LG_MARGIN, y);
    canvas->height = y + height + 4;
    lg_draw_x_grid(canvas, &axis, y + 1, canvas->height);
    lg_draw_segment(canvas, LG_PEN_GUIDE, lg_axis_pixel(&axis, 1), y, lg_axis_pixel(&axis, 1),
                    canvas->height);
    for (const row_t *row = rows; row < rows + n; y += row_height(row++)) {
        const double middle = y + 2 + row_height(row) / 2;
        lg_draw_lines(canvas, LG_START, LG_MARGIN, middle - row->name.height / 2, &row->name);
        lg_draw_text(canvas, LG_START, numbers_at, middle, row->numbers);
        draw_estimate(canvas, &axis, row, middle);
    }
    lg_add_x_axis(canvas, &axis);
}

logit_status_t lg_plot_forest(const lg_plot_t *plot)
{
    lg_canvas_t *canvas = plot->canvas;
    /* The intercept's is an odds, not a ratio. */
    const int64_t first = lg_table_find_row(plot->table, "(Intercept)") == 0;
    const int64_t n_terms = plot->table->n_rows - first, n = LG_MIN(n_terms, MOST_ROWS);
    if (!n) return lg_fail(LOGIT_ERR_BAD_OPTION, "a model with no predictor has no odds ratios");
    row_t *rows;
    LG_CHECK(LG_TAKE(&canvas->arena, rows, n));
    for (int64_t j = 0; j < n; j++) rows[j] = read_row(plot, first + j);
    draw_rows(plot, n, rows);
    if (n < n_terms)
        lg_add_paragraph(canvas, LG_START, LG_MARGIN, canvas->width - LG_MARGIN,
                         lg_words(canvas, "The first %d of %s terms are shown.", MOST_ROWS,
                                  lg_count((double)n_terms).text));
    canvas->height += LG_MARGIN;
    return LOGIT_OK;
}
