#include "eval/lowess.h"

#include <math.h>

static const double SPAN = 2.0 / 3;
/* Neighbours whose standard deviation is under this share of the whole range get no slope. */
static const double LEAST_SPREAD = 1e-3;

static double weight_through(const lg_ranking_t *ranking, int64_t step)
{
    return ranking->tp[step] + ranking->fp[step];
}

/* The steps from `*top` to `*bottom` are the nearest that weigh enough. Returns how far they reach.
 */
static double find_neighbours(const lg_ranking_t *ranking, double score, int64_t *top,
                              int64_t *bottom)
{
    const double total = weight_through(ranking, ranking->n), *x = ranking->score;
    const double wanted = fmin(fmax(floor(SPAN * total + 1e-7), 2), total);
    int64_t above = 0, below;
    double reach = 0;
    while (above < ranking->n && x[above + 1] > score) above++;
    for (below = above; weight_through(ranking, below) - weight_through(ranking, above) < wanted;) {
        const double up = x[above] - score; /* infinite at step 0 */
        const double down = below < ranking->n ? score - x[below + 1] : INFINITY;
        reach = LG_MIN(up, down);
        above -= up < down;
        below += up >= down;
    }
    *top = above + 1, *bottom = below;
    return reach;
}

double lg_lowess_at(const lg_ranking_t *ranking, double score)
{
    int64_t highest = 1, lowest = ranking->n, top, bottom;
    while (weight_through(ranking, highest) == 0) highest++;
    while (weight_through(ranking, lowest - 1) == weight_through(ranking, ranking->n)) lowest--;
    if (score > ranking->score[highest] || score < ranking->score[lowest]) return NAN;

    const double reach = find_neighbours(ranking, score, &top, &bottom);
    const double scale = reach > 0 ? 1 / reach : 0;
    double weight = 0, sum = 0, squares = 0, events = 0, product = 0;
    for (int64_t k = top; k <= bottom; k++) {
        const double d = ranking->score[k] - score, u = fabs(d) * scale, v = 1 - u * u * u;
        const double tp = v * v * v * (ranking->tp[k] - ranking->tp[k - 1]);
        const double all = tp + v * v * v * (ranking->fp[k] - ranking->fp[k - 1]);
        weight += all, sum += all * d, squares += all * d * d;
        events += tp, product += tp * d;
    }
    const double centre = sum / weight, share = events / weight;
    const double variance = squares / weight - centre * centre;
    const double least = LEAST_SPREAD * (ranking->score[highest] - ranking->score[lowest]);
    if (!(variance > least * least)) return share;
    return share - centre * (product / weight - centre * share) / variance;
}
