#include "io/csv/layout.h"

#include "base/options.h"

enum { FIRST_SAMPLE = 16 << 10, LARGEST_SAMPLE = 1 << 20 };

/* In order of preference: a comma in a file of tabs or semicolons is common, and the reverse rare.
 */
static const struct {
    const char *name;
    char byte;
} separators[] = {{"tab", '\t'}, {"semicolon", ';'}, {"comma", ','}, {"bar", '|'}};

static logit_status_t load_sample(lg_window_t *window, int64_t begin)
{
    for (int64_t size = FIRST_SAMPLE;; size *= 8) {
        LG_CHECK(lg_window_load(window, begin, begin + size, false));
        if (window->fault || window->n_rows >= LG_ROWS_TO_JUDGE || size >= LARGEST_SAMPLE ||
            window->end == window->source->size)
            return LOGIT_OK;
    }
}

/* Passes over a byte-order mark and Excel's line "sep=;", and refuses what is plainly not text. */
static logit_status_t read_opening(lg_csv_t *csv, int64_t *begin, int64_t *line)
{
    char head[16] = {0};
    const char *name = csv->source.name;
    const int64_t length = LG_MIN(csv->source.size, (int64_t)sizeof head);
    LG_CHECK(lg_source_read(&csv->source, 0, length, head));
    if (!memcmp(head, "\xFF\xFE", 2) || !memcmp(head, "\xFE\xFF", 2))
        return lg_fail(LOGIT_ERR_BAD_FILE, "%.300s is not UTF-8; set option 'encoding' to UTF-16",
                       name);
    if (memchr(head, 0, (size_t)length) || !memcmp(head, "\xD0\xCF\x11\xE0", 4) ||
        !memcmp(head, "$FL2@", 5) || !memcmp(head, "<stata_dta>", 11))
        return lg_fail(LOGIT_ERR_BAD_FILE,
                       "%.300s is not UTF-8 text; save a workbook or a data set as CSV, unpack an "
                       "archive, or set option 'encoding'. Only the logit command reads .xlsx, "
                       ".dta, .sav, .sas7bdat, .xpt and .gz files",
                       name);
    *begin = memcmp(head, "\xEF\xBB\xBF", 3) != 0 ? 0 : 3;
    *line = 1;
    const char *first = head + *begin;
    if (!memcmp(first, "sep=", 4) && first[4] && strchr(",;\t|", first[4]) &&
        lg_ends_line(0, first[5])) {
        csv->separator = first[4];
        *begin += 6 + (first[5] == '\r' && first[6] == '\n');
        *line = 2;
    }
    return LOGIT_OK;
}

static bool has_quote_after_comma(lg_cell_t cell)
{
    for (int64_t i = 1; i < cell.length; i++)
        if (cell.text[i] == '"' && cell.text[i - 1] == ',') return true;
    return false;
}

/* Whether the row is split, and not just inside text that a file of commas has in quotes. */
static bool is_split(const lg_window_t *window, int32_t row)
{
    const lg_cell_t first = lg_window_cell(window, row, 0);
    return window->widths[row] > 1 && (window->separator == ',' || !has_quote_after_comma(first));
}

/* How many of the first rows a separator splits. Commas also come in numbers and prose, so they,
 * and bars, count only in rows of the commonest width. */
static int count_split_rows(const lg_window_t *window)
{
    const int32_t n = LG_MIN(window->n_rows, LG_ROWS_TO_JUDGE);
    const bool any_width = window->separator == '\t' || window->separator == ';';
    bool split[LG_ROWS_TO_JUDGE];
    for (int32_t r = 0; r < n; r++) split[r] = is_split(window, r);
    int most = 0;
    for (int32_t r = 0; r < n && most < n - r; r++) {
        int count = 0;
        for (int32_t s = r; s < n; s++)
            count += split[s] && (any_width || window->widths[s] == window->widths[r]);
        most = LG_MAX(most, count);
    }
    return most;
}

/* Text holds spaces too, so most rows must be split alike, and hold a number or a quote, or more
 * than two words. Against a `rival` separator, such as the decimal comma, all must. */
