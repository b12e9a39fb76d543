#include "eval/lowess.h"

#include "kernel/line.h"

#include <float.h>
#include <math.h>

static const double SPAN = 2.0 / 3;
/* Neighbours whose standard deviation is under this share of the whole range get no slope. */
static const double LEAST_SPREAD = 1e-3;

/* The first step through which the weight reaches this; n + 1 if there is none. */
static int64_t step_reaching(const lg_ranking_t *ranking, double weight)
{
    int64_t low = 1, high = ranking->n + 1;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (lg_weight_through(ranking, middle) >= weight)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* How far from the score the nearest rows reach. A window of them that slides down reaches less far
 * up and further down, so bisect for where those cross. */
static double find_reach(const lg_ranking_t *ranking, double score)
{
    const double total = lg_weight_through(ranking, ranking->n), *x = ranking->score;
    const double wanted = fmin(fmax(floor(SPAN * total + 1e-7), 2), total);
    double reach = INFINITY;
    for (int64_t low = 1, high = ranking->n; low <= high;) {
        const int64_t first = low + (high - low) / 2;
        const int64_t last = step_reaching(ranking, lg_weight_through(ranking, first - 1) + wanted);
        const double up = x[first] - score, down = last <= ranking->n ? score - x[last] : INFINITY;
        reach = fmin(reach, fmax(up, down));
        if (up > down)
            low = first + 1;
        else
            high = first - 1;
    }
    return reach;
}

double lg_lowess_at(const lg_ranking_t *ranking, double score)
{
    const double highest = ranking->score[1], lowest = ranking->score[ranking->n];
    if (score > highest || score < lowest) return NAN;

    const double reach = fmax(find_reach(ranking, score), DBL_MIN);
    const lg_local_sums_t sums = lg_line()->local_sums(
        ranking->n, ranking->score + 1, ranking->tp + 1, ranking->fp + 1, score, 1 / reach);
    const double centre = sums.all[1] / sums.all[0], share = sums.events[0] / sums.all[0];
    const double variance = sums.all[2] / sums.all[0] - centre * centre;
    const double least = LEAST_SPREAD * (highest - lowest);
    if (!(variance > least * least)) return share;
    return share - centre * (sums.events[1] / sums.all[0] - centre * share) / variance;
}
