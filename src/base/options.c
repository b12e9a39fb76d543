#include "base/options.h"

#include "base/memory.h"
#include "base/table.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { A_FLAG, AN_INTEGER, A_NUMBER, A_CHOICE, A_TEXT, SOME_NUMBERS, SOME_NAMES } type_t;

static const char *const type_names[] = {"flag", "integer", "number", "choice",
                                         "text", "numbers", "names"};

typedef struct {
    const char *name, *steps, *help;
    type_t type;
    double number; /* the default */
    const char *text, *choices;
    double low, high;
    bool open_low, open_high;
} spec_t;

#define CLOSED(from, to) .low = (from), .high = (to)
#define ABOVE_TO(from, to) CLOSED(from, to), .open_low = true
#define OPEN(from, to) ABOVE_TO(from, to), .open_high = true
#define ANY OPEN(-INFINITY, INFINITY)
#define FLAG(value) .type = A_FLAG, .number = (value), CLOSED(0, 1)
#define INTEGER(value, from, to) .type = AN_INTEGER, .number = (value), CLOSED(from, to)
#define NUMBER(value, ...) .type = A_NUMBER, .number = (value), __VA_ARGS__
#define NUMBERS(...) .type = SOME_NUMBERS, .number = NAN, __VA_ARGS__
#define CHOICE(value, words) .type = A_CHOICE, .number = NAN, .text = (value), .choices = (words)
#define TEXT .type = A_TEXT, .number = NAN
#define NAMES .type = SOME_NAMES, .number = NAN
#define OPTION(name, steps, type, help) {#name, steps, help, type},

static const spec_t specs[LG_N_OPTIONS] = {
#include "base/options/all.def"
};

/* A scalar is a list of one. */
typedef struct {
    bool set;
    int64_t count;
    const double *numbers;
    const char *const *texts;
    lg_arena_t arena;
} value_t;

struct logit_options {
    value_t values[LG_N_OPTIONS];
    char shared_steps[128];
    logit_progress_t *progress;
    void *progress_context;
    double progress_delay;
};

static bool takes_numbers(const spec_t *spec)
{
    return spec->type <= A_NUMBER || spec->type == SOME_NUMBERS;
}

static bool takes_list(const spec_t *spec)
{
    return spec->type >= SOME_NUMBERS;
}

static bool belongs_to(const spec_t *spec, const char *steps)
{
    return *spec->steps == '*' || lg_words_meet(spec->steps, steps);
}

enum { ALLOWED_SIZE = 160 };

static const char *describe_allowed(const spec_t *spec, char buffer[ALLOWED_SIZE])
{
    if (spec->type == A_FLAG) return "true or false";
    if (spec->type == A_CHOICE) {
        lg_format(buffer, ALLOWED_SIZE, "one of: %s", spec->choices);
        return buffer;
    }
    if (!takes_numbers(spec)) return "text";
    const char *noun = spec->type == AN_INTEGER ? "a whole number"
                       : takes_list(spec)       ? "numbers"
                                                : "a number";
    int used = lg_format(buffer, ALLOWED_SIZE, "%s", noun);
    if (isfinite(spec->low))
        used += lg_format(buffer + used, ALLOWED_SIZE - used, " %s %.16g",
                          spec->open_low ? "above" : "from", spec->low);
    if (isfinite(spec->high))
        lg_format(buffer + used, ALLOWED_SIZE - used, " %s %.16g",
                  spec->open_high ? "and below" : "up to", spec->high);
    return buffer;
}

static logit_status_t refuse(const spec_t *spec, const char *value)
{
    char allowed[ALLOWED_SIZE];
    return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s' takes %s, not '%s'", spec->name,
                   describe_allowed(spec, allowed), value);
}

static logit_status_t find(const char *name, const spec_t **out)
{
    for (*out = specs; *out < specs + LG_N_OPTIONS; ++*out)
        if (!strcmp((*out)->name, name)) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_OPTION, "there is no option '%s'", name);
}

