/* Tables as CSV (RFC 4180, with Unix line ends). */
#include "io/write.h"

#include <math.h>
#include <string.h>

/* A spreadsheet would run text that starts like a formula. A signed number is harmless. */
static bool looks_like_formula(const char *field)
{
    if (*field == '+' || *field == '-') return field[strspn(field + 1, "0123456789.eE+-") + 1];
    return *field && strchr("=@\t\r", *field);
}

static void write_field(const char *field, lg_text_t *text)
{
    const size_t plain = strcspn(field, ",\"\n\r");
    const bool quoted = field[plain];
    if (quoted) lg_text_add(text, "\"");
    if (looks_like_formula(field)) lg_text_add(text, "'");
    if (!quoted) {
        lg_text_append(text, field, (int64_t)plain);
        return;
    }
    for (const char *quote; (quote = strchr(field, '"')); field = quote + 1) {
        lg_text_append(text, field, quote - field + 1);
        lg_text_add(text, "\"");
    }
    lg_text_add(text, field);
    lg_text_add(text, "\"");
}

/* Writes a cell and the separator after it. */
static void write_cell(const logit_table_t *table, int64_t column, int64_t row, char separator,
                       lg_text_t *text)
{
    char number[LG_NUMBER_SIZE];
    int length = 0;
    if (row < 0 || table->columns[column].type == LOGIT_TEXT) {
        const char *field =
            row < 0 ? table->columns[column].name : lg_table_texts(table, column)[row];
        if (field) write_field(field, text);
    } else if (table->columns[column].type == LOGIT_INTEGER) {
        length = lg_format(number, sizeof number, "%lld",
                           (long long)lg_table_integers(table, column)[row]);
    } else if (!isnan(lg_table_doubles(table, column)[row])) {
        length = lg_format_exact(lg_table_doubles(table, column)[row], number);
    }
    number[length] = separator;
    lg_text_append(text, number, length + 1);
}

/* Row -1 is the header. */
static void write_rows(const logit_table_t *table, int64_t first, int64_t end, lg_text_t *text)
{
    for (int64_t row = first; row < end; row++) {
        const int64_t start = text->length;
        for (int64_t c = 0; c < table->n_columns; c++)
            write_cell(table, c, row, c + 1 < table->n_columns ? ',' : '\n', text);
        /* Readers skip a blank line, which would shift every later row. */
        if (text->length > start + 1) continue;
        text->length = start;
        lg_text_add(text, "\"\"\n");
    }
}

enum { TASK_ROWS = 4096, NS_PER_CELL = 30 };

typedef struct job {
    const logit_table_t *table;
    lg_team_t *team;
    lg_text_t *whole, pieces[LG_MAX_THREADS];
} job_t;

static logit_status_t write_piece(void *context, int64_t task, int worker)
{
    job_t *job = context;
    const int64_t first = task * TASK_ROWS, n = job->table->n_rows;
    lg_text_t piece = job->pieces[worker]; /* a copy, as neighbours share a cache line */
    piece.length = 0;
    write_rows(job->table, first, LG_MIN(first + TASK_ROWS, n), &piece);
    job->pieces[worker] = piece;
    return lg_team_report(job->team, "writing", (double)first / (double)n);
}

static logit_status_t join_piece(void *context, int64_t task, int worker)
{
    (void)task;
    job_t *job = context;
    job->whole->failed |= job->pieces[worker].failed;
    lg_text_append(job->whole, job->pieces[worker].bytes, job->pieces[worker].length);
    return LOGIT_OK;
}

logit_status_t lg_write_csv_rows(const logit_table_t *table, bool header, lg_team_t *team,
                                 lg_text_t *text)
{
    job_t job = {table, team, text};
    if (header) write_rows(table, -1, 0, text);
    const int workers =
        lg_team_workers(team, NS_PER_CELL * (double)table->n_rows * (double)table->n_columns);
    const logit_status_t status = lg_team_fold(
        team, workers, lg_divide_up(table->n_rows, TASK_ROWS), write_piece, join_piece, &job);
    for (int worker = 0; worker < workers; worker++) lg_text_free(&job.pieces[worker]);
    return status;
}
