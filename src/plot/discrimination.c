/* Plots of the table `roc`, for one score, for several, or for subgroups. */
#include "plot/plots.h"

#include <string.h>

typedef struct {
    const char *name;
    const logit_table_t *roc;
    const logit_result_t *result; /* NULL for a score to compare */
    double auc;
    const char *suffix; /* of its tables */
} scored_t;

typedef struct {
    int n;
    scored_t each[LG_N_DATA_PENS];
    const char *note;
} score_list_t;

static double people_in(const logit_result_t *result)
{
    return lg_result_number(result, "prevalence", "total");
}

static scored_t own_score(const char *name, const logit_result_t *result)
{
    return (scored_t){name, lg_result_table(result, "roc"), result,
                      lg_result_number(result, "auc", "estimate"), ""};
}

/* There are only so many pens, so a larger subgroup takes the place of the smallest. */
static void admit_group(score_list_t *scores, scored_t group)
{
    if (scores->n == LG_N_DATA_PENS) {
        scored_t *smallest = scores->each, *end = scores->each + scores->n;
        for (scored_t *other = scores->each; other < end; other++)
            if (people_in(other->result) <= people_in(smallest->result)) smallest = other;
        if (people_in(group.result) <= people_in(smallest->result)) return;
        memmove(smallest, smallest + 1, (size_t)(end - smallest - 1) * sizeof *end);
        scores->n--;
    }
    scores->each[scores->n++] = group;
}

static score_list_t list_groups(const lg_plot_t *plot, const logit_result_t *groups)
{
    score_list_t scores = {0};
    const char *by = lg_captioned(plot->canvas, lg_result_text(plot->result, "by", "group"), " = ");
    for (int64_t k = 0; k < groups->n_parts; k++) {
        const lg_part_t *part = &groups->parts[k];
        const scored_t group =
            own_score(lg_words(plot->canvas, "%s%s", by, part->name), part->child);
        if (lg_has_enough_of_each(plot, part->child)) admit_group(&scores, group);
    }
    if (scores.n < groups->n_parts)
        scores.note = lg_words(
            plot->canvas,
            "Not shown: %lld of %lld subgroups, the smallest or those with too few of an outcome.",
            (long long)(groups->n_parts - scores.n), (long long)groups->n_parts);
    return scores;
}

static score_list_t list_scores(const lg_plot_t *plot)
{
    const logit_result_t *groups = lg_result_child(plot->result, "groups");
    if (groups) return list_groups(plot, groups);
    const logit_table_t *others = lg_result_table(plot->result, "comparisons");
    const int64_t n_others = logit_table_n_rows(others);
    score_list_t scores = {
        1, {own_score(lg_result_text(plot->result, "score", "score"), plot->result)}};
    for (; scores.n <= n_others && scores.n < LG_N_DATA_PENS; scores.n++) {
        const char *suffix = lg_words(plot->canvas, "_%d", scores.n + 1);
        scores.each[scores.n] =
            (scored_t){lg_column_texts(others, "score")[scores.n - 1],
                       lg_result_table(plot->result, lg_words(plot->canvas, "roc%s", suffix)),
                       .auc = lg_column_doubles(others, "auc")[scores.n - 1], .suffix = suffix};
    }
    if (scores.n <= n_others)
        scores.note = lg_words(plot->canvas, "The first %d of %lld scores are shown.", scores.n,
                               (long long)n_others + 1);
    return scores;
}

/* Two columns of `roc`, at thresholds that have at least `min_count` people between them. */
static logit_status_t read_curve(const lg_plot_t *plot, const scored_t *score, const char *x,
                                 const char *y, bool steps, lg_curve_t *out)
{
    const logit_table_t *roc = score->roc;
    const logit_result_t *result = score->result ? score->result : plot->result;
    *out = lg_curve_of(roc, x, y);
    out->steps = steps;
    if (!plot->min_count || !out->n) return LOGIT_OK;
    const double *tp = lg_column_doubles(roc, "tp"), *fp = lg_column_doubles(roc, "fp");
    const int64_t last = out->n - 1;
    int64_t *rows, n = 1;
    LG_CHECK(LG_TAKE(&plot->canvas->arena, rows, out->n + 1));
    rows[0] = 0;
    const double *thresholds = lg_column_doubles(roc, "threshold");
    double next = lg_cluster_floor(plot, result, score->suffix, INFINITY);
    for (int64_t i = 1; i < last; i++) {
        const double above = tp[i] + fp[i], passed = tp[rows[n - 1]] + fp[rows[n - 1]];
        if (fmin(above - passed, tp[last] + fp[last] - above) < plot->min_count) continue;
        if (thresholds[i] > next) continue;
        next = lg_cluster_floor(plot, result, score->suffix, thresholds[i]);
        if (isnan(next)) break;
        rows[n++] = i;
    }
    rows[n++] = last;
    return lg_curve_select(plot->canvas, n, rows, out);
}

/* A dot where two of the result's proportions meet, if it has a threshold. */
static void mark_threshold(const lg_plot_t *plot, lg_chart_t *chart, const score_list_t *scores,
                           int k, const char *x, const char *y)
{
    const logit_result_t *result = scores->each[k].result;
    const logit_table_t *table = lg_result_table(result, "proportions");
    const double threshold = lg_result_number(result, "threshold", NULL);
    if (!isfinite(threshold) || plot->min_count) return;
    const double *estimates = lg_column_doubles(table, "estimate");
    const double *at_prevalence = lg_column_doubles(lg_result_table(result, "at_prevalence"), y);
    const char *label = scores->n > 1 && scores->each[1].result
                            ? k ? NULL : "At each subgroup's threshold"
                            : lg_words(plot->canvas, "Threshold %.3g", threshold);
    lg_chart_add(chart, (lg_mark_t){LG_DOTS,
                                    (lg_pen_t)k,
                                    label,
                                    {1, estimates + lg_table_find_row(table, x),
                                     at_prevalence ? at_prevalence
                                                   : estimates + lg_table_find_row(table, y)}});
}