static bool allows_number(const spec_t *spec, double x)
{
    return takes_numbers(spec) && isfinite(x) && (spec->type > AN_INTEGER || x == floor(x)) &&
           (spec->open_low ? x > spec->low : x >= spec->low) &&
           (spec->open_high ? x < spec->high : x <= spec->high);
}

static bool allows_text(const spec_t *spec, const char *text)
{
    if (spec->type == A_CHOICE) return !strchr(text, ' ') && lg_words_meet(spec->choices, text);
    return !takes_numbers(spec) && lg_is_utf8(text);
}

/* Checks and copies numbers or texts. A failure leaves the old value. */
static logit_status_t store(logit_options_t *options, const spec_t *spec, int64_t count,
                            const double *numbers, const char *const *texts)
{
    if (count < 1 || (count > 1 && !takes_list(spec)))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s' takes %s value, not %lld", spec->name,
                       takes_list(spec) ? "at least one" : "one", (long long)count);
    logit_status_t status = LOGIT_OK;
    value_t value = {.set = true, .count = count};
    if (numbers) {
        double *copy;
        LG_TRY(LG_TAKE(&value.arena, copy, count));
        for (int64_t i = 0; i < count; i++) {
            copy[i] = numbers[i];
            if (allows_number(spec, copy[i])) continue;
            char shown[LG_NUMBER_SIZE];
            lg_format_exact(copy[i], shown);
            LG_TRY(refuse(spec, shown));
        }
        value.numbers = copy;
    } else {
        const char **copy;
        LG_TRY(LG_TAKE(&value.arena, copy, count));
        for (int64_t i = 0; i < count; i++) {
            if (!texts[i]) LG_FAIL(LOGIT_ERR_ARGUMENT, "a value of '%s' is NULL", spec->name);
            if (!allows_text(spec, texts[i])) LG_TRY(refuse(spec, texts[i]));
            LG_TRY(LG_GOT(copy[i] = lg_arena_copy(&value.arena, texts[i])));
        }
        value.texts = copy;
    }
    const value_t old = options->values[spec - specs];
    options->values[spec - specs] = value;
    value = old;
done:
    lg_arena_free(&value.arena);
    return status;
}

static logit_status_t parse_number(const spec_t *spec, const char *text, double *out)
{
    if (spec->type == A_FLAG && (!strcmp(text, "true") || !strcmp(text, "false"))) {
        *out = *text == 't';
        return LOGIT_OK;
    }
    char *end;
    *out = strtod_l(text, &end, lg_c_locale());
    return end == text || end[strspn(end, " ")] ? refuse(spec, text) : LOGIT_OK;
}

logit_status_t logit_options_set(logit_options_t *options, const char *name, const char *value)
{
    LG_REQUIRE(options);
    LG_REQUIRE(name);
    LG_REQUIRE(value);
    const spec_t *spec;
    LG_CHECK(find(name, &spec));

    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    const char *separator = takes_list(spec) ? "," : "", **items;
    char *rest;
    double *numbers = NULL;
    int64_t count = 0;
    LG_TRY(LG_GOT(rest = lg_arena_copy(&arena, value)));
    LG_TRY(LG_TAKE(&arena, items, (int64_t)strlen(value) + 1));
    while (rest) items[count++] = strsep(&rest, separator);
    if (takes_numbers(spec)) {
        LG_TRY(LG_TAKE(&arena, numbers, count));
        for (int64_t i = 0; i < count; i++) LG_TRY(parse_number(spec, items[i], &numbers[i]));
    }
    LG_TRY(store(options, spec, count, numbers, items));
done:
    lg_arena_free(&arena);
    return status;
}

logit_status_t logit_options_set_numbers(logit_options_t *options, const char *name, int64_t count,
                                         const double *values)
{
    LG_REQUIRE(options);
    LG_REQUIRE(name);
    LG_REQUIRE(values);
    const spec_t *spec;
    LG_CHECK(find(name, &spec));
    return store(options, spec, count, values, NULL);
}

