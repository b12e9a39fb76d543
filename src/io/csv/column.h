/* Turning one field of a window's rows into numbers, or into codes for text. */
#ifndef LG_IO_CSV_COLUMN_H
#define LG_IO_CSV_COLUMN_H

#include "data/frame/dictionary.h"
#include "io/csv/layout.h"

typedef struct lg_csv_column {
    int32_t field;
    lg_reading_t reading;
    const char *labelled_as; /* its name in the option "value_labels", or NULL */
    double *numbers;         /* where a pass writes: one of these, or neither */
    int32_t *codes;
    atomic_bool is_text; /* some cell is more than a plain number or a missing value */
    atomic_bool has_missing;
} lg_csv_column_t;

/* The distinct fields that one thread has met in one column. Start from {0}. */
typedef struct lg_csv_texts {
    lg_dictionary_t dictionary;
    int64_t n_met;
    struct lg_recent_text *recent;
} lg_csv_texts_t;

/* Whether the sample has a cell that makes the field text. */
bool lg_csv_looks_like_text(const lg_csv_t *csv, int32_t field);

/* Converts n <= LG_CSV_BATCH rows of the window from `first`, and writes them from `row`. Threads
 * may do so for different rows, each with its own `texts`. */
logit_status_t lg_csv_convert(const lg_csv_t *csv, const lg_window_t *window, int32_t first, int n,
                              lg_csv_column_t *column, int64_t row, lg_csv_texts_t *texts);

#endif
