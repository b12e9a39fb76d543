#include "data/frame/reread.h"

#include "data/frame/dates.h"
#include "data/frame/text_column.h"

#include <math.h>

/* Codes are typed as decimals, which a float only comes near. */
static bool is_code(const lg_series_t *series, int64_t row, const lg_code_t *code)
{
    const double value = series->numbers[row];
    return series->single ? (float)value == (float)code->number : value == code->number;
}

static logit_status_t blank_numbers(logit_frame_t *frame, lg_codes_t codes, lg_series_t *series)
{
    double *copy = NULL;
    for (int64_t k = 0; k < codes.count; k++)
        for (int64_t i = 0; codes.items[k].is_missing && i < frame->n_rows; i++) {
            if (!is_code(series, i, &codes.items[k])) continue;
            if (!copy) {
                LG_CHECK(LG_TAKE_COPY(&frame->arena, copy, series->numbers, frame->n_rows));
                series->numbers = copy;
                series->complete = false;
            }
            copy[i] = NAN;
        }
    return LOGIT_OK;
}

static bool has_coded_level(const lg_factor_t *factor, const lg_notation_t *notation)
{
    for (int64_t k = 0; notation->codes.count && k < factor->n_levels; k++)
        if (lg_notation_is_code(notation, lg_cell_of(factor->levels[k]))) return true;
    return false;
}

/* The other levels keep the caller's order. */
static logit_status_t drop_levels(logit_frame_t *frame, const lg_notation_t *notation,
                                  lg_series_t *series)
{
    const lg_factor_t old = series->factor;
    const char **levels;
    int32_t *codes, *code_of, count = 0;
    LG_CHECK(LG_TAKE(&frame->arena, levels, old.n_levels));
    LG_CHECK(LG_TAKE(&frame->arena, code_of, old.n_levels));
    LG_CHECK(LG_TAKE(&frame->arena, codes, frame->n_rows));
    for (int64_t k = 0; k < old.n_levels; k++) {
        levels[count] = old.levels[k];
        code_of[k] = lg_notation_is_code(notation, lg_cell_of(old.levels[k])) ? -1 : count++;
    }
    for (int64_t i = 0; i < frame->n_rows; i++)
        codes[i] = old.codes[i] < 0 ? -1 : code_of[old.codes[i]];
    series->factor = (lg_factor_t){codes, count, levels};
    series->complete = false;
    return LOGIT_OK;
}

/* A file that was read without the model has lost the spellings, so 3.5 may have been 3.500. */
static logit_status_t check_guess(const logit_frame_t *frame, const lg_series_t *series,
                                  char expected)
{
    const char guess = series->guessed_mark;
    if (!guess || guess == expected || !series->numbers) return LOGIT_OK;
    const unsigned grouping = guess == '.' ? LG_CLUE_COMMA : LG_CLUE_POINT;
    bool in_doubt = series->clues & 1 << LG_AMBIGUOUS && series->clues & grouping;
    for (int64_t i = 0; expected && i < frame->n_rows; i++)
        in_doubt |= series->numbers[i] > floor(series->numbers[i]);
    if (!in_doubt) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_VALUE,
                   "column '%.100s' was read with a decimal %s, which the model does not expect; "
                   "give the model the file itself, or read it with option 'decimal'",
                   series->name, guess == '.' ? "point" : "comma");
}

static logit_status_t refuse_unseen(logit_frame_t *frame, const lg_column_type_t *type,
                                    const lg_series_t *series)
{
    lg_factor_t factor;
    bool *is_checked;
    LG_CHECK(lg_series_factor(frame, series, &frame->arena, &factor));
    LG_CHECK(LG_TAKE_ZEROED(&frame->arena, is_checked, factor.n_levels));
    for (int64_t i = 0; i < frame->n_rows; i++) {
        const int32_t code = factor.codes[i];
        if (code < 0 || is_checked[code]) continue;
        if (lg_check_seen(type, factor.levels[code]) != LOGIT_OK)
            return lg_fail_at(frame, series, i, "%s", logit_last_error());
        is_checked[code] = true;
    }
    return LOGIT_OK;
}

static logit_status_t follow_type(logit_frame_t *frame, lg_series_t *series)
{
    const lg_column_type_t *type = lg_dialect_type(&frame->dialect, series->name);
    const double *numbers;
    if (!type) return LOGIT_OK;
    if (type->is_date) /* Numbers could count seconds, or days from any origin. */
        return series->numbers ? lg_series_days(frame, series, NULL, &frame->arena, &numbers)
                               : LOGIT_OK;
    if (type->is_single && series->numbers) {
        lg_codes_t codes;
        series->single = true;
        LG_CHECK(lg_dialect_codes(&frame->dialect, series->name, &frame->arena, &codes));
        LG_CHECK(blank_numbers(frame, codes, series));
    }
    if (!type->is_text)
        return series->declared ? LOGIT_OK
                                : lg_series_values(frame, series, &frame->arena, &numbers);
    if (!series->declared && series->spellings.codes)
        *series = (lg_series_t){series->name, .factor = lg_series_cells(series)};
    return type->n_values ? refuse_unseen(frame, type, series) : LOGIT_OK;
}

