#include "io/write.h"

#include "base/options.h"
#include "io/csv_source.h"

#include <liblogit/save.h>

#include <string.h>

enum { TASK_ROWS = 2048, NS_PER_CELL = 30 };

typedef struct {
    const lg_row_format_t *format;
    const logit_table_t *table;
    int64_t n_before;
    lg_team_t *team;
    lg_text_t *whole, pieces[LG_MAX_THREADS];
} job_t;

static logit_status_t write_piece(void *context, int64_t task, int worker)
{
    job_t *job = context;
    const int64_t first = task * TASK_ROWS, n = job->table->n_rows;
    lg_text_t piece = job->pieces[worker]; /* a copy, as neighbours share a cache line */
    piece.length = 0;
    for (int64_t row = first; row < LG_MIN(first + TASK_ROWS, n); row++)
        job->format->write_row(job->table, row, job->n_before + row == 0, &piece);
    job->pieces[worker] = piece;
    return lg_team_report(job->team, "writing", (double)first / (double)n);
}

static logit_status_t join_piece(void *context, int64_t task, int worker)
{
    (void)task;
    job_t *job = context;
    lg_text_join(job->whole, &job->pieces[worker]);
    return LOGIT_OK;
}

logit_status_t lg_append_rows(const lg_row_format_t *format, const logit_table_t *table,
                              int64_t n_before, lg_team_t *team, lg_text_t *text)
{
    job_t job = {format, table, n_before, team, text};
    const int workers =
        lg_team_workers(team, NS_PER_CELL * (double)table->n_rows * (double)table->n_columns);
    const logit_status_t status = lg_team_fold(
        team, workers, lg_divide_up(table->n_rows, TASK_ROWS), write_piece, join_piece, &job);
    for (int worker = 0; worker < workers; worker++) lg_text_free(&job.pieces[worker]);
    return status;
}

static logit_status_t write_table(const logit_table_t *table, logit_format_t format,
                                  lg_team_t *team, lg_text_t *text)
{
    if ((unsigned)format > LOGIT_FORMAT_CSV)
        return lg_fail(LOGIT_ERR_ARGUMENT, "a table can be written as text, JSON or CSV");
    if (format == LOGIT_FORMAT_TEXT) {
        lg_write_table_text(table, text);
        return LOGIT_OK;
    }
    const lg_row_format_t *rows = format == LOGIT_FORMAT_CSV ? &lg_csv_rows : &lg_json_rows;
    rows->start(table, text);
    LG_CHECK(lg_append_rows(rows, table, 0, team, text));
    lg_text_add(text, table->n_rows ? rows->ending : rows->empty_ending);
    return LOGIT_OK;
}

logit_status_t logit_table_format(const logit_table_t *table, logit_format_t format, char **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(table);
    LG_SCOPED_TEAM(team, NULL);
    team.size = 1; /* the caller has no way to limit the threads */
    logit_status_t status = LOGIT_OK;
    lg_text_t text = {0};
    LG_TRY(write_table(table, format, &team, &text));
    LG_TRY(lg_text_finish(&text, out));
done:
    lg_text_free(&text);
    return status;
}

logit_status_t logit_table_save(const logit_table_t *table, const char *path, logit_format_t format,
                                const logit_options_t *options)
{
    LG_REQUIRE(table);
    LG_REQUIRE(path);
    LG_CHECK(lg_options_check(options, ""));
    LG_SCOPED_TEAM(team, options);
    logit_status_t status = LOGIT_OK;
    lg_text_t text = {0};
    LG_TRY(write_table(table, format, &team, &text));
    LG_TRY(LG_GOT(!text.failed));
    LG_TRY(lg_team_report_end(&team));
    LG_TRY(lg_source_save(&(lg_source_t){path, text.length, text.bytes},
                          strcmp(path, "-") ? path : NULL));
done:
    lg_text_free(&text);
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
    default: return lg_fail(LOGIT_ERR_ARGUMENT, "a result can be written as text or JSON");
    }
    return lg_text_finish(&text, out);
}