static const char *auc_caption(const lg_plot_t *plot, const scored_t *score)
{
    const double low = lg_result_number(score->result, "auc", "logit_low");
    const double high = lg_result_number(score->result, "auc", "logit_high");
    if (isnan(low)) return lg_words(plot->canvas, ": AUC %s", lg_fixed(score->auc, 3).text);
    return lg_words(plot->canvas, ": AUC %.3f (%s %.3f to %.3f)", score->auc,
                    lg_interval_name(plot), low, high);
}

static logit_status_t draw_roc(const lg_plot_t *plot, score_list_t scores, bool with_thresholds)
{
    static const double corners[] = {0, 1};
    lg_chart_t chart = {plot->canvas,
                        {"1 − specificity", .high = 1},
                        {"Sensitivity", .high = 1},
                        .square = true,
                        .note = scores.note};
    lg_chart_add(&chart, (lg_mark_t){LG_CURVE, LG_PEN_GUIDE, "Chance", {2, corners, corners}});
    for (int k = 0; k < scores.n; k++) {
        const scored_t *score = &scores.each[k];
        lg_mark_t mark = {LG_CURVE, (lg_pen_t)k,
                          lg_captioned(plot->canvas, score->name, auc_caption(plot, score))};
        LG_CHECK(read_curve(plot, score, "fpr", "sensitivity", false, &mark.curve));
        lg_chart_add(&chart, mark);
    }
    for (int k = 0; with_thresholds && k < scores.n; k++)
        mark_threshold(plot, &chart, &scores, k, "fpr", "sensitivity");
    lg_chart_draw(&chart);
    return LOGIT_OK;
}

logit_status_t lg_plot_roc(const lg_plot_t *plot)
{
    return draw_roc(plot, list_scores(plot), true);
}

logit_status_t lg_plot_level_roc(const lg_plot_t *plot)
{
    const lg_dichotomies_t list = lg_list_dichotomies(plot);
    score_list_t scores = {list.n, .note = list.note};
    for (int k = 0; k < list.n; k++) scores.each[k] = own_score(list.names[k], list.results[k]);
    return draw_roc(plot, scores, false);
}

/* In steps, as average precision sums it: a straight line between two points is not attainable. */
logit_status_t lg_plot_precision_recall(const lg_plot_t *plot)
{
    const score_list_t scores = list_scores(plot);
    lg_chart_t chart = {plot->canvas,
                        {"Recall (sensitivity)", .high = 1},
                        {"Precision (positive predictive value)", .high = 1},
                        .square = true,
                        .note = scores.note};
    bool given;
    const double prevalence = lg_plot_prevalence(plot->result, &given);
    lg_chart_add(&chart, (lg_mark_t){LG_HORIZONTAL_LINE, LG_PEN_GUIDE,
                                     lg_words(plot->canvas, "%s, %s",
                                              given ? "At the given prevalence" : "Prevalence",
                                              lg_percent(prevalence).text),
                                     .at = prevalence});
    for (int k = 0; k < scores.n; k++) {
        const scored_t *score = &scores.each[k];
        const double average =
            given ? lg_result_number(score->result, "at_prevalence", "average_precision")
                  : lg_result_number(score->result, "average_precision", NULL);
        const char *caption =
            isnan(average) ? "" : lg_words(plot->canvas, ": average precision %.3f", average);
        lg_mark_t mark = {LG_CURVE, (lg_pen_t)k, lg_captioned(plot->canvas, score->name, caption)};
        LG_CHECK(read_curve(plot, score, "sensitivity", given ? "ppv_at_prevalence" : "ppv", true,
                            &mark.curve));
        lg_chart_add(&chart, mark);
    }
    for (int k = 0; k < scores.n; k++)
        mark_threshold(plot, &chart, &scores, k, "sensitivity", "ppv");
    lg_chart_draw(&chart);
    return LOGIT_OK;
}

logit_status_t lg_plot_threshold(const lg_plot_t *plot)
{
    static const char *const columns[] = {"sensitivity", "specificity"};
    static const char *const labels[] = {"Sensitivity", "Specificity"};
    const char *score = lg_result_text(plot->result, "score", "score");
    const double threshold = lg_result_number(plot->result, "threshold", NULL);
    lg_chart_t chart = {plot->canvas,
                        {lg_words(plot->canvas, "Threshold of %s", score), LG_EMPTY_RANGE},
                        {"Sensitivity and specificity", .high = 1},
                        .square = true};
    const scored_t own = own_score(score, plot->result);
    for (int k = 0; k < 2; k++) {
        lg_mark_t mark = {LG_CURVE, (lg_pen_t)k, labels[k]};
        LG_CHECK(read_curve(plot, &own, "threshold", columns[k], !plot->min_count, &mark.curve));
        /* The last threshold is the lowest score, which is one person's. */
        if (plot->min_count) mark.curve.n--;
        lg_chart_add(&chart, mark);
    }
    lg_chart_fit_x(&chart);
    if (threshold >= chart.x.low && threshold <= chart.x.high)
        lg_chart_add(&chart, (lg_mark_t){LG_VERTICAL_LINE, LG_PEN_DOTTED,
                                         lg_words(plot->canvas, "Threshold %.3g", threshold),
                                         .at = threshold});
    lg_chart_draw(&chart);
    return LOGIT_OK;
}