logit_status_t logit_options_set_number(logit_options_t *options, const char *name, double value)
{
    return logit_options_set_numbers(options, name, 1, &value);
}

logit_status_t logit_options_set_names(logit_options_t *options, const char *name, int64_t count,
                                       const char *const *values)
{
    LG_REQUIRE(options);
    LG_REQUIRE(name);
    LG_REQUIRE(values);
    const spec_t *spec;
    LG_CHECK(find(name, &spec));
    return store(options, spec, count, NULL, values);
}

logit_status_t logit_options_set_progress(logit_options_t *options, logit_progress_t *callback,
                                          void *context)
{
    LG_REQUIRE(options);
    options->progress = callback;
    options->progress_context = context;
    return LOGIT_OK;
}

logit_status_t logit_options_new(logit_options_t **out)
{
    LG_REQUIRE_OUT(out);
    return LG_NEW_ZEROED(*out, 1);
}

void logit_options_free(logit_options_t *options)
{
    if (!options) return;
    for (int k = 0; k < LG_N_OPTIONS; k++)
        if (options->values[k].set) lg_arena_free(&options->values[k].arena);
    lg_free(options);
}

logit_status_t logit_options_delay_progress(logit_options_t *options, double seconds)
{
    LG_REQUIRE(options);
    if (!(seconds >= 0 && seconds <= 3600))
        return lg_fail(LOGIT_ERR_ARGUMENT, "the delay is %g; it must be 0 to 3600", seconds);
    options->progress_delay = seconds;
    return LOGIT_OK;
}

double lg_options_progress_delay(const logit_options_t *options)
{
    return options ? options->progress_delay : 0;
}

