#include "io/csv_column.h"

#include "base/number.h"
#include "kernel/csv.h"

#include <math.h>

/* With no mark, only whole numbers are beyond doubt. */
static bool plain_number(lg_cell_t cell, char mark, double *out)
{
    if (!mark && memchr(cell.text, '.', (size_t)cell.length)) return false;
    return lg_parse_number(cell.text, cell.text + cell.length, mark ? mark : '.', out) &&
           isfinite(*out);
}

/* A plain number, or NaN for a missing value. */
static bool read_cell(const lg_csv_t *csv, const lg_window_t *window, int32_t row, int32_t field,
                      double *out)
{
    if (plain_number(lg_window_field(window, row, field), csv->marks[field], out)) return true;
    const lg_cell_t cell = lg_window_cell(window, row, field);
    if (plain_number(cell, csv->marks[field], out)) return true;
    *out = NAN;
    return lg_notation_is_missing(&csv->notation, cell);
}

bool lg_csv_looks_like_text(const lg_csv_t *csv, int32_t field)
{
    double number;
    for (int32_t r = 0; r < lg_csv_sample_rows(csv); r++)
        if (!read_cell(csv, &csv->sample, r, field, &number)) return true;
    return false;
}

/* Returns whether any number was one of the user's codes for a missing value. */
static bool blank_codes(const lg_notation_t *notation, int n, double *numbers)
{
    bool any = false;
    for (int64_t k = 0; k < notation->n_missing; k++) {
        double code;
        if (!lg_cell_number(lg_cell_trim(lg_cell_of(notation->missing[k])), '.', &code)) continue;
        for (int i = 0; i < n; i++)
            if (numbers[i] == code) numbers[i] = NAN, any = true;
    }
    return any;
}

static void convert_numbers(const lg_csv_t *csv, const lg_window_t *window, int32_t first, int n,
                            lg_csv_column_t *column, double *out)
{
    const int32_t field = column->field;
    /* No plain field holds the separator, so as a mark it lets only whole numbers through. */
    const char mark = csv->marks[field] ? csv->marks[field] : csv->separator;
    const bool in_every_row = field < window->narrowest;
    const bool done =
        in_every_row && lg_csv_kernels()->decimals(window->text, window->ends + field,
                                                   window->firsts + first, n, mark, out);
    bool gaps = false;
    for (int i = 0; !done && i < n; i++) {
        if (in_every_row && !isnan(out[i])) continue;
        if (!read_cell(csv, window, first + i, field, &out[i])) {
            column->is_text = true;
            return;
        }
        gaps |= isnan(out[i]) != 0;
    }
    gaps |= blank_codes(&csv->notation, n, out);
    if (gaps && !column->has_gaps) column->has_gaps = true;
}

logit_status_t lg_csv_convert(const lg_csv_t *csv, const lg_window_t *window, int32_t first, int n,
                              lg_csv_column_t *column, int64_t row, lg_dictionary_t *dictionary)
{
    if (column->numbers && !column->is_text)
        convert_numbers(csv, window, first, n, column, column->numbers + row);
    for (int i = 0; column->codes && i < n; i++)
        LG_CHECK(lg_dictionary_code(dictionary, lg_window_field(window, first + i, column->field),
                                    &column->codes[row + i]));
    return LOGIT_OK;
}
