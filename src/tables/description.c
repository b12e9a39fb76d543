#include "tables/description.h"

#include "math/linalg.h"
#include "math/quartiles.h"

/* The group's observed values, and their weights. Returns how many there are. */
static int64_t list_members(const lg_group_t *group, const double *column, double *restrict values,
                            double *restrict weights)
{
    const logit_dataset_t data = *group->rows.data; /* so that stores cannot alias it */
    lg_counted_rows_t rows = group->rows;
    int64_t count = 0;
    rows.data = &data;
    for (int64_t i = 0; i < data.x.n; i++) {
        const double value = values[count] = column[lg_row_in_frame(&data, i)];
        const double weight = weights[count] = lg_row_headcount(&rows, group->class, i).weight;
        count += (weight > 0) & !isnan(value);
    }
    return count;
}

static logit_status_t describe_numbers(const lg_group_t *group, const double *column,
                                       lg_arena_t *arena, lg_description_t *out)
{
    const lg_counted_rows_t *rows = &group->rows;
    const double total = out->observed.weight, people = out->observed.people, unit = 1 / total;
    double *values, *weights, mean = 0, correction = 0, squares = 0, cubes = 0;
    LG_CHECK(LG_TAKE(arena, values, rows->data->x.n));
    LG_CHECK(LG_TAKE(arena, weights, rows->data->x.n));
    const int64_t n = list_members(group, column, values, weights);
    if (!n) return LOGIT_OK;
    out->whole_numbers = true;
    for (int64_t i = 0; i < n && out->whole_numbers; i++)
        out->whole_numbers = values[i] == floor(values[i]);
    for (int64_t i = 0; i < n; i++) mean += weights[i] * unit * (values[i] - *values);
    mean += *values;
    /* If the first value is an outlier, that mean has lost digits, which the gaps from it restore.
     */
    for (int64_t i = 0; i < n; i++) {
        const double gap = values[i] - mean, part = weights[i] * unit * gap;
        correction += part, squares += part * gap, cubes += part * gap * gap;
    }
    out->mean = mean + correction;
    out->sd = sqrt(squares * people / (people - 1));
    out->skewness = cubes / (squares * sqrt(squares));
    const bool sampled = rows->weight_kind == LG_SAMPLING && rows->data->weights;
    return lg_quartiles(n, values, weights, total, sampled, out->quartiles);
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

static logit_status_t count_gaps(const lg_group_t *group, const lg_series_t *series,
                                 lg_arena_t *arena, lg_description_t *out)
{
    const logit_dataset_t *data = group->rows.data;
    lg_headcount_t counts[2] = {group->count, {.clusters = data->clusters ? 0 : NAN}};
    if (!series->complete &&
        !(series->numbers && lg_all_finite(group->frame->n_rows, series->numbers))) {
        int32_t *gaps;
        LG_CHECK(LG_TAKE(arena, gaps, group->frame->n_rows));
        for (int64_t i = 0; i < data->x.n; i++)
            gaps[lg_row_in_frame(data, i)] = lg_series_is_missing(series, lg_row_in_frame(data, i));
        LG_CHECK(lg_count_heads(&group->rows, group->class, gaps, 2, counts));
    }
    out->observed = counts[0], out->missing = counts[1];
    return LOGIT_OK;
}

logit_status_t lg_describe_column(const lg_group_t *group, const char *name, bool by_level,
                                  lg_arena_t *arena, lg_description_t *out)
{
    const lg_series_t *series;
    const double *values;
    lg_factor_t factor;
    *out = (lg_description_t){.mean = NAN, NAN, NAN, {NAN, NAN, NAN}};
    if (group->record) return recall(group->record, name, by_level, arena, out);
    if (!group->frame) return LOGIT_OK;
    LG_SCOPED_ARENA(scratch);
    LG_CHECK(lg_frame_find(group->frame, name, &series));
    LG_CHECK(count_gaps(group, series, &scratch, out));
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
