/* What the first rows of a file tell about the rest. */
#ifndef LG_IO_CSV_LAYOUT_H
#define LG_IO_CSV_LAYOUT_H

#include "data/frame/text_column.h"
#include "io/csv/csv.h"
#include "io/csv/window.h"

enum { LG_MOST_FIELDS = 1000000, LG_ROWS_TO_JUDGE = 50 };

struct lg_csv {
    const logit_options_t *options;
    const lg_dialect_t *known; /* of a model, or NULL */
    lg_source_t source;
    char separator;
    bool was_spaced;                   /* the source has had its runs of spaces turned into tabs */
    bool is_plain;                     /* see logit_options_add_file() */
    const char *const *declared_codes; /* likewise */
    bool keeps_empty_rows;

    bool has_header;     /* or else the columns are V1, V2, ... */
    int64_t header_line; /* or that of the first row, which sets the width */
    lg_names_t header;
    int32_t *fields; /* of each name */
    int32_t width;   /* how many fields the header accounts for */

    lg_window_t sample; /* the first rows of data */
    int64_t first_line; /* on which the sample begins */

    lg_dialect_t dialect;
    lg_notation_t notation; /* with no codes */
    lg_codes_t *codes;      /* for each field */
    char *marks; /* for each field, the decimal mark that it can be read with at once, or 0 */
    lg_arena_t arena;
};

/* Fills in a csv that has its options and its source. */
logit_status_t lg_csv_find_layout(lg_csv_t *csv);

/* Its last step: the decimal marks and the missing codes. */
logit_status_t lg_csv_find_notation(lg_csv_t *csv);

static inline lg_notation_t lg_csv_notation(const lg_csv_t *csv, int32_t field)
{
    lg_notation_t notation = csv->notation;
    notation.codes = csv->codes[field];
    return notation;
}

/* Which of the window's rows is the header, and whether a row rather looks like those below it. */
int32_t lg_csv_find_header(const lg_window_t *window);
bool lg_csv_row_is_data(const lg_window_t *window, int32_t row);

/* These set the width and the names: from a row of the sample, or as V1, V2, ... */
logit_status_t lg_csv_read_names(lg_csv_t *csv, int32_t row);
logit_status_t lg_csv_make_names(lg_csv_t *csv);

/* Whether the sample's rows start with a name for which the header has no field. */
bool lg_csv_has_headless_row_names(const lg_csv_t *csv);

/* Appends the source's first `size` bytes to `out`. From `begin` on, each run of spaces and tabs
 * between two fields becomes one tab, and any other outside quotes is dropped. */
logit_status_t lg_spaces_to_tabs(const lg_source_t *source, int64_t begin, int64_t size,
                                 lg_source_t *out);

/* How many of the sample's rows are worth a look. */
static inline int32_t lg_csv_sample_rows(const lg_csv_t *csv)
{
    enum { MOST_ROWS = 200, FEWEST_ROWS = 8, MOST_CELLS = 50000 };
    const int32_t affordable = LG_MAX(MOST_CELLS / csv->width, FEWEST_ROWS);
    return LG_MIN(csv->sample.n_rows, LG_MIN(affordable, MOST_ROWS));
}

#endif
