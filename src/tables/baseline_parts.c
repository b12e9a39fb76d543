/* Choosing the columns of Table 1, and which of its variables go by level. */
#include "tables/baseline.h"

static logit_status_t count_part(const lg_baseline_t *baseline, lg_group_t *part)
{
    LG_CHECK(lg_count_heads(&part->rows, part->class, NULL, 1, &part->count));
    part->hidden = lg_is_under(baseline->min_count, part->count);
    return LOGIT_OK;
}

/* A number, or TRUE, says nothing without its variable. */
static logit_status_t make_heading(const lg_codebook_t *codebook, const char *name,
                                   const char *level, lg_arena_t *arena, const char **out)
{
    const char *label = lg_level_label(codebook, name, level);
    lg_text_t text = {0};
    if (label == level && !isnan(lg_level_number(level)))
        lg_text_printf(&text, "%s = ", lg_label_of(codebook, name));
    lg_text_add(&text, label);
    return lg_text_keep(&text, arena, out);
}

logit_status_t lg_baseline_part_by(lg_baseline_t *baseline, const char *name, lg_factor_t levels,
                                   lg_arena_t *arena)
{
    const lg_group_t *whole = &baseline->groups[LG_WHOLE];
    lg_headcount_t *counts;
    int n_parts = 0;
    baseline->by = name;
    LG_CHECK(LG_TAKE(arena, counts, levels.n_levels));
    LG_CHECK(lg_count_heads(&whole->rows, LG_EVERYONE, levels.codes, levels.n_levels, counts));
    for (int64_t k = 0; k < levels.n_levels; k++) {
        if (counts[k].people == 0) continue;
        if (n_parts == LG_MOST_PARTS)
            return lg_fail(LOGIT_ERR_LIMIT,
                           "%.100s has over %d values, each of which would be a column; "
                           "group by a test, such as age >= 65",
                           name, LG_MOST_PARTS);
        lg_group_t *part = &baseline->groups[n_parts++];
        *part = *whole;
        part->rows.codes = levels.codes, part->rows.level = k;
        LG_CHECK(count_part(baseline, part));
        LG_CHECK(make_heading(baseline->codebook, name, levels.levels[k], arena, &part->heading));
    }
    return LOGIT_OK;
}

logit_status_t lg_baseline_part_by_outcome(lg_baseline_t *baseline)
{
    for (lg_outcome_class_t class = LG_NON_EVENTS; class <= LG_EVENTS; class ++) {
        lg_group_t *part = &baseline->groups[class];
        *part = baseline->groups[LG_WHOLE];
        part->class = class;
        part->heading = class == LG_EVENTS ? "Event" : "No event";
        LG_CHECK(count_part(baseline, part));
    }
    return LOGIT_OK;
}

logit_status_t lg_suits_levels(const lg_baseline_t *baseline, const char *name, bool *out)
{
    const lg_group_t *whole = &baseline->groups[LG_WHOLE];
    const lg_series_t *series;
    LG_SCOPED_ARENA(arena);
    lg_factor_t factor;
    double first = NAN, second = NAN;
    LG_CHECK(lg_frame_find(whole->frame, name, &series));
    *out = true;
    for (int64_t i = 0; *out && series->numbers && i < whole->rows.data->x.n; i++) {
        const double value = series->numbers[lg_row_in_frame(whole->rows.data, i)];
        if (isnan(value) || value == first || value == second) continue;
        *out = isnan(second);
        *(isnan(first) ? &first : &second) = value;
    }
    if (series->numbers && isnan(first)) *out = false;
    if (*out || !lg_has_level_labels(baseline->codebook, name)) return LOGIT_OK;
    LG_CHECK(lg_series_factor(whole->frame, series, &arena, &factor));
    *out = true;
    for (int64_t k = 0; *out && k < factor.n_levels; k++)
        *out = lg_level_label(baseline->codebook, name, factor.levels[k]) != factor.levels[k];
    return LOGIT_OK;
}
