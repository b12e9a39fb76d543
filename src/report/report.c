/* The report's entry points, and its rows. */
#include "data/build.h"
#include "io/csv/csv.h"
#include "report/page.h"
#include "tables/terms.h"

#include <liblogit/report.h>

/* Of a file's columns outside the model, this many are read, to compare rows by. */
enum { MOST_OTHER_COLUMNS = 100 };

typedef struct {
    int64_t count, n_required; /* the required ones are first */
    const char **names;
    lg_reading_t *readings;
} columns_t;

/* Columns that only help to compare rows cannot make the report fail. */
static logit_status_t read_columns(const lg_csv_t *csv, const columns_t *columns,
                                   lg_thread_pool_t *pool, logit_frame_t **out)
{
    const logit_status_t status =
        lg_csv_read(csv, columns->count, columns->names, columns->readings, pool, out);
    if (status == LOGIT_OK || lg_stops_all(status) || columns->count == columns->n_required)
        return status;
    if (!columns->n_required) return logit_frame_new(0, out);
    return lg_csv_read(csv, columns->n_required, columns->names, columns->readings, pool, out);
}

static logit_status_t list_others(lg_page_t *page, const lg_csv_t *csv, columns_t *others)
{
    const logit_frame_t *used = page->samples->data->frame;
    const lg_names_t *header = lg_csv_names(csv);
    const char *by = lg_option_text(page->options, LG_OPT_by);
    bool *taken;
    int64_t j;
    LG_CHECK(LG_TAKE_ZEROED(&page->arena, taken, header->count));
    LG_CHECK(LG_TAKE(&page->arena, others->names, MOST_OTHER_COLUMNS));
    LG_CHECK(LG_TAKE_ZEROED(&page->arena, others->readings, MOST_OTHER_COLUMNS));
    for (int64_t k = 0; k < used->n_series; k++) {
        LG_CHECK(lg_csv_find(csv, used->series[k].name, &j));
        taken[j] = true;
    }
    if (by) LG_CHECK(lg_csv_find(csv, by, &j));
    if (by && !taken[j]) {
        taken[j] = true;
        others->names[others->count++] = header->names[j];
        others->n_required = 1;
    }
    for (j = 0; j < header->count && others->count < MOST_OTHER_COLUMNS; j++)
        if (!taken[j]) others->names[others->count++] = header->names[j];
    return LOGIT_OK;
}

static logit_status_t read_development(lg_page_t *page, lg_thread_pool_t *pool)
{
    lg_sample_t *sample = page->samples;
    logit_status_t status = LOGIT_OK;
    lg_csv_t *csv = NULL;
    columns_t others = {0};
    LG_TRY(lg_csv_open(sample->path, page->options, NULL, &csv));
    LG_TRY(lg_csv_dataset(csv, page->formula, page->options, pool, &sample->data));
    LG_TRY(list_others(page, csv, &others));
    if (others.count) LG_TRY(read_columns(csv, &others, pool, &sample->frame));
    const logit_frame_t *used = sample->data->frame;
    if (!sample->frame || sample->frame->n_rows != used->n_rows) {
        logit_frame_free(sample->frame);
        sample->frame = NULL;
        LG_TRY(logit_frame_new(used->n_rows, &sample->frame));
    }
    for (int64_t k = 0; k < used->n_series; k++)
        LG_TRY(lg_frame_append(sample->frame, used->series[k]));
done:
    lg_csv_close(csv);
    return status;
}

/* Those of the development rows' columns that the file has, read in the same way. */
static logit_status_t read_test(lg_page_t *page, lg_thread_pool_t *pool)
{
    const logit_frame_t *like = page->samples->frame;
    const int64_t first_used = like->n_series - page->samples->data->frame->n_series;
    const char *by = lg_option_text(page->options, LG_OPT_by);
    const lg_series_t *grouping = NULL;
    logit_status_t status = LOGIT_OK;
    lg_csv_t *csv = NULL;
    columns_t columns = {0};
    if (by) LG_TRY(lg_frame_find(like, by, &grouping));
    LG_TRY(LG_TAKE(&page->arena, columns.names, like->n_series));
    LG_TRY(LG_TAKE(&page->arena, columns.readings, like->n_series));
    LG_TRY(lg_csv_open(page->samples[1].path, page->options, &page->design->dialect, &csv));
    /* The model's columns are last, and that of the subgroups, if it is another, is first. */
    for (int64_t k = 0, j; k < like->n_series; k++) {
        const lg_series_t *series = &like->series[(first_used + k) % like->n_series];
        const logit_status_t found = lg_csv_find(csv, series->name, &j);
        if (lg_stops_all(found)) LG_TRY(found);
        if (found != LOGIT_OK) continue;
        columns.names[columns.count] = series->name;
        columns.readings[columns.count++] = series->numbers ? LG_AS_FOUND : LG_AS_LEVELS;
        if (series >= like->series + first_used || series == grouping)
            columns.n_required = columns.count;
    }
    if (!columns.n_required)
        LG_FAIL(LOGIT_ERR_UNKNOWN_COLUMN, "none of the model's columns is there");
    LG_TRY(read_columns(csv, &columns, pool, &page->samples[1].frame));
done:
    lg_csv_close(csv);
    return status;
}

