/* What plots share in reading results. */
#include "plot/plots.h"

#include <stdlib.h>
#include <string.h>

const char *lg_result_text(const logit_result_t *result, const char *name, const char *otherwise)
{
    for (int64_t k = 0; k < result->n_parts; k++) {
        const char *const *texts = lg_column_texts(result->parts[k].table, name);
        if (result->parts[k].shape == LOGIT_FIELDS && texts && *texts) return *texts;
    }
    return otherwise;
}

const char *lg_interval_name(const lg_plot_t *plot)
{
    const double level = lg_result_number(plot->result, "level", NULL);
    return isnan(level) ? "CI" : lg_words(plot->canvas, "%.6g%% CI", 100 * level);
}

double lg_plot_prevalence(const logit_result_t *result, bool *given)
{
    const double prevalence = lg_result_number(result, "at_prevalence", "prevalence");
    *given = !isnan(prevalence);
    return *given ? prevalence : lg_result_number(result, "prevalence", "estimate");
}

bool lg_has_enough_of_each(const lg_plot_t *plot, const logit_result_t *result)
{
    const double events = lg_result_number(result, "events", NULL);
    const double people = lg_result_number(result, "prevalence", "total");
    const double clusters = fmin(lg_result_number(result, "event_clusters", NULL),
                                 lg_result_number(result, "non_event_clusters", NULL));
    return !isnan(lg_result_number(result, "auc", "estimate")) &&
           fmin(fmin(events, people - events), clusters) >= plot->min_count;
}

/* If there are more than pens, those that are drawn are spread evenly over them. */
lg_dichotomies_t lg_list_dichotomies(const lg_plot_t *plot)
{
    const logit_result_t *all = lg_result_child(plot->result, "dichotomies");
    const bool ordinal = !strcmp(lg_result_text(plot->result, "family", ""), "ordinal");
    lg_dichotomies_t list = {.note = ordinal ? "Each cut against the levels below it."
                                             : "Each level against the rest."};
    int64_t n_fit = 0, seen = 0;
    for (int64_t k = 0; k < all->n_parts; k++)
        n_fit += lg_has_enough_of_each(plot, all->parts[k].child);
    for (const lg_part_t *part = all->parts; part < all->parts + all->n_parts; part++) {
        if (!lg_has_enough_of_each(plot, part->child)) continue;
        if (seen++ * (LG_N_DATA_PENS - 1) < list.n * (n_fit - 1) && n_fit > LG_N_DATA_PENS)
            continue;
        list.names[list.n] =
            ordinal ? lg_captioned(plot->canvas, part->name, " or higher") : part->name;
        list.results[list.n++] = part->child;
    }
    if (list.n < all->n_parts)
        list.note = lg_words(plot->canvas, "%s Not shown: %lld of %lld.", list.note,
                             (long long)(all->n_parts - list.n), (long long)all->n_parts);
    return list;
}

double lg_cluster_floor(const lg_plot_t *plot, const logit_result_t *result, const char *suffix,
                        double above)
{
    char name[LG_NUMBER_SIZE];
    lg_format(name, sizeof name, "cluster_scores%s", suffix);
    const logit_table_t *table = lg_result_table(result, name);
    const double *scores = lg_column_doubles(table, "score");
    const double *previous = lg_column_doubles(table, "previous");
    if (!scores || !previous || !plot->min_count) return INFINITY;
    int64_t row = 0;
    for (int64_t end = table->n_rows; row < end;) {
        const int64_t middle = row + (end - row) / 2;
        if (scores[middle] >= above)
            row = middle + 1;
        else
            end = middle;
    }
    for (double clusters = 0; row < table->n_rows; row++)
        if ((clusters += previous[row] >= above) >= plot->min_count) return scores[row];
    return NAN;
}

lg_curve_t lg_curve_of(const logit_table_t *table, const char *x, const char *y)
{
    return (lg_curve_t){logit_table_n_rows(table), lg_column_doubles(table, x),
                        lg_column_doubles(table, y)};
}

void lg_curve_add_interval(lg_curve_t *curve, const logit_table_t *table, const char *low,
                           const char *high)
{
    const double *lows = lg_column_doubles(table, low);
    for (int64_t i = 0; lows && i < curve->n; i++) {
        if (isnan(lows[i])) continue;
        curve->low = lows;
        curve->high = lg_column_doubles(table, high);
        return;
    }
}

logit_status_t lg_curve_select(lg_canvas_t *canvas, int64_t n, const int64_t *rows,
                               lg_curve_t *curve)
{
    const double **columns[] = {&curve->x, &curve->y, &curve->low, &curve->high};
    for (int c = 0; c < LG_COUNT(columns); c++)
        LG_CHECK(lg_gather_numbers(n, rows, &canvas->arena, columns[c]));
    curve->n = n;
    return LOGIT_OK;
}

typedef struct {
    double x;
    int64_t row;
} placed_t;

static int by_x(const void *a, const void *b)
{
    const placed_t *p = a, *q = b;
    const int order = (p->x > q->x) - (p->x < q->x);
    return order ? order : (p->row > q->row) - (p->row < q->row);
}

logit_status_t lg_curve_order(lg_canvas_t *canvas, const lg_curve_t *curve, int64_t **rows)
{
    LG_CHECK(LG_TAKE(&canvas->arena, *rows, curve->n));
    placed_t *points;
    LG_CHECK(LG_TAKE(&canvas->arena, points, curve->n));
    for (int64_t k = 0; k < curve->n; k++) points[k] = (placed_t){curve->x[k], k};
    qsort(points, (size_t)curve->n, sizeof *points, by_x);
    for (int64_t k = 0; k < curve->n; k++) (*rows)[k] = points[k].row;
    return LOGIT_OK;
}

logit_status_t lg_curve_sort(lg_canvas_t *canvas, lg_curve_t *curve)
{
    int64_t *order;
    LG_CHECK(lg_curve_order(canvas, curve, &order));
    return lg_curve_select(canvas, curve->n, order, curve);
}
