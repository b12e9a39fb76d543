/*
 * Internal-external validation (Royston, Parmar and Sylvester 2004): the whole procedure is
 * repeated without each centre, and tested on that centre.
 */
#include "base/options.h"
#include "eval/summary/evaluate.h"
#include "math/distributions.h"
#include "math/meta_analysis.h"
#include "resample/bootstrap.h"

enum { AUC, SLOPE, RATIO, N_MEASURES };
enum { ESTIMATE, LOW, HIGH, ERROR, PER_MEASURE };
enum { CENTRE, PEOPLE, EVENTS, FEWEST, FIRST_MEASURE };

static const struct {
    const char *name, *record, *fields[PER_MEASURE]; /* the last two are an evaluation's */
    double (*scale)(double), (*inverse)(double);     /* on which it is pooled */
} measures[N_MEASURES] = {
    {"auc", "auc", {"estimate", "logit_low", "logit_high", "std_error"}, lg_logit, lg_sigmoid},
    {"slope",
     "calibration",
     {"slope", "slope_low", "slope_high", "slope_std_error"},
     lg_identity,
     lg_identity},
    {"oe_ratio", "calibration", {"oe_ratio", "oe_low", "oe_high", "oe_std_error"}, log, exp},
};

typedef struct {
    const lg_validation_t *validation;
    const char *column;
    int64_t count;
    const char **names;
    lg_groups_t cells; /* of each centre, and then of none */
    logit_table_t *table;
    lg_arena_t arena;
} job_t;

static logit_status_t check_nested(job_t *job, const int32_t *centre_of)
{
    const lg_subjects_t *subjects = &job->validation->procedure.subjects;
    int32_t *home; /* 1 + each unit's centre */
    LG_CHECK(LG_TAKE_ZEROED(&job->arena, home, subjects->units.count));
    for (int64_t c = 0; subjects->units.of && c < subjects->n_cells; c++) {
        int32_t *own = &home[subjects->units.of[c]];
        if (*own && *own != 1 + centre_of[c])
            return lg_fail(LOGIT_ERR_BAD_VALUE,
                           "a %s has rows in more than one centre of '%.100s', so it would help "
                           "to predict itself",
                           lg_dependent_rows_name(subjects->data), job->column);
        *own = 1 + centre_of[c];
    }
    return LOGIT_OK;
}

static logit_status_t find_centres(job_t *job)
{
    const lg_subjects_t *subjects = &job->validation->procedure.subjects;
    const logit_dataset_t *data = subjects->data;
    const lg_series_t *series;
    lg_factor_t factor;
    int32_t *places, *centre_of;
    LG_CHECK(lg_frame_find(data->frame, job->column, &series));
    LG_CHECK(lg_series_factor(data->frame, series, &job->arena, &factor));
    LG_CHECK(LG_TAKE_ZEROED(&job->arena, places, factor.n_levels));
    LG_CHECK(LG_TAKE(&job->arena, job->names, factor.n_levels));
    LG_CHECK(LG_TAKE(&job->arena, centre_of, subjects->n_cells));
    for (int64_t c = 0; c < subjects->n_cells; c++) {
        const int64_t row = lg_row_in_frame(data, lg_cell_row(subjects, c));
        if ((centre_of[c] = factor.codes[row]) < 0)
            return lg_fail_at(data->frame, series, row, "the centre is missing");
        places[centre_of[c]] |= subjects->weights[c] > 0;
    }
    for (int64_t k = 0; k < factor.n_levels; k++) {
        if (places[k]) job->names[job->count++] = factor.levels[k];
        places[k] = places[k] ? (int32_t)job->count - 1 : (int32_t)factor.n_levels;
    }
    if (job->count < 2)
        return lg_fail(LOGIT_ERR_BAD_VALUE,
                       "option 'centres' needs two or more, and '%.100s' has one", job->column);
    for (int64_t c = 0; c < subjects->n_cells; c++) centre_of[c] = places[centre_of[c]];
    LG_CHECK(check_nested(job, centre_of));
    return lg_group_by(subjects->n_cells, NULL, centre_of, factor.n_levels + 1, &job->arena,
                       &job->cells);
}

static logit_status_t view_without_centre(void *context, lg_replicate_t *replicate)
{
    const job_t *job = context;
    const lg_subjects_t *subjects = &job->validation->procedure.subjects;
    const int32_t *starts = job->cells.starts + replicate->index;
    double *weights;
    LG_CHECK(LG_TAKE_COPY(&replicate->view.arena, weights, subjects->weights, subjects->n_cells));
    for (int32_t at = starts[0]; at < starts[1]; at++) weights[job->cells.items[at]] = 0;
    return lg_view_new(subjects, weights, job->validation->pool, &replicate->view);
}

