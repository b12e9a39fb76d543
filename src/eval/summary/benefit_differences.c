/*
 * The score's net benefit less that of treating all, and of each other score, on the same people.
 * Only those whom the two treat differently count, so the difference is a sum of four shares:
 *
 *     (events gained - events lost) - odds of the threshold * (non-events gained - non-events lost)
 */
#include "eval/summary/summary.h"
#include "math/distributions.h"

/* A row is in cell 2 y + 1 if only the score treats it, in 2 y if only the other does, or else in
 * 4 + y. */
enum { N_DISCORDANT = 4, N_CELLS = 6 };

typedef struct {
    const lg_eval_summary_t *summary;
    const double *other; /* NULL for treating all */
    double threshold;
    double weights[N_CELLS], values[N_CELLS], total;
} job_t;

static int cell_of(const job_t *job, int64_t i)
{
    const lg_scored_t *rows = &job->summary->data->rows;
    const bool own = rows->score[i] >= job->threshold;
    const bool other = !job->other || job->other[i] >= job->threshold;
    return own == other ? N_DISCORDANT + (int)rows->y[i] : 2 * (int)rows->y[i] + own;
}

static int class_of(int cell)
{
    return cell < N_DISCORDANT ? cell / 2 : cell - N_DISCORDANT;
}

/* Returns the difference, and leaves each cell's influence on it in `values`. At a given
 * prevalence, each class is a sample of its own. */
static double weigh_cells(job_t *job)
{
    const double prevalence = job->summary->evaluation->prevalence;
    const double odds = job->threshold / (1 - job->threshold);
    const double gains[N_CELLS] = {odds, -odds, -1, 1};
    double sizes[2] = {0}, means[2] = {0}, scales[2];
    for (int c = 0; c < N_CELLS; c++) sizes[class_of(c)] += job->weights[c];
    for (int c = 0; c < N_CELLS; c++)
        if (job->weights[c] > 0)
            means[class_of(c)] += job->weights[c] * gains[c] / sizes[class_of(c)];
    job->total = sizes[0] + sizes[1];
    const double share = isnan(prevalence) ? sizes[1] / job->total : prevalence;
    const double difference = (1 - share) * means[0] + share * means[1];
    scales[0] = (1 - share) * job->total / sizes[0], scales[1] = share * job->total / sizes[1];
    for (int c = 0; c < N_CELLS; c++)
        job->values[c] = isnan(prevalence) ? gains[c] - difference
                                           : scales[class_of(c)] * (gains[c] - means[class_of(c)]);
    return difference;
}

static logit_status_t find_design_error(const job_t *job, lg_statistic_t *out)
{
    const lg_scored_t *rows = &job->summary->data->rows;
    LG_SCOPED_ARENA(arena);
    lg_statistic_t mean;
    double *values;
    LG_CHECK(LG_TAKE(&arena, values, rows->n));
    for (int64_t i = 0; i < rows->n; i++) values[i] = job->values[cell_of(job, i)];
    LG_CHECK(lg_jackknife_ratio(job->summary->units, rows, values, NULL, &arena, &mean));
    out->std_error = mean.std_error, out->df = mean.df;
    return LOGIT_OK;
}

/* A cell may be empty by chance, so the limits add half a person to each one that can occur, as
 * Agresti and Min (2005) do for paired proportions. */
static logit_status_t compare(job_t *job, double row[4])
{
    const lg_eval_summary_t *summary = job->summary;
    const lg_scored_t *rows = &summary->data->rows;
    double people = 0, squares = 0, shift = 0, added = 0;
    for (int64_t i = 0; i < rows->n; i++) {
        job->weights[cell_of(job, i)] += lg_weight_of(rows, i);
        people += lg_people_in_row(summary, i);
    }
    lg_statistic_t difference = lg_normal_statistic(weigh_cells(job), NAN, LG_WALD);
    for (int c = 0; c < N_CELLS; c++) squares += job->weights[c] * job->values[c] * job->values[c];
    difference.std_error = sqrt(squares) / job->total;
    if (summary->units) LG_CHECK(find_design_error(job, &difference));
    row[0] = difference.value, row[1] = difference.std_error;
    for (int c = 0; c < N_DISCORDANT; c += job->other ? 1 : 2) {
        shift += 0.5 * job->values[c] / people;
        added += 0.5 * pow(job->values[c] / people, 2);
    }
    difference.value += shift;
    difference.std_error = sqrt(pow(difference.std_error, 2) + added);
    const lg_interval_t limits = lg_summary_interval(summary, difference);
    row[2] = limits.low, row[3] = limits.high;
    return LOGIT_OK;
}

logit_status_t lg_summarise_benefit_differences(const lg_eval_summary_t *summary, int64_t n,
                                                const double *thresholds)
{
    char low[LG_NUMBER_SIZE], high[LG_NUMBER_SIZE];
    lg_limit_labels(summary->evaluation->level, low, high);
    const lg_column_t columns[] = {{"against", LOGIT_TEXT, "Against"},
                                   {"threshold", LOGIT_DOUBLE, "Threshold"},
                                   {"difference", LOGIT_DOUBLE, "Difference"},
                                   {"std_error", LOGIT_DOUBLE, "Std. Error"},
                                   {"ci_low", LOGIT_DOUBLE, low},
                                   {"ci_high", LOGIT_DOUBLE, high}};
    const int64_t count = 1 + summary->evaluation->n_other_risks;
    logit_table_t *table = lg_result_new_table(summary->result, "net_benefit_differences",
                                               LOGIT_ROWS, LG_COUNT(columns), columns, count * n);
    LG_CHECK(LG_GOT(table));
    for (int64_t row = 0; row < count * n; row++) {
        const int64_t other = row / n - 1;
        job_t job = {summary, other < 0 ? NULL : summary->data->others[other], thresholds[row % n]};
        double cells[5] = {job.threshold};
        LG_CHECK(lg_report_progress(summary->evaluation->pool, "evaluating", NAN));
        LG_CHECK(compare(&job, cells + 1));
        LG_CHECK(lg_table_set_text(table, 0, row,
                                   other < 0 ? "treat all"
                                             : summary->evaluation->input->other_names[other]));
        lg_set_cells(table, row, 1, LG_COUNT(cells), cells);
    }
    lg_result_show(summary->result,
                   "The score's net benefit, less that of the alternatives:", NULL);
    return LOGIT_OK;
}
