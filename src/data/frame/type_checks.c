/* Refusing text where numbers are needed, and text that would quietly become the wrong factor. */
#include "base/text.h"
#include "data/frame/dates.h"
#include "data/frame/names.h"
#include "math/linalg.h"

#include <math.h>

/* Text is a factor without asking if it has at most FEW levels, or enough rows for each, and
 * nothing else is wrong. Past MANY levels it needs more rows, since patients come back for visits.
 */
enum {
    FEW_LEVELS = 12,
    ROWS_FOR_A_LEVEL = 3,
    MANY_LEVELS = 100,
    ROWS_FOR_ONE_OF_MANY = 30,
    MOST_LEVELS = 1000,
    ADVICE_SIZE = 200
};

typedef enum { WORD, NUMBER, DATE, QUANTITY, FORMULA_ERROR, PLACEHOLDER, PLUS, N_KINDS } kind_t;

typedef struct {
    int64_t n_levels, n_rows, first_row;
} tally_t;

typedef struct {
    const logit_frame_t *frame;
    const lg_series_t *series;
    int64_t *counts, *first_rows; /* for each level */
    tally_t kinds[N_KINDS], spellings[LG_N_SPELLINGS];
    int64_t n_values;
    char advice[ADVICE_SIZE]; /* how to have the levels after all, or empty */
    lg_arena_t arena;
} review_t;

/* Writes the text with 9 for a run of one or two digits, Y for four digits, M for a month's name,
 * and x for any other run of digits or letters. */
enum { SHAPE_SIZE = 16 };
static void shape_of(const char *text, char shape[SHAPE_SIZE])
{
    int used = 0;
    for (int64_t n; *text && used < SHAPE_SIZE - 1; text += n) {
        bool (*const same)(char) = lg_is_digit(*text) ? lg_is_digit : lg_is_letter;
        for (n = 0; same(text[n]);) n++;
        if (!n)
            shape[used++] = text[n++];
        else if (same == lg_is_digit)
            shape[used++] = n <= 2 ? '9' : n == 4 ? 'Y' : 'x';
        else
            shape[used++] = lg_month_of((lg_cell_t){text, n}) ? 'M' : 'x';
    }
    shape[used] = '\0';
}

/* 2020-07 and 7/2020 may name a few periods, but many of them are dates. */
static bool is_date(const char *text, bool one_of_many)
{
    static const char *const starts[] = {"Y-9-9", "Y/9/9", "Y.9.9", "9/9/9",   "9/9/Y",
                                         "9-9-9", "9-9-Y", "9.9.Y", "9. 9. Y", "9:9:9"};
    char shape[SHAPE_SIZE];
    shape_of(text, shape);
    for (int k = 0; k < LG_COUNT(starts); k++)
        if (!strncmp(shape, starts[k], strlen(starts[k]))) return true;
    if (one_of_many && lg_words_meet("Y-9 Y/9 9/Y 9:9", shape)) return true;
    /* 31.01.24, but not the code 1.2.3. */
    if (!strcmp(shape, "9.9.9")) return strlen(text) == 8;
    return strchr(shape, 'M') && strpbrk(shape, "9Y");
}

/* A number with a sign or a unit: <5, $12.50, 45%, 70 kg. */
static bool is_quantity(const char *text)
{
    while (*text && !lg_is_digit(*text) && !lg_is_letter(*text)) text++;
    if (!*text || !lg_is_digit(*text)) return false;
    return !strpbrk(text + strspn(text, "0123456789.,: "), "0123456789");
}

/* Nothing but dashes or question marks, as people type where they have no value. */
static bool is_placeholder(const char *text)
{
    return !text[strspn(text, "-?")] || !strcmp(text, u8"\u2013") || !strcmp(text, u8"\u2014");
}

static kind_t kind_of(const char *text, lg_spelling_t spelling, int64_t n_levels)
{
    if (spelling != LG_NO_NUMBER) return NUMBER;
    if (text[0] == '#' && strchr("!?", text[strlen(text) - 1])) return FORMULA_ERROR;
    if (is_placeholder(text)) return PLACEHOLDER;
    if (text[0] == '+' && !lg_is_digit(text[1])) return PLUS;
    return is_date(text, n_levels > FEW_LEVELS) ? DATE : is_quantity(text) ? QUANTITY : WORD;
}

static void add_level(tally_t *tally, int64_t n_rows, int64_t first_row)
{
    tally->first_row = tally->n_levels++ ? LG_MIN(tally->first_row, first_row) : first_row;
    tally->n_rows += n_rows;
}

