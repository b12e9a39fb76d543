/* What the first rows of a file tell about the rest. */
#ifndef LG_IO_CSV_LAYOUT_H
#define LG_IO_CSV_LAYOUT_H

#include "data/text_column.h"
#include "io/csv.h"
#include "io/csv_window.h"

enum { LG_MOST_FIELDS = 1000000 };

struct lg_csv {
    const logit_options_t *options;
    lg_source_t source;
    char separator;
    bool keeps_empty_rows;

    int64_t header_line;
    lg_names_t header;
    int32_t *fields; /* of each name */
    int32_t width;   /* how many fields the header accounts for */

    lg_window_t sample; /* the first rows of data */
    int64_t first_line; /* on which the sample begins */

    lg_notation_t notation;
    char *marks; /* for each field, the decimal mark that it can be read with at once, or 0 */
    lg_arena_t arena;
};

/* Fills in a csv that has its options and its source. */
logit_status_t lg_csv_find_layout(lg_csv_t *csv);

/* How many of the sample's rows are worth a look. */
static inline int32_t lg_csv_sample_rows(const lg_csv_t *csv)
{
    enum { MOST_ROWS = 200, FEWEST_ROWS = 8, MOST_CELLS = 50000 };
    const int32_t affordable = LG_MAX(MOST_CELLS / csv->width, FEWEST_ROWS);
    return LG_MIN(csv->sample.n_rows, LG_MIN(affordable, MOST_ROWS));
}

#endif