static bool is_split_by_spaces(const lg_window_t *window, bool rival)
{
    const int32_t n = LG_MIN(window->n_rows, LG_ROWS_TO_JUDGE),
                  width = n ? window->widths[n / 2] : 0;
    int32_t count = 0;
    for (int32_t r = 0; r < n; r++)
        count += window->widths[r] == width &&
                 (lg_window_has_number(window, r) ||
                  (!rival && (width > 2 || *lg_window_field(window, r, 0).text == '"')));
    if (width < 2) return false;
    if (rival) return window->widths[0] >= LG_MAX(width - 1, 2) && count && count >= n - 1;
    return 2 * count >= n && window->widths[0] > 1;
}

static logit_status_t try_spaces(lg_csv_t *csv, int64_t begin, bool rival)
{
    logit_status_t status = LOGIT_OK;
    lg_source_t head = lg_source_empty(csv->source.name, LG_HOLD_ALL);
    lg_window_t window = {&head, '\t'};
    LG_TRY(lg_spaces_to_tabs(&csv->source, begin, LG_MIN(begin + LARGEST_SAMPLE, csv->source.size),
                             &head));
    LG_TRY(load_sample(&window, begin));
    if (is_split_by_spaces(&window, rival)) csv->separator = ' ';
done:
    lg_window_free(&window);
    lg_source_close(&head);
    return status;
}

static logit_status_t choose_separator(lg_csv_t *csv, int64_t begin)
{
    for (int k = 0; k < LG_COUNT(separators); k++)
        if (lg_option_is(csv->options, LG_OPT_separator, separators[k].name))
            csv->separator = separators[k].byte;
    if (lg_option_is(csv->options, LG_OPT_separator, "space")) csv->separator = ' ';
    if (csv->is_plain) csv->separator = ',';
    if (csv->separator) return LOGIT_OK;
    csv->separator = ',';
    int most = 0;
    bool splits_first = false;
    for (int k = 0; k < LG_COUNT(separators) && most < LG_ROWS_TO_JUDGE; k++) {
        csv->sample.separator = separators[k].byte;
        LG_CHECK(load_sample(&csv->sample, begin));
        const int count = count_split_rows(&csv->sample);
        /* A few split rows are only the stray marks of a file with one column. */
        if (count <= most || 3 * count <= LG_MIN(csv->sample.n_rows, LG_ROWS_TO_JUDGE)) continue;
        most = count, csv->separator = separators[k].byte;
        splits_first = is_split(&csv->sample, 0);
    }
    return splits_first ? LOGIT_OK : try_spaces(csv, begin, most > 0);
}

static logit_status_t respace(lg_csv_t *csv, int64_t begin)
{
    if (lg_option_flag(csv->options, LG_OPT_ragged))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "option 'ragged' does not apply between spaces, where a short row may lack "
                       "any of its cells; write NA for each");
    lg_source_t tabbed = lg_source_empty(csv->source.name, csv->source.most_held);
    const logit_status_t status = lg_spaces_to_tabs(&csv->source, begin, csv->source.size, &tabbed);
    lg_source_close(&csv->source);
    csv->source = tabbed;
    csv->separator = '\t';
    csv->was_spaced = true;
    return status;
}

/* Moves to the line that an option names, if it does. */
static logit_status_t go_to_line(const lg_csv_t *csv, lg_option_t option, int64_t *begin,
                                 int64_t *line)
{
    const int64_t wanted = lg_option_integer(csv->options, option);
    if (wanted <= *line) return LOGIT_OK;
    *line = wanted;
    LG_CHECK(lg_source_find_line(&csv->source, wanted, begin));
    if (*begin < csv->source.size) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s' is %lld, which is past the last line",
                   lg_option_name(option), (long long)wanted);
}

static logit_status_t load_first_rows(lg_csv_t *csv, int64_t begin, int64_t line)
{
    LG_CHECK(load_sample(&csv->sample, begin));
    if (csv->sample.n_rows) return LOGIT_OK;
    LG_CHECK(lg_window_check(&csv->sample, line));
    return lg_fail(LOGIT_ERR_BAD_FILE, "%.300s is empty: no line names its columns",
                   csv->source.name);
}

