#include "data/frame/text_column.h"

#include "data/frame/levels.h"
#include "data/frame/names.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *text;
    int32_t cell;
} entry_t;

/* -99 is also written -99.0. A cell that depends on the decimal mark waits for its column's. */
static const lg_code_t *find_code(const lg_notation_t *notation, lg_cell_t cell)
{
    if (!notation->codes.count) return NULL;
    const lg_spelling_t spelling = lg_cell_spelling(cell);
    double number;
    if (spelling == LG_AMBIGUOUS ||
        !lg_cell_number(cell, spelling == LG_NEEDS_COMMA ? ',' : '.', &number))
        number = NAN;
    return lg_codes_find(notation->codes, cell, number);
}

bool lg_notation_is_missing(const lg_notation_t *notation, lg_cell_t cell)
{
    const lg_code_t *code = find_code(notation, cell);
    return !cell.length || (code ? code->is_missing : lg_cell_is_missing(cell));
}

bool lg_notation_is_code(const lg_notation_t *notation, lg_cell_t cell)
{
    const lg_code_t *code = find_code(notation, cell);
    return code && code->is_missing;
}

static unsigned find_clues(lg_text_column_t column, const lg_notation_t *notation, unsigned clues)
{
    for (int64_t k = 0; k < column.n_cells && !(clues & LG_CLUE_WORD); k++) {
        const lg_cell_t cell = lg_cell_trim(column.cells[k]);
        if (lg_notation_is_missing(notation, cell)) continue;
        const bool point = memchr(cell.text, '.', (size_t)cell.length);
        const bool comma = memchr(cell.text, ',', (size_t)cell.length);
        clues |= 1U << lg_cell_spelling(cell);
        if (point) clues |= comma ? LG_CLUE_POINT | LG_CLUE_BOTH_MARKS : LG_CLUE_POINT;
        if (comma)
            clues |= lg_cell_may_be_list(cell) ? LG_CLUE_COMMA : LG_CLUE_COMMA | LG_CLUE_NO_LIST;
    }
    return clues;
}

char lg_decimal_mark(unsigned clues, const lg_notation_t *notation)
{
    const bool needs_point = clues & 1 << LG_NEEDS_POINT, needs_comma = clues & 1 << LG_NEEDS_COMMA;
    const bool lists = !(clues & LG_CLUE_NO_LIST);
    if (clues & LG_CLUE_WORD || (needs_point && needs_comma)) return 0;
    const char own = needs_point ? '.' : needs_comma ? ',' : 0;
    if (notation->given) return !own || own == notation->mark ? notation->mark : 0;
    /* 1,234 among 0.987 and 2.5 may be a typing error, unless some cell reads 1,234.5. */
    if (clues & LG_CLUE_POINT && clues & LG_CLUE_COMMA && !(clues & LG_CLUE_BOTH_MARKS)) return 0;
    if (own == ',' && notation->mark != ',' && (lists || notation->mark == '.')) return 0;
    if (!(clues & 1 << LG_AMBIGUOUS)) return own ? own : '.';
    const char mark = own ? own : notation->mark;
    if (!notation->new_rows) return mark;
    /* Other rows may cast doubt on 1,234, but never change it: it is read by the model's mark, or
     * else as a fraction. */
    if (notation->expected) return mark == notation->expected ? mark : 0;
    return clues & (mark == '.' ? LG_CLUE_COMMA : LG_CLUE_POINT) ? 0 : mark;
}

static logit_status_t read_numbers(logit_frame_t *frame, lg_text_column_t column,
                                   const lg_notation_t *notation, char mark, lg_series_t *series)
{
    double *numbers, *values;
    LG_CHECK(LG_TAKE(&frame->arena, numbers, frame->n_rows));
    LG_CHECK(LG_NEW(values, column.n_cells));
    for (int64_t k = 0; k < column.n_cells; k++) {
        const lg_cell_t cell = lg_cell_trim(column.cells[k]);
        if (lg_notation_is_missing(notation, cell) || !lg_cell_number(cell, mark, &values[k]))
            values[k] = NAN;
    }
    lg_codes_blank(notation->codes, column.n_cells, values);
    series->complete = true;
    for (int64_t i = 0; i < frame->n_rows; i++) {
        numbers[i] = column.codes[i] < 0 ? NAN : values[column.codes[i]];
        series->complete &= isfinite(numbers[i]) != 0;
    }
    series->numbers = numbers;
    lg_free(values);
    return LOGIT_OK;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(((const entry_t *)a)->text, ((const entry_t *)b)->text);
}

enum { MISSING = -1, NOT_TEXT = -2 };

/* Replaces each row's cell by its level. */
static logit_status_t recode(const logit_frame_t *frame, lg_text_column_t column,
                             const int32_t *level_of, lg_series_t *series)
{
    int32_t signs = 0;
    for (int64_t i = 0; i < frame->n_rows; i++) {
        const int32_t level = column.codes[i] < 0 ? MISSING : level_of[column.codes[i]];
        if (level == NOT_TEXT) {
            const lg_cell_t cell = column.cells[column.codes[i]];
            return lg_fail_at(frame, series, i, "'%.*s' is not UTF-8 text%s",
                              (int)LG_MIN(cell.length, 60), cell.text,
                              frame->lines ? "; name the file's encoding with option 'encoding', "
                                             "such as windows-1252"
                                           : "");
        }
        signs |= column.codes[i] = level;
    }
    series->complete = signs >= 0;
    series->factor.codes = column.codes;
    return LOGIT_OK;
}

