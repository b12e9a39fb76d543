/* The decision curve. */
#include "eval/net_benefit.h"
#include "eval/summary/summary.h"

enum { GRID = 99, MOST_RANGES_SAID = 3, NAME_SIZE = 32 };
enum { THRESHOLD, TREAT_ALL, TREAT_NONE, FIRST_MODEL };
enum { BENEFIT, LOW, HIGH, AVOIDED, PER_MODEL };

static int64_t widest_range(int64_t n, const double *low, const double *high)
{
    int64_t widest = 0;
    for (int64_t k = 1; k < n; k++)
        if (high[k] - low[k] > high[widest] - low[widest]) widest = k;
    return widest;
}

static logit_status_t add_useful_ranges(const lg_eval_summary_t *summary)
{
    static const lg_column_t columns[] = {{"low", LOGIT_DOUBLE}, {"high", LOGIT_DOUBLE}};
    logit_result_t *result = summary->result;
    const double prevalence = summary->evaluation->prevalence;
    const int64_t n = lg_useful_ranges(summary->rankings, prevalence, NULL, NULL);
    logit_table_t *table =
        lg_result_new_table(result, "useful_thresholds", LOGIT_ROWS, LG_COUNT(columns), columns, n);
    LG_CHECK(LG_GOT(table));
    double *low = lg_table_doubles(table, 0), *high = lg_table_doubles(table, 1);
    lg_useful_ranges(summary->rankings, prevalence, low, high);

    if (isnan(lg_non_event_scale(summary->rankings, prevalence))) {
        lg_result_say(result, "  Undefined without both events and non-events.");
        return LOGIT_OK;
    }
    lg_result_say(result, "  The score beats both treating all and treating none at %s",
                  n ? "risk thresholds" : "no threshold.");
    const int64_t first = n > MOST_RANGES_SAID ? widest_range(n, low, high) : 0;
    const int64_t last = n > MOST_RANGES_SAID ? first : n - 1;
    for (int64_t k = first; k <= last; k++) {
        char from[LG_NUMBER_SIZE], to[LG_NUMBER_SIZE], others[2 * LG_NUMBER_SIZE] = "";
        if (n > MOST_RANGES_SAID)
            lg_format(others, sizeof others, ", and in %lld narrower ranges", (long long)n - 1);
        lg_result_say(result, "  from %s to %s%s%s", lg_show_number(low[k], LG_PERCENT, from),
                      lg_show_number(high[k], LG_PERCENT, to), others, k < last ? ", and" : ".");
    }
    return LOGIT_OK;
}

/* The first model's columns are model, ci_low, ci_high and avoided; the next's end in _2. */
static logit_status_t name_columns(lg_eval_summary_t *summary, int64_t model, lg_column_t *columns)
{
    static const char *const names[PER_MODEL] = {"model", "ci_low", "ci_high", "avoided"};
    const lg_eval_input_t *input = summary->evaluation->input;
    const char *label = model ? input->other_names[model - 1] : input->source.score_name;
    for (int c = 0; c < PER_MODEL; c++) {
        char *name;
        LG_CHECK(LG_TAKE(&summary->arena, name, NAME_SIZE));
        lg_format(name, NAME_SIZE, "%s_%lld", names[c], (long long)model + 1);
        columns[c] = (lg_column_t){model ? name : names[c], LOGIT_DOUBLE, label};
    }
    return LOGIT_OK;
}

/* At the population's prevalence, if that is given. */
static lg_confusion_t cells_at(const lg_eval_summary_t *summary, int64_t model, double threshold)
{
    const lg_ranking_t *ranking = &summary->rankings[model];
    return lg_scale_non_events(lg_confusion_at(ranking, threshold),
                               lg_non_event_scale(ranking, summary->evaluation->prevalence));
}

static logit_status_t find_bands(const lg_eval_summary_t *summary, int64_t model, int64_t n,
                                 const double *thresholds, double *low, double *high)
{
    const lg_evaluation_t *evaluation = summary->evaluation;
    const lg_bootstrap_t bootstrap = {lg_option_integer(evaluation->options, LG_OPT_bands),
                                      (uint64_t)lg_option_integer(evaluation->options, LG_OPT_seed),
                                      evaluation->level};
    if (!bootstrap.replicates) return LOGIT_OK;
    if (!summary->units)
        return lg_net_benefit_bands(&summary->rankings[model], n, thresholds,
                                    evaluation->prevalence, bootstrap, evaluation->pool, low, high);
    lg_scored_t rows = summary->data->rows;
    if (model) rows.score = summary->data->others[model - 1];
    for (int64_t k = 0; k < n; k++) {
        LG_CHECK(lg_report_progress(evaluation->pool, "evaluating", NAN));
        LG_CHECK(lg_net_benefit_jackknife(summary->units, &rows, thresholds[k],
                                          evaluation->prevalence, evaluation->level, low + k,
                                          high + k));
    }
    return LOGIT_OK;
}

static logit_status_t fill_model(const lg_eval_summary_t *summary, int64_t model,
                                 logit_table_t *table)
{
    const int64_t n = table->n_rows, first = FIRST_MODEL + PER_MODEL * model;
    const double *thresholds = lg_table_doubles(table, THRESHOLD);
    for (int64_t k = 0; k < n; k++) {
        const lg_confusion_t counts = cells_at(summary, model, thresholds[k]);
        const double row[PER_MODEL] = {lg_net_benefit(counts, thresholds[k]), NAN, NAN,
                                       lg_interventions_avoided(counts, thresholds[k])};
        lg_set_cells(table, k, first, PER_MODEL, row);
    }
    return find_bands(summary, model, n, thresholds, lg_table_doubles(table, first + LOW),
                      lg_table_doubles(table, first + HIGH));
}

