/* The ROC table, and tables at given thresholds. Allocation is most of the cost of a whole curve,
 * so tables share their common columns. */
#include "base/parallel_ranges.h"
#include "eval/order.h"
#include "eval/summary/summary.h"

enum {
    THRESHOLD,
    TP,
    FP,
    FN,
    TN,
    SENSITIVITY,
    SPECIFICITY,
    FPR,
    PPV,
    NPV,
    AT_PREVALENCE,
    N_COLUMNS = AT_PREVALENCE + 2
};
static const lg_column_t columns[N_COLUMNS] = {
    {"threshold", LOGIT_DOUBLE, "Threshold"},
    {"tp", LOGIT_DOUBLE, "TP"},
    {"fp", LOGIT_DOUBLE, "FP"},
    {"fn", LOGIT_DOUBLE, "FN"},
    {"tn", LOGIT_DOUBLE, "TN"},
    {"sensitivity", LOGIT_DOUBLE, "Sensitivity"},
    {"specificity", LOGIT_DOUBLE, "Specificity"},
    {"fpr", LOGIT_DOUBLE, "FPR"},
    {"ppv", LOGIT_DOUBLE, "PPV"},
    {"npv", LOGIT_DOUBLE, "NPV"},
    {"ppv_at_prevalence", LOGIT_DOUBLE, "PPV"},
    {"npv_at_prevalence", LOGIT_DOUBLE, "NPV"},
};

static int64_t count_columns(const lg_eval_summary_t *summary)
{
    return isnan(summary->evaluation->prevalence) ? AT_PREVALENCE : N_COLUMNS;
}

typedef struct {
    logit_table_t *table;
    const lg_ranking_t *ranking, *people;
    const double *tp, *fp; /* the weights for each row of the table, whose own columns are people */
    double scale;          /* of the non-events, to the population's prevalence */
} curve_t;

/* Fills in what follows from the columns tp and fp. */
static void complete_rows(void *context, int64_t first, int64_t end)
{
    const curve_t curve = *(const curve_t *)context;
    logit_table_t *table = curve.table;
    const double events = lg_events(curve.ranking), non_events = lg_non_events(curve.ranking);
    const lg_confusion_t all = lg_confusion_at_step(curve.people, 0);
    for (int64_t k = first; k < end; k++) {
        const double tp = curve.tp[k], fp = curve.fp[k], fn = events - tp, tn = non_events - fp;
        const double cells[] = {all.fn - lg_table_doubles(table, TP)[k],
                                all.tn - lg_table_doubles(table, FP)[k],
                                tp / events,
                                tn / non_events,
                                fp / non_events,
                                tp / (tp + fp),
                                tn / (tn + fn)};
        lg_set_cells(table, k, FN, LG_COUNT(cells), cells);
        if (table->n_columns == AT_PREVALENCE) continue;
        const double values[] = {tp / (tp + curve.scale * fp), tn / (tn + fn / curve.scale)};
        lg_set_cells(table, k, AT_PREVALENCE, LG_COUNT(values), values);
    }
}

static logit_status_t complete(const lg_eval_summary_t *summary, int64_t score, const double *tp,
                               const double *fp, logit_table_t *table)
{
    const lg_ranking_t *ranking = &summary->rankings[score];
    curve_t curve = {table, ranking, &summary->people[score],
                     tp,    fp,      lg_non_event_scale(ranking, summary->evaluation->prevalence)};
    return lg_parallel_ranges(summary->evaluation->pool, "tracing curves", table->n_rows, 10,
                              complete_rows, &curve);
}

/* The first `n_shared` columns are arrays that the result already owns. */
static logit_table_t *add_sharing(logit_result_t *result, const char *name, int64_t n_columns,
                                  const lg_column_t *all, int64_t n_rows, int64_t n_shared,
                                  double *const *shared)
{
    logit_table_t *table = lg_result_new_table(result, name, LOGIT_ROWS, n_columns, all, 0);
    double *rest; /* one block, which may be large enough for huge pages */
    if (!table || LG_TAKE(&table->arena, rest, (n_columns - n_shared) * n_rows) != LOGIT_OK)
        return NULL;
    for (int64_t c = 0; c < n_columns; c++)
        table->cells[c] = c < n_shared ? shared[c] : rest + (c - n_shared) * n_rows;
    table->n_rows = n_rows;
    return table;
}

/* The ROC curve without the step that calls nobody positive. */
static logit_status_t add_precision_recall(logit_result_t *result, const logit_table_t *roc)
{
    static const lg_column_t own[] = {{"threshold", LOGIT_DOUBLE},
                                      {"recall", LOGIT_DOUBLE},
                                      {"precision", LOGIT_DOUBLE},
                                      {"precision_at_prevalence", LOGIT_DOUBLE}};
    static const int sources[] = {THRESHOLD, SENSITIVITY, PPV, AT_PREVALENCE};
    const int64_t n = LG_COUNT(own) - (roc->n_columns == AT_PREVALENCE);
    double *shared[LG_COUNT(own)];
    for (int64_t c = 0; c < n; c++) shared[c] = lg_table_doubles(roc, sources[c]) + 1;
    return LG_GOT(add_sharing(result, "precision_recall", n, own, roc->n_rows - 1, n, shared));
}

