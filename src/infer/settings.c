#include "infer/settings.h"

#include "infer/offset.h"
#include "infer/terms.h"

#include <string.h>

static bool is_level(const lg_levels_t *levels, const char *text, size_t length)
{
    for (int64_t k = 0; levels && k < levels->count; k++)
        if (!strncmp(levels->names[k], text, length) && !levels->names[k][length]) return true;
    return false;
}

/* Cuts the text at its first `mark`, and returns the rest or NULL. A level may hold the mark. */
static char *cut(char *text, char mark, const lg_levels_t *levels)
{
    char *first = strchr(text, mark), *at = first;
    while (at && !is_level(levels, text, (size_t)(at - text))) at = strchr(at + 1, mark);
    if (!at) at = first;
    if (at) *at++ = '\0';
    return at;
}

/* A curve's option has just the name. */
static bool is_bare(lg_option_t option)
{
    return option == LG_OPT_risk_curve || option == LG_OPT_ratio_curve;
}

/* Adds the name before the "=" to both counterfactuals, and gives what follows it. */
static logit_status_t read_name(const lg_infer_context_t *context, lg_option_t option, char *text,
                                lg_setting_pair_t *pair, char **rest)
{
    int64_t name;
    *rest = is_bare(option) ? NULL : cut(text, '=', NULL);
    if (!*rest && !is_bare(option))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s' needs a value for %.200s, as in %s",
                       lg_option_name(option), text,
                       option == LG_OPT_at ? "age=60" : "age=75:55 or age=+10");
    LG_CHECK(lg_find_predictor(context->design, text, lg_option_name(option), &name));
    if (context->in_offset[name])
        return lg_fail(
            LOGIT_ERR_BAD_OPTION,
            "option '%s' cannot change %.200s, which is also in an offset; if the offset "
            "only happens to follow it, name what it does read in option 'offset_reads'",
            lg_option_name(option), text);
    if (lg_find_setting(pair->count, pair->to, name))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s' sets %.200s twice",
                       lg_option_name(option), text);
    pair->to[pair->count] = pair->from[pair->count] = (lg_setting_t){name};
    pair->count++;
    return LOGIT_OK;
}

static logit_status_t new_pair(lg_infer_context_t *context, lg_setting_pair_t *out)
{
    *out = (lg_setting_pair_t){0};
    LG_CHECK(LG_TAKE(&context->arena, out->to, context->design->formula.n_names));
    return LG_TAKE(&context->arena, out->from, context->design->formula.n_names);
}

static logit_status_t read_fixed(lg_infer_context_t *context, lg_setting_pair_t *fixed)
{
    const char *const *texts;
    const int64_t count = lg_option_names(context->options, LG_OPT_at, &texts);
    LG_CHECK(new_pair(context, fixed));
    for (int64_t m = 0; m < count; m++) {
        char *text = lg_arena_copy(&context->arena, texts[m]), *value;
        LG_CHECK(LG_GOT(text));
        LG_CHECK(read_name(context, LG_OPT_at, text, fixed, &value));
        fixed->to[m].text = value;
    }
    return LOGIT_OK;
}

/* Where the next change starts: after an "&" that a name and "=" follow. */
static char *cut_change(char *text)
{
    char *equals = strchr(text, '=');
    while (equals && (equals = strchr(equals + 1, '='))) {
        char *mark = equals;
        while (mark > text && *mark != '&') mark--;
        if (*mark != '&') continue;
        *mark = '\0';
        return mark + 1;
    }
    return NULL;
}

static logit_status_t read_values(lg_infer_context_t *context, lg_option_t option, char *text,
                                  const lg_setting_pair_t *fixed, lg_setting_t *to,
                                  lg_setting_t *from)
{
    const lg_levels_t *levels = lg_levels_of_name(context->design, to->name);
    from->text = cut(text, ':', levels);
    if (from->text) {
        to->text = text;
        return LOGIT_OK;
    }
    const lg_setting_t *start = lg_find_setting(fixed->count, fixed->to, to->name);
    const double shift = (*text == '+' || *text == '-') && !levels ? lg_level_number(text) : NAN;
    if (!isfinite(shift) || (start && !isfinite(lg_level_number(start->text))))
        return lg_fail(
            LOGIT_ERR_BAD_OPTION,
            "option '%s' takes two values, as in age=75:55, or a step in a number, as in "
            "age=+10; '%.100s' is neither",
            lg_option_name(option), text);
    to->shift = shift;
    if (!start) return LOGIT_OK;
    from->text = start->text;
    return lg_level_of_number(lg_level_number(start->text) + shift, &context->arena, &to->text);
}

logit_status_t lg_read_pair(lg_infer_context_t *context, lg_option_t option, const char *text,
                            lg_setting_pair_t *out)
{
    lg_setting_pair_t fixed;
    char *change = lg_arena_copy(&context->arena, text), *next, *values;
    LG_CHECK(LG_GOT(change));
    LG_CHECK(lg_need_offset_variables(context));
    LG_CHECK(read_fixed(context, &fixed));
    LG_CHECK(new_pair(context, out));
    for (; change; change = next, out->n_changed++) {
        next = is_bare(option) ? NULL : cut_change(change);
        LG_CHECK(read_name(context, option, change, out, &values));
        if (values)
            LG_CHECK(read_values(context, option, values, &fixed, &out->to[out->n_changed],
                                 &out->from[out->n_changed]));
    }
    for (const lg_setting_t *setting = fixed.to; setting < fixed.to + fixed.count; setting++) {
        if (option == LG_OPT_ratio_curve && setting->name == out->from->name) *out->from = *setting;
        if (lg_find_setting(out->n_changed, out->to, setting->name)) continue;
        out->to[out->count] = out->from[out->count] = *setting;
        out->count++;
    }
    return LOGIT_OK;
}
