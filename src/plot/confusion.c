/* The confusion matrix. Shade and percentages are shares of each observed outcome. */
#include "plot/plots.h"

#include <string.h>

#define LEFT 100.0
#define CELL_WIDTH 160.0
#define CELL_HEIGHT 118.0

static const struct {
    const char *count, *share, *name;
} cells[] = {
    {"tp", "sensitivity", "True positives"},
    {"fp", "fpr", "False positives"},
    {"fn", "fnr", "False negatives"},
    {"tn", "specificity", "True negatives"},
};

static void draw_cell(const lg_plot_t *plot, int cell, double left, double top)
{
    lg_canvas_t *canvas = plot->canvas;
    const double count = lg_table_number(plot->table, NULL, cells[cell].count);
    const double share = lg_result_number(plot->result, cells[cell].share, "estimate");
    const double x = left + CELL_WIDTH / 2, y = top + CELL_HEIGHT / 2;
    /* Never so dark that black text is hard to read. */
    lg_draw_box(canvas, lg_pen_colour(0), 0.04 + 0.5 * fmax(share, 0), left + 1, top + 1,
                CELL_WIDTH - 2, CELL_HEIGHT - 2);
    lg_draw_text(canvas, LG_MIDDLE, x, y - 28, cells[cell].name);
    const lg_formatted_t figure = lg_count(count);
    lg_markup(&canvas->svg, "<g font-size=\"%.0f\">",
              LG_FONT_SIZE * fmin(1.7, 0.9 * CELL_WIDTH / lg_label_width(figure.text)));
    lg_draw_text(canvas, LG_MIDDLE, x, y + 3, figure.text);
    lg_markup(&canvas->svg, "</g>\n");
    if (!isnan(share))
        lg_draw_text(canvas, LG_MIDDLE, x, y + 28,
                     lg_words(canvas, "%s of %s", lg_percent(share).text,
                              cell % 2 ? "non-events" : "events"));
}

logit_status_t lg_plot_confusion(const lg_plot_t *plot)
{
    lg_canvas_t *canvas = plot->canvas;
    const double top = LG_MARGIN + 2 * LG_LINE_HEIGHT + 6;
    const double threshold = lg_result_number(plot->result, "threshold", NULL);
    const lg_lines_t side = lg_label_wrap("Predicted", INFINITY);
    lg_draw_text(canvas, LG_MIDDLE, LEFT + CELL_WIDTH, LG_MARGIN + LG_LINE_HEIGHT / 2, "Observed");
    lg_draw_upright(canvas, LG_MARGIN, top + CELL_HEIGHT, &side);
    for (int k = 0; k < 2; k++) {
        lg_draw_text(canvas, LG_MIDDLE, LEFT + (k + 0.5) * CELL_WIDTH, top - 12,
                     k ? "No event" : "Event");
        lg_draw_text(canvas, LG_END, LEFT - 8, top + (k + 0.5) * CELL_HEIGHT,
                     k ? "Negative" : "Positive");
        draw_cell(plot, 2 * k, LEFT, top + k * CELL_HEIGHT);
        draw_cell(plot, 2 * k + 1, LEFT + CELL_WIDTH, top + k * CELL_HEIGHT);
    }
    canvas->width = LG_PANEL_WIDTH;
    canvas->height = top + 2 * CELL_HEIGHT + 8;
    const char *rule = lg_result_child(plot->result, "groups") ? "At each subgroup's own threshold"
                                                               : "There is no threshold";
    if (!isnan(threshold))
        rule = lg_words(canvas, "Positive: %s",
                        lg_captioned(canvas, lg_result_text(plot->result, "score", "score"),
                                     isinf(threshold) ? " above every score"
                                                      : lg_words(canvas, " ≥ %.4g", threshold)));
    lg_add_paragraph(canvas, LG_MIDDLE, LEFT, LEFT + 2 * CELL_WIDTH, rule);
    if (!strcmp(lg_result_text(plot->result, "weight_kind", ""), "sampling"))
        lg_add_paragraph(canvas, LG_MIDDLE, LEFT, LEFT + 2 * CELL_WIDTH,
                         "Counts of rows; weighted percentages");
    canvas->height += LG_MARGIN;
    return LOGIT_OK;
}

/* With several levels: observed down and predicted across, as the table has them. */

enum { MOST_WRITTEN = 20, MOST_DRAWN = 100 };
#define NAME_WIDTH 150.0

typedef struct {
    const lg_plot_t *plot;
    int64_t n;
    bool written; /* the levels' names and the counts, for which more levels leave no room */
    double left, top, cell;
} grid_t;