/* A centre that is one cluster is taken as independent rows. */
static logit_status_t take_rows(const job_t *job, int64_t centre, const double *risks,
                                lg_arena_t *arena, lg_scored_t *out)
{
    const lg_subjects_t *subjects = &job->validation->procedure.subjects;
    const int32_t *starts = job->cells.starts + centre;
    const int64_t n = starts[1] - starts[0];
    int64_t *cells;
    int32_t *rows;
    bool several = false;
    LG_CHECK(LG_TAKE(arena, cells, n));
    LG_CHECK(LG_TAKE(arena, rows, n));
    for (int64_t i = 0; i < n; i++) {
        cells[i] = job->cells.items[starts[0] + i];
        rows[i] = (int32_t)lg_cell_row(subjects, cells[i]);
    }
    *out = (lg_scored_t){n, subjects->y, risks, subjects->weights, subjects->units.of};
    LG_CHECK(lg_gather_numbers(n, cells, arena, &out->y));
    LG_CHECK(lg_gather_numbers(n, cells, arena, &out->score));
    LG_CHECK(lg_gather_numbers(n, cells, arena, &out->weights));
    LG_CHECK(lg_gather_codes(n, cells, arena, &out->clusters));
    for (int64_t i = 0; out->clusters && i < n; i++) several |= out->clusters[i] != *out->clusters;
    if (!several) out->clusters = subjects->sampled ? rows : NULL;
    return LOGIT_OK;
}

static void fill_row(logit_table_t *table, int64_t row, const logit_result_t *evaluation)
{
    const double people = lg_result_number(evaluation, "prevalence", "total");
    const double events = lg_result_number(evaluation, "events", NULL);
    const double clusters = fmin(lg_result_number(evaluation, "event_clusters", NULL),
                                 lg_result_number(evaluation, "non_event_clusters", NULL));
    lg_set_cells(table, row, PEOPLE, 3,
                 (double[]){people, events, fmin(fmin(events, people - events), clusters)});
    for (int m = 0; m < N_MEASURES; m++)
        for (int f = 0; f < PER_MEASURE; f++)
            lg_table_doubles(table, FIRST_MEASURE + m * PER_MEASURE + f)[row] =
                lg_result_number(evaluation, measures[m].record, measures[m].fields[f]);
}

/* An evaluation needs both outcomes. A centre with one keeps its counts. */
static void count_only(const job_t *job, int64_t centre, const lg_scored_t *rows)
{
    const bool sampled = job->validation->procedure.subjects.sampled;
    double counts[3] = {0};
    for (int64_t i = 0; i < rows->n; i++) {
        const double people = sampled ? rows->weights[i] > 0 : rows->weights[i];
        counts[0] += people, counts[1] += people * rows->y[i];
    }
    lg_set_cells(job->table, centre, PEOPLE, 3, counts);
}

static logit_status_t test_on_centre(void *context, lg_replicate_t *replicate)
{
    const job_t *job = context;
    const lg_validation_t *validation = job->validation;
    const lg_subjects_t *subjects = &validation->procedure.subjects;
    lg_view_t *view = &replicate->view;
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    logit_result_t *evaluation = NULL;
    lg_cell_predictions_t predictions;
    lg_eval_source_t source = {.event = "1", .score_name = "risk"};
    LG_TRY(lg_repeat_procedure(validation, replicate));
    LG_TRY(lg_predict_cells(subjects, &replicate->fit, view, validation->options, validation->pool,
                            &view->arena, &predictions));
    LG_TRY(take_rows(job, replicate->index, predictions.risks, &view->arena, &source.rows));
    LG_TRY(logit_options_new(&options));
    LG_TRY(logit_options_set_number(options, "level",
                                    lg_option_number(validation->options, LG_OPT_level)));
    LG_TRY(logit_options_set(options, "weight_kind", subjects->sampled ? "sampling" : "frequency"));
    status = lg_evaluate(&source, options, validation->pool, &evaluation);
    fill_row(job->table, replicate->index, evaluation);
    if (status != LOGIT_ERR_SINGLE_CLASS) goto done;
    count_only(job, replicate->index, &source.rows);
    status = LOGIT_OK;
done:
    logit_result_free(evaluation);
    logit_options_free(options);
    return status;
}