static logit_status_t reread(logit_frame_t *frame, lg_notation_t notation, lg_series_t *series)
{
    LG_CHECK(lg_dialect_codes(&frame->dialect, series->name, &frame->arena, &notation.codes));
    const bool is_coded = has_coded_level(&series->factor, &notation);
    if (series->declared) return is_coded ? drop_levels(frame, &notation, series) : LOGIT_OK;
    const bool is_in_doubt =
        notation.new_rows && series->clues & (LG_CLUE_COMMA | 1 << LG_AMBIGUOUS);
    if (is_coded || (series->from_texts && (notation.codes.count || is_in_doubt))) {
        series->clues = 0;
        return lg_series_reread(frame, LG_AS_GIVEN, &notation, series);
    }
    if (notation.new_rows) LG_CHECK(check_guess(frame, series, notation.expected));
    return series->numbers ? blank_numbers(frame, notation.codes, series) : LOGIT_OK;
}

static bool may_change(const logit_frame_t *frame, const lg_dialect_t *dialect,
                       const logit_options_t *options, bool new_rows)
{
    bool has_guesses = false;
    for (int64_t j = 0; j < frame->n_series; j++)
        has_guesses |= frame->series[j].from_texts || frame->series[j].guessed_mark;
    return dialect->codes.count || lg_option_is_set(options, LG_OPT_missing) ||
           lg_option_is_set(options, LG_OPT_not_missing) ||
           (new_rows && (has_guesses || dialect->n_types));
}

static logit_status_t borrow_lines(const logit_frame_t *frame, logit_frame_t *view)
{
    view->base = lg_frame_retain(frame);
    if (!frame->lines) return LOGIT_OK;
    LG_CHECK(LG_NEW(view->lines, view->n_lines = frame->n_lines));
    memcpy(view->lines, frame->lines, (size_t)frame->n_lines * sizeof *frame->lines);
    return LOGIT_OK;
}

logit_status_t lg_frame_reread(const logit_frame_t *frame, const lg_dialect_t *dialect,
                               const logit_options_t *options, bool new_rows, logit_frame_t **out)
{
    if (!may_change(frame, dialect, options, new_rows)) {
        *out = lg_frame_retain(frame);
        return LOGIT_OK;
    }
    const char mark = new_rows ? lg_dialect_mark(dialect) : 0;
    logit_status_t status = LOGIT_OK;
    logit_frame_t *view;
    LG_CHECK(logit_frame_new(frame->n_rows, &view));
    LG_TRY(borrow_lines(frame, view));
    LG_TRY(lg_dialect_add(&view->dialect, dialect, &view->arena));
    LG_TRY(lg_dialect_add(&view->dialect, &frame->dialect, &view->arena));
    LG_TRY(lg_dialect_add_options(&view->dialect, options, &frame->names, &view->arena));
    LG_TRY(lg_dialect_match_names(&view->dialect, &frame->names));
    for (int64_t j = 0; j < frame->n_series; j++) {
        lg_series_t series = frame->series[j];
        LG_TRY(
            reread(view, (lg_notation_t){mark, .new_rows = new_rows, .expected = mark}, &series));
        /* A column that is there twice is copied as it was written the second time. */
        if (new_rows && lg_hash_map_find_text(&frame->names.firsts, series.name) == j)
            LG_TRY(follow_type(view, &series));
        LG_TRY(lg_frame_append(view, series));
    }
    *out = view;
    view = NULL;
done:
    logit_frame_free(view);
    return status;
}

logit_status_t lg_frame_like(const logit_frame_t *frame, logit_frame_t **out)
{
    LG_CHECK(logit_frame_new(frame->n_rows, out));
    LG_CHECK(borrow_lines(frame, *out));
    return lg_dialect_add(&(*out)->dialect, &frame->dialect, &(*out)->arena);
}

logit_status_t lg_frame_extensible(const logit_frame_t *frame, logit_frame_t **out)
{
    LG_CHECK(lg_frame_like(frame, out));
    for (int64_t j = 0; j < frame->n_series; j++) LG_CHECK(lg_frame_append(*out, frame->series[j]));
    return LOGIT_OK;
}

logit_status_t logit_frame_missing(const logit_frame_t *frame, const char *column,
                                   const logit_options_t *options, int32_t *out)
{
    LG_REQUIRE(frame);
    LG_REQUIRE(column);
    LG_REQUIRE(out);
    logit_frame_t *read;
    const lg_series_t *series;
    LG_CHECK(lg_options_check(options, "design"));
    LG_CHECK(lg_frame_reread(frame, &(lg_dialect_t){0}, options, false, &read));
    const logit_status_t status = lg_frame_find(read, column, &series);
    for (int64_t i = 0; status == LOGIT_OK && i < read->n_rows; i++)
        out[i] = lg_series_is_missing(series, i);
    logit_frame_free(read);
    return status;
}