static logit_status_t read_levels(logit_frame_t *frame, lg_text_column_t column,
                                  lg_reading_t reading, const lg_notation_t *notation,
                                  lg_series_t *series)
{
    const bool as_written = reading == LG_AS_WRITTEN;
    bool (*const is_missing)(const lg_notation_t *, lg_cell_t) =
        reading == LG_AS_GIVEN ? lg_notation_is_code : lg_notation_is_missing;
    logit_status_t status = LOGIT_OK;
    entry_t *entries = NULL;
    int32_t *level_of = NULL;
    const char **levels;
    int64_t n_entries = 0, n_levels = 0;

    LG_TRY(LG_NEW(entries, column.n_cells));
    LG_TRY(LG_NEW(level_of, column.n_cells));
    for (int32_t k = 0; k < column.n_cells; k++) {
        const lg_cell_t cell = lg_cell_trim(column.cells[k]);
        level_of[k] = MISSING;
        if (!cell.length || (!as_written && is_missing(notation, cell))) continue;
        char *text;
        LG_TRY((as_written ? lg_name_copy : lg_name_compose)(cell, &frame->arena, &text));
        if (text)
            entries[n_entries++] = (entry_t){text, k};
        else
            level_of[k] = NOT_TEXT;
    }
    if (!as_written) qsort(entries, (size_t)n_entries, sizeof *entries, by_text);
    LG_TRY(LG_TAKE(&frame->arena, levels, n_entries));
    for (int64_t e = 0; e < n_entries; e++) {
        if (!e || by_text(&entries[e - 1], &entries[e])) levels[n_levels++] = entries[e].text;
        level_of[entries[e].cell] = (int32_t)n_levels - 1;
    }
    if (!as_written && lg_is_checkbox(n_levels, levels)) {
        lg_move_level(&(lg_levels_t){n_levels, levels}, 1, 0);
        for (int64_t e = 0; e < n_entries; e++) level_of[entries[e].cell] ^= 1;
    }
    series->factor = (lg_factor_t){.n_levels = n_levels, .levels = levels};
    LG_TRY(recode(frame, column, level_of, series));
done:
    lg_free(entries);
    lg_free(level_of);
    return status;
}

/* Words such as NA are missing among these numbers, but they are levels if other rows of the column
 * hold text, in another partition or in a model's training rows. So both readings are kept. */
static logit_status_t keep_texts(logit_frame_t *frame, lg_text_column_t column,
                                 const lg_notation_t *notation, lg_series_t *series)
{
    bool has_word = false;
    for (int64_t k = 0; k < column.n_cells && !has_word; k++) {
        const lg_cell_t cell = lg_cell_trim(column.cells[k]);
        has_word = cell.length && lg_cell_is_missing(cell);
    }
    if (!has_word) return LOGIT_OK;
    LG_CHECK(LG_TAKE_COPY(&frame->arena, column.codes, column.codes, frame->n_rows));
    lg_series_t as_text = {series->name};
    LG_CHECK(read_levels(frame, column, LG_AS_GIVEN, notation, &as_text));
    series->texts = as_text.factor;
    return LOGIT_OK;
}

static unsigned marks_shown(unsigned clues, char mark)
{
    if (!(clues & (LG_CLUE_POINT | LG_CLUE_COMMA))) return 0;
    return mark == ',' ? LG_COMMAS : clues & LG_CLUE_COMMA ? LG_TELLING_POINTS : LG_POINTS;
}

logit_status_t lg_text_column_read(logit_frame_t *frame, lg_text_column_t column,
                                   lg_reading_t reading, const lg_notation_t *notation,
                                   lg_series_t *series)
{
    const bool may_be_numbers = reading != LG_AS_LEVELS && reading != LG_AS_WRITTEN;
    if (may_be_numbers) series->clues = find_clues(column, notation, series->clues);
    const char mark = may_be_numbers ? lg_decimal_mark(series->clues, notation) : 0;
    if (!mark) return read_levels(frame, column, reading, notation, series);
    LG_CHECK(read_numbers(frame, column, notation, mark, series));
    frame->dialect.marks |= marks_shown(series->clues, mark);
    if (reading == LG_AS_FOUND) return LOGIT_OK;
    if (reading == LG_AS_GIVEN) LG_CHECK(keep_texts(frame, column, notation, series));
    lg_series_t written = {series->name};
    LG_CHECK(read_levels(frame, column, LG_AS_CODES, notation, &written));
    series->spellings = written.factor;
    return LOGIT_OK;
}

logit_status_t lg_series_reread(logit_frame_t *frame, lg_reading_t reading,
                                const lg_notation_t *notation, lg_series_t *series)
{
    const lg_factor_t written = lg_series_cells(series);
    lg_cell_t *cells;
    int32_t *codes;
    LG_CHECK(LG_TAKE(&frame->arena, cells, written.n_levels));
    LG_CHECK(LG_TAKE_COPY(&frame->arena, codes, written.codes, frame->n_rows));
    for (int64_t k = 0; k < written.n_levels; k++) cells[k] = lg_cell_of(written.levels[k]);
    *series = (lg_series_t){series->name, .clues = series->clues, .from_texts = series->from_texts};
    return lg_text_column_read(frame, (lg_text_column_t){written.n_levels, cells, codes}, reading,
                               notation, series);
}
