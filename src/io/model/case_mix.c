/* The member "case_mix": for each predictor, "n" and either "shares", or "mean", "sd", "low" and
 * "high". */
#include "io/model/model_file.h"

void lg_write_case_mix(lg_json_t *json, const lg_design_t *design)
{
    int64_t n_written = 0;
    for (int64_t k = 0; k < design->formula.n_names; k++) {
        const lg_marginal_summary_t *own =
            lg_find_marginal(&design->case_mix, design->formula.names[k].text);
        const lg_levels_t *levels = own ? lg_levels_of_name(design, k) : NULL;
        /* Selection may have left a number of what was also a factor. */
        if (!own || !design->formula.names[k].in_predictors || !levels != !own->shares) continue;
        if (!n_written++) lg_json_open(json, "case_mix", '{');
        lg_json_open(json, own->name, '{');
        lg_json_number(json, "n", own->people);
        if (levels) {
            lg_json_numbers(json, "shares", levels->count, own->shares);
        } else {
            lg_json_number(json, "mean", own->mean);
            lg_json_number(json, "sd", own->sd);
            lg_json_number(json, "low", own->low);
            lg_json_number(json, "high", own->high);
        }
        lg_json_close(json, '}');
    }
    if (n_written) lg_json_close(json, '}');
}

static logit_status_t read_shares(const json_t *entry, const lg_levels_t *levels, lg_arena_t *arena,
                                  lg_marginal_summary_t *out)
{
    const json_t *list = NULL;
    double *shares;
    LG_CHECK(lg_check_members(entry, "n shares"));
    LG_CHECK(lg_member(entry, "shares", JSON_ARRAY, &list));
    LG_CHECK(LG_TAKE(arena, shares, levels->count));
    bool fits = (int64_t)json_array_size(list) == levels->count;
    for (int64_t k = 0; fits && k < levels->count; k++) {
        shares[k] = lg_json_value(json_array_get(list, (size_t)k));
        fits = shares[k] >= 0 && shares[k] <= 1;
    }
    out->shares = shares;
    return fits ? LOGIT_OK
                : lg_damaged("\"case_mix\" must give a share for each level of %.200s", out->name);
}

static logit_status_t read_numbers(const json_t *entry, lg_marginal_summary_t *out)
{
    LG_CHECK(lg_check_members(entry, "n mean sd low high"));
    LG_CHECK(lg_member_number(entry, "mean", &out->mean));
    LG_CHECK(lg_member_number(entry, "sd", &out->sd));
    LG_CHECK(lg_member_number(entry, "low", &out->low));
    return lg_member_number(entry, "high", &out->high);
}

logit_status_t lg_read_case_mix(const json_t *file, lg_design_t *design)
{
    lg_case_mix_t *mix = &design->case_mix;
    const json_t *entries = NULL;
    LG_CHECK(lg_member(file, "case_mix", JSON_OBJECT, &entries));
    LG_CHECK(LG_TAKE(&design->arena, mix->each, (int64_t)json_object_size(entries)));
    for (int64_t k = 0; entries && k < design->formula.n_names; k++) {
        const char *name = design->formula.names[k].text;
        const json_t *entry = NULL;
        LG_CHECK(lg_member(entries, name, JSON_OBJECT, &entry));
        if (!entry) continue;
        const lg_levels_t *levels = lg_levels_of_name(design, k);
        lg_marginal_summary_t *own = &mix->each[mix->count++];
        *own = (lg_marginal_summary_t){name, 0, NAN, NAN, NAN, NAN};
        LG_CHECK(lg_member_number(entry, "n", &own->people));
        LG_CHECK(levels ? read_shares(entry, levels, &design->arena, own)
                        : read_numbers(entry, own));
    }
    if (mix->count == (int64_t)json_object_size(entries)) return LOGIT_OK;
    return lg_damaged("\"case_mix\" has an entry that the formula does not use");
}
