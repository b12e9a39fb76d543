#include "io/csv_layout.h"

#include "base/options.h"
#include "data/names.h"

enum { FIRST_SAMPLE = 16 << 10, LARGEST_SAMPLE = 1 << 20, ROWS_TO_JUDGE = 50 };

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
        if (window->fault || window->n_rows >= ROWS_TO_JUDGE || size >= LARGEST_SAMPLE ||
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
                       "archive, or set option 'encoding'",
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

/* Whether the row is split, and not just inside text that a file of commas has in quotes. */
static bool is_split(const lg_window_t *window, int32_t row)
{
    const lg_cell_t first = lg_window_cell(window, row, 0);
    return window->widths[row] > 1 &&
           (window->separator == ',' || !memmem(first.text, (size_t)first.length, ",\"", 2));
}

/* How many of the first rows a separator splits. Commas also come in numbers and prose, so they,
 * and bars, count only in rows of the commonest width. */
static int count_split_rows(const lg_window_t *window)
{
    const int32_t n = LG_MIN(window->n_rows, ROWS_TO_JUDGE);
    const bool any_width = window->separator == '\t' || window->separator == ';';
    bool split[ROWS_TO_JUDGE];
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

static logit_status_t choose_separator(lg_csv_t *csv, int64_t begin)
{
    for (int k = 0; k < LG_COUNT(separators); k++)
        if (lg_option_is(csv->options, LG_OPT_separator, separators[k].name))
            csv->separator = separators[k].byte;
    if (csv->separator) return LOGIT_OK;
    csv->separator = ',';
    for (int k = 0, most = 0; k < LG_COUNT(separators) && most < ROWS_TO_JUDGE; k++) {
        csv->sample.separator = separators[k].byte;
        LG_CHECK(load_sample(&csv->sample, begin));
        const int count = count_split_rows(&csv->sample);
        /* A few split rows are only the stray marks of a file with one column. */
        if (count > most && 3 * count > LG_MIN(csv->sample.n_rows, ROWS_TO_JUDGE))
            most = count, csv->separator = separators[k].byte;
    }
    return LOGIT_OK;
}

/* The first cell counts even if it is empty, as it is above row names. */
static int32_t count_filled(const lg_window_t *window, int32_t row)
{
    int32_t count = 1;
    for (int32_t j = 1; j < window->widths[row]; j++)
        count += lg_window_cell(window, row, j).length > 0;
    return count;
}

/* Or a cell that stands for a missing one. */
static bool has_number(const lg_window_t *window, int32_t row)
{
    for (int32_t j = 0; j < window->widths[row]; j++) {
        const lg_cell_t cell = lg_window_cell(window, row, j);
        if (cell.length && (lg_cell_spelling(cell) != LG_NO_NUMBER || lg_cell_is(cell, ".")))
            return true;
    }
    return false;
}

/* Names do not come again in their columns, as levels do. Names of groups may share some. */
static bool recurs(const lg_window_t *window, int32_t row, int32_t header, int32_t n_rows)
{
    for (int32_t j = 0; j < window->widths[row]; j++) {
        const lg_cell_t cell = lg_window_cell(window, row, j);
        for (int32_t r = 0; cell.length && r < n_rows; r++)
            if (r != row && (r != header || r != row - 1) &&
                lg_cells_equal(cell, lg_window_cell(window, r, j)))
                return true;
    }
    return false;
}

/* Titles, details of an export and names of groups fill fewer cells than the header does. */
static int32_t find_header(const lg_window_t *window)
{
    const int32_t n = LG_MIN(window->n_rows, ROWS_TO_JUDGE);
    int32_t filled[ROWS_TO_JUDGE] = {0}, fullest = 0, runner_up = 0, header = 0;
    for (int32_t r = 0; r < n; r++) {
        filled[r] = count_filled(window, r);
        runner_up = LG_MAX(runner_up, LG_MIN(fullest, filled[r]));
        fullest = LG_MAX(fullest, filled[r]);
    }
    /* The fullest row may be a broken one. */
    while (header + 1 < n && 2 * filled[header] <= runner_up) header++;
    /* In a narrow table, "Exported,today" under a title is as full as the header, but set apart. */
    const bool may_be_detail = header > 0 && filled[header] == 2;
    for (int32_t r = header + 1; r < n; r++) {
        const bool set_apart = may_be_detail && window->lines[r] > window->lines[r - 1] + 1;
        if (has_number(window, r)) {
            if (filled[r] > 2) break;
        } else if (filled[r] + set_apart > filled[header] && !recurs(window, r, header, n)) {
            header = r;
        }
    }
    return header;
}

static logit_status_t read_names(lg_csv_t *csv, int32_t row)
{
    csv->width = csv->sample.widths[row];
    if (csv->width > LG_MOST_FIELDS)
        return lg_fail(LOGIT_ERR_LIMIT, "line %lld has %d columns, and the limit is %d",
                       (long long)csv->header_line, csv->width, LG_MOST_FIELDS);

    LG_CHECK(LG_TAKE(&csv->arena, csv->fields, csv->width));
    for (int32_t j = 0; j < csv->width; j++) {
        const lg_cell_t field = lg_window_field(&csv->sample, row, j);
        char *bytes, *name;
        LG_CHECK(LG_TAKE_ZEROED(&csv->arena, bytes, field.length + 1));
        const lg_cell_t text = lg_field_text(field, bytes);
        if (!text.length) continue;
        bytes[text.text - bytes + text.length] = '\0';
        LG_CHECK(lg_name_compose(text, &csv->arena, &name));
        csv->fields[csv->header.count] = j;
        /* A name that is not UTF-8 matters only if it is used. */
        LG_CHECK(lg_names_add(&csv->header, name ? name : text.text));
    }
    if (csv->header.count) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_FILE, "line %lld names no columns", (long long)csv->header_line);
}

/* R's write.table puts nothing above its row names, so its rows are one field wider. A stray
 * separator in every row would look the same, so the names must be quoted or count the rows; and
 * between commas, be quoted numbers. */
static bool has_headless_row_names(const lg_csv_t *csv)
{
    const lg_window_t *sample = &csv->sample;
    if (sample->narrowest != csv->width + 1 || sample->widest != csv->width + 1) return false;
    bool quoted = true, numbers = true, counting = true;
    for (int32_t r = 0; r < lg_csv_sample_rows(csv); r++) {
        if (!lg_cell_trim(lg_window_field(sample, r, csv->width)).length) return false;
        double number = 0;
        quoted &= *lg_window_field(sample, r, 0).text == '"';
        numbers &= lg_cell_number(lg_window_cell(sample, r, 0), '.', &number);
        counting &= number == r + 1;
    }

    return csv->separator == ',' ? quoted && numbers : quoted || (numbers && counting);
}

/* The decimal mark that a field's first telling cell needs, or 0. */
static char mark_of_field(const lg_csv_t *csv, int32_t field)
{
    for (int32_t r = 0; r < lg_csv_sample_rows(csv); r++) {
        const lg_cell_t cell = lg_window_cell(&csv->sample, r, field);
        const lg_spelling_t spelling = lg_cell_spelling(cell);
        if (spelling == LG_NEEDS_POINT) return '.';
        if (spelling == LG_NEEDS_COMMA && (csv->separator == ';' || !lg_cell_may_be_list(cell)))
            return ',';
        if (spelling == LG_NO_NUMBER && !lg_notation_is_missing(&csv->notation, cell)) break;
    }
    return 0;
}

static logit_status_t find_notation(lg_csv_t *csv)
{
    lg_notation_t *notation = &csv->notation;
    notation->n_missing = lg_option_names(csv->options, LG_OPT_missing, &notation->missing);
    notation->given = !lg_option_is(csv->options, LG_OPT_decimal, "auto");
    LG_CHECK(LG_TAKE(&csv->arena, csv->marks, csv->width));
    if (notation->given) {
        notation->mark = lg_option_is(csv->options, LG_OPT_decimal, "comma") ? ',' : '.';
        memset(csv->marks, notation->mark, (size_t)csv->width);
        return LOGIT_OK;
    }
    bool points = false, commas = false;
    for (int32_t j = 0; j < csv->width; j++) {
        csv->marks[j] = mark_of_field(csv, j);
        points |= csv->marks[j] == '.', commas |= csv->marks[j] == ',';
    }
    if (points != commas || (points && csv->separator == ',')) notation->mark = points ? '.' : ',';
    /* With no sign either way, 1.234 is a fraction, except between semicolons: those who
     * separate with them write thousands that way. */
    const char presumed = !commas && csv->separator != ';' ? '.' : notation->mark;
    for (int32_t j = 0; j < csv->width; j++)
        if (!csv->marks[j] || notation->mark) csv->marks[j] = presumed;
    return LOGIT_OK;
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

/* Reads the header, and moves past it. */
static logit_status_t read_header(lg_csv_t *csv, int64_t *begin, int64_t *line)
{
    lg_window_t *sample = &csv->sample;
    LG_CHECK(load_sample(sample, *begin));
    if (!sample->n_rows) {
        LG_CHECK(lg_window_check(sample, *line));
        return lg_fail(LOGIT_ERR_BAD_FILE, "%.300s is empty: no line names its columns",
                       csv->source.name);
    }
    const int32_t row =
        lg_option_integer(csv->options, LG_OPT_header_line) ? 0 : find_header(sample);
    csv->header_line = *line + sample->lines[row];
    LG_CHECK(read_names(csv, row));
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

logit_status_t lg_csv_find_layout(lg_csv_t *csv)
{
    const int64_t last_line = lg_option_integer(csv->options, LG_OPT_last_line);
    int64_t begin, line, size = csv->source.size;
    if (last_line) LG_CHECK(lg_source_find_line(&csv->source, last_line + 1, &size));
    csv->source.size = size;

    LG_CHECK(read_opening(csv, &begin, &line));
    LG_CHECK(go_to_line(csv, LG_OPT_header_line, &begin, &line));
    csv->sample.source = &csv->source;
    LG_CHECK(choose_separator(csv, begin));
    csv->sample.separator = csv->separator;
    LG_CHECK(read_header(csv, &begin, &line));

    csv->first_line = line;
    LG_CHECK(load_sample(&csv->sample, begin));
    if (has_headless_row_names(csv)) {
        for (int64_t k = 0; k < csv->header.count; k++) csv->fields[k]++;
        csv->width++;
    }
    return find_notation(csv);
}
