#include "math/sort.h"
#include "tables/headcount.h"

/* 3 times 0.1 is not the double that is nearest to 0.3, but 3 over 10 is. */
static double in_units(double count, double unit)
{
    return unit < 1 ? count / round(1 / unit) : count * unit;
}

static double value_above(const lg_sorted_t *sorted, double people)
{
    int64_t i = 0;
    while (i < sorted->n - 1 && (people -= sorted->weights[i]) > 0) i++;
    return sorted->values[i];
}

/* The value that `min_count` clusters reach, coming from below (sign 1) or from above (-1). */
static logit_status_t reached_by_clusters(const lg_counted_rows_t *rows, double min_count,
                                          const double *values, double sign, lg_arena_t *arena,
                                          double *out)
{
    const lg_domain_t *clusters = &rows->clusters;
    lg_sorted_t sorted;
    double *least;
    LG_CHECK(LG_TAKE(arena, least, clusters->n));
    for (int64_t g = 0; g < clusters->n; g++) {
        least[g] = INFINITY;
        for (int32_t at = clusters->starts[g]; at < clusters->starts[g + 1]; at++)
            least[g] = fmin(least[g], sign * values[clusters->rows[at]]);
    }
    LG_CHECK(lg_sort_values(clusters->n, least, NULL, arena, &sorted));
    const int64_t rank = (int64_t)min_count;
    *out = sign * (rank <= sorted.n ? sorted.values[rank - 1] : INFINITY);
    return LOGIT_OK;
}

logit_status_t lg_round_quantiles(const lg_counted_rows_t *rows, double min_count,
                                  const double *column, lg_round_quantiles_t *out)
{
    const int64_t n = rows->data->x.n;
    LG_SCOPED_ARENA(arena);
    lg_sorted_t sorted;
    double *values, people = 0, low = -INFINITY, high = INFINITY;
    LG_CHECK(LG_TAKE(&arena, values, 2 * n));
    for (int64_t i = 0; i < n; i++) {
        values[i] = column[lg_row_in_frame(rows->data, i)];
        values[n + i] = lg_row_headcount(rows, LG_EVERYONE, i).people;
        if (!isnan(values[i])) people += values[n + i];
    }
    if (rows->data->clusters) {
        LG_CHECK(reached_by_clusters(rows, min_count, values, 1, &arena, &low));
        LG_CHECK(reached_by_clusters(rows, min_count, values, -1, &arena, &high));
    }
    LG_CHECK(lg_sort_values(n, values, values + n, &arena, &sorted));
    const double tail = fmax(0.025 * people, min_count);
    low = fmax(low, value_above(&sorted, tail));
    high = fmin(high, value_above(&sorted, people - tail));
    const double unit = pow(10, floor(log10((high - low) / 5))); /* NaN if the tails meet */
    const double first = fmax(low, value_above(&sorted, 0.25 * people));
    const double third = fmin(high, value_above(&sorted, 0.75 * people));
    const double median = fmin(fmax(first, value_above(&sorted, 0.5 * people)), third);
    *out = (lg_round_quantiles_t){
        in_units(ceil(low / unit), unit), in_units(round(first / unit), unit),
        in_units(round(median / unit), unit), in_units(round(third / unit), unit),
        in_units(floor(high / unit), unit)};
    return LOGIT_OK;
}
