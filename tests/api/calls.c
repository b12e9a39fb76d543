/* Turns calls.def into functions, whose marked arguments a trial can spoil one at a time. */
#include "api/trial.h"

static bool spoils(trial_t *t, const char *argument, bool must_fail)
{
    if (++t->ways_seen != t->spoil) return false;
    t->spoilt = argument;
    t->must_fail = must_fail;
    return true;
}

static int64_t size_or_spoilt(trial_t *t, const char *argument, int64_t size, bool too_large_also)
{
    if (spoils(t, argument, true)) return -1;
    if (spoils(t, argument, true)) return INT64_MIN;
    return too_large_also && spoils(t, argument, true) ? INT64_MAX : size;
}

/* The right kind, or else the one that the trial asks for. */
static int any_kind(trial_t *t, const char *argument, int kind, int n_kinds)
{
    for (int other = 0; other < n_kinds; other++)
        if (spoils(t, argument, false)) return other;
    return kind;
}

static int refuse_to_code(void *context, int64_t n, const double *values, double *out)
{
    (void)context, (void)n, (void)values;
    *out = 0;
    return 1;
}

static const double thresholds[] = {0.2, 0.5, 0.7};
static const char *const no_names[P];
static const char *const inputs[] = {"group", "x2", "x1"}, *const patient[] = {"b", NULL, "0.5"};

#define OR(wrong, right) (spoils(t, #right " as " #wrong, true) ? (wrong) : (right))
#define NEED(pointer) (spoils(t, #pointer, true) ? NULL : (pointer))
#define MAY(pointer) (spoils(t, #pointer, false) ? NULL : (pointer))
#define SIZE(size) size_or_spoilt(t, #size, size, false)
#define EXTENT(size) size_or_spoilt(t, #size, size, true)
#define ENUM(value) (spoils(t, #value, true) ? 99 : (value))
#define NAMES(names) NEED(OR(no_names, names))
#define ANY_DATA(kind) w->data[any_kind(t, "the dataset's kind", kind, N_DATASETS)]
#define DATA(kind) NEED(ANY_DATA(kind))
#define MODEL(kind) NEED(w->models[any_kind(t, "the model's kind", kind, N_MODELS)])
#define RESULT(kind) NEED(w->results[any_kind(t, "the result's kind", kind, N_RESULTS)])
#define FRAME NEED(spoils(t, "no rows", false) ? w->no_frame_row : OR(t->own_frame, w->frame))
#define CSV NEED(OR(w->folder, w->csv))
#define OPTIONS MAY(t->options)
/* A handle starts as rubbish, to show that a failing call clears it. */
#define STALE(handle) (t->handle = (void *)t, &t->handle)
#define OUT(handle) NEED(STALE(handle))
#define ROOM(k) (t->numbers + (k)*w->n)
#define SCORED EXTENT(w->n), NEED(w->problem.y), NEED(w->risk), MAY(w->counts)

#define JOIN(a, b) a##b
#define NAME_AT(line) JOIN(call_, line)
#define CALL(options, function, ...)                                                               \
    static logit_status_t NAME_AT(__LINE__)(world_t * w, trial_t * t)                              \
    {                                                                                              \
        (void)w;                                                                                   \
        return function(__VA_ARGS__);                                                              \
    }
#include "api/calls.def"
#undef CALL

#define CALL(options, function, ...) {#function, options, __LINE__, NAME_AT(__LINE__)},
const call_t calls[] = {
#include "api/calls.def"
};
const int n_calls = sizeof calls / sizeof *calls;
