#include "plot/forest_rows.h"

#define AXIS_WIDTH 250.0
#define GAP 16.0
#define ROW_PADDING 8.0
#define OFFSET 4.5       /* of each of two estimates from their row's middle */
#define WIDEST_RATIO 1e9 /* beyond this and its reciprocal, an arrow points off the axis */

static double row_height(const lg_forest_row_t *row)
{
    return fmax(row->name.height, LG_LINE_HEIGHT) + ROW_PADDING;
}

static void draw_arrow(lg_canvas_t *canvas, lg_pen_t pen, double x, double y, double direction)
{
    lg_start_fill(canvas, lg_pen_colour(pen), 1);
    lg_markup(&canvas->svg, "M%.1f %.1fl%g -4v8z\"/>\n", x + 2 * direction, y, -8 * direction);
}

/* `values` are the estimate and its limits. The second pen has a dot, and the first a square. */
static void draw_interval(lg_canvas_t *canvas, const lg_axis_t *axis, lg_pen_t pen,
                          const double values[3], double y)
{
    const double low = isnan(values[1]) ? *values : values[1];
    const double high = isnan(values[2]) ? *values : values[2];
    if (isnan(low) || isnan(high)) return;
    lg_draw_whisker(canvas, pen, lg_axis_clamped(axis, low), y, lg_axis_clamped(axis, high), y);
    if (low < axis->low) draw_arrow(canvas, pen, axis->from, y, -1);
    if (high > axis->high) draw_arrow(canvas, pen, axis->to, y, 1);
    if (!(*values >= axis->low && *values <= axis->high)) return;
    const double x = lg_axis_pixel(axis, *values);
    if (pen)
        lg_draw_dot(canvas, pen, x, y, 3);
    else
        lg_draw_box(canvas, lg_pen_colour(0), 1, x - 3.5, y - 3.5, 7, 7);
}

static void draw_estimate(lg_canvas_t *canvas, const lg_axis_t *axis, const lg_forest_row_t *row,
                          double y)
{
    const double values[] = {row->estimate, row->low, row->high};
    if (row->other) draw_interval(canvas, axis, 1, row->other, y + OFFSET);
    if (!row->is_summary || !(row->low >= axis->low && row->high <= axis->high)) {
        draw_interval(canvas, axis, 0, values, row->other ? y - OFFSET : y);
        return;
    }
    const double x = lg_axis_pixel(axis, row->estimate);
    lg_start_fill(canvas, lg_pen_colour(0), 1);
    lg_markup(&canvas->svg, "M%.1f %.1fL%.1f %.1fL%.1f %.1fL%.1f %.1fz\"/>\n",
              lg_axis_pixel(axis, row->low), y, x, y - 6, lg_axis_pixel(axis, row->high), y, x,
              y + 6);
}

/* A row's interval as a band, and its estimate as a line, behind it and its parts. */
static void draw_common(lg_canvas_t *canvas, const lg_axis_t *axis, const lg_forest_row_t *row,
                        const lg_forest_row_t *end, double top)
{
    double height = row_height(row) - ROW_PADDING / 2;
    for (const lg_forest_row_t *part = row + 1; part < end && part->is_part; part++)
        height += row_height(part);
    const double low = lg_axis_clamped(axis, row->low), x = lg_axis_clamped(axis, row->estimate);
    top += ROW_PADDING / 4;
    if (!isnan(row->low))
        lg_draw_box(canvas, lg_pen_colour(0), 0.14, low, top,
                    lg_axis_clamped(axis, row->high) - low, height);
    lg_draw_segment(canvas, LG_PEN_DOTTED, x, top, x, top + height);
}