/* Row -1 is the heading. Each model's cells are as wide as its name. */
static void add_cells(const logit_table_t *table, int64_t row, int64_t first, bool banded,
                      lg_text_t *line)
{
    const char *name = table->columns[first + BENEFIT].label;
    const int name_width = (int)lg_display_width(name), width = LG_MAX(name_width, 7);
    if (row < 0) {
        lg_text_printf(line, "  %*s%s%-*s %8s", width - name_width, "", name, banded ? 18 : 0, "",
                       "Avoided");
        return;
    }
    double cell[PER_MODEL];
    char band[2 * LG_NUMBER_SIZE] = "";
    for (int c = 0; c < PER_MODEL; c++) cell[c] = 100 * lg_table_doubles(table, first + c)[row];
    if (!isnan(cell[LOW])) lg_format(band, sizeof band, " (%.2f to %.2f)", cell[LOW], cell[HIGH]);
    lg_text_printf(line, "  %*.2f%-*s %8.2f", width, cell[BENEFIT], banded ? 18 : 0, band,
                   cell[AVOIDED]);
}

/* Says every `stride`th row, since the whole grid is too long to read. */
static logit_status_t say_curve(const lg_eval_summary_t *summary, const logit_table_t *table,
                                int stride)
{
    const bool banded = lg_option_integer(summary->evaluation->options, LG_OPT_bands);
    lg_result_heading(summary->result, "  Per 100 people: net benefit, and interventions avoided "
                                       "beside treating all");
    for (int64_t row = -1; row < table->n_rows; row += stride) {
        lg_text_t line = {0};
        char *text;
        if (row < 0)
            lg_text_add(&line, "  Threshold  Treat none  Treat all");
        else
            lg_text_printf(&line, "  %8.6g%% %11d %10.2f",
                           100 * lg_table_doubles(table, THRESHOLD)[row], 0,
                           100 * lg_table_doubles(table, TREAT_ALL)[row]);
        for (int64_t first = FIRST_MODEL; first < table->n_columns; first += PER_MODEL)
            add_cells(table, row, first, banded, &line);
        LG_CHECK(lg_text_finish(&line, &text));
        lg_result_say(summary->result, "%s", text);
        lg_free(text);
    }
    return LOGIT_OK;
}

static logit_status_t add_curve(lg_eval_summary_t *summary, int64_t n, const double *thresholds)
{
    const int64_t n_models = 1 + summary->evaluation->n_other_risks;
    const int64_t n_columns = FIRST_MODEL + PER_MODEL * n_models;
    lg_column_t *columns;
    LG_CHECK(LG_TAKE(&summary->arena, columns, n_columns));
    columns[THRESHOLD] = (lg_column_t){"threshold", LOGIT_DOUBLE};
    columns[TREAT_ALL] = (lg_column_t){"treat_all", LOGIT_DOUBLE};
    columns[TREAT_NONE] = (lg_column_t){"treat_none", LOGIT_DOUBLE};
    for (int64_t model = 0; model < n_models; model++)
        LG_CHECK(name_columns(summary, model, columns + FIRST_MODEL + PER_MODEL * model));
    logit_table_t *table =
        lg_result_new_table(summary->result, "net_benefit", LOGIT_ROWS, n_columns, columns, n);
    LG_CHECK(LG_GOT(table));
    for (int64_t k = 0; k < n; k++) {
        const double threshold = thresholds ? thresholds[k] : (double)(k + 1) / (GRID + 1);
        const double row[] = {threshold, lg_net_benefit(cells_at(summary, 0, -INFINITY), threshold),
                              0};
        lg_set_cells(table, k, THRESHOLD, LG_COUNT(row), row);
    }
    for (int64_t model = 0; model < n_models; model++) LG_CHECK(fill_model(summary, model, table));
    return say_curve(summary, table, thresholds ? 1 : 10);
}

logit_status_t lg_summarise_decision_curve(lg_eval_summary_t *summary)
{
    const logit_options_t *options = summary->evaluation->options;
    if (!summary->evaluation->are_risks) return LOGIT_OK;
    const double prevalence = summary->evaluation->prevalence;
    lg_result_say(summary->result, "%s", "");
    if (isnan(prevalence))
        lg_result_say(summary->result, "Clinical usefulness");
    else
        lg_result_say(summary->result, "Clinical usefulness if the prevalence were %.6g%%",
                      100 * prevalence);
    LG_CHECK(add_useful_ranges(summary));
    const double *thresholds;
    const int64_t n = lg_option_numbers(options, LG_OPT_net_benefit, &thresholds);
    if (!n)
        return lg_option_flag(options, LG_OPT_curves) ? add_curve(summary, GRID, NULL) : LOGIT_OK;
    LG_CHECK(add_curve(summary, n, thresholds));
    if (!summary->evaluation->n_other_risks && !lg_option_integer(options, LG_OPT_bands))
        return LOGIT_OK;
    return lg_summarise_benefit_differences(summary, n, thresholds);
}
