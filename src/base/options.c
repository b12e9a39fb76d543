/* Sets of options: storing values, sharing them between steps, and reading them. */
#include "base/options.h"

#include "base/memory.h"
#include "base/option_specs.h"
#include "base/text.h"

#include <string.h>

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
    int64_t n_files;
    lg_given_file_t *files;
    lg_arena_t arena; /* of those */
};

/* Checks and copies numbers or texts. A failure leaves the old value. */
static logit_status_t store(logit_options_t *options, const lg_option_spec_t *spec, int64_t count,
                            const double *numbers, const char *const *texts)
{
    if (count < 1 || (count > 1 && !lg_spec_takes_list(spec)))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s' takes %s value, not %lld", spec->name,
                       lg_spec_takes_list(spec) ? "at least one" : "one", (long long)count);
    logit_status_t status = LOGIT_OK;
    value_t value = {.set = true, .count = count};
    if (numbers) {
        double *copy;
        LG_TRY(LG_TAKE(&value.arena, copy, count));
        for (int64_t i = 0; i < count; i++) {
            copy[i] = numbers[i];
            if (lg_spec_allows_number(spec, copy[i])) continue;
            char shown[LG_NUMBER_SIZE];
            lg_format_exact(copy[i], shown);
            LG_TRY(lg_spec_refuse(spec, shown));
        }
        value.numbers = copy;
    } else {
        const char **copy;
        LG_TRY(LG_TAKE(&value.arena, copy, count));
        for (int64_t i = 0; i < count; i++) {
            if (!texts[i]) LG_FAIL(LOGIT_ERR_ARGUMENT, "a value of '%s' is NULL", spec->name);
            if (!lg_spec_allows_text(spec, texts[i])) LG_TRY(lg_spec_refuse(spec, texts[i]));
            LG_TRY(LG_GOT(copy[i] = lg_arena_copy(&value.arena, texts[i])));
        }
        value.texts = copy;
    }
    const value_t old = options->values[spec - lg_option_specs];
    options->values[spec - lg_option_specs] = value;
    value = old;
done:
    lg_arena_free(&value.arena);
    return status;
}

/* In place. A backslash before a comma keeps that in its item. */
static int64_t split_at_commas(char *text, const char **items)
{
    int64_t count = 0;
    char *to = text;
    for (items[count++] = to; *text; text++) {
        const bool escaped = text[0] == '\\' && text[1] == ',';
        const bool ends = text[0] == ',';
        text += escaped;
        *to++ = (char)(ends ? '\0' : *text);
        if (ends) items[count++] = to;
    }
    *to = '\0';
    return count;
}

logit_status_t logit_options_set(logit_options_t *options, const char *name, const char *value)
{
    LG_REQUIRE(options);
    LG_REQUIRE(name);
    LG_REQUIRE(value);
    const lg_option_spec_t *spec;
    LG_CHECK(lg_spec_find(name, &spec));

    LG_SCOPED_ARENA(arena);
    const char **items;
    char *copy;
    double *numbers = NULL;
    LG_CHECK(LG_GOT(copy = lg_arena_copy(&arena, value)));
    LG_CHECK(LG_TAKE(&arena, items, (int64_t)strlen(value) + 1));
    items[0] = copy;
    const int64_t count = lg_spec_takes_list(spec) ? split_at_commas(copy, items) : 1;
    if (lg_spec_takes_numbers(spec)) {
        LG_CHECK(LG_TAKE(&arena, numbers, count));
        for (int64_t i = 0; i < count; i++)
            LG_CHECK(lg_spec_parse_number(spec, items[i], &numbers[i]));
    }
    return store(options, spec, count, numbers, items);
}

logit_status_t logit_options_set_numbers(logit_options_t *options, const char *name, int64_t count,
                                         const double *values)
{
    LG_REQUIRE(options);
    LG_REQUIRE(name);
    LG_REQUIRE(values);
    const lg_option_spec_t *spec;
    LG_CHECK(lg_spec_find(name, &spec));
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
    const lg_option_spec_t *spec;
    LG_CHECK(lg_spec_find(name, &spec));
    return store(options, spec, count, NULL, values);
}

logit_status_t logit_options_add_names(logit_options_t *options, const char *name, int64_t count,
                                       const char *const *values)
{
    LG_REQUIRE(options);
    LG_REQUIRE(name);
    const lg_option_spec_t *spec;
    LG_CHECK(lg_spec_find(name, &spec));
    const value_t *old = &options->values[spec - lg_option_specs];
    if (!old->texts || !values || count < 1 || count > LG_MAX_LENGTH)
        return logit_options_set_names(options, name, count, values);
    LG_SCOPED_ARENA(arena);
    const char **all;
    LG_CHECK(LG_TAKE(&arena, all, old->count + count));
    for (int64_t k = 0; k < old->count + count; k++)
        all[k] = k < old->count ? old->texts[k] : values[k - old->count];
    return store(options, spec, old->count + count, NULL, all);
}

