#include "impute/group_effects.h"

#include <math.h>

typedef struct {
    double size, sum; /* of the residuals */
} group_t;

logit_status_t lg_add_group_effects(const lg_regressors_t *regressors, const lg_grouping_t *groups,
                                    int64_t response, const bool *observed, lg_random_t *random,
                                    double *means)
{
    const int64_t n = regressors->data->x.n;
    LG_SCOPED_ARENA(arena);
    group_t *each;
    double *effects, squares = 0;
    LG_CHECK(LG_TAKE_ZEROED(&arena, each, groups->count));
    LG_CHECK(LG_TAKE_ZEROED(&arena, effects, groups->count));
    for (int64_t i = 0; i < n; i++) {
        if (!observed[i]) continue;
        const double residual = regressors->z[i * regressors->width + response] - means[i];
        each[groups->of[i]].size++, each[groups->of[i]].sum += residual;
        squares += residual * residual;
    }

    /* The two variances, by one-way analysis of variance (Searle et al. 1992, section 3.6). */
    double n_groups = 0, size = 0, sum = 0, size_squares = 0, group_squares = 0;
    for (const group_t *g = each; g < each + groups->count; g++) {
        if (g->size == 0) continue;
        n_groups++, size += g->size, sum += g->sum;
        size_squares += g->size * g->size, group_squares += g->sum * g->sum / g->size;
    }
    if (n_groups < 2 || size == n_groups) return LOGIT_OK;
    const double mean = sum / size, within = fmax(squares - group_squares, 0) / (size - n_groups);
    const double between =
        (group_squares - sum * mean - (n_groups - 1) * within) / (size - size_squares / size);
    if (!(between > 0)) return LOGIT_OK;

    for (int64_t g = 0; g < groups->count; g++) {
        const double count = each[g].size;
        const double trust = count > 0 ? count * between / (count * between + within) : 0;
        effects[g] = sqrt((1 - trust) * between) * lg_random_normal(random);
        if (count > 0) effects[g] += trust * (each[g].sum / count - mean);
    }
    for (int64_t i = 0; i < n; i++) means[i] += effects[groups->of[i]];
    return LOGIT_OK;
}
