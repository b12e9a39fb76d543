/* Coding a column as a binary outcome. */
#include "data/frame/frame.h"

#include <math.h>

/* The pairs of words that need no option 'event'. Each affirmative comes second. */
static const char *const answers[] = {"0",   "1", "false", "true",      "no",
                                      "yes", "n", "y",     "unchecked", "checked"};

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
                   "on %s, '%.60s'; correct the data, name a code for no value in option "
                   "'missing', choose one event as in status == 2 ~ ..., or set option 'family' "
                   "to multinomial or ordinal",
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
    if (!event && series->event && answer_index(series->event) < 0) event = series->event;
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
        LG_CHECK(lg_level_of_number(x[i], arena, &name));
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
    double *class_of;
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
    return lg_factor_decode(frame->n_rows, factor, class_of, arena, &out->y);
}

logit_status_t lg_series_outcome(const logit_frame_t *frame, const lg_series_t *series,
                                 const char *event, const bool *used, lg_arena_t *arena,
                                 lg_outcome_t *out)
{
    return series->numbers ? outcome_of_numbers(frame, series, event, used, arena, out)
                           : outcome_of_levels(frame, series, event, used, arena, out);
}

logit_status_t logit_frame_outcome(const logit_frame_t *frame, const char *column,
                                   const char *event, double *out)
{
    LG_REQUIRE(frame);
    LG_REQUIRE(column);
    if (frame->n_rows) LG_REQUIRE(out);
    LG_SCOPED_ARENA(arena);
    const lg_series_t *series;
    lg_outcome_t outcome;
    LG_CHECK(lg_frame_find(frame, column, &series));
    LG_CHECK(lg_series_outcome(frame, series, event, NULL, &arena, &outcome));
    for (int64_t i = 0; i < frame->n_rows; i++) out[i] = outcome.y[i];
    return LOGIT_OK;
}
