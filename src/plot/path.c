/* Coefficients against the penalty. */
#include "base/hash_map.h"
#include "plot/plots.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CURVES = 100 };

typedef struct {
    const char *name;
    double entry; /* the largest lambda at which it is not 0 */
    double size;  /* its largest coefficient */
    int64_t number;
    double *estimates;
} term_t;

/* Terms that enter the path first are those that matter most, whatever their units. */
static int by_importance(const void *a, const void *b)
{
    const term_t *s = *(term_t *const *)a, *t = *(term_t *const *)b;
    if (s->entry != t->entry) return s->entry < t->entry ? 1 : -1;
    if (s->size != t->size) return s->size < t->size ? 1 : -1;
    return s->number < t->number ? -1 : 1;
}

/* Finds the terms, and the one of each row of the table: NULL for the intercept. */
static logit_status_t find_terms(const lg_plot_t *plot, term_t **of_row, term_t ***out, int64_t *n)
{
    const char *const *names = lg_column_texts(plot->table, "term");
    const lg_curve_t rows = lg_curve_of(plot->table, "lambda", "estimate");
    lg_arena_t *arena = &plot->canvas->arena;
    LG_SCOPED_MAP(lookup);
    *out = NULL;
    *n = 0;
    for (int64_t i = 0, k; i < rows.n; i++) {
        if (!strcmp(names[i], "(Intercept)") || isnan(rows.y[i])) continue;
        LG_CHECK(lg_hash_map_add_text(&lookup, names[i], &k));
        if (!*out || k == *n) {
            LG_CHECK(LG_GOT(*out = lg_arena_grow(arena, *out, *n, sizeof(term_t *))));
            LG_CHECK(LG_TAKE_ZEROED(arena, (*out)[(*n)++], 1));
        }
        term_t *term = of_row[i] = (*out)[k];
        *term =
            (term_t){names[i], fmax(term->entry, rows.x[i]), fmax(term->size, fabs(rows.y[i])), k};
    }
    return LOGIT_OK;
}

logit_status_t lg_plot_path(const lg_plot_t *plot)
{
    lg_canvas_t *canvas = plot->canvas;
    const logit_table_t *points = lg_result_table(plot->result, "path");
    const int64_t *point_of = lg_column_integers(plot->table, "point");
    const double *estimates = lg_column_doubles(plot->table, "estimate");
    term_t **of_row, **terms;
    int64_t n_terms, *order;
    LG_CHECK(LG_GOT(
        of_row = lg_arena_take_zeroed(&canvas->arena, plot->table->n_rows, sizeof(term_t *))));
    LG_CHECK(find_terms(plot, of_row, &terms, &n_terms));
    if (n_terms) qsort(terms, (size_t)n_terms, sizeof(term_t *), by_importance);
    const int64_t n = LG_MIN(n_terms, MOST_CURVES);
    for (int64_t k = 0; k < n; k++)
        LG_CHECK(LG_TAKE_ZEROED(&canvas->arena, terms[k]->estimates, points->n_rows));
    for (int64_t i = 0; i < plot->table->n_rows; i++)
        if (of_row[i] && of_row[i]->estimates) of_row[i]->estimates[point_of[i] - 1] = estimates[i];

    const char *link = lg_result_text(plot->result, "link", "logit");
    const char *scale = !strcmp(link, "logit") ? "log odds"
                        : !strcmp(link, "log") ? "log risk"
                                               : link;
    lg_chart_t chart = {
        canvas, LG_PENALTY_AXIS, {lg_words(canvas, "Coefficient (%s per unit)", scale)}};
    const lg_curve_t grid = lg_curve_of(points, "lambda", "lambda");
    LG_CHECK(lg_curve_order(canvas, &grid, &order));
    lg_axis_include(&chart.x, grid.n, grid.x);
    lg_chart_add(&chart, (lg_mark_t){LG_HORIZONTAL_LINE, LG_PEN_GUIDE});
    /* Those without names go underneath. */
    for (int64_t turn = 0; turn < n; turn++) {
        const int64_t k = (turn + LG_MIN(n, LG_N_DATA_PENS)) % n;
        lg_mark_t mark = {LG_CURVE, LG_PEN_UNNAMED, NULL, {grid.n, grid.x, terms[k]->estimates}};
        if (k < LG_N_DATA_PENS)
            mark = (lg_mark_t){LG_CURVE, (lg_pen_t)k, terms[k]->name, mark.curve};
        if (k == LG_N_DATA_PENS) mark.label = lg_words(canvas, "%lld more", (long long)(n - k));
        LG_CHECK(lg_curve_select(canvas, grid.n, order, &mark.curve));
        lg_chart_add(&chart, mark);
    }
    if (n < n_terms)
        chart.note = lg_words(canvas, "Of %s terms, the first %d to enter are shown.",
                              lg_count((double)n_terms).text, MOST_CURVES);
    lg_chart_fit_y(&chart);
    lg_chart_draw(&chart);
    return LOGIT_OK;
}
