#include "io/write/write.h"

#include "base/options.h"

#include <liblogit/save.h>

#include <string.h>

enum { TASK_ROWS = 2048, NS_PER_CELL = 30 };

typedef struct {
    lg_row_writer_t *writer;
    const logit_table_t *table;
    lg_thread_pool_t *pool;
    lg_text_t pieces[LG_MAX_THREADS];
} job_t;

static logit_status_t write_piece(void *context, int64_t task, int worker)
{
    job_t *job = context;
    const int64_t first = task * TASK_ROWS, n = job->table->n_rows;
    lg_text_t piece = job->pieces[worker]; /* a copy, as neighbours share a cache line */
    piece.length = 0;
    for (int64_t row = first; row < LG_MIN(first + TASK_ROWS, n); row++)
        job->writer->format->write_row(job->table, row, job->writer->n_written + row == 0, &piece);
    job->pieces[worker] = piece;
    return lg_report_progress(job->pool, "writing", (double)first / (double)n);
}

static logit_status_t append_text(lg_source_t *output, const lg_text_t *text)
{
    if (text->failed) return LOGIT_ERR_MEMORY;
    return text->length ? lg_source_append(output, text->bytes, text->length) : LOGIT_OK;
}

static logit_status_t append_piece(void *context, int64_t task, int worker)
{
    (void)task;
    job_t *job = context;
    return append_text(&job->writer->output, &job->pieces[worker]);
}

logit_status_t lg_append_rows(lg_row_writer_t *writer, const logit_table_t *table,
                              lg_thread_pool_t *pool)
{
    logit_status_t status = LOGIT_OK;
    job_t job = {writer, table, pool};
    const int workers =
        lg_pool_workers(pool, NS_PER_CELL * (double)table->n_rows * (double)table->n_columns);
    if (!writer->output.size) writer->format->start(table, job.pieces);
    LG_TRY(append_text(&writer->output, job.pieces));
    LG_TRY(lg_parallel_reduce(pool, workers, lg_divide_up(table->n_rows, TASK_ROWS), write_piece,
                              append_piece, &job));
    writer->n_written += table->n_rows;
done:
    for (int worker = 0; worker < workers; worker++) lg_text_free(&job.pieces[worker]);
    return status;
}

logit_status_t lg_end_rows(lg_row_writer_t *writer)
{
    const char *ending = writer->n_written ? writer->format->ending : writer->format->empty_ending;
    return lg_source_append(&writer->output, ending, (int64_t)strlen(ending));
}

const lg_row_format_t *lg_row_format(logit_format_t format)
{
    switch (format) {
    case LOGIT_FORMAT_CSV: return &lg_csv_rows;
    case LOGIT_FORMAT_JSON: return &lg_json_rows;
    case LOGIT_FORMAT_HTML: return &lg_html_rows;
    default: return NULL;
    }
}

static logit_status_t write_table(const logit_table_t *table, logit_format_t format,
                                  lg_thread_pool_t *pool, lg_row_writer_t *writer)
{
    if ((writer->format = lg_row_format(format))) {
        LG_CHECK(lg_append_rows(writer, table, pool));
        return lg_end_rows(writer);
    }
    if (format != LOGIT_FORMAT_TEXT)
        return lg_fail(LOGIT_ERR_ARGUMENT, "a table can be written as text, JSON, CSV or HTML");
    lg_text_t text = {0};
    lg_write_table_text(table, &text);
    const logit_status_t status = append_text(&writer->output, &text);
    lg_text_free(&text);
    return status;
}

logit_status_t logit_table_format(const logit_table_t *table, logit_format_t format, char **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(table);
    LG_SCOPED_POOL(pool, NULL);
    pool.size = 1; /* the caller has no way to limit the threads */
    logit_status_t status = LOGIT_OK;
    lg_row_writer_t writer = {.output = lg_source_empty("the text", LG_HOLD_ALL)};
    LG_TRY(write_table(table, format, &pool, &writer));
    LG_TRY(lg_source_append(&writer.output, "", 1));
    *out = writer.output.owned;
    writer.output.owned = NULL;
done:
    lg_source_close(&writer.output);
    return status;
}

logit_status_t logit_table_save(const logit_table_t *table, const char *path, logit_format_t format,
                                const logit_options_t *options)
{
    LG_REQUIRE(table);
    LG_REQUIRE(path);
    LG_CHECK(lg_options_check(options, ""));
    LG_SCOPED_POOL(pool, options);
    logit_status_t status = LOGIT_OK;
    lg_row_writer_t writer = {.output = lg_source_empty("a temporary file", LG_HOLD_LITTLE)};
    LG_TRY(write_table(table, format, &pool, &writer));
    LG_TRY(lg_report_progress_end(&pool));
    LG_TRY(lg_source_save(&writer.output, strcmp(path, "-") ? path : NULL));
done:
    lg_source_close(&writer.output);
    return status;
}

logit_status_t logit_result_format(const logit_result_t *result, logit_format_t format, char **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(result);
    lg_text_t text = {0};
    switch (format) {
    case LOGIT_FORMAT_TEXT: lg_write_result_text(result, &text); break;
    case LOGIT_FORMAT_JSON: lg_write_result_json(result, &text); break;
    case LOGIT_FORMAT_HTML: lg_write_result_html(result, &text); break;
    default: return lg_fail(LOGIT_ERR_ARGUMENT, "a result can be written as text, JSON or HTML");
    }
    return lg_text_finish(&text, out);
}
