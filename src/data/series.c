/* A column in the role of a factor or of an outcome. */
#include "base/text.h"
#include "data/dictionary.h"
#include "data/frame.h"
#include "data/names.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double value;
    int32_t code;
} entry_t;

static int by_value(const void *a, const void *b)
{
    const double x = ((const entry_t *)a)->value, y = ((const entry_t *)b)->value;
    return (x > y) - (x < y);
}

static logit_status_t name_number(double value, lg_arena_t *arena, const char **out)
{
    char text[LG_NUMBER_SIZE];
    lg_format_exact(value + 0.0, text); /* -0 is named 0 */
    return LG_GOT(*out = lg_arena_copy(arena, text));
}

/* Gives each distinct number a code, in order of appearance. */
static logit_status_t code_numbers(const logit_frame_t *frame, const lg_series_t *series,
                                   lg_dictionary_t *distinct, int32_t *codes)
{
    enum { SMALL = 256 }; /* most such columns hold small whole numbers, which need no hashing */
    int32_t small[SMALL];
    memset(small, -1, sizeof small);
    for (int64_t i = 0; i < frame->n_rows; i++) {
        const double value = series->numbers[i] + 0.0;
        const bool is_small = value >= 0 && value < SMALL && value == (int)value;
        codes[i] = is_small ? small[(int)value] : -1;
        if (codes[i] >= 0 || isnan(value)) continue;
        if (fabs(value) >= 0x1p53 && isfinite(value))
            return lg_fail_at(frame, series, i,
                              "%.3g has too many digits to tell it from its neighbours; use "
                              "shorter codes, or give them as text",
                              value);
        const lg_cell_t bytes = {(const char *)&value, sizeof value};
        LG_CHECK(lg_dictionary_code(distinct, bytes, &codes[i]));
        if (is_small) small[(int)value] = codes[i];
    }
    return LOGIT_OK;
}

static logit_status_t factor_of_numbers(const logit_frame_t *frame, const lg_series_t *series,
                                        lg_arena_t *arena, lg_factor_t *out)
{
    logit_status_t status = LOGIT_OK;
    lg_dictionary_t distinct = {0};
    entry_t *entries;
    int32_t *codes, *rank;
    const char **levels;

    LG_TRY(LG_TAKE(arena, codes, frame->n_rows));
    LG_TRY(code_numbers(frame, series, &distinct, codes));
    const int64_t n_levels = distinct.n_cells;
    LG_TRY(LG_TAKE(&distinct.arena, entries, n_levels));
    LG_TRY(LG_TAKE(&distinct.arena, rank, n_levels));
    LG_TRY(LG_TAKE(arena, levels, n_levels));
    for (int32_t k = 0; k < n_levels; k++) {
        entries[k].code = k;
        memcpy(&entries[k].value, distinct.cells[k].text, sizeof(double));
    }
    qsort(entries, (size_t)n_levels, sizeof *entries, by_value);
    for (int32_t k = 0; k < n_levels; k++) {
        rank[entries[k].code] = k;
        LG_TRY(name_number(entries[k].value, arena, &levels[k]));
    }
    for (int64_t i = 0; i < frame->n_rows; i++)
        if (codes[i] >= 0) codes[i] = rank[codes[i]];
    *out = (lg_factor_t){codes, n_levels, levels};
done:
    lg_dictionary_free(&distinct);
    return status;
}

logit_status_t lg_series_factor(const logit_frame_t *frame, const lg_series_t *series,
                                lg_arena_t *arena, lg_factor_t *out)
{
    *out = series->factor;
    if (!series->numbers) return LOGIT_OK;
    const lg_factor_t *written = &series->spellings;
    bool merges = false;
    for (int64_t i = 0; written->codes && i < frame->n_rows; i++)
        merges |= fabs(series->numbers[i]) >= 0x1p53;
    if (!merges) LG_CHECK(factor_of_numbers(frame, series, arena, out));
    if (merges || out->n_levels < written->n_levels) *out = *written;
    return LOGIT_OK;
}

