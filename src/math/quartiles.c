/* A histogram shows roughly where the quartiles are, and only the values near them are sorted. */
#include "math/quartiles.h"

#include "math/sort.h"

#include <math.h>

enum { MOST_BINS = 1024, VALUES_PER_BIN = 16 };

typedef struct {
    int count;
    double low, scale;
    double weights[MOST_BINS], members[MOST_BINS]; /* each bin's total, and one of its values */
    bool near[MOST_BINS];                          /* to a quartile */
} histogram_t;

/* Halves, lest the difference overflow. */
static int bin_of(double low, double scale, double value)
{
    return (int)((value / 2 - low / 2) * scale);
}

static void fill(int64_t n, const double *values, const double *weights, histogram_t *out)
{
    double range[2];
    lg_sort()->range(n, values, NULL, range);
    out->count = (int)LG_MIN(n / VALUES_PER_BIN + 1, MOST_BINS);
    const double low = range[0], ideal = (out->count - 1) / (range[1] / 2 - low / 2);
    const double scale = isfinite(ideal) ? ideal : 0;
    out->low = low, out->scale = scale;
    for (int b = 0; b < out->count; b++) out->weights[b] = out->members[b] = 0;
    for (int64_t i = 0; i < n; i++) {
        const int b = bin_of(low, scale, values[i]);
        out->weights[b] += weights[i];
        out->members[b] = values[i];
    }
}

/* Keeps the values within `margin` weight of a quartile. In each other bin, one value takes the
 * weight of all. Returns how many are left. */
static int64_t condense(int64_t n, double *values, double *weights, double total, double margin)
{
    histogram_t bins;
    fill(n, values, weights, &bins);
    double before = 0;
    for (int b = 0; b < bins.count; before += bins.weights[b++]) {
        bins.near[b] = false;
        for (int k = 1; k <= 3; k++)
            bins.near[b] |=
                fabs(before + bins.weights[b] / 2 - k * total / 4) <= bins.weights[b] / 2 + margin;
    }
    const double low = bins.low, scale = bins.scale;
    int64_t count = 0;
    for (int64_t i = 0; i < n; i++)
        if (bins.near[bin_of(low, scale, values[i])])
            values[count] = values[i], weights[count++] = weights[i];
    for (int b = 0; b < bins.count; b++)
        if (!bins.near[b] && bins.weights[b] > 0)
            values[count] = bins.members[b], weights[count++] = bins.weights[b];
    return count;
}

/* The value that has this much weight at or before it. */
static double reached_at(const lg_sorted_t *sorted, double weight)
{
    int64_t i = 0;
    while (i < sorted->n - 1 && (weight -= sorted->weights[i]) > 0) i++;
    return sorted->values[i];
}

static double quantile(const lg_sorted_t *sorted, double total, bool sampled, double share)
{
    if (sampled) return reached_at(sorted, share * total * (1 - 1e-12));
    const double place = 1 + share * (total - 1), below = floor(place);
    const double low = reached_at(sorted, below), high = reached_at(sorted, below + 1);
    return low + (place - below) * (high - low);
}

logit_status_t lg_quartiles(int64_t n, double *values, double *weights, double total, bool sampled,
                            double out[3])
{
    LG_SCOPED_ARENA(arena);
    lg_sorted_t sorted;
    n = condense(n, values, weights, total, 1e-9 * total + (sampled ? 0 : 2));
    LG_CHECK(lg_sort_values(n, values, weights, &arena, &sorted));
    for (int k = 0; k < 3; k++) out[k] = quantile(&sorted, total, sampled, (k + 1) / 4.0);
    return LOGIT_OK;
}
