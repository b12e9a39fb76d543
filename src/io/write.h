/* The writers behind logit_table_format() and logit_result_format(). */
#ifndef LG_IO_WRITE_H
#define LG_IO_WRITE_H

#include "base/result.h"
#include "base/team.h"
#include "base/text.h"

void lg_write_table_text(const logit_table_t *table, lg_text_t *text);
void lg_write_result_text(const logit_result_t *result, lg_text_t *text);
void lg_write_result_json(const logit_result_t *result, lg_text_t *text);

/* A format whose rows do not depend on one another, so that a table can be written in pieces. */
typedef struct lg_row_format {
    void (*start)(const logit_table_t *table, lg_text_t *text);
    void (*write_row)(const logit_table_t *table, int64_t row, bool is_first, lg_text_t *text);
    const char *ending, *empty_ending; /* after some rows, and after none */
} lg_row_format_t;

extern const lg_row_format_t lg_csv_rows, lg_json_rows;

/* Appends all the table's rows, which follow `n_before` others. */
logit_status_t lg_append_rows(const lg_row_format_t *format, const logit_table_t *table,
                              int64_t n_before, lg_team_t *team, lg_text_t *text);

#endif