/* The first score's table has the plain name, and the next's ends in _2. */
static const char *name_for(const char *table, int64_t score, char buffer[LG_NUMBER_SIZE])
{
    lg_format(buffer, LG_NUMBER_SIZE, "%s_%lld", table, (long long)score + 1);
    return score ? buffer : table;
}

/* Each row's score, falling, and that of the row of its cluster that came before. From these a plot
 * can count the clusters in any range of scores. */
static logit_status_t add_cluster_scores(lg_eval_summary_t *summary, int64_t score)
{
    static const lg_column_t own[] = {{"score", LOGIT_DOUBLE}, {"previous", LOGIT_DOUBLE}};
    const lg_ranking_t *ranking = &summary->rankings[score];
    const lg_domain_t *units = summary->units;
    const uint32_t *steps = summary->steps[score];
    lg_groups_t order;
    char name[LG_NUMBER_SIZE];
    LG_CHECK(lg_order_rows(ranking, summary->data->rows.n, steps, &summary->arena, &order));
    logit_table_t *table =
        lg_result_new_table(summary->result, name_for("cluster_scores", score, name), LOGIT_ROWS,
                            LG_COUNT(own), own, summary->data->rows.n - order.starts[1]);
    LG_CHECK(LG_GOT(table));
    const int32_t *ranked = order.items + order.starts[1];
    int32_t *last_steps = units->sampling->places;
    for (int64_t k = 0; k < table->n_rows; k++) {
        int32_t *last = &last_steps[summary->data->rows.clusters[ranked[k]]];
        lg_table_doubles(table, 1)[k] = ranking->score[LG_MAX(*last, 0)];
        *last = (int32_t)steps[ranked[k]];
        lg_table_doubles(table, 0)[k] = ranking->score[*last];
    }
    lg_clear_places(units);
    return LOGIT_OK;
}

static logit_status_t add_roc(lg_eval_summary_t *summary, int64_t score)
{
    const lg_ranking_t *ranking = &summary->rankings[score], *people = &summary->people[score];
    double *const shared[] = {people->score, people->tp, people->fp};
    char name[LG_NUMBER_SIZE];
    logit_table_t *roc =
        add_sharing(summary->result, name_for("roc", score, name), count_columns(summary), columns,
                    ranking->n + 1, LG_COUNT(shared), shared);
    LG_CHECK(LG_GOT(roc));
    LG_CHECK(complete(summary, score, ranking->tp, ranking->fp, roc));
    if (summary->data->rows.clusters) LG_CHECK(add_cluster_scores(summary, score));
    return score ? LOGIT_OK : add_precision_recall(summary->result, roc);
}

static void show_thresholds(const lg_eval_summary_t *summary)
{
    const double prevalence = summary->evaluation->prevalence;
    char title[2 * LG_PHRASE_SIZE], at[LG_PHRASE_SIZE] = "";
    if (!isnan(prevalence))
        lg_format(at, sizeof at, ", with PPV and NPV at a prevalence of %.6g%%", 100 * prevalence);
    lg_format(title, sizeof title, "At other thresholds%s%s",
              lg_is_weighted_sample(summary) ? " (counts of rows, and weighted shares)" : "", at);
    lg_result_show(summary->result, title,
                   *at ? "threshold tp fp fn tn sensitivity specificity ppv_at_prevalence "
                         "npv_at_prevalence"
                       : "threshold tp fp fn tn sensitivity specificity ppv npv");
}

static logit_status_t add_thresholds(lg_eval_summary_t *summary, int64_t n,
                                     const double *thresholds)
{
    logit_table_t *table = lg_result_new_table(summary->result, "thresholds", LOGIT_ROWS,
                                               count_columns(summary), columns, n);
    double *tp, *fp;
    LG_CHECK(LG_GOT(table));
    LG_CHECK(LG_TAKE(&summary->arena, tp, n));
    LG_CHECK(LG_TAKE(&summary->arena, fp, n));
    for (int64_t k = 0; k < n; k++) {
        const lg_confusion_t counts = lg_confusion_at(summary->people, thresholds[k]);
        const lg_confusion_t weighted = lg_confusion_at(summary->rankings, thresholds[k]);
        lg_set_cells(table, k, THRESHOLD, 3, (double[]){thresholds[k], counts.tp, counts.fp});
        tp[k] = weighted.tp;
        fp[k] = weighted.fp;
    }
    show_thresholds(summary);
    return complete(summary, 0, tp, fp, table);
}

/* The whole curve is too long to read, so people get the deciles unless they chose thresholds. */
logit_status_t lg_summarise_curves(lg_eval_summary_t *summary)
{
    const logit_options_t *options = summary->evaluation->options;
    const bool whole = lg_option_flag(options, LG_OPT_curves);
    const double *thresholds;
    double deciles[9];
    int64_t n = lg_option_numbers(options, LG_OPT_thresholds, &thresholds);
    for (int64_t k = 0; whole && k <= summary->data->n_others; k++) LG_CHECK(add_roc(summary, k));
    if (n) return add_thresholds(summary, n, thresholds);
    if (!whole) return LOGIT_OK;
    for (int k = 1; k <= LG_COUNT(deciles); k++) {
        deciles[n] = lg_score_quantile(summary->people, k / 10.0, NULL);
        n += n == 0 || deciles[n] > deciles[n - 1];
    }
    return add_thresholds(summary, n, deciles);
}
