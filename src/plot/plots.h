/* The kinds of plot. Each reads tables of a result, which it is known to have, and draws a panel.
 */
#ifndef LG_PLOT_PLOTS_H
#define LG_PLOT_PLOTS_H

#include "base/result.h"
#include "plot/chart.h"

typedef struct lg_plot {
    const logit_result_t *result;
    const logit_table_t *table; /* the one that the kind is listed with */
    double min_count;           /* 0 if a point may stand for one person */
    lg_canvas_t *canvas;
} lg_plot_t;

typedef logit_status_t lg_plotter_t(const lg_plot_t *plot);

lg_plotter_t lg_plot_forest, lg_plot_roc, lg_plot_precision_recall, lg_plot_threshold,
    lg_plot_confusion, lg_plot_calibration, lg_plot_decision, lg_plot_path, lg_plot_cv,
    lg_plot_training, lg_plot_risk, lg_plot_level_risks, lg_plot_corrected_calibration,
    lg_plot_corrected_decision, lg_plot_missing, lg_plot_imputed, lg_plot_traces, lg_plot_level_roc,
    lg_plot_level_calibration, lg_plot_level_confusion, lg_plot_caterpillar, lg_plot_cuts,
    lg_plot_ratio_curve, lg_plot_instability, lg_plot_centre_auc, lg_plot_centre_slope,
    lg_plot_centre_ratio, lg_plot_effects, lg_plot_subgroups, lg_plot_nomogram;

/* A caterpillar plot of a few groups, as a forest of all the table's rows in this order. */
logit_status_t lg_plot_named_groups(const lg_plot_t *plot, const char *heading,
                                    const int64_t *order);

#define LG_PENALTY_AXIS ((lg_axis_t){"Penalty, λ (log scale)", .log = true, LG_EMPTY_RANGE})

/* A decision curve's axes, and its drawing with treating none, up to at least `prevalence`. */
lg_chart_t lg_decision_chart(lg_canvas_t *canvas);
void lg_draw_decision_chart(lg_chart_t *chart, double prevalence);

/* Appends what logit_plot() gives. `title` may be NULL. */
logit_status_t lg_plot_write(const logit_result_t *result, const char *kinds, const char *title,
                             double min_count, lg_text_t *svg);

/* Whether an evaluation has an AUC, and `min_count` people and clusters with each outcome. */
bool lg_has_enough_of_each(const lg_plot_t *plot, const logit_result_t *result);

/* The classes or cuts to draw of an evaluation of several levels, each with its binary result. */
typedef struct lg_dichotomies {
    int n;
    const char *names[LG_N_DATA_PENS];
    const logit_result_t *results[LG_N_DATA_PENS];
    const char *note; /* says what they are, and how many are left out */
} lg_dichotomies_t;

lg_dichotomies_t lg_list_dichotomies(const lg_plot_t *plot);

/* A text field of a result, or `otherwise`. */
const char *lg_result_text(const logit_result_t *result, const char *name, const char *otherwise);

/* "95% CI", at the result's level. */
const char *lg_interval_name(const lg_plot_t *plot);

/* The prevalence that the result's decision curve is for, and whether an option gave it. */
double lg_plot_prevalence(const logit_result_t *result, bool *given);

/* With clusters, each of which may be one person: the highest threshold at which the scores from it
 * to just below `above` come from `min_count` clusters, or NaN if there is none. Infinite without
 * clusters. `suffix` is that of the score's tables. */
double lg_cluster_floor(const lg_plot_t *plot, const logit_result_t *result, const char *suffix,
                        double above);

/* Two columns of a table. */
lg_curve_t lg_curve_of(const logit_table_t *table, const char *x, const char *y);
/* Adds two more as its interval, unless they are missing or all undefined. */
void lg_curve_add_interval(lg_curve_t *curve, const logit_table_t *table, const char *low,
                           const char *high);
/* Lists a curve's points by rising x. */
logit_status_t lg_curve_order(lg_canvas_t *canvas, const lg_curve_t *curve, int64_t **rows);
logit_status_t lg_curve_sort(lg_canvas_t *canvas, lg_curve_t *curve);
/* Replaces a curve with copies of n of its points. */
logit_status_t lg_curve_select(lg_canvas_t *canvas, int64_t n, const int64_t *rows,
                               lg_curve_t *curve);

#endif
