#include "io/csv/csv.h"
#include "io/write/write.h"
#include "model/predict/frame.h"

#include <liblogit/save.h>

#include <string.h>

#define STEPS "read predict tabulate apply"

static logit_status_t apply(lg_frame_predictor_t *job, const logit_frame_t *frame,
                            logit_table_t **out)
{
    const lg_series_t *kept = job->n_kept ? frame->series + job->n_columns - job->n_kept : NULL;
    return lg_frame_predictor_run(job, frame, kept, out);
}

logit_status_t logit_predict_csv(const logit_model_t *model, const char *path,
                                 const logit_options_t *options, logit_table_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_REQUIRE(path);
    logit_status_t status = LOGIT_OK;
    lg_csv_t *csv = NULL;
    logit_frame_t *frame = NULL;
    lg_frame_predictor_t job;
    LG_TRY(lg_frame_predictor_start(model, options, STEPS, &job));
    LG_TRY(lg_csv_open(path, options, &job.dialect, &csv));
    LG_TRY(lg_frame_predictor_skip_absent(&job, lg_csv_names(csv)));
    lg_csv_keep_empty_rows(csv); /* or later risks would shift onto the wrong patients */
    LG_TRY(lg_csv_read(csv, job.n_columns, job.columns, job.readings, &job.pool, &frame));
    LG_TRY(apply(&job, frame, out));
done:
    logit_frame_free(frame);
    lg_csv_close(csv);
    lg_frame_predictor_stop(&job);
    return status;
}

typedef struct {
    lg_frame_predictor_t job;
    lg_row_writer_t rows;
} writer_t;

static logit_status_t write_chunk(void *context, int64_t index, const logit_frame_t *chunk)
{
    writer_t *writer = context;
    lg_thread_pool_t *pool = &writer->job.pool;
    logit_status_t status = LOGIT_OK;
    logit_table_t *table = NULL;
    /* Progress through a chunk would hide that through the file. */
    logit_progress_t *const progress = pool->progress;
    pool->progress = NULL;
    LG_TRY(apply(&writer->job, chunk, &table));
    if (!index) {
        lg_source_close(&writer->rows.output);
        writer->rows.n_written = 0;
    }
    LG_TRY(lg_append_rows(&writer->rows, table, pool));
done:
    pool->progress = progress;
    logit_table_free(table);
    return status;
}

logit_status_t logit_predict_file(const logit_model_t *model, const char *path, const char *output,
                                  logit_format_t format, const logit_options_t *options)
{
    LG_REQUIRE(model);
    LG_REQUIRE(path);
    LG_REQUIRE(output);
    if (!lg_row_format(format))
        return lg_fail(LOGIT_ERR_ARGUMENT, "predictions can be written as CSV, JSON or HTML");
    if (strcmp(output, "-") != 0 && logit_same_file(output, path))
        return lg_fail(LOGIT_ERR_WRITE, "%.500s is the input; give the output another name",
                       output);
    logit_status_t status = LOGIT_OK;
    lg_csv_t *csv = NULL;
    writer_t writer = {
        .rows = {lg_row_format(format), lg_source_empty("a temporary file", LG_HOLD_LITTLE)}};
    lg_frame_predictor_t *job = &writer.job;
    LG_TRY(lg_frame_predictor_start(model, options, STEPS, job));
    LG_TRY(lg_csv_open_large(path, options, &job->dialect, &csv));
    LG_TRY(lg_frame_predictor_skip_absent(job, lg_csv_names(csv)));
    lg_csv_keep_empty_rows(csv);
    LG_TRY(lg_csv_read_chunks(csv, job->n_columns, job->columns, job->readings, &job->pool,
                              write_chunk, &writer));
    LG_TRY(lg_end_rows(&writer.rows));
    LG_TRY(lg_report_progress_end(&job->pool));
    LG_TRY(lg_source_save(&writer.rows.output, strcmp(output, "-") ? output : NULL));
done:
    lg_source_close(&writer.rows.output);
    lg_csv_close(csv);
    lg_frame_predictor_stop(job);
    return status;
}
