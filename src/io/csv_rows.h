/* Checking that rows are data: as wide as the header, and not totals. */
#ifndef LG_IO_CSV_ROWS_H
#define LG_IO_CSV_ROWS_H

#include "io/csv_layout.h"

/* A row that starts with a word such as Total. */
typedef struct lg_labelled_row {
    const char *word; /* NULL if there is none */
    int64_t row, line;
    int32_t field;
} lg_labelled_row_t;

/* How far the windows of a file have been checked, which happens in their order. */
typedef struct lg_row_check {
    const lg_csv_t *csv;
    int64_t n_rows, line;
    bool ragged, keep_totals;
    bool numbered;              /* the first field holds numbers */
    lg_labelled_row_t labelled; /* the latest that might be among the file's last rows */
} lg_row_check_t;

lg_row_check_t lg_row_check_start(const lg_csv_t *csv);

/* Checks the next window, and counts its rows and lines. */
logit_status_t lg_row_check_window(lg_row_check_t *check, const lg_window_t *window);

/* Checks the last rows, once the frame is whole. */
logit_status_t lg_row_check_end(const lg_row_check_t *check, const logit_frame_t *frame);

#endif