void lg_draw_forest(const lg_plot_t *plot, const lg_forest_style_t *style, int64_t count,
                    const lg_forest_row_t *rows)
{
    const int64_t n = LG_MIN(count, LG_MOST_FOREST_ROWS);
    lg_canvas_t *canvas = plot->canvas;
    lg_axis_t axis = style->axis;
    const lg_lines_t corner = lg_label_wrap(style->names_heading, LG_FOREST_NAME_WIDTH);
    double names_width = corner.width, numbers_width = 0, height = 0;
    double remarks_width = style->remarks_heading ? lg_label_width(style->remarks_heading) : -GAP;
    bool intervals = false;
    for (const lg_forest_row_t *row = rows; row < rows + n; row++) {
        const double values[] = {row->estimate, row->low, row->high};
        lg_axis_include(&axis, LG_COUNT(values), values);
        lg_axis_include(&axis, 3, row->other);
        if (row->remark) remarks_width = fmax(remarks_width, lg_label_width(row->remark));
        names_width = fmax(names_width, row->is_part * GAP + row->name.width);
        numbers_width = fmax(numbers_width, lg_label_width(row->numbers));
        height += row_height(row);
        intervals |= !isnan(row->low) || !isnan(row->high);
    }
    const char *heading =
        intervals ? lg_words(canvas, "%s (%s)", style->numbers_heading, lg_interval_name(plot))
                  : style->numbers_heading;
    if (axis.log) axis.low = fmax(axis.low, 1 / WIDEST_RATIO);
    axis.high = fmin(axis.high, WIDEST_RATIO);
    lg_axis_lay_out(&axis, AXIS_WIDTH, true);
    const double left = LG_MARGIN + names_width + GAP, numbers_at = left + AXIS_WIDTH + GAP;
    lg_axis_place(&axis, left, left + AXIS_WIDTH);
    const double remarks_at = numbers_at + fmax(numbers_width, lg_label_width(heading)) + GAP;
    canvas->width = remarks_at + remarks_width + LG_MARGIN;

    double y = LG_MARGIN + fmax(corner.height, LG_LINE_HEIGHT) + 4;
    lg_draw_lines(canvas, LG_START, LG_MARGIN, LG_MARGIN, &corner);
    lg_draw_text(canvas, LG_START, numbers_at, y - 4 - LG_LINE_HEIGHT / 2, heading);
    if (style->remarks_heading)
        lg_draw_text(canvas, LG_START, remarks_at, y - 4 - LG_LINE_HEIGHT / 2,
                     style->remarks_heading);
    lg_draw_segment(canvas, LG_PEN_AXIS, LG_MARGIN, y, canvas->width - LG_MARGIN, y);
    canvas->height = y + height + 4;
    lg_draw_x_grid(canvas, &axis, y + 1, canvas->height);
    const double guide = lg_axis_pixel(&axis, style->guide);
    if (!isnan(style->guide))
        lg_draw_segment(canvas, LG_PEN_GUIDE, guide, y, guide, canvas->height);
    for (const lg_forest_row_t *row = rows; row < rows + n; y += row_height(row++)) {
        if (style->banded && !row->is_part) draw_common(canvas, &axis, row, rows + n, y + 2);
        const double middle = y + 2 + row_height(row) / 2;
        lg_draw_lines(canvas, LG_START, LG_MARGIN + row->is_part * GAP,
                      middle - row->name.height / 2, &row->name);
        lg_draw_text(canvas, LG_START, numbers_at, middle, row->numbers);
        if (row->remark) lg_draw_text(canvas, LG_START, remarks_at, middle, row->remark);
        draw_estimate(canvas, &axis, row, middle);
    }
    lg_add_x_axis(canvas, &axis);
    if (style->note)
        lg_add_paragraph(canvas, LG_START, LG_MARGIN, canvas->width - LG_MARGIN, style->note);
    if (n < count)
        lg_add_paragraph(canvas, LG_START, LG_MARGIN, canvas->width - LG_MARGIN,
                         lg_words(canvas, "The first %d of %s are shown.", LG_MOST_FOREST_ROWS,
                                  lg_count((double)count).text));
    canvas->height += LG_MARGIN;
}