static logit_status_t tally_levels(review_t *review)
{
    const lg_factor_t *factor = &review->series->factor;
    LG_CHECK(LG_TAKE_ZEROED(&review->arena, review->counts, factor->n_levels));
    LG_CHECK(LG_TAKE(&review->arena, review->first_rows, factor->n_levels));
    for (int64_t i = 0; i < review->frame->n_rows; i++) {
        const int32_t code = factor->codes[i];
        if (code >= 0 && !review->counts[code]++) review->first_rows[code] = i;
    }
    for (int64_t k = 0; k < factor->n_levels; k++) {
        if (review->series->counts) review->counts[k] = review->series->counts[k];
        const int64_t count = review->counts[k];
        if (!count) continue;
        const lg_spelling_t spelling = lg_cell_spelling(lg_cell_of(factor->levels[k]));
        add_level(&review->spellings[spelling], count, review->first_rows[k]);
        add_level(&review->kinds[kind_of(factor->levels[k], spelling, factor->n_levels)], count,
                  review->first_rows[k]);
        review->n_values += count;
    }
    return LOGIT_OK;
}

static const char *text_at(const review_t *review, int64_t row)
{
    return review->series->factor.levels[review->series->factor.codes[row]];
}

/* "line 7, column 'age': 'old' " and then the cause and the remedy. */
static logit_status_t refuse(const review_t *review, int64_t row, const char *why)
{
    return lg_fail_at(review->frame, review->series, row, "'%.60s' %s%s", text_at(review, row), why,
                      review->advice);
}

static logit_status_t refuse_date(const review_t *review)
{
    const int64_t row = review->kinds[DATE].first_row;
    return refuse(
        review, row,
        isnan(lg_parse_date(text_at(review, row), NULL))
            ? "is a date or a time; give its format and count days from another, as in "
              "I(as.Date(end, \"%d/%m/%Y\") - as.Date(start, \"%d/%m/%Y\")), or leave it out"
            : "is a date or a time; give the days from another as a column or, in a fit, as "
              "I(end - start); or leave it out");
}

/* Says why a column that has some value was not read as numbers. */
static logit_status_t refuse_as_numbers(const review_t *review)
{
    if (2 * review->kinds[DATE].n_rows > review->n_values) return refuse_date(review);
    const bool file = review->frame->lines;
    const tally_t *words = &review->spellings[LG_NO_NUMBER];
    const tally_t *points = &review->spellings[LG_NEEDS_POINT];
    const tally_t *commas = &review->spellings[LG_NEEDS_COMMA];
    if (words->n_rows) {
        const bool only_first = words->n_rows == 1 && words->first_row == 0;
        return refuse(review, words->first_row,
                      !file        ? "is not a number; correct it or mark it as missing"
                      : only_first ? "is not a number; correct it, name it in option 'missing', or "
                                     "pass over a row of units with option 'first_line'"
                                   : "is not a number; correct it, or name it in option 'missing'");
    }
    if (points->n_rows && commas->n_rows)
        return points->n_rows < commas->n_rows
                   ? refuse(review, points->first_row,
                            "has a decimal point, but other cells have a decimal comma; correct it")
                   : refuse(
                         review, commas->first_row,
                         "has a decimal comma, but other cells have a decimal point; correct it");

    /* Of the cells in doubt, one with a comma shows the trouble best. */
    const tally_t *doubtful = &review->spellings[LG_AMBIGUOUS];
    if (!doubtful->n_rows) doubtful = commas->n_rows ? commas : points;
    if (!doubtful->n_rows)
        return refuse(review, review->kinds[NUMBER].first_row, "is text here, not a number");
    int64_t row = doubtful->first_row;
    for (int64_t i = row; !commas->n_rows && i < review->frame->n_rows; i++) {
        if (review->series->factor.codes[i] < 0 || !strchr(text_at(review, i), ',')) continue;
        row = i;
        break;
    }
    return refuse(review, row,
                  file ? "depends on which mark is the decimal one; set option 'decimal' to point "
                         "or comma"
                       : "depends on which mark is the decimal one; pass the column as numbers");
}

static logit_status_t refuse_text(const logit_frame_t *frame, const lg_series_t *series)
{
    review_t review = {frame, series};
    logit_status_t status = tally_levels(&review);
    if (status == LOGIT_OK)
        status = series->declared || !review.n_values
                     ? lg_fail(LOGIT_ERR_BAD_VALUE,
                               "column '%.100s' is a factor, but numbers are "
                               "needed here",
                               series->name)
                     : refuse_as_numbers(&review);
    lg_arena_free(&review.arena);
    return status;
}