static lg_lines_t name_of(const grid_t *grid, int64_t level)
{
    return lg_label_wrap(grid->written ? lg_table_texts(grid->plot->table, 0)[level] : NULL,
                         NAME_WIDTH);
}

static void draw_row(const grid_t *grid, int64_t row)
{
    lg_canvas_t *canvas = grid->plot->canvas;
    const logit_table_t *table = grid->plot->table;
    const double top = grid->top + (double)row * grid->cell, middle = top + grid->cell / 2;
    const double gap = grid->written;
    const lg_lines_t name = name_of(grid, row);
    double total = 0;
    lg_draw_lines(canvas, LG_END, grid->left - 8, middle - name.height / 2, &name);
    for (int64_t k = 0; k < grid->n; k++) total += lg_table_doubles(table, 1 + k)[row];
    for (int64_t k = 0; k < grid->n; k++) {
        const double count = lg_table_doubles(table, 1 + k)[row];
        const double left = grid->left + (double)k * grid->cell, x = left + grid->cell / 2;
        const bool with_share = total > 0 && grid->cell >= 60;
        if (!grid->written && !count) continue;
        lg_draw_box(canvas, lg_pen_colour(0), 0.04 + 0.5 * fmax(count / total, 0), left + gap,
                    top + gap, grid->cell - 2 * gap, grid->cell - 2 * gap);
        if (!grid->written) continue;
        lg_draw_text(canvas, LG_MIDDLE, x, middle - with_share * LG_LINE_HEIGHT / 2,
                     lg_count(count).text);
        if (with_share)
            lg_draw_text(canvas, LG_MIDDLE, x, middle + LG_LINE_HEIGHT / 2,
                         lg_percent(count / total).text);
    }
}

logit_status_t lg_plot_level_confusion(const lg_plot_t *plot)
{
    lg_canvas_t *canvas = plot->canvas;
    grid_t grid = {plot, plot->table->n_rows, plot->table->n_rows <= MOST_WRITTEN};
    canvas->width = LG_PANEL_WIDTH;
    if (grid.n > MOST_DRAWN) {
        lg_add_paragraph(canvas, LG_START, LG_MARGIN, canvas->width - LG_MARGIN,
                         "There are too many levels to draw; see the table confusion_matrix.");
        return LOGIT_OK;
    }
    double widest = 0, tallest = 0;
    for (int64_t k = 0; grid.written && k < grid.n; k++) {
        const lg_lines_t name = name_of(&grid, k);
        widest = fmax(widest, name.width), tallest = fmax(tallest, name.height);
        for (int64_t l = 0; l < grid.n; l++)
            grid.cell =
                fmax(grid.cell,
                     lg_label_width(lg_count(lg_table_doubles(plot->table, 1 + k)[l]).text) + 10);
    }
    grid.left = LG_MARGIN + LG_LINE_HEIGHT + widest + 14;
    grid.cell = fmax(fmax(grid.cell, tallest + 4 * grid.written),
                     (LG_PANEL_WIDTH - grid.left - 2 * LG_MARGIN) / (double)grid.n);
    const bool upright = widest > grid.cell - 4;
    const double side = grid.cell * (double)grid.n;
    grid.top = LG_MARGIN + LG_LINE_HEIGHT + (upright ? widest : tallest) + 10;
    const lg_lines_t observed = lg_label_wrap("Observed", INFINITY);
    lg_draw_text(canvas, LG_MIDDLE, grid.left + side / 2, LG_MARGIN + LG_LINE_HEIGHT / 2,
                 "Likeliest level");
    lg_draw_upright(canvas, LG_MARGIN, grid.top + side / 2, &observed);
    for (int64_t k = 0; k < grid.n; k++) {
        const lg_lines_t name = name_of(&grid, k);
        const double x = grid.left + ((double)k + 0.5) * grid.cell;
        if (upright)
            lg_draw_upright(canvas, x - name.height / 2, grid.top - 4 - name.width / 2, &name);
        else
            lg_draw_lines(canvas, LG_MIDDLE, x, grid.top - 4 - name.height, &name);
        draw_row(&grid, k);
    }
    canvas->width = grid.left + side + 2 * LG_MARGIN;
    canvas->height = grid.top + side + 8;
    lg_add_paragraph(canvas, LG_MIDDLE, LG_MARGIN, canvas->width - LG_MARGIN,
                     strcmp(lg_result_text(plot->result, "weight_kind", ""), "sampling")
                         ? "Shaded by the share of each observed level"
                         : "Rows, shaded by their unweighted share of each observed level");
    canvas->height += LG_MARGIN;
    return LOGIT_OK;
}