/* Reads the sample's header, and moves past it. */
static logit_status_t read_header(lg_csv_t *csv, int64_t *begin, int64_t *line)
{
    const lg_window_t *sample = &csv->sample;
    const bool is_given = lg_option_integer(csv->options, LG_OPT_header_line);
    const int32_t row = is_given ? 0 : lg_csv_find_header(sample);
    csv->header_line = *line + sample->lines[row];
    if (!is_given && !lg_option_is_set(csv->options, LG_OPT_header) &&
        lg_csv_row_is_data(sample, row))
        return lg_fail(LOGIT_ERR_BAD_FILE,
                       "line %lld looks like data, not like the columns' names. If the file has "
                       "none, turn off option 'header', and they are V1, V2, ...; otherwise give "
                       "their line in option 'header_line'",
                       (long long)csv->header_line);
    LG_CHECK(lg_csv_read_names(csv, row));
    const int32_t length = sample->ends[sample->firsts[row] + csv->width - 1] + 1;
    *line += lg_count_line_ends(sample->text, length);
    *begin += length;

    const int64_t first_line = lg_option_integer(csv->options, LG_OPT_first_line);
    if (first_line && first_line < *line)
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "option 'first_line' is %lld, but the header is on line %lld",
                       (long long)first_line, (long long)csv->header_line);
    return go_to_line(csv, LG_OPT_first_line, begin, line);
}

/* The new rows of a model whose file had no header have none either, unless they name V1, V2, ...
 */
static bool lacks_header_as_known(const lg_csv_t *csv)
{
    if (!csv->known || !csv->known->n_unnamed || lg_option_is_set(csv->options, LG_OPT_header) ||
        lg_option_is_set(csv->options, LG_OPT_header_line))
        return false;
    const int32_t row = lg_csv_find_header(&csv->sample);
    for (int32_t j = 0; j < csv->sample.widths[row]; j++) {
        const lg_cell_t cell = lg_window_cell(&csv->sample, row, j);
        if (cell.length > 1 && (*cell.text | 0x20) == 'v' && lg_is_digit(cell.text[1]) &&
            !lg_csv_row_is_data(&csv->sample, row))
            return false;
    }
    return true;
}

/* Columns that are known only by their places would shift if one were left out. */
static logit_status_t check_known_width(const lg_csv_t *csv)
{
    const int64_t width = csv->known->n_unnamed;
    if (!width || csv->width == width || csv->width == width - csv->known->may_lack_last)
        return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_FILE,
                   "line %lld has %d fields, but the model's file, which had no header, had %lld; "
                   "give the same columns, or a header that names them as V1, V2, ... did",
                   (long long)csv->header_line, csv->width, (long long)width);
}

logit_status_t lg_csv_find_layout(lg_csv_t *csv)
{
    const int64_t last_line = lg_option_integer(csv->options, LG_OPT_last_line);
    int64_t begin, line, size = csv->source.size;
    if (last_line) LG_CHECK(lg_source_find_line(&csv->source, last_line + 1, &size));
    csv->source.size = size;

    csv->has_header = lg_option_flag(csv->options, LG_OPT_header);
    LG_CHECK(lg_option_needs(csv->options, LG_OPT_header_line, csv->has_header, "a header"));
    LG_CHECK(read_opening(csv, &begin, &line));
    LG_CHECK(
        go_to_line(csv, csv->has_header ? LG_OPT_header_line : LG_OPT_first_line, &begin, &line));
    csv->sample.source = &csv->source;
    LG_CHECK(choose_separator(csv, begin));
    if (csv->separator == ' ') LG_CHECK(respace(csv, begin));
    csv->sample.separator = csv->separator;
    LG_CHECK(load_first_rows(csv, begin, line));
    csv->header_line = line + csv->sample.lines[0];
    if (csv->has_header && lacks_header_as_known(csv)) {
        csv->has_header = false;
        LG_CHECK(go_to_line(csv, LG_OPT_first_line, &begin, &line));
    }
    LG_CHECK(csv->has_header ? read_header(csv, &begin, &line) : lg_csv_make_names(csv));
    if (!csv->has_header && csv->known) LG_CHECK(check_known_width(csv));

    csv->first_line = line;
    LG_CHECK(load_sample(&csv->sample, begin));
    if (lg_csv_has_headless_row_names(csv)) {
        for (int64_t k = 0; k < csv->header.count; k++) csv->fields[k]++;
        csv->width++;
    }
    return lg_csv_find_notation(csv);
}