/* The pairs of words that need no option 'event'. Each affirmative comes second. */
static const char *const answers[] = {"0", "1", "false", "true", "no", "yes", "n", "y"};

static int answer_index(const char *text)
{
    for (int k = 0; k < LG_COUNT(answers); k++)
        if (lg_cell_is(lg_cell_of(text), answers[k])) return k;
    return -1;
}

bool lg_event_is_implied(const char *event, const char *non_event)
{
    const int index = event && non_event ? answer_index(event) : -1;
    return index % 2 == 1 && answer_index(non_event) == index - 1;
}

bool lg_same_class(const char *a, const char *b)
{
    return !strcmp(a, b) || (answer_index(a) >= 0 && answer_index(a) == answer_index(b));
}

/* The two values of an outcome, in order of appearance. */
typedef struct {
    int count;
    const char *names[2];
} classes_t;

static logit_status_t refuse_third(const logit_frame_t *frame, const lg_series_t *series,
                                   int64_t row, const classes_t *classes, const char *third)
{
    char place[LG_PLACE_SIZE];
    return lg_fail(LOGIT_ERR_NOT_BINARY,
                   "the outcome '%.100s' must have two values, but it has '%.60s', '%.60s' and, "
                   "on %s, '%.60s'; correct the data, or make a column with two values",
                   series->name, classes->names[0], classes->names[1],
                   lg_frame_place(frame, row, place), third);
}

/* Which class is the event: 0 or 1, which may be a class that does not occur. */
static logit_status_t default_event(const lg_series_t *series, const classes_t *classes, int *out)
{
    *out = 0;
    if (!classes->count) return LOGIT_OK;
    const int first = answer_index(classes->names[0]);
    *out = first % 2 == 0;
    if (first >= 0 && (classes->count == 1 || answer_index(classes->names[1]) == (first ^ 1)))
        return LOGIT_OK;
    if (classes->count == 1)
        return lg_fail(LOGIT_ERR_SINGLE_CLASS, "the outcome '%.100s' is '%.60s' in every row",
                       series->name, classes->names[0]);
    const int low = strcmp(classes->names[0], classes->names[1]) > 0;
    return lg_fail(LOGIT_ERR_BAD_OPTION,
                   "the outcome '%.100s' has the values '%.60s' and '%.60s'; say which is the "
                   "event with option 'event'",
                   series->name, classes->names[low], classes->names[!low]);
}

static logit_status_t named_event(const lg_series_t *series, const classes_t *classes,
                                  const char *event, lg_arena_t *arena, int *out)
{
    char *wanted, *folded[2] = {"", NULL};
    double number, value;
    const bool numeric = lg_cell_number(lg_cell_trim(lg_cell_of(event)), '.', &number);
    LG_CHECK(lg_name_fold(event, arena, &wanted));
    *out = -1;
    for (int k = 0; k < classes->count; k++) {
        const char *name = classes->names[k];
        LG_CHECK(lg_name_fold(name, arena, &folded[k]));
        /* "true" may name 1, and 1 may name TRUE. */
        const bool logical = lg_level_number(name) == lg_level_number(event);
        const bool equal =
            numeric && lg_cell_number(lg_cell_of(name), '.', &value) && value == number;
        if (!strcmp(name, event) || (*out < 0 && (logical || equal || !strcmp(folded[k], wanted))))
            *out = k;
    }
    if (*out >= 0) return LOGIT_OK;
    *out = 1;
    if (classes->count < 2) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_OPTION,
                   "the event is '%.60s', but the outcome '%.100s' has the values '%.60s' and "
                   "'%.60s'; name one of them with option 'event'",
                   event, series->name, classes->names[0], classes->names[1]);
}

