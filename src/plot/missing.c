/* The patterns of missing values: a row for each incomplete column, and a column for each pattern,
 * so that names of any length read across. */
#include "plot/plots.h"

#define NAME_WIDTH 170.0 /* at most */
#define STEP 20.0        /* between patterns */
#define GAP 8.0

enum { MOST_COLUMNS = 40, MOST_PATTERNS = 14 };

typedef struct {
    const lg_plot_t *plot;
    const logit_table_t *columns;
    int64_t n_incomplete, n_patterns;
    int64_t listed[MOST_COLUMNS]; /* rows of `columns` */
    double left, right;           /* of the grid */
} grid_t;

static const char *count_text(const lg_plot_t *plot, double count, double share)
{
    if (isnan(count)) return lg_words(plot->canvas, "few");
    return lg_words(plot->canvas, "%s (%s)", lg_count(count).text, lg_percent(share).text);
}

static lg_lines_t name_of(const grid_t *grid, int64_t k)
{
    return lg_label_wrap(lg_column_texts(grid->columns, "column")[grid->listed[k]], NAME_WIDTH);
}

/* Each pattern's count stands above it. */
static void add_counts(const grid_t *grid)
{
    lg_canvas_t *canvas = grid->plot->canvas;
    const double *counts = lg_column_doubles(grid->plot->table, "n");
    const double tallest = grid->n_patterns ? lg_label_width(lg_count(*counts).text) : 0;
    canvas->height += LG_MARGIN + fmax(tallest, LG_LINE_HEIGHT);
    for (int64_t p = 0; p < grid->n_patterns; p++) {
        const lg_lines_t count =
            lg_label_wrap(lg_words(canvas, "%s", lg_count(counts[p]).text), INFINITY);
        lg_draw_upright(canvas, grid->left + STEP * (double)p, canvas->height - count.width / 2,
                        &count);
    }
    lg_draw_text(canvas, LG_END, grid->left - GAP, canvas->height - LG_LINE_HEIGHT / 2, "Rows");
    lg_draw_text(canvas, LG_START, grid->right + GAP, canvas->height - LG_LINE_HEIGHT / 2,
                 "Missing");
    canvas->height += GAP / 2;
}

static void draw_cell(lg_canvas_t *canvas, bool is_missing, double x, double y, double height)
{
    lg_draw_box(canvas, is_missing ? lg_pen_colour(1) : "#e4e4e4", 1, x, y + 1, STEP - 2,
                height - 2);
}

static void add_row(const grid_t *grid, int64_t k)
{
    lg_canvas_t *canvas = grid->plot->canvas;
    const char *const *patterns = lg_column_texts(grid->plot->table, "pattern");
    const int64_t c = grid->listed[k];
    const lg_lines_t name = name_of(grid, k);
    const double top = canvas->height, height = fmax(name.height, LG_LINE_HEIGHT) + 4;
    const char *total = count_text(grid->plot, lg_column_doubles(grid->columns, "n_missing")[c],
                                   lg_column_doubles(grid->columns, "share")[c]);
    lg_draw_lines(canvas, LG_END, grid->left - GAP, top + 2, &name);
    for (int64_t p = 0; p < grid->n_patterns; p++)
        draw_cell(canvas, patterns[p][c] == '1', grid->left + STEP * (double)p, top, height);
    lg_draw_text(canvas, LG_START, grid->right + GAP, top + height / 2, total);
    canvas->width = fmax(canvas->width, grid->right + GAP + lg_label_width(total) + LG_MARGIN);
    canvas->height += height;
}

static void add_legend(const grid_t *grid)
{
    lg_canvas_t *canvas = grid->plot->canvas;
    const double all = lg_result_number(grid->plot->result, "n_patterns", NULL);
    const double right = canvas->width - LG_MARGIN;
    canvas->height += GAP;
    for (int k = 0; k < 2; k++) {
        const double x = LG_MARGIN + 110 * k;
        draw_cell(canvas, !k, x, canvas->height, LG_LINE_HEIGHT);
        lg_draw_text(canvas, LG_START, x + STEP + 4, canvas->height + LG_LINE_HEIGHT / 2,
                     k ? "Observed" : "Missing");
    }
    canvas->height += LG_LINE_HEIGHT + 2;
    if ((double)grid->n_patterns < all)
        lg_add_paragraph(canvas, LG_START, LG_MARGIN, right,
                         lg_words(canvas, "%lld of %s patterns are shown; the rest are rarer.",
                                  (long long)grid->n_patterns, lg_count(all).text));
    if (grid->n_incomplete > MOST_COLUMNS)
        lg_add_paragraph(canvas, LG_START, LG_MARGIN, right,
                         lg_words(canvas, "The first %d of %s incomplete columns are shown.",
                                  MOST_COLUMNS, lg_count((double)grid->n_incomplete).text));
}

logit_status_t lg_plot_missing(const lg_plot_t *plot)
{
    lg_canvas_t *canvas = plot->canvas;
    grid_t grid = {plot, lg_result_table(plot->result, "columns"),
                   .n_patterns = LG_MIN(plot->table->n_rows, MOST_PATTERNS)};
    for (int64_t c = 0; c < grid.columns->n_rows; c++)
        if (lg_column_doubles(grid.columns, "n_missing")[c] != 0 &&
            grid.n_incomplete++ < MOST_COLUMNS)
            grid.listed[grid.n_incomplete - 1] = c;
    const int64_t n = LG_MIN(grid.n_incomplete, MOST_COLUMNS);
    double widest = lg_label_width("Rows");
    for (int64_t k = 0; k < n; k++) widest = fmax(widest, name_of(&grid, k).width);
    grid.left = LG_MARGIN + widest + GAP;
    grid.right = grid.left + STEP * (double)grid.n_patterns;
    canvas->width = fmax(LG_PANEL_WIDTH * 0.75, grid.right + GAP + lg_label_width("Missing "));
    if (n) {
        add_counts(&grid);
        for (int64_t k = 0; k < n; k++) add_row(&grid, k);
        add_legend(&grid);
    } else {
        lg_add_paragraph(canvas, LG_START, LG_MARGIN, canvas->width, "No value is missing.");
    }
    canvas->height += LG_MARGIN;
    return LOGIT_OK;
}