logit_status_t logit_options_add_file(logit_options_t *options, const char *path, const char *bytes,
                                      int64_t size, int is_plain, const char *const *codes)
{
    LG_REQUIRE(options);
    LG_REQUIRE(path);
    LG_REQUIRE(bytes);
    if (size < 0)
        return lg_fail(LOGIT_ERR_ARGUMENT, "a file cannot have %lld bytes", (long long)size);
    lg_given_file_t *files = options->files;
    LG_CHECK(LG_GOT(path = lg_arena_copy(&options->arena, path)));
    LG_CHECK(LG_GROW(&options->arena, files, options->n_files));
    (options->files = files)[options->n_files++] =
        (lg_given_file_t){path, bytes, size, is_plain, codes};
    return LOGIT_OK;
}

const lg_given_file_t *lg_options_file(const logit_options_t *options, const char *path)
{
    for (int64_t k = options ? options->n_files - 1 : -1; k >= 0; k--)
        if (!strcmp(options->files[k].path, path)) return &options->files[k];
    return NULL;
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
    lg_arena_free(&options->arena);
    lg_free(options);
}

logit_status_t logit_options_set_progress_delay(logit_options_t *options, double seconds)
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

bool lg_option_serves_another(const logit_options_t *options, lg_option_t option, const char *steps)
{
    char word[sizeof options->shared_steps];
    for (const char *at = options ? options->shared_steps : ""; *at; at += strspn(at, " ")) {
        at += lg_format(word, sizeof word, "%.*s", (int)strcspn(at, " "), at);
        if (*word && !strstr(steps, word) && lg_spec_belongs_to(&lg_option_specs[option], word))
            return true;
    }
    return false;
}

logit_status_t lg_options_view(const logit_options_t *options, const char *steps,
                               logit_options_t **out)
{
    LG_CHECK(logit_options_new(out));
    if (!options) return LOGIT_OK;
    **out = *options;
    (*out)->arena = (lg_arena_t){0};
    (*out)->shared_steps[0] = '\0';
    for (int k = 0; k < LG_N_OPTIONS; k++) {
        (*out)->values[k].arena = (lg_arena_t){0};
        if (!lg_spec_belongs_to(&lg_option_specs[k], steps)) lg_options_unset(*out, (lg_option_t)k);
    }
    return LOGIT_OK;
}

void lg_options_unset(logit_options_t *options, lg_option_t option)
{
    lg_arena_free(&options->values[option].arena);
    options->values[option] = (value_t){0};
}

static logit_status_t refuse_elsewhere(const logit_options_t *options, const lg_option_spec_t *spec)
{
    const char *purpose = !strcmp(spec->steps, "read")     ? "reading a file"
                          : !strcmp(spec->steps, "stream") ? "fitting a model or a path to a file"
                                                           : spec->steps;
    /* The command and the wrappers always share, so only C callers get the advice. */
    return lg_fail(
        LOGIT_ERR_BAD_OPTION, "option '%s' does not apply here; it is for: %s%s", spec->name,
        purpose,
        *options->shared_steps
            ? ""
            : ". To pass one set of options to several calls, use logit_options_share()");
}

logit_status_t lg_options_check(const logit_options_t *options, const char *steps)
{
    for (int k = 0; options && k < LG_N_OPTIONS; k++)
        if (options->values[k].set && !lg_spec_belongs_to(&lg_option_specs[k], steps) &&
            !lg_spec_belongs_to(&lg_option_specs[k], options->shared_steps))
            return refuse_elsewhere(options, &lg_option_specs[k]);
    return LOGIT_OK;
}

lg_option_t lg_first_option(const logit_options_t *options, const char *steps, const char *except)
{
    for (int k = 0; options && k < LG_N_OPTIONS; k++)
        if (options->values[k].set && lg_spec_belongs_to(&lg_option_specs[k], steps) &&
            !lg_spec_belongs_to(&lg_option_specs[k], except))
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

logit_status_t lg_option_needs(const logit_options_t *options, lg_option_t option, bool met,
                               const char *what)
{
    if (met || !lg_option_is_set(options, option)) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s' has no effect without %s",
                   lg_option_name(option), what);
}

bool lg_option_is_set(const logit_options_t *options, lg_option_t option)
{
    return options && options->values[option].set;
}

double lg_option_number(const logit_options_t *options, lg_option_t option)
{
    return lg_option_is_set(options, option) ? options->values[option].numbers[0]
                                             : lg_option_specs[option].number;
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
                                             : lg_option_specs[option].text;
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
