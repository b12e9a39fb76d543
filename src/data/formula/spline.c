#include "data/formula/spline.h"

#include "kernel/terms.h"
#include "math/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Consecutive steps. */
typedef struct sample {
    const lg_steps_t *steps;
    int64_t first, count;
} sample_t;

/* Room for the finer grid that ties can call for, and a knot at each end. */
typedef struct candidates {
    int count;
    double at[2 * LG_MAX_KNOTS + 2];
} candidates_t;

static double weight_of(sample_t sample, int64_t first, int64_t count)
{
    const lg_steps_t *steps = sample.steps;
    return steps->total(steps->context, sample.first + first + count) -
           steps->total(steps->context, sample.first + first);
}

static double value_of(sample_t sample, int64_t step)
{
    return sample.steps->value(sample.steps->context, sample.first + step);
}

static double size_of(sample_t sample)
{
    return weight_of(sample, 0, sample.count);
}

/* The value of a given rank, from 1. The slack forgives rounding in sums of fractional weights. */
static double ranked(sample_t sample, double rank)
{
    int64_t low = 0, high = sample.count - 1;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (weight_of(sample, 0, middle + 1) >= rank - 1e-7)
            high = middle;
        else
            low = middle + 1;
    }
    return value_of(sample, low);
}

/* Definition 7 of Hyndman and Fan (1996), which is R's default. */
static double quantile(sample_t sample, double p)
{
    const double rank = 1 + (size_of(sample) - 1) * p, share = rank - floor(rank);
    const double below = ranked(sample, floor(rank)), above = ranked(sample, ceil(rank));
    return below == above ? below : (1 - share) * below + share * above;
}

static candidates_t quantiles(sample_t sample, double from, double to, int count)
{
    candidates_t knots = {count};
    for (int k = 0; k < count; k++)
        knots.at[k] =
            quantile(sample, k == count - 1 ? to : from + k * ((to - from) / (count - 1)));
    return knots;
}

static candidates_t distinct(candidates_t knots)
{
    qsort(knots.at, (size_t)knots.count, sizeof *knots.at, lg_compare_doubles);
    candidates_t out = {0};
    for (int k = 0; k < knots.count; k++)
        if (!k || knots.at[k] != knots.at[k - 1]) out.at[out.count++] = knots.at[k];
    return out;
}

/* Whether one of these steps holds a twentieth of the weight. */
static bool has_heap(sample_t sample, int64_t first, int64_t count)
{
    if (weight_of(sample, first, count) / size_of(sample) < 0.05) return false;
    return count == 1 || has_heap(sample, first, count / 2) ||
           has_heap(sample, first + count / 2, count - count / 2);
}

/* Knots at evenly spaced quantiles. `low` and `high` are NaN, or knots that are already placed and
 * whose rows have left the sample. None if the sample is too small or too tied. */
static candidates_t spread_knots(sample_t sample, int count, double tail, double low, double high)
{
    if (count == 1) return quantiles(sample, 0.5, 0.5, 1);
    candidates_t knots = quantiles(sample, count == 2 ? 0.5 : tail, 1 - tail, count);
    if (distinct(knots).count < LG_MIN(count, LG_MIN_KNOTS)) {
        knots = quantiles(sample, tail, 1 - tail, 2 * count);
        if (!isnan(low) && distinct(knots).count < LG_MIN_KNOTS)
            knots =
                isnan(high)
                    ? (candidates_t){3, {low, quantile(sample, 0.5), quantile(sample, 1 - tail)}}
                    : (candidates_t){3, {low, (low + high) / 2, high}};
        if (distinct(knots).count < LG_MIN_KNOTS) return (candidates_t){0};
    }
    /* In a small sample the outer knots are the fifth values from each end. */
    const double size = size_of(sample);
    if (size >= 100) return knots;
    if (size < 5 && (isnan(low) || isnan(high))) return (candidates_t){0};
    if (isnan(low)) knots.at[0] = ranked(sample, 5);
    if (isnan(high)) knots.at[LG_MIN(count - 1, knots.count)] = ranked(sample, size - 4);
    knots.count += isnan(high) && count > knots.count;
    return knots;
}

/* The rules of Hmisc::rcspline.eval. */
static candidates_t default_knots(sample_t sample, int wanted)
{
    const int64_t last = sample.count - 1;
    candidates_t knots = {0};
    if (sample.count - 2 <= wanted) {
        for (int64_t k = 1; k < last; k++) knots.at[knots.count++] = value_of(sample, k);
        return knots;
    }
    /* Where values heap up at an end, and nowhere between, the value next to the heap is a knot. */
    const bool smooth = !has_heap(sample, 1, last - 1);
    const int64_t at_low = smooth && has_heap(sample, 0, 1),
                  at_high = smooth && has_heap(sample, last, 1);
    const double low = at_low ? value_of(sample, 1) : NAN;
    const double high = at_high ? value_of(sample, last - 1) : NAN;
    const sample_t rest = {sample.steps, 2 * at_low, sample.count - 2 * (at_low + at_high)};
    const double tail = wanted > 6 ? 0.025 : wanted > 3 ? 0.05 : 0.1;
    knots = spread_knots(rest, (int)(wanted - at_low - at_high), tail, low, high);
    if (at_low) knots.at[knots.count++] = low;
    if (at_high) knots.at[knots.count++] = high;
    return distinct(knots);
}