static logit_status_t test_centres(job_t *job, logit_result_t *result)
{
    static const lg_column_t columns[] = {
        {"centre", LOGIT_TEXT, ""},         {"n", LOGIT_DOUBLE, "People"},
        {"events", LOGIT_DOUBLE, "Events"}, {"fewest", LOGIT_DOUBLE},
        {"auc", LOGIT_DOUBLE, "AUC"},       {"auc_low", LOGIT_DOUBLE},
        {"auc_high", LOGIT_DOUBLE},         {"auc_std_error", LOGIT_DOUBLE, "SE"},
        {"slope", LOGIT_DOUBLE, "Slope"},   {"slope_low", LOGIT_DOUBLE},
        {"slope_high", LOGIT_DOUBLE},       {"slope_std_error", LOGIT_DOUBLE, "SE"},
        {"oe_ratio", LOGIT_DOUBLE, "O/E"},  {"oe_low", LOGIT_DOUBLE},
        {"oe_high", LOGIT_DOUBLE},          {"oe_std_error", LOGIT_DOUBLE, "SE"}};
    const lg_validation_t *validation = job->validation;
    lg_replicates_t loop = {"leaving out centres", job->count, view_without_centre,
                            test_on_centre,        job,        validation->loop.nanoseconds,
                            validation->loop.seed};
    job->table =
        lg_result_new_table(result, "centres", LOGIT_KEYED, LG_COUNT(columns), columns, job->count);
    LG_CHECK(LG_GOT(job->table));
    for (int64_t k = 0; k < job->count; k++)
        LG_CHECK(lg_table_set_text(job->table, CENTRE, k, job->names[k]));
    const logit_status_t status = lg_replicates_run(&loop, validation->pool);
    lg_replicates_free(&loop);
    if (status == LOGIT_OK || loop.blamed < 0) return status;
    return lg_fail(status, "without the centre %.100s: %s", job->names[loop.blamed],
                   logit_last_error());
}

/* Errors move to the scale of the pooling by the delta method. */
static logit_status_t pool_measure(job_t *job, int m, logit_table_t *table)
{
    const double *values = lg_table_doubles(job->table, FIRST_MEASURE + m * PER_MEASURE);
    const double *errors = lg_table_doubles(job->table, FIRST_MEASURE + m * PER_MEASURE + ERROR);
    double (*const inverse)(double) = measures[m].inverse;
    double *scaled;
    LG_CHECK(LG_TAKE(&job->arena, scaled, 2 * job->count));
    for (int64_t k = 0; k < job->count; k++) {
        const double v = values[k];
        scaled[k] = measures[m].scale(v);
        scaled[job->count + k] = errors[k] / (m == AUC ? v * (1 - v) : m == RATIO ? v : 1);
    }
    const lg_meta_analysis_t all =
        lg_meta_analyse(job->count, scaled, scaled + job->count,
                        lg_option_number(job->validation->options, LG_OPT_level));
    const double row[] = {inverse(all.mean),
                          inverse(all.low),
                          inverse(all.high),
                          inverse(all.next_low),
                          inverse(all.next_high),
                          all.tau,
                          all.i2,
                          (double)all.count};
    lg_table_texts(table, 0)[m] = measures[m].name;
    lg_set_cells(table, m, 1, LG_COUNT(row), row);
    return LOGIT_OK;
}

static logit_status_t pool_centres(job_t *job, logit_result_t *result)
{
    char low[LG_NUMBER_SIZE], high[LG_NUMBER_SIZE];
    lg_limit_labels(lg_option_number(job->validation->options, LG_OPT_level), low, high);
    const lg_column_t columns[] = {{"measure", LOGIT_TEXT, ""},
                                   {"estimate", LOGIT_DOUBLE, "Mean"},
                                   {"ci_low", LOGIT_DOUBLE, low},
                                   {"ci_high", LOGIT_DOUBLE, high},
                                   {"prediction_low", LOGIT_DOUBLE, "New centre: from"},
                                   {"prediction_high", LOGIT_DOUBLE, "to"},
                                   {"tau", LOGIT_DOUBLE},
                                   {"i2", LOGIT_DOUBLE, "I2"},
                                   {"centres", LOGIT_DOUBLE, "Centres"}};
    logit_table_t *table =
        lg_result_new_table(result, "pooled", LOGIT_KEYED, LG_COUNT(columns), columns, N_MEASURES);
    LG_CHECK(LG_GOT(table));
    double fewest = INFINITY;
    for (int m = 0; m < N_MEASURES; m++) {
        LG_CHECK(pool_measure(job, m, table));
        fewest = fmin(fewest, lg_table_doubles(table, table->n_columns - 1)[m]);
    }
    lg_result_show(result, "Pooled with random effects:",
                   "measure estimate ci_low ci_high prediction_low prediction_high i2 centres");
    if (fewest < (double)job->count)
        lg_result_note(result, "A centre with too few of an outcome for some measure is left out "
                               "of that measure's mean, which may bias it; merge small centres.");
    return LOGIT_OK;
}

logit_status_t lg_add_centres(const lg_validation_t *validation, logit_result_t *result)
{
    job_t job = {validation, lg_option_text(validation->options, LG_OPT_centres)};
    logit_status_t status = LOGIT_OK;
    if (!job.column) return LOGIT_OK;
    LG_TRY(find_centres(&job));
    LG_TRY(test_centres(&job, result));
    lg_result_show(result, "Each centre, under a model of the others:",
                   "centre n events auc auc_std_error slope slope_std_error oe_ratio oe_std_error");
    LG_TRY(pool_centres(&job, result));
done:
    lg_arena_free(&job.arena);
    return status;
}