/* So that the missing codes are missing in the report's tables too. */
static void take_frame_as_read(lg_sample_t *sample)
{
    logit_frame_free(sample->frame);
    sample->frame = lg_frame_retain(sample->data->frame);
}

/* Test rows may lack the column, and are then independent. So is a row that misses its cluster. */
static logit_status_t find_test_clusters(lg_page_t *page, lg_sample_t *test)
{
    const lg_series_t *series;
    lg_factor_t factor;
    int32_t *codes;
    const logit_status_t found =
        lg_frame_find(test->frame, lg_cluster_column(page->design), &series);
    if (found != LOGIT_OK) return lg_stops_all(found) ? found : LOGIT_OK;
    LG_CHECK(lg_series_factor(test->frame, series, &page->arena, &factor));
    LG_CHECK(LG_TAKE(&page->arena, codes, test->data->x.n));
    for (int64_t i = 0; i < test->data->x.n; i++) {
        codes[i] = factor.codes[lg_row_in_frame(test->data, i)];
        if (codes[i] < 0) codes[i] = (int32_t)factor.n_levels++;
    }
    test->data->clusters = codes;
    return LOGIT_OK;
}

static logit_status_t code_test(lg_page_t *page, lg_thread_pool_t *pool)
{
    lg_sample_t *test = &page->samples[1];
    logit_status_t status = test->path ? read_test(page, pool) : LOGIT_OK;
    if (status == LOGIT_OK)
        status = (lg_imputes(page) ? lg_design_recode_with_gaps : lg_design_recode)(
            page->design, test->frame, page->options, pool, &test->data);
    if (status == LOGIT_OK) take_frame_as_read(test);
    if (status == LOGIT_OK && lg_cluster_column(page->design))
        status = find_test_clusters(page, test);
    if (status == LOGIT_OK || lg_stops_all(status)) return status;
    return lg_fail(status, "in the test data, %s", logit_last_error());
}

static logit_status_t read_frame(lg_page_t *page, lg_thread_pool_t *pool)
{
    lg_sample_t *sample = page->samples;
    lg_design_t *design;
    LG_CHECK(lg_design_plan_frame(page->formula, page->options, sample->frame, &design));
    const logit_status_t status =
        lg_build_dataset(design, sample->frame, page->options, pool, &sample->data);
    lg_design_release(design);
    if (status == LOGIT_OK) take_frame_as_read(sample);
    return status;
}

static logit_status_t take_rows(lg_page_t *page)
{
    lg_sample_t *sample = page->samples;
    LG_SCOPED_POOL(pool, page->options);
    if (sample->path && page->purpose == LG_EXPOSURE_STUDY)
        LG_CHECK(
            lg_read_for_tables(sample->path, page->formula, false, page->options, &sample->frame));
    LG_CHECK(sample->frame ? read_frame(page, &pool) : read_development(page, &pool));
    page->described = page->design = sample->data->design;
    LG_CHECK(lg_check_entries(page->options, LG_OPT_step, &page->design->formula));
    return page->n_samples > 1 ? code_test(page, &pool) : LOGIT_OK;
}

