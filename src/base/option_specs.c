#include "base/option_specs.h"

#include "base/nearest.h"
#include "base/table.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static const char *const type_names[] = {"flag", "integer", "number", "choice",
                                         "text", "numbers", "names"};

#define CLOSED(from, to) .low = (from), .high = (to)
#define ABOVE_TO(from, to) CLOSED(from, to), .open_low = true
#define OPEN(from, to) ABOVE_TO(from, to), .open_high = true
#define ANY OPEN(-INFINITY, INFINITY)
#define FLAG(value) .type = LG_A_FLAG, .number = (value), CLOSED(0, 1)
#define INTEGER(value, from, to) .type = LG_AN_INTEGER, .number = (value), CLOSED(from, to)
#define NUMBER(value, ...) .type = LG_A_NUMBER, .number = (value), __VA_ARGS__
#define NUMBERS(...) .type = LG_SOME_NUMBERS, .number = NAN, __VA_ARGS__
#define CHOICE(value, words) .type = LG_A_CHOICE, .number = NAN, .text = (value), .choices = (words)
#define TEXT .type = LG_A_TEXT, .number = NAN
#define NAMES .type = LG_SOME_NAMES, .number = NAN
#define OPTION(name, steps, type, help) {#name, steps, help, SUBJECT, type},

const lg_option_spec_t lg_option_specs[LG_N_OPTIONS] = {
#include "base/options/all.def"
};

const char *lg_option_name(lg_option_t option)
{
    return lg_option_specs[option].name;
}

bool lg_spec_belongs_to(const lg_option_spec_t *spec, const char *steps)
{
    return *spec->steps == '*' || lg_words_meet(spec->steps, steps);
}

enum { ALLOWED_SIZE = 160 };

static const char *describe_allowed(const lg_option_spec_t *spec, char buffer[ALLOWED_SIZE])
{
    if (spec->type == LG_A_FLAG) return "true or false";
    if (spec->type == LG_A_CHOICE) {
        lg_format(buffer, ALLOWED_SIZE, "one of: %s", spec->choices);
        return buffer;
    }
    if (!lg_spec_takes_numbers(spec)) return "text";
    const char *noun = spec->type == LG_AN_INTEGER ? "a whole number"
                       : lg_spec_takes_list(spec)  ? "numbers"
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

logit_status_t lg_spec_refuse(const lg_option_spec_t *spec, const char *value)
{
    char allowed[ALLOWED_SIZE];
    return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s' takes %s, not '%s'", spec->name,
                   describe_allowed(spec, allowed), value);
}

/* What scikit-learn, statsmodels, glmnet and Stata call things. */
static const struct {
    const char *names, *advice;
} foreign_names[] = {
    {"penalty l1 l2 L1 L2 lasso ridge", "option 'lambda' is a penalty's strength, and option "
                                        "'alpha' is 1 for L1 (the lasso) or 0 for L2 (ridge)"},
    {"l1_ratio L1_wt", "the share of L1 in a penalty is option 'alpha'"},
    {"fit_intercept", "see option 'intercept'"},
    {"sample_weight freq_weights", "see option 'weights'"},
    {"random_state", "see option 'seed'"},
    {"n_jobs", "see option 'threads'"},
    {"cov_type vce", "see option 'cov'"},
};

logit_status_t lg_spec_find(const char *name, const lg_option_spec_t **out)
{
    for (*out = lg_option_specs; *out < lg_option_specs + LG_N_OPTIONS; ++*out)
        if (!strcmp((*out)->name, name)) return LOGIT_OK;
    for (int k = 0; k < LG_COUNT(foreign_names); k++)
        if (lg_words_meet(foreign_names[k].names, name))
            return lg_fail(LOGIT_ERR_BAD_OPTION, "there is no option '%s'; %s", name,
                           foreign_names[k].advice);
    lg_nearest_t nearest = {name};
    for (int k = 0; k < LG_N_OPTIONS; k++) lg_nearest_offer(&nearest, lg_option_specs[k].name);
    if (!lg_nearest_is_near(&nearest))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "there is no option '%s'", name);
    return lg_fail(LOGIT_ERR_BAD_OPTION, "there is no option '%s'; did you mean option '%s'?", name,
                   nearest.best);
}

bool lg_spec_allows_number(const lg_option_spec_t *spec, double x)
{
    return lg_spec_takes_numbers(spec) && isfinite(x) &&
           (spec->type > LG_AN_INTEGER || x == floor(x)) &&
           (spec->open_low ? x > spec->low : x >= spec->low) &&
           (spec->open_high ? x < spec->high : x <= spec->high);
}

bool lg_spec_allows_text(const lg_option_spec_t *spec, const char *text)
{
    if (spec->type == LG_A_CHOICE) return !strchr(text, ' ') && lg_words_meet(spec->choices, text);
    return !lg_spec_takes_numbers(spec) && lg_is_utf8(text);
}

logit_status_t lg_spec_parse_number(const lg_option_spec_t *spec, const char *text, double *out)
{
    if (spec->type == LG_A_FLAG && (!strcmp(text, "true") || !strcmp(text, "false"))) {
        *out = *text == 't';
        return LOGIT_OK;
    }
    char *end;
    *out = lg_strtod(text, &end);
    return end == text || end[strspn(end, " ")] ? lg_spec_refuse(spec, text) : LOGIT_OK;
}

static const char *describe_default(const lg_option_spec_t *spec, char buffer[LG_NUMBER_SIZE])
{
    if (spec->type == LG_A_FLAG) return spec->number != 0 ? "true" : "false";
    if (isnan(spec->number)) return spec->text;
    lg_format_exact(spec->number, buffer);
    return buffer;
}

logit_status_t logit_options_describe(const char *steps, logit_table_t **out)
{
    static const lg_column_t columns[] = {
        {"name", LOGIT_TEXT},    {"type", LOGIT_TEXT},  {"default", LOGIT_TEXT},
        {"allowed", LOGIT_TEXT}, {"steps", LOGIT_TEXT}, {"help", LOGIT_TEXT},
        {"subject", LOGIT_TEXT},
    };
    LG_REQUIRE_OUT(out);
    logit_status_t status = LOGIT_OK;
    logit_table_t *table = NULL;
    int64_t row = 0;
    LG_TRY(lg_table_new(LG_COUNT(columns), columns, LG_N_OPTIONS, &table));
    for (const lg_option_spec_t *spec = lg_option_specs; spec < lg_option_specs + LG_N_OPTIONS;
         spec++) {
        if (steps && !lg_spec_belongs_to(spec, steps)) continue;
        char number[LG_NUMBER_SIZE], allowed[ALLOWED_SIZE];
        const char *cells[] = {spec->name,
                               type_names[spec->type],
                               describe_default(spec, number),
                               describe_allowed(spec, allowed),
                               spec->steps,
                               spec->help,
                               spec->subject};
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