bool lg_option_serves_another(const logit_options_t *options, lg_option_t option, const char *step)
{
    char shared[sizeof options->shared_steps], *rest;
    if (!options) return false;
    memcpy(shared, options->shared_steps, sizeof shared);
    for (char *word = strtok_r(shared, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (strcmp(word, step) != 0 && belongs_to(&specs[option], word)) return true;
    return false;
}

logit_status_t lg_options_view(const logit_options_t *options, const char *steps,
                               logit_options_t **out)
{
    LG_CHECK(logit_options_new(out));
    if (!options) return LOGIT_OK;
    **out = *options;
    (*out)->shared_steps[0] = '\0';
    for (int k = 0; k < LG_N_OPTIONS; k++) {
        (*out)->values[k].arena = (lg_arena_t){0};
        if (!belongs_to(&specs[k], steps)) lg_options_unset(*out, (lg_option_t)k);
    }
    return LOGIT_OK;
}

void lg_options_unset(logit_options_t *options, lg_option_t option)
{
    lg_arena_free(&options->values[option].arena);
    options->values[option] = (value_t){0};
}

static logit_status_t refuse_elsewhere(const logit_options_t *options, const spec_t *spec)
{
    /* The command and the wrappers always share, so only C callers get the advice. */
    return lg_fail(
        LOGIT_ERR_BAD_OPTION, "option '%s' does not apply here; it is for: %s%s", spec->name,
        strcmp(spec->steps, "read") ? spec->steps : "reading a file",
        *options->shared_steps
            ? ""
            : ". To pass one set of options to several calls, use logit_options_share()");
}

logit_status_t lg_options_check(const logit_options_t *options, const char *steps)
{
    for (int k = 0; options && k < LG_N_OPTIONS; k++)
        if (options->values[k].set && !belongs_to(&specs[k], steps) &&
            !belongs_to(&specs[k], options->shared_steps))
            return refuse_elsewhere(options, &specs[k]);
    return LOGIT_OK;
}

lg_option_t lg_first_option(const logit_options_t *options, const char *steps, const char *except)
{
    for (int k = 0; options && k < LG_N_OPTIONS; k++)
        if (options->values[k].set && belongs_to(&specs[k], steps) &&
            !belongs_to(&specs[k], except))
            return (lg_option_t)k;
    return LG_N_OPTIONS;
}

logit_status_t logit_options_share(logit_options_t *options, const char *steps)
{
    LG_REQUIRE(options);
    LG_REQUIRE(steps);
    const size_t size = strlen(steps) + 1;
    if (size > sizeof options->shared_steps)
        return lg_fail(LOGIT_ERR_ARGUMENT, "the list of steps is too long");
    memcpy(options->shared_steps, steps, size);
    return lg_options_check(options, steps);
}

static const char *describe_default(const spec_t *spec, char buffer[LG_NUMBER_SIZE])
{
    if (spec->type == A_FLAG) return spec->number != 0 ? "true" : "false";
    if (isnan(spec->number)) return spec->text;
    lg_format_exact(spec->number, buffer);
    return buffer;
}

logit_status_t logit_options_describe(const char *steps, logit_table_t **out)
{
    static const lg_column_t columns[] = {
        {"name", LOGIT_TEXT},    {"type", LOGIT_TEXT},  {"default", LOGIT_TEXT},
        {"allowed", LOGIT_TEXT}, {"steps", LOGIT_TEXT}, {"help", LOGIT_TEXT},
    };
    LG_REQUIRE_OUT(out);
    logit_status_t status = LOGIT_OK;
    logit_table_t *table = NULL;
    int64_t row = 0;
    LG_TRY(lg_table_new(LG_COUNT(columns), columns, LG_N_OPTIONS, &table));
    for (const spec_t *spec = specs; spec < specs + LG_N_OPTIONS; spec++) {
        if (steps && !belongs_to(spec, steps)) continue;
        char number[LG_NUMBER_SIZE], allowed[ALLOWED_SIZE];
        const char *cells[] = {spec->name,
                               type_names[spec->type],
                               describe_default(spec, number),
                               describe_allowed(spec, allowed),
                               spec->steps,
                               spec->help};
        for (int c = 0; c < LG_COUNT(cells); c++)
            LG_TRY(lg_table_set_text(table, c, row, cells[c]));
        row++;
    }
    table->n_rows = row;
    *out = table;
    table = NULL;
done:
    logit_table_free(table);
    return status;
}

bool lg_option_is_set(const logit_options_t *options, lg_option_t option)
{
    return options && options->values[option].set;
}

const char *lg_option_name(lg_option_t option)
{
    return specs[option].name;
}

double lg_option_number(const logit_options_t *options, lg_option_t option)
{
    return lg_option_is_set(options, option) ? options->values[option].numbers[0]
                                             : specs[option].number;
}

bool lg_option_flag(const logit_options_t *options, lg_option_t option)
{
    return lg_option_number(options, option) != 0;
}

int64_t lg_option_integer(const logit_options_t *options, lg_option_t option)
{
    return (int64_t)lg_option_number(options, option);
}

const char *lg_option_text(const logit_options_t *options, lg_option_t option)
{
    return lg_option_is_set(options, option) ? options->values[option].texts[0]
                                             : specs[option].text;
}

bool lg_option_is(const logit_options_t *options, lg_option_t option, const char *choice)
{
    const char *text = lg_option_text(options, option);
    return text && !strcmp(text, choice);
}

int64_t lg_option_numbers(const logit_options_t *options, lg_option_t option, const double **out)
{
    *out = options ? options->values[option].numbers : NULL;
    return options ? options->values[option].count : 0;
}

int64_t lg_option_names(const logit_options_t *options, lg_option_t option, const char *const **out)
{
    *out = options ? options->values[option].texts : NULL;
    return options ? options->values[option].count : 0;
}

logit_progress_t *lg_options_progress(const logit_options_t *options, void **context)
{
    *context = options ? options->progress_context : NULL;
    return options ? options->progress : NULL;
}
