/* A nomogram: a ruler of points, a line for each predictor, and the risk of their total. */
#include "plot/plots.h"

#include <stdlib.h>
#include <string.h>

#define NAME_WIDTH 170.0
#define LENGTH 520.0
#define LEFT (LG_MARGIN + NAME_WIDTH + 24)
#define TICK 5.0

enum { MOST_TIERS = 6 };

typedef struct {
    double x; /* from 0 to 1 */
    const char *name;
} mark_t;

static int compare_marks(const void *a, const void *b)
{
    const mark_t *first = a, *second = b;
    return first->x != second->x ? (first->x > second->x) - (first->x < second->x)
                                 : strcmp(first->name, second->name);
}

/* A name that has no room below the line goes above it. A number that has none there either is
 * left out, and a level goes further down. */
static void draw_line(lg_canvas_t *canvas, const char *name, int64_t count, mark_t *marks,
                      bool of_levels)
{
    const lg_lines_t lines = lg_label_wrap(name, NAME_WIDTH);
    const double y = canvas->height + fmax(LG_LINE_HEIGHT + TICK, lines.height / 2);
    double ends[MOST_TIERS] = {0}, below = 1;
    qsort(marks, (size_t)count, sizeof *marks, compare_marks);
    lg_draw_lines(canvas, LG_START, LG_MARGIN, y - lines.height / 2, &lines);
    if (count)
        lg_draw_segment(canvas, LG_PEN_AXIS, LEFT + LENGTH * marks->x, y,
                        LEFT + LENGTH * marks[count - 1].x, y);
    for (const mark_t *mark = marks; mark < marks + count; mark++) {
        const double half = lg_label_width(mark->name) / 2 + 2, x = LEFT + LENGTH * mark->x;
        const double middle = fmax(x, LEFT - 20 + half);
        int tier = 0;
        while (tier < MOST_TIERS - 1 && ends[tier] > middle - half) tier++;
        if (tier > 1 && !of_levels) continue;
        const double offset = tier == 1 ? -1 : fmax(tier, 1), side = copysign(1, offset);
        lg_draw_segment(canvas, LG_PEN_AXIS, x, y, x, y + side * TICK);
        lg_draw_text(canvas, LG_MIDDLE, middle,
                     y + side * TICK + (offset - side / 2) * (LG_LINE_HEIGHT - 2), mark->name);
        ends[tier] = middle + half, below = fmax(below, offset);
        canvas->width = fmax(canvas->width, middle + half + LG_MARGIN);
    }
    canvas->height = y + fmax(TICK + below * LG_LINE_HEIGHT, lines.height / 2) + 2;
}

static void draw_ruler(lg_canvas_t *canvas, const char *name, double step, int count)
{
    mark_t marks[LG_MAX_TICKS + 1];
    for (int k = 0; k <= count; k++)
        marks[k] = (mark_t){(double)k / count, lg_words(canvas, "%.0f", k * step)};
    draw_line(canvas, name, count + 1, marks, false);
}

/* A curve that turns back gets a new line from its turning point. */
static void draw_scales(const lg_plot_t *plot, mark_t *marks)
{
    const char *const *scales = lg_column_texts(plot->table, "scale"), *const *values =
                                                                           lg_column_texts(
                                                                               plot->table,
                                                                               "value");
    const double *points = lg_column_doubles(plot->table, "points");
    for (int64_t first = 0, end; first < plot->table->n_rows; first = end) {
        const bool of_levels = !strcmp(lg_column_texts(plot->table, "kind")[first], "level");
        const bool continues = first && !strcmp(scales[first - 1], scales[first]);
        const int64_t start = first - continues;
        double direction = 0;
        for (end = start + 1; end < plot->table->n_rows && !strcmp(scales[end], scales[first]);
             end++) {
            const double rise = points[end] - points[end - 1];
            if (!of_levels && rise * direction < 0) break;
            if (rise != 0) direction = rise;
        }
        const bool is_part =
            continues || (end < plot->table->n_rows && !strcmp(scales[end], scales[first]));
        int64_t count = 0;
        for (int64_t k = start, same = k; k < end;
             same = ++k) { /* numbers with equal points share a mark */
            while (!of_levels && k + 1 < end && points[k + 1] == points[same]) k++;
            marks[count++] = (mark_t){
                points[k] / 100,
                k > same ? lg_words(plot->canvas, "%s to %s", values[same], values[k]) : values[k]};
        }
        draw_line(plot->canvas,
                  is_part ? lg_words(plot->canvas, "%s, %s to %s", scales[first], values[start],
                                     values[end - 1])
                          : scales[first],
                  count, marks, of_levels);
    }
}

logit_status_t lg_plot_nomogram(const lg_plot_t *plot)
{
    const logit_table_t *risks = lg_result_table(plot->result, "risks");
    const double most = lg_result_number(plot->result, "most_points", NULL);
    const double step = 10 * ceil(most / 10 / LG_MAX_TICKS), count = ceil(most / step - 1e-9);
    lg_canvas_t *canvas = plot->canvas;
    mark_t *marks;
    LG_CHECK(LG_TAKE(&canvas->arena, marks, plot->table->n_rows + risks->n_rows));
    canvas->width = LEFT + LENGTH + 2 * LG_MARGIN;
    draw_ruler(canvas, "Points", 10, 10);
    draw_scales(plot, marks);
    draw_ruler(canvas, "Total points", step, (int)count);
    for (int64_t k = 0; k < risks->n_rows; k++)
        marks[k] = (mark_t){lg_column_doubles(risks, "points")[k] / (step * count),
                            lg_words(canvas, "%g%%", 100 * lg_column_doubles(risks, "risk")[k])};
    draw_line(canvas, "Risk", risks->n_rows, marks, false);
    canvas->height += LG_MARGIN;
    return LOGIT_OK;
}