logit_status_t lg_place_knots_among(const lg_steps_t *steps, int wanted, lg_knots_t *out)
{
    const sample_t sample = {steps, 0, steps->count};
    const double size = size_of(sample);
    const candidates_t knots =
        size >= 6 && size < INFINITY ? default_knots(sample, wanted) : (candidates_t){0};
    if (knots.count < LG_MIN_KNOTS || knots.count > LG_MAX_KNOTS)
        return lg_fail(
            LOGIT_ERR_BAD_VALUE,
            "%.6g observations with %lld distinct values are too few, or too tied, to place knots; "
            "give the knots, as in rcs(x, c(1, 2, 4)), or use a simpler term",
            size, (long long)sample.count);
    out->count = knots.count;
    memcpy(out->at, knots.at, (size_t)knots.count * sizeof *knots.at);
    return LOGIT_OK;
}

typedef struct {
    double *values, *totals;
} tabulation_t;

static double tabulated_value(const void *table, int64_t step)
{
    return ((const tabulation_t *)table)->values[step];
}

static double tabulated_total(const void *table, int64_t step)
{
    return ((const tabulation_t *)table)->totals[step];
}

static logit_status_t tabulate(int64_t n, const double *x, const double *weights, lg_arena_t *arena,
                               lg_steps_t *steps)
{
    lg_sorted_t sorted;
    tabulation_t *table;
    LG_CHECK(lg_sort_values(n, x, weights, arena, &sorted));
    LG_CHECK(LG_TAKE(arena, table, 1));
    LG_CHECK(LG_TAKE(arena, table->totals, sorted.n + 1));
    *steps = (lg_steps_t){0, table, tabulated_value, tabulated_total};
    table->values = sorted.values;
    double total = table->totals[0] = 0, previous = NAN;
    for (int64_t i = 0; i < sorted.n; i++) {
        steps->count += sorted.values[i] != previous;
        table->values[steps->count - 1] = previous = sorted.values[i];
        table->totals[steps->count] = total += sorted.weights ? sorted.weights[i] : 1;
    }
    return LOGIT_OK;
}

logit_status_t lg_place_knots(int64_t n, const double *x, const double *weights, int wanted,
                              lg_knots_t *out)
{
    LG_SCOPED_ARENA(arena);
    lg_steps_t steps;
    LG_CHECK(tabulate(n, x, weights, &arena, &steps));
    return lg_place_knots_among(&steps, wanted, out);
}

logit_status_t lg_place_ns_knots(int64_t n, const double *x, const double *weights, int n_inner,
                                 const double ends[2], lg_knots_t *out)
{
    LG_SCOPED_ARENA(arena);
    lg_steps_t steps;
    LG_CHECK(tabulate(n, x, weights, &arena, &steps));
    sample_t sample = {&steps, 0, steps.count};
    while (sample.count && value_of(sample, 0) < ends[0]) sample.first++, sample.count--;
    while (sample.count && value_of(sample, sample.count - 1) > ends[1]) sample.count--;
    if (!sample.count)
        return lg_fail(LOGIT_ERR_BAD_VALUE, "no value lies between the boundary knots");
    out->count = n_inner + 2;
    out->at[0] = isnan(ends[0]) ? value_of(sample, 0) : ends[0];
    out->at[n_inner + 1] = isnan(ends[1]) ? value_of(sample, sample.count - 1) : ends[1];
    for (int k = 1; k <= n_inner; k++) out->at[k] = quantile(sample, k * (1.0 / (n_inner + 1)));
    return LOGIT_OK;
}

/* Harrell's equation 2.25, over the squared range of the knots so that it has the units of x. Past
 * the last knot the cubes cancel to a line, which is taken directly. */
void lg_spline_column(const lg_knots_t *knots, int64_t column, int64_t n, double *x)
{
    if (column == 0) return;
    const double own = knots->at[column - 1], last = knots->at[knots->count - 1];
    const double before_last = knots->at[knots->count - 2], range = last - knots->at[0];
    const double ratio = (last - own) / (last - before_last);
    const double slope = 3 * ((last - own) / range) * ((before_last - own) / range);
    lg_terms()->cubic(&(lg_cubic_t){own, before_last, last, range, ratio, slope}, n, x);
}
