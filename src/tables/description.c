#include "tables/description.h"

#include "math/sort.h"

/* The value that has this much weight at or before it. */
static double reached_at(const lg_sorted_t *sorted, double weight)
{
    int64_t i = 0;
    while (i < sorted->n - 1 && (weight -= sorted->weights[i]) > 0) i++;
    return sorted->values[i];
}

/* R's default (type 7) for people who are counted, and as survey::svyquantile for a weighted
 * sample. */
static double quantile(const lg_sorted_t *sorted, double total, bool sampled, double share)
{
    if (sampled) return reached_at(sorted, share * total * (1 - 1e-12));
    const double place = 1 + share * (total - 1), below = floor(place);
    const double low = reached_at(sorted, below), high = reached_at(sorted, below + 1);
    return low + (place - below) * (high - low);
}

static logit_status_t describe_numbers(const lg_group_t *group, const double *column,
                                       lg_arena_t *arena, lg_description_t *out)
{
    const lg_counted_rows_t *rows = &group->rows;
    const int64_t n = rows->data->x.n;
    const double total = out->observed.weight, people = out->observed.people;
    lg_sorted_t sorted;
    double *values, mean = 0, squares = 0, cubes = 0;
    LG_CHECK(LG_TAKE(arena, values, 2 * n));
    for (int64_t i = 0; i < n; i++) {
        values[i] = column[lg_row_in_frame(rows->data, i)];
        values[n + i] = lg_row_headcount(rows, group->class, i).weight;
    }
    LG_CHECK(lg_sort_values(n, values, values + n, arena, &sorted));
    if (!sorted.n) return LOGIT_OK;
    out->whole_numbers = true;
    for (int64_t i = 0; i < sorted.n; i++) {
        mean += sorted.weights[i] / total * (sorted.values[i] - *sorted.values);
        out->whole_numbers &= sorted.values[i] == floor(sorted.values[i]);
    }
    out->mean = mean + *sorted.values;
    for (int64_t i = 0; i < sorted.n; i++) {
        const double gap = sorted.values[i] - out->mean, share = sorted.weights[i] / total;
        squares += share * gap * gap, cubes += share * gap * gap * gap;
    }
    out->sd = sqrt(squares * people / (people - 1));
    out->skewness = cubes / (squares * sqrt(squares));
    const bool sampled = rows->weight_kind == LG_SAMPLING && rows->data->weights;
    for (int k = 0; k < 3; k++)
        out->quartiles[k] = quantile(&sorted, total, sampled, (k + 1) / 4.0);
    return LOGIT_OK;
}

static logit_status_t recall(const lg_design_t *design, const char *name, bool by_level,
                             lg_arena_t *arena, lg_description_t *out)
{
    static const char *indicator[] = {"0", "1"};
    const lg_marginal_summary_t *own = lg_find_marginal(&design->case_mix, name);
    if (!own) return LOGIT_OK;
    const lg_levels_t *levels =
        own->shares
            ? lg_levels_of_name(design, lg_hash_map_find_text(&design->formula.name_numbers, name))
        : own->low == 0 && own->high == 1 ? &(lg_levels_t){2, indicator}
                                          : NULL;
    const double *shares = own->shares ? own->shares : (double[]){1 - own->mean, own->mean};
    if (by_level && !levels) return LOGIT_OK;
    out->observed = (lg_headcount_t){own->people, 1, NAN};
    if (!by_level) {
        out->mean = own->mean, out->sd = own->sd;
        return LOGIT_OK;
    }
    out->n_levels = levels->count, out->levels = levels->names;
    LG_CHECK(LG_TAKE(arena, out->counts, levels->count));
    for (int64_t k = 0; k < levels->count; k++)
        out->counts[k] = (lg_headcount_t){round(own->people * shares[k]), shares[k], NAN};
    return LOGIT_OK;
}

logit_status_t lg_describe_column(const lg_group_t *group, const char *name, bool by_level,
                                  lg_arena_t *arena, lg_description_t *out)
{
    const logit_dataset_t *data = group->rows.data;
    const lg_series_t *series;
    const double *values;
    lg_headcount_t counts[2];
    lg_factor_t factor;
    int32_t *gaps;
    *out = (lg_description_t){.mean = NAN, NAN, NAN, {NAN, NAN, NAN}};
    if (group->record) return recall(group->record, name, by_level, arena, out);
    if (!group->frame) return LOGIT_OK;
    LG_SCOPED_ARENA(scratch);
    LG_CHECK(lg_frame_find(group->frame, name, &series));
    LG_CHECK(LG_TAKE(&scratch, gaps, group->frame->n_rows));
    for (int64_t i = 0; i < data->x.n; i++)
        gaps[lg_row_in_frame(data, i)] = lg_series_is_missing(series, lg_row_in_frame(data, i));
    LG_CHECK(lg_count_heads(&group->rows, group->class, gaps, 2, counts));
    out->observed = counts[0], out->missing = counts[1];
    if (!by_level) {
        LG_CHECK(lg_series_numbers(group->frame, series, &values));
        return describe_numbers(group, values, &scratch, out);
    }
    LG_CHECK(lg_series_factor(group->frame, series, arena, &factor));
    out->n_levels = factor.n_levels, out->levels = factor.levels;
    LG_CHECK(LG_TAKE(arena, out->counts, factor.n_levels));
    return lg_count_heads(&group->rows, group->class, factor.codes, factor.n_levels, out->counts);
}

lg_headcount_t lg_count_at(const lg_description_t *description, const char *level)
{
    const int64_t k = lg_level_find(description->n_levels, description->levels, level);
    return k < 0 ? (lg_headcount_t){0} : description->counts[k];
}

/* For levels it is the Mahalanobis distance under the two groups' mean covariance (Yang and Dalton
 * 2012). That covariance is the one of their mean shares less a matrix of rank one, so with
 * s = sum((p - q)^2 / mean share), its square is s / (1 - s / 4). */
double lg_standardised_difference(const lg_description_t *a, const lg_description_t *b)
{
    if (!a->counts || !b->counts) return fabs(a->mean - b->mean) / (hypot(a->sd, b->sd) / M_SQRT2);
    double sum = 0, others = 1; /* b's share of the levels that a lacks */
    for (int64_t k = 0; k < a->n_levels; k++) {
        const double p = a->counts[k].weight / a->observed.weight;
        const lg_headcount_t own =
            a->levels == b->levels ? b->counts[k] : lg_count_at(b, a->levels[k]);
        const double q = own.weight / b->observed.weight;
        if (p + q != 0) sum += 2 * (p - q) * (p - q) / (p + q);
        others -= q;
    }
    if (others > 1e-5) sum += 2 * others;
    return sum > 4 - 1e-12 ? INFINITY : sqrt(sum / (1 - sum / 4));
}