static logit_status_t choose_event(const lg_series_t *series, const classes_t *classes,
                                   const char *event, lg_arena_t *arena, int *which,
                                   lg_outcome_t *out)
{
    LG_CHECK(event ? named_event(series, classes, event, arena, which)
                   : default_event(series, classes, which));
    out->event = classes->names[*which];
    out->non_event = classes->names[!*which];
    return LOGIT_OK;
}

static logit_status_t outcome_of_numbers(const logit_frame_t *frame, const lg_series_t *series,
                                         const char *event, const bool *used, lg_arena_t *arena,
                                         lg_outcome_t *out)
{
    const double *x = series->numbers;
    classes_t classes = {0};
    double values[2] = {NAN, NAN};
    bool others = false; /* in rows that are not used */
    for (int64_t i = 0; i < frame->n_rows; i++) {
        /* One branch, as which class comes next cannot be predicted. */
        if ((x[i] == values[0]) + (x[i] == values[1]) + (x[i] != x[i])) continue;
        if (used && !used[i]) {
            others |= x[i] != 0 && x[i] != 1;
            continue;
        }
        const char *name;
        LG_CHECK(name_number(x[i], arena, &name));
        if (isinf(x[i])) return lg_fail_at(frame, series, i, "the outcome is infinite");
        if (classes.count == 2) return refuse_third(frame, series, i, &classes, name);
        values[classes.count] = x[i];
        classes.names[classes.count++] = name;
    }
    int which;
    LG_CHECK(choose_event(series, &classes, event, arena, &which, out));
    const double yes = values[which], no = values[!which];
    out->y = x;
    if (!others && (yes == 1 || isnan(yes)) && (no == 0 || isnan(no))) return LOGIT_OK;

    double *y;
    LG_CHECK(LG_TAKE(arena, y, frame->n_rows));
    for (int64_t i = 0; i < frame->n_rows; i++)
        y[i] = ((x[i] == yes) + (x[i] == no)) ? (double)(x[i] == yes) : NAN;
    out->y = y;
    return LOGIT_OK;
}

static logit_status_t outcome_of_levels(const logit_frame_t *frame, const lg_series_t *series,
                                        const char *event, const bool *used, lg_arena_t *arena,
                                        lg_outcome_t *out)
{
    const lg_factor_t *factor = &series->factor;
    classes_t classes = {0};
    double *y, *class_of;
    LG_CHECK(LG_TAKE(arena, y, frame->n_rows));
    LG_CHECK(LG_TAKE(arena, class_of, factor->n_levels));
    for (int64_t k = 0; k < factor->n_levels; k++) class_of[k] = NAN;
    for (int64_t i = 0; i < frame->n_rows; i++) {
        const int32_t code = factor->codes[i];
        if (code < 0 || !isnan(class_of[code]) || (used && !used[i])) continue;
        int k = 0;
        while (k < classes.count && !lg_same_class(classes.names[k], factor->levels[code])) k++;
        if (k == 2) return refuse_third(frame, series, i, &classes, factor->levels[code]);
        if (k == classes.count) classes.names[classes.count++] = factor->levels[code];
        class_of[code] = k;
    }
    int which;
    LG_CHECK(choose_event(series, &classes, event, arena, &which, out));
    for (int64_t k = 0; !which && k < factor->n_levels; k++) class_of[k] = 1 - class_of[k];
    for (int64_t i = 0; i < frame->n_rows; i++)
        y[i] = factor->codes[i] < 0 ? NAN : class_of[factor->codes[i]];
    out->y = y;
    return LOGIT_OK;
}

logit_status_t lg_series_outcome(const logit_frame_t *frame, const lg_series_t *series,
                                 const char *event, const bool *used, lg_arena_t *arena,
                                 lg_outcome_t *out)
{
    return series->numbers ? outcome_of_numbers(frame, series, event, used, arena, out)
                           : outcome_of_levels(frame, series, event, used, arena, out);
}
