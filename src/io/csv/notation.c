/* How a file writes its values: the decimal marks, and the codes for a missing value. */
#include "io/csv/layout.h"

static logit_status_t share_out_codes(lg_csv_t *csv)
{
    LG_CHECK(lg_dialect_match_names(&csv->dialect, &csv->header));
    for (int64_t k = 0; k < csv->header.count; k++)
        LG_CHECK(lg_dialect_codes(&csv->dialect, csv->header.names[k], &csv->arena,
                                  &csv->codes[csv->fields[k]]));
    return LOGIT_OK;
}

logit_status_t lg_csv_add_codes(lg_csv_t *csv, const lg_dialect_t *later)
{
    LG_CHECK(lg_dialect_add(&csv->dialect, &(lg_dialect_t){later->codes}, &csv->arena));
    return share_out_codes(csv);
}

/* The decimal mark of a field's first cell that is a number under only one, or 0. */
static char mark_of_field(const lg_csv_t *csv, int32_t field)
{
    const lg_notation_t notation = lg_csv_notation(csv, field);
    for (int32_t r = 0; r < lg_csv_sample_rows(csv); r++) {
        const lg_cell_t cell = lg_window_cell(&csv->sample, r, field);
        const lg_spelling_t spelling = lg_cell_spelling(cell);
        if (spelling == LG_NEEDS_POINT) return '.';
        if (spelling == LG_NEEDS_COMMA && (csv->separator == ';' || !lg_cell_may_be_list(cell)))
            return ',';
        if (spelling == LG_NO_NUMBER && !lg_notation_is_missing(&notation, cell)) break;
    }
    return 0;
}

/* A model's mark holds unless the file shows only the other, or has a new separator that is
 * usually found with the other. */
static bool bears_out(const lg_csv_t *csv, unsigned shown)
{
    const bool is_point = csv->notation.expected == '.';
    if (shown) return shown & (is_point ? LG_POINTS : LG_COMMAS);
    return csv->separator == csv->known->separator || csv->separator != (is_point ? ';' : ',');
}

/* Returns the marks that the sample shows. */
static unsigned find_marks(lg_csv_t *csv)
{
    lg_notation_t *notation = &csv->notation;
    unsigned shown = 0;
    for (int32_t j = 0; j < csv->width; j++) {
        csv->marks[j] = mark_of_field(csv, j);
        if (csv->marks[j]) shown |= csv->marks[j] == '.' ? LG_POINTS : LG_COMMAS;
    }
    if (shown == LG_COMMAS) notation->mark = ',';
    if (shown == LG_POINTS || (shown & LG_POINTS && csv->separator == ',')) notation->mark = '.';
    if (notation->expected && bears_out(csv, shown)) notation->mark = notation->expected;
    /* With no sign either way, 1.234 is a fraction, except between semicolons: those who
     * separate with them write thousands that way. So may a model's rows have, if it does not say;
     * then only commas between fields speak for points. */
    const bool has_commas = csv->separator == ',' && csv->width > 1;
    const bool in_doubt =
        csv->separator == ';' || (csv->known && csv->known->lacks_mark && !has_commas);
    const char presumed = !shown && !in_doubt ? '.' : 0;
    for (int32_t j = 0; j < csv->width; j++) {
        if (notation->mark || !csv->marks[j])
            csv->marks[j] = notation->mark ? notation->mark : presumed;
        if (notation->expected && csv->marks[j] != notation->expected) csv->marks[j] = 0;
    }
    return shown;
}

logit_status_t lg_csv_find_notation(lg_csv_t *csv)
{
    lg_notation_t *notation = &csv->notation;
    lg_dialect_t *dialect = &csv->dialect;
    LG_CHECK(LG_TAKE(&csv->arena, csv->marks, csv->width));
    LG_CHECK(LG_TAKE_ZEROED(&csv->arena, csv->codes, csv->width));
    if (csv->known)
        LG_CHECK(lg_dialect_add(dialect, &(lg_dialect_t){csv->known->codes}, &csv->arena));
    LG_CHECK(lg_dialect_add_options(dialect, csv->options, &csv->header, &csv->arena));
    LG_CHECK(share_out_codes(csv));
    dialect->separator = csv->separator;
    dialect->n_unnamed = csv->has_header || csv->known ? 0 : csv->width;

    notation->given = csv->is_plain || !lg_option_is(csv->options, LG_OPT_decimal, "auto");
    notation->new_rows = csv->known;
    notation->expected = csv->known ? lg_dialect_mark(csv->known) : 0;
    if (notation->given) {
        notation->mark = lg_option_is(csv->options, LG_OPT_decimal, "comma") ? ',' : '.';
        memset(csv->marks, notation->mark, (size_t)csv->width);
    } else {
        dialect->marks = find_marks(csv);
    }
    if (notation->mark == ',') dialect->marks = LG_COMMAS;
    if (notation->mark == '.')
        dialect->marks = (notation->given && !csv->is_plain) || csv->separator == ';'
                             ? LG_TELLING_POINTS
                             : LG_POINTS;
    return LOGIT_OK;
}
