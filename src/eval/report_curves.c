/* What happens at other thresholds. Fresh memory is most of the cost of a whole curve, so curves
 * share the columns that they have in common. */
#include "eval/report.h"

enum { THRESHOLD, TP, FP, FN, TN, SENSITIVITY, SPECIFICITY, FPR, PPV, NPV, N_COLUMNS };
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
};

typedef struct {
    logit_table_t *table;
    double events, non_events;
} curve_t;

/* Fills in what follows from the columns tp and fp. */
static void complete_rows(void *context, int64_t first, int64_t end)
{
    const curve_t curve = *(const curve_t *)context;
    const double *tp = lg_table_doubles(curve.table, TP), *fp = lg_table_doubles(curve.table, FP);
    double *fn = lg_table_doubles(curve.table, FN), *tn = lg_table_doubles(curve.table, TN);
    for (int64_t k = first; k < end; k++) {
        fn[k] = curve.events - tp[k];
        tn[k] = curve.non_events - fp[k];
        const double shares[] = {tp[k] / curve.events, tn[k] / curve.non_events,
                                 fp[k] / curve.non_events, tp[k] / (tp[k] + fp[k]),
                                 tn[k] / (tn[k] + fn[k])};
        lg_set_cells(curve.table, k, SENSITIVITY, LG_COUNT(shares), shares);
    }
}

static logit_status_t complete(const lg_report_t *report, const lg_ranking_t *ranking,
                               logit_table_t *table)
{
    return lg_team_share(report->evaluation->team, "tracing curves", table->n_rows, 10,
                         complete_rows,
                         &(curve_t){table, lg_events(ranking), lg_non_events(ranking)});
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
    static const lg_column_t own[] = {
        {"threshold", LOGIT_DOUBLE}, {"recall", LOGIT_DOUBLE}, {"precision", LOGIT_DOUBLE}};
    double *const shared[] = {lg_table_doubles(roc, THRESHOLD) + 1,
                              lg_table_doubles(roc, SENSITIVITY) + 1,
                              lg_table_doubles(roc, PPV) + 1};
    return LG_GOT(add_sharing(result, "precision_recall", LG_COUNT(own), own, roc->n_rows - 1,
                              LG_COUNT(shared), shared));
}

static logit_status_t add_roc(const lg_report_t *report, int64_t score)
{
    const lg_ranking_t *ranking = &report->rankings[score];
    double *const shared[] = {ranking->score, ranking->tp, ranking->fp};
    char name[LG_NUMBER_SIZE] = "roc";
    if (score) lg_format(name, sizeof name, "roc_%lld", (long long)score + 1);
    logit_table_t *roc = add_sharing(report->result, name, N_COLUMNS, columns, ranking->n + 1,
                                     LG_COUNT(shared), shared);
    LG_CHECK(LG_GOT(roc));
    LG_CHECK(complete(report, ranking, roc));
    return score ? LOGIT_OK : add_precision_recall(report->result, roc);
}

static logit_status_t add_thresholds(const lg_report_t *report, int64_t n, const double *thresholds)
{
    logit_table_t *table =
        lg_result_new_table(report->result, "thresholds", LOGIT_ROWS, N_COLUMNS, columns, n);
    LG_CHECK(LG_GOT(table));
    for (int64_t k = 0; k < n; k++) {
        const lg_confusion_t counts = lg_confusion_at(report->rankings, thresholds[k]);
        lg_set_cells(table, k, THRESHOLD, 3, (double[]){thresholds[k], counts.tp, counts.fp});
    }
    lg_result_show(report->result, "At other thresholds",
                   "threshold tp fp fn tn sensitivity specificity ppv npv");
    return complete(report, report->rankings, table);
}

/* The whole curve is too long to read, so people get the deciles unless they chose thresholds. */
logit_status_t lg_report_curves(const lg_report_t *report)
{
    const logit_options_t *options = report->evaluation->options;
    const bool whole = lg_option_flag(options, LG_OPT_curves);
    const double *thresholds;
    double deciles[9];
    int64_t n = lg_option_numbers(options, LG_OPT_thresholds, &thresholds);
    for (int64_t k = 0; whole && k <= report->cohort->n_others; k++) LG_CHECK(add_roc(report, k));
    if (n) return add_thresholds(report, n, thresholds);
    if (!whole) return LOGIT_OK;
    for (int k = 1; k <= LG_COUNT(deciles); k++) {
        deciles[n] = lg_score_quantile(report->rankings, k / 10.0, NULL);
        n += n == 0 || deciles[n] > deciles[n - 1];
    }
    return add_thresholds(report, n, deciles);
}