logit_status_t lg_series_numbers(const logit_frame_t *frame, const lg_series_t *series,
                                 const double **out)
{
    *out = series->numbers;
    if (!series->numbers) return refuse_text(frame, series);
    if (series->complete || lg_all_finite(frame->n_rows, series->numbers)) return LOGIT_OK;
    for (int64_t i = 0; i < frame->n_rows; i++)
        if (isinf(series->numbers[i]))
            return lg_fail_at(frame, series, i,
                              "the value is infinite; correct it or mark it as missing");
    return LOGIT_OK;
}

/* What is left of a level without letter case, spaces and a final full stop. */
static logit_status_t essence_of(const char *level, lg_arena_t *arena, lg_cell_t *out)
{
    char *text;
    LG_CHECK(lg_name_fold(level, arena, &text));
    int64_t length = 0;
    for (const char *c = text; *c; c++)
        if (*c != ' ') text[length++] = *c;
    *out = (lg_cell_t){text, length - (length > 1 && text[length - 1] == '.')};
    return LOGIT_OK;
}

static logit_status_t check_spellings(review_t *review)
{
    const lg_factor_t *factor = &review->series->factor;
    lg_cell_t *essences;
    LG_CHECK(LG_TAKE(&review->arena, essences, factor->n_levels));
    for (int64_t k = 0; k < factor->n_levels; k++) {
        LG_CHECK(essence_of(factor->levels[k], &review->arena, &essences[k]));
        for (int64_t j = 0; j < k && review->counts[k]; j++) {
            if (!review->counts[j] || !lg_cells_equal(essences[j], essences[k])) continue;
            const int64_t rare = review->counts[j] < review->counts[k] ? j : k;
            char why[LG_MESSAGE_SIZE], place[LG_PLACE_SIZE];
            lg_format(why, sizeof why, "is another spelling of '%.60s' on %s; write both one way",
                      factor->levels[j + k - rare],
                      lg_frame_place(review->frame, review->first_rows[j + k - rare], place));
            return refuse(review, review->first_rows[rare], why);
        }
    }
    return LOGIT_OK;
}

static logit_status_t judge(review_t *review)
{
    const tally_t *kinds = review->kinds;
    const int64_t n_levels = review->series->factor.n_levels, n_values = review->n_values;
    if (!n_values) return LOGIT_OK;
    if (2 * kinds[NUMBER].n_rows >= n_values ||
        (2 * kinds[NUMBER].n_levels > n_levels && kinds[NUMBER].n_levels > 3))
        return refuse_as_numbers(review);
    if (kinds[FORMULA_ERROR].n_rows)
        return refuse(review, kinds[FORMULA_ERROR].first_row,
                      "is a spreadsheet's error; correct it or mark it as missing");
    /* Beside a plus, a dash is a test's result. */
    if (kinds[PLACEHOLDER].n_levels > (kinds[PLUS].n_levels > 0))
        return refuse(review, kinds[PLACEHOLDER].first_row,
                      review->frame->lines
                          ? "seems to stand for no value; if so, name it in option 'missing'"
                          : "seems to stand for no value; if so, mark it as missing");
    if (2 * kinds[DATE].n_rows > n_values) return refuse_date(review);
    if (kinds[QUANTITY].n_rows && kinds[QUANTITY].n_levels + kinds[NUMBER].n_levels > FEW_LEVELS)
        return refuse(review, kinds[QUANTITY].first_row,
                      "is a number with a unit or a sign; keep only the numbers");
    if (n_levels > MOST_LEVELS ||
        (n_levels > MANY_LEVELS && n_levels * ROWS_FOR_ONE_OF_MANY > n_values) ||
        (n_levels > FEW_LEVELS / 2 && n_levels == n_values) ||
        (n_levels > FEW_LEVELS && n_levels * ROWS_FOR_A_LEVEL > n_values)) {
        char why[LG_MESSAGE_SIZE];
        lg_format(why, sizeof why,
                  "is one of %lld different texts in %lld rows, which look like ids or free text; "
                  "leave the column out",
                  (long long)n_levels, (long long)n_values);
        return refuse(review, review->spellings[LG_NO_NUMBER].first_row, why);
    }
    return check_spellings(review);
}

logit_status_t lg_series_check_levels(const logit_frame_t *frame, const lg_series_t *series)
{
    if (series->numbers || series->declared) return LOGIT_OK;
    review_t review = {frame, series};
    char name[200] = "";
    lg_text_add_name(&(lg_text_t){name, .capacity = sizeof name, .fixed = true}, series->name);
    lg_format(review.advice, ADVICE_SIZE, ". To take the values as levels, write factor(%s)", name);
    logit_status_t status = tally_levels(&review);
    if (status == LOGIT_OK) status = judge(&review);
    lg_arena_free(&review.arena);
    return status;
}
