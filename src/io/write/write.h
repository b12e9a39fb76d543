/* The writers behind logit_table_format() and logit_result_format(). */
#ifndef LG_IO_WRITE_WRITE_H
#define LG_IO_WRITE_WRITE_H

#include "base/result.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "io/file/source.h"

void lg_write_table_text(const logit_table_t *table, lg_text_t *text);
void lg_write_result_text(const logit_result_t *result, lg_text_t *text);
void lg_write_result_json(const logit_result_t *result, lg_text_t *text);
void lg_write_result_html(const logit_result_t *result, lg_text_t *text);

/* The rows and columns that a passage shows of its table, as a view in `arena`. */
logit_status_t lg_shown_table(const logit_result_t *result, const lg_passage_t *passage,
                              lg_arena_t *arena, logit_table_t *out);

/* Whether people are spared a row: see LG_IF_DEFINED. */
bool lg_is_left_out(const logit_table_t *table, int64_t row);

static inline bool lg_is_set_left(const lg_column_t *column)
{
    return column->type == LOGIT_TEXT && column->style != LG_FIGURES;
}

static inline bool lg_is_one_row(const lg_part_t *part)
{
    return part->shape == LOGIT_RECORD || part->shape == LOGIT_FIELDS;
}

/* A format whose rows do not depend on one another, so that a table can be written in pieces. */
typedef struct lg_row_format {
    void (*start)(const logit_table_t *table, lg_text_t *text);
    void (*write_row)(const logit_table_t *table, int64_t row, bool is_first, lg_text_t *text);
    const char *ending, *empty_ending; /* after some rows, and after none */
} lg_row_format_t;

extern const lg_row_format_t lg_csv_rows, lg_json_rows, lg_html_rows;

/* NULL for text, whose rows are aligned with one another. */
const lg_row_format_t *lg_row_format(logit_format_t format);

/* Start from {format, an empty source}, and close `output`. */
typedef struct lg_row_writer {
    const lg_row_format_t *format;
    lg_source_t output;
    int64_t n_written; /* rows */
} lg_row_writer_t;

/* Appends a table's rows, and its header if nothing has been written yet. */
logit_status_t lg_append_rows(lg_row_writer_t *writer, const logit_table_t *table,
                              lg_thread_pool_t *pool);
logit_status_t lg_end_rows(lg_row_writer_t *writer);

#endif