static logit_status_t check_purpose(const lg_page_t *page)
{
    static const struct {
        lg_option_t option;
        lg_purpose_t purposes;
    } limited[] = {{LG_OPT_replicates, LG_DEVELOPMENT},
                   {LG_OPT_max_failures, LG_DEVELOPMENT},
                   {LG_OPT_shrink, LG_DEVELOPMENT},
                   {LG_OPT_centres, LG_DEVELOPMENT},
                   {LG_OPT_whole_rows, LG_DEVELOPMENT},
                   {LG_OPT_by, LG_DEVELOPMENT | LG_EXTERNAL_VALIDATION},
                   {LG_OPT_threshold, LG_DEVELOPMENT | LG_EXTERNAL_VALIDATION},
                   {LG_OPT_net_benefit, LG_DEVELOPMENT | LG_EXTERNAL_VALIDATION},
                   {LG_OPT_modifiers, LG_EXPOSURE_STUDY},
                   {LG_OPT_at, LG_EXPOSURE_STUDY}};
    const char *own = page->purpose == LG_DEVELOPMENT      ? "without option 'exposure'"
                      : page->purpose == LG_EXPOSURE_STUDY ? "of an exposure study"
                                                           : "of an existing model";
    for (int k = 0; k < LG_COUNT(limited); k++)
        if (lg_option_is_set(page->options, limited[k].option) &&
            !(limited[k].purposes & page->purpose))
            return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s' has no effect in a report %s",
                           lg_option_name(limited[k].option), own);
    if (page->n_samples > 1 && page->purpose != LG_DEVELOPMENT)
        return lg_fail(LOGIT_ERR_BAD_OPTION, "test rows have no use in a report %s", own);
    return lg_option_is_set(page->options, LG_OPT_imputation)
               ? lg_fail(
                     LOGIT_ERR_BAD_OPTION,
                     "a report describes the observed values, and imputes within its validation; "
                     "in "
                     "place of option 'imputation', give the incomplete data and option 'impute'")
               : LOGIT_OK;
}

logit_status_t lg_start_page(lg_page_t *page)
{
    page->samples[0].name = page->purpose == LG_DEVELOPMENT      ? "development"
                            : page->purpose == LG_EXPOSURE_STUDY ? "study"
                                                                 : "validation";
    page->samples[1].name = "test";
    page->min_count = lg_min_count(page->options);
    LG_CHECK(check_purpose(page));
    return lg_codebook_read(page->options, &page->arena, &page->codebook);
}

logit_status_t lg_finish_page(lg_page_t *page, logit_status_t status, char **out)
{
    LG_TRY(status);
    LG_TRY(lg_refuse_dates(page->described, NULL, "a report"));
    LG_TRY(lg_check_entries(page->options, LG_OPT_median, &page->described->formula));
    LG_TRY(lg_check_entries(page->options, LG_OPT_mean, &page->described->formula));
    LG_TRY(lg_analyse(page));
    LG_TRY(lg_write_page(page, out));
done:
    for (lg_sample_t *sample = page->samples; sample < page->samples + 2; sample++) {
        logit_result_free(sample->evaluation);
        logit_result_free(sample->subgroups);
        logit_dataset_free(sample->selected.columns);
        logit_dataset_free(sample->data);
        logit_frame_free(sample->frame);
    }
    logit_result_free(page->validation);
    logit_result_free(page->summary);
    logit_model_free(page->model);
    logit_model_free(page->shrunk);
    logit_table_free(page->tables.chosen);
    lg_text_free(&page->tables.names);
    lg_text_free(&page->body);
    lg_text_free(&page->cautions);
    lg_arena_free(&page->arena);
    return status;
}

/* Takes over the samples' frames. */
static logit_status_t run(lg_page_t *page, char **out)
{
    page->purpose =
        lg_option_is_set(page->options, LG_OPT_exposure) ? LG_EXPOSURE_STUDY : LG_DEVELOPMENT;
    const logit_status_t status = lg_start_page(page);
    return lg_finish_page(page, status == LOGIT_OK ? take_rows(page) : status, out);
}

logit_status_t logit_report_frame(const logit_frame_t *frame, const char *formula,
                                  const logit_frame_t *test, const logit_options_t *options,
                                  char **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(frame);
    LG_REQUIRE(formula);
    LG_CHECK(lg_options_check(options, LG_REPORT_STEPS));
    lg_page_t page = {options, formula, test ? 2 : 1, {{.frame = lg_frame_retain(frame)}}};
    if (test) page.samples[1].frame = lg_frame_retain(test);
    return run(&page, out);
}

logit_status_t logit_report_csv(const char *path, const char *formula, const char *test,
                                const logit_options_t *options, char **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(path);
    LG_REQUIRE(formula);
    LG_CHECK(lg_options_check(options, "read " LG_REPORT_STEPS));
    if (lg_option_flag(options, LG_OPT_stream)) return lg_fail_remote("a report");
    if (test && !strcmp(path, "-") && !strcmp(test, "-"))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "only one of the two files can be standard input");
    lg_page_t page = {options, formula, test ? 2 : 1, {{.path = path}, {.path = test}}};
    return run(&page, out);
}
